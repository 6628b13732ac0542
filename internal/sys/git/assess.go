package git

import (
	"context"
	"crypto/sha256"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"acpbot/internal/sys/workspace"
)

// Assessment says how far a change can be reverted.
//
// A revert never destroys the only copy of anything. What it takes off the disk is
// in the later snapshot, from which it can be brought back. Snapshots go with their
// sessions, though, so a file that may be all that is left of something older stays.
type Assessment struct {
	// Keep names the changed files that stay, relative to the work tree.
	Keep []string
	// Unrestored holds a sentence for each other thing that the change did and a revert does not take back.
	Unrestored []string
}

// Assess compares two snapshots, the later of which describes the files now on disk.
// outside holds the paths beyond the work tree that the change is known to have written or removed.
func (s *Snapshots) Assess(ctx context.Context, before, after Snapshot, outside ...string) (Assessment, error) {
	var assessment Assessment
	losses := s.findLosses(before, after)
	if len(losses.removed) > 0 {
		assessment.Unrestored = append(assessment.Unrestored,
			"it removed or moved files that snapshots leave out: "+ListNames(losses.removed))
	}
	if len(losses.changed) > 0 {
		assessment.Unrestored = append(assessment.Unrestored,
			"it changed files that snapshots leave out: "+ListNames(losses.changed))
	}

	if len(outside) > 0 {
		assessment.Unrestored = append(assessment.Unrestored, "it changed files outside the repository: "+ListNames(outside))
		losses.valuable = losses.valuable ||
			slices.ContainsFunc(outside, func(path string) bool { return !workspace.Exists(path) })
	}

	assessment.Unrestored = append(assessment.Unrestored, before.repository.differences(after.repository)...)
	if before.Tree == after.Tree {
		return assessment, nil
	}

	d, err := s.compare(ctx, before.Tree, after.Tree, nil)
	if err != nil {
		return assessment, err
	}

	sizes, err := s.store.blobSizes(ctx, d.from)
	if err != nil {
		return assessment, err
	}

	slices.Sort(before.inventory.recordedInodes)
	unstashed := setOf(before.repository.unstashedFiles(ctx, after.repository, s.root))
	var doubtful []version
	for i, now := range d.to {
		if !now.absent() && (unstashed[now.name] || s.mayBeOnlyCopy(d.from[i], now, sizes, before, losses)) {
			doubtful = append(doubtful, now)
		}
	}
	assessment.Keep, err = s.withoutCopiesIn(ctx, before.Tree, doubtful)
	return assessment, err
}

// losses is what a change did to the files that snapshots leave out.
type losses struct {
	// removed and changed hold names to show.
	removed, changed []string
	// bySize holds the files whose content is no longer where it was.
	bySize map[int64][]lostFile
	// valuable is set if content went that no tool makes again. Any new file could be an archive of it.
	valuable bool
}

type lostFile struct {
	unrecordedFile
	name string
}

func (s *Snapshots) findLosses(before, after Snapshot) losses {
	found := losses{bySize: map[int64][]lostFile{}}
	surviving := map[fileIdentity]bool{}
	for name, now := range after.inventory.files {
		surviving[now.fileIdentity] = true
		_, known := before.inventory.files[name]
		if !known && !before.Taken.IsZero() && !isBefore(time.Unix(0, now.touched), before.Taken) {
			found.changed = append(found.changed, after.inventory.shown(name))
		}
	}

	for name, was := range before.inventory.files {
		now, exists := s.currentIdentity(name, after.inventory)
		switch {
		case exists && (was.onlyNamed || now == was.fileIdentity):
			continue
		case exists:
			found.changed = append(found.changed, before.inventory.shown(name))
		default:
			found.removed = append(found.removed, before.inventory.shown(name))
		}

		if surviving[was.fileIdentity] { // it has only moved to another place that a revert leaves alone
			continue
		}
		found.bySize[was.size] = append(found.bySize[was.size], lostFile{was, name})
		found.valuable = found.valuable || !isGenerated(name) && (was.onlyNamed || now.size < was.size)
	}
	return found
}

// currentIdentity asks the disk about a file that the inventory lacks: it may be recorded now, or past a limit.
func (s *Snapshots) currentIdentity(name string, inv inventory) (_ fileIdentity, exists bool) {
	if file, listed := inv.files[name]; listed && !file.onlyNamed {
		return file.fileIdentity, true
	}
	var stat unix.Stat_t
	err := unix.Lstat(filepath.Join(s.root, name), &stat)
	return identityOf(&stat), err == nil
}

// mayBeOnlyCopy reports whether a new or changed file may hold content that was there before the change, unrecorded.
func (s *Snapshots) mayBeOnlyCopy(was, now version, sizes map[string]int64, before Snapshot, lost losses) bool {
	full := filepath.Join(s.root, now.name)
	var stat unix.Stat_t
	if unix.Lstat(full, &stat) != nil {
		return false // which makes it a conflict
	}
	if was.absent() && lost.valuable || isBefore(time.Unix(stat.Mtim.Unix()), before.Taken) {
		return true
	}

	// Only its creation time reveals a file that was moved in and then edited.
	_, wasRecorded := slices.BinarySearch(before.inventory.recordedInodes, stat.Ino)
	born, known := birthTime(full)
	if known && isBefore(born, before.Taken) && !wasRecorded && (!before.recalled || was.absent()) {
		return true
	}

	// A lost file may have been copied over this one, or added to either end of it.
	candidates := slices.Concat(lost.bySize[stat.Size], lost.bySize[stat.Size-sizes[was.blob]])
	return slices.ContainsFunc(candidates, func(file lostFile) bool { return file.mayBeIn(full) })
}

// mayBeIn reports whether the file at full, which has room for this one, could begin or end with it.
func (f lostFile) mayBeIn(full string) bool {
	switch {
	case f.size == 0:
		return false
	case isGenerated(f.name): // there are so many of these that some would match any size
		return path.Base(f.name) == filepath.Base(full)
	case f.digest == nil:
		return true
	}
	content, err := readFile(os.OpenFile, full, workspace.MaxFileSize)
	rest := int64(len(content)) - f.size
	return err != nil || rest < 0 || sha256.Sum256(content[:f.size]) == *f.digest || sha256.Sum256(content[rest:]) == *f.digest
}

// isBefore compares a file's time with a moment, allowing for file systems that keep whole seconds.
func isBefore(stamp, moment time.Time) bool {
	if stamp.Nanosecond() == 0 {
		moment = moment.Truncate(2 * time.Second)
	}
	return stamp.Before(moment)
}

// withoutCopiesIn names the versions whose content a tree lacks. The others are still on disk after a revert to it.
func (s *Snapshots) withoutCopiesIn(ctx context.Context, tree string, versions []version) (names []string, err error) {
	if len(versions) == 0 {
		return nil, nil
	}
	entries, err := s.store.git().list(ctx, "ls-tree", "-r", "-z", tree)
	held := map[string]bool{}
	for _, entry := range entries {
		held[strings.Fields(entry)[2]] = true // "mode type blob\tname"
	}

	for _, v := range versions {
		if !held[v.blob] {
			names = append(names, v.name)
		}
	}
	return names, err
}
