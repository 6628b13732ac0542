package git

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"acpbot/internal/model"
)

// manyFiles commits more files than a snapshot would simply copy.
const manyFiles = "mkdir d; for i in $(seq 150); do echo text $i >d/$i; done; commit"

// ownObjects counts the objects that a store has copies of.
func ownObjects(t *testing.T, s *Snapshots) string {
	t.Helper()
	return sh(t, string(s.store), `git count-objects -v | awk '$1 == "count:" || $1 == "in-pack:" { n += $2 } END { print n }'`)
}

func modified(t *testing.T, dir string) map[string]time.Time {
	t.Helper()
	times := map[string]time.Time{}
	check(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		times[path] = info.ModTime()
		return err
	}))
	return times
}

func TestBorrowedObjectsOutliveTheRepository(t *testing.T) {
	for name, setup := range map[string]string{
		"packed": manyFiles + "; git gc -q",
		"loose":  manyFiles,
		"sha256": "rm -rf .git; git init -q --object-format=sha256; " + manyFiles + "; git gc -q",
	} {
		for loss, script := range map[string]string{
			"gc":      "git rm -qr d; echo new >new; git add new; git commit -q --amend -m other; git reflog expire --expire=now --all; git gc -q --prune=now",
			"removal": "rm -rf .git d",
		} {
			t.Run(name+" "+loss, func(t *testing.T) {
				repo := newRepo(t, setup)
				want, s := picture(t, repo+"/d"), open(t, repo)
				before := take(t, s)
				same(t, "objects copied", ownObjects(t, s), "0")

				sh(t, repo, script)
				after := take(t, s)
				check(t, s.Retain(t.Context(), []string{before}))
				check(t, s.Revert(t.Context(), before, after, nil))
				same(t, "files", picture(t, repo+"/d"), want)
			})
		}
	}
}

func TestBorrowingChangesNothingInTheRepository(t *testing.T) {
	repo := newRepo(t, manyFiles+"; git gc -q; find .git -exec touch -t 200101010000 {} +")
	content, times := picture(t, repo+"/.git"), modified(t, repo+"/.git")
	s, before, after := turn(t, repo, "cp d/1 d/2; rm d/3")
	changed(t, s, before, after)
	_, err := s.Combine(t.Context(), []Step{{Before: before, After: after}})
	check(t, err)
	check(t, s.Revert(t.Context(), before, after, nil))
	changed(t, s, after, take(t, s))

	sh(t, repo, "mv d ../d")
	changed(t, s, before, take(t, s)) // which makes trees that the repository has too
	check(t, s.Retain(t.Context(), nil))
	same(t, "content", picture(t, repo+"/.git"), content)
	same(t, "times", modified(t, repo+"/.git"), times)
}

func TestWhatIsBorrowedIsTheFileNotItsFilteredForm(t *testing.T) {
	repo := newRepo(t, `echo '* text=auto' >.gitattributes; printf 'one\r\n' >crlf; `+manyFiles+"; git gc -q")
	s, before, after := turn(t, repo, "rm crlf")
	check(t, s.Revert(t.Context(), before, after, nil))
	same(t, "content", picture(t, repo)["crlf"], "-rw-r--r-- one\r\n")
}

func TestAStoreThatCannotBorrowCopies(t *testing.T) {
	repo := newRepo(t, manyFiles+"; git gc -q")
	s := open(t, repo)
	sh(t, string(s.store), "rm config HEAD; git init -q --bare --template= --object-format=sha256") // as in format 1
	before := take(t, s)
	same(t, "objects copied", ownObjects(t, s), "152")
	sh(t, repo, "rm -rf .git d")
	check(t, s.Revert(t.Context(), before, take(t, s), nil))
	same(t, "content", sh(t, repo, "cat d/150"), "text 150")
}

func TestDamageToABorrowedFileIsNeverRestored(t *testing.T) {
	repo := newRepo(t, manyFiles)
	s, before, after := turn(t, repo, "echo changed >d/1")
	sh(t, repo, `file() { echo .git/objects/$(git rev-parse HEAD:$1 | sed 's|..|&/|'); }; chmod u+w $(file d/1); cat $(file d/2) >$(file d/1)`)
	if err := s.Revert(t.Context(), before, after, nil); !model.HasCode(err, model.CodeStorage) {
		t.Errorf("got %v", err)
	}
	same(t, "content", sh(t, repo, "cat d/1"), "changed")
}

func TestRetainFreesWhatOnlyDroppedSnapshotsHeld(t *testing.T) {
	repo := newRepo(t, manyFiles+"; head -c 200000 /dev/urandom >big; commit; git rm -q big; commit; git gc -q")
	s := open(t, repo)
	trees := []string{take(t, s)}
	for i := range 4 {
		sh(t, repo, fmt.Sprintf("echo version %d >d/1", i))
		trees = append(trees, take(t, s))
	}
	sh(t, repo, "echo other >other; git add other; git commit -qm other; git gc -q --prune=now")

	check(t, s.Retain(t.Context(), trees[2:3]))
	same(t, "a file and two trees for the kept one and for the latest", ownObjects(t, s), "6")
	same(t, "files that only the store has", sh(t, string(s.store), "find . -type f -links 1 -size +100k"), "")
	same(t, "kept", changed(t, s, trees[2], trees[4]), []string{"d/1"})
	if _, err := s.Diff(t.Context(), trees[1], trees[4], nil); !model.HasCode(err, model.CodeNotFound) {
		t.Errorf("a dropped snapshot: got %v", err)
	}

	sh(t, repo, "echo version 0 >d/1") // its content was dropped, and must be stored again
	again := take(t, s)
	sh(t, repo, "rm -r d")
	check(t, s.Revert(t.Context(), again, take(t, s), nil))
	same(t, "content", sh(t, repo, "cat d/1 d/2"), "version 0\ntext 2")
}

// settle takes snapshots until one has no need to ask git.
func settle(t *testing.T, s *Snapshots) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		take(t, s)
		if _, asked, err := s.survey(t.Context(), s.store.loadCache(), time.Now()); err == nil && !asked {
			return
		}
	}
	t.Fatal("git is always asked")
}

func TestTheCacheHidesNoChange(t *testing.T) {
	for _, script := range []string{
		"touch -r a ../time; echo 2 >a; touch -r ../time a",
		"chmod +x a",
		"mv a x; mv sub/b a; mv x sub/b",
		"touch sub/new.log sub/new",
		"echo loose >>.gitignore",
		"echo '!x.log' >>sub/.gitignore",
		"echo loose >>.git/info/exclude",
		"mkdir -p ~/.config/git; echo loose >~/.config/git/ignore",
		"echo loose >../named; git config --global core.excludesFile ~/named",
		"printf '[core]\nexcludesFile = ~/listed\n' >>../included",
		"git add -f sub/x.log",
		"git init -q sub",
		"git branch other",
		"git commit -q --allow-empty -m more",
		"git checkout -q --detach",
		"touch .git/MERGE_HEAD",
		"touch .git/hooks/pre-commit",
	} {
		t.Run(script, func(t *testing.T) {
			repo := newRepo(t, `mkdir -p sub .git/info .git/hooks; echo '*.log' >.gitignore; echo 1 >a; echo 3 >sub/b; touch sub/.gitignore; commit
				touch loose sub/x.log ../included; echo loose >../listed; git config include.path ~/included`)
			s := open(t, repo)
			settle(t, s)
			sh(t, repo, script)
			got, err := s.Take(t.Context())
			check(t, err)
			want, err := open(t, repo).Take(t.Context())
			check(t, err)
			same(t, "tree", got.Tree, want.Tree)
			same(t, "omitted", got.inventory.omitted, want.inventory.omitted)
			same(t, "git's state", got.repository.differences(want.repository), nil)
		})
	}
}

func TestTreesAreTheOnesThatGitMakes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	repo := newRepo(t, "")
	s := open(t, repo)
	for range 30 {
		for range 5 {
			parts := make([]string, 1+random.IntN(3))
			for i := range parts {
				parts[i] = []string{"a", "a.b", "a-", "a0", "é"}[random.IntN(5)]
			}
			name := filepath.Join(repo, filepath.Join(parts...))
			_ = os.RemoveAll(name)
			if os.MkdirAll(filepath.Dir(name), 0o755) == nil && random.IntN(4) > 0 {
				check(t, os.WriteFile(name, []byte(strings.Repeat("x", random.IntN(5000))), 0o644|fs.FileMode(random.IntN(2))<<6)) //nolint:gosec // a few small numbers
			}
		}
		tree := take(t, s)
		same(t, "tree", tree, sh(t, repo, "git add -A; git write-tree"))
		sh(t, string(s.store), "git rev-list --objects "+tree) // which fails if any is missing
	}
}

func TestAFileThatIsBeingWrittenIsStoredWhole(t *testing.T) {
	repo := newRepo(t, "mkdir a; echo 1 | tee a/grows a/goes a/stays")
	s := open(t, repo)
	top, err := newScan(repo, time.Now(), nil).run(t.Context())
	check(t, err)
	sh(t, repo, "echo 2 >>a/grows; rm a/goes")
	check(t, recording{store: s.store, root: repo, known: cache{Format: formatSHA1}, top: top}.run(t.Context()))
	same(t, "tree", top.id.hex(), sh(t, repo, "git add -A; git write-tree"))
	same(t, "content", sh(t, string(s.store), "git cat-file blob "+top.id.hex()+":a/grows"), "1\n2")
}
