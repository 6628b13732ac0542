// Package outbox delivers what the journal's outbox holds, at the pace that Telegram allows.
package outbox

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"acpbot/internal/bridge/health"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/telegram"
	"acpbot/internal/bridge/wake"
)

// Sender makes the calls for the operator's chat, one at a time, always choosing the most pressing.
type Sender struct {
	Bot     *telegram.Bot
	Journal *journal.Journal
	Health  *health.Monitor
	Pacer   telegram.Pacer
	// HostLost reports whether a host does not answer.
	HostLost func(host string) bool

	uploads sync.WaitGroup
	// posting is closed once the journal knows the outcome of the latest call that sends a text.
	posting atomic.Pointer[chan struct{}]

	// The journal's transactions guard the rest. failures counts the calls in a row that did not get through.
	failures  int
	uploading bool
	// lacksTimes is set once the server has refused to show a time in the reader's zone.
	lacksTimes bool
	turns      turns
	deletions  deletions
	drafts     drafts
}

// Run sends until ctx ends.
func (s *Sender) Run(ctx context.Context) {
	defer s.uploads.Wait()
	s.drafts.pacer = telegram.NewPacer(s.Pacer.Gap())
	for ctx.Err() == nil {
		var next *job
		var later time.Time
		err := s.Journal.Write(func(tx journal.Tx) { next, later = s.choose(tx, time.Now()) })
		if err == nil && next != nil {
			err = s.start(ctx, next)
		}
		journal.LogFailure(err)
		if err != nil {
			wake.Pause(ctx, time.Second)
		} else if next == nil {
			s.Journal.Published.Await(ctx, later)
		}
	}
}

// start does a job. An upload that proves slow goes on aside, so that cards need not wait for it.
func (s *Sender) start(ctx context.Context, j *job) error {
	const slow = 2 * time.Second
	if !j.upload() {
		return s.do(ctx, j)
	}
	done := wake.NewSignal()
	s.uploads.Go(func() {
		journal.LogFailure(s.do(ctx, j))
		done.Raise()
		s.Journal.Published.Raise()
	})
	done.Await(ctx, time.Now().Add(slow))
	return nil
}

// do makes a job's call and records the outcome. It fails only if ctx ends before that can be stored.
func (s *Sender) do(ctx context.Context, j *job) error {
	// A call that has begun gets a moment to finish, or stopping the bridge could repeat its message.
	const grace = 3 * time.Second
	calling, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })()

	if j.toDelete == nil && j.draft == nil && !j.upload() && j.out.Rank != journal.RankBubble {
		recorded := make(chan struct{})
		defer close(recorded)
		s.posting.Store(&recorded)
	}
	record, err := s.call(calling, j)
	if err == nil {
		s.Health.Sent(nil)
	} else {
		record = func(tx journal.Tx) { s.recover(tx, j, err) }
	}
	for { // going on without the record would send the message again
		failed := err != nil
		err := s.Journal.Write(func(tx journal.Tx) {
			if !failed {
				s.failures = 0
			}
			s.uploading = s.uploading && !j.upload()
			if journal.SamePairing(tx.State().Operator, j.state.Operator) {
				record(tx)
			}
			tx.PruneIfDue()
		})
		if err == nil || !wake.Pause(ctx, time.Second) {
			return err
		}
	}
}

// AwaitReceipt lets a message that is being sent be recorded: an answer to it can arrive before Telegram's receipt does.
func (s *Sender) AwaitReceipt(ctx context.Context) {
	const longest = 2 * time.Second
	if recorded := s.posting.Load(); recorded != nil {
		wake.Signal(*recorded).Await(ctx, time.Now().Add(longest))
	}
}
