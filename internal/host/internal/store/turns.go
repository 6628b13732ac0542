package store

import (
	"database/sql"

	"acpbot/internal/model"
	"acpbot/internal/sys/sqlite"
)

// TurnState is a turn's place in its life.
type TurnState string

// The states of a turn.
const (
	Queued  TurnState = "queued"
	Running TurnState = "running"
	Ended   TurnState = "ended"
)

// Place is the end of the queue at which a turn joins.
type Place bool

// The ends of a queue.
const (
	Back  Place = false
	Front Place = true
)

// Key makes a submission idempotent. Digest tells a repeat from another prompt under the same name.
type Key struct{ Name, Digest string }

// Enqueue adds a turn to its session's queue and announces it.
func (t *Tx) Enqueue(turn model.Turn, key Key, place Place) model.Receipt {
	receipt := model.Receipt{Session: turn.Session, After: t.seq}
	position := t.seq + 1
	if place == Front {
		position -= 1 << 62 // ahead of the rest, and still in order among themselves
	}
	receipt.Ahead = int(t.db.Number(`SELECT count(*) FROM turns
		WHERE session = ?1 AND state IN ('queued', 'running') AND (state = 'running' OR position < ?2)`, turn.Session, position))
	name := t.nameTurn(turn)
	receipt.Turn, receipt.TurnNumber = name.ID, name.Number
	t.db.Exec("INSERT INTO turns (id, number, session, key, digest, state, position, after, body) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
		name.ID, name.Number, turn.Session, sql.NullString{String: key.Name, Valid: key.Name != ""}, key.Digest, Queued, position, receipt.After, t.db.Encode(turn))
	t.Emit(model.Event{Type: model.EventQueued, Session: turn.Session, Turn: receipt.Turn, Text: turn.Text, By: turn.By, Retry: turn.Retry})
	return receipt
}

// Receipt finds the turn that was submitted with a key.
func (t *Tx) Receipt(key string) (receipt model.Receipt, digest string, found bool) {
	t.db.Each([]any{&receipt.Session, &receipt.Turn, &receipt.TurnNumber, &receipt.After, &digest}, func() bool {
		found = true
		return false
	}, "SELECT session, id, number, after, digest FROM turns WHERE key = ?", key)
	return receipt, digest, found
}

// EditTurn gives a queued turn another text, and announces that.
func (t *Tx) EditTurn(session string, id int64, text string) (model.Turn, bool) {
	turn, found := sqlite.One[model.Turn](t.db,
		"SELECT json_set(body, '$.id', id, '$.turn_number', number) FROM turns WHERE id = ? AND session = ? AND state = 'queued'", id, session)
	if turn.Text = text; found {
		t.db.Exec("UPDATE turns SET body = ? WHERE id = ?", t.db.Encode(turn), id)
		t.Emit(model.Event{Type: model.EventEdited, Session: session, Turn: id, Text: text})
	}
	return turn, found
}

// ForgetQueuedModes stops a session's queued prompts from changing its permission mode.
func (t *Tx) ForgetQueuedModes(session string) {
	t.db.Exec("UPDATE turns SET body = json_remove(body, '$.permissions') WHERE session = ? AND state = 'queued'", session)
}

// Turns lists a session's turns in one state, in the order that they run.
func (t *Tx) Turns(session string, state TurnState) []model.Turn {
	return sqlite.All[model.Turn](t.db, `SELECT json_set(body, '$.id', id, '$.turn_number', number) FROM turns
		WHERE session = ? AND state = ? ORDER BY position`, session, state)
}

// NextTurn returns the first turn of a session's queue.
func (t *Tx) NextTurn(session string) (model.Turn, bool) {
	return sqlite.One[model.Turn](t.db, `SELECT json_set(body, '$.id', id, '$.turn_number', number) FROM turns
		WHERE session = ? AND state = 'queued' ORDER BY position LIMIT 1`, session)
}

// StartTurn takes the first turn off a session's queue and announces it.
func (t *Tx) StartTurn(session string) (model.Turn, bool) {
	turn, ok := t.NextTurn(session)
	if ok {
		t.db.Exec("UPDATE turns SET state = ? WHERE id = ?", Running, turn.ID)
		t.Emit(model.Event{Type: model.EventStarted, Session: session, Turn: turn.ID, Text: turn.Text, By: turn.By, Retry: turn.Retry})
	}
	return turn, ok
}

// EndTurn marks a turn as over. The caller announces that.
func (t *Tx) EndTurn(id int64) {
	t.db.Exec("UPDATE turns SET state = ?, body = '{}' WHERE id = ?", Ended, id)
}

// IsRunning reports whether a turn is under way.
func (t *Tx) IsRunning(id int64) bool {
	return t.db.Number("SELECT 1 FROM turns WHERE id = ? AND state = 'running'", id) != 0
}
