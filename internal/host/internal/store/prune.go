package store

import (
	"time"

	"acpbot/internal/sys/sqlite"
)

// RemoveSession deletes a session with its transcript and rules. Its audit rows stay.
func (t *Tx) RemoveSession(name string) {
	for _, table := range []string{"events", "turns", "rules", "changes", "jumps", "passages", "workflows", "workflow_scripts", "steps"} {
		t.db.Exec("DELETE FROM "+table+" WHERE session = ?", name)
	}
	t.db.Exec(`UPDATE approvals SET body = json_set(body, '$.diff', '', '$.detail', '', '$.explanation', '') WHERE session = ?`, name)
	t.db.Exec("DELETE FROM sessions WHERE name = ?", name)
}

// Prune deletes the events from before a time, and lists the closed sessions that then have none, and no run to come.
func (t *Tx) Prune(before time.Time) []Session {
	// Times grow with sequence numbers, so this reads only the old events.
	firstKept := t.db.Number("SELECT seq FROM events WHERE unixepoch(body ->> 'time', 'subsec') * 1000 >= ? ORDER BY seq LIMIT 1", before.UnixMilli())
	if firstKept == 0 {
		firstKept = t.seq + 1
	}
	if t.db.Number("SELECT 1 FROM events WHERE seq < ? LIMIT 1", firstKept) == 0 {
		return nil
	}
	t.db.Exec("DELETE FROM events WHERE seq < ?", firstKept)
	t.db.Exec("DELETE FROM passages WHERE seq < ?", firstKept)
	return sqlite.All[Session](t.db, selectSessions+`WHERE body ->> 'state' = 'closed'
		AND NOT EXISTS (SELECT 1 FROM schedules WHERE session = s.name AND next IS NOT NULL)
		AND NOT EXISTS (SELECT 1 FROM events WHERE session = s.name COLLATE BINARY)`)
}

// IsNeeded reports whether a session has a run to come, or a session under it that is not closed.
func (t *Tx) IsNeeded(name string) bool {
	return t.db.Number("SELECT 1 FROM schedules WHERE session = ? AND next IS NOT NULL", name) != 0 ||
		t.db.Number("SELECT 1 FROM sessions WHERE ? IN (body ->> 'parent', body ->> 'origin') AND body ->> 'state' != 'closed'", name) != 0
}
