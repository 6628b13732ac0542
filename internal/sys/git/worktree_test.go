package git

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

func TestAddWorktree(t *testing.T) {
	repo := newRepo(t, "mkdir sub; echo 1 >sub/a")
	refused := func(path, branch string, code model.Code, says string) {
		t.Helper()
		_, _, err := planAndCreate(t.Context(), repo, repo+path, branch, User{})
		if e := model.AsError(err); e == nil || e.Code != code || !strings.Contains(e.Message, says) || e.Hint == "" {
			t.Errorf("%s on %q: got %#v", path, branch, e)
		}
	}
	refused("-w", "side", model.CodeUsage, "no commit")
	base := sh(t, repo, "commit; echo 2 >sub/a; git rev-parse HEAD")
	refused("-w", "main", model.CodeConflict, "already has a branch")
	refused("/sub", "side", model.CodeConflict, "already exists")
	refused("-w", "-f", model.CodeUsage, "name of a branch")
	refused("-w", "a b", model.CodeUsage, "name of a branch")

	w, _, err := planAndCreate(t.Context(), repo+"/sub", repo+"-w/deep", "acpbot/side", User{})
	check(t, err)
	same(t, "worktree", w, Worktree{Repo: repo, Path: repo + "-w/deep", Branch: "acpbot/side", Base: base})
	same(t, "checkout", sh(t, w.Path, "cat sub/a; git status --short --branch"), "1\n## acpbot/side")
	same(t, "main checkout", sh(t, repo, "git status --short --branch"), "## main\n M sub/a")
}

func TestAddWorktreeThatFailsLeavesNothing(t *testing.T) {
	repo := newRepo(t, "echo 1 >a; commit; rm -f .git/objects/$(git rev-parse HEAD:a | sed 's|..|&/|')")
	if _, _, err := planAndCreate(t.Context(), repo, repo+"-w", "side", User{}); err == nil || workspace.Exists(repo+"-w") {
		t.Errorf("got %v", err)
	}
	same(t, "branches", sh(t, repo, "git branch"), "* main")
}

func TestRemoveWorktree(t *testing.T) {
	for work, why := range map[string]string{
		"true": "",
		"touch b; commit; git -C ../repo merge -q side":                                                     "",
		"git checkout -qb other; touch b; commit":                                                           "",
		"touch b; commit; touch c; git add c; git commit -q --amend -m again; git -C ../repo merge -q side": "",
		"touch b; commit; git branch acpbot/sibling":                                                        "not merged",
		"git checkout -q --detach; touch b; commit; git checkout -q side":                                   "not merged",
		"touch b; commit; git update-ref refs/worktree/mine HEAD; git reset -q --hard HEAD~":                "not merged",
		"git -C ../repo reset -q --hard HEAD~":                                                              "not merged",
		"touch b; commit":                                                                                   "not merged",
		"git checkout -q --detach; touch b; commit":                                                         "not merged",
		"touch b; commit; git checkout -q HEAD~":                                                            "not merged",
		"echo 2 >a":                                                                                         `"a"`,
		"git config status.showUntrackedFiles no; touch b":                                                  `"b"`,
		"touch b.log": `"b.log"`,
		"git update-index --assume-unchanged a; echo 2 >a": `"a"`,
		"git update-index --skip-worktree a; echo 2 >a":    `"a"`,
		"touch module/work":      `"module"`,
		"git worktree lock $PWD": "locked",
		"rm .git":                "git says",
		"rm -r ../side":          "is gone",
	} {
		t.Run(work, func(t *testing.T) {
			repo := newRepo(t, "echo 1 >a; echo '*.log' >.gitignore; commit; mkdir module; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),module; commit")
			w, _, err := planAndCreate(t.Context(), repo, repo+"/../side", "side", User{})
			check(t, err)
			sh(t, w.Path, work)
			was := picture(t, repo+"/..")
			kept := w.Remove(t.Context(), User{}, nil)
			if why == "" {
				same(t, "kept", kept+w.Remove(t.Context(), User{}, nil), "")
				same(t, "left", sh(t, repo, "git branch --list side; ls .."), "repo")
				return
			}
			if !strings.Contains(kept, why) || !strings.Contains(kept, "branch side") {
				t.Errorf("got %q, want it to say %q", kept, why)
			}
			same(t, "files", picture(t, repo+"/.."), was)
		})
	}
}

func TestWorktreesThatHoldEachOthersCommitsAreNotBothRemoved(t *testing.T) {
	for name, branches := range map[string][2]string{"siblings": {"acpbot/a", "acpbot/b"}, "child and parent": {"acpbot/a.kid", "acpbot/a"}} {
		for _, link := range []string{"merges", "begins from"} {
			t.Run(name+" "+link, func(t *testing.T) {
				repo := newRepo(t, "touch a; commit")
				first := addWorktree(t, repo, branches[0])
				commit := sh(t, first.Path, "touch work; commit; git rev-parse HEAD")
				from := map[string]string{"merges": repo, "begins from": first.Path}[link]
				second := addWorktree(t, from, branches[1])
				second.Repo = repo
				sh(t, second.Path, "git merge -q "+first.Branch)

				var closing sync.WaitGroup
				closing.Go(func() { first.Remove(t.Context(), User{}, nil) })
				closing.Go(func() { second.Remove(t.Context(), User{}, nil) })
				closing.Wait()
				if sh(t, repo, "git branch --contains "+commit) == "" {
					t.Error("no branch holds the commit")
				}
			})
		}
	}
}

func addWorktree(t *testing.T, repo, branch string) Worktree {
	t.Helper()
	w, lacks, err := planAndCreate(t.Context(), repo, os.Getenv("HOME")+"/trees/"+branch, branch, User{})
	check(t, err)
	same(t, "lacks", lacks, nil)
	return w
}

const rot13 = `git config filter.rot.clean 'tr a-z n-za-m'; git config filter.rot.smudge 'tr a-z n-za-m'
	echo 'secret filter=rot' >.gitattributes; echo hello >secret; commit
`

const withSubmodules = `git config --global protocol.file.allow always
	git init -q ../deep; (cd ../deep; echo hello >secret; commit)
	git init -q ../lib; (cd ../lib; git submodule -q add $HOME/deep; commit)
	git submodule -q add $HOME/lib; git submodule -q update --init --recursive; commit
	rm -rf ../lib ../deep; ln -s lib/deep/secret; commit
`

func TestAWorktreeIsAWorkingCheckout(t *testing.T) {
	for name, c := range map[string]struct{ needs, setup string }{
		"the repository's filter": {"git", rot13},
		"a global filter":         {"git", strings.ReplaceAll(rot13, "git config", "git config --global")},
		"submodules":              {"git", withSubmodules},
		"sparse":                  {"git", "mkdir in out; touch in/a out/a; echo hello >secret; commit; git sparse-checkout set in"},
		"Git LFS":                 {"git-lfs", "git lfs install --local; git lfs track secret; echo hello >secret; commit"},
		"git-crypt":               {"git-crypt", "git-crypt init; echo 'secret filter=git-crypt' >.gitattributes; echo hello >secret; commit"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath(c.needs); err != nil {
				t.Skip(err)
			}
			repo := newRepo(t, c.setup)
			w := addWorktree(t, repo, "side")
			same(t, "content and status", sh(t, w.Path, "cat secret; git status --short --ignored"), "hello")
			same(t, "files", sh(t, w.Path, "ls -R"), sh(t, repo, "ls -R"))
			same(t, "kept", w.Remove(t.Context(), User{}, nil), "")
			same(t, "the user's checkout", sh(t, repo, "cat secret; touch secret; git status --short"), "hello")
		})
	}
}

func TestAFilterGetsTheUsersEnvironment(t *testing.T) {
	repo := newRepo(t, rot13+`git config filter.rot.smudge 'tr a-z $KEY'`)
	user := User{Env: []string{"PATH=" + os.Getenv("PATH"), "KEY=n-za-m", "GIT_DIR=/nowhere", "GIT_INDEX_FILE=/nowhere"}}
	w, _, err := planAndCreate(t.Context(), repo, repo+"-w", "side", user)
	check(t, err)
	same(t, "content", sh(t, w.Path, "cat secret"), "hello")
}

func TestWhatAWorktreeLacksIsNamed(t *testing.T) {
	for setup, says := range map[string]string{
		rot13 + "git config --remove-section filter.rot":                       `filter "rot"`,
		rot13 + "git config filter.rot.smudge no-such-program":                 "smudge filter rot failed",
		withSubmodules + "git submodule -q deinit -f lib":                      "submodule lib is empty",
		"touch a; commit; mkdir -p .git/hooks; touch .git/hooks/post-checkout": "post-checkout was not run",
	} {
		repo := newRepo(t, setup)
		_, lacks, err := planAndCreate(t.Context(), repo, repo+"-w", "side", User{})
		if said := fmt.Sprint(lacks, err); !strings.Contains(said, says) || workspace.Exists(repo+"-w") != (err == nil) {
			t.Errorf("got %s, want it to say %q", said, says)
		}
	}
}

func TestWorkInASubmoduleKeepsTheWorktree(t *testing.T) {
	for work, why := range map[string]string{
		"touch lib/deep/new": `"new"`,
		"(cd lib; touch new; commit); commit; git branch merged": "not merged",
	} {
		w := addWorktree(t, newRepo(t, withSubmodules), "side")
		sh(t, w.Path, work)
		was := picture(t, w.Path)
		if kept := w.Remove(t.Context(), User{}, nil); !strings.Contains(kept, why) {
			t.Errorf("%s: got %q", work, kept)
		}
		same(t, "files", picture(t, w.Path), was)
	}
}

func planAndCreate(ctx context.Context, dir, path, branch string, user User) (w Worktree, lacks []string, err error) {
	if w, err = PlanWorktree(ctx, dir, "HEAD", path, branch); err == nil {
		lacks, err = w.Create(ctx, user)
	}
	return w, lacks, err
}

func TestWhatAKilledCreateLeftIsClearedUnlessItHoldsWork(t *testing.T) {
	const added = "git worktree add -q --no-checkout -b side ../w"
	for left, goes := range map[string]bool{
		"true": true, "git branch side": true, added: true, added + "; git worktree lock ../w; echo 1 >../w/a": true,
		added + "; rm ../w/.git": true, added + "; git -C ../w reset -q --hard": true,
		added + "; git -C ../w reset -q --hard; echo mine >../w/a": false,
		"git branch side $(git commit-tree -m mine -p @ @^{tree})": false,
	} {
		repo := newRepo(t, "echo 1 >a; commit")
		w, err := PlanWorktree(t.Context(), repo, "HEAD", repo+"/../w", "side")
		check(t, err)
		sh(t, repo, left)
		w.ClearUnfinished(t.Context(), User{})
		if _, _, err := planAndCreate(t.Context(), repo, w.Path, "side", User{}); (err == nil) != goes {
			t.Errorf("after %s: %v", left, err)
		}
	}
}
