package session

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"acpbot/internal/acp"
	"acpbot/internal/host/internal/permission/approval"
	"acpbot/internal/host/internal/session/registry"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
)

var (
	errCancelled  = errors.New("the turn was cancelled")
	errReconfined = fmt.Errorf("%w to change the agent's confinement", errCancelled)
	errSteered    = fmt.Errorf("%w to change course", errCancelled)
)

// turn is a prompt being run.
type turn struct {
	model.Turn
	r *runner
	// session is the record as it was when the turn began.
	session store.Session
	gate    *approval.Gate

	ctx context.Context //nolint:containedctx // the turn's lifetime
	// stop asks for the turn to end early, and says why.
	stop context.CancelCauseFunc
	// cancelled is set also for a turn that is ending already, when stop comes too late to tell.
	cancelled atomic.Bool
	// prompted is the agent, from when it is sent the prompt.
	prompted atomic.Pointer[acp.Agent]
	// told is the news that went with the prompt. More may come during the turn, and is for the next.
	told []string

	// These are set once the agent has answered. next is the turn that a failed check calls for.
	tokens     model.Tokens
	limitReset time.Time
	next       *model.Turn
}

// nextTurn takes the first prompt off the queue. It returns nil if there is none, or a chore comes first.
func (r *runner) nextTurn() *turn {
	r.mu.Lock() // so that Cancel finds each turn either queued or running
	defer r.mu.Unlock()
	if r.hasChores() {
		return nil
	}

	t, found := &turn{r: r}, false
	err := r.m.store.Write(func(tx *store.Tx) {
		if r.isPaused(tx) {
			return
		}
		t.Turn, found = tx.StartTurn(r.name)
		if found {
			r.m.Registry.Edit(tx, r.name, func(s *store.Session) { t.begin(tx, s) })
		}
	})
	if err != nil {
		store.LogFailure(err)
		time.AfterFunc(time.Second, func() { r.m.wake(r.name) })
	}
	if err != nil || !found {
		return nil
	}

	t.ctx, t.stop = context.WithCancelCause(r.m.ctx)
	t.gate = r.newGate(gateRules{session: t.session, turn: t.Turn, stop: t.stop, restart: t.restartConfined})
	r.turn, r.ceiling = t, t.Ceiling
	return t
}

// begin marks the session as running, in the mode that the prompt asks for.
func (t *turn) begin(tx *store.Tx, s *store.Session) {
	if t.Permissions != "" && t.Permissions != s.OwnMode {
		tx.Emit(registry.ModeNotice(s.Name, "the permission mode", string(t.Permissions), t.By))
		s.OwnMode = t.Permissions
	}
	s.State, s.LastActive, s.Unread = model.StateRunning, time.Now().UTC(), false
	if s.Titles.Prompt == "" {
		s.Titles.Prompt = model.TitleOfPrompt(t.Text)
	}
	for _, h := range t.r.m.hooks {
		if h.TurnStarted != nil {
			h.TurnStarted(t.Turn, s)
		}
	}
	t.session = *s
}

func (r *runner) runTurn(t *turn) {
	r.out.SetTurn(t.ID)
	r.setGate(t.gate, "a new turn began")
	if t.MaxTime > 0 {
		tooLong := model.Errorf(model.CodeTimeout, "the turn was stopped at its limit of %s", t.MaxTime).
			Because(model.ReasonMaxTime, model.About{}).Fix("give it more time")
		defer time.AfterFunc(t.MaxTime, func() { t.stop(tooLong) }).Stop()
	}

	if r.m.Registry.Config.Current().Sessions.KeepAwake {
		defer r.m.awake.Hold()()
	}

	stopReason, err := t.attempt()
	for _, h := range r.m.hooks {
		if h.AfterPrompt != nil {
			h.AfterPrompt(r.out)
		}
	}
	if cause := context.Cause(t.ctx); model.HasReason(cause, model.ReasonMaxCost) {
		err = cause // also if the agent was done anyway: many report their cost only then
	}
	if err == nil && stopReason == model.StopEndTurn && t.needsCheck() {
		err = t.check()
	}
	t.stop(nil)
	r.endTurn(t, stopReason, err)

	r.mu.Lock()
	defer r.mu.Unlock()
	r.turn = nil
}
