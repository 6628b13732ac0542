package session

import (
	"context"
	"strings"
	"time"

	"acpbot/internal/acp"
	"acpbot/internal/model"
	"acpbot/internal/store"
)

// steerWait bounds the wait for an agent to say whether it took a steer.
const steerWait = 10 * time.Second

// Steer changes a session's course now. Its context and its queue are kept.
func (m *Manager) Steer(ctx context.Context, name, text string) (model.Steered, error) {
	s, err := m.find(name)
	if err == nil {
		err = checkPrompt(model.Prompt{Text: text})
	}
	if err != nil {
		return model.Steered{}, err
	}
	t, l := m.running(s.Name)
	if t == nil {
		return m.putFirst(model.Turn{Session: s.Name, Prompt: model.Prompt{Text: text}})
	}
	return l.steer(ctx, t, text)
}

// steer puts text into a running turn where the agent offers that, and otherwise cancels the turn and prompts.
func (l *live) steer(ctx context.Context, t *turn, text string) (model.Steered, error) {
	ctx, cancel := context.WithTimeout(ctx, steerWait)
	defer cancel()
	agent := t.prompted.Load()
	if agent != nil && agent.Steer(ctx, text) {
		l.out.act(model.Event{Type: model.EventSteered, Text: text})
		return model.Steered{Injected: true, Turn: t.ID}, nil
	}
	steered, err := l.m.putFirst(t.sequel(text))
	if err == nil && agent != nil { // a turn whose prompt is not sent yet keeps it: cancelling would lose it
		t.stop(errSteered)
	}
	return steered, err
}

// sequel is a prompt that carries the turn on, within the same limits.
func (t *turn) sequel(text string) model.Turn {
	return model.Turn{Session: t.Session, Follows: t.ID, Ceiling: t.Ceiling, Prompt: model.Prompt{
		Text: text, DenyAsks: t.DenyAsks, Timeout: t.Timeout, MaxTime: t.MaxTime, Trace: t.Trace,
	}}
}

// putFirst queues a prompt ahead of all others. The queue's limit must not stop a correction, so it has one of its own.
func (m *Manager) putFirst(turn model.Turn) (model.Steered, error) {
	var steered model.Steered
	turn.Created = time.Now().UTC()
	err := m.Store.Update(func(tx *store.Tx) error {
		switch s, found := tx.Session(turn.Session); {
		case !found:
			return noSession(turn.Session)
		case s.Queued >= 2*MaxQueue:
			return queueFull(s)
		}
		steered.Turn = tx.Enqueue(turn, store.Key{}, store.Front).Turn
		return nil
	})
	m.wake(turn.Session)
	return steered, err
}

// passOn tells the agent why the user denied something. Where it cannot be told now, that is its very next prompt.
func (l *live) passOn(t *turn, agent *acp.Agent, over bool) {
	text := strings.Join(t.gate.TakeObjections(), "\n\n")
	if text == "" || t.ctx.Err() != nil {
		return
	}
	var err error
	if over || agent.DenialEndsTurn() {
		_, err = l.m.putFirst(t.sequel(text))
	} else {
		_, err = l.steer(t.ctx, t, text)
	}
	if err != nil {
		l.out.say(model.EventWarning, "your reason could not be passed on: "+err.Error())
	}
}
