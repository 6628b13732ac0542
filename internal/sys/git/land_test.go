package git

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

const threeFiles = "seq 20 >a; echo b >b; echo c >c; echo '*.log\nout/' >.gitignore; commit\n"

// withWork makes a repository with a worktree, and runs a script in each.
func withWork(t *testing.T, first, inWorktree, inCheckout string) Worktree {
	t.Helper()
	repo := newRepo(t, threeFiles+first)
	w, _, err := planAndCreate(t.Context(), repo, repo+"/../side", "acpbot/side", User{})
	check(t, err)
	sh(t, w.Path, inWorktree)
	sh(t, repo, inCheckout)
	return w
}

func planCommit(t *testing.T, w Worktree, user User) (*Pending, error) {
	t.Helper()
	work, err := w.Open(t.Context(), user, nil)
	check(t, err)
	return work.PlanCommit(t.Context(), "the rest")
}

func land(t *testing.T, w Worktree, user User) (*Landing, error) {
	t.Helper()
	pending, err := planCommit(t, w, user)
	if err != nil {
		return nil, err
	}
	landing, err := pending.PlanMerge(t.Context(), "main")
	if err != nil {
		return nil, err
	}
	return landing, landing.Land(t.Context())
}

// state sums up a checkout's files, index and refs.
func state(t *testing.T, dir string) string {
	t.Helper()
	return sh(t, dir, "git for-each-ref; git ls-files -s; find . -name .git -prune -o -type f -exec cksum {} + | sort")
}

func refused(t *testing.T, err error, says string) {
	t.Helper()
	if e := model.AsError(err); e == nil || !strings.Contains(e.Message, says) || e.Hint == "" {
		t.Errorf("want %q, got %#v", says, e)
	}
}

// eachGit also runs a test with a git that says it is too old for `merge-tree --write-tree`, and lacks it.
func eachGit(t *testing.T, test func(*testing.T)) {
	t.Helper()
	t.Run("new git", test)
	t.Run("old git", func(t *testing.T) {
		git, err := exec.LookPath("git")
		check(t, err)
		dir := t.TempDir()
		script := "#!/bin/sh\ncase $1 in version) echo git version 2.32.0;; merge-tree) exit 129;; *) exec " + git + " \"$@\";; esac\n"
		check(t, os.WriteFile(dir+"/git", []byte(script), 0o755))
		t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
		test(t)
	})
}

func TestMergeIntoAMovedBaseKeepsUncommittedWork(t *testing.T) {
	eachGit(t, func(t *testing.T) {
		t.Helper()
		w := withWork(t, "git config branch.main.mergeOptions --squash; git config merge.autoStash true",
			"git mv a moved; commit; sed -i.log s/^1$/one/ moved; echo new >'n e w'",
			"sed -i.log s/^20$/twenty/ a; commit; echo staged >b; git add b; echo unstaged >>b; rm c; echo mine >u")
		landing, err := land(t, w, User{})
		check(t, err)
		same(t, "preview", []any{landing.FastForward, landing.Total(), pathsOf(landing.Files)}, []any{false, 2, []string{"a", "moved", "n e w"}})
		same(t, "merged", sh(t, w.Repo, "sed -n '1p;$p' moved; cat 'n e w'; git rev-parse HEAD"), "one\ntwenty\nnew\n"+landing.Commit)
		same(t, "own work", sh(t, w.Repo, "git status --short; git show :b; cat b u"), "MM b\n D c\n?? u\nstaged\nstaged\nunstaged\nmine")
		same(t, "worktree", sh(t, w.Path, "git status --short"), "")

		again, err := land(t, w, User{})
		check(t, err)
		same(t, "again", []any{again.Total(), again.Merged}, []any{0, false})
	})
}

func TestMergeFindsTheBaseWhereverItIs(t *testing.T) {
	for name, c := range map[string]struct{ script, files string }{
		"nowhere":   {"git switch -qc other", ""},
		"detached":  {"git switch -q --detach", ""},
		"elsewhere": {"git switch -qc other; git worktree add -q ../third main", "/../third"},
	} {
		t.Run(name, func(t *testing.T) {
			w := withWork(t, "", "echo 2 >b", c.script)
			landing, err := land(t, w, User{})
			check(t, err)
			same(t, "fast-forward", landing.FastForward, true)
			same(t, "main, and the user's file", sh(t, w.Repo, "git show main:b; cat b; git status --short"), "2\nb")
			if c.files != "" {
				same(t, "its checkout", sh(t, w.Repo+c.files, "cat b; git status --short"), "2")
			}
		})
	}
}

func TestRefusedMergeChangesNothing(t *testing.T) {
	const diverge = "git switch -qc x; echo x >c; commit; git switch -q main; echo y >c; commit; "
	for name, c := range map[string]struct{ work, user, says string }{
		"edited":          {"echo 2 >b", "echo mine >b", "uncommitted work"},
		"staged":          {"echo 2 >b", "echo mine >b; git add b; echo b >b", "uncommitted work"},
		"deleted":         {"echo 2 >b", "rm b", "uncommitted work"},
		"untracked":       {"echo 2 >n", "echo mine >n", "uncommitted work"},
		"ignored":         {"echo 2 >x.log; git add -f x.log", "echo mine >x.log", ": x.log"},
		"ignored folder":  {"mkdir out; echo 2 >out/x; git add -f out", "mkdir out; echo mine >out/x", ": out/x"},
		"file for folder": {"echo 2 >out", "mkdir out; echo mine >out/x", ": out/"},
		"folder for file": {"mkdir n; echo 2 >n/x", "echo mine >n", ": n"},
		"merging":         {"echo 2 >b", diverge + "! git merge x", "merge is under way"},
		"rebasing":        {"echo 2 >b", diverge + "! git rebase x", "rebase of main"},
		"base deleted":    {"echo 2 >b", "git branch -m other", `no branch "main"`},
		"base replaced":   {"echo 2 >b", "git switch -q --orphan new; touch z; commit; git branch -M main", "no commit in common"},
		"no identity":     {"echo 2 >b", "git config --global --unset user.email; git config user.useConfigOnly true", "who you are"},
		"unresolved":      {"echo 2 >b; commit; git -C ../repo rm -q b; git -C ../repo commit -qm x; ! git merge main", "", "unresolved conflicts"},
	} {
		t.Run(name, func(t *testing.T) {
			w := withWork(t, "", c.work, c.user)
			before := state(t, w.Repo) + state(t, w.Path)
			_, err := land(t, w, User{})
			refused(t, err, c.says)
			same(t, "state", state(t, w.Repo)+state(t, w.Path), before)
		})
	}
}

func TestConflictIsNamedAndCanBeResolved(t *testing.T) {
	eachGit(t, func(t *testing.T) {
		t.Helper()
		w := withWork(t, "", "echo theirs >b; rm c; touch n", "echo ours >b; echo ours >c; commit")
		before := state(t, w.Repo) + state(t, w.Path)
		landing, err := land(t, w, User{})
		refused(t, err, "conflict with main: b, c")
		same(t, "conflicts", landing.Conflicts, []string{"b", "c"})
		same(t, "state", state(t, w.Repo)+state(t, w.Path), before)

		sh(t, w.Path, "commit; git merge main || true; echo both >b; git add b c") // resolved, and not committed
		_, err = land(t, w, User{})
		check(t, err)
		same(t, "merged", sh(t, w.Repo, "cat b; git status --short"), "both")
		same(t, "kept", w.Remove(t.Context(), User{}, nil), "")
	})
}

func TestFileMadeAfterThePlanIsNotOverwritten(t *testing.T) {
	w := withWork(t, "", "echo 2 >x.log; git add -f x.log", "")
	pending, err := planCommit(t, w, User{})
	check(t, err)
	landing, err := pending.PlanMerge(t.Context(), "main")
	check(t, err)
	sh(t, w.Repo, "echo mine >x.log")
	refused(t, landing.Land(t.Context()), "main was not moved")
	same(t, "file", sh(t, w.Repo, "cat x.log; git rev-parse main"), "mine\n"+w.Base)
}

func TestCommitTakesAllButNewSecretsAndRepositories(t *testing.T) {
	w := withWork(t, "echo 1 >known.pem; mkdir d; touch d/f; commit", `echo 2 >known.pem; echo k >.env; echo k >id_rsa; git add id_rsa; touch .env.example
		git init -q nested; rm b; mkdir b; touch b/in ':(x)' -- -f; rm -r d; ln -s b d; chmod +x c; git rm -q --cached a`, "")
	pending, err := planCommit(t, w, User{})
	check(t, err)
	same(t, "left out", pending.LeftOut, []string{"id_rsa", ".env", "nested/"})
	_, err = pending.Commit(t.Context())
	check(t, err)
	same(t, "files", pathsOf(pending.Files), []string{"-f", ".env.example", ":(x)", "b", "b/in", "c", "d", "d/f", "known.pem"})
	same(t, "left", sh(t, w.Path, "git status --short; git log -1 --format='%an %s'"), "?? .env\n?? id_rsa\n?? nested/\ntest the rest")
}

func TestSecretInTheHistoryIsNamed(t *testing.T) {
	landing, err := land(t, withWork(t, "", "echo k >.env; commit; git rm -q .env; touch n; commit", ""), User{})
	check(t, err)
	same(t, "notes", landing.Notes, []string{"the commits add files that may hold secrets: .env"})
}

func TestLandingRunsNoCodeOfAConfinedAgent(t *testing.T) {
	const plant = `mkdir -p hooks; for f in run hooks/pre-commit hooks/post-merge hooks/reference-transaction hooks/post-index-change; do
		printf '#!/bin/sh\ntouch "$HOME/ran"; cat\n' >$f; chmod +x $f; done; `
	for name, c := range map[string]struct{ attributes, config, says string }{
		"hooks":        {"", "core.hooksPath hooks", ""},
		"filter":       {"a filter=x", "filter.x.clean ./run", `filter "x"`},
		"known filter": {"a filter=x", "filter.x.clean 'tr x y'", ""},
		"merge driver": {"a merge=x", "merge.x.driver ./run", "conflict with main: a"},
	} {
		t.Run(name, func(t *testing.T) {
			w := withWork(t, plant+"echo '"+c.attributes+"' >.gitattributes; commit", "echo end >>a",
				"sed -i.log s/^1$/one/ a; commit; git config --global "+c.config)
			confined := User{OnlyKnown: true}
			if _, err := land(t, w, confined); c.says == "" {
				check(t, err)
			} else {
				refused(t, err, c.says)
			}
			same(t, "removed", w.Remove(t.Context(), confined, nil) == "", c.says == "")
			same(t, "ran", workspace.Exists(os.Getenv("HOME")+"/ran"), false)
		})
	}
}

func TestLFSFilesLandAndArePushed(t *testing.T) {
	if _, err := exec.LookPath("git-lfs"); err != nil {
		t.Skip("git-lfs is not installed")
	}
	w := withWork(t, `git lfs install; git lfs track '*.bin'; commit; git init -q --bare ../remote; git remote add origin "file://$HOME/remote"
		git push -q origin main; mkdir ../bin; printf '#!/bin/sh\necho https://example.com/1\n' >../bin/gh; chmod +x ../bin/gh`, "echo big >x.bin", "")
	home := os.Getenv("HOME")
	user := User{OnlyKnown: true, Env: []string{"HOME=" + home, "PATH=" + home + "/bin:" + os.Getenv("PATH")}}
	pending, err := planCommit(t, w, user)
	check(t, err)
	proposal, err := pending.PlanPull(t.Context(), "main", "title", false)
	check(t, err)
	check(t, proposal.Open(t.Context()))
	same(t, "pushed", sh(t, home, "find remote/lfs/objects -type f -exec cat {} +"), "big")

	_, err = land(t, w, user)
	check(t, err)
	same(t, "landed", sh(t, w.Repo, "cat x.bin; git show main:x.bin | tail -n 1"), "big\nsize 4")
}

func TestIncludeCopiesOnlyIgnoredFilesOfTheCheckout(t *testing.T) {
	w := withWork(t, "ln -s . conf; commit", "", `mkdir out ../outside; echo s >../outside/s; ln -s ../../outside out/dir; ln -s ../../outside/s out/file
		rm conf; mkdir conf; touch conf/k.log; echo 1 >x.log; chmod 600 x.log; touch ':y.log' no.log out/own untracked; ln -s ../x.log out/near
		printf '\357\273\277*.log\r\n# note\r\n!no.log\r\nuntracked\r\nout/\r' >.worktreeinclude`)
	provided, lacks, err := w.Include(t.Context(), []string{w.Repo + "/out/own"})
	check(t, err)
	same(t, "copied", sh(t, w.Path, "git ls-files --others; cat out/near; ls -l x.log | cut -c1-10"), ":y.log\nout/near\nx.log\n1\n-rw-------")
	same(t, "lacks", lacks, []string{".worktreeinclude names these, but they were not copied (a link leads elsewhere): conf/k.log, out/dir, out/file"})

	sh(t, w.Path, "echo 2 >x.log")
	same(t, "a changed copy keeps it", strings.Contains(w.Remove(t.Context(), User{}, provided), `"x.log"`), true)
	sh(t, w.Path, "echo 1 >x.log; touch out/new")
	same(t, "so does a new file", strings.Contains(w.Remove(t.Context(), User{}, provided), `"out/"`), true)
	sh(t, w.Path, "rm out/new")
	same(t, "kept", w.Remove(t.Context(), User{}, provided), "")
}

func TestIncludeLimits(t *testing.T) {
	w := withWork(t, "", "", "echo '*.log' >.worktreeinclude; touch big.log small.log")
	check(t, os.Truncate(w.Repo+"/big.log", maxIncludedBytes+1))
	provided, lacks, err := w.Include(t.Context(), nil)
	check(t, err)
	same(t, "copied", len(provided), 1)
	same(t, "lacks", lacks, []string{fmt.Sprintf(".worktreeinclude names these, but they were not copied (%v): big.log", errTooMuch)})
}

func TestWhatIsInASubmoduleIsNamed(t *testing.T) {
	w := withWork(t, `git init -q ../lib; git -C ../lib commit -q --allow-empty -m lib; git -c protocol.file.allow=always submodule -q add ../lib; commit`,
		"touch n; commit; touch lib/draft x.log; git update-index --assume-unchanged b", "")
	work, err := w.Open(t.Context(), User{}, nil)
	check(t, err)
	pending, err := work.PlanCommit(t.Context(), "the rest")
	check(t, err)
	same(t, "left out", pending.LeftOut, []string{"lib/"})
	plan, err := work.PlanDiscard(t.Context())
	check(t, err)
	same(t, "plan", []any{plan.Count(), []string(plan.Files)}, []any{1, []string{"b", "lib/", "x.log"}})
	check(t, work.Discard(t.Context()))
	same(t, "left", sh(t, w.Repo, "git branch; (git worktree list; git -C lib worktree list) | grep -c ."), "* main\n2")
}
