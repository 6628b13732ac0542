package git

import (
	"cmp"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"
)

// folder is one folder of a work tree, as a scan found it.
type folder struct {
	// name is relative to the work tree.
	name    string
	listing stamp
	entries []entry
	// omitted names what is in it and not among its entries.
	omitted []string
	// leftOut is set for a folder that cannot be read, or is a repository of its own.
	leftOut, empty bool

	// tree is git's tree object for it, which is empty if no file is under it.
	tree []byte
	id   objectID
}

// entry is a file, a link or a folder.
type entry struct {
	name, mode string
	perm       fs.FileMode
	inode      uint64
	size       int64
	stamp      stamp
	// id is empty until the file has been read. fresh is set if this snapshot has read it.
	id    objectID
	fresh bool
	sub   *folder
}

// all yields a folder and every one under it, innermost first.
func (f *folder) all() iter.Seq[*folder] {
	return func(yield func(*folder) bool) { f.visit(yield) }
}

func (f *folder) visit(yield func(*folder) bool) bool {
	for i := range f.entries {
		if sub := f.entries[i].sub; sub != nil && !sub.visit(yield) {
			return false
		}
	}
	return yield(f)
}

// files yields the files and links that are recorded of this folder alone.
func (f *folder) files() iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for i := range f.entries {
			if e := &f.entries[i]; e.sub == nil && e.mode != modeAbsent && !yield(e) {
				return
			}
		}
	}
}

// omit leaves out a file that turned out not to be readable.
func (f *folder) omit(e *entry) {
	e.mode, f.omitted = modeAbsent, append(f.omitted, e.name)
}

// buildTree makes the folder's tree object, once the folders in it have theirs.
func (f *folder) buildTree(format objectFormat) {
	held := make([]*entry, 0, len(f.entries))
	for i := range f.entries {
		if e := &f.entries[i]; e.sub != nil && len(e.sub.tree) > 0 {
			e.id, held = e.sub.id, append(held, e)
		}
	}
	held = slices.AppendSeq(held, f.files())
	slices.SortFunc(held, inTreeOrder)

	f.tree = f.tree[:0]
	for _, e := range held {
		f.tree = append(append(append(f.tree, e.mode...), ' '), e.name...)
		f.tree = append(append(f.tree, 0), e.id...)
	}
	f.id = format.idOf(kindTree, f.tree)
}

// inTreeOrder is git's order, in which a folder's name counts as ending in a slash.
func inTreeOrder(a, b *entry) int {
	key := func(e *entry) string {
		if e.sub != nil {
			return e.name + "/"
		}
		return e.name
	}
	return strings.Compare(key(a), key(b))
}

func (f *folder) cached() cachedFolder {
	c := cachedFolder{Listing: f.listing, Tree: f.id, Stamps: make([]stamp, 0, len(f.entries))}
	var blobs strings.Builder
	blobs.Grow(len(f.entries) * len(f.id))
	for e := range f.files() {
		c.Stamps = append(c.Stamps, e.stamp)
		blobs.WriteString(string(e.id))
	}
	c.Blobs = blobs.String()
	return c
}

// inodes lists those of all the recorded files under a folder.
func (f *folder) inodes() (inodes []uint64) {
	for under := range f.all() {
		for e := range under.files() {
			inodes = append(inodes, e.inode)
		}
	}
	return inodes
}

// notes says what the trees under the top folder cannot.
func (f *folder) notes() notes {
	n := notes{Omitted: nameSet{}, Empty: map[string]bool{}, Perms: map[string]fs.FileMode{}, Usual: f.usualPerm()}
	for under := range f.all() {
		if under.leftOut {
			n.Omitted[under.name] = true
		} else if under.empty {
			n.Empty[under.name] = true
		}
		for _, name := range under.omitted {
			n.Omitted[path.Join(under.name, name)] = true
		}
		for _, e := range under.entries {
			if e.mode != modeAbsent && e.mode != modeLink && e.perm != n.usual(e.mode != modePlain) {
				n.Perms[path.Join(under.name, e.name)] = e.perm
			}
		}
	}
	return n
}

// usualPerm is what most entries would have as folders, so that few need a note of their own.
func (f *folder) usualPerm() fs.FileMode {
	var counts [fs.ModePerm + 1]int
	for under := range f.all() {
		for _, e := range under.entries {
			counts[e.perm|e.perm&0o444>>2]++
		}
	}
	return cmp.Or(fs.FileMode(slices.Index(counts[:], slices.Max(counts[:]))), 0o755) //nolint:gosec // an index of counts is a permission
}
