package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"acpbot/internal/model"
)

const maxDiff = 8 << 20

// Git's modes for what a tree holds.
const (
	modeAbsent     = "000000"
	modeFolder     = "40000"
	modePlain      = "100644"
	modeExecutable = "100755"
	modeLink       = "120000"
)

// Changes is the difference between two snapshots.
type Changes struct {
	// Paths are absolute, and complete even if Diff is not.
	Paths []string
	// Kept holds those of them that a revert leaves as they are.
	Kept []string
	// Diff is a unified diff of at most 8 MiB, which only names binary files.
	Diff      string
	Truncated bool
	Stat      []model.FileStat
}

// version is one file as a tree has it.
type version struct{ name, mode, blob string }

func (v version) absent() bool { return v.mode == modeAbsent }

// delta holds both versions of each file that differs, in the same order.
type delta struct {
	from, to []version
	// notes are those of the snapshot that from belongs to.
	notes notes
	// partial is set if the snapshots also differ in files that it leaves out.
	partial bool
}

// compare leaves out a file that either snapshot omits. It only seems to have been created or deleted, as when
// .gitignore changes or it outgrows the limit. It also leaves out the files to keep, and those that they are in the way of.
func (s *Snapshots) compare(ctx context.Context, from, to string, keep []string) (d delta, err error) {
	d.notes, err = s.store.loadNotes(from)
	if err != nil {
		return d, err
	}

	toNotes, err := s.store.loadNotes(to)
	if err != nil {
		return d, err
	}

	records, err := s.store.git().list(ctx, "diff-tree", "-r", "-z", "--no-renames", from, to, "--")
	if err != nil {
		return d, err
	}

	isKept := keptBy(keep)
	for record := range slices.Chunk(records, 2) {
		fields, name := strings.Fields(record[0][1:]), record[1] // ":mode mode blob blob status"
		was, is := version{name, fields[0], fields[2]}, version{name, fields[1], fields[3]}
		omitted := was.absent() && d.notes.Omitted.covers(name) || is.absent() && toNotes.Omitted.covers(name)
		if !omitted && !s.private.covers(name) && !isKept(name) {
			d.from, d.to = append(d.from, was), append(d.to, is)
		} else {
			d.partial = true
		}
	}
	return d, nil
}

// keptBy returns a test for the names that cannot be reverted while some files stay: their own, and those above or under them.
func keptBy(keep []string) func(name string) bool {
	kept, above := setOf(keep), nameSet{}
	for _, name := range keep {
		for folder := range parents(name) {
			above[folder] = true
		}
	}
	return func(name string) bool { return kept.covers(name) || above[name] }
}

// withOnly runs a command on an index that holds just these versions. The caller holds the lock.
func (s store) withOnly(ctx context.Context, git runner, versions []version, args ...string) (string, error) {
	git = git.with("GIT_INDEX_FILE=" + s.path(scratchIndex))
	if err := os.RemoveAll(s.path(scratchIndex)); err != nil {
		return "", err
	}

	var records []string
	for _, v := range versions {
		if !v.absent() {
			records = append(records, v.mode+" "+v.blob+"\t"+v.name)
		}
	}

	if err := git.feed(ctx, records, "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return git.run(ctx, args...)
}

// blobSizes returns the size of each version's content, and fails if the store has lost any.
func (s store) blobSizes(ctx context.Context, versions []version) (map[string]int64, error) {
	versions = slices.DeleteFunc(slices.Clone(versions), version.absent)
	if len(versions) == 0 {
		return nil, nil
	}

	var blobs strings.Builder
	for _, v := range versions {
		blobs.WriteString(v.blob + "\n")
	}

	git := s.git()
	git.input = blobs.String()
	listing, err := git.run(ctx, "cat-file", "--batch-check=%(objectsize)")
	if err != nil {
		return nil, err
	}

	sizes := map[string]int64{}
	for i, line := range strings.Split(listing, "\n") {
		size, err := strconv.ParseInt(line, 10, 64)
		if err != nil {
			return nil, s.damaged(versions[i].name)
		}
		sizes[versions[i].blob] = size
	}
	return sizes, nil
}

// damaged returns the error for a file whose content is lost, and has the next snapshot rely on nothing.
func (s store) damaged(name string) error {
	s.dropCache()
	return model.Errorf(model.CodeStorage, "the snapshot of %s is damaged", name)
}

// Diff says what changed from one snapshot to another, and which of those files a Revert would leave because of keep.
// It needs no work tree.
func (s *Snapshots) Diff(ctx context.Context, from, to string, keep []string) (Changes, error) {
	lock, err := s.store.lock(ctx)
	if err != nil {
		return Changes{}, err
	}
	defer lock.Close()

	d, err := s.compare(ctx, from, to, nil)
	if err != nil || len(d.to) == 0 {
		return Changes{}, err
	}

	if d.partial {
		trees, err := s.store.writeTrees(ctx, formatOf(from), nil, d.from, d.to)
		if err != nil {
			return Changes{}, err
		}
		from, to = trees[0], trees[1]
	}

	git := s.store.git()
	var changes Changes
	changes.Diff, changes.Truncated, err = patchBetween(ctx, git, from, to)
	if err != nil {
		return Changes{}, err
	}
	changes.Stat, err = statBetween(ctx, git, from, to)
	if err != nil {
		return Changes{}, err
	}

	isKept := keptBy(keep)
	for _, v := range d.to {
		path := filepath.Join(s.root, v.name)
		changes.Paths = append(changes.Paths, path)
		if isKept(v.name) {
			changes.Kept = append(changes.Kept, path)
		}
	}
	return changes, nil
}
