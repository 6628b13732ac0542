package session

import (
	"context"

	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

// Close ends a session's work and its agent. The transcript stays, and a prompt reopens it.
func (l Lifecycle) Close(ctx context.Context, name string) (model.Closed, error) {
	return l.end(ctx, name, func(r *runner, ctx context.Context) (string, error) { return r.close(ctx, false) })
}

// Remove closes a session and deletes all but its audit rows.
func (l Lifecycle) Remove(ctx context.Context, name string) (model.Closed, error) {
	return l.end(ctx, name, (*runner).remove)
}

// Fresh ends a session's work and has its next prompt begin a new conversation.
func (l Lifecycle) Fresh(ctx context.Context, name string) (model.Closed, error) {
	return l.end(ctx, name, (*runner).forgetConversation)
}

// DeleteConversation is Fresh, once the agent has deleted its own record of the conversation.
func (l Lifecycle) DeleteConversation(ctx context.Context, name string, env []string) (model.Closed, error) {
	return l.end(ctx, name, func(r *runner, ctx context.Context) (string, error) {
		s, err := r.record()
		if err != nil || s.AgentSession == "" {
			return "", err
		}
		r.agent.Stop(0)
		if err := l.m.Launcher.DeleteConversation(ctx, s, env); err != nil {
			return "", err
		}
		return r.forgetConversation(ctx)
	})
}

// CloseIf closes a session before its next turn, if isOver holds then. It does not wait.
func (l Lifecycle) CloseIf(name string, isOver func(*store.Tx) bool) {
	l.m.wake(name, &chore{do: func(r *runner) {
		var over bool
		err := l.m.store.Write(func(tx *store.Tx) { over = isOver(tx) }) // a write, so that it waits for the caller's transaction
		if err == nil && over {
			_, err = r.close(context.WithoutCancel(l.m.ctx), false)
		}
		store.LogFailure(err)
	}})
}

// Rest has a session end its agent, and close, once it has nothing more to do.
func (l Lifecycle) Rest(tx *store.Tx, name string) {
	l.m.Registry.Edit(tx, name, func(s *store.Session) { s.OneShot = true })
	l.CloseIf(name, func(tx *store.Tx) bool {
		s, _ := tx.Session(name)
		return s.OneShot && s.Queued == 0
	})
}

// end cancels a session's turn and queue, closes what works for it, and then does last.
func (l Lifecycle) end(ctx context.Context, name string, last func(*runner, context.Context) (string, error)) (model.Closed, error) {
	ctx = context.WithoutCancel(ctx)
	s, err := l.m.Registry.Find(name)
	if err != nil {
		return model.Closed{}, err
	}
	defer l.m.markEnding(s.Name)()
	cancelled, err := l.m.Queue().Cancel(name, 0)
	if err != nil {
		return model.Closed{}, err
	}

	closed := model.Closed{Cancellation: cancelled, Kept: l.m.hooks.closeDependents(ctx, s.Name)}
	kept := make(chan string, 1)
	err = l.m.between(ctx, name, func(r *runner, _ store.Session) error {
		why, err := last(r, ctx)
		kept <- why
		return err
	})
	if err == nil {
		closed.Kept = model.JoinClauses(<-kept, closed.Kept)
	}
	return closed, err
}

// markEnding has Queue.Add refuse turns for a session, until done is called.
// Without it, a parent and its child could start each other again while they are being closed.
func (m *Manager) markEnding(name string) (done func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.ending[name]++
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.ending[name]--; m.ending[name] == 0 {
			delete(m.ending, name)
		}
	}
}

func (m *Manager) isEnding(name string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.ending[name] > 0
}

func (r *runner) close(ctx context.Context, removing bool) (kept string, err error) {
	defer r.m.markEnding(r.name)()
	if agent := r.agent.Agent(); agent != nil {
		agent.CloseSession(ctx)
	}
	r.agent.Stop(0)
	kept = r.release(ctx, removing)
	return kept, r.m.store.Write(func(tx *store.Tx) {
		r.m.Registry.Edit(tx, r.name, func(s *store.Session) { s.State = model.StateClosed })
		r.m.hooks.mayBeDone(tx, r.name)
	})
}

// release frees what only an open session needs, and says what was kept.
func (r *runner) release(ctx context.Context, removing bool) (kept string) {
	defer r.m.Registry.Envs.Forget(r.name) // a worktree's filters need it first
	store.LogFailure(workspace.RemoveAll(r.m.Registry.TempDir(r.name)))
	others := r.m.hooks.closeDependents(ctx, r.name)

	s, err := r.record()
	for _, h := range r.m.hooks {
		if err == nil && h.Release != nil {
			kept = model.JoinClauses(kept, h.Release(ctx, s, removing, r.out))
		}
	}
	return model.JoinClauses(kept, others)
}

func (r *runner) remove(ctx context.Context) (kept string, err error) {
	kept, err = r.close(ctx, true)
	if err != nil {
		return kept, err
	}
	err = r.m.store.Update(func(tx *store.Tx) error {
		if s, _ := tx.Session(r.name); s.Queued > 0 {
			return model.Errorf(model.CodeConflict, "a prompt has just come for session %s, so it was not removed", r.name)
		}
		r.m.deleteRecord(tx, r.name)
		return nil
	})
	if err == nil {
		r.m.deleteFiles(r.name)
	}
	return kept, err
}

func (r *runner) forgetConversation(context.Context) (kept string, err error) {
	r.agent.Stop(0)
	return "", r.m.store.Write(func(tx *store.Tx) {
		tx.PutAgentState(r.name, model.AgentState{})
		tx.Jump(r.name, 0)
		r.m.Registry.Edit(tx, r.name, func(s *store.Session) {
			s.AgentSession, s.LostSession, s.NeedsDigest, s.News = "", "", false, nil
			s.Inbox = nil
			s.BeginCount()
		})
		tx.Emit(model.Event{Type: model.EventNotice, Session: r.name, Text: "the next prompt begins a new conversation"})
	})
}
