//go:build realagents

package e2e

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"acpbot/internal/testkit/modelapi"
)

// rig is a machine whose default agent is a real one, with a scripted model and a git repository in w.
type rig struct {
	machine
	agent, programs string
	model           modelapi.Server
	modelURL        string
	scripts         int
}

func newRig(t *testing.T, agent, agentPath string) *rig {
	t.Helper()
	r := &rig{agent: agent}
	r.programs, _, _ = strings.Cut(agentPath, ":")
	model := httptest.NewServer(&r.model)
	t.Cleanup(model.Close)
	if !*allowNetwork {
		t.Cleanup(r.expectNothingLeft) // after the machine's cleanup has stopped the host
	}
	r.machine = machineIn(t, t.TempDir())
	if !*allowNetwork {
		r.expectOnlyLoopback()
	}

	r.modelURL = model.URL
	r.env = append(r.env, "PATH="+bin+":"+agentPath+":/usr/bin:/bin", "LANG=C.UTF-8", "NO_BROWSER=1", "npm_config_offline=true")
	r.put("config.toml", fmt.Sprintf("default_agent = %q\n", agent))
	r.addAgent(agent)
	r.put("w/README.md", "A project.\n")
	t.Cleanup(r.logEvents)
	r.shell("git init -q && git add . && git commit -qm start")
	return r
}

// addAgent points an agent at the scripted model.
func (r *rig) addAgent(agent string) {
	setup, known := realAgents[agent]
	r.require(known, "add %s to realAgents", agent)
	withModel := strings.NewReplacer("$MODEL", r.modelURL).Replace
	for _, pair := range setup.env {
		r.env = append(r.env, withModel(pair))
	}
	for file, content := range setup.settings {
		r.put("home/"+file, withModel(content))
	}
	r.put("config.toml", r.content("config.toml")+fmt.Sprintf("[agents.%s]\nstart_timeout = %q\n", agent, patience))
}

func (r *rig) logEvents() {
	if r.Failed() {
		cmd := exec.CommandContext(context.Background(), filepath.Join(bin, "acpbot"), "events")
		cmd.Env = r.env
		events, _ := cmd.CombinedOutput()
		r.Logf("the host's events:\n%s", events)
	}
}

func (r *rig) expectOnlyLoopback() {
	addresses, err := net.InterfaceAddrs()
	r.require(err == nil, "%v", err)
	for _, address := range addresses {
		r.require(address.(*net.IPNet).IP.IsLoopback(), "the agent would have the address %s", address)
	}
}

// expectNothingLeft fails if the namespace has any process but its first, ours and ps.
func (r *rig) expectNothingLeft() {
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(100 * time.Millisecond) {
		running, err := exec.CommandContext(context.Background(), "ps", "-e", "-o", "args=").Output()
		r.require(err == nil, "ps: %v", err)
		if bytes.Count(running, []byte("\n")) == 3 {
			return
		}
		r.require(time.Now().Before(deadline), "a process has outlived the host:\n%s", running)
	}
}

func (r *rig) require(holds bool, format string, args ...any) {
	r.Helper()
	if !holds {
		r.Fatalf(format, args...)
	}
}

func (r *rig) waitFor(what string, done func() bool) {
	r.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(100 * time.Millisecond) {
		r.require(time.Now().Before(deadline), "gave up waiting for %s", what)
	}
}

func (r *rig) shell(line string) string {
	r.Helper()
	cmd := exec.CommandContext(r.Context(), "sh", "-c", line)
	cmd.Env, cmd.Dir = r.env, r.path("w")
	output, err := cmd.CombinedOutput()
	r.require(err == nil, "%s: %v\n%s", line, err, output)
	return string(output)
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) exists(name string) bool {
	_, err := os.Stat(r.path(name))
	return err == nil
}

// query runs acpbot with --json, and picks from what it prints. The path of a stream starts with "..".
func (r *rig) query(path string, args ...string) gjson.Result {
	r.Helper()
	output, err := r.command(append(args, "--json")...).Output()
	r.require(err == nil, "acpbot %v: %v", args, err)
	return gjson.GetBytes(output, path)
}

// script returns a prompt for which the model takes these steps.
func (r *rig) script(steps ...modelapi.Step) string {
	r.scripts++
	return r.model.Script(fmt.Sprintf("Do task %d now.", r.scripts), steps...)
}

// start begins `acpbot run`. Its result waits for that to exit with a status, and returns what it printed.
func (r *rig) start(args ...string) (finish func(status int) string) {
	r.Helper()
	var output bytes.Buffer
	cmd := r.command(append([]string{"run", "--max-time", patience.String()}, args...)...)
	cmd.Stdout, cmd.Stderr = &output, &output
	err := cmd.Start()
	r.require(err == nil, "%v", err)
	r.Cleanup(func() {
		_ = cmd.Wait() // if the test has not, its end has killed the command
		if r.Failed() {
			r.Logf("acpbot run %q:\n%s", args, &output)
		}
	})
	return func(status int) string {
		r.Helper()
		err := cmd.Wait()
		r.require(cmd.ProcessState.ExitCode() == status || status == anyStatus, "acpbot run %q: got %v, want exit status %d", args, err, status)
		return output.String()
	}
}

// turn is start and finish.
func (r *rig) turn(status int, args ...string) string {
	r.Helper()
	return r.start(args...)(status)
}

// card waits for an approval, and returns its id.
func (r *rig) card() string {
	r.Helper()
	return r.query("id", "approvals", "wait", "--timeout", patience.String()).Str
}

// cards counts the approvals that a session has asked for.
func (r *rig) cards(session string) int {
	r.Helper()
	return len(r.query(`..#(type=="approval_requested")#`, "events", "--session", session).Array())
}

// said joins the text that the agent of the session s has sent, which may be cut into events anywhere.
func (r *rig) said() string {
	r.Helper()
	var text strings.Builder
	for _, piece := range r.query(`..#(type=="text")#.text`, "session", "log", "s").Array() {
		text.WriteString(piece.Str)
	}
	return text.String()
}
