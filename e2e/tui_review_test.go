package e2e

import (
	"strings"
	"testing"
)

// The keys →, esc and ctrl+d. Esc is spelled as in the kitty protocol, since a bare one joins the key that follows.
const rightKey, escKey, changesKey = "\x1b[C", "\x1b[27u", "\x04"

// reviewing opens the changes screen on a session whose first turn has changed a.txt, and whose second has made b.txt.
func reviewing(t *testing.T) display {
	t.Helper()
	m := withWorktree(t)
	m.run("run", "--session", "s", "sh echo extra > b.txt")
	d := m.openTUIWith([]string{"tui", "--session", "s"})
	d.shows("s  idle.*┃ sh echo extra") // the lists of turns come from the transcript
	d.does(changesKey, `Changes of s  the whole session · 2 files \+2 -1.*a.txt +\+1 -1.*1 - alpha.*1 \+ agent`)
	return d
}

func TestTUITakesWorkFromANewWorktreeToAMerge(t *testing.T) {
	t.Parallel()
	m := withWorktree(t)
	d := m.openTUI()
	d.shows("Write a prompt below")
	d.does("\x0e", "❯ mock")
	d.does("\r", "New session: directory")
	d.does("\r", "New session: name")
	d.does("job\t\x1b[Z\x1b[Z", `\[x\].*approve-edits`)
	d.does("\r", "job  idle.*acpbot/job.*─╯\n +approve-edits")
	d.does("sh echo one > new.txt\r", "sh echo one.*Write to mock")
	m.run("session", "wait", "job")

	d.does(changesKey, `new.txt \(new file\).*1 \+ one`)
	d.does("c", "Comment on new.txt:1")
	d.does("count higher\r", "1 comment.*┃ count higher")
	d.does("s", "Send 1 comment to job")
	d.does(yes, "heard: count higher.*Write to mock")
	m.run("session", "wait", "job")
	m.check(0, "session log job", `heard: new.txt:1`, `heard: > \+one`)

	d.does(changesKey, `1 \+ one`)
	d.does("m", `Merge 1 commit into main\?.*1 \+ one`)
	m.same(m.content("w/new.txt"), "")
	d.does(yes, "Merged 1 commit into main")
	m.same(m.content("w/new.txt"), "one\n")
}

func TestTUIRevertsAFileAndRewinds(t *testing.T) {
	t.Parallel()
	d := reviewing(t)
	d.does("t", "Show the changes of")
	d.does("turn 2\r", `turn 2 · 1 file.*1 \+ extra`)
	d.does("t", "Show the changes of")
	d.does("whole\r", "the whole session · 2 files")

	d.does(rightKey+"r", `Revert b.txt\?`)
	d.does(yes, "the whole session · 1 file.*Reverted b.txt")
	d.same(d.content("worktrees/s/b.txt")+d.content("worktrees/s/a.txt"), "agent\n")
	d.does("u", `Revert .*\?.*taken back:.*1 - extra`)
	d.does(yes, "the whole session · 2 files.*Reverted")
	d.same(d.content("worktrees/s/b.txt"), "extra\n")

	d.does("w", "Rewind the files")
	d.does("the start\r", `Rewind s\?.*taken back:.*1 \+ agent`)
	d.does(yes, "Rewound")
	d.same(d.content("worktrees/s/b.txt")+d.content("worktrees/s/a.txt"), "alpha\n")
}

func TestTUIMergesOnlyWhatItShowed(t *testing.T) {
	t.Parallel()
	d := reviewing(t)
	d.does("m", `Merge 1 commit into main\?`)
	d.put("worktrees/s/a.txt", "changed since")
	d.does(yes, "has changed since the preview")
	d.same(d.content("w/a.txt"), "alpha\n")
}

func TestTUICommitsAndDiscards(t *testing.T) {
	t.Parallel()
	d := reviewing(t)
	d.does("C", "Commit all that is uncommitted on acpbot/s")
	d.does("Add the extra"+yes, "Committed 2 files")
	d.does("X", `Discard acpbot/s for good\?.*Add the extra`)
	d.does(yes, "discarded acpbot/s")
	d.same(d.content("worktrees/s/a.txt")+d.content("w/a.txt"), "alpha\n")
	d.does(escKey, "s  closed")
}

func TestTUIOpensAPullRequest(t *testing.T) {
	t.Parallel()
	m := withWorktree(t)
	m.git("init", "-q", "--bare", "../remote")
	m.git("remote", "add", "origin", m.dir+"/remote")
	m.git("push", "-q", "origin", "main")
	m.put("stand-in/gh", "#!/bin/sh\ncase \"$*\" in *create*) echo https://example.com/pull/7;; *list*) echo '[]';; *) exit 1;; esac\n")
	m = m.with("PATH=" + m.dir + "/stand-in:" + bin + ":/usr/bin:/bin")

	d := m.openTUIWith([]string{"tui", "--session", "s"})
	d.shows("s  idle")
	d.does(changesKey, `1 \+ agent`)
	d.does("P", `Push, and open a pull request\?`)
	d.does(yes, "Opened the pull request https://example.com/pull/7")
	m.same(strings.TrimSpace(m.content("remote/refs/heads/acpbot/s")), strings.TrimSpace(m.content("w/.git/refs/heads/acpbot/s")))
}
