package e2e

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"acpbot/internal/model"
)

func needFullSandbox(t *testing.T) {
	t.Helper()
	if support().Best != model.ConfinedFully {
		t.Skip(support().Why)
	}
}

// leavesACard returns steps that start a download from a server of the test's own, and end the turn once w/go exists.
func (m machine) leavesACard() string {
	m.Helper()
	needFullSandbox(m.T)
	if _, err := exec.LookPath("curl"); err != nil {
		m.Skip(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("page")) }))
	m.Cleanup(server.Close)
	return "sh (curl -sS -o new " + server.URL + " && mv new fetched) </dev/null >/dev/null 2>&1 &\nuntil $W/go\ntext went on\n"
}

func (m machine) awaitDownload() {
	m.Helper()
	m.holds(m.run("run", "--session", "fix", "until $W/fetched\nsh cat fetched"), "page")
}

func TestRunGivesUpItsQuestionAboutAHostWhenTheTurnEnds(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	s := m.onTerminal("run", "--session", "fix", "--permissions", "approve-sandboxed", m.leavesACard())
	s.expect(`(?s)mock wants to connect to a host.*localhost:\d+.*it is a server on this machine.*Allow\?`)
	m.put("w/go", "")
	id := s.expect(`(?s)went on.*A card still waits, for the connection to localhost:\d+: acpbot approve (\w+)`)
	s.exits(0)

	next := m.onTerminal("run", "--session", "fix", "until $W/fetched\ntext fetched")
	next.expect("A card still waits.*acpbot approve " + id)
	m.run("approve", id)
	if rest := next.expect("(?s)(.*)fetched"); strings.Contains(rest, "still waits") {
		t.Errorf("it was said again: %s", rest)
	}
	next.exits(0)
}

func TestAOneShotRunLeavesNoCardBehind(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	s := m.onTerminal("run", "--permissions", "approve-sandboxed", m.leavesACard())
	s.expect(`Allow\?`)
	m.put("w/go", "")
	s.expect("went on")
	s.exits(0)
	m.holds(m.run("approvals", "list", "--json"), `^\[\]`)
}

func TestTUIKeepsANetworkCardAfterItsTurn(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.run("run", "--detach", "--session", "fix", "--permissions", "approve-sandboxed", m.leavesACard())
	d := m.openTUI()
	d.shows(`wants to connect to a host.*host +localhost:\d+.*Queue a prompt.*approve-sandboxed, fully confined`)
	m.put("w/go", "")
	d.shows(`wants to connect to a host.*Write to mock`)
	d.answers("a")
	d.shows("allowed network localhost")
	m.awaitDownload()
}

func TestTelegramKeepsANetworkCardAfterItsTurn(t *testing.T) {
	needFullSandbox(t)
	p := inTopic(t, "", "")
	p.put("job", p.leavesACard())
	p.press(p.ask("/permissions", "approve-edits: edits and"), "approve-sandboxed", "mode is approve-sandboxed")
	card := p.ask("@job", `wants to connect to a host\nHost: localhost:\d+`)
	p.put("w/go", "")
	p.expect("went on")
	p.ask("/status", `(?s)Confinement: full.*1 approval waiting`)
	p.tap(card, "Approve")
	p.expectDeleted(card)
	p.must(!strings.Contains(card.Text, "Always would"), "the card repeats its buttons: %s", card.Text)
	p.press(p.expect(`^localhost:\d+ is allowed for the next turn`), "Have the agent try again", "is asked to try again")
	p.expect(`heard: I have now allowed connections to localhost:\d+`)
	p.awaitDownload()
}

func TestTelegramSaysThatACommandRunsOutside(t *testing.T) {
	needFullSandbox(t)
	p := inTopic(t, "", "")
	p.ask("/permissions approve sandboxed", "mode is approve-sandboxed")
	card := p.ask(askSteps("git push"), `(?s)wants to run a command outside the sandbox.*git push.*⚠️ .*your own access`)
	p.must(card.Buttons[0].Label == "Run outside", "%+v", card.Buttons)
	p.tap(card, "Deny")
	p.expect("^no$")
	p.check(0, "audit --kind execute", `deny +telegram:100 +execute \(outside\) +git push`)
}
