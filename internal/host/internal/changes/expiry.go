package changes

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"acpbot/internal/host/internal/store"
)

const expiredNotice = "the snapshots up to here were old, and have been deleted"

// CountExpired counts the changes that Expire would drop.
func (t *Tracker) CountExpired(before time.Time, firstKept int64) (int, error) {
	return store.View(t.store, func(tx *store.Tx) (count int) {
		for _, session := range tx.SessionsChangedBefore(before) {
			count += len(expired(tx, session, before, firstKept))
		}
		return count
	})
}

// Expire drops the changes from before a time, whose first event is firstKept. One record takes the place
// of each session's, so that a diff of the whole session, or a rewind to its start, says what it lacks.
func (t *Tracker) Expire(ctx context.Context, before time.Time, firstKept int64) error {
	sessions, err := store.View(t.store, func(tx *store.Tx) []string { return tx.SessionsChangedBefore(before) })
	for _, session := range sessions {
		if err != nil || ctx.Err() != nil {
			break
		}
		err = t.store.Write(func(tx *store.Tx) {
			if old := expired(tx, session, before, firstKept); len(old) > 0 {
				last := old[len(old)-1]
				tx.RemoveChangesBefore(last)
				tx.PutChange(store.Change{
					ID: last.ID, Session: session, Turn: last.Turn, TurnNumber: last.TurnNumber, Undo: last.Undo,
					Expired: true, Unrestored: []string{expiredNotice},
				})
			}
		})
	}
	return err
}

// expired lists a session's oldest changes, up to the first that must stay. One of unknown age goes with its turn's events.
func expired(tx *store.Tx, session string, before time.Time, firstKept int64) []store.Change {
	all, firstTurn := tx.Changes(session), tx.FirstTurnFrom(session, firstKept)
	if stays := slices.IndexFunc(all, func(c store.Change) bool {
		recent := !c.Began.Before(before) || c.Began.IsZero() && firstTurn != 0 && c.Turn >= firstTurn
		return !c.Expired && (recent || c.Unfinished() || c.Rewind != nil && c.Rewind.Pending)
	}); stays >= 0 {
		all = all[:stays]
	}
	return slices.DeleteFunc(all, func(c store.Change) bool { return c.Expired })
}

// Compact frees the snapshots that no change refers to. Those of a work tree that is in use are left for the next time.
func (t *Tracker) Compact(ctx context.Context) error {
	parent := t.registry.Paths.Snapshots()
	entries, _ := os.ReadDir(parent) // there may be none yet
	roots, err := t.rootsByDir()
	if err != nil {
		return err
	}

	for _, entry := range entries {
		dir := filepath.Join(parent, entry.Name())
		err = errors.Join(err, t.inUse.ifFree(dir, func() error {
			if root, known := roots[dir]; known {
				return t.retain(ctx, root)
			}
			now, err := t.rootsByDir() // its first turn may have begun since
			if _, known := now[dir]; known || err != nil {
				return err
			}
			return os.RemoveAll(dir)
		}))
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return err
}

func (t *Tracker) rootsByDir() (map[string]string, error) {
	roots, err := store.View(t.store, (*store.Tx).ChangedRoots)
	byDir := make(map[string]string, len(roots))
	for _, root := range roots {
		byDir[t.snapshotDir(root)] = root
	}
	return byDir, err
}

func (t *Tracker) retain(ctx context.Context, root string) error {
	trees, err := store.View(t.store, func(tx *store.Tx) []string { return tx.TreesOf(root) })
	if err != nil {
		return err
	}
	snapshots, err := t.open(ctx, root)
	if err != nil {
		return err
	}
	return snapshots.Retain(ctx, trees)
}

func (t *Tracker) noteAbandoned(tx *store.Tx, session string) {
	for _, change := range tx.Changes(session) {
		if change.Root != "" {
			t.abandoned.Store(change.Root, true)
		}
	}
}

// deleteAbandoned deletes the snapshots of the work trees in which only removed sessions had worked.
func (t *Tracker) deleteAbandoned() {
	for key := range t.abandoned.Range {
		t.abandoned.Delete(key)
		root, _ := key.(string)
		store.LogFailure(t.inUse.ifFree(t.snapshotDir(root), func() error {
			needed, err := store.View(t.store, func(tx *store.Tx) bool { return tx.HasChangesTo(root) })
			if needed || err != nil {
				return err
			}
			return os.RemoveAll(t.snapshotDir(root))
		}))
	}
}
