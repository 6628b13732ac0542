// Package journaltest gives the bridge's tests a journal.
package journaltest

import (
	"path/filepath"
	"testing"
	"time"

	"acpbot/internal/bridge/journal"
)

// Open returns the journal of a paired bridge in which nothing is sent or handled.
func Open(t *testing.T) *journal.Journal {
	t.Helper()
	j, err := journal.Open(filepath.Join(t.TempDir(), "db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { j.Close() })
	Edit(t, j, func(tx journal.Tx) { tx.EditState(func(s *journal.State) { s.Operator.Paired = true }) })
	return j
}

// Edit runs a transaction that must succeed.
func Edit(t *testing.T, j *journal.Journal, change func(journal.Tx)) {
	t.Helper()
	if err := j.Write(change); err != nil {
		t.Fatal(err)
	}
}

// HeldUntil checks that step waits, and ends well once room has been made.
func HeldUntil(t *testing.T, step func() error, makeRoom func()) {
	t.Helper()
	ended := make(chan error, 1)
	go func() { ended <- step() }()
	if time.Sleep(5 * time.Second); len(ended) > 0 {
		t.Fatal("it went past the limit")
	}
	makeRoom()
	if err := <-ended; err != nil {
		t.Fatal(err)
	}
}

// Next returns the first card that is due, or else the first other message, with its file.
func Next(tx journal.Tx, now time.Time) (journal.Outgoing, bool) {
	out, found := tx.Next(now, journal.RankCard, false)
	if !found {
		out, found = tx.Next(now, journal.RankChat, false)
	}
	tx.LoadFile(out)
	return out, found
}
