package changes

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"acpbot/internal/host/internal/permission/policy"
	"acpbot/internal/host/internal/permission/shell"
	"acpbot/internal/host/internal/session/transcript"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
	"acpbot/internal/sys/git"
	"acpbot/internal/sys/workspace"
)

// beginTurn takes the snapshot before a turn. Failing to costs the undo, not the turn.
func (t *Tracker) beginTurn(ctx context.Context, turn model.Turn, s store.Session, out *transcript.Writer) {
	t.undoable.Store(s.Name, policy.Snapshot{Taken: time.Now()})
	if !t.registry.Config.Current().Sessions.Undo {
		return
	}
	change := store.Change{Session: s.Name, Turn: turn.ID, TurnNumber: turn.Number}
	root, err := git.Root(ctx, s.Cwd)
	if err == nil {
		change.Root = root
		err = t.withSnapshots(ctx, root, func(snapshots *git.Snapshots) error { return t.begin(ctx, snapshots, change) })
	}
	if err != nil && !errors.Is(err, git.ErrNotRepository) && ctx.Err() == nil {
		t.putWithoutSnapshot(change, fmt.Errorf("%w (undo = false under [sessions] turns snapshots off)", err), out)
	}
}

// begin takes and stores a change's first snapshot.
func (t *Tracker) begin(ctx context.Context, snapshots *git.Snapshots, change store.Change) error {
	before, err := snapshots.Take(ctx)
	if err != nil {
		return err
	}
	change.Before, change.Began = before.Tree, before.Taken
	t.begun.Store(change.Session, &before)
	t.undoable.Store(change.Session, policy.Snapshot{Root: change.Root, Taken: before.Taken})
	return t.put(change)
}

// Undoable says what an undo of a session's running turn could bring back.
func (t *Tracker) Undoable(session string) policy.Snapshot {
	stored, _ := t.undoable.Load(session)
	if snapshot, found := stored.(policy.Snapshot); found {
		return snapshot
	}
	return policy.Snapshot{Taken: time.Now()}
}

// end takes the snapshot after a turn or an undo, or with recovered after a crash that cut one short.
// It returns the change if there was one to end.
func (t *Tracker) end(out *transcript.Writer, recovered bool) (store.Change, bool) {
	t.undoable.Delete(out.Session())
	begun, _ := t.begun.LoadAndDelete(out.Session())
	before, _ := begun.(*git.Snapshot)
	change, err := store.View(t.store, func(tx *store.Tx) store.Change {
		change, _ := tx.LastChange(out.Session())
		return change
	})
	if err != nil || !change.Unfinished() {
		return change, false
	}

	change.Recovered = recovered
	ctx := context.Background() // a host that is stopping still records what the turn did
	err = t.withSnapshots(ctx, change.Root, func(snapshots *git.Snapshots) error {
		after, err := snapshots.TakeLast(ctx)
		if err != nil {
			return err
		}
		change.After = after.Tree
		outside, err := t.changedOutside(change)
		if err != nil {
			return err
		}
		if err := assess(ctx, snapshots, &change, before, after, outside...); err != nil {
			return err
		}
		store.LogFailure(t.put(change)) // while the snapshots are in use, or the new one could be freed as unneeded
		return nil
	})
	if err != nil {
		change.After = change.Before // a later snapshot would pin other people's edits on this turn
		t.putWithoutSnapshot(change, err, out)
		return change, false
	}
	return change, true
}

// putWithoutSnapshot notes a turn that lacks a snapshot, so that an undo does not pass over it to an earlier one.
func (t *Tracker) putWithoutSnapshot(change store.Change, cause error, out *transcript.Writer) {
	out.Warnf("this turn cannot be undone: %v", cause)
	change.Unrestored = []string{fmt.Sprintf("it has no snapshot: %v", cause)}
	store.LogFailure(t.put(change))
}

// assess notes in change how far it can be undone. before is nil if an earlier host took that snapshot.
func assess(ctx context.Context, snapshots *git.Snapshots, change *store.Change, before *git.Snapshot, after git.Snapshot, outside ...string) error {
	if before == nil {
		recalled, err := snapshots.Recall(change.Before, change.Began)
		if err != nil {
			return err
		}
		before = &recalled
	}

	assessment, err := snapshots.Assess(ctx, *before, after, outside...)
	change.Unrestored = assessment.Unrestored
	for _, name := range assessment.Keep {
		change.Keep = append(change.Keep, []byte(name))
	}
	return err
}

// changedOutside lists the files beyond its work tree that a turn is on record as having written or removed.
// Scratch files and the agent's own plans and memory do not count.
func (t *Tracker) changedOutside(change store.Change) (paths []string, err error) {
	if change.Reverts != 0 || change.File != "" || change.Rewind != nil {
		return nil, nil
	}
	for rows, err := range t.store.Audit(model.AuditFilter{Session: change.Session, Since: change.Began}) {
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if row.Turn == change.Turn && row.Decision != model.Deny && row.By != model.ByProfile {
				paths = append(paths, changedBy(row, t.registry.Home())...)
			}
		}
	}

	uncounted := []string{"/dev", t.registry.TempDir(change.Session), workspace.Resolve("/tmp"), workspace.Resolve(os.TempDir())}
	uncounted = slices.DeleteFunc(uncounted, func(dir string) bool { return workspace.Within(dir, change.Root) })
	uncounted = append(uncounted, change.Root)
	return slices.DeleteFunc(paths, func(path string) bool {
		return slices.ContainsFunc(uncounted, func(dir string) bool { return workspace.Within(dir, path) })
	}), nil
}

// changedBy lists the paths that an action writes or removes, as far as that can be told.
func changedBy(row model.AuditRow, home string) (paths []string) {
	if row.Kind == model.KindWrite {
		paths = append(paths, row.Paths...)
	}
	commands, _ := shell.Analyze(row.Command, row.Cwd, home)
	for _, command := range commands {
		for _, path := range command.Paths {
			if path.Access.Changes() {
				paths = append(paths, workspace.Resolve(path.Name))
			}
		}
	}
	return paths
}
