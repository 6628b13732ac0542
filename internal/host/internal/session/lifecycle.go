package session

import (
	"cmp"
	"context"

	"acpbot/internal/host/internal/launch"
	"acpbot/internal/host/internal/session/registry"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
)

// Lifecycle holds the calls that begin, change and end a session, as opposed to its turns.
type Lifecycle struct{ m *Manager }

// Lifecycle returns the calls about sessions themselves.
func (m *Manager) Lifecycle() Lifecycle { return Lifecycle{m} }

// New makes a session and starts its agent, so that what is wrong shows now and not at the first prompt.
func (l Lifecycle) New(ctx context.Context, request model.NewSession) (model.Session, error) {
	sessions := l.m.Registry
	s, err := sessions.Parse(ctx, request.SessionSpec)
	if err != nil {
		return model.Session{}, err
	}
	s.AgentSession, s.Adopted = request.Adopt, request.Adopt != ""
	err = l.m.store.Update(func(tx *store.Tx) (err error) {
		if old, exists := tx.Session(request.Name); exists {
			return model.Errorf(model.CodeConflict, "there is already a session named %s", old.Name).
				Because(model.ReasonNameTaken, model.About{Session: old.Name}).Fix("continue it, or choose another name")
		}
		s, err = sessions.Create(tx, request.SessionSpec, s)
		if err == nil && request.MaxCost != nil {
			l.m.setMaxCost(tx, s.Name, *request.MaxCost)
		}
		return err
	})
	if err != nil {
		return model.Session{}, err
	}

	sessions.Envs.Keep(s.Name, request.Env)
	sessions.Envs.KeepServers(s.Name, request.MCPServers)
	err = l.m.between(context.WithoutCancel(ctx), s.Name, func(r *runner, _ store.Session) error {
		err := r.bringUp(ctx, launch.Start{MustRestore: true, Adopting: s.Adopted})
		if err == nil {
			err = r.agent.Apply(ctx, r.agent.Agent(), model.SessionChange{Model: request.Model})
		}
		if now, _ := r.record(); err != nil && now.Queued == 0 {
			_, _ = r.remove(context.WithoutCancel(ctx)) // the first error is the one to tell
		}
		return err
	})
	if err != nil {
		return model.Session{}, err
	}
	return sessions.Get(s.Name)
}

// Resume reopens a session and brings its agent back. With retry, it goes back to the conversation that failed to load.
func (l Lifecycle) Resume(ctx context.Context, name string, env []string, retry bool) (model.Session, error) {
	err := l.m.between(ctx, name, func(r *runner, s store.Session) error {
		if s.Pause.Reason == model.ReasonMaxCost {
			return pauseError(s)
		}
		l.m.Registry.Envs.Keep(s.Name, env)
		if retry {
			return r.retryLostConversation(ctx, s)
		}
		return cmp.Or(r.bringUp(ctx, launch.Start{}), l.m.TryNow(s.Name))
	})
	if err != nil {
		return model.Session{}, err
	}
	return l.m.Registry.Get(name)
}

// Set changes a session's agent, directory or settings. With nothing to change, it only makes sure that the choices are known.
func (l Lifecycle) Set(ctx context.Context, name string, change model.SessionChange, by model.Actor) (model.SessionDetail, error) {
	s, err := l.m.Registry.Find(name)
	if err != nil {
		return model.SessionDetail{}, err
	}
	if change.MaxCost != nil {
		err = model.CheckCost(*change.MaxCost)
	}
	if err == nil && (change.NeedsAgent() || change.MaxCost == nil) {
		err = l.apply(ctx, s, change)
	}
	if err == nil {
		err = l.m.store.Write(func(tx *store.Tx) { l.afterChange(tx, s.Name, change, by) })
	}
	if err != nil {
		return model.SessionDetail{}, err
	}
	return l.m.Registry.Detail(s.Name)
}

// afterChange stores what follows from a change that has been applied.
func (l Lifecycle) afterChange(tx *store.Tx, name string, change model.SessionChange, by model.Actor) {
	if now, _ := tx.Session(name); change.AgentMode != "" {
		tx.Emit(registry.ModeNotice(name, "the agent's own mode", now.Chosen[model.CategoryMode], by))
	}
	if change.Agent != "" || change.Model != "" { // the usage limit may not be the new one's
		l.m.Registry.Edit(tx, name, (*store.Session).ForgetLimit)
		l.m.wake(name)
	}
	if change.MaxCost != nil {
		l.m.setMaxCost(tx, name, *change.MaxCost)
	} else if change.Agent != "" {
		l.m.warnOfNoCost(tx, name)
	}
}

// apply changes settings at once, also during a turn. Another agent or directory has to wait for the turn's end.
func (l Lifecycle) apply(ctx context.Context, s store.Session, change model.SessionChange) error {
	wanted, err := l.m.Registry.Parse(ctx, model.SessionSpec{Agent: change.Agent, Cwd: change.Cwd})
	if err != nil {
		return err
	}
	agent, dir := cmp.Or(wanted.Agent, s.Agent), cmp.Or(wanted.Cwd, s.Cwd)
	switches := agent != s.Agent || dir != s.Cwd
	if r, t := l.m.running(s.Name); t != nil && t.prompted.Load() != nil && !switches {
		return r.agent.Apply(ctx, t.prompted.Load(), change)
	}

	return l.m.between(ctx, s.Name, func(r *runner, s store.Session) error {
		l.m.Registry.Envs.Keep(s.Name, change.Env)
		if switches {
			return r.switchTo(ctx, s, r.agent.Switched(s, agent, dir), change)
		}
		if err := r.bringUp(ctx, launch.Start{}); err != nil {
			return err
		}
		return r.agent.Apply(ctx, r.agent.Agent(), change)
	})
}

// bringUp starts the agent outside a turn.
func (r *runner) bringUp(ctx context.Context, start launch.Start) error {
	ctx, cancel := r.untilHostStops(ctx)
	defer cancel()
	s, err := r.record()
	if err != nil {
		return err
	}

	if r.agent.Agent() == nil {
		r.setGate(r.newGate(gateRules{session: s}), "the agent was started again")
	}
	if err := r.m.hooks.prepareDir(ctx, s, r.out); err != nil {
		return err
	}
	if err := r.agent.Ensure(ctx, start); err != nil {
		return err
	}
	if err := r.update(func(s *store.Session) { s.State, s.OneShot = model.StateIdle, false }); err != nil {
		return err
	}
	return launch.KeepAsking(ctx, r.agent.Agent(), s)
}

func (r *runner) retryLostConversation(ctx context.Context, s store.Session) error {
	if s.LostSession == "" {
		return model.Errorf(model.CodeUsage, "session %s has lost no conversation to try again", s.Name)
	}
	r.agent.Stop(0)
	err := r.update(func(s *store.Session) { s.AgentSession, s.LostSession, s.NeedsDigest = s.LostSession, "", false })
	if err != nil {
		return err
	}

	err = r.bringUp(ctx, launch.Start{MustRestore: true})
	if err != nil {
		store.LogFailure(r.update(func(now *store.Session) {
			now.AgentSession, now.LostSession, now.NeedsDigest = s.AgentSession, s.LostSession, s.NeedsDigest
		}))
	}
	return err
}

// switchTo gives the session another agent or directory. If that fails, it stays as it was before.
func (r *runner) switchTo(ctx context.Context, before, wanted store.Session, change model.SessionChange) error {
	if before.Worktree != nil && wanted.Cwd != before.Cwd {
		return model.Errorf(model.CodeConflict, "session %s has a worktree of its own, and cannot leave it", before.Name).
			Fix("start another session there")
	}
	ctx, cancel := r.untilHostStops(ctx)
	defer cancel()
	if err := r.m.hooks.prepareDir(ctx, before, r.out); err != nil {
		return err
	}

	r.setGate(r.newGate(gateRules{session: wanted, unstored: true}), "the agent is being changed")
	if err := r.agent.Switch(ctx, wanted, change); err != nil {
		r.setGate(r.newGate(gateRules{session: before}), "the agent could not be changed")
		return err
	}
	r.setGate(r.newGate(gateRules{session: wanted}), "the agent was changed")
	return nil
}

func (r *runner) untilHostStops(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	unwatch := context.AfterFunc(r.m.ctx, cancel)
	return ctx, func() {
		unwatch()
		cancel()
	}
}
