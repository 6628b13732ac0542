package retention

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
)

// oldFile is a file, or a folder with count files under it, in which nothing has changed lately.
type oldFile struct {
	path  string
	count int
	bytes int64
}

// oldFiles lists the old attachments and sent files, and the scratch folders and build caches that have long been left alone.
// It spares all that a session with an agent up or a prompt to run may need.
func (s *Service) oldFiles(ctx context.Context, before time.Time) (found []oldFile, _ error) {
	places := s.sessions.Registry
	live, err := store.View(s.store, (*store.Tx).LiveSessions)
	if err != nil {
		return nil, err
	}
	inUse := map[string]bool{}
	for _, session := range live {
		inUse[places.TempDir(session.Name)], inUse[places.CacheDir(session)] = true, true
		inUse[places.AttachmentDir(session.Name)] = session.Queued > 0 || session.State == model.StateRunning
	}

	free := func(parent string) []string {
		return slices.DeleteFunc(entriesOf(parent), func(dir string) bool { return inUse[dir] })
	}
	candidates := slices.Concat(free(places.Paths.Beside("tmp")), free(places.Paths.Beside("caches")))
	for _, dir := range slices.Concat(free(places.Paths.Beside("files")), free(places.Paths.Sent())) {
		if !strings.HasPrefix(filepath.Base(dir), ".") { // such a one is the bridge's
			candidates = append(candidates, entriesOf(dir)...)
		}
	}

	for _, path := range candidates {
		if file, old := measureIfOld(ctx, path, before); old {
			found = append(found, file)
		}
	}
	return found, nil
}

// entriesOf lists the paths in a folder. It does not follow a link to one, which an agent could have made.
func entriesOf(dir string) (paths []string) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return nil
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}

func measureIfOld(ctx context.Context, path string, before time.Time) (oldFile, bool) {
	file := oldFile{path: path}
	err := filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
		switch {
		case err != nil:
			return err
		case !info.ModTime().Before(before):
			return fs.ErrExist
		case !info.IsDir():
			file.count, file.bytes = file.count+1, file.bytes+info.Size()
		}
		return ctx.Err()
	})
	return file, err == nil
}
