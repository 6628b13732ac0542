package journal

import (
	"cmp"
	"strconv"
	"time"

	"acpbot/internal/bridge/telegram"
	"acpbot/internal/sys/sqlite"
)

// Rank orders the outbox: the lowest goes first.
type Rank int

// The ranks.
const (
	RankCard Rank = iota - 1
	RankChat
	// RankBubble is sent only when nothing else waits: a turn's bubble, or a topic's new name.
	RankBubble
	// RankUnspoken is text that is to be turned into speech, and cannot be sent yet.
	RankUnspoken
	// RankUnfetched is for Extras, which cannot be sent yet either.
	RankUnfetched
)

// Address is a session's topic, wherever that is when the time comes, or else a thread.
type Address struct {
	Session string `json:"session,omitempty"`
	// Visiting is the session in whose topic a guest's message goes.
	Visiting string `json:"visiting,omitempty"`
	// TopicRefused is set if Telegram would not make the topic.
	TopicRefused bool `json:"homeless,omitempty"`
	Thread       int  `json:"thread,omitempty"`
}

// Outgoing is a message, or an edit of one, that Telegram has not taken yet.
type Outgoing struct {
	ID int64   `json:"id"`
	To Address `json:"to"`
	telegram.Message
	// Unformatted is sent if Telegram refuses the HTML. When empty, it is the HTML less its tags.
	Unformatted string `json:"unformatted,omitempty"`
	// Title is set, in place of a message, to name a topic.
	Title string `json:"title,omitempty"`
	// DeleteTopic is set, in place of a message, to delete one.
	DeleteTopic bool `json:"delete_topic,omitempty"`
	// LinksTo is a session whose topic the text links to. That may not be made until just before this is sent.
	LinksTo string `json:"links_to,omitempty"`
	// Extras is set, in place of a message, for what is still to be read from the host.
	Extras *Extras `json:"extras,omitempty"`
	// Edit is the message to replace.
	Edit int `json:"edit,omitempty"`
	// Ref names what the message stands for, so that it can be withdrawn.
	Ref  string    `json:"ref,omitempty"`
	Rank Rank      `json:"rank,omitempty"`
	Due  time.Time `json:"due,omitzero"`
	// Queued is when it was posted.
	Queued time.Time `json:"queued,omitzero"`
	// Supersedes is set if, once it is sent, the earlier messages with its Ref are to be deleted.
	Supersedes bool `json:"supersedes,omitempty"`
	// Digest is that of Sent.
	Digest string `json:"digest,omitempty"`
	// Batch is set while further lines may be added to it.
	Batch bool `json:"batch,omitempty"`
	// Markdown is set while Text is an agent's own, and may be added to.
	Markdown bool `json:"markdown,omitempty"`
	Failures int  `json:"failures,omitempty"`
}

// Extras names what goes with a reply: the changes of a turn, or with 0 of the whole session, and the paths of images.
type Extras struct {
	Turn   int64    `json:"turn,omitempty"`
	Images []string `json:"images,omitempty"`
}

// These, with a session's name, stand in the ref column for a message that may still be added to.
const batchRef, markdownRef = "lines of ", "words of "

// indexedRef is what finds the message without reading the others.
func (out Outgoing) indexedRef() string {
	switch {
	case out.Batch:
		return batchRef + out.To.Session
	case out.Markdown:
		return markdownRef + out.To.Session
	}
	return out.Ref
}

// Post adds to the outbox. An edit replaces any earlier edit of the same message.
func (t Tx) Post(out Outgoing) {
	if preparer, unprepared := t.journal.preparers[out.Rank]; unprepared {
		preparer.Raise()
	}
	if out.Edit != 0 {
		t.db.Exec("DELETE FROM outbox WHERE rank = ? AND body ->> 'edit' = ?", out.Rank, out.Edit)
	}

	out.Queued, out.Silent = time.Now(), out.Silent || t.silent
	queue := t.queueOf(out.To)
	// The clock may have gone back. With the ranks named, the index gives each one's last without reading the queue.
	last := t.db.Number("SELECT coalesce(max(turn), 0) FROM outbox WHERE queue = ? AND rank IN (?, ?, ?, ?)",
		queue, RankCard, RankChat, RankBubble, RankUnspoken)
	id := t.db.Exec("INSERT INTO outbox (queue, turn, rank, due, ref, body) VALUES (?, ?, ?, ?, ?, ?)",
		queue, max(last, out.Queued.UnixMicro()), out.Rank, millis(out.Due), out.indexedRef(), t.db.Encode(out))
	t.putUpload(id, out.File)
}

// queueOf names the messages that must keep their order: those of one session, or else of one thread.
func (t Tx) queueOf(to Address) string {
	if to.Session != "" {
		return cmp.Or(to.Visiting, to.Session)
	}
	return cmp.Or(t.SessionAt(to.Thread), "thread "+strconv.Itoa(to.Thread))
}

// EndTurn puts the queue of a message, in its rank, behind all that wait now.
func (t Tx) EndTurn(out Outgoing) {
	t.db.Exec("UPDATE outbox SET turn = max(turn, ?) WHERE rank = ? AND queue = (SELECT queue FROM outbox WHERE id = ?)",
		time.Now().UnixMicro(), out.Rank, out.ID)
}

// PutOutgoing changes something in the outbox, if it is still there.
func (t Tx) PutOutgoing(out Outgoing) {
	t.db.Exec("UPDATE outbox SET rank = ?, due = ?, ref = ?, body = ? WHERE id = ?",
		out.Rank, millis(out.Due), out.indexedRef(), t.db.Encode(out), out.ID)
	t.putUpload(out.ID, out.File)
}

func (t Tx) putUpload(id int64, file *telegram.File) {
	if file != nil && len(file.Data) > 0 {
		t.db.Exec("INSERT OR IGNORE INTO uploads (id, data) SELECT id, ? FROM outbox WHERE id = ?", file.Data, id)
	}
}

func millis(moment time.Time) int64 { return max(0, moment.UnixMilli()) }

const selectOutgoing = "SELECT json_set(body, '$.id', id) FROM outbox "

// Next returns the message of a rank whose turn it is, without its file's content.
// During an upload that is no file, and only a card may pass a file in its own queue.
func (t Tx) Next(now time.Time, rank Rank, uploading bool) (Outgoing, bool) {
	const waitsForUpload = `body -> 'file' IS NOT NULL OR rank != ?4 AND EXISTS (
		SELECT 1 FROM uploads CROSS JOIN outbox earlier USING (id) WHERE earlier.queue = outbox.queue AND earlier.id < outbox.id)`
	return sqlite.One[Outgoing](t.db, selectOutgoing+"WHERE rank = ?1 AND due <= ?2 AND NOT (?3 AND ("+waitsForUpload+")) ORDER BY turn, id LIMIT 1",
		rank, now.UnixMilli(), uploading, RankCard)
}

// LoadFile gives a message's file, if it has one, its content.
func (t Tx) LoadFile(out Outgoing) {
	if out.File != nil {
		t.db.Each([]any{&out.File.Data}, func() bool { return false }, "SELECT data FROM uploads WHERE id = ?", out.ID)
	}
}

// NextDue is when something that is held back may be sent, or the zero time.
func (t Tx) NextDue(now time.Time) (due time.Time) {
	if first := t.db.Number("SELECT coalesce(min(due), 0) FROM outbox WHERE rank < ? AND due > ?", RankUnspoken, now.UnixMilli()); first != 0 {
		due = time.UnixMilli(first)
	}
	return due
}

// OpenBatch returns the message of a session's to which lines may still be added.
func (t Tx) OpenBatch(session string) (Outgoing, bool) {
	return sqlite.One[Outgoing](t.db, selectOutgoing+"WHERE ref = ?", batchRef+session)
}

// Unfinished returns the Markdown of a session's that may still be added to.
func (t Tx) Unfinished(session string) (Outgoing, bool) {
	return sqlite.One[Outgoing](t.db, selectOutgoing+"WHERE ref = ?", markdownRef+session)
}

// Unsent counts what the outbox holds.
func (t Tx) Unsent() int { return int(t.db.Number("SELECT count(*) FROM outbox")) }

// Take removes something from the outbox, and reports false if it had been withdrawn.
func (t Tx) Take(id int64) bool {
	return t.db.Number("DELETE FROM outbox WHERE id = ? RETURNING 1", id) == 1
}

// DropSuperseding drops the unsent messages that were to take the place of others with a ref.
func (t Tx) DropSuperseding(ref string) {
	t.db.Exec("DELETE FROM outbox WHERE ref = ? AND body ->> 'supersedes'", ref)
}

// Withdraw takes back all that has a ref: what is unsent is dropped, what was sent is to be deleted, and its buttons die.
func (t Tx) Withdraw(ref string) {
	t.db.Exec("UPDATE sent SET doomed = 1 WHERE ref = ? AND ref != ''", ref)
	for _, table := range []string{"outbox", "buttons", "expected"} {
		t.db.Exec("DELETE FROM "+table+" WHERE ref = ? AND ref != ''", ref)
	}
}
