package git

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"acpbot/internal/sys/workspace"
)

// conflicts returns the absolute paths of the files that are not on disk as expected.
func conflicts(root *os.Root, expected []version) (paths []string) {
	disk := newDisk(root, expected)
	for _, v := range expected {
		if !disk.has(v) {
			paths = append(paths, filepath.Join(root.Name(), v.name))
		}
	}
	return paths
}

// disk is the work tree as a revert would find it.
type disk struct {
	root *os.Root
	// leaving holds the files that the revert would take away or replace.
	leaving map[string]bool
	// leavingInodes knows them under any spelling, on a file system that ignores letter case or Unicode form.
	leavingInodes map[uint64]bool
}

func newDisk(root *os.Root, expected []version) disk {
	d := disk{root: root, leaving: map[string]bool{}, leavingInodes: map[uint64]bool{}}
	for _, v := range expected {
		if v.absent() {
			continue
		}
		d.leaving[v.name] = true
		if info, err := root.Lstat(v.name); err == nil {
			d.leavingInodes[inodeOf(info)] = true
		}
	}
	return d
}

func inodeOf(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }

// has reports whether v is on disk. For an absent file that means that nothing
// which would stay is in its way. What cannot be checked is not there.
func (d disk) has(v version) bool {
	for folder := range parents(v.name) {
		if info, err := d.root.Lstat(folder); err == nil && !info.IsDir() {
			return v.absent() && d.leaving[folder]
		}
	}

	info, err := d.root.Lstat(v.name)
	switch {
	case err != nil:
		return v.absent() && errors.Is(err, fs.ErrNotExist)
	case v.absent() && info.IsDir():
		return d.allLeaving(v.name)
	case v.absent():
		return d.leavingInodes[inodeOf(info)]
	case v.mode == modeLink:
		target, err := d.root.Readlink(v.name)
		return err == nil && isBlobOf(v.blob, []byte(target))
	case !info.Mode().IsRegular() || (info.Mode()&0o100 != 0) != (v.mode == modeExecutable):
		return false
	}
	content, err := readFile(d.root.OpenFile, v.name, workspace.MaxFileSize+1)
	return err == nil && isBlobOf(v.blob, content)
}

// readFile returns the start of a file. A pipe that is swapped in does not hang it.
func readFile(open func(string, int, fs.FileMode) (*os.File, error), name string, limit int64) ([]byte, error) {
	file, err := open(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, fs.ErrInvalid
	}
	return io.ReadAll(io.LimitReader(file, limit))
}

// allLeaving reports whether every file under a folder is leaving.
func (d disk) allLeaving(folder string) bool {
	top := d.root.Name()
	return filepath.WalkDir(filepath.Join(top, folder), func(path string, entry fs.DirEntry, err error) error {
		if name, _ := filepath.Rel(top, path); err == nil && !entry.IsDir() && !d.leaving[name] {
			return fs.ErrExist
		}
		return err
	}) == nil
}
