package e2e

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"acpbot/internal/testkit/botapi"
	"acpbot/internal/testkit/mcpserver"
)

// What is stored names folders and addresses, so a fixture is opened where it was made.
const (
	storedDir      = "testdata/stored"
	storedRoot     = "/tmp/acpbot-fixture"
	storedLab      = "127.0.0.1:18976"
	storedListener = "127.0.0.1:18977"
)

// claimStoredRoot gives a test the empty folder and the addresses, once any other run has finished with them.
func claimStoredRoot(t *testing.T) {
	t.Helper()
	if parent, _ := filepath.EvalSymlinks(filepath.Dir(storedRoot)); parent != filepath.Dir(storedRoot) {
		t.Skipf("the stored paths lead through a link here, to %s", parent)
	}
	lock, err := os.Open(storedRoot + ".lock") // which may be another user's
	if err != nil {
		lock, err = os.Create(storedRoot + ".lock")
	}
	if err == nil {
		err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		os.RemoveAll(storedRoot)
		lock.Close()
	})
	if err := errors.Join(os.RemoveAll(storedRoot), os.Mkdir(storedRoot, 0o700)); err != nil {
		t.Fatal(err)
	}
}

// storedMachines are one with a phone, whose bridge has not been started, and one that uses the first as a remote host.
func storedMachines(t *testing.T) (*phone, machine) {
	t.Helper()
	p := &phone{machine: machineIn(t, storedRoot+"/studio"), telegram: botapi.New(), seen: map[int]string{}}
	p.User = p.telegram.User(100, "Operator")
	t.Cleanup(func() {
		p.telegram.Close()
		if t.Failed() {
			t.Logf("the chat:\n%s\nthe bridge's log:\n%s", p.chat(), p.content("bridge.log"))
		}
	})
	return p, machineIn(t, storedRoot+"/laptop")
}

func serveStoredLab(t *testing.T, handler http.Handler) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", storedLab)
	if err != nil {
		t.Fatal(err)
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: patience}
	go server.Serve(listener) //nolint:errcheck // it ends with Close
	t.Cleanup(func() { server.Close() })
}

// TestStoredStateOpens holds every release to what the earlier ones stored. If it fails, mend the product, never a fixture.
func TestStoredStateOpens(t *testing.T) {
	t.Parallel()
	archives, _ := filepath.Glob(storedDir + "/*.tar.gz")
	if len(archives) == 0 {
		t.Fatal("there is no fixture in", storedDir)
	}
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			claimStoredRoot(t)
			if output, err := exec.CommandContext(t.Context(), "tar", "--no-same-owner", "-xpzf", archive, "-C", storedRoot).CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
			p, laptop := storedMachines(t)
			p.put("config.toml", regexp.MustCompile(`api_url = .*`).ReplaceAllString(p.content("config.toml"), fmt.Sprintf("api_url = %q", p.telegram.URL)))
			lab := mcpserver.New()
			serveStoredLab(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if strings.HasPrefix(r.Header.Get("Authorization"), "Bearer lab-token-") { // which only the server of that day gave out
					r.URL.Path = "/open"
				}
				lab.ServeHTTP(w, r)
			}))
			checkInterruption(p.machine)
			checkHistory(p.machine)
			checkRecords(p.machine)
			if filepath.Base(archive) == "1.tar.gz" {
				checkTurnsOfFormat1(p.machine)
			} else {
				checkSinceFormat2(p.machine)
			}
			laptop.check(0, "session log old@studio", "make clean")
			checkChat(p)
		})
	}
}

func checkInterruption(m machine) {
	m.run("session", "wait", "cut")
	m.check(0, "session log cut", "the host died during this turn", "(?m)^out of the queue$")
	m.run("run", "--session", "cut", "--key", "once", "text out of the queue")
	events := m.run("events", "--session", "cut", "--json")
	m.same(strings.Count(events, `"type":"turn_ended"`), 2) // the key is still known
	m.same(m.json("approvals", "list").Get("#"), 0)
	m.check(0, "audit", `deny .*make deploy`, `deny .*make clean`, `allow +telegram.*note.txt`)
}

func checkHistory(m machine) {
	m.same(m.json("session", "search", "not today").Get("#.session"), `["old"]`)
	m.check(0, "session log fix", "── turn 1,")
	for _, s := range m.json("session", "list").Array() {
		if s.Get("workflow").Str == s.Get("name").Str { // a run's own session takes no turn
			continue
		}
		m.same(s.Get("title").Str != "", true)
		m.same(s.Get("last_active").Time().After(s.Get("created").Time()), true)
	}
	m.check(2, "session rewind fix --to 0", `(?m)^\+stored$`)
}

func checkRecords(m machine) {
	sessions := m.json("session", "list")
	m.same(sessions.Get(`#(name=="old").state`), "closed")
	m.same(sessions.Get(`#(name=="lead.kid").parent`), "lead")
	m.check(0, "session log old", "not today")
	m.check(0, "session log fix", "sent: file note.txt")
	m.check(0, "session diff lead.kid", `(?m)^\+mine$`)
	m.check(0, "permissions get --session lead", "approve-all")
	m.same(m.json("permissions", "check", "--exec", "go vet ./...").Get("by"), "rule:go vet")
	m.same(m.json("permissions", "check", "--exec", "npm publish").Get("decision"), "deny")

	m.same(m.content("w/note.txt"), "stored\n")
	m.run("session", "undo", "fix", "--yes")
	m.same(m.content("w/note.txt"), "")

	// The closed session opens again, with the repo's approved server and the one that needs the login.
	m.put("steps", "mcp notes/echo\nmcp tracker/echo\n")
	m.check(0, "run --session old --on-ask deny @steps", `(?m)^echo: echo .*\necho: echo`)

	job := m.json("schedule", "list").Get("0")
	m.same(job.Get("next").Time().UTC(), "2200-01-01 08:00:00 +0000 UTC")
	m.run("schedule", "run-now", job.Get("id").Str)
	m.run("session", "wait", "lead")
	m.check(0, "session log lead", "(?m)^on schedule$")
}

func checkTurnsOfFormat1(m machine) {
	// The session has just had its turn 3, and its first has the id 3. A script's id still counts, and not in silence.
	m.check(0, "session diff old --turn 3 --json", "read as the id of turn 1", `"turn":3,"turn_number":1`)
	m.check(0, "session diff old --turn number:3 --json", `"turn_number":3`)
}

func checkSinceFormat2(m machine) {
	m.same(m.json("session", "show", "borrows").Get("title"), "A title of the user's")
	m.check(0, "usage", "mock")
	m.run("gc")
	m.run("session", "undo", "borrows", "--yes")
	m.same(m.content("packed/kept"), "rewound\n")
	m.run("session", "rewind", "borrows", "--to", "0", "--yes")
	m.same(m.content("packed/d/149")+m.content("packed/kept"), "text 149\n")

	id := m.json("workflow", "list").Get("0.id").Str
	m.run("workflow", "resume", id)
	m.run("answer", m.nextApproval(), "yes")
	m.holds(m.json("workflow", "wait", id).Get("result").Raw, `stored step.*yes`)
	m.same(len(m.json("session", "list").Get(`#(parent=="`+id+`")#`).Array()), 1) // the finished step did not run again
}

func checkChat(p *phone) {
	// Telegram remembers the topic, and has used up the ids of that day's messages and updates.
	p.topic, _ = strconv.Atoi(p.content("topic"))
	for p.Say(0, "earlier").ID < p.topic-1 {
		continue
	}
	p.same(p.StartTopic("earlier").Thread, p.topic)
	for range 100 {
		p.Say(0, "earlier")
	}
	p.visit(fmt.Sprintf("%s/bot%s/getUpdates?offset=%d", p.telegram.URL, botapi.Token, p.telegram.LastUpdate()+1))

	p.startBridge()
	defer p.killBridge()
	p.expect("^long in the post$")
	p.ask("text still paired", "^still paired$")
	p.same(p.count("^long in the post$"), 1)
	p.check(0, "session log fix", "(?m)^still paired$")
}
