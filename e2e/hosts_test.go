package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"acpbot/internal/sys/proc"

	"github.com/tidwall/gjson"
)

func TestHostsApproveFromTheCLIThroughCutsAndCrashes(t *testing.T) {
	m, s := twoMachines(t, "")
	follower := m.spawn("events", "--follow", "--json")

	run := m.spawn("run", "--repo", "work", "--session", "fix", commandSteps("touch plain"))
	id := m.nextApproval()
	m.check(0, "approvals list --json", `"id":"\w+@studio","session":"fix@studio".*"cwd":"[^"]*/home/work".*"host":"studio"`)
	m.check(0, "approve "+strings.TrimSuffix(id, "@studio"), "allowed "+id)
	run.ends(0)
	if _, err := os.Stat(filepath.Join(s.dir, "home/work/plain")); err != nil {
		t.Fatal(err)
	}
	m.check(0, "audit --json", `"session":"fix@studio".*"by":"cli:`+proc.UserName()+`@laptop".*"approval":"`+id+`","host":"studio"`)

	run = m.spawn("run", "--session", "fix", "text before-the-cut\n"+askSteps("make")+"text after-the-cut")
	id = m.nextApproval()
	run.prints("Waiting for your answer")
	s.wire.set(severed)
	run.prints("host studio is down")
	follower.prints(`"type":"host_down"`)
	m.check(1, "approve "+id, "host studio is down")
	m.check(0, "run meanwhile", "heard: meanwhile")
	s.run("run", "--cwd", s.dir, "unseen")
	s.wire.set(carrying)
	run.prints("host studio is back")
	m.same(m.nextApproval(), id)
	m.run("approve", id)
	if output := run.ends(0); strings.Count(output, "before-the-cut") != 1 || strings.Count(output, "after-the-cut") != 1 {
		t.Error(output)
	}

	run = m.spawn("run", "--session", "fix", askSteps("make lost"))
	id = m.nextApproval()
	m.run("run", "--session", "fix", "--detach", askSteps("make queued"))
	s.crash()
	run.prints("host studio is down")
	s.run("audit") // starts it again
	run.ends(1)
	m.check(1, "approve "+id, "no longer waiting.*restart")
	m.check(0, "approve "+m.nextApproval(), "make queued")
	m.check(0, "session wait fix")

	s.run("session", "close", "fix")
	there, here := s.run("events", "--json"), m.run("events", "--json")
	follower.prints(`"seq":` + s.json("host", "status").Get("seq").Raw + `,[^\n]*"host":"studio"`)
	m.same(eventsOf(follower.content(follower.file), "studio"), eventsOf(there, ""))
	m.same(eventsOf(here, "studio"), eventsOf(there, ""))
	m.same(eventsOf(follower.content(follower.file), ""), eventsOf(here, ""))

	lines := strings.SplitAfter(here, "\n")
	for _, i := range []int{0, len(lines) / 2, len(lines) - 2} {
		m.same(m.run("events", "--json", "--after", gjson.Get(lines[i], "cursor").Str), strings.Join(lines[i+1:], ""))
	}
}

func TestHostsApproveFromTelegramThroughCutsAndCrashes(t *testing.T) {
	p := pairedPhone(t, "")
	s := newStudio(t, "")
	s.run("run", "--cwd", s.dir, "--session", "early", "--detach", askSteps("make early"))
	s.nextApproval()
	p.use(s) // while the bridge runs
	card := p.expectIn(anywhere, `(?s)early@studio.*make early`)
	p.tap(card, "Run")
	p.expectDeleted(card)
	s.check(0, "audit", `allow +telegram:\w+@laptop`)

	p.Say(0, "/new work fix")
	p.enter("fix@studio")
	remote := p.topic
	card = p.ask(commandSteps("touch plain")+"text reply-one", "touch plain")
	p.tap(card, "Run")
	p.expect("reply-one")

	card = p.ask(askSteps("make cut")+"text reply-two", "make cut")
	s.wire.set(silent)
	p.open("fix") // a local namesake, which waits for nothing
	p.ask("hello", "heard: hello")
	s.wire.set(severed)
	p.ask("/ping", "host studio is down")
	p.ask("/sessions", "(?s)demo/fix.*host studio is down")
	p.topic = remote
	p.ask("too-soon", "did not reach the agent: host studio is down")
	p.tap(card, "Run")
	p.expect("^[^:]*host studio is down")
	s.wire.set(carrying)
	p.tap(card, "Run")
	p.expect("reply-two")

	card = p.ask(askSteps("make lost"), "make lost")
	s.crash()
	s.run("audit")
	p.expectDeleted(card)
	p.restartBridge()
	p.tap(p.ask(askSteps("make again")+"text reply-three", "make again"), "Deny")
	p.expect("reply-three")
	for _, once := range []string{"reply-one", "reply-two", "reply-three", "wants to run(?s:.*)make cut", "wants to run(?s:.*)make early"} {
		p.must(p.count(once) == 1, "%q came %d times", once, p.count(once))
	}
	p.must(p.prompts("too-soon")+p.prompts("make") == 0, "the local agent got a remote session's prompt")

	s.put("home/work/sent.txt", "from afar")
	p.ask(`mcp acpbot/telegram_send_file {"path":"sent.txt"}`, "^sent.txt$")
	p.run("host", "rm", "studio")
	p.expect("host of fix@studio has been removed")
}

func TestHostsNames(t *testing.T) {
	m, s := twoMachines(t, "")
	m.run("run", "--repo", "work", "--session", "fix", "one")
	m.check(0, "session log FIX", "heard: one")
	m.check(0, "run --session fix --detach two", "session fix@studio")
	m.check(2, "run --session fix --cwd . x", "fix@local or fix@studio")
	m.check(4, "session show fix@stduio", `did you mean "studio"`)
	m.check(4, "run --session new@studio x", "host studio: there is no directory", "--repo or --cwd")
	m.check(0, "session new there@studio --cwd work", "there@studio: mock in .*/home/work")
	m.check(0, "session set there --cwd ~ --json", `"cwd":"[^"]*/home"`)
	m.check(4, "repo add no nowhere --host studio", "host studio: there is no directory .*/home/nowhere")
	m.check(0, "repo list", "work +~/work +studio")

	m.run("session", "new", "twin@studio", "--cwd", filepath.Join(m.dir, "w")) // the same path, on the other machine
	m.check(4, "session show", "no session works in this directory")

	s.wire.set(severed)
	m.check(1, "run --session fix x", "host studio is down")
	m.check(1, "run --repo work x", "host studio is down")
	m.check(0, "session list", "note: host studio is down", "no sessions")
	m.check(0, "host list", "studio +down")
	m.check(0, "run --session mine x", "note: host studio is down", "heard: x")
	m.check(0, "run --session fix@local x", "heard: x")
	m.check(2, "session show fix", "fix@local or fix@studio")
	m.check(1, "doctor", "failed +host studio: host studio is down")
	s.wire.set(carrying)
	m.check(2, "session cancel fix", "fix@local or fix@studio")
	m.check(0, "session show --json", `"name":"fix",`)
	m.same(m.json("session", "list").Get("#.name"), `["fix@studio","there@studio","twin@studio","mine","fix"]`)
	m.check(0, "host list", `studio +up +\S+ +[\d.]+ ms +wss://`)
	m.check(0, "__complete session log f", "fix@studio")

	m.check(0, "host rm studio", "repo work is on that host")
	m.check(1, "run --repo work x", `not under \[hosts\]`)
	m.same(m.content("state/hosts/studio/token"), "")
}

func TestHostsRunTheRestOfASessionsLifeThere(t *testing.T) {
	m, s := twoMachines(t, "")
	s.put("config.toml", s.content("config.toml")+"[repos]\nwork = { path = '~/work', write = ['.'] }\nfar = { path = '/', host = 'third' }\n")
	m.put("w/notes.txt", "uploaded words")
	m.run("run", "--repo", "work", "sh git init -q && git add . && git commit -qm first")
	m.run("run", "--repo", "work", "--session", "fix", "--attach", "notes.txt", "sh echo changed > README")
	if copies, _ := filepath.Glob(s.dir + "/files/fix/*/notes.txt"); len(copies) != 1 || s.content(strings.TrimPrefix(copies[0], s.dir)) != "uploaded words" {
		t.Errorf("the attachment is at %v", copies)
	}
	m.check(0, "session diff fix", `\+changed`)
	m.check(0, "session undo fix --yes", "reverted")

	m.check(0, "permissions check --repo work --write ~/work/a", "^ask")
	m.check(0, "permissions check --repo work --write ~/a", "^deny")
	m.check(0, "permissions set approve-all --session fix", "fix@studio is now approve-all")
	m.check(0, "permissions get", "approve-reads")
	rule := m.json("permissions", "rules", "add", "make", "--session", "fix").Get("id").Str
	m.check(0, "permissions rules list", rule+".*session fix@studio")
	m.check(0, "permissions rules rm "+strings.TrimSuffix(rule, "@studio"), rule)

	job := m.json("schedule", "create", "--repo", "work", "--in", "1h", "later").Get("id").Str
	s.check(0, "schedule list", "later")
	m.check(0, "schedule run-now "+strings.TrimSuffix(job, "@studio")+" --json", `"id":"`+job+`".*"last":.*"session":"[^"]+@studio"`)
	m.check(0, "session list --json", `"schedule":"`+job+`"`)
	m.check(0, "schedule cancel "+job)

	m.run("run", "--session", "fix", `mcp acpbot/agent_spawn {"name":"kid","prompt":"hello"}`)
	m.check(0, "session list --json", `"name":"fix.kid@studio"[^}]*"parent":"fix@studio"`)
	m.check(0, "mcp status --repo work")
	m.check(1, "run --session x@studio --repo far x", "does not pass work to another")
	m.check(2, "run --repo work --trace t x", "cannot be traced")
	m.check(2, "run --repo work --add-dir . x", "cannot work in folders of this machine")
	s.check(0, "doctor --json", `"name":"listener","status":"ok"`)
}

func TestHostsARetriedPromptRunsOnce(t *testing.T) {
	m, s := twoMachines(t, "")
	const padding = 20_000 // more than the handshakes, so that the wire goes deaf within the prompt
	s.wire.goDeafIn(padding)
	run := m.spawn("run", "--repo", "work", "only-once "+strings.Repeat("x", padding))
	s.awaitFile("received.log", "only-once")
	s.wire.set(carrying)
	run.ends(0)
	m.same(strings.Count(s.content("received.log"), "only-once"), 1)
}

func TestHostsASilentLinkIsNoticedAndOutwaited(t *testing.T) {
	m, s := twoMachines(t, "")
	run := m.spawn("run", "--repo", "work", "--session", "fix", askSteps("make")+"text the-end")
	run.prints("Waiting for your answer")
	s.wire.set(silent)
	m.check(0, "approvals list", "host studio is down: it did not answer in time")
	run.prints("host studio is down")
	waiter := m.spawn("approvals", "wait", "--session", "fix")
	waiter.prints("host studio is down")
	s.run("deny", s.nextApproval())
	s.run("run", "--session", "fix", "--detach", askSteps("make next"))
	s.wire.set(carrying)
	run.prints("the-end")
	run.ends(5)
	waiter.prints("make next")
}

func TestHostsInTheTUI(t *testing.T) {
	m, s := twoMachines(t, "")
	m.run("run", "--repo", "work", "--session", "fix", "--detach", askSteps("make")+`text "the\x2dend"`) // so that the prompt does not match
	d := m.openTUI()
	d.shows(`wants to run.*fix@studio`)
	s.wire.set(severed)
	d.shows(`fix +down.*@studio.*○ studio down`)
	s.wire.set(carrying)
	d.shows(`wants to run.*a allow`)
	m.run("approve", m.nextApproval())
	d.does("\x13fix\r", "the-end")
	d.does("hello\r", "heard: hello")
	d.does("\x0e", `studio:~/work +repo work`)
	d.does("studio:~/work\r", "New session: agent")
	d.does("\r", "New session: name")
	d.does("\r", "work@studio")
	d.press("\x03")
	d.exits(0)
}
