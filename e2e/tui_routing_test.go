package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTypingInTheTUILeavesACardWaiting(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.run("run", "--detach", "--session", "s", askSteps("make clean"))
	d := m.openTUI()
	d.shows(`\$ make clean`)
	d.does("\x12", `a allow once[^\n]*esc later[^\n]*host`)
	d.does("please add a test\r", "queued please add a test")
	d.does("also this\r\x1b[200~a\ny\x1b[201~\r", `queued also this.*and 1 more`)
	m.check(0, "approvals list", "make clean")

	m.run("permissions", "set", "deny-all", "--session", "s")
	d.shows(`was denied by mode:deny-all \(.*the mode is deny-all`)
}

func TestTheTUIOpensOnItsOwnFolder(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.put("other/w/file", "")
	m.run("run", "--session", "w", "--cwd", "../other/w", "text elsewhere")
	d := m.openTUI()
	d.shows("Sessions.*Write a prompt below")
	d.does("text first\rtext second\r", "w-2  idle.*  first.*  second")
	d.press("\x11")
	d.exits(0)
	m.check(0, "session show w-2", "directory +"+m.dir+"/w\n")

	m.run("run", "--session", "newest", "--cwd", "../other/w", "text elsewhere")
	d = m.openTUI()
	d.shows("w-2  idle.*  first")
	if log := m.run("session", "log", "w"); strings.Contains(log, "first") {
		t.Error(log)
	}
}

func TestAPromptWaitsForTheSessionThatIsStarting(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.run("run", "--session", "old", "text before")
	m.put("setup", "== session/new\nuntil go\n"+`error {"code":-32603,"message":"out of luck"}`)
	d := m.openTUI()
	d.shows("old  idle")
	d.does("\x0e", "❯ mock")
	d.does("\r", "New session: directory")
	d.does("\r", "New session: name")
	d.does("new\rtext one\rtext two\x14", "new  starting.*queued text one.*queued text two")
	d.does("\x10permissions\r", "new is still starting")
	d.does("\x11", "You would lose 2 prompts")
	d.does("n", "a prompt waits until it is up") // a key that came later would dismiss the error
	m.put("go", "")
	d.shows(`new  failed.*out of luck.*│ text one *│\n│ text two`)

	if err := os.Remove(filepath.Join(m.dir, "go")); err != nil {
		t.Fatal(err)
	}
	m.put("setup", "== session/new\nuntil go\n"+`result {"sessionId":"s1"}`)
	d.does("\r", "new  starting.*queued text one")
	d.does("\x13old\r", "old  idle")
	m.put("go", "")
	d.shows(`old  idle.*new +unread`)
	d.does("\x13new\r", "new  idle.*onetwo")
	if log := m.run("session", "log", "old"); strings.Contains(log, "text one") {
		t.Error(log)
	}
}

func TestAPromptJustBeforeQuittingArrives(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	d := m.openTUI()
	d.shows("Write a prompt below")
	d.press("text last words\r\x11")
	d.exits(0)
	m.run("session", "wait", "w")
	m.check(0, "session log w", "> text last words")
}
