package session

import (
	"cmp"
	"context"
	"time"

	"acpbot/internal/acp"
	"acpbot/internal/host/internal/files"
	"acpbot/internal/host/internal/session/registry"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
)

// steerWait bounds the wait for an agent to say whether it took a steer.
const steerWait = 10 * time.Second

// Steer changes a session's course now. Its context and its queue are kept.
func (q Queue) Steer(ctx context.Context, name, text string, by model.Actor, uploads ...model.Upload) (model.Steered, error) {
	s, err := q.m.Registry.Find(name)
	if err := cmp.Or(err, checkPrompt(model.Prompt{Text: text})); err != nil {
		return model.Steered{}, err
	}
	copies, err := files.CopyAttachments(q.m.Registry.AttachmentDir(""), uploads, nil)
	defer copies.Discard()
	if err != nil {
		return model.Steered{}, err
	}
	attachments, err := copies.MoveTo(q.m.Registry.AttachmentDir(s.Name))
	if err != nil {
		return model.Steered{}, err
	}

	_, t := q.m.running(s.Name)
	if t == nil {
		return q.putFirst(model.Turn{Session: s.Name, By: by, Prompt: model.Prompt{Text: text, Attachments: attachments}})
	}

	// A running turn takes in only text, and nothing at all while it waits for a card.
	if len(attachments) == 0 && !t.gate.HasWaiting() && t.inject(ctx, text, by) {
		return model.Steered{Injected: true, Turn: t.ID, TurnNumber: t.Number}, nil
	}
	return t.restart(text, by, attachments...)
}

// putFirst queues a prompt ahead of all others. The queue's limit must not stop a correction, so it has one of its own.
func (q Queue) putFirst(turn model.Turn) (steered model.Steered, err error) {
	turn.Created = time.Now().UTC()
	err = q.m.store.Update(func(tx *store.Tx) error {
		switch s, found := tx.Session(turn.Session); {
		case !found:
			return registry.NotFound(turn.Session)
		case s.Queued >= 2*maxQueue:
			return queueFull(s)
		}
		receipt := tx.Enqueue(turn, store.Key{}, store.Front)
		steered.Turn, steered.TurnNumber = receipt.Turn, receipt.TurnNumber
		return nil
	})
	q.m.wake(turn.Session)
	return steered, err
}

// inject puts text into the running turn, and reports false if the agent does not take it.
func (t *turn) inject(ctx context.Context, text string, by model.Actor) bool {
	ctx, cancel := context.WithTimeout(ctx, steerWait)
	defer cancel()
	agent := t.prompted.Load()
	if agent == nil || !agent.Steer(ctx, text) {
		return false
	}
	t.r.out.EndMessage(model.Event{Type: model.EventSteered, Text: text, By: by})
	return true
}

// restart cancels the turn, and carries it on with text as the next prompt.
func (t *turn) restart(text string, by model.Actor, attachments ...string) (model.Steered, error) {
	steered, err := t.carryOn(text, by, attachments...)
	if err == nil && t.prompted.Load() != nil { // a turn whose prompt is not sent yet keeps it: cancelling would lose it
		t.stop(errSteered)
	}
	return steered, err
}

// carryOn makes text the next prompt, within the same limits as this turn.
func (t *turn) carryOn(text string, by model.Actor, attachments ...string) (model.Steered, error) {
	next := t.followUp(text, by)
	next.Attachments = attachments
	return t.r.m.Queue().putFirst(next)
}

func (t *turn) followUp(text string, by model.Actor) model.Turn {
	prompt := t.WithoutChoices()
	prompt.Text, prompt.Attachments = text, nil
	return model.Turn{Session: t.Session, Created: time.Now().UTC(), Follows: t.ID, Ceiling: t.Ceiling, Progress: t.Progress, By: by, Prompt: prompt}
}

// passOnReasons tells the agent why the user denied something. Where it cannot be told now, that is its very next prompt.
func (t *turn) passOnReasons(agent *acp.Agent, turnIsOver bool) {
	reasons := t.gate.Reasons()
	if turnIsOver {
		reasons.End()
	}
	text, by := reasons.Take()
	if text == "" || t.ctx.Err() != nil {
		return
	}

	var err error
	switch {
	case turnIsOver || agent.DenialEndsTurn():
		_, err = t.carryOn(text, by)
	case reasons.CameTooLate() || !t.inject(t.ctx, text, by) || !reasons.Delivered():
		_, err = t.restart(text, by)
	}
	if err != nil {
		t.r.out.Warnf("your reason could not be passed on: %v", err)
	}
}

// restartConfined stops the turn, since a process cannot enter or leave a sandbox. It does not wait.
func (t *turn) restartConfined() {
	if t.prompted.Load() != nil { // else the prompt would be lost
		t.stop(errReconfined)
	}
}

// resumeConfined has a new agent take up a turn that was stopped for that.
func (t *turn) resumeConfined() {
	const text = "acpbot started you again, because the user changed the permission mode. Your last command did not run. " +
		"Run it again, and carry on with the task."
	t.r.out.Notef("the agent is started again, as the new mode changes its confinement")
	if _, err := t.carryOn(text, model.ByHost); err != nil {
		t.r.out.Warnf("the turn could not be carried on: %v", err)
	}
}
