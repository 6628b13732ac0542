package store

import (
	"acpbot/internal/model"
	"acpbot/internal/sys/sqlite"
)

// NewApprovalID returns an id that no approval has had.
func (t *Tx) NewApprovalID() string {
	for {
		if id := model.ShortID(); t.db.Number("SELECT 1 FROM approvals WHERE id = ?", id) == 0 {
			return id
		}
	}
}

// PutApproval stores a new approval, or the new state of one.
func (t *Tx) PutApproval(a model.Approval) {
	t.db.Exec(`INSERT INTO approvals (id, session, state, body) VALUES (?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET state = excluded.state, body = excluded.body`,
		a.ID, a.Session, a.State, t.db.Encode(a))
}

// Approval finds an approval in any state.
func (t *Tx) Approval(id string) (model.Approval, bool) {
	return sqlite.One[model.Approval](t.db, "SELECT body FROM approvals WHERE id = ?", id)
}

// PendingApprovals lists what waits in one session or in all, oldest first.
func (t *Tx) PendingApprovals(session string) []model.Approval {
	return sqlite.All[model.Approval](t.db, `SELECT body FROM approvals INDEXED BY approvals_pending
		WHERE state = 'pending' AND (?1 = '' OR session = ?1 COLLATE NOCASE) ORDER BY rowid`, session)
}
