package session

import (
	"context"
	"time"

	"acpbot/internal/host/internal/session/transcript"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
)

// Hooks let another part of the host take part in a session's life. Any of them may be nil.
// One that is given a transaction runs inside it, so what it stores is stored with what it follows from.
// One that is given a transcript runs in the session's goroutine.
type Hooks struct {
	// Recover clears up after an earlier host, before any queue goes on.
	Recover func()

	// TurnStarted may change the record of a session whose turn begins.
	TurnStarted func(turn model.Turn, s *store.Session)
	// PrepareDir readies a session's directory for its agent.
	PrepareDir func(ctx context.Context, s store.Session, out *transcript.Writer) error
	// Context returns something for the agent to know along with a prompt, or "".
	Context      func(turn model.Turn) string
	BeforePrompt func(ctx context.Context, turn model.Turn, s store.Session, out *transcript.Writer)
	// Patience may shorten the time for which a turn's card waits. Zero is for ever.
	Patience func(turn model.Turn, usual time.Duration) time.Duration
	// Denied hears of a turn's denials and expiries, with their count so far. An error stops the turn. It must not wait.
	Denied func(turn model.Turn, outcome model.Outcome, count int) error
	// AfterPrompt runs when the agent is done with a turn, also if it never got the prompt.
	AfterPrompt func(out *transcript.Writer)
	// KeepsOpen reports whether a one-shot session has more to come after a good turn.
	KeepsOpen func(s store.Session) bool

	// TurnSucceeded runs first in the transaction that ends a good turn, and may queue another.
	TurnSucceeded func(tx *store.Tx, session string)
	// TurnEnded runs for every turn that ends, also for one that never started.
	TurnEnded func(tx *store.Tx, ended model.Event)
	// MayBeDone runs when a session may have run out of work.
	MayBeDone func(tx *store.Tx, session string)

	// CloseDependents closes what works for a session that is being ended. Like Release, it says what was kept.
	CloseDependents func(ctx context.Context, session string) (kept string)
	// Release frees what only an open session needs.
	Release func(ctx context.Context, s store.Session, removing bool, out *transcript.Writer) (kept string)
	// Removing runs just before a session's record is deleted, and Removed once one or more have been.
	Removing func(tx *store.Tx, session string)
	Removed  func()
}

type hookList []Hooks

func (list hookList) prepareDir(ctx context.Context, s store.Session, out *transcript.Writer) error {
	for _, h := range list {
		if h.PrepareDir == nil {
			continue
		}
		if err := h.PrepareDir(ctx, s, out); err != nil {
			return err
		}
	}
	return nil
}

func (list hookList) beforePrompt(ctx context.Context, turn model.Turn, s store.Session, out *transcript.Writer) {
	for _, h := range list {
		if h.BeforePrompt != nil {
			h.BeforePrompt(ctx, turn, s, out)
		}
	}
}

func (list hookList) turnEnded(tx *store.Tx, ended model.Event) {
	for _, h := range list {
		if h.TurnEnded != nil {
			h.TurnEnded(tx, ended)
		}
	}
}

func (list hookList) mayBeDone(tx *store.Tx, session string) {
	for _, h := range list {
		if h.MayBeDone != nil {
			h.MayBeDone(tx, session)
		}
	}
}

func (list hookList) closeDependents(ctx context.Context, session string) (kept string) {
	for _, h := range list {
		if h.CloseDependents != nil {
			kept = model.JoinClauses(kept, h.CloseDependents(ctx, session))
		}
	}
	return kept
}
