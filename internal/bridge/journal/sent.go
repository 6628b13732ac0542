package journal

import (
	"time"

	"acpbot/internal/sys/sqlite"
)

// Sent is one of the bot's messages.
type Sent struct {
	ID      int    `json:"id"`
	Thread  int    `json:"thread,omitempty"`
	Session string `json:"session,omitempty"`
	Ref     string `json:"ref,omitempty"`
	// Time is when it was last sent or edited, and Preview is how it then began.
	Time    time.Time `json:"time"`
	Preview string    `json:"preview"`
	// Digest stands for what a bubble shows, less the time.
	Digest string `json:"digest,omitempty"`
	// Labelled is set if it is headed with its session's name.
	Labelled bool `json:"labelled,omitempty"`
	ToDelete bool `json:"-"`
}

// PutSent records a message that was sent or edited. One that is to be deleted stays so.
func (t Tx) PutSent(sent Sent) {
	t.db.Exec(`INSERT INTO sent (id, thread, ref, time, doomed, body) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (id)
		DO UPDATE SET time = excluded.time, doomed = doomed OR excluded.doomed, body = excluded.body`,
		sent.ID, sent.Thread, sent.Ref, sent.Time.UnixMilli(), sent.ToDelete, t.db.Encode(sent))
}

// DeleteDuplicate has a message deleted that is not on record: a crash in the middle of sending it left this copy.
func (t Tx) DeleteDuplicate(id int) { t.PutSent(Sent{ID: id, Time: time.Now(), ToDelete: true}) }

// Sent finds a message.
func (t Tx) Sent(id int) (Sent, bool) {
	return sqlite.One[Sent](t.db, "SELECT body FROM sent WHERE id = ?", id)
}

// Showing finds the newest message with a ref that is not to be deleted.
func (t Tx) Showing(ref string) (Sent, bool) {
	return sqlite.One[Sent](t.db, "SELECT body FROM sent WHERE ref = ? AND ref != '' AND NOT doomed ORDER BY id DESC LIMIT 1", ref)
}

// HasNewer reports whether the bot has sent anything that is still to be seen below a message.
func (t Tx) HasNewer(sent Sent) bool {
	return t.db.Number("SELECT 1 FROM sent WHERE id > ? AND +thread = ? AND NOT doomed LIMIT 1", sent.ID, sent.Thread) == 1
}

// Supersede has the messages deleted that came before one with the same ref. Their buttons go on working.
func (t Tx) Supersede(sent Sent) {
	t.db.Exec("UPDATE sent SET doomed = 1 WHERE ref = ? AND ref != '' AND id < ?", sent.Ref, sent.ID)
}

// ToDelete returns the oldest messages that are to be deleted.
func (t Tx) ToDelete(limit int) []Sent {
	return sqlite.All[Sent](t.db, "SELECT body FROM sent INDEXED BY sent_doomed WHERE doomed ORDER BY id LIMIT ?", limit)
}

// RemoveSent forgets a message.
func (t Tx) RemoveSent(id int) { t.db.Exec("DELETE FROM sent WHERE id = ?", id) }
