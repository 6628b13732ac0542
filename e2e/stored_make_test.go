package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"acpbot/internal/testkit/botapi"
	"acpbot/internal/testkit/mcpserver"
)

var newStored = flag.String("store-as", "", "write what today's binary stores to "+storedDir+"/`NAME`.tar.gz")

// TestStoreState makes a fixture for TestStoredStateOpens.
func TestStoreState(t *testing.T) {
	if *newStored == "" {
		t.Skip("needs -store-as NAME")
	}
	archive := filepath.Join(storedDir, *newStored+".tar.gz")
	if _, err := os.Lstat(archive); err == nil {
		t.Fatalf("%s exists, and stands for what users have stored: choose a new name", archive)
	}
	claimStoredRoot(t)
	p, laptop := storedMachines(t)
	// Nothing may age away, however much later it is opened.
	p.put("config.toml", fmt.Sprintf("# A comment of the user's.\n%sdeny = ['npm publish']\n[sessions]\nkeep = '0'\n[repos]\ndemo = '%s/w'\n"+
		"[host_listen]\naddress = %q\n[telegram]\napi_url = %q\npace = '0'\n", defaultConfig, p.dir, storedListener, p.telegram.URL))
	p.put("telegram-token", botapi.Token+"\n")
	p.put("w/.mcp.json", `{"mcpServers": {"notes": {"command": "lab", "args": ["stdio"]}}}`)
	p.git("init", "-q", "--template=")
	p.git("add", ".")
	p.git("commit", "-q", "-m", "first")

	storeServers(p.machine)
	p.startBridge()
	defer p.killBridge()
	p.pair()
	p.open("fix")
	p.put("topic", fmt.Sprint(p.topic))
	storeSessions(p)
	storeSinceFormat2(p.machine)
	invitation, err := p.command("host", "invite", "laptop").Output()
	p.must(err == nil, "%v", err)
	laptop.run("host", "add", "studio", string(invitation))
	laptop.run("host", "stop")
	storeInterruption(p)
	pack(p.machine, archive)
}

func storeServers(m machine) {
	m.run("mcp", "approve", m.json("mcp", "show").Get("0.id").Str)
	serveStoredLab(m.T, mcpserver.New())
	m.run("mcp", "add", "tracker", "http://"+storedLab+"/mcp")
	m.visit("http://" + storedLab + "/control/lifetime?value=2000000000")
	m.visit(m.json("mcp", "auth", "tracker", "--detach").Get("url").Str)
}

func storeSessions(p *phone) {
	p.tap(p.ask(`call fs/write_text_file {"path":"$W/note.txt","content":"stored\n"}`, "note.txt"), "Approve")
	p.expect(`^{}`)
	p.ask(`mcp acpbot/telegram_send_file {"path":"note.txt"}`, "sent")

	p.run("run", "--session", "old", "--detach", askSteps("make clean"))
	p.run("deny", p.nextApproval(), "--reason", "not today")
	p.check(5, "session wait old")
	p.run("session", "close", "old")

	p.run("run", "--session", "lead", "--permissions", "approve-all",
		`mcp acpbot/agent_spawn {"name":"kid","prompt":"sh echo mine > kid.txt"}`+"\n"+`mcp acpbot/agent_wait`)
	p.run("permissions", "rules", "add", "go vet")
	p.run("schedule", "create", "--session", "lead", "--at", "2200-01-01 09:00", "--timezone", "Europe/Berlin", "text on schedule")
}

// storeSinceFormat2 adds snapshots that borrow from a repository which has since dropped their files, a rewind, a title and a workflow's run.
func storeSinceFormat2(m machine) {
	for i := range 150 {
		m.put(fmt.Sprint("packed/d/", i), fmt.Sprintln("text", i))
	}
	git := func(lines ...string) {
		for _, line := range lines {
			m.git(append([]string{"-C", m.dir + "/packed"}, strings.Fields(line)...)...)
		}
	}
	git("init -q --template=", "add .", "commit -qm first", "gc -q")
	m.run("run", "--session", "borrows", "--cwd", m.dir+"/packed", "sh rm -r d; echo kept >kept")
	m.run("run", "--session", "borrows", "sh echo rewound >kept")
	m.run("session", "rewind", "borrows", "--to", "1", "--yes")
	m.run("session", "rename", "borrows", "A title of the user's")
	git("add -A", "commit -q --amend -m other", "reflog expire --expire=now --all", "gc -q --prune=now")

	m.put("asks.star", "def main(args):\n    return [agent('text stored step').text, ask('Go on?', ['yes', 'no'])]\n")
	id := m.json("workflow", "run", "../asks.star", "--detach").Get("id").Str
	m.nextApproval()
	m.run("workflow", "cancel", id)
}

// storeInterruption kills the bridge and the host with an approval waiting, a prompt queued and a reply unsent.
func storeInterruption(p *phone) {
	p.run("run", "--session", "cut", "--detach", askSteps("make deploy"))
	p.expectIn(anywhere, "make deploy")
	p.run("run", "--session", "cut", "--detach", "--key", "once", "text out of the queue")
	p.telegram.Intercept(func(call botapi.Call) botapi.Fault {
		if call.Text == "long in the post" {
			return botapi.Hang()
		}
		return botapi.Fault{}
	})
	p.Say(p.topic, "text long in the post")
	p.await("the reply to set out", func() bool {
		return slices.ContainsFunc(p.telegram.Calls(), func(call botapi.Call) bool { return call.Text == "long in the post" })
	})
	p.killBridge()
	p.crash()
}

func (m machine) visit(url string) {
	m.Helper()
	request, _ := http.NewRequestWithContext(m.Context(), http.MethodGet, url, nil)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		m.Fatal(err)
	}
	response.Body.Close()
	m.same(response.StatusCode, http.StatusOK)
}

// pack archives all but logs and sockets, unless a file tells of the machine that made it.
func pack(m machine, archive string) {
	source, _ := filepath.Abs("..")
	hostname, _ := os.Hostname()
	err := filepath.WalkDir(storedRoot, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if !entry.Type().IsRegular() || strings.HasSuffix(path, ".log") || strings.Contains(path, "/logs/") || strings.HasSuffix(path, "-shm") {
			return os.Remove(path) //nolint:gosec // the folder is this test's own
		}
		content, err := os.ReadFile(path) //nolint:gosec // likewise
		for _, private := range []string{source, bin, os.Getenv("HOME") + "/", hostname} {
			if len(private) > 4 && bytes.Contains(content, []byte(private)) { // a shorter one turns up by chance
				return fmt.Errorf("%s holds %q", path, private)
			}
		}
		return err
	})
	if err != nil {
		m.Fatal(err)
	}
	tar := exec.CommandContext(m.Context(), "tar", "--owner=0", "--group=0", "--numeric-owner", "-czf", archive, "-C", storedRoot, ".")
	if output, err := tar.CombinedOutput(); err != nil {
		m.Fatalf("%v: %s", err, output)
	}
}
