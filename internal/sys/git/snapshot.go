package git

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

// Snapshots records states of a work tree in a repository of its own. That reads none
// of the user's config, and keeps what it needs whatever their gc drops. It is safe for concurrent use.
type Snapshots struct {
	root  string
	store store
	// private names what is acpbot's own inside the work tree. It is never recorded, shown or put back.
	private nameSet
}

// Snapshot is one state of a work tree. Only its Tree is stored; the rest is for Assess.
type Snapshot struct {
	// Tree names the recorded files: the same id for the same files.
	Tree  string
	Taken time.Time

	// recalled is set if an earlier process took it, so that little is known of what it left out.
	recalled  bool
	inventory inventory
	// repository is nil if it is not known.
	repository *repositoryState
}

// OpenSnapshots opens the snapshots of the work tree at root, which need not exist any more. They are
// kept in dir, a folder for that work tree alone; removing it frees them all. The private paths are left out.
func OpenSnapshots(ctx context.Context, root, dir string, private ...string) (*Snapshots, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return nil, model.Errorf(model.CodeStorage, "cannot make the folder for snapshots: %v", err)
	}

	s := &Snapshots{root: root, store: store(workspace.Resolve(dir)), private: nameSet{}}
	for _, path := range append([]string{dir}, private...) {
		if name, inside := strings.CutPrefix(workspace.Resolve(path), root+"/"); inside {
			s.private[name] = true
		}
	}
	return s, s.store.ensure(ctx, root)
}

// inTree runs git on the store, with the work tree's files.
func (s *Snapshots) inTree() runner {
	git := s.store.git().with("GIT_WORK_TREE=" + s.root)
	git.dir = s.root
	return git
}

// Take records every file and link that is tracked or not ignored. It leaves out nested repositories,
// what cannot be read, and files over workspace.MaxFileSize. One that fails leaves nothing behind.
// Whatever is written once it has returned is newer than the snapshot's Taken.
func (s *Snapshots) Take(ctx context.Context) (Snapshot, error) {
	snapshot, err := s.TakeLast(ctx)
	awaitFileClock(snapshot.Taken)
	return snapshot, err
}

// TakeLast is Take for the end of a change, where it does not matter what time later writes get.
func (s *Snapshots) TakeLast(ctx context.Context) (Snapshot, error) {
	lock, err := s.store.lock(ctx)
	if err != nil {
		return Snapshot{}, err
	}
	defer lock.Close()

	if err := s.finishRevert(ctx, lock); err != nil {
		return Snapshot{}, err
	}

	snapshot, err := s.take(ctx, s.store.loadCache())
	if err != nil && !errors.Is(err, errTooLarge) && !isDiskFull(err) && ctx.Err() == nil && s.store.repair(ctx, s.root) == nil {
		snapshot, err = s.take(ctx, cache{})
	}
	if isDiskFull(err) {
		err = model.Errorf(model.CodeStorage, "there is no room for a snapshot in %s", s.store).Fix("free some space there")
	}
	return snapshot, err
}

func (s *Snapshots) take(ctx context.Context, known cache) (snapshot Snapshot, err error) {
	snapshot.Taken = time.Now()
	if known.Format == "" {
		s.store.dropLeftovers()
		if known.Format, err = formatIn(ctx, s.store.git()); err != nil {
			return Snapshot{}, err
		}
	}

	surveyed, asked, err := s.survey(ctx, known, snapshot.Taken)
	if err != nil {
		return Snapshot{}, err
	}
	top, err := newScan(s.root, snapshot.Taken, known.Folders, surveyed.Ignored, s.private).run(ctx)
	if err != nil {
		return Snapshot{}, err
	}
	record := recording{store: s.store, root: s.root, known: known, top: top, lender: surveyed.Repository.objectsIn(known.Format)}
	if err := record.run(ctx); err != nil {
		return Snapshot{}, err
	}

	notes := top.notes()
	maps.Copy(notes.Omitted, s.private)
	snapshot.Tree, snapshot.repository = top.id.hex(), surveyed.Repository
	snapshot.inventory = s.takeInventory(notes.Omitted, top.inodes())
	if err := s.store.saveNotes(snapshot.Tree, notes); err != nil {
		return Snapshot{}, err
	}

	next := cache{Format: known.Format, Survey: surveyed, Folders: map[string]cachedFolder{}}
	for f := range top.all() {
		next.Folders[f.name] = f.cached()
	}
	if !asked && maps.EqualFunc(next.Folders, known.Folders, cachedFolder.equals) {
		return snapshot, nil
	}
	return snapshot, s.store.saveCache(next)
}

// Recall returns what is still known of a snapshot that an earlier process took.
// taken is zero if the time is not known.
func (s *Snapshots) Recall(tree string, taken time.Time) (Snapshot, error) {
	notes, err := s.store.loadNotes(tree)
	snapshot := Snapshot{
		Tree:      tree,
		Taken:     taken,
		recalled:  true,
		inventory: inventory{omitted: notes.Omitted, files: map[string]unrecordedFile{}},
	}
	for name := range notes.Omitted {
		if !s.private.covers(name) {
			snapshot.inventory.files[name] = unrecordedFile{onlyNamed: true}
		}
	}
	return snapshot, err
}
