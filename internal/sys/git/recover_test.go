package git

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"acpbot/internal/model"
)

// killedRevert leaves a work tree and its store as a revert does that is killed after some of its steps. It reports false if there are fewer.
func killedRevert(t *testing.T, s *Snapshots, before, after string, steps int) bool {
	t.Helper()
	d, err := s.compare(t.Context(), before, after, nil)
	check(t, err)
	root, err := os.OpenRoot(s.root)
	check(t, err)
	defer root.Close()
	check(t, s.store.save(revertFile, revertRecord{Before: before, After: after, Stage: ".acpbot-stage", Begun: true}))
	r := newReversal(root, d, ".acpbot-stage")
	check(t, s.stage(t.Context(), r, nil))
	check(t, r.apply())
	for _, undo := range slices.Backward(r.undo[min(steps, len(r.undo)):]) {
		check(t, undo())
	}
	return steps <= len(r.undo)
}

func TestARevertThatIsKilledAtAnyStepIsFinished(t *testing.T) {
	for steps, more := 0, true; more; steps++ {
		repo := newRepo(t, "echo 1 >edited; echo 1 >file; mkdir -p folder gone/deep; echo 1 >folder/a; echo 1 >gone/deep/a")
		want := picture(t, repo)
		s, before, after := turn(t, repo, "echo 2 >edited; rm -r file folder gone; mkdir -p file new/deep; echo 2 | tee file/a folder new/deep/a")
		more = killedRevert(t, s, before, after, steps)
		same(t, "tree", take(t, s), before)
		same(t, fmt.Sprint("after ", steps, " steps"), picture(t, repo), want)
	}
}

func TestFinishingARevertSparesLaterEdits(t *testing.T) {
	repo := newRepo(t, "echo 1 | tee a b c d")
	s, before, after := turn(t, repo, "echo 2 | tee a b c d new")
	killedRevert(t, s, before, after, 2) // a and b are set aside
	sh(t, repo, "echo mine | tee a c new")
	take(t, s)
	same(t, "files", sh(t, repo, "ls -A | xargs; cat a b c d new | xargs"), ".git a b c d new\nmine 1 mine 1 mine")
}

func TestAStoreIsRepairedAfterAPowerCut(t *testing.T) {
	for _, damage := range []string{": >cache", "echo garbage >cache", "printf x | dd of=cache bs=1 seek=600 conv=notrunc", ": >HEAD", ": >config", ": >info/attributes",
		"for f in cache notes/* objects/*/*; do rm -f $f; : >$f; done"} {
		t.Run(damage, func(t *testing.T) {
			repo := newRepo(t, "echo 1 >a")
			s := open(t, repo)
			take(t, s)
			sh(t, string(s.store), damage)
			s, err := OpenSnapshots(t.Context(), repo, string(s.store))
			check(t, err)
			before := take(t, s)
			sh(t, repo, "echo 2 >a")
			check(t, s.Revert(t.Context(), before, take(t, s), nil))
			same(t, "content", sh(t, repo, "cat a"), "1")
		})
	}
}

func TestNothingGoesThatADamagedSnapshotCannotBringBack(t *testing.T) {
	repo := newRepo(t, "touch a")
	s, before, after := turn(t, repo, "echo work >new")
	blob := formatSHA1.idOf(kindBlob, []byte("work\n")).hex()
	check(t, os.Remove(s.store.path("objects", blob[:2], blob[2:])))
	if err := s.Revert(t.Context(), before, after, nil); !model.HasCode(err, model.CodeStorage) {
		t.Errorf("got %v", err)
	}
	same(t, "content", sh(t, repo, "cat new"), "work")
}

// A hard link stands in for a second spelling, which only a file system that ignores letter case has.
func TestRevertOfARenameToAnotherSpellingOfTheSameFile(t *testing.T) {
	repo := newRepo(t, "echo 1 >readme")
	s, before, after := turn(t, repo, "mv readme README")
	sh(t, repo, "test -e readme || ln README readme")
	root, err := os.OpenRoot(repo)
	check(t, err)
	defer root.Close()
	d, err := s.compare(t.Context(), before, after, nil)
	check(t, err)
	same(t, "conflicts", conflicts(root, d.to), nil)
}

// This means most where TMPDIR ignores letter case, as on macOS.
func TestRevertOfARenameThatChangesOnlyCase(t *testing.T) {
	repo := newRepo(t, "mkdir src; echo 1 >src/a; echo 1 >readme")
	s, before, after := turn(t, repo, "mv readme x; mv x README; mv src x; mv x Src")
	check(t, s.Revert(t.Context(), before, after, nil))
	same(t, "names", sh(t, repo, "ls | xargs; cat readme src/a | xargs"), "readme src\n1 1")
}

func TestPrivatePathsAreNeitherRecordedNorReverted(t *testing.T) {
	repo := newRepo(t, "mkdir -p share/state; echo 1 | tee a share/state/db")
	old, before, after := turn(t, repo, "echo 2 | tee a share/state/db") // as format 1 took them
	s, err := OpenSnapshots(t.Context(), repo, string(old.store), filepath.Join(repo, "share/state"), filepath.Dir(repo))
	check(t, err)
	same(t, "recorded", sh(t, string(s.store), "git ls-tree -r --name-only "+take(t, s)), "a")
	check(t, s.Revert(t.Context(), before, after, nil))
	same(t, "contents", sh(t, repo, "cat a share/state/db"), "1\n2")
}
