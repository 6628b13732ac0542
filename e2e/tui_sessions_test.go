package e2e

import "testing"

func TestTUIRingsForAFinishedSessionUntilItIsRead(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.run("run", "--session", "here", "text ready")
	m.run("run", "--session", "away", "--detach", "until go\ntext marmalade")
	d := m.openTUIWith([]string{"tui", "--session", "HERE"})
	d.shows("here  idle.*away +running") // only what ends after it was seen at work is news
	m.put("go", "")
	d.expect("\a\x1b]9;acpbot: away finished")
	d.shows(`away +unread.*here +idle.*1 unread`)

	d.does("\x13marmalade\x06", "Found, newest first.*away")
	d.does("\r", "away  idle.*▌● away +idle")
	m.same(m.json("session", "show", "away").Get("unread").Bool(), false)

	d.does("\x13\x05", "Title of away")
	d.does("\x15Breakfast\r", "── Breakfast ─")
	d.does("\x13here\x18", `Remove here\?`)
	d.does(yes, "Removed here")
	m.check(4, "session show here")
	d.does("\x1bh", "no phone is paired")
}

func TestTUIRefusesASessionThatIsNotThere(t *testing.T) {
	t.Parallel()
	s := newMachine(t).onTerminal("tui", "--session", "none")
	s.expect("none")
	s.exits(4)
}

func TestTUIChangesTheModeAndTheAgentsSwitches(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	const fast = `"configOptions":[{"id":"fast","name":"Fast","type":"boolean","currentValue":`
	m.put("setup", "== session/new\n"+`result {"sessionId":"s1",`+fast+"false}]}\n== session/set_config_option\nresult {"+fast+"true}]}")
	m.run("run", "--session", "s", "text ready")
	d := m.openTUI()
	d.shows("s  idle")

	d.does("\x1b[Z"+`call fs/write_text_file {"path":"`+m.dir+`/w/x","content":"unasked"}`+"\r", "─╯\n +approve-edits")
	m.awaitFile("w/x", "unasked")
	m.run("session", "wait", "s")

	d.does("\x10settings\r", "Settings of mock.*❯ Fast")
	d.does("\r", "╭─ Fast")
	d.press("\x1b[A\r")
	m.awaitFile("received.log", `"configId":"fast","type":"boolean","value":true`)
}
