package session

import (
	"context"
	"errors"
	"log/slog"
	"os"

	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
)

// RemoveExpired removes, in one transaction, those of some sessions that still have no event from firstKept on.
// One that has a worktree is removed as by the user, so that the worktree goes too if nothing would be lost.
func (l Lifecycle) RemoveExpired(ctx context.Context, names []string, firstKept int64) error {
	var removed, withWorktrees []string
	err := l.m.store.Write(func(tx *store.Tx) {
		for _, name := range names {
			switch s, _ := tx.Session(name); {
			case !tx.IsExpired(name, firstKept):
			case s.Worktree != nil && s.Worktree.Base != "" && s.Lender == "":
				withWorktrees = append(withWorktrees, name)
			default:
				l.m.deleteRecord(tx, name)
				removed = append(removed, name)
			}
		}
	})
	if err != nil {
		return err
	}
	l.m.deleteFiles(removed...)

	for _, name := range withWorktrees {
		closed, err := l.RemoveClosed(ctx, name, 0)
		if closed.Kept != "" {
			slog.Info("removed an old session", "session", name, "kept", closed.Kept)
		}
		if err != nil && !model.HasCode(err, model.CodeConflict) { // one that is in use again stays
			return err
		}
	}
	return nil
}

func (m *Manager) deleteRecord(tx *store.Tx, name string) {
	for _, h := range m.hooks {
		if h.Removing != nil {
			h.Removing(tx, name)
		}
	}
	for _, under := range tx.SessionsUnder(name) { // those that it limited keep the mode and the sandbox that they have now
		m.Registry.Edit(tx, under.Name, func(s *store.Session) {
			confined := m.Registry.Confinement(*s) != model.Unconfined
			s.OwnMode, s.Origin, s.Parent, s.Owes = m.Registry.Mode(*s), "", "", false
			s.Sandbox = s.Sandbox || confined && s.OwnMode != model.ApproveSandboxed
		})
	}
	tx.RemoveSession(name)
	tx.Emit(model.Event{Type: model.EventRemoved, Session: name})
}

// deleteFiles follows deleteRecord, once that is committed.
func (m *Manager) deleteFiles(names ...string) {
	for _, name := range names {
		store.LogFailure(errors.Join(os.RemoveAll(m.Registry.AttachmentDir(name)), m.Sent.Remove(name)))
	}
	for _, h := range m.hooks {
		if h.Removed != nil {
			h.Removed()
		}
	}
}
