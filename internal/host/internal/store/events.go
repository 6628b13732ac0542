package store

import (
	"database/sql"
	"math"
	"time"

	"acpbot/internal/model"
	"acpbot/internal/sys/sqlite"
)

// Emit appends an event to the log, giving it its number and time.
func (t *Tx) Emit(event model.Event) {
	t.seq++
	event.Seq, event.Time = t.seq, time.Now().UTC()
	event.AtDesk = t.isSeenAtDesk(event)
	switch event.Type {
	case model.EventQueued, model.EventEdited, model.EventStarted, model.EventTurnEnded:
		event.TurnNumber = t.TurnNumber(event.Turn)
	default:
	}
	t.db.Exec("INSERT INTO events (seq, session, body) VALUES (?, ?, ?)", event.Seq, event.Session, t.db.Encode(event))
}

// Seq is the number of the last event that the transaction can see. It never
// goes back, even when events are deleted.
func (t *Tx) Seq() int64 { return t.db.Number("SELECT seq FROM sqlite_sequence WHERE name = 'events'") }

// Page is a run of events, one JSON object a line.
type Page struct {
	Lines []byte
	// Next is where the following page starts.
	Next int64
}

// Events returns the next events after a sequence number, of one session or of all.
// A page is bounded, so that no reader holds a transaction or much memory for long.
func (t *Tx) Events(session string, after int64) Page {
	const pageBytes = 256 << 10
	query, args := "SELECT seq, body FROM events WHERE seq > ? ORDER BY seq", []any{after}
	if session != "" {
		query, args = "SELECT seq, body FROM events WHERE session = ? AND seq > ? ORDER BY seq", []any{session, after}
	}
	var page Page
	var body sql.RawBytes
	t.db.Each([]any{&page.Next, &body}, func() bool {
		page.Lines = append(append(page.Lines, body...), '\n')
		return len(page.Lines) < pageBytes
	}, query, args...)
	if len(page.Lines) < pageBytes {
		page.Next = max(after, t.Seq())
	}
	return page
}

// Recent visits a session's events of some types from after a sequence number, newest first, until visit returns false.
func (t *Tx) Recent(session string, after int64, visit func(model.Event) bool, types ...model.EventType) {
	t.RecentIn(session, Span{After: after, Last: math.MaxInt64}, visit, types...)
}

// RecentIn is Recent for the events of a span.
func (t *Tx) RecentIn(session string, span Span, visit func(model.Event) bool, types ...model.EventType) {
	sqlite.Visit(t.db, visit, `SELECT body FROM events WHERE session = ? AND seq > ? AND seq <= ?
		AND body ->> 'type' IN (SELECT value FROM json_each(?)) ORDER BY seq DESC`, session, span.After, span.Last, t.db.Encode(types))
}

// LastActive returns the time of the newest event of any of a session's turns, or zero.
func (t *Tx) LastActive(session string) time.Time {
	at, _ := sqlite.One[time.Time](t.db, "SELECT body -> 'time' FROM events WHERE session = ? AND body ->> 'turn' > 0 ORDER BY seq DESC LIMIT 1", session)
	return at
}

// FirstTurnFrom returns the turn of a session's first event, from a sequence number on, that has one. It is 0 if none has.
func (t *Tx) FirstTurnFrom(session string, seq int64) int64 {
	return t.db.Number("SELECT body ->> 'turn' FROM events WHERE session = ? AND seq >= ? AND body ->> 'turn' > 0 ORDER BY seq LIMIT 1", session, seq)
}

// FirstPrompt returns the oldest prompt that a session's transcript has, or "".
func (t *Tx) FirstPrompt(session string) string {
	event, _ := sqlite.One[model.Event](t.db, "SELECT body FROM events WHERE session = ? AND body ->> 'type' = 'turn_started' ORDER BY seq LIMIT 1", session)
	return event.Text
}

// DeleteOutput takes back a tool_output event that a later event has made needless.
func (t *Tx) DeleteOutput(session string, seq int64) {
	t.db.Exec("DELETE FROM events WHERE seq = ? AND session = ? AND body ->> 'type' = 'tool_output'", seq, session)
}
