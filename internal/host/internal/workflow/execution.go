package workflow

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"acpbot/internal/host/internal/store"
	"acpbot/internal/host/internal/workflow/script"
	"acpbot/internal/model"
)

const (
	maxTitle = 200
	maxLog   = 10_000
	// maxScriptRestarts is small, in case it is the script that leaves the machine short of memory.
	maxScriptRestarts = 3
)

// execution is one pass through a run's script.
type execution struct {
	*Service
	id   string
	stop context.CancelFunc
	done chan struct{}
	// isShipped is set if the script's text is that of one which comes with acpbot.
	isShipped bool

	// admitting is held by the one call that waits for its turn to begin.
	admitting chan struct{}
	notes     atomic.Int64
	// merging keeps one step's merge from changing the base between another's preview and its landing.
	merging sync.Mutex
}

// execute starts a run's goroutine. The caller holds v.mu.
func (v *Service) execute(id string) {
	if v.ctx.Err() != nil {
		return
	}
	ctx, stop := context.WithCancel(v.ctx)
	e := &execution{Service: v, id: id, stop: stop, done: make(chan struct{}), admitting: make(chan struct{}, 1)}
	v.active[id] = e
	v.running.Go(func() {
		e.run(ctx)
		e.returnWorktree()
		stop()
		close(e.done)

		v.mu.Lock()
		defer v.mu.Unlock()
		if v.active[id] == e {
			delete(v.active, id)
		}
	})
}

func (e *execution) run(ctx context.Context) {
	var start script.Start
	stored, err := store.View(e.store, func(tx *store.Tx) store.WorkflowScript {
		run, _ := tx.Workflow(e.id)
		start.Name = run.Name
		return tx.WorkflowScript(e.id)
	})
	e.isShipped = slices.ContainsFunc(Shipped(), func(s model.Script) bool { return s.Source == stored.Source })
	var last script.Message
	if start.Source, start.Args = stored.Source, stored.Args; err == nil {
		last, err = e.runToEnd(ctx, start)
	}
	if err != nil {
		last.Error = err.Error()
	} else if len(last.Mistakes) > 0 { // an upgrade has changed the language
		last.Error = last.Mistakes[0].String()
	}

	if ctx.Err() != nil {
		if run, _ := e.record(); run.State == model.WorkflowCancelled {
			e.clearUp(false)
		}
		return
	}
	e.clearUp(last.Error == "") // first, so that whoever hears of the end finds the steps' worktrees as they will stay
	stored.Result = last.Result
	store.LogFailure(e.store.Write(func(tx *store.Tx) {
		e.turns.edit(tx, e.id, func(run *store.Workflow) {
			if run.State.Over() {
				return
			}
			tx.PutWorkflowScript(e.id, stored)
			run.State, run.Paused, run.Error, run.Ended = model.WorkflowDone, "", last.Error, time.Now().UTC()
			if last.Error != "" {
				run.State = model.WorkflowFailed
			}
		})
	}))
}

// runToEnd begins a script that was killed again from the top, as the next host would.
func (e *execution) runToEnd(ctx context.Context, start script.Start) (script.Message, error) {
	for restarts := 0; ; restarts++ {
		e.notes.Store(0)
		last, err := runScript(ctx, e.sessions.Launcher.Self, start, e.serve)
		if !errors.Is(err, errKilled) || ctx.Err() != nil || restarts == maxScriptRestarts {
			return last, err
		}
	}
}

// returnWorktree lets a closed session's worktree go, which was kept only because the run worked in it.
func (e *execution) returnWorktree() {
	if own, _ := e.sessions.Registry.Find(e.id); own.Lender != "" && own.IsClosed() {
		_ = e.worktrees.ReleaseIfClosed(e.ctx, own.Lender) // it may have been removed, or be at work again
	}
}

func (e *execution) record() (store.Workflow, error) {
	return store.View(e.store, func(tx *store.Tx) store.Workflow {
		run, _ := tx.Workflow(e.id)
		return run
	})
}

// clearUp ends the steps that are still under way. With tidy it removes the worktrees that hold no work: a resume would not need them.
func (e *execution) clearUp(tidy bool) {
	steps, err := store.View(e.store, func(tx *store.Tx) []store.Step { return tx.Steps(e.id) })
	store.LogFailure(err)
	for _, step := range steps {
		if step.Turn != 0 {
			_, _ = e.sessions.Queue().Cancel(step.Session, 0) // it may have been removed
		} else if !step.State.Over() {
			step.Error = "the run ended first"
			store.LogFailure(e.store.Write(func(tx *store.Tx) { e.turns.finish(tx, step, model.WorkflowCancelled) }))
		}
	}
	for _, step := range steps {
		if step.Turn != 0 {
			_, _ = e.sessions.Lifecycle().Close(e.ctx, step.Session) // it waits for the turn's end
		}
		if tidy && step.Session != "" && step.Workspace == step.Session {
			_ = e.worktrees.Tidy(e.ctx, step.Session) // as above
		}
	}
}

// serve returns the result of a call: its record, if it has one.
func (e *execution) serve(ctx context.Context, call script.Call) (model.StepResult, error) {
	if !call.Kind.IsWork() && e.notes.Add(1) > script.MaxNotes {
		return model.StepResult{}, fmt.Errorf("a script may call log, phase, sleep and now %d times in all", script.MaxNotes)
	}
	request, err := json.Marshal(call.Request)
	if err != nil {
		return model.StepResult{}, err
	}
	step := store.Step{Workflow: e.id, Digest: fmt.Sprintf("%.12x", sha256.Sum256(request)), Step: model.Step{
		Key: call.Key, Kind: call.Kind, Name: call.Name, Phase: call.Phase,
		Title: model.Head(strings.TrimSpace(cmp.Or(call.Text, call.Workspace)), maxTitle),
	}}

	for err == nil && !step.State.Over() {
		var found bool
		if step, found, err = e.reload(step); err != nil || step.State.Over() {
			break
		}
		if found {
			err = e.carryOn(ctx, call, step)
		} else {
			err = e.begin(ctx, call, step)
		}
	}
	return step.StepResult, err
}

func (e *execution) reload(step store.Step) (_ store.Step, found bool, _ error) {
	now, err := store.View(e.store, func(tx *store.Tx) (now store.Step) {
		if now, found = tx.Step(e.id, step.Key, step.Digest); !found {
			return step
		}
		return now
	})
	return now, found, err
}

// begin stores a step that is not on record.
func (e *execution) begin(ctx context.Context, call script.Call, step store.Step) error {
	step.State, step.Began = model.WorkflowRunning, time.Now().UTC()
	if !call.Kind.IsWork() {
		return e.store.Write(func(tx *store.Tx) { e.note(tx, call, step) })
	}

	var place *store.Session
	var err error
	switch call.Kind {
	case model.StepAgent, model.StepRun:
		place, err = e.prepareTurn(ctx, call, &step)
	case model.StepMerge:
		_, err = e.workspace(call.Workspace)
	default:
	}
	if err != nil {
		return err
	}

	return e.whenAdmitted(ctx, call.Kind, func(tx *store.Tx) error {
		step.Began = time.Now().UTC()
		run := e.turns.edit(tx, e.id, func(run *store.Workflow) { run.Begun, run.Sessions = run.Begun+1, run.Sessions+1 })
		if place != nil {
			if err := e.turns.start(tx, run, *place, &step); err != nil {
				return err
			}
		}
		e.turns.put(tx, step)
		return nil
	})
}

// note stores a call that is no work, and does what it asks.
func (e *execution) note(tx *store.Tx, call script.Call, step store.Step) {
	step.State = model.WorkflowDone
	switch call.Kind {
	case model.StepLog:
		tx.Notify(e.id, model.Head(call.Text, maxLog))
	case model.StepPhase:
		e.turns.edit(tx, e.id, func(run *store.Workflow) { run.Phase = call.Text })
	case model.StepNow:
		step.Value = fmt.Appendf(nil, "%.3f", float64(step.Began.UnixMilli())/1000)
	default:
		step.State = model.WorkflowRunning
	}
	tx.PutStep(step)
}

// carryOn does, or waits for, the next part of a step that has begun.
func (e *execution) carryOn(ctx context.Context, call script.Call, step store.Step) (err error) {
	switch {
	case step.Turn != 0:
		return e.awaitTurn(ctx, step)
	case step.CutShort:
		return e.askToRepeat(ctx, step)
	case step.Kind == model.StepAsk:
		step.StepResult, err = e.ask(ctx, call.Text, call.Options)
	case step.Kind == model.StepMerge:
		step.StepResult = e.merge(ctx, call.Workspace)
	default:
		step.OK, err = true, sleepUntil(ctx, step.Began.Add(call.Duration))
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	return e.store.Write(func(tx *store.Tx) { e.turns.finish(tx, step, stateOf(step.OK)) })
}

// awaitTurn returns when a step's turn has ended. Meanwhile it ends the run's pause once a usage limit has passed.
func (e *execution) awaitTurn(ctx context.Context, step store.Step) error {
	var limitPassed bool
	err := waitUntil(ctx, e.store, func(tx *store.Tx) bool {
		run, _ := tx.Workflow(e.id)
		_, running := tx.StepOfTurn(step.Turn)
		limitPassed = run.Paused == model.ReasonUsageLimit && len(pausedSessions(tx, e.id)) == 0
		return !running || limitPassed
	})
	if err != nil || !limitPassed {
		return err
	}
	return e.store.Write(func(tx *store.Tx) { e.turns.followLimits(tx, e.id) })
}

// sleepUntil goes by the clock, as a timer stands still while the machine sleeps.
func sleepUntil(ctx context.Context, end time.Time) error {
	for time.Now().Before(end) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(time.Until(end), time.Minute)):
		}
	}
	return nil
}
