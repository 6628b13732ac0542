package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
)

// Step is one change to a work tree: the snapshots around it, and the files that a revert of it must keep.
type Step struct {
	Before, After string
	Keep          []string
}

// Combined is several steps as one. Its trees hold only the files that differ.
type Combined struct {
	Before, After string
	// Kept names the files of which a revert leaves some step's change.
	Kept []string
}

// fileHistory is what some steps in a row did to one file.
type fileHistory struct {
	from, to version
	// notes are those of the snapshot that from belongs to.
	notes notes
	// edited is set if someone else changed the file between two of the steps.
	edited bool
}

// Combine makes one change of one or more, given oldest first, so that a Revert of it does all that reverting each in turn would.
// What others did between the steps is no part of it. It fails if that is in the way.
func (s *Snapshots) Combine(ctx context.Context, steps []Step) (combined Combined, err error) {
	lock, err := s.store.lock(ctx)
	if err != nil {
		return combined, err
	}
	defer lock.Close()

	files, kept := map[string]fileHistory{}, nameSet{}
	for _, step := range steps {
		d, err := s.compare(ctx, step.Before, step.After, step.Keep)
		if err != nil {
			return combined, err
		}
		// A kept file cannot go back past this step. If a later one moved or changed it, that is still taken back.
		isKept := keptBy(step.Keep)
		maps.DeleteFunc(files, func(name string, _ fileHistory) bool { return isKept(name) })
		maps.Copy(kept, setOf(step.Keep))
		addStep(files, d)
	}
	combined.Kept = slices.Sorted(maps.Keys(kept))

	whole, edited := netDelta(files)
	if len(edited) > 0 {
		for i, name := range edited {
			edited[i] = filepath.Join(s.root, name)
		}
		return combined, changedSince(edited...)
	}
	combined.Before, combined.After, err = s.store.writeDelta(ctx, formatOf(steps[0].Before), whole, fmt.Sprint(steps))
	return combined, err
}

func addStep(files map[string]fileHistory, d delta) {
	for i, was := range d.from {
		history, known := files[was.name]
		if !known || history.from == history.to && !history.edited {
			history = fileHistory{from: was, to: was, notes: d.notes}
		}
		history.edited = history.edited || history.to != was
		history.to = d.to[i]
		files[was.name] = history
	}
}

// netDelta returns what differs in the end, and names the files that cannot be put back without losing an edit.
func netDelta(files map[string]fileHistory) (d delta, edited []string) {
	d.notes = notes{Omitted: nameSet{}, Empty: map[string]bool{}, Perms: map[string]fs.FileMode{}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		history := files[name]
		for folder := range parents(name) {
			if above, known := files[folder]; known { // no tree can have a file and a folder of one name
				history.edited = history.edited ||
					!above.from.absent() && !history.from.absent() || !above.to.absent() && !history.to.absent()
			}
			d.notes.Perms[folder], d.notes.Empty[folder] = history.notes.perm(folder, true), d.notes.Empty[folder] || history.notes.Empty[folder]
		}

		if history.edited {
			edited = append(edited, name)
		} else if history.from != history.to {
			d.from, d.to = append(d.from, history.from), append(d.to, history.to)
		}
	}

	for _, v := range d.from { // last, as a file may have the name of what later was a folder
		if !v.absent() {
			d.notes.Perms[v.name] = files[v.name].notes.perm(v.name, v.mode == modeExecutable)
		}
	}
	return d, edited
}

// writeDelta stores both sides of a delta as trees. Each also has one file that holds label, so
// that neither is the tree of a snapshot, whose notes it would share. The caller holds the lock.
func (s store) writeDelta(ctx context.Context, format objectFormat, d delta, label string) (from, to string, err error) {
	blob := format.idOf(kindBlob, []byte(label)).hex()
	mark := version{name: ".acpbot-" + blob, mode: modeExecutable, blob: blob}
	trees, err := s.writeTrees(ctx, format, []string{label}, append(slices.Clip(d.from), mark), append(slices.Clip(d.to), mark))
	if err != nil {
		return "", "", err
	}
	return trees[0], trees[1], errors.Join(s.saveNotes(trees[0], d.notes), s.saveNotes(trees[1], d.notes))
}
