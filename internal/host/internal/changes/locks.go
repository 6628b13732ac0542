package changes

import "sync"

// folderLocks has a reader-writer lock for each folder that is in use, so that no work tree waits for another.
type folderLocks struct {
	mu    sync.Mutex
	locks map[string]*folderLock
}

type folderLock struct {
	sync.RWMutex
	users int
}

// share waits until nobody has a folder alone.
func (l *folderLocks) share(dir string) (release func()) {
	lock := l.join(dir)
	lock.RLock()
	return func() {
		lock.RUnlock()
		l.leave(dir)
	}
}

// ifFree runs work while nobody else has a folder. If somebody has it now, it does nothing: to wait would hold up the next turn too.
func (l *folderLocks) ifFree(dir string, work func() error) error {
	lock := l.join(dir)
	defer l.leave(dir)
	if !lock.TryLock() {
		return nil
	}
	defer lock.Unlock()
	return work()
}

func (l *folderLocks) join(dir string) *folderLock {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.locks == nil {
		l.locks = map[string]*folderLock{}
	}
	if l.locks[dir] == nil {
		l.locks[dir] = &folderLock{}
	}
	l.locks[dir].users++
	return l.locks[dir]
}

func (l *folderLocks) leave(dir string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.locks[dir].users--; l.locks[dir].users == 0 {
		delete(l.locks, dir)
	}
}
