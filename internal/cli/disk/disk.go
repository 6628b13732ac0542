// Package disk measures what acpbot keeps on this machine, and is `acpbot gc`.
package disk

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/dustin/go-humanize"

	"acpbot/internal/config"
)

// Part is one kind of thing that takes room.
type Part struct {
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`
}

// Use lists the parts that take any room, largest first.
type Use []Part

// Measure counts the room that deleting each part would give back. So it leaves out what snapshots share with a repository.
func Measure(ctx context.Context, paths config.Paths) (use Use) {
	databases, _ := fs.Glob(os.DirFS(paths.State), "*.db*")
	for i, name := range databases {
		databases[i] = filepath.Join(paths.State, name)
	}
	for name, places := range map[string][]string{
		"transcripts and audit log": databases,
		"snapshots":                 {paths.Snapshots()},
		"worktrees":                 {paths.Beside("worktrees")},
		"attachments":               {paths.Beside("files"), paths.Sent()},
		"sandbox caches":            {paths.Beside("caches"), paths.Beside("tmp")},
		"agents' files":             {paths.Beside("launch"), paths.Beside("bin")},
	} {
		if part := (Part{name, bytesUnder(ctx, places)}); part.Bytes > 0 {
			use = append(use, part)
		}
	}
	slices.SortFunc(use, func(a, b Part) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Name, b.Name)) })
	return use
}

func bytesUnder(ctx context.Context, places []string) (total int64) {
	const blockSize = 512
	linksSeen := map[uint64]uint64{}
	for _, place := range places {
		_ = filepath.Walk(place, func(_ string, info fs.FileInfo, err error) error {
			if err != nil || info.IsDir() {
				return ctx.Err() // what cannot be read is not counted
			}
			stat := info.Sys().(*syscall.Stat_t)
			if stat.Nlink > 1 {
				linksSeen[stat.Ino]++
			}
			if stat.Nlink == 1 || linksSeen[stat.Ino] == uint64(stat.Nlink) { //nolint:unconvert // its type differs by system
				total += stat.Blocks * blockSize
			}
			return ctx.Err()
		})
	}
	return total
}

// Total adds up the parts.
func (u Use) Total() (total int64) {
	for _, part := range u {
		total += part.Bytes
	}
	return total
}

// String gives the total, and then each part.
func (u Use) String() string {
	if len(u) == 0 {
		return "nothing is stored"
	}
	parts := make([]string, len(u))
	for i, part := range u {
		parts[i] = part.Name + " " + size(part.Bytes)
	}
	return fmt.Sprintf("%s (%s)", size(u.Total()), strings.Join(parts, ", "))
}

func size(bytes int64) string { return humanize.Bytes(uint64(max(bytes, 0))) }
