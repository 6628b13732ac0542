package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"acpbot/internal/model"
	"acpbot/internal/sys/proc"
	"acpbot/internal/sys/workspace"
)

// verbatim outranks every .gitattributes: files go in and come out as the bytes
// they are, and only its content makes a file binary.
const verbatim = "* -text !eol !filter !ident !working-tree-encoding !diff\n"

const (
	attributesFile = "info/attributes"
	scratchIndex   = "scratch"
	// incomingDir holds a snapshot's new objects until all are written, so that those of a failed one can be told apart.
	incomingDir = "incoming"
)

// store is the folder of the bare repository that holds one work tree's snapshots.
type store string

func (s store) path(names ...string) string { return filepath.Join(string(s), filepath.Join(names...)) }

func (s store) git() runner {
	return runner{
		dir: string(s),
		env: []string{"GIT_DIR=" + string(s), "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"},
		config: []string{
			"core.fileMode", "true", "core.symlinks", "true", "core.ignoreCase", "false",
			"core.precomposeUnicode", "false", "core.protectNTFS", "false", "core.quotePath", "false",
			"core.fsync", "objects,pack-metadata", "core.fsyncMethod", "batch", "pack.writeReverseIndex", "false",
		},
	}
}

// ensure makes the repository for the work tree at root, unless it is there.
func (s store) ensure(ctx context.Context, root string) error {
	isMade := func() bool {
		written, _ := os.ReadFile(s.path(attributesFile)) // it is written last
		head, _ := os.ReadFile(s.path("HEAD"))
		config, _ := os.ReadFile(s.path("config"))
		return string(written) == verbatim && len(head) > 0 && len(config) > 0
	}
	if isMade() {
		return nil
	}

	lock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()

	if isMade() {
		return nil
	}
	return s.repair(ctx, root)
}

// repair makes all but the snapshots themselves afresh. A store without any takes the format of the
// repository at root, so that it can borrow from there.
func (s store) repair(ctx context.Context, root string) error {
	for _, name := range []string{cacheFile, "HEAD", "config", lenderFile} {
		_ = os.Remove(s.path(name)) // if this fails, git's error names the file
	}

	format := formatSHA256
	if trees := s.trees(); len(trees) > 0 {
		format = formatOf(trees[0])
	} else if theirs, err := formatIn(ctx, runner{dir: root}); err == nil {
		format = theirs
	}
	if _, err := s.git().run(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+string(format)); err != nil {
		return err
	}
	return workspace.Put(s.path(attributesFile), verbatim)
}

func formatIn(ctx context.Context, git runner) (objectFormat, error) {
	format, err := git.run(ctx, "rev-parse", "--show-object-format")
	return objectFormat(format), err
}

// dropLeftovers removes an index, whose files git would take for tracked, and the empty files
// that a power cut leaves, which it would take for objects that it has.
func (s store) dropLeftovers() {
	_ = os.Remove(s.path("index"))
	for _, name := range s.ownObjectFiles() {
		if info, err := os.Lstat(s.path("objects", name)); err == nil && info.Size() == 0 {
			_ = os.Remove(s.path("objects", name))
		}
	}
}

// lock takes the store for one operation, and clears what a killed one left.
func (s store) lock(ctx context.Context) (*os.File, error) {
	lock, err := proc.Lock(ctx, s.path("busy"))
	if err != nil {
		return nil, model.Errorf(model.CodeStorage, "cannot use the snapshots in %s: %v", s, err)
	}
	for _, stale := range []string{"config.lock", "HEAD.lock", scratchIndex + ".lock", incomingDir} {
		_ = os.RemoveAll(s.path(stale)) // if this fails, git's error names the file
	}
	return lock, nil
}

// receive stores the objects that fill adds to a pack: all of them, or none.
//
// Git writes them where it sees no others. It would otherwise touch a borrowed pack that has one of them.
func (s store) receive(ctx context.Context, format objectFormat, fill func(*pack) error) error {
	incoming := s.path(incomingDir)
	if err := os.Mkdir(incoming, 0o700); err != nil {
		return err
	}
	defer os.RemoveAll(incoming)

	p, err := newPack(incoming, format)
	if err != nil {
		return err
	}
	defer p.file.Close()
	if err := fill(p); err != nil {
		return err
	}
	if err := p.send(ctx, s.git().with("GIT_OBJECT_DIRECTORY="+incoming)); err != nil {
		return err
	}

	objects, err := fs.Glob(os.DirFS(incoming), "*/*")
	if err != nil {
		return err
	}
	for _, name := range objects {
		if err := os.MkdirAll(s.path("objects", filepath.Dir(name)), 0o700); err != nil {
			return err
		}
		if err := os.Rename(s.path(incomingDir, name), s.path("objects", name)); err != nil {
			return err
		}
	}
	return nil
}

// isDiskFull goes by the system's words for it, which are all that git passes on.
func isDiskFull(err error) bool {
	if err == nil {
		return false
	}
	said := strings.ToLower(err.Error() + model.AsError(err).Detail)
	for _, cause := range []syscall.Errno{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG} {
		if errors.Is(err, cause) || strings.Contains(said, cause.Error()) {
			return true
		}
	}
	return strings.Contains(said, "out of diskspace") || strings.Contains(said, "sigxfsz")
}
