package acp

import (
	"errors"
	"sync"

	"acpbot/internal/sys/workspace"
)

// maxFinishedFiles bounds finishedFiles. A file that it has forgotten is judged like any other.
const maxFinishedFiles = 4096

var errReread = errors.New("no tool call is using this file")

// finishedFiles are those whose tool calls have ended. An agent that reads one again without asking only wants
// a copy for its own undo. That is refused, so that an approved edit is not followed by a card for a read.
type finishedFiles struct {
	mu    sync.Mutex
	paths map[string]bool
}

func (f *finishedFiles) add(paths []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.paths == nil || len(f.paths) >= maxFinishedFiles {
		f.paths = map[string]bool{}
	}
	for _, path := range paths {
		f.paths[workspace.Resolve(path)] = true
	}
}

// reopen notes that another call asks for these files.
func (f *finishedFiles) reopen(paths []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, path := range paths {
		if len(f.paths) > 0 {
			delete(f.paths, workspace.Resolve(path))
		}
	}
}

func (f *finishedFiles) has(path string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.paths) > 0 && f.paths[workspace.Resolve(path)]
}
