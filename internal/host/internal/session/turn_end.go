package session

import (
	"context"
	"errors"
	"slices"
	"time"

	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
)

// endTurn does all that follows once the agent is done with a turn, and stores its end.
func (r *runner) endTurn(t *turn, stopReason model.StopReason, cause error) {
	good := cause == nil && stopReason == model.StopEndTurn && t.next == nil
	if now, _ := r.record(); t.session.OneShot && now.Queued == 0 && t.next == nil {
		r.agent.Stop(0) // it was kept for the check
	}
	if t.session.OneShot && !t.mayGoOn(cause) && r.hasNoMoreToDo(good) {
		r.release(context.WithoutCancel(t.ctx), false)
	}

	if errors.Is(context.Cause(t.ctx), context.Canceled) {
		r.setGate(r.newGate(gateRules{session: t.session, turn: model.Turn{Ceiling: t.Ceiling}}), "the turn ended")
	} else { // a turn that was stopped lets nothing more through until the next
		t.gate.Close("the turn ended")
	}
	if box := r.agent.Confined().Sandbox; box != nil {
		box.EndTurn()
	}
	if t.Follows == 0 {
		r.denied = 0
	}
	r.denied += t.gate.Denied()

	ended := endEvent(t, stopReason, cause)
	ended.Denied = r.denied
	if spoke := r.out.SetTurn(0); !spoke && good && !t.IsCommand {
		r.out.Emit(model.Event{Type: model.EventWarning, Turn: t.ID, Text: "the agent ended its turn without saying or doing anything"})
	}
	r.retryWrite(func(tx *store.Tx) { r.storeEnd(tx, t, t.keepGoing(tx, ended), good) })
}

// mayGoOn reports whether keepGoing may queue another turn.
func (t *turn) mayGoOn(cause error) bool {
	cutShort := errors.Is(cause, errHostStopping) || model.HasReason(cause, model.ReasonMaxCost) && !t.FailOnLimit
	return t.next != nil || t.Until.Command != "" && cutShort || model.HasReason(cause, model.ReasonUsageLimit) && !t.FailOnLimit
}

// keepGoing queues the turn that is to carry this one on, if any, and returns how this one has then ended.
func (t *turn) keepGoing(tx *store.Tx, ended model.Event) model.Event {
	ended.Spent = t.spent(tx)
	var reason model.Reason
	if ended.Error != nil {
		reason = ended.Error.Reason
	}
	if reason != model.ReasonUsageLimit {
		t.r.m.Registry.Edit(tx, t.Session, (*store.Session).ForgetLimit)
	}

	queue := t.r.m.Queue()
	switch {
	case t.next != nil:
		tx.Enqueue(*t.next, store.Key{}, store.Front)
	case reason == model.ReasonUsageLimit:
		if t.pauseForLimit(tx) {
			ended.StopReason, ended.Error = model.StopPaused, nil
		}
	case reason == model.ReasonMaxCost && !t.FailOnLimit:
		queue.carryOnUntil(tx, t.Turn, "The user's limit on cost cut short your work on the next prompt, and has now been raised."+carryOnFromThere)
	case ended.StopReason == model.StopInterrupted:
		queue.carryOnUntil(tx, t.Turn, HostRestarted)
	}

	if next, _ := tx.NextTurn(t.Session); t.cancelled.Load() && next.Follows == t.ID {
		queue.Drop(tx, t.Session, next.ID)
		ended.StopReason, ended.Error = model.StopCancelled, nil
	}
	return ended
}

// hasNoMoreToDo reports whether a one-shot session is over.
func (r *runner) hasNoMoreToDo(afterGoodTurn bool) bool {
	now, _ := r.record()
	keptOpen := slices.ContainsFunc(r.m.hooks, func(h Hooks) bool { return h.KeepsOpen != nil && h.KeepsOpen(now) })
	return r.agent.Agent() == nil && now.Queued == 0 && (!afterGoodTurn || !keptOpen)
}

// endEvent says how a turn ended: as the agent said, unless something cut it short.
func endEvent(t *turn, stopReason model.StopReason, cause error) model.Event {
	switch {
	case errors.Is(cause, errCancelled):
		stopReason, cause = model.StopCancelled, nil
	case errors.Is(cause, errHostStopping):
		stopReason = model.StopInterrupted
	case model.HasCode(cause, model.CodeTimeout):
		stopReason = model.StopTimeout
	case cause != nil:
		stopReason = model.StopError
	}
	return model.Event{Session: t.Session, Turn: t.ID, StopReason: stopReason, Error: model.AsError(cause)}
}

// storeEnd is the one transaction in which a turn ends, with all that the hooks make of that.
func (r *runner) storeEnd(tx *store.Tx, t *turn, ended model.Event, good bool) {
	for _, h := range r.m.hooks {
		if good && h.TurnSucceeded != nil {
			h.TurnSucceeded(tx, r.name)
		}
	}
	isNews := t.endIsNews(tx, ended)
	ended.Unattended = isNews && t.session.Schedule == "" && !t.By.IsSchedule() && t.By.Kind() != "telegram" && !r.m.store.Presence.AtDesk()
	r.m.Registry.Edit(tx, r.name, func(s *store.Session) {
		s.State, s.LastActive, s.Unread = model.StateIdle, time.Now().UTC(), isNews && !t.Attended
		if r.agent.Agent() == nil {
			s.MarkStopped()
		}
	})

	r.isPaused(tx) // so that whoever hears of the end finds the session as it now is
	r.m.endTurn(tx, ended)
	r.m.hooks.mayBeDone(tx, r.name)
}

// endIsNews reports whether a turn's end is the user's to hear of: they did not stop it,
// no script, parent or workflow takes its result, and no other turn carries it on.
func (t *turn) endIsNews(tx *store.Tx, ended model.Event) bool {
	next, _ := tx.NextTurn(t.Session)
	isScripted := t.FailOnLimit && !t.Attended
	return ended.StopReason != model.StopCancelled && !isScripted && t.session.Parent == "" && next.Follows != t.ID
}
