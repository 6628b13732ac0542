package git

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"acpbot/internal/sys/workspace"
)

// A store borrows the user's objects through hard links to their files. That takes no room, and
// unlike git's alternates it outlives their gc, which removes only its own name for a file. Where no
// link can be made, as on another file system, nothing is borrowed, and so the store copies.
const (
	borrowedDir = "borrowed"
	// lenderFile names the folder that the links were made from.
	lenderFile = "lender"
)

// borrow links to the lender's objects, and returns those of the wanted ones that the store then has.
func (s store) borrow(ctx context.Context, lender string, wanted []objectID) (map[objectID]bool, error) {
	if lender != "" {
		if err := s.beginBorrowing(lender); err != nil {
			return nil, err
		}
		s.linkPacks(lender)
	}

	held, err := s.holds(ctx, wanted)
	if err != nil || lender == "" {
		return held, err
	}
	for _, id := range wanted {
		held[id] = held[id] || s.link(lender, id.hex()[:2]+"/"+id.hex()[2:])
	}
	return held, nil
}

func (s store) beginBorrowing(lender string) error {
	if s.lender() == lender {
		return nil
	}
	if err := os.MkdirAll(s.path(borrowedDir), 0o700); err != nil {
		return err
	}
	if err := workspace.Put(s.path("objects", "info", "alternates"), "../"+borrowedDir+"\n"); err != nil {
		return err
	}
	return workspace.Put(s.path(lenderFile), lender)
}

func (s store) lender() string {
	lender, _ := os.ReadFile(s.path(lenderFile))
	return string(lender)
}

func (s store) linkPacks(lender string) {
	packs, _ := fs.Glob(os.DirFS(lender), "pack/*.pack")
	for _, name := range packs {
		if s.link(lender, name) && !s.link(lender, strings.TrimSuffix(name, "pack")+"idx") {
			_ = os.Remove(s.path(borrowedDir, name)) // git has yet to finish it, or has begun to remove it
		}
	}
}

// link reports whether the store has a file of the lender's now. An empty one is what a power cut leaves.
func (s store) link(lender, name string) bool {
	theirs, ours := filepath.Join(lender, name), s.path(borrowedDir, name)
	if info, err := os.Lstat(theirs); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	_ = os.Mkdir(filepath.Dir(ours), 0o700) // it is usually there
	err := os.Link(theirs, ours)
	return err == nil || os.IsExist(err)
}

// holds asks git which of some objects the store has.
func (s store) holds(ctx context.Context, ids []objectID) (map[objectID]bool, error) {
	var names strings.Builder
	for _, id := range ids {
		names.WriteString(id.hex() + "\n")
	}

	git := s.git()
	git.input = names.String()
	listing, err := git.run(ctx, "cat-file", "--buffer", "--batch-check=%(objectname)")
	if err != nil {
		return nil, err
	}

	held := make(map[objectID]bool, len(ids))
	for i, line := range strings.Split(listing, "\n") {
		held[ids[i]] = !strings.HasSuffix(line, " missing")
	}
	return held, nil
}

// keepAbandoned moves the borrowed files that the lender no longer has in with the store's own,
// and links to the packs that took their place.
func (s store) keepAbandoned() error {
	lender := s.lender()
	if lender == "" {
		return nil
	}
	s.linkPacks(lender)

	names, err := fs.Glob(os.DirFS(s.path(borrowedDir)), "*/*")
	if err != nil {
		return err
	}
	for _, name := range names {
		if isSameFile(s.path(borrowedDir, packOf(name)), filepath.Join(lender, packOf(name))) {
			continue
		}
		if err := s.linkAsOwn(name); err != nil {
			return err
		}
	}
	// A pack is of no use without its index, so neither goes until both are in their new place.
	for _, name := range names {
		if isSameFile(s.path(borrowedDir, name), s.path("objects", name)) {
			if err := os.Remove(s.path(borrowedDir, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s store) linkAsOwn(name string) error {
	own := s.path("objects", name)
	if err := os.MkdirAll(filepath.Dir(own), 0o700); err != nil {
		return err
	}
	_ = os.Remove(own) // a file of the same name has the same objects
	return os.Link(s.path(borrowedDir, name), own)
}

// packOf returns the pack that an index belongs to, or any other name as it is.
func packOf(name string) string {
	if stem, ok := strings.CutSuffix(name, ".idx"); ok {
		return stem + ".pack"
	}
	return name
}

func isSameFile(a, b string) bool {
	first, errA := os.Lstat(a)
	second, errB := os.Lstat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
