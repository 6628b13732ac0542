// Package session runs each session's queue of prompts, one turn at a time. A session that has work or an
// agent has one goroutine, its runner. Other parts of the host take part in its turns through Hooks.
package session

import (
	"context"
	"sync"

	"acpbot/internal/host/internal/files"
	"acpbot/internal/host/internal/launch"
	"acpbot/internal/host/internal/permission/approval"
	"acpbot/internal/host/internal/permission/rules"
	"acpbot/internal/host/internal/session/registry"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
	"acpbot/internal/sys/awake"
)

// Parts are what sessions need of the host.
type Parts struct {
	Registry *registry.Registry
	Launcher *launch.Launcher
	Engine   *approval.Engine
	Rules    *rules.Rules
	Sent     *files.Sent
}

// Manager owns every session's runner. The store is the truth about a session; memory holds only what is running.
type Manager struct {
	Parts
	store *store.Store
	hooks hookList

	ctx        context.Context //nolint:containedctx // the lifetime of every runner
	cancel     context.CancelCauseFunc
	goroutines sync.WaitGroup
	awake      *awake.Keeper
	// timers holds, by session, the *time.Timer that wakes it during a pause.
	timers sync.Map

	mu      sync.Mutex
	runners map[string]*runner
	// ending counts, by session, the calls that are ending it.
	ending map[string]int
}

var errHostStopping = model.Errorf(model.CodeFailed, "the host was stopped during this turn").
	Fix("the turn is not run again by itself: check what it did, then send the prompt again")

// HostRestarted is what an agent is told when it gets again the prompt of a turn that the host's end cut short.
const HostRestarted = "acpbot was restarted during your work on the next prompt." + carryOnFromThere

// New makes a manager, which runs nothing until Start.
func New(parts Parts) *Manager {
	m := &Manager{Parts: parts, store: parts.Registry.Store, awake: awake.New(), runners: map[string]*runner{}, ending: map[string]int{}}
	m.ctx, m.cancel = context.WithCancelCause(context.Background())
	return m
}

// Register adds hooks, which run in the order that they were added. It must be called before Start.
func (m *Manager) Register(hooks Hooks) { m.hooks = append(m.hooks, hooks) }

// Start clears up after an earlier host, and carries on with its queues.
func (m *Manager) Start() error {
	if err := m.Launcher.EndLeftovers(); err != nil {
		return err
	}

	died := model.Errorf(model.CodeFailed, "the host died during this turn").Fix("%s", errHostStopping.Hint)
	var queued []string
	err := m.store.Write(func(tx *store.Tx) {
		registry.AddTitles(tx)
		for _, s := range tx.LiveSessions() {
			tx.PutSession(registry.WithActivity(tx, s))
			for _, turn := range tx.Turns(s.Name, store.Running) {
				ended := model.Event{Session: s.Name, Turn: turn.ID, StopReason: model.StopInterrupted, Error: died}
				if m.Queue().carryOnUntil(tx, turn, HostRestarted) {
					ended.Error = model.Errorf(died.Code, "%s", died.Message).Fix("it goes on until its check passes")
				}
				m.endTurn(tx, ended)
			}
			if _, waits := tx.NextTurn(s.Name); waits {
				queued = append(queued, s.Name)
			}
			m.Registry.Edit(tx, s.Name, (*store.Session).MarkStopped)
		}
	})
	if err != nil {
		return err
	}

	for _, hooks := range m.hooks {
		if hooks.Recover != nil {
			hooks.Recover()
		}
	}
	for _, name := range queued {
		m.wake(name)
	}
	m.goroutines.Go(func() { m.store.KeepIndexed(m.ctx) })
	m.goroutines.Go(func() { m.awake.Run(m.ctx, m.Registry.Envs.Host) })
	return nil
}

// Stop interrupts every turn and ends every agent. Queues stay for the next host.
func (m *Manager) Stop() {
	m.mu.Lock()
	m.cancel(errHostStopping)
	m.mu.Unlock()
	m.goroutines.Wait()
}

// Wait returns a session's detail once it has no turn running or queued, and no child at work.
func (m *Manager) Wait(ctx context.Context, name string) (model.SessionDetail, error) {
	for {
		_, changed := m.store.Watch()
		s, err := m.Registry.Find(name)
		if err != nil {
			return model.SessionDetail{}, err
		}
		if s.State != model.StateRunning && s.Queued == 0 && s.Awaited == 0 {
			return m.Registry.Detail(name)
		}

		select {
		case <-changed:
		case <-ctx.Done():
			return model.SessionDetail{}, ctx.Err()
		case <-m.ctx.Done():
			return model.SessionDetail{}, model.Errorf(model.CodeNoHost, "the host was stopped")
		}
	}
}

// wake makes sure that a session's runner will do some chores and look at its queue. It returns nil if the host is stopping.
func (m *Manager) wake(name string, chores ...*chore) *runner {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.ctx.Err() != nil {
		return nil
	}
	r := m.runners[name]
	if r == nil {
		r = newRunner(m, name)
		m.runners[name] = r
		m.goroutines.Go(r.run)
	}

	r.chores = append(r.chores, chores...)
	select {
	case r.woken <- struct{}{}:
	default:
	}
	return r
}

// running returns a session's runner, if it has one, and its turn, if one is under way and has not been told to stop.
func (m *Manager) running(name string) (*runner, *turn) {
	m.mu.Lock()
	r := m.runners[name]
	m.mu.Unlock()
	if r == nil {
		return nil, nil
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.turn == nil || r.turn.ctx.Err() != nil {
		return r, nil
	}
	return r, r.turn
}

// endTurn marks the turn that an event names as over, and emits the event as turn_ended.
func (m *Manager) endTurn(tx *store.Tx, ended model.Event) {
	ended.Type = model.EventTurnEnded
	if next, ok := tx.NextTurn(ended.Session); ok && next.Follows == ended.Turn {
		ended.Next = next.ID
	}
	tx.EndTurn(ended.Turn)
	tx.RemoveTurnRules(ended.Session, ended.Turn)
	m.hooks.turnEnded(tx, ended)
	tx.Emit(ended)
}
