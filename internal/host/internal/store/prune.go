package store

import (
	"time"

	"acpbot/internal/sys/sqlite"
)

// forgetShown empties the large parts of a settled card. Its row stays, so that its id is not used again.
const forgetShown = `UPDATE approvals SET body = json_set(body, '$.diff', '', '$.detail', '', '$.explanation', '') `

// RemoveSession deletes a session with its transcript and rules. Its audit rows stay.
func (t *Tx) RemoveSession(name string) {
	for _, table := range []string{"events", "turns", "rules", "changes", "jumps", "passages", "workflows", "workflow_scripts", "steps"} {
		t.db.Exec("DELETE FROM "+table+" WHERE session = ?", name)
	}
	t.db.Exec(forgetShown+"WHERE session = ?", name)
	t.db.Exec("DELETE FROM sessions WHERE name = ?", name)
}

// FirstSince returns the sequence number of the first event from a time on, which may be yet to come.
func (t *Tx) FirstSince(since time.Time) int64 {
	// Times grow with sequence numbers, so this reads only the old events.
	const query = "SELECT seq FROM events WHERE unixepoch(body ->> 'time', 'subsec') * 1000 >= ? ORDER BY seq LIMIT 1"
	if first := t.db.Number(query, since.UnixMilli()); first != 0 {
		return first
	}
	return t.Seq() + 1
}

// CountBefore counts the events before one.
func (t *Tx) CountBefore(seq int64) int {
	return int(t.db.Number("SELECT count(*) FROM events WHERE seq < ?", seq))
}

// PruneEvents deletes a page of the events before firstKept, with what is stored only for their sake. It reports whether any are left.
func (t *Tx) PruneEvents(firstKept int64) (more bool) {
	end := t.db.Number("SELECT seq FROM events WHERE seq < ? ORDER BY seq LIMIT 1 OFFSET ?", firstKept, pageRows)
	if more = end != 0; !more {
		end = firstKept
	}

	t.db.Exec(forgetShown+`WHERE state != 'pending' AND id IN (SELECT body ->> '$.decision.approval' FROM events WHERE seq < ?)`, end)
	// A session's last turn stays, as the next is numbered from it.
	t.db.Exec(`DELETE FROM turns WHERE id IN (SELECT body ->> 'turn' FROM events WHERE seq < ? AND body ->> 'type' = 'turn_ended')
		AND number < (SELECT max(number) FROM turns later WHERE later.session = turns.session)`, end)
	t.db.Exec("DELETE FROM events WHERE seq < ?", end)
	t.db.Exec("DELETE FROM passages WHERE seq < ?", end)
	return more
}

const selectExpired = `SELECT json_quote(name) FROM sessions s WHERE body ->> 'state' = 'closed'
	AND NOT EXISTS (SELECT 1 FROM events WHERE session = s.name COLLATE BINARY AND seq >= ?)
	AND NOT EXISTS (SELECT 1 FROM schedules WHERE session = s.name AND next IS NOT NULL) `

// ExpiredSessions names the closed sessions that have no event from firstKept on, and no run to come.
// The newest is first, so that a child comes before its parent, whose removal would give it an event.
func (t *Tx) ExpiredSessions(firstKept int64) []string {
	return sqlite.All[string](t.db, selectExpired+"ORDER BY rowid DESC", firstKept)
}

// IsExpired reports whether ExpiredSessions would still name a session.
func (t *Tx) IsExpired(name string, firstKept int64) bool {
	_, found := sqlite.One[string](t.db, selectExpired+"AND name = ?", firstKept, name)
	return found
}

// IsNeeded reports whether a session has a run to come, or a session under it that is not closed.
func (t *Tx) IsNeeded(name string) bool {
	return t.db.Number("SELECT 1 FROM schedules WHERE session = ? AND next IS NOT NULL", name) != 0 ||
		t.db.Number("SELECT 1 FROM sessions WHERE rowid IN ("+selectUnder+") AND body ->> 'state' != 'closed'", name) != 0
}

// UnusedBytes is the room in the database's file that deleted rows have left. New rows take it, or Shrink gives it back.
func (t *Tx) UnusedBytes() int64 {
	return t.db.Number("PRAGMA freelist_count") * t.db.Number("PRAGMA page_size")
}

// Shrink rewrites the database without its unused room. Writes wait meanwhile.
func (s *Store) Shrink() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	err := s.writer.Run(func(db *sqlite.Tx) error {
		db.Exec("INSERT INTO passage_text (passage_text) VALUES ('optimize')") // until then, the index only marks what was deleted
		return nil
	})
	if err != nil {
		return err
	}
	return s.writer.Vacuum()
}
