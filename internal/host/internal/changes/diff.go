package changes

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"acpbot/internal/host/internal/session/transcript"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
	"acpbot/internal/sys/git"
	"acpbot/internal/sys/workspace"
)

const keptNotice = "these stay, as they may be the only copy of something older: "

// Diff shows what one turn changed, or the latest that changed anything, or for turn 0 the whole session.
func (t *Tracker) Diff(ctx context.Context, name string, turn int64) (model.Changes, error) {
	s, err := t.registry.Find(name)
	if err != nil {
		return model.Changes{}, err
	}
	if s.State != model.StateRunning { // a crashed turn's last snapshot may still be under way
		_ = t.sessions.Between(ctx, s.Name, func(store.Session, *transcript.Writer) error { return nil })
	}
	all, err := t.finished(ctx, s)
	if err != nil && (turn != model.LastChange || len(all) == 0) {
		return model.Changes{}, err
	}

	if turn == model.LastChange {
		return t.showLatest(ctx, all)
	}
	change, err := t.changeOf(s, all, turn)
	if err != nil {
		return model.Changes{}, err
	}
	return t.show(ctx, &change)
}

// changeOf finds a turn's change, or for turn 0 makes one of the whole session.
func (t *Tracker) changeOf(s store.Session, all []store.Change, turn int64) (store.Change, error) {
	if turn == 0 {
		return spanOf(all), nil
	}
	for _, change := range slices.Backward(all) {
		if change.Turn == turn && !change.Undo && change.File == "" {
			return change, nil
		}
	}
	number, _ := store.View(t.store, func(tx *store.Tx) int64 { return tx.TurnNumber(turn) })
	return store.Change{}, model.Errorf(model.CodeNotFound, "session %s has no snapshots of a turn %d", s.Name, cmp.Or(number, turn)).
		Fix("`acpbot session log %s` shows its turns' numbers", s.Name)
}

// finished lists a session's finished changes, and says why if none can have snapshots. It may still have rewinds.
func (t *Tracker) finished(ctx context.Context, s store.Session) ([]store.Change, error) {
	all, err := store.View(t.store, func(tx *store.Tx) []store.Change { return tx.Changes(s.Name) })
	if err != nil || slices.ContainsFunc(all, func(c store.Change) bool { return c.Root != "" }) {
		return slices.DeleteFunc(all, store.Change.Unfinished), err
	}
	if !t.registry.Config.Current().Sessions.Undo {
		return all, model.Errorf(model.CodeConflict, "no snapshots are taken, because undo is false under [sessions]")
	}
	if _, err := git.Root(ctx, s.Cwd); err != nil && s.Worktree == nil {
		return all, model.Errorf(model.CodeConflict, "diff and undo work only in a git repository, and %s is not in one", s.Cwd).
			Fix("after `git init` there, later turns can be shown and undone")
	}
	return all, nil
}

// spanOf makes one change of all those to the latest work tree.
func spanOf(all []store.Change) (span store.Change) {
	for _, change := range slices.Backward(all) {
		if change.Before != "" && span.Root == "" {
			span.Session, span.Root, span.After = change.Session, change.Root, change.After
		}
		if change.Before != "" && change.Root == span.Root {
			span.Before = change.Before
		}
		if change.Expired {
			span.Expired, span.Unrestored = true, []string{"the snapshots up to " + nameOf(change) + " were old, and have been deleted"}
		}
	}
	return span
}

func (t *Tracker) showLatest(ctx context.Context, all []store.Change) (model.Changes, error) {
	for _, change := range slices.Backward(all) {
		if shown, err := t.show(ctx, &change); err != nil || !shown.Empty() {
			return shown, err
		}
	}
	return model.Changes{}, nil
}

// show describes a change. One that was stored in format 1 is assessed first.
func (t *Tracker) show(ctx context.Context, change *store.Change) (_ model.Changes, err error) {
	var found git.Changes
	if change.Before != change.After {
		err = t.withSnapshots(ctx, change.Root, func(snapshots *git.Snapshots) (err error) {
			if change.ID != 0 && change.Began.IsZero() && workspace.Exists(change.Root) {
				if err := assess(ctx, snapshots, change, nil, git.Snapshot{Tree: change.After}); err != nil {
					return err
				}
			}
			found, err = snapshots.Diff(ctx, change.Before, change.After, keptNames(*change))
			return err
		})
	}

	shown := model.Changes{
		ID: change.ID, Turn: change.Turn, TurnNumber: change.TurnNumber, Undo: change.Undo, File: change.File, Recovered: change.Recovered,
		Rewind: change.Rewind != nil, Conversation: t.canGoBack(*change),
		Paths: found.Paths, Diff: found.Diff, Truncated: found.Truncated, Kept: found.Kept, Unrestored: change.Unrestored,
		Stat: found.Stat, Expired: change.Expired,
	}
	if len(found.Kept) > 0 {
		names := make([]string, len(found.Kept))
		for i, path := range found.Kept {
			names[i], _ = filepath.Rel(change.Root, path)
		}
		shown.Unrestored = append(shown.Unrestored, keptNotice+git.ListNames(names))
	}
	return shown, err
}

func keptNames(change store.Change) (names []string) {
	for _, name := range change.Keep {
		names = append(names, string(name))
	}
	return names
}
