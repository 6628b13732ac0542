// Package store keeps the host's state in SQLite. A change and the events that
// tell of it are committed together, and followers are woken only afterwards.
package store

import (
	"cmp"
	"embed"
	"errors"
	"iter"
	"log/slog"
	"sync"
	"time"

	"acpbot/internal/model"
	"acpbot/internal/sys/sqlite"
)

// A migration that has been released is never edited: add another.
//
//go:embed migrations/*.sql
var migrations embed.FS

const maxReaders = 4

// pageRows bounds what one transaction reads of a long list, or deletes.
const pageRows = 100

// Store is the host's database. One process uses it at a time.
type Store struct {
	// Presence decides which events are marked AtDesk.
	Presence Presence

	writer, reader *sqlite.DB

	writing sync.Mutex // held for a whole write transaction

	mu      sync.Mutex
	seq     int64
	fault   error
	faultAt time.Time
	changed chan struct{}
}

// Open opens or creates the database and brings its schema up to date.
func Open(path string) (*Store, error) {
	s := &Store{changed: make(chan struct{})}
	var err error
	if s.writer, err = sqlite.OpenWriter(path); err != nil {
		return nil, err
	}
	if s.reader, err = sqlite.OpenReaders(path, maxReaders); err != nil {
		return nil, errors.Join(err, s.writer.Close())
	}
	if err = s.writer.Migrate(migrations); err == nil {
		s.seq, err = View(s, (*Tx).Seq)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.reader.Close(), s.writer.Close()) }

// Tx is a transaction. Its first database error is kept and fails the whole
// of it, so code inside need not check each step.
type Tx struct {
	db     *sqlite.Tx
	seq    int64
	atDesk bool
}

// Update runs change in a write transaction, which is undone if anything fails.
func (s *Store) Update(change func(*Tx) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	last, _ := s.Watch()
	tx := &Tx{seq: last, atDesk: s.Presence.AtDesk()}
	err := s.writer.Run(func(db *sqlite.Tx) error {
		tx.db = db
		return change(tx)
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case model.HasCode(err, model.CodeStorage):
		s.fault, s.faultAt = err, time.Now()
	case err == nil && tx.seq != last:
		s.seq, s.fault = tx.seq, nil
	default:
		return err
	}
	close(s.changed)
	s.changed = make(chan struct{})
	return err
}

// Fault is why the last attempt to store an event failed, if it did, and did so after since.
func (s *Store) Fault(since time.Time) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.faultAt.Before(since) {
		return nil
	}
	return s.fault
}

// Write is Update for a change that has no reason of its own to fail.
func (s *Store) Write(change func(*Tx)) error {
	return s.Update(func(tx *Tx) error {
		change(tx)
		return nil
	})
}

// View runs read on one consistent snapshot and returns its result.
func View[T any](s *Store, read func(*Tx) T) (T, error) {
	var result T
	err := s.reader.Run(func(db *sqlite.Tx) error {
		result = read(&Tx{db: db})
		return nil
	})
	return result, err
}

// Pages reads a long list in one short transaction for each page. read returns where the next begins, or 0 after the last.
func Pages[T any](s *Store, read func(tx *Tx, after int64) (page []T, next int64)) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		for next, more := int64(0), true; more; {
			page, err := View(s, func(tx *Tx) (page []T) {
				page, next = read(tx, next)
				return page
			})
			more = yield(page, err) && err == nil && next != 0
		}
	}
}

// Watch returns the last committed sequence number, and a channel that closes when it grows or a write fails.
func (s *Store) Watch() (int64, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seq, s.changed
}

// LogFailure is for a write that nobody waits on. Followers hear of it through Fault.
func LogFailure(err error) {
	if err != nil {
		slog.Error("could not store a change", "error", err)
	}
}

// Check is View for a read whose only result is an error.
func (s *Store) Check(read func(*Tx) error) error {
	refusal, err := View(s, read)
	return cmp.Or(err, refusal)
}
