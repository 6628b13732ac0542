package store

import (
	"iter"
	"math"

	"acpbot/internal/model"
	"acpbot/internal/sys/sqlite"
)

// Record appends a decision to the audit log and to the event log.
func (t *Tx) Record(row model.AuditRow) {
	t.db.Exec("INSERT INTO audit (time, session, decision, body) VALUES (?, ?, ?, ?)",
		row.Time.UnixMicro(), row.Session, row.Decision, t.db.Encode(row))
	t.Emit(model.Event{Type: model.EventDecision, Session: row.Session, Turn: row.Turn, Decision: &row})
}

// Audit lists, oldest first, the decisions that had been made when its first page was read.
func (s *Store) Audit(filter model.AuditFilter) iter.Seq2[[]model.AuditRow, error] {
	var last int64
	return Pages(s, func(t *Tx, after int64) ([]model.AuditRow, int64) {
		if after == 0 {
			last = t.db.Number("SELECT id FROM audit ORDER BY id DESC LIMIT 1")
		}
		if after == 0 && filter.Limit > 0 {
			query, args := selectAudit("id", filter, 0, last)
			after = t.db.Number(query+" ORDER BY id DESC LIMIT 1 OFFSET ?8", append(args, filter.Limit)...)
		}

		query, args := selectAudit("id", filter, after, last)
		end, next := last, t.db.Number(query+" ORDER BY id LIMIT 1 OFFSET ?8", append(args, pageRows-1)...)
		if next != 0 {
			end = next
		}
		query, args = selectAudit("body", filter, after, end)
		return sqlite.All[model.AuditRow](t.db, query+" ORDER BY id", args...), next
	})
}

func selectAudit(column string, filter model.AuditFilter, after, last int64) (query string, args []any) {
	until := int64(math.MaxInt64)
	if !filter.Until.IsZero() {
		until = filter.Until.UnixMicro()
	}
	session := "?1 = ''"
	if filter.Session != "" { // SQLite would not use the index for a condition that covers both
		session = "session = ?1"
	}
	return "SELECT " + column + " FROM audit WHERE " + session + ` AND (?2 = '' OR decision = ?2) AND time >= ?3 AND time < ?4
		AND (?5 = '' OR CAST(body AS TEXT) ->> 'kind' = ?5) AND id > ?6 AND id <= ?7`,
		[]any{filter.Session, filter.Decision, filter.Since.UnixMicro(), until, filter.Kind, after, last}
}

// Answers lists the newest decisions that people made on cards, in one session or in all.
// A person is an actor with a name, other than a part of policy that settled a waiting card.
func (t *Tx) Answers(session string, limit int) []model.AuditRow {
	return sqlite.All[model.AuditRow](t.db, `SELECT body FROM (SELECT id, session, body, CAST(body AS TEXT) AS fields FROM audit)
		WHERE (?1 = '' OR session = ?1) AND fields ->> 'approval' IS NOT NULL AND fields ->> 'kind' != 'question'
		AND fields ->> 'by' GLOB '*:*'
		AND substr(fields ->> 'by', 1, instr(fields ->> 'by', ':')) NOT IN ('mode:', 'rule:', 'list:', 'config:', 'repo:', 'on-ask:')
		ORDER BY id DESC LIMIT ?2`, session, limit)
}
