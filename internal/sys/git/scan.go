package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

// The limits of one snapshot.
const (
	maxFiles = 200_000
	maxBytes = 2 << 30
)

var errTooLarge error = model.Errorf(model.CodeFailed,
	"the work tree holds more than %d files or %d GiB, the limits for a snapshot", maxFiles, maxBytes>>30).
	Fix("list data and build output in .gitignore")

// maxWorkers bounds the goroutines that read one work tree.
const maxWorkers = 8

// scan sorts a work tree into what a snapshot records and what it omits, without reading a file.
// Git says only what is ignored: its own listing is silent about what it cannot read.
type scan struct {
	root  string
	began time.Time
	// skipped holds, by folder, the names in it that are ignored or private.
	skipped map[string]nameSet
	known   map[string]cachedFolder

	workers      errgroup.Group
	files, bytes atomic.Int64
}

func newScan(root string, began time.Time, known map[string]cachedFolder, skipped ...nameSet) *scan {
	v := &scan{root: root, began: began, known: known, skipped: map[string]nameSet{}}
	v.workers.SetLimit(min(maxWorkers, runtime.GOMAXPROCS(0)))
	for _, names := range skipped {
		for name := range names {
			if v.skipped[path.Dir(name)] == nil {
				v.skipped[path.Dir(name)] = nameSet{}
			}
			v.skipped[path.Dir(name)][path.Base(name)] = true
		}
	}
	return v
}

// run returns the top folder.
func (v *scan) run(ctx context.Context) (*folder, error) {
	top := &folder{name: "."}
	v.workers.Go(func() error { return v.walk(ctx, top) })
	return top, v.workers.Wait()
}

func (v *scan) walk(ctx context.Context, f *folder) error {
	if err := v.list(f); err != nil && f.name == "." {
		return err
	} else if err != nil {
		f.leftOut = true
	}
	if v.files.Load() > maxFiles || v.bytes.Load() > maxBytes {
		return errTooLarge
	}

	for _, e := range f.entries {
		if e.sub != nil && !v.workers.TryGo(func() error { return v.walk(ctx, e.sub) }) {
			if err := v.walk(ctx, e.sub); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

var errNested = errors.New("a repository of its own")

// list fills in a folder's own entries. A file that the last snapshot had, unchanged, gets its id.
func (v *scan) list(f *folder) error {
	full, stamps := path.Join(v.root, f.name), newStamper(v.began)
	f.listing = stampOfListing(stamps, full)
	fd, err := unix.Open(full, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return &fs.PathError{Op: "open", Path: full, Err: err}
	}
	dir := os.NewFile(uintptr(fd), full)
	defer dir.Close()

	names, err := dir.Readdirnames(0)
	if err != nil {
		return err
	}
	if f.name != "." && slices.Contains(names, ".git") {
		return errNested
	}

	f.empty, f.entries = len(names) == 0, make([]entry, 0, len(names))
	skipped, blobs := v.skipped[f.name], v.known[f.name].blobs()
	var files, bytes int64
	for _, name := range names {
		if name == ".git" {
			continue
		}
		if skipped[name] {
			f.omitted = append(f.omitted, name)
			continue
		}

		var stat unix.Stat_t
		err := unix.Fstatat(fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW)
		e := entry{name: name, mode: modeOf(name, &stat), perm: fs.FileMode(stat.Mode) & fs.ModePerm, inode: stat.Ino, size: stat.Size}
		switch {
		case errors.Is(err, unix.ENOENT):
			continue
		case err != nil || e.mode == modeAbsent:
			f.omitted = append(f.omitted, name)
			continue
		case e.mode == modeFolder:
			e.sub = &folder{name: path.Join(f.name, name)}
		default:
			stamps.add(name, &stat)
			e.stamp = stamps.finish()
			e.id = blobs[e.stamp]
			files, bytes = files+1, bytes+e.size
		}
		f.entries = append(f.entries, e)
	}
	v.files.Add(files)
	v.bytes.Add(bytes)
	return nil
}

// modeOf returns git's mode for a file, or modeAbsent if a snapshot cannot hold it.
func modeOf(name string, stat *unix.Stat_t) string {
	switch kind := stat.Mode & unix.S_IFMT; {
	case strings.EqualFold(name, ".git"), kind == unix.S_IFLNK && strings.EqualFold(name, ".gitmodules"): // git would not write these out
		return modeAbsent
	case kind == unix.S_IFDIR:
		return modeFolder
	case kind == unix.S_IFLNK:
		return modeLink
	case kind != unix.S_IFREG || stat.Size > workspace.MaxFileSize:
		return modeAbsent
	case stat.Mode&0o100 != 0:
		return modeExecutable
	default:
		return modePlain
	}
}
