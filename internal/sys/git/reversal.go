package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

// reversal swaps files for their staged versions, in steps that can be taken back.
type reversal struct {
	delta
	root  *os.Root
	stage string
	undo  []func() error
	// folders holds the name, by inode, of each folder that a file is taken from.
	folders map[uint64]string
}

func newReversal(root *os.Root, d delta, stage string) *reversal {
	return &reversal{delta: d, root: root, stage: stage, folders: map[uint64]string{}}
}

func (r *reversal) staged(name string) string { return r.stage + "/new/" + name }

// isStaged reports whether the staged file has a version's content.
func (r *reversal) isStaged(v version) bool {
	if v.mode == modeLink {
		target, err := r.root.Readlink(r.staged(v.name))
		return err == nil && isBlobOf(v.blob, []byte(target))
	}
	content, err := readFile(r.root.OpenFile, r.staged(v.name), workspace.MaxFileSize+1)
	return err == nil && isBlobOf(v.blob, content)
}

func (r *reversal) applyOrRollBack() error {
	err := r.apply()
	if err == nil {
		pruneFolders(r.root, r.delta)
		return nil
	}
	if stuck := r.rollBack(); stuck != nil {
		return model.Errorf(model.CodeFailed, "only some files were put back: %v", errors.Join(err, stuck))
	}
	if model.HasCode(err, model.CodeConflict) {
		return err
	}
	return model.Errorf(model.CodeFailed, "nothing was undone: %v", err).Fix("make sure that you can write to that folder")
}

func (r *reversal) apply() error {
	for _, v := range r.to {
		if !v.absent() {
			if err := r.takeAway(v); err != nil {
				return err
			}
		}
	}
	for _, v := range r.from {
		if !v.absent() {
			if err := r.restore(v); err != nil {
				return err
			}
		}
	}
	return nil
}

// takeAway looks at the file once more: thousands of renames take long enough for an editor to save.
func (r *reversal) takeAway(v version) error {
	if !newDisk(r.root, nil).has(v) {
		return r.changed(v.name)
	}
	for folder := range parents(v.name) {
		if info, err := r.root.Lstat(folder); err == nil {
			r.folders[inodeOf(info)] = folder
		}
	}
	return r.setAside(v.name)
}

func (r *reversal) restore(v version) error {
	for folder := range parents(v.name) {
		if err := r.ensureFolder(folder); err != nil {
			return err
		}
	}

	if info, err := r.root.Lstat(v.name); err == nil {
		if !info.IsDir() || !newDisk(r.root, nil).allLeaving(v.name) {
			return r.changed(v.name)
		}
		if err := r.setAside(v.name); err != nil { // it holds no files by now
			return err
		}
	}
	if v.mode != modeLink {
		if err := r.root.Chmod(r.staged(v.name), r.notes.perm(v.name, v.mode == modeExecutable)); err != nil {
			return err
		}
	}
	return r.move(r.staged(v.name), v.name)
}

func (r *reversal) ensureFolder(folder string) error {
	info, err := r.root.Lstat(folder)
	if errors.Is(err, fs.ErrNotExist) {
		if err := r.root.Mkdir(folder, r.notes.perm(folder, true)|0o700); err != nil {
			return err
		}
		r.undo = append(r.undo, func() error { return r.root.Remove(folder) })
		return nil
	}
	if err != nil {
		return err
	}

	// Where letter case or Unicode form is ignored, the folder may be there under the spelling that the turn gave it.
	spelled, known := r.folders[inodeOf(info)]
	if !known || filepath.Base(spelled) == filepath.Base(folder) {
		return nil
	}
	if other, err := r.root.Lstat(spelled); err != nil || !os.SameFile(info, other) {
		return nil
	}
	r.folders[inodeOf(info)] = folder
	return r.move(spelled, folder)
}

func (r *reversal) changed(name string) error {
	return changedSince(filepath.Join(r.root.Name(), name))
}

func (r *reversal) setAside(name string) error {
	return r.move(name, fmt.Sprintf("%s/%d", r.stage, len(r.undo)))
}

func (r *reversal) move(from, to string) error {
	err := r.root.Rename(from, to)
	if err == nil {
		r.undo = append(r.undo, func() error { return r.root.Rename(to, from) })
	}
	return err
}

func (r *reversal) rollBack() (err error) {
	for _, undo := range slices.Backward(r.undo) {
		err = errors.Join(err, undo())
	}
	return err
}

// pruneFolders removes the folders that only the removed files had called for.
func pruneFolders(root *os.Root, d delta) {
	for _, v := range d.from {
		var folders []string
		for folder := range parents(v.name) {
			if info, err := root.Lstat(folder); err != nil || !info.IsDir() {
				break
			}
			folders = append(folders, folder)
		}
		for _, folder := range slices.Backward(folders) {
			if d.notes.Empty[folder] || root.Remove(folder) != nil {
				break
			}
		}
	}
}
