package e2e

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// display is the TUI on an emulated terminal. Its screen's mutex guards both the emulator and the raw output.
type display struct {
	*screen
	terminal *vt.Emulator
}

func (m machine) openTUI(env ...string) display {
	m.Helper()
	return m.openTUIWith(nil, env...)
}

func (m machine) openTUIWith(args []string, env ...string) display {
	m.Helper()
	const width, height = 120, 36
	d := display{&screen{machine: m, cmd: m.command(args...)}, vt.NewEmulator(width, height)}
	d.cmd.Env = append(append(env, m.env...), "TERM=xterm-256color")
	var err error
	if d.keyboard, err = pty.StartWithSize(d.cmd, &pty.Winsize{Cols: width, Rows: height}); err != nil {
		m.Fatal(err)
	}
	var copying sync.WaitGroup
	copying.Go(func() { _, _ = io.Copy(io.Discard, d.terminal) }) // its replies to queries
	copying.Go(func() {
		_, _ = io.Copy(d, d.keyboard)
		d.terminal.InputPipe().(io.Closer).Close()
	})
	m.Cleanup(func() {
		_ = d.cmd.Wait()
		copying.Wait()
		d.keyboard.Close()
	})
	return d
}

func (d display) Write(p []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.unread.Write(p)
	return d.terminal.Write(p)
}

// shows waits for a pattern to be on screen, and returns its last group.
func (d display) shows(pattern string) string {
	d.Helper()
	re := regexp.MustCompile("(?s)" + pattern)
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		d.mu.Lock()
		text := d.terminal.String()
		d.mu.Unlock()
		if groups := re.FindStringSubmatch(text); groups != nil {
			return groups[len(groups)-1]
		}
		if time.Now().After(deadline) {
			d.Fatalf("never saw %q in:\n%s", pattern, text)
		}
	}
}

// does presses keys, and waits for what they lead to.
func (d display) does(keys, pattern string) {
	d.Helper()
	d.press(keys)
	d.shows(pattern)
}

// The keys ↓ and ctrl+y.
const down, yes = "\x1b[B", "\x19"

// answers gives the card the keyboard, and presses keys once they count.
func (d display) answers(keys string) {
	d.Helper()
	d.does("\x12", `a allow once[^\n]*esc later[^\n]*host`)
	d.press(keys)
}

func (m machine) holds(output, want string) {
	m.Helper()
	if !regexp.MustCompile(want).MatchString(output) {
		m.Errorf("no %q in:\n%s", want, output)
	}
}

func (m machine) write(name, content string) {
	m.Helper()
	if err := os.WriteFile(filepath.Join(m.dir, name), []byte(content), 0o644); err != nil {
		m.Fatal(err)
	}
}

const agentWithChoices = `== session/new
result {"sessionId":"s1","modes":{"currentModeId":"default","availableModes":[{"id":"default"},{"id":"yolo"}]},` +
	`"configOptions":[{"id":"model","category":"model","currentValue":"large","options":[{"value":"large"},{"value":"small"}]}]}
== session/set_mode
result {}
== session/set_config_option
result {"configOptions":[{"id":"model","category":"model","currentValue":"small","options":[{"value":"large"},{"value":"small"}]}]}`

func TestBareAcpbotPrintsHelpWithoutATerminal(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.holds(m.run(), "Usage:")
	for arg, want := range map[string]string{"tui": "needs a terminal", "sesion": "unknown command"} {
		output, _ := m.command(arg).CombinedOutput()
		m.holds(string(output), want)
	}
}

func TestTUIMirrorsApprovalsFromAnywhere(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	d := m.openTUI()
	d.shows("Write a prompt below, and mock starts")
	var script strings.Builder
	for _, name := range []string{"one", "two", "three"} {
		script.WriteString(`call terminal/create {"command":"touch ` + name + `"}` + "\n")
	}
	m.run("run", "--detach", "--session", "far", script.String())

	d.shows(`\$ touch one.*session +far.*ctrl\+r then a allow once`)
	d.expect("acpbot: 1 waiting")
	d.does("\x13far\r", "far  1 waiting")
	d.answers("s")
	d.shows(`\$ touch two`)
	id := m.json("approvals", "list").Get("0.id").Str // a screen that is half drawn still has the last card's
	d.shows(id + " ─╯")
	m.run("approve", id)
	d.shows(`was allowed by cli:.*\$ touch three.*a allow once`)
	d.answers("dnot now\r")
	d.shows("denied execute touch three .*not now")
	m.holds(m.run("audit"), `(?s)tui:.*touch one.*cli:.*touch two.*tui:.*touch three`)

	d.does("\tR", "touch one.* in far")
	d.does(down+"\r", "Forget this rule")
	d.does(yes, "q quit")
	d.does("l", "Audit log.*touch three.*touch two.*touch one")
	d.press("\x03")
	d.exits(0)
}

func TestTUIRunsASessionAndOutlivesItsHost(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.write("setup", agentWithChoices)
	m.write("w/notes.txt", "")
	d := m.openTUI("NO_COLOR=1")
	d.shows("Write a prompt below")
	d.does("text **see** @not", "❯ notes.txt")
	d.does("\t\r", `idle · mock.* see @notes.txt.*─╯\n +approve-reads[^\n]*large`)
	d.does("\x10model\r", "❯ large")
	d.does("small\r", `─╯\n +approve-reads[^\n]*small`)
	d.does("\x10permissions\r", "❯ approve-reads")
	d.does("deny\r", "─╯\n +deny-all")

	m.run("host", "stop")
	d.shows("no host; waiting")
	m.run("run", "--session", "w", "text back-again")
	d.shows("see @notes.txt.*  back-again.*● host")

	d.does("until never\r", "running · mock")
	d.does("text later\r", `running \+1.*queued text later`)
	d.press("\x11")
	d.exits(0)
	m.holds(m.run("session", "list"), "running")
	d.mu.Lock()
	defer d.mu.Unlock()
	if colour := regexp.MustCompile(`\x1b\[(\d+;)*[349]\d(;\d+)*m`).FindString(d.unread.String()); colour != "" {
		t.Errorf("with NO_COLOR it wrote %q", colour)
	}
}

func TestTUIManagesTurnsAndSessions(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.write("setup", agentWithChoices)
	d := m.openTUI()
	d.shows("Write a prompt below")
	d.does("\x0e", "❯ mock")
	d.does("\r", "New session: directory")
	d.does("\r", "New session: name")
	d.does("job\r", "job  idle.*\n *╭─+╮\n│ Write to mock")

	d.does("text one\nawait session/cancel\r", "job  running.*  one")
	d.does("text dropped\r", `running \+1.*queued text dropped`)
	d.does("\x10queue\r", "❯ text dropped")
	d.does("\r", "job  running ·")
	d.does("text new-course\x14", "new-course.*new-course")
	m.run("session", "wait", "job")
	d.shows("job  idle")
	d.does("text two\nawait session/cancel\r", "job  running.*  two")
	d.does("\tc", "Cancel the turn")
	d.does(yes, "job  idle")

	d.does("o", "default.*yolo")
	d.does("yolo"+down+"\r", "all the same.*approve-edits")
	d.does(yes, "large · yolo")
	d.does("x", "Close job")
	d.does(yes, "job  closed")
	d.does("r", "job is resumed")
	d.does("w", "current")
	d.does("~"+down+"\r", "mock now works in")
	d.does("A", "built in")
	d.does("demo"+down+"\r", "demo now works in")
}
