package git

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"strings"

	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

// revertFile is in the store while a revert is under way, so that the next process can finish one that was killed.
const revertFile = "reverting"

// revertRecord is what revertFile holds.
type revertRecord struct {
	Before, After string
	Keep          []string
	// Stage is the revert's own folder in the work tree. It holds only what the snapshots hold too.
	Stage string
	// Begun is set before the first file is touched.
	Begun bool
}

// Revert puts the files that differ between two snapshots back as before has them, except those to keep.
// If any has changed since after, or cannot be put back, nothing changes. If the process is
// killed, the next Take finishes the work. Revert(after, before) undoes it.
func (s *Snapshots) Revert(ctx context.Context, before, after string, keep []string) error {
	lock, err := s.store.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()

	if err := s.finishRevert(ctx, lock); err != nil {
		return err
	}

	d, err := s.compare(ctx, before, after, keep)
	if err != nil || len(d.to) == 0 {
		return err
	}
	if _, err := s.store.blobSizes(ctx, d.to); err != nil { // nothing may go that could not be brought back
		return err
	}

	root, err := os.OpenRoot(s.root)
	if err != nil {
		return err
	}
	defer root.Close()

	record := revertRecord{Before: before, After: after, Keep: keep, Stage: ".acpbot-" + rand.Text()}
	if err := s.store.save(revertFile, record); err != nil {
		return err
	}
	defer s.endRevert(root, record)

	// All is written first, on the same file system, so that a full disk stops
	// nothing halfway and only renames follow the check for conflicts.
	r := newReversal(root, d, record.Stage)
	if err := s.stage(ctx, r, lock); err != nil {
		return err
	}
	if paths := conflicts(root, d.to); len(paths) > 0 {
		return changedSince(paths...)
	}

	record.Begun = true
	if err := s.store.save(revertFile, record); err != nil {
		return err
	}
	return r.applyOrRollBack()
}

func changedSince(paths ...string) error {
	return model.Errorf(model.CodeConflict, "nothing was undone, because these files have changed since: %s",
		model.Head(strings.Join(paths, ", "), 2000)).
		Fix("put them back as they were, or undo the change by hand")
}

// stage writes out the versions that a reversal will put in place.
func (s *Snapshots) stage(ctx context.Context, r *reversal, lock *os.File) error {
	if err := r.root.Mkdir(r.stage, 0o700); err != nil {
		return model.Errorf(model.CodeFailed, "cannot write in %s: %v", s.root, err)
	}
	git := s.inTree()
	git.holds = lock // so that the next process waits for a git that outlives this one
	if _, err := s.store.withOnly(ctx, git, r.from, "checkout-index", "--all", "--prefix="+r.staged("")); err != nil {
		return err
	}

	// Git does not check what it reads, and a borrowed file is as open to damage as the user's repository.
	for _, v := range r.from {
		if !v.absent() && !r.isStaged(v) {
			return s.store.damaged(v.name)
		}
	}
	return nil
}

func (s *Snapshots) endRevert(root *os.Root, record revertRecord) {
	_ = root.RemoveAll(record.Stage) // what stays is a spare copy
	_ = os.Remove(s.store.path(revertFile))
}

// finishRevert completes a revert that was killed. Files that have been edited since stay as they are.
func (s *Snapshots) finishRevert(ctx context.Context, lock *os.File) (err error) {
	var record revertRecord
	if err := s.store.load(revertFile, &record); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil || !workspace.Exists(s.root) {
		return os.Remove(s.store.path(revertFile))
	}

	root, err := os.OpenRoot(s.root)
	if err != nil {
		return err
	}
	defer root.Close()
	defer func() {
		if !isDiskFull(err) && ctx.Err() == nil { // those faults may be temporary, so the revert is tried again
			s.endRevert(root, record)
		}
	}()

	if err := root.RemoveAll(record.Stage); err != nil || !record.Begun {
		return err
	}

	whole, err := s.compare(ctx, record.Before, record.After, record.Keep)
	if err != nil {
		return err
	}

	r := newReversal(root, remaining(root, whole), record.Stage)
	if err := s.stage(ctx, r, lock); err != nil {
		return err
	}
	if err := r.applyOrRollBack(); err != nil {
		return model.Errorf(model.CodeFailed, "an undo that was cut short could not be finished: %v", err)
	}
	pruneFolders(root, whole)
	return nil
}

// remaining is the part of a revert that has not been done, and that nobody's edit is in the way of.
func remaining(root *os.Root, whole delta) delta {
	current := make([]version, len(whole.to))
	bare := newDisk(root, nil)
	for i, v := range whole.to {
		current[i] = v
		if !v.absent() && !bare.has(v) {
			current[i].mode = modeAbsent // if it was only set aside, nothing is in its place
		}
	}

	rest, onDisk := delta{notes: whole.notes}, newDisk(root, current)
	for i, v := range current {
		if !v.absent() || onDisk.has(v) {
			rest.from, rest.to = append(rest.from, whole.from[i]), append(rest.to, v)
		}
	}
	return rest
}
