package git

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"runtime"
	"syscall"

	"golang.org/x/sync/errgroup"

	"acpbot/internal/sys/workspace"
)

// maxCopiedBytes and unpackLimit bound what a snapshot simply copies. For more, it looks in the user's repository first.
const maxCopiedBytes = 4 << 20

// recording turns a scan into objects in the store.
//
// It reads each new or changed file itself. The user's index is no shortcut: its ids are those of
// filtered content, and an agent can write to it.
type recording struct {
	store store
	root  string
	known cache
	top   *folder
	// lender is the user's folder of objects, or "".
	lender string
}

// run gives every folder its tree, and stores what the store lacks.
func (r recording) run(ctx context.Context) error {
	if err := r.hashFreshFiles(ctx); err != nil {
		return err
	}

	var changed []*folder
	for f := range r.top.all() {
		f.buildTree(r.known.Format)
		if r.isNew(f) {
			changed = append(changed, f)
		}
	}
	if len(changed) == 0 {
		return nil
	}

	held, err := r.findHeld(ctx, changed)
	if err != nil {
		return err
	}
	return r.store.receive(ctx, r.known.Format, func(p *pack) error { return r.fill(ctx, p, held) })
}

func (r recording) isNew(f *folder) bool {
	return f.id != r.known.Folders[f.name].Tree && (len(f.tree) > 0 || f == r.top)
}

func (r recording) hashFreshFiles(ctx context.Context) error {
	var workers errgroup.Group
	workers.SetLimit(min(maxWorkers, runtime.GOMAXPROCS(0)))
	for f := range r.top.all() {
		var fresh []*entry
		for e := range f.files() {
			if e.fresh = e.id == ""; e.fresh {
				fresh = append(fresh, e)
			}
		}
		if len(fresh) == 0 {
			continue
		}

		workers.Go(func() error {
			buffer := make([]byte, 32<<10)
			for _, e := range fresh {
				if err := ctx.Err(); err != nil {
					return err
				}
				if e.id = r.hash(f, e, buffer); e.id == "" {
					f.omit(e)
				}
			}
			return nil
		})
	}
	return workers.Wait()
}

// hash returns the id of a file's content, or "" if it cannot be read. If the file is being written
// to, the id is of nothing, so the file is read again to be stored.
func (r recording) hash(f *folder, e *entry, buffer []byte) objectID {
	if e.mode == modeLink {
		target, err := r.read(f, e)
		if err != nil {
			return ""
		}
		return r.known.Format.idOf(kindBlob, target)
	}

	file, err := openUnfollowed(path.Join(r.root, f.name, e.name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	sum := r.known.Format.begin(kindBlob, e.size)
	if _, err := io.CopyBuffer(sum, io.LimitReader(file, e.size), buffer); err != nil {
		return ""
	}
	return objectID(sum.Sum(nil))
}

func (r recording) read(f *folder, e *entry) ([]byte, error) {
	full := path.Join(r.root, f.name, e.name)
	if e.mode == modeLink {
		target, err := os.Readlink(full)
		return []byte(target), err
	}
	content, err := readFile(openUnfollowed, full, workspace.MaxFileSize+1)
	if len(content) > workspace.MaxFileSize {
		return nil, errors.New("it has grown past the limit")
	}
	return content, err
}

func openUnfollowed(name string, flag int, perm fs.FileMode) (*os.File, error) {
	return os.OpenFile(name, flag|syscall.O_NOFOLLOW, perm)
}

// findHeld returns those of the new objects that need no copy.
func (r recording) findHeld(ctx context.Context, changed []*folder) (map[objectID]bool, error) {
	var wanted []objectID
	var size int64
	for _, f := range changed {
		wanted = append(wanted, f.id)
		for e := range f.files() {
			if e.fresh {
				wanted, size = append(wanted, e.id), size+e.size
			}
		}
	}
	if len(wanted) < unpackLimit && size < maxCopiedBytes {
		return nil, nil
	}
	return r.store.borrow(ctx, r.lender, wanted)
}

// fill adds the files and trees that the store lacks. What is stored is what a file holds now, so the trees are built again.
func (r recording) fill(ctx context.Context, p *pack, held map[objectID]bool) error {
	changedSince := false
	for f := range r.top.all() {
		if !changedSince && !r.isNew(f) {
			continue
		}
		for e := range f.files() {
			if !e.fresh || held[e.id] {
				continue
			}
			content, err := r.read(f, e)
			if err != nil {
				f.omit(e)
				changedSince = true
				continue
			}
			if id := r.known.Format.idOf(kindBlob, content); id != e.id {
				e.id, e.stamp, changedSince = id, unsettled, true
			}
			if err := errors.Join(p.add(kindBlob, e.id, content), ctx.Err()); err != nil {
				return err
			}
		}

		if changedSince {
			f.buildTree(r.known.Format)
		}
		if r.isNew(f) && !held[f.id] {
			if err := p.add(kindTree, f.id, f.tree); err != nil {
				return err
			}
		}
	}
	return nil
}
