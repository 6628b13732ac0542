package journal

import (
	"fmt"
	"time"
)

// How much is remembered. The outbox and the unhandled updates are bounded where they are filled.
const (
	Memory      = 7 * 24 * time.Hour
	MaxMessages = 5000
	maxButtons  = 20_000
	// maxSessions is how many are remembered with a topic, and how many without. The host may keep any number.
	maxSessions = 2000
	// longestOnShow is how long a message that nothing has withdrawn keeps its buttons, unless it is a card that waits.
	longestOnShow = 90 * 24 * time.Hour
	// repeatWindow is longer than Telegram keeps an update, and shorter than the quiet week after which it may reuse an id.
	repeatWindow = 48 * time.Hour
)

// PruneIfDue prunes now and then.
func (t Tx) PruneIfDue() { t.journal.pruning.Do(func() { t.Prune(time.Now()) }) }

// Prune forgets what is too old, or too much.
func (t Tx) Prune(now time.Time) {
	old := now.Add(-Memory)
	t.db.Exec("DELETE FROM inbox WHERE lane IS NULL AND arrived < ?", now.Add(-repeatWindow).UnixMilli())
	t.db.Exec("DELETE FROM prompts WHERE time < ? OR "+beyondNewest("prompts", MaxMessages), old.UnixMilli())
	t.db.Exec("DELETE FROM sent WHERE ref = '' AND NOT doomed AND (time < ? OR "+beyondNewest("sent", MaxMessages)+")", old.UnixMilli())
	t.db.Exec("DELETE FROM buttons WHERE ref = '' AND (time < ? OR "+beyondNewest("buttons", maxButtons)+")", old.UnixMilli())
	t.pruneUnwithdrawn(now)
	t.pruneSessions()
}

// pruneUnwithdrawn forgets what was to go with an answer or an event that never came. A card's refs end in its id.
func (t Tx) pruneUnwithdrawn(now time.Time) {
	const isOfCard = "EXISTS (SELECT 1 FROM cards WHERE ref GLOB '* ' || cards.id)"
	old := now.Add(-Memory)
	t.db.Exec("DELETE FROM cards WHERE unixepoch(body ->> 'expires') < ?", old.Unix())
	t.db.Exec("DELETE FROM expected WHERE NOT "+isOfCard+" AND coalesce(unixepoch(body ->> 'until'), 0) < ?", old.Unix())
	for _, table := range []string{"sent", "buttons"} {
		t.db.Exec("DELETE FROM "+table+" WHERE ref != '' AND time < iif(ref GLOB '"+OfferRef+"*', ?, ?) AND NOT "+isOfCard,
			old.UnixMilli(), now.Add(-longestOnShow).UnixMilli())
	}
}

// pruneSessions forgets those that have been quiet for longest: each change to one stores it under a new rowid.
func (t Tx) pruneSessions() {
	t.db.Exec("DELETE FROM topics WHERE NOT running AND " + beyondNewest("topics", maxSessions))
	t.db.Exec("DELETE FROM replies WHERE session NOT IN (SELECT session FROM topics)")
	t.db.Exec("DELETE FROM unfollowed WHERE " + beyondNewest("unfollowed", maxSessions))
	t.db.Exec("DELETE FROM topic_names WHERE " + beyondNewest("topic_names", maxSessions))
}

// beyondNewest is a condition that holds for all but the last rows of a table.
func beyondNewest(table string, kept int) string {
	return fmt.Sprintf("rowid <= (SELECT rowid FROM %s ORDER BY rowid DESC LIMIT 1 OFFSET %d)", table, kept)
}
