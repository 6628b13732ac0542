package changes

import (
	"context"
	"path/filepath"
	"slices"

	"acpbot/internal/host/internal/session/transcript"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

// RevertFile puts one file back as it was before a turn or, for turn 0, before the session. Like an undo, that is itself a change.
func (t *Tracker) RevertFile(ctx context.Context, name string, turn int64, path string) (model.Changes, error) {
	reverted := make(chan model.Changes, 1)
	err := t.sessions.Between(ctx, name, func(s store.Session, out *transcript.Writer) error {
		change, err := t.changeToFile(ctx, s, turn, path)
		if err != nil {
			return err
		}
		if _, err := t.revert(context.WithoutCancel(ctx), change, out); err != nil {
			return err
		}

		shown := model.Changes{Turn: change.Turn, TurnNumber: change.TurnNumber, File: change.File}
		shown.Paths = []string{filepath.Join(change.Root, change.File)}
		reverted <- shown
		return nil
	})
	if err != nil {
		return model.Changes{}, err
	}
	return <-reverted, nil
}

// changeToFile is a turn's change with every file kept but one.
func (t *Tracker) changeToFile(ctx context.Context, s store.Session, turn int64, path string) (store.Change, error) {
	all, err := t.finished(ctx, s)
	if err != nil {
		return store.Change{}, err
	}
	change, err := t.changeOf(s, all, turn)
	if err != nil {
		return change, err
	}
	if turn == 0 {
		if err := t.keepWhatEachKeeps(ctx, &change, all); err != nil {
			return change, err
		}
	}
	shown, err := t.show(ctx, &change)
	if err != nil {
		return change, err
	}

	path = workspace.Absolute(change.Root, path)
	switch {
	case !slices.Contains(shown.Paths, path):
		return change, model.Errorf(model.CodeNotFound, "%s is not among those changes", model.Head(path, 500))
	case slices.Contains(shown.Kept, path):
		return change, model.Errorf(model.CodeConflict, "%s stays, as it may be the only copy of something older", path).
			Fix("look at it, and change it by hand")
	}

	for _, changed := range shown.Paths {
		name, _ := filepath.Rel(change.Root, changed)
		if changed == path {
			change.File = name
		} else {
			change.Keep = append(change.Keep, []byte(name))
		}
	}
	return change, nil
}

// keepWhatEachKeeps has a span of changes spare every file that an undo of one of them would.
func (t *Tracker) keepWhatEachKeeps(ctx context.Context, span *store.Change, all []store.Change) error {
	for _, change := range all {
		if change.Root != span.Root {
			continue
		}
		if change.Began.IsZero() { // it has yet to be assessed
			if _, err := t.show(ctx, &change); err != nil {
				return err
			}
		}
		span.Keep = append(span.Keep, change.Keep...)
	}
	return nil
}
