package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// collect deletes what is from before a time, as retention will once that is long enough ago.
func (m machine) collect(before time.Time) {
	m.Helper()
	response := m.request(http.MethodPost, "/v1/garbage/collect", fmt.Sprintf(`{"before":%q}`, before.Format(time.RFC3339Nano)))
	defer response.Body.Close()
	m.same(response.StatusCode, http.StatusOK)
}

func (m machine) bytesOf(part string) int64 {
	return m.json("gc", "--dry-run").Get(fmt.Sprintf("disk.#(name==%q).bytes", part)).Int()
}

// afterAMoment returns a time that the log, which counts in milliseconds, tells from all before it and all after it.
func afterAMoment() time.Time {
	time.Sleep(2 * time.Millisecond)
	defer time.Sleep(2 * time.Millisecond)
	return time.Now()
}

func TestALongLivedSessionLosesOnlyWhatIsOld(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.git("init", "-q")
	m.put("note", "attached")
	m.run("run", "--session", "s", "--attach", "../note", "sh head -c 2000000 /dev/urandom >data")
	m.run("run", "--session", "s", "sh echo two >data")
	m.run("run", "text a one-shot turn")
	cutoff := afterAMoment()
	m.run("run", "--session", "s", "sh echo three >data")
	if m.bytesOf("snapshots") < 2_000_000 || m.bytesOf("attachments") == 0 {
		t.Fatal("the old files are not counted:", m.run("gc", "--dry-run"))
	}

	m.collect(cutoff)
	if m.bytesOf("snapshots") > 200_000 || m.bytesOf("attachments") > 0 {
		t.Error("the old files are still there:", m.run("gc", "--dry-run"))
	}
	m.same(m.json("session", "list").Get("#.name").Raw, `["s"]`)
	m.check(0, "session search urandom", "No transcript has that")
	m.check(4, "session diff s --turn 1", "no .*turn 1")
	m.check(0, "session diff s", `(?m)^\+three`, "Not all can be shown: the snapshots up to turn 2 were old")
	m.check(2, "session rewind s --to 0", "were old, and have been deleted")

	m.run("session", "undo", "s", "--yes")
	m.same(m.content("w/data"), "two\n")
	m.collect(afterAMoment())
	m.check(4, "session undo s --yes", "were old, and have been deleted")
	m.run("run", "--session", "s", "sh echo four >data")
	m.check(0, "session diff s --turn 4", `(?m)^-two`)
}

func TestGCShowsFirstAndKeepsWorkThatIsNowhereElse(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.git("init", "-q")
	m.git("commit", "-q", "--allow-empty", "-m", "first")
	m.run("run", "--worktree", "sh echo precious >draft")
	m.run("run", "burst 100000")
	m.run("run", "--detach", "--session", "asks", `perm {"toolCallId":"t","kind":"execute","rawInput":{"command":"make"}}`)
	card := m.nextApproval()
	afterAMoment()

	m.check(0, "gc", "Nothing is from before", "freed")
	m.check(2, "gc --older-than 0", "more than 0")
	m.check(0, "doctor", "disk: .*transcripts and audit log .*acpbot gc")
	m.check(0, "gc --older-than 1ms --dry-run", "2 closed sessions", `\d+ events of transcripts`, "2 changes")
	m.check(2, "gc --older-than 1ms", "2 closed sessions", "add --yes")
	m.same(m.json("session", "list").Get("#").Int(), int64(3))

	if freed := m.json("gc", "--older-than", "1ms", "--yes").Get("freed_bytes").Int(); freed < 600_000 {
		t.Errorf("freed only %d bytes", freed)
	}
	m.same(m.json("session", "list").Get("#.name").Raw, `["asks"]`)
	drafts, _ := filepath.Glob(m.dir + "/worktrees/*/draft")
	m.same(len(drafts), 1)
	m.run("approve", card)
	m.run("session", "wait", "asks")
	m.same(m.json("audit").Get("#.decision").Raw, `["allow"]`)
}

func TestOldScratchFoldersGoUnlessTheirSessionIsUp(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.run("run", "--session", "up", "text hi")
	for _, name := range []string{"tmp/up/f", "tmp/old/f", "caches/old/a/f", "caches/used/a/f", "outside/f"} {
		m.put(name, "x")
	}
	if err := os.MkdirAll(m.dir+"/files", 0o700); err != nil || os.Symlink(m.dir+"/outside", m.dir+"/files/link") != nil {
		t.Fatal(err)
	}
	cutoff := time.Now()
	for info, _ := os.Stat(m.dir + "/caches/used/a/f"); !info.ModTime().After(cutoff); info, _ = os.Stat(m.dir + "/caches/used/a/f") {
		m.put("caches/used/a/f", "y")
	}

	m.collect(cutoff)
	for name, stays := range map[string]bool{"tmp/up/f": true, "tmp/old": false, "caches/old": false, "caches/used/a/f": true, "outside/f": true} {
		if _, err := os.Stat(filepath.Join(m.dir, name)); (err == nil) != stays {
			t.Errorf("%s: %v", name, err)
		}
	}
}
