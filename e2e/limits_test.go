package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestTerminalAndRequestLimits(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	steps := "sh mkfifo pipe\n" + strings.Repeat(`call terminal/create {"command":"true"}`+"\n", 63) +
		`call terminal/create {"command":"cat pipe"}` + "\n" + `call terminal/create {"command":"echo too many"}` + "\n"
	for i := 1; i <= 257; i++ {
		steps += fmt.Sprintf(`send w%d terminal/wait_for_exit {"terminalId":"$TERM"}`+"\n", i)
	}
	m.put("steps", steps+"await w257\nsh echo > pipe\nawait w256\n")
	m.check(0, "run --permissions approve-all @steps",
		`"term-64"}\n.*64 terminals are open`, `w257: .*more than 256 requests`, `w256: {"exitCode":0`)
	// Nobody was asked about the terminal that could not be.
	m.same(m.json("audit", "--limit", "100").Get("#"), 64)
}

func TestHugeAndBinaryFilesAreRefusedOrSummedUp(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.put("w/zeros", strings.Repeat("\x00", 12<<20))
	m.holds(m.run("run", `call fs/read_text_file {"path":"$W/zeros"}`), "zeros is binary or too large to send")

	m.run("run", "--detach", `call fs/write_text_file {"path":"$W/zeros","content":"small"}`)
	card := m.run("approvals", "show", m.nextApproval())
	m.holds(card, `12582912 bytes of binary data`)
	m.same(len(card) < 2000, true)
}

func TestReasonLimit(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.run("run", "--detach", askSteps("make"))
	deny := "deny " + m.nextApproval() + " --reason " + strings.Repeat("x", 10_000)
	m.check(2, deny+"x", "longer than 10000 bytes")
	m.check(0, deny)
}

func TestReplyLimit(t *testing.T) {
	p := inTopic(t, "", "")
	for _, parts := range []int{4, 5} {
		p.put("steps", fmt.Sprintf("text %q", strings.Repeat(strings.Repeat(fmt.Sprint(parts), 3800)+"\n\n", parts)))
		p.Say(p.topic, "@steps")
		p.expect(fmt.Sprintf("^%d{1000}", parts))
	}
	p.expect("reply.md$")
	p.must(p.count("^4{1000}") == 4 && p.count("^5{1000}") == 1, "four parts are four messages, and five are one with a file")
}

func TestLogLimit(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.run("audit")
	for _, size := range []int{5 << 20, 5<<20 + 1} {
		m.run("host", "stop")
		m.put("state/host.log", strings.Repeat("x", size))
		m.run("audit")
		if old := len(m.content("state/host.log.old")); (old == size) != (size > 5<<20) || (len(m.content("state/host.log")) < size) != (old == size) {
			t.Errorf("a log of %d bytes left an old one of %d", size, old)
		}
	}
}

func TestAuditRowsInTheTUI(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	var steps strings.Builder
	for i := 1; i <= 501; i++ {
		fmt.Fprintf(&steps, `call terminal/create {"command":"touch row-%d."}`+"\n", i)
	}
	m.put("steps", steps.String())
	m.check(5, "run --session s --permissions deny-all @steps")
	d := m.openTUI()
	d.shows(`row-501\.`)
	d.does("\tl", `Audit log.*row-501\.`)
	d.press("\x1b[F")
	m.same(d.shows(`Audit log.*row-3\..*row-(\d)\.`), "2")
	d.press("\x03")
	d.exits(0)
}
