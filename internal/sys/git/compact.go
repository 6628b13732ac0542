package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// Retain drops every snapshot but these and the latest, with all that only the dropped ones needed.
// It also gives up the user's packs that their gc has replaced. It needs no work tree.
func (s *Snapshots) Retain(ctx context.Context, trees []string) error {
	lock, err := s.store.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()

	var unfinished revertRecord
	_ = s.store.load(revertFile, &unfinished) // there is usually none
	kept := setOf(slices.Concat(trees, []string{s.store.loadCache().Folders["."].Tree.hex(), unfinished.Before, unfinished.After}))

	all := s.store.trees()
	left := slices.DeleteFunc(slices.Clone(all), func(tree string) bool { return !kept[tree] })
	if err := s.store.keepAbandoned(); err != nil {
		return err
	}
	if len(left) == len(all) && len(s.store.ownObjectFiles()) <= filesOfOnePack {
		return nil
	}

	for _, tree := range all {
		if !kept[tree] {
			if err := os.Remove(s.store.path("notes", tree)); err != nil {
				return err
			}
		}
	}
	return s.store.repack(ctx, left)
}

// filesOfOnePack counts a pack and its index. Later versions of git would add a reverse index, which the store turns off.
const filesOfOnePack = 2

// trees lists every snapshot.
func (s store) trees() (trees []string) {
	entries, _ := os.ReadDir(s.path("notes"))
	for _, entry := range entries {
		if !strings.Contains(entry.Name(), ".") { // a write that was cut short leaves such a name
			trees = append(trees, entry.Name())
		}
	}
	return trees
}

func (s store) ownObjectFiles() []string {
	names, _ := fs.Glob(os.DirFS(s.path("objects")), "*/*")
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "info/") })
}

// repack replaces the store's own objects with one pack of those that some trees need and that are not borrowed.
func (s store) repack(ctx context.Context, trees []string) error {
	old := s.ownObjectFiles()
	git := s.git()
	git.input = strings.Join(trees, "\n") + "\n"
	made, err := git.run(ctx, "pack-objects", "--quiet", "--revs", "--local", "--non-empty", "--missing=allow-any", "objects/pack/pack")
	if err != nil {
		return err
	}

	for _, name := range old {
		if made == "" || !strings.HasPrefix(name, "pack/pack-"+made) {
			err = errors.Join(err, os.Remove(s.path("objects", name)))
		}
		if folder, _, _ := strings.Cut(name, "/"); folder != "pack" {
			_ = os.Remove(s.path("objects", folder)) // which works once it is empty
		}
	}
	return err
}
