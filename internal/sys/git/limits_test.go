package git

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"acpbot/internal/sys/workspace"
)

// The scan is tested alone: git would take many seconds to read a tree of this size.
func TestSnapshotLimits(t *testing.T) {
	scanOf := func(earlier int64, sizes ...int64) (*folder, error) {
		v := newScan(t.TempDir(), time.Now(), nil)
		v.files.Store(earlier)
		for i, size := range sizes {
			name := fmt.Sprint(v.root, "/", i)
			check(t, errors.Join(os.WriteFile(name, nil, 0o644), os.Truncate(name, size)))
		}
		return v.run(t.Context())
	}
	refused := func(_ *folder, err error) bool { return strings.Contains(fmt.Sprint(err), "the limits for a snapshot") }

	top, err := scanOf(0, workspace.MaxFileSize, workspace.MaxFileSize+1)
	check(t, err)
	same(t, "recorded", len(top.entries), 1)
	same(t, "omitted", top.omitted, []string{"1"})

	_, err = scanOf(maxFiles-1, 0)
	check(t, err)
	same(t, "one file more is refused", refused(scanOf(maxFiles-1, 0, 0)), true)

	var sizes []int64
	for range maxBytes / workspace.MaxFileSize {
		sizes = append(sizes, workspace.MaxFileSize)
	}
	_, err = scanOf(0, sizes...)
	check(t, err)
	same(t, "one byte more is refused", refused(scanOf(0, append(sizes, 1)...)), true)
}

func TestOutputLimit(t *testing.T) {
	git := runner{dir: newRepo(t, "touch a"), limit: len("true\n")}
	_, err := git.run(t.Context(), "rev-parse", "--is-inside-work-tree")
	check(t, err)
	git.limit--
	if _, err := git.run(t.Context(), "rev-parse", "--is-inside-work-tree"); !errors.Is(err, errTooLong) {
		t.Errorf("one byte past the limit: %v", err)
	}
}
