package changes

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"acpbot/internal/host/internal/session"
	"acpbot/internal/host/internal/session/transcript"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
	"acpbot/internal/sys/git"
	"acpbot/internal/sys/workspace"
)

const (
	// maxFileList bounds the names of files in the news of an undo, and maxNews the news that waits for the agent.
	maxFileList = 2 << 10
	maxNews     = 10
)

// Undo reverts the change that Diff showed with this id, and has the agent told. The undo is itself a change.
func (t *Tracker) Undo(ctx context.Context, name string, id int64, force bool) (model.Changes, error) {
	undone := make(chan model.Changes, 1)
	err := t.sessions.WhileIdle(ctx, name, func(idle session.Idle) error {
		s, out := idle.Session, idle.Out
		change, err := t.find(ctx, s, id)
		if err != nil {
			return err
		}
		if change.Recovered && !force {
			return cutShort(change)
		}
		if change.Rewind != nil {
			shown, err := t.undoRewind(context.WithoutCancel(ctx), idle, change)
			undone <- shown
			return err
		}

		shown, err := t.revert(context.WithoutCancel(ctx), change, out)
		undone <- shown
		return err
	})
	if err != nil {
		return model.Changes{}, err
	}
	return <-undone, nil
}

// nameOf says whose change one is, as surfaces do.
func nameOf(change store.Change) string {
	return model.Changes{TurnNumber: change.TurnNumber, Undo: change.Undo, File: change.File, Rewind: change.Rewind != nil}.Name()
}

func cutShort(change store.Change) error {
	return model.Errorf(model.CodeConflict, "the host died during %s, so its changes cannot be told from your own edits since", nameOf(change)).
		Because(model.ReasonRecoveredTurn, model.About{Session: change.Session, Turn: change.Turn}).
		Fix("look at its diff, and force the undo if all of that may go")
}

func rootGone(root string) error {
	return model.Errorf(model.CodeConflict, "nothing was undone, because %s is no longer there", root).
		Fix("if its work was merged, take it back with `git revert`")
}

func (t *Tracker) find(ctx context.Context, s store.Session, id int64) (store.Change, error) {
	all, err := t.finished(ctx, s)
	i := slices.IndexFunc(all, func(c store.Change) bool { return c.ID == id })
	if i < 0 {
		return store.Change{}, cmp.Or[error](err, model.Errorf(model.CodeNotFound, "session %s has no change %d", s.Name, id))
	}
	return all[i], nil
}

func (t *Tracker) revert(ctx context.Context, change store.Change, out *transcript.Writer) (model.Changes, error) {
	shown, err := t.show(ctx, &change)
	if err != nil {
		return shown, err
	}
	if err := shown.CheckUndoable(); err != nil {
		return shown, err
	}
	if !workspace.Exists(change.Root) {
		return shown, rootGone(change.Root)
	}

	reversal := store.Change{
		Session: change.Session, Turn: change.Turn, TurnNumber: change.TurnNumber, Undo: !change.Undo, Root: change.Root, Reverts: change.ID,
		File: change.File,
	}
	err = t.withSnapshots(ctx, change.Root, func(snapshots *git.Snapshots) error {
		if err := t.begin(ctx, snapshots, reversal); err != nil {
			return err
		}
		return snapshots.Revert(ctx, change.Before, change.After, keptNames(change))
	})
	t.end(out, false)
	if err != nil {
		return shown, err
	}
	return shown, t.announce(reversal, shown, out)
}

// announce tells the user, and with its next prompt the agent, which files a reversal has put back.
func (t *Tracker) announce(reversal store.Change, shown model.Changes, out *transcript.Writer) error {
	verb := "restored"
	if reversal.Undo {
		verb = "undid"
	}
	reverted := slices.DeleteFunc(slices.Clone(shown.Paths), func(path string) bool { return isAmong(shown.Kept, path) })
	files := model.Head(strings.Join(reverted, ", "), maxFileList)

	if reversal.File != "" {
		files = filepath.Join(reversal.Root, reversal.File)
		out.Notef("%s the change to %s", verb, reversal.File)
	} else {
		out.Notef("%s what turn %d changed: %s", verb, reversal.TurnNumber, files)
	}
	news := fmt.Sprintf("The user %s your earlier changes to these files, so read them again before relying on them: %s", verb, files)
	return t.registry.Update(out.Session(), func(s *store.Session) { s.News = append(s.News[max(0, len(s.News)-maxNews):], news) })
}

// recoverAll ends the changes that an earlier host died in.
func (t *Tracker) recoverAll() {
	names, err := store.View(t.store, (*store.Tx).UnfinishedChanges)
	store.LogFailure(err)
	for _, name := range names {
		t.sessions.BeforeNextTurn(name, t.recoverOne)
	}
}

// recoverOne ends a session's last change. If that was an undo, taking its last snapshot finishes it.
func (t *Tracker) recoverOne(out *transcript.Writer) {
	ctx := context.Background()
	reversal, ended := t.end(out, true)
	if reversal.Rewind != nil {
		t.recoverRewind(ctx, out)
		return
	}
	if !ended || reversal.Reverts == 0 {
		return
	}
	s, _ := t.registry.Find(out.Session())
	reverted, err := t.find(ctx, s, reversal.Reverts)
	if err != nil {
		return
	}

	// The files that changed may also be the user's edits since, so only those of the reverted change count.
	shown, _ := t.show(ctx, &reverted)
	done, _ := t.show(ctx, &reversal)
	if !slices.ContainsFunc(done.Paths, func(path string) bool { return isAmong(shown.Paths, path) }) {
		out.Notef("the host died before it began to undo turn %d, so nothing was reverted", reversal.TurnNumber)
		return
	}
	out.Notef("the host died while it undid turn %d; the undo is now finished", reversal.TurnNumber)
	store.LogFailure(t.announce(reversal, shown, out))
}

func isAmong(sorted []string, path string) bool {
	_, found := slices.BinarySearch(sorted, path)
	return found
}
