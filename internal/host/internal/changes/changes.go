// Package changes keeps track of what a session does to a repository: it takes a snapshot before
// and after each turn, shows the difference, and undoes it.
package changes

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"sync"

	"acpbot/internal/host/internal/session"
	"acpbot/internal/host/internal/session/registry"
	"acpbot/internal/host/internal/session/transcript"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/sys/git"
)

// Tracker records and reverts the changes of every session.
type Tracker struct {
	sessions *session.Manager
	registry *registry.Registry
	store    *store.Store

	// inUse keeps a work tree's snapshots from being deleted while they are read or added to.
	inUse folderLocks
	// abandoned holds as keys the work trees of sessions that are being removed.
	abandoned sync.Map
	// begun holds, by session, the first git.Snapshot of the change under way.
	begun sync.Map
	// undoable holds, by session, the policy.Snapshot of the turn under way, even if it has no snapshot.
	undoable sync.Map
}

// New makes a tracker, and has it take part in every session's turns.
func New(sessions *session.Manager) *Tracker {
	t := &Tracker{sessions: sessions, registry: sessions.Registry, store: sessions.Registry.Store}
	sessions.Register(session.Hooks{
		Recover:      t.recoverAll,
		BeforePrompt: t.beginTurn,
		AfterPrompt:  func(out *transcript.Writer) { t.end(out, false) },
		Removing:     t.noteAbandoned,
		Removed:      t.deleteAbandoned,
	})
	return t
}

// snapshotDir holds the snapshots of one work tree. Its sessions share them, so only the first reads every file.
func (t *Tracker) snapshotDir(root string) string {
	return filepath.Join(t.registry.Paths.Snapshots(), fmt.Sprintf("%.8x", sha256.Sum256([]byte(root))))
}

func (t *Tracker) withSnapshots(ctx context.Context, root string, use func(*git.Snapshots) error) error {
	defer t.inUse.share(t.snapshotDir(root))()
	snapshots, err := t.open(ctx, root)
	if err != nil {
		return err
	}
	return use(snapshots)
}

func (t *Tracker) open(ctx context.Context, root string) (*git.Snapshots, error) {
	own := t.registry.ProtectedPaths() // a work tree such as the home folder may hold these
	for _, name := range []string{"bin", "caches", "files", "launch", "run", "tmp", "worktrees"} {
		own = append(own, t.registry.Paths.Beside(name))
	}
	return git.OpenSnapshots(ctx, root, t.snapshotDir(root), own...)
}

func (t *Tracker) put(change store.Change) error {
	return t.store.Write(func(tx *store.Tx) { tx.PutChange(change) })
}
