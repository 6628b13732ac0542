// Package git snapshots a work tree, so that a turn can be shown and undone,
// gives sessions worktrees of their own, and lands their work. It needs git 2.32 or later.
//
// An agent can write to the repository, so no hook or other program that its config
// names is run. The one exception is a worktree, which needs the User's filters.
package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"acpbot/internal/model"
	"acpbot/internal/sys/proc"
	"acpbot/internal/sys/workspace"
)

const (
	maxOutput    = 64 << 20
	maxComplaint = 4 << 10
	// stopGrace lets git remove its lock files.
	stopGrace = time.Second
)

// ErrNotRepository means that a folder is in no git work tree, or that git is not installed.
var ErrNotRepository error = model.Errorf(model.CodeUsage, "not in a git repository").
	Fix("run `git init` there; git must be installed")

var errTooLong = errors.New("git printed more than acpbot can hold")

// Root returns the top of the work tree that holds dir, with links resolved.
func Root(ctx context.Context, dir string) (string, error) {
	for above := workspace.Resolve(dir); !workspace.Exists(above + "/.git"); above = filepath.Dir(above) {
		if above == filepath.Dir(above) { // this check spares starting git for every turn
			return "", ErrNotRepository
		}
	}

	out, err := runner{dir: dir}.run(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		said := model.AsError(err).Detail
		if strings.Contains(said, "not a git repository") || strings.Contains(said, "must be run in a work tree") {
			return "", ErrNotRepository
		}
		return "", err
	}

	root := workspace.Resolve(out)
	if _, err := os.Lstat(root + "/.git"); err != nil {
		return "", ErrNotRepository // core.worktree points somewhere else
	}
	return root, nil
}

// runner is a way to run git.
type runner struct {
	dir string
	// program, if set, is run in git's place. It is for one that itself runs git.
	program string
	env     []string
	// user is the environment to start from, in place of a bare one.
	user []string
	// mayFetch lets a partial clone download what it lacks, through whatever core.sshCommand names.
	mayFetch bool
	// config holds keys and values in turn, which override every config file.
	config []string
	input  string
	// write, if set, supplies the input.
	write func(io.Writer)
	// limit bounds the output, if not at maxOutput.
	limit int
	// mayAnswerNo takes exit status 1 for an answer, and not for a failure.
	mayAnswerNo bool
	// holds is a lock that git keeps for as long as it runs, if it has no input.
	holds *os.File
}

// with returns a runner that also sets these variables.
func (r runner) with(env ...string) runner {
	r.env = slices.Concat(r.env, env)
	return r
}

// repositoryVariables would point git at another repository, or change its config.
var repositoryVariables = strings.Fields(`GIT_DIR GIT_WORK_TREE GIT_IMPLICIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE GIT_PREFIX
	GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_NAMESPACE GIT_GRAFT_FILE GIT_SHALLOW_FILE GIT_CONFIG GIT_CONFIG_PARAMETERS`)

// environ passes on only what finds git and the user's own config, unless the runner has a user's environment.
func (r runner) environ() []string {
	env := proc.UnsetEnv(slices.Clone(r.user), repositoryVariables...)
	for _, name := range []string{"PATH", "HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"} {
		if value, ok := os.LookupEnv(name); ok && r.user == nil {
			env = append(env, name+"="+value)
		}
	}

	own := []string{"LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_NO_REPLACE_OBJECTS=1"}
	if !r.mayFetch {
		own = append(own, "GIT_ALLOW_PROTOCOL=none")
	}

	// Unlike -c, variables can carry a key that has "=" in it.
	config := append([]string{"core.fsmonitor", "", "core.hooksPath", os.DevNull}, r.config...)
	for i := range len(config) / 2 {
		own = append(own, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, config[2*i]),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, config[2*i+1]))
	}
	own = append(own, fmt.Sprintf("GIT_CONFIG_COUNT=%d", len(config)/2))
	return proc.SetEnv(env, append(own, r.env...)...)
}

// run returns git's output less its last newline. With errTooLong it returns the start of it.
func (r runner) run(ctx context.Context, args ...string) (string, error) {
	env := r.environ()
	program := cmp.Or(r.program, "git")
	path, err := proc.LookPath(program, r.dir, env)
	if err != nil {
		return "", ErrNotRepository
	}

	var ours, theirs [3]*os.File
	for i := range ours {
		ours[i], theirs[i], err = os.Pipe()
		if err != nil {
			return "", err
		}
		defer ours[i].Close()
		defer theirs[i].Close()
	}

	ours[0], theirs[0] = theirs[0], ours[0]
	stdin := theirs[0]
	if r.holds != nil && r.input == "" {
		stdin = r.holds
	}

	tree, err := proc.Start(proc.Spec{
		Path: path, Argv: append([]string{program}, args...), Dir: r.dir, Env: env,
		Stdin: stdin, Stdout: theirs[1], Stderr: theirs[2],
	})
	if err != nil {
		return "", model.Errorf(model.CodeFailed, "cannot run %s in %s: %v", program, r.dir, err)
	}

	for _, end := range theirs {
		_ = end.Close()
	}
	stop := func() { tree.Stop(stopGrace) }
	defer stop()
	defer context.AfterFunc(ctx, stop)()

	var pumps sync.WaitGroup
	var complaint []byte
	pumps.Go(func() {
		_, _ = ours[0].WriteString(r.input) // git says why, if it stops reading
		if r.write != nil {
			r.write(ours[0])
		}
		_ = ours[0].Close()
	})
	pumps.Go(func() {
		complaint, _ = io.ReadAll(io.LimitReader(ours[2], maxComplaint))
		_, _ = io.Copy(io.Discard, ours[2])
	})
	limit := cmp.Or(r.limit, maxOutput)
	out, err := io.ReadAll(io.LimitReader(ours[1], int64(limit)+1))
	_ = ours[1].Close() // this ends a git that is still writing
	pumps.Wait()
	switch exit := tree.Exit(); {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case len(out) > limit:
		return string(out[:limit]), errTooLong
	case exit != proc.Exit{} && (!r.mayAnswerNo || exit != proc.Exit{Code: 1}):
		failure := model.Errorf(model.CodeFailed, "%s %s %s in %s", filepath.Base(program), args[0], exit, r.dir)
		failure.Detail = strings.TrimSpace(string(complaint))
		return "", failure
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// list runs a command whose records end in NUL.
func (r runner) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.run(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// feed runs a command that reads records that end in NUL, if there are any.
func (r runner) feed(ctx context.Context, records []string, args ...string) error {
	if len(records) == 0 {
		return nil
	}
	_, err := r.reading(records).run(ctx, args...)
	return err
}

// reading returns a runner whose input is these records, each ended by NUL.
func (r runner) reading(records []string) runner {
	r.input = strings.Join(records, "\x00") + "\x00"
	return r
}

// ask is run for a command that exits with 1 to say that it found nothing.
func (r runner) ask(ctx context.Context, args ...string) (string, error) {
	r.mayAnswerNo = true
	return r.run(ctx, args...)
}
