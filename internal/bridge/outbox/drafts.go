package outbox

import (
	"time"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/telegram"
)

// draftRenewal is how often a draft is sent again, since Telegram shows one for only 30 seconds.
const draftRenewal = 20 * time.Second

// drafts streams the turns of live topics. Telegram gives drafts a budget of their own, so they hold up no message.
type drafts struct {
	pacer telegram.Pacer
	// unsupported is set once the server has refused one. Bubbles then show what drafts would.
	unsupported bool
	// shown holds the latest draft in each thread.
	shown map[int]draft
}

type draft struct {
	turn int64
	html string
	time time.Time
}

// next returns the draft that is most overdue, or else says when one will be due.
func (d *drafts) next(tx journal.Tx, state journal.State, now time.Time) (next *job, due time.Time) {
	if d.unsupported {
		return nil, time.Time{}
	}
	stillShown := map[int]draft{}
	for _, topic := range tx.Running() {
		thread, hasPlace := threadOf(topic, state)
		if !topic.Live || topic.Turn == nil || !hasPlace || awaitsAnswer(tx, topic) {
			continue
		}
		shown, wanted := d.shown[thread], draft{turn: max(1, topic.Turn.ID), html: chat.Live(tx, topic), time: now}
		stillShown[thread] = shown
		at := shown.time.Add(time.Nanosecond) // never the zero time
		if wanted.html == shown.html {
			at = shown.time.Add(draftRenewal)
		}
		if wanted.html != "" && (next == nil || at.Before(due)) {
			next, due = &job{state: state, thread: thread, draft: &wanted}, at
		}
	}
	d.shown = stillShown

	if next == nil || due.After(now) {
		return nil, due
	}
	if ready := d.pacer.Ready(); !ready.IsZero() {
		return nil, ready
	}
	d.pacer.Spend()
	d.shown[next.thread] = *next.draft
	return next, time.Time{}
}

// threadOf is where a session's running turn is shown, if it has such a place now.
func threadOf(topic journal.Topic, state journal.State) (thread int, hasPlace bool) {
	if state.Topics {
		return topic.Thread, topic.Thread != 0
	}
	return 0, topic.Session == state.Current
}
