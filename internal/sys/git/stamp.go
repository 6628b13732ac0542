package git

import (
	"encoding/binary"
	"hash"
	"hash/fnv"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// stamp sums up what the file system says of some files. While it stays the same, so does their content.
type stamp uint64

// unsettled is the stamp of files that changed so lately that another change could leave the same times.
const unsettled stamp = 0

// clockTick is well above the step of the coarse clock that file systems take their times from.
const clockTick = 50 * time.Millisecond

func (s stamp) matches(other stamp) bool { return s == other && s != unsettled }

// stamper makes stamps, one after another. It is not safe for concurrent use.
type stamper struct {
	settledBefore time.Time
	sum           hash.Hash64
	buffer        []byte
	recent        bool
}

// newStamper is for files whose content is read after began.
func newStamper(began time.Time) *stamper {
	return &stamper{settledBefore: began.Add(-clockTick), sum: fnv.New64a()}
}

func (s *stamper) add(name string, stat *unix.Stat_t) {
	s.buffer = append(s.buffer[:0], name...)
	for _, n := range [...]int64{int64(stat.Ino), int64(stat.Mode), stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()} { //nolint:gosec // only the bits count
		s.buffer = binary.AppendVarint(s.buffer, n)
	}
	_, _ = s.sum.Write(s.buffer)
	s.recent = s.recent || !isBefore(time.Unix(stat.Ctim.Unix()), s.settledBefore)
}

// addPath adds what a path leads to, if anything, and reports whether that is a folder.
func (s *stamper) addPath(path string) (isFolder bool) {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return false
	}
	s.add(path, &stat)
	return stat.Mode&unix.S_IFMT == unix.S_IFDIR
}

// addAll adds a path and all that is under it. It follows no link below the path itself.
func (s *stamper) addAll(path string) {
	if !s.addPath(path) {
		return
	}
	entries, err := os.ReadDir(path)
	s.recent = s.recent || err != nil
	for _, entry := range entries {
		if entry.IsDir() {
			s.addAll(path + "/" + entry.Name())
		} else {
			s.addPath(path + "/" + entry.Name())
		}
	}
}

// finish returns the stamp of all that was added, and starts afresh.
func (s *stamper) finish() stamp {
	made := stamp(s.sum.Sum64())
	if s.recent {
		made = unsettled
	}
	s.sum.Reset()
	s.recent = false
	return made
}
