// Package retention deletes what is older than sessions.keep: transcripts, the closed sessions that then have none,
// snapshots, and files. It works in small transactions, so that turns and cards go on meanwhile.
package retention

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"acpbot/internal/host/internal/changes"
	"acpbot/internal/host/internal/session"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

const (
	sessionsAtOnce = 20
	// Snapshots are compacted this long after the start, since a host is often started by a turn that wants them.
	firstCompaction = 10 * time.Minute
	interval        = 24 * time.Hour
)

// Service applies retention to one host.
type Service struct {
	sessions *session.Manager
	changes  *changes.Tracker
	store    *store.Store
	// working is held for a whole pass.
	working sync.Mutex
}

// New makes the service, which deletes nothing until Run or Collect.
func New(sessions *session.Manager, tracker *changes.Tracker) *Service {
	return &Service{sessions: sessions, changes: tracker, store: sessions.Registry.Store}
}

// Run applies sessions.keep now and then once a day, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	report := func(err error) {
		if err != nil && ctx.Err() == nil {
			slog.Error("could not delete all that is older than sessions.keep", "error", err)
		}
	}
	report(s.expire(ctx, s.cutoff(0)))
	for wait := firstCompaction; ; wait = interval {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		report(errors.Join(s.expire(ctx, s.cutoff(0)), s.changes.Compact(ctx)))
	}
}

// cutoff is the time before which nothing is kept, by an age or else by sessions.keep. It is zero if all is kept.
func (s *Service) cutoff(age time.Duration) time.Time {
	if age == 0 {
		age = s.sessions.Registry.Config.Current().Sessions.Keep.Duration
	}
	if age == 0 {
		return time.Time{}
	}
	return time.Now().Add(-age).UTC()
}

// Preview says what is older than an age or, for zero, than sessions.keep.
func (s *Service) Preview(ctx context.Context, age time.Duration) (found model.Garbage, err error) {
	s.working.Lock() // a pass that is under way would make the counts wrong at once
	defer s.working.Unlock()

	found.Before = s.cutoff(age)
	firstKept, err := store.View(s.store, func(tx *store.Tx) (firstKept int64) {
		found.UnusedBytes = tx.UnusedBytes()
		if !found.Before.IsZero() {
			firstKept = tx.FirstSince(found.Before)
			found.Events, found.Sessions = tx.CountBefore(firstKept), len(tx.ExpiredSessions(firstKept))
		}
		return firstKept
	})
	if err != nil || found.Before.IsZero() {
		return found, err
	}

	if found.Changes, err = s.changes.CountExpired(found.Before, firstKept); err != nil {
		return found, err
	}
	files, err := s.oldFiles(ctx, found.Before)
	for _, file := range files {
		found.Files, found.FileBytes = found.Files+file.count, found.FileBytes+file.bytes
	}
	return found, err
}

// Collect deletes what is from before a time, if that is not zero, and gives all unused room back to the disk.
func (s *Service) Collect(ctx context.Context, before time.Time) error {
	if before.After(time.Now()) {
		return model.Errorf(model.CodeUsage, "%s has not come yet", before.Format(time.RFC3339)).Fix("give the time that the preview gave")
	}
	if err := errors.Join(s.expire(ctx, before), s.changes.Compact(ctx)); err != nil {
		return err
	}
	if unused, err := store.View(s.store, (*store.Tx).UnusedBytes); err != nil || unused == 0 {
		return err
	}
	return s.store.Shrink()
}

func (s *Service) expire(ctx context.Context, before time.Time) error {
	if before.IsZero() {
		return nil
	}
	s.working.Lock()
	defer s.working.Unlock()

	firstKept, err := store.View(s.store, func(tx *store.Tx) int64 { return tx.FirstSince(before) })
	for more := err == nil; more; more = more && err == nil && ctx.Err() == nil {
		err = s.store.Write(func(tx *store.Tx) { more = tx.PruneEvents(firstKept) })
	}
	if err != nil {
		return err
	}
	return errors.Join(
		s.store.Write(func(tx *store.Tx) { tx.PruneSchedules(before) }),
		s.removeSessions(ctx, firstKept),
		s.changes.Expire(ctx, before, firstKept),
		s.removeFiles(ctx, before),
		context.Cause(ctx),
	)
}

func (s *Service) removeSessions(ctx context.Context, firstKept int64) error {
	names, err := store.View(s.store, func(tx *store.Tx) []string { return tx.ExpiredSessions(firstKept) })
	for some := range slices.Chunk(names, sessionsAtOnce) {
		if err != nil || ctx.Err() != nil {
			break
		}
		err = s.sessions.Lifecycle().RemoveExpired(ctx, some, firstKept)
	}
	return err
}

func (s *Service) removeFiles(ctx context.Context, before time.Time) error {
	files, err := s.oldFiles(ctx, before)
	for _, file := range files {
		err = errors.Join(err, workspace.RemoveAll(file.path))
	}
	return err
}
