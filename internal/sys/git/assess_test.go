package git

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"acpbot/internal/sys/workspace"
)

// ignoredFiles is a repository with something of each kind that a snapshot leaves out.
var ignoredFiles = fmt.Sprintf(`printf 'data/\n.env\n*.log\nbuild/\n' >.gitignore; echo one >a; echo one >b; commit
	mkdir data build; echo rows >data/x; echo more >data/y; echo KEY=1 >.env; echo old >app.log; echo object >build/o
	echo report >../outside; dd if=/dev/null of=big bs=1 seek=%d; git init -q in; (cd in; echo nested >n; commit)
`, workspace.MaxFileSize+1)

func assessTurn(t *testing.T, repo, script string) (s *Snapshots, before, after Snapshot, assessment Assessment) {
	t.Helper()
	s = open(t, repo)
	take(t, s) // by the next one, the files that were just made are older than a tick of the file system's clock
	before, err := s.Take(t.Context())
	check(t, err)
	sh(t, repo, script)
	after, err = s.Take(t.Context())
	check(t, err)
	assessment, err = s.Assess(t.Context(), before, after)
	check(t, err)
	return s, before, after, assessment
}

func TestWhatMayBeTheOnlyCopyIsKept(t *testing.T) {
	for script, want := range map[string]string{
		"mv data datasets":                       "datasets/x datasets/y",
		"mv data/x x":                            "x",
		"mv data/x x; echo edited >>x":           "x",
		"cp -r data copy; rm -r data":            "copy/x copy/y",
		"tar czf data.tgz data; rm -r data":      "data.tgz",
		"gzip app.log":                           "app.log.gz",
		"mv .env a":                              "a",
		"cat .env >a; rm .env":                   "a",
		"cat .env >>a; echo KEY=2 >.env":         "a",
		"cp .env env.txt; echo KEY=2 >.env":      "env.txt",
		"mv in/n n":                              "n",
		"head -c 10 big >start; rm big":          "start",
		"mv ../outside .":                        "outside",
		"mv ../outside a":                        "a",
		"cp -r build out; rm -r build":           "out/o",
		"rm a; mv data a":                        "a/x a/y",
		"touch made":                             "",
		"echo new >made; echo line >>app.log":    "",
		"echo new >made; echo two >app.log":      "",
		"echo new >made; rm -r build":            "",
		"echo new >made; mv data/x data/z":       "",
		"echo two >a; rm app.log":                "",
		"mv a renamed; echo edited >>renamed":    "",
		"cp -p a copy":                           "",
		"chmod +x a":                             "",
		"echo new >made; cp .env env.copy":       "",
		"echo new >made; git -C in status >made": "",
	} {
		t.Run(script, func(t *testing.T) {
			repo := newRepo(t, ignoredFiles)
			s, before, after, assessment := assessTurn(t, repo, script+"; echo two >b")
			same(t, "kept", strings.Join(assessment.Keep, " "), want)

			kept := sh(t, repo, "cksum /dev/null "+want)
			check(t, s.Revert(t.Context(), before.Tree, after.Tree, assessment.Keep))
			same(t, "kept files", sh(t, repo, "cksum /dev/null "+want), kept)
			same(t, "the rest", sh(t, repo, "cat b; test ! -e made"), "one")
		})
	}
}

func TestPoppedStashIsKept(t *testing.T) {
	repo := newRepo(t, "echo one >a; echo one >b; commit; echo mine >a; echo mine >new; git stash -qu")
	_, _, _, assessment := assessTurn(t, repo, "git stash pop -q; echo two >b")
	same(t, "kept", assessment.Keep, []string{"a", "new"})
}

func TestARecalledSnapshotStillKeepsWhatWasMoved(t *testing.T) {
	s, before, after, _ := assessTurn(t, newRepo(t, ignoredFiles), "tar czf data.tgz data; rm -r data; echo two >a")
	recalled, err := s.Recall(before.Tree, time.Time{})
	check(t, err)
	assessment, err := s.Assess(t.Context(), recalled, Snapshot{Tree: after.Tree})
	check(t, err)
	same(t, "kept", assessment.Keep, []string{"data.tgz"})
}

func TestWhatARevertLeavesIsSaid(t *testing.T) {
	for script, want := range map[string]string{
		"git status; git -C in status; cat .env; touch a":          "",
		"git worktree add -q ../side; cd ../side; touch c; commit": "",
		"echo x >>.env":                          "it changed files that snapshots leave out: .env",
		"touch build/new":                        "it changed files that snapshots leave out: build/",
		"rm -r data":                             "it removed or moved files that snapshots leave out: data/",
		"echo x >>big":                           "it changed files that snapshots leave out: big",
		"git -C in commit -q --allow-empty -m x": "it changed files that snapshots leave out: in/",
		"git commit -q --allow-empty -m x":       "it moved git's branch main from HASH to HASH, as a commit or a reset does; `git reset HASH` moves it back",
		"git checkout -qb other":                 "it moved git's HEAD from branch main to branch other; it made git's branch other",
		"git checkout -q --detach":               "it moved git's HEAD from branch main to HASH",
		"git tag v1":                             "it made git's tag v1",
		"git branch -qD old":                     "it deleted git's branch old (it was at HASH)",
		"echo 2 >a; git stash -q":                "it added HASH to git's stash",
		"echo 2 >a; git add a":                   "it changed what is staged in git's index",
		"git bisect start":                       "it left a git bisect under way",
		"git config user.name other":             "it changed git's config or hooks",
		"rm -rf .git":                            "it removed git's own folder, .git",
	} {
		t.Run(script, func(t *testing.T) {
			_, _, _, assessment := assessTurn(t, newRepo(t, ignoredFiles+"git branch old"), script)
			said := regexp.MustCompile(`[0-9a-f]{10}`).ReplaceAllString(strings.Join(assessment.Unrestored, "; "), "HASH")
			same(t, "said", said, want)
		})
	}
}

func TestAFileWrittenRightAfterASnapshotIsNotTakenForAnOlderOne(t *testing.T) {
	repo := newRepo(t, "echo 0 >a")
	s := open(t, repo)
	for i := range 10 {
		settle(t, s) // so that the next takes less than a tick of the clock
		before, err := s.Take(t.Context())
		check(t, err)
		check(t, os.WriteFile(repo+"/a", fmt.Append(nil, i+1), 0o644))
		after, err := s.TakeLast(t.Context())
		check(t, err)
		assessment, err := s.Assess(t.Context(), before, after)
		check(t, err)
		same(t, "kept", assessment.Keep, nil)
	}
}
