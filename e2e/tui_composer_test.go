package e2e

import (
	"encoding/base64"
	"regexp"
	"testing"
)

func pasted(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

func TestTUIOffersACommandsOutputToTheAgent(t *testing.T) {
	t.Parallel()
	m := withWorktree(t)
	d := m.openTUIWith([]string{"tui", "--session", "s"})
	d.shows("s  idle")
	d.does("!cat a.txt; exit 3\r", `\$ cat a.txt; exit 3 ─+ exit 3 ─╮\n│ agent`)
	d.does(yes, `\[output 1: \d lines\]`)
	d.does("why?\r", `heard: agent.*heard: +why\?`)
	m.check(0, "audit", "tui:.*cat a.txt")

	d.does("!expr 6 \\* 7; until test -e ../../go; do sleep 0.1; done; expr 7 \\* 8; sleep 600\r", `│ 42 .*stop it`)
	m.put("go", "")
	d.shows(`│ 42 +│\n│ 56 .*stop it`)
	d.does(escKey, "ctrl\\+p menu")
}

func TestTUIAttachesEditsAndCompletes(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.put("w/.github/ci.yml", "")
	m.put("w/notes.txt", "")
	m.put("my trace.txt", "")
	m.put("editor", "#!/bin/sh\nprintf ' and more\\r\\n' >> \"$2\"\n")
	m.git("init", "-q")
	m.git("add", ".")
	d := m.openTUI("EDITOR=" + m.dir + "/editor --wait")
	d.shows("Write a prompt below")

	d.does("text see @ci", `❯ \.github/ci.yml`)
	d.does("\t"+pasted("'"+m.dir+"/my trace.txt' "), "1 attachment: my trace.txt")
	d.does("\x18", "Attach a file.*notes.txt")
	d.does("notes\r", "2 attachments")
	d.does("\x07", "ci.yml +and more")
	d.does("\r", "w  idle.*  see @.github/ci.yml +and more")
	m.holds(m.content("received.log"), `session/prompt.*trace\.txt.*notes\.txt`)
}

func TestTUICopiesABlockOfCode(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.run("run", "--session", "s", "text \"Try:\\n\\n```sh\\nmake check\\n```\"")
	d := m.openTUI()
	d.shows("  Try:")
	d.does("\x1by", "❯ reply.*└ sh")
	d.does(down+"\r", "Sent 1 line")
	d.expect(regexp.QuoteMeta("\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte("make check"))))
}
