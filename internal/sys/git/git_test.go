package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"acpbot/internal/sys/workspace"
)

// newRepo makes a repository, and a HOME for it, and runs a script there.
func newRepo(tb testing.TB, script string) string {
	tb.Helper()
	home := workspace.Resolve(tb.TempDir())
	tb.Setenv("HOME", home)
	tb.Setenv("XDG_CONFIG_HOME", "")
	sh(tb, home, "git config --global user.name test; git config --global user.email test@example.com; git init -qb main repo; cd repo\n"+script)
	return filepath.Join(home, "repo")
}

func sh(tb testing.TB, dir, script string) string {
	tb.Helper()
	cmd := exec.CommandContext(tb.Context(), "sh", "-ec", "commit() { git add -A; git commit -qm work; }\n"+script)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		tb.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatalf("%#v", err)
	}
}

// picture gives the mode and content of all that is under dir.
func picture(t *testing.T, dir string) map[string]string {
	t.Helper()
	files, tree := map[string]string{}, os.DirFS(dir)
	check(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		name, _ := filepath.Rel(dir, path)
		content, _ := fs.ReadLink(tree, name)
		if info.Mode().IsRegular() {
			data, _ := fs.ReadFile(tree, name)
			content = string(data)
		}
		files[name] = fmt.Sprint(info.Mode(), " ", content)
		return nil
	}))
	return files
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func TestRoot(t *testing.T) {
	repo := newRepo(t, "mkdir sub; ln -s repo/sub ../link; git init -q --bare ../bare; git init -q ../lying; git -C ../lying config core.worktree $HOME")
	t.Setenv("GIT_DIR", repo+"/../bare")
	root, err := Root(t.Context(), repo+"/../link")
	check(t, err)
	same(t, "root", root, repo)
	for _, dir := range []string{"/..", "/.git", "/../bare", "/../lying"} {
		if _, err := Root(t.Context(), repo+dir); !errors.Is(err, ErrNotRepository) {
			t.Errorf("%s: got %v", dir, err)
		}
	}
	t.Setenv("PATH", t.TempDir())
	if _, err := Root(t.Context(), repo); !errors.Is(err, ErrNotRepository) {
		t.Errorf("without git: got %v", err)
	}
}

func TestGitThatHangsIsStopped(t *testing.T) {
	repo := newRepo(t, "mkfifo .git/never; git config include.path never")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := Root(ctx, repo); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestNoProgramOfTheRepositoryRuns(t *testing.T) {
	repo := newRepo(t, `echo one >a; echo one >b; printf 'a filter=x=y diff=x\nb filter=late\n' >.gitattributes; commit
		printf '#!/bin/sh\necho "$0 $*" >>"$HOME/ran"\n' >../trip; chmod +x ../trip; mkdir -p .git/hooks
		for hook in post-checkout reference-transaction post-index-change; do cp ../trip .git/hooks/$hook; done
		git config -f .git/late filter.late.process $HOME/trip
		git config includeIf.onbranch:side.path late
		git config filter.x=y.required true
		for key in core.fsmonitor filter.x=y.clean filter.x=y.smudge diff.x.textconv diff.x.command diff.external; do git config $key $HOME/trip; done`)
	s, before, after := turn(t, repo, "echo two >a")
	same(t, "changed", changed(t, s, before, after), []string{"a"})
	check(t, s.Revert(t.Context(), before, after, nil))
	confined := User{OnlyGlobal: true}
	w, lacks, err := planAndCreate(t.Context(), repo, repo+"/../side", "side", confined)
	check(t, err)
	same(t, "checkout", sh(t, w.Path, "cat a b; touch -t 200101010000 a b"), "one\none")
	same(t, "filters and hooks that are named", len(lacks), 3)
	same(t, "kept", w.Remove(t.Context(), confined, nil), "")
	same(t, "programs run", sh(t, repo, "touch ../ran; cat ../ran"), "")
}
