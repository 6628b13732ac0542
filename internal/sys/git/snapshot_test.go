package git

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

func open(tb testing.TB, dir string) *Snapshots {
	tb.Helper()
	root, err := Root(tb.Context(), dir)
	check(tb, err)
	s, err := OpenSnapshots(tb.Context(), root, filepath.Join(tb.TempDir(), "store"))
	check(tb, err)
	return s
}

func take(tb testing.TB, s *Snapshots) string {
	tb.Helper()
	snapshot, err := s.Take(tb.Context())
	check(tb, err)
	return snapshot.Tree
}

// turn takes a snapshot on each side of a script.
func turn(t *testing.T, dir, script string) (s *Snapshots, before, after string) {
	t.Helper()
	s = open(t, dir)
	before = take(t, s)
	sh(t, dir, script)
	return s, before, take(t, s)
}

func changed(t *testing.T, s *Snapshots, from, to string) []string {
	t.Helper()
	changes, err := s.Diff(t.Context(), from, to, nil)
	check(t, err)
	return relative(s, changes.Paths)
}

func relative(s *Snapshots, paths []string) (names []string) {
	for _, path := range paths {
		name, _ := filepath.Rel(s.root, path)
		names = append(names, name)
	}
	return names
}

func TestRevertAndRedo(t *testing.T) {
	cases := map[string]struct{ setup, turn string }{
		"no commits":  {"", "mkdir -p a/b; echo new >a/b/c"},
		"edits":       {"echo 1 >a; echo 1 >b; commit; echo 2 >a; git add a; echo 3 >a; echo 1 >c", "echo 4 >a; rm b; mv c d"},
		"modes":       {"mkdir -m 700 p; touch a b p/key; chmod 755 a; chmod 600 p/key", "chmod 644 a; chmod 755 b; rm -r p"},
		"links":       {"ln -s nowhere a; echo 1 >b; ln -s b c", "rm a b c; echo 1 >a; ln -s /etc b; ln -s a c"},
		"swaps":       {"echo 1 >a; mkdir -p b/c; echo 1 >b/c/d; commit", "rm -r a b; mkdir -p a/x; echo 2 >a/x/y; echo 2 >b"},
		"link out":    {"mkdir a ../out; echo 1 >a/f; echo 2 >../out/f; commit", "rm -r a; ln -s ../out a"},
		"empty":       {"mkdir -p a/b", "touch a/b/c"},
		"only logs":   {"echo '*.log' >.gitignore; mkdir -p a/b; touch a/b/x.log", "touch a/b/new a/new"},
		"forced":      {"echo out >.gitignore; mkdir out; touch out/a out/b; git add -f out/a", "rm out/a"},
		"odd names":   {`touch -- -x ':(top)*' 'a b' '"q\' "$(printf 'l\nf\t')" é git~1`, "rm ./*; touch ' '"},
		"conversions": {`git config --global core.autocrlf true; echo '* text eol=crlf ident working-tree-encoding=UTF-16' >.gitattributes; printf '$Id: x $\r\nb\n' >a`, "echo 2 >a"},
	}
	if runtime.GOOS == "linux" {
		cases["not UTF-8"] = struct{ setup, turn string }{`touch "$(printf '\377')"; chmod 600 ./*`, "rm ./*"}
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			repo := newRepo(t, c.setup)
			home := filepath.Dir(repo)
			t.Setenv("GIT_INDEX_FILE", repo+"/.git/index")
			t.Setenv("GIT_OBJECT_DIRECTORY", repo+"/.git/objects")
			first := picture(t, home) // with .git, and what lies outside
			s, before, after := turn(t, repo, c.turn)
			second := picture(t, home)
			check(t, s.Revert(t.Context(), before, after, nil))
			same(t, "undone", picture(t, home), first)
			same(t, "tree", take(t, s), before)
			check(t, s.Revert(t.Context(), after, before, nil))
			same(t, "redone", picture(t, home), second)
		})
	}
}

func TestRevertSparesWhatASnapshotOmits(t *testing.T) {
	huge := fmt.Sprintf("dd if=/dev/null of=big bs=1 seek=%d", workspace.MaxFileSize+1)
	for name, c := range map[string]struct{ setup, turn, check string }{
		"no longer ignored": {"printf '.env\nout\n' >.gitignore; mkdir -p out new/deep; touch .env out/a new/b new/deep/.env", ": >.gitignore", "ls .env out/a new/deep/.env; grep out .gitignore"},
		"newly ignored":     {"echo 1 >a", "echo a >.gitignore; echo 2 >a", "grep 2 a; test ! -e .gitignore"},
		"excluded":          {"mkdir -p .git/info ~/.config/git; echo a >.git/info/exclude; echo b >~/.config/git/ignore", "touch a b", "ls a b"},
		"shrunk":            {huge, "echo small >big", "grep small big"},
		"grown":             {"echo small >big", huge, "test $(wc -c <big) -gt 100"},
		"pipe":              {"mkfifo p", "rm p; touch p", "ls p"},
		"nested":            {"git init -q in; echo 1 >in/a", "echo 2 >in/a; git init -q new; touch new/a", "grep 2 in/a; ls new/a"},
		"no longer nested":  {"git init -q in; touch in/a", "rm -rf in/.git", "ls in/a"},
		"submodule":         {"git init -q ../lib; (cd ../lib; echo 1 >a; commit); git -c protocol.file.allow=always submodule -q add $HOME/lib", "echo 2 >lib/a", "grep 2 lib/a"},
		"unreadable":        {"mkdir d; touch a d/b; chmod 0 a d", "chmod 700 a d", "ls a d/b"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := newRepo(t, c.setup)
			s, before, after := turn(t, repo, c.turn+"; touch made")
			check(t, s.Revert(t.Context(), before, after, nil))
			sh(t, repo, c.check+"; test ! -e made")
		})
	}
}

func TestConflictsChangeNothing(t *testing.T) {
	for later, want := range map[string][]string{
		"echo 3 >edited":                     {"edited"},
		"chmod +x edited":                    {"edited"},
		"rm edited; mkfifo edited":           {"edited"},
		"rm made":                            {"made"},
		"touch dir/gone":                     {"dir/gone"},
		"touch swapped/mine.log":             {"swapped"},
		"mv dir ../out; ln -s ../out dir":    {"dir/gone", "dir/kept"},
		"mv dir moved; ln -s moved dir":      {"dir/gone", "dir/kept"},
		"rm -r dir; echo mine >dir":          {"dir/gone", "dir/kept"},
		"touch edited; echo mine >untouched": nil,
	} {
		t.Run(later, func(t *testing.T) {
			repo := newRepo(t, "echo '*.log' >.gitignore; mkdir dir; touch edited swapped untouched dir/gone dir/kept")
			s, before, after := turn(t, repo, "echo 2 | tee edited made dir/kept; rm dir/gone swapped; mkdir swapped; touch swapped/a")
			sh(t, repo, later)
			was := picture(t, filepath.Dir(repo))
			err := s.Revert(t.Context(), before, after, nil)
			if want == nil {
				check(t, err)
				same(t, "files", sh(t, repo, "cat edited untouched"), "mine")
				return
			}
			if !model.HasCode(err, model.CodeConflict) {
				t.Fatalf("got %v", err)
			}
			_, paths, _ := strings.Cut(err.Error(), "since: ")
			same(t, "conflicts", relative(s, strings.Split(paths, ", ")), want)
			same(t, "files", picture(t, filepath.Dir(repo)), was)
		})
	}
}

func TestRevertThatFailsRollsBack(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root can write anywhere")
	}
	repo := newRepo(t, "mkdir a z; touch a/a b z/z")
	s, before, after := turn(t, repo, "rm -r a z/z; echo 2 >b; chmod 555 z")
	was := picture(t, repo)
	if err := s.Revert(t.Context(), before, after, nil); err == nil || !strings.Contains(err.Error(), "nothing was undone") {
		t.Errorf("got %v", err)
	}
	same(t, "files", picture(t, repo), was)
}

func TestDiff(t *testing.T) {
	repo := newRepo(t, "echo old >é; echo '* -diff' >.gitattributes; echo .env >.gitignore; echo secret >.env; mkdir sub")
	s, before, after := turn(t, repo+"/sub", `cd ..; echo new >é; printf 'x\0y' >bin; : >.gitignore`)
	changes, err := s.Diff(t.Context(), before, after, nil)
	check(t, err)
	same(t, "paths", changes.Paths, []string{repo + "/.gitignore", repo + "/bin", repo + "/é"})
	if !strings.HasSuffix(changes.Diff, "+++ b/é\n@@ -1 +1 @@\n-old\n+new\n") || !strings.Contains(changes.Diff, "and b/bin differ") ||
		strings.Contains(changes.Diff, "secret") || changes.Truncated {
		t.Errorf("got %+v", changes)
	}
	same(t, "no change", changed(t, s, after, after), nil)
	if _, err := s.Diff(t.Context(), "--help", after, nil); !model.HasCode(err, model.CodeNotFound) {
		t.Errorf("unknown snapshot: got %v", err)
	}

	check(t, os.WriteFile(repo+"/long", []byte(strings.Repeat("a line of some length\n", maxDiff/20)), 0o644))
	sh(t, repo, "touch z")
	changes, err = s.Diff(t.Context(), after, take(t, s), nil)
	check(t, err)
	if !changes.Truncated || len(changes.Diff) > maxDiff || !strings.HasSuffix(changes.Diff, "length\n") || len(changes.Paths) != 2 {
		t.Errorf("got %d bytes for %v, truncated: %v", len(changes.Diff), changes.Paths, changes.Truncated)
	}
}

func TestSnapshotsOutliveGCAndACrash(t *testing.T) {
	repo := newRepo(t, "touch a; commit; git worktree add -q ../linked; cd ../linked; echo precious >b; commit")
	linked := filepath.Dir(repo) + "/linked"
	s, before, after := turn(t, linked, "git reset -q --hard main; git reflog expire --expire=now --all; git gc -q --prune=now")
	sh(t, string(s.store), "touch index.lock scratch.lock config.lock")
	s, err := OpenSnapshots(t.Context(), linked, string(s.store))
	check(t, err)
	check(t, s.Revert(t.Context(), before, after, nil))
	same(t, "content", sh(t, linked, "cat b"), "precious")
	same(t, "tree", take(t, s), before)
}

func TestTakesAtOnceWithTheStoreInTheTree(t *testing.T) {
	repo := newRepo(t, "touch a")
	want := take(t, open(t, repo))
	s, err := OpenSnapshots(t.Context(), repo, repo+"/store")
	check(t, err)
	var taking sync.WaitGroup
	for range 4 {
		taking.Go(func() {
			if got, err := s.Take(t.Context()); err != nil || got.Tree != want {
				t.Errorf("got %q, %v, want %q", got.Tree, err, want)
			}
		})
	}
	taking.Wait()
}

func TestTakeRefusesATreePastTheLimit(t *testing.T) {
	repo := newRepo(t, fmt.Sprintf("for i in $(seq %d); do dd if=/dev/null of=$i bs=1 seek=%d; done", maxBytes/workspace.MaxFileSize+1, workspace.MaxFileSize))
	if _, err := open(t, repo).Take(t.Context()); err == nil || !strings.Contains(model.AsError(err).Hint, ".gitignore") {
		t.Errorf("got %v", err)
	}
}

// BenchmarkTake uses 50,000 committed files of about 2 KB, in 500 folders.
func BenchmarkTake(b *testing.B) {
	repo := newRepo(b, "seq 500 | xargs mkdir; git config gc.auto 0")
	for i := range 50_000 {
		var content strings.Builder
		for line := range 80 {
			fmt.Fprintf(&content, "var name%d = %d\n", line, i*7919+line*104729)
		}
		check(b, os.WriteFile(fmt.Sprintf("%s/%d/%d.go", repo, 1+i%500, i), []byte(content.String()), 0o644))
	}
	sh(b, repo, "git -c core.bigFileThreshold=1 add -A; commit; git repack -qd")
	b.Run("git status", func(b *testing.B) {
		for b.Loop() {
			sh(b, repo, "git status")
		}
	})
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			take(b, open(b, repo))
		}
	})
	for _, later := range []struct{ name, file string }{{"unchanged", "%.0s../outside"}, {"one edit", "%.0s1/0.go"}, {"one new file", "1/new%s"}} {
		b.Run(later.name, func(b *testing.B) {
			s, edits := open(b, repo), 0
			take(b, s)
			for b.Loop() {
				edits++
				check(b, os.WriteFile(filepath.Join(repo, fmt.Sprintf(later.file, fmt.Sprint(edits))), fmt.Append(nil, edits), 0o644))
				take(b, s)
			}
		})
	}
}
