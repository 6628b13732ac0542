//go:build realagents

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"acpbot/internal/testkit/mcpserver"
	"acpbot/internal/testkit/modelapi"
)

var sayHalfway = modelapi.MCP("acpbot", "update", `{"text":"halfway"}`)

const saidHalfway = `(?m)^… halfway`

// checkTools shows that a status line and a file need no card, even in deny-all.
func checkTools(r *rig) {
	output := r.turn(0, "--permissions", "deny-all", r.script(sayHalfway, modelapi.MCP("acpbot", "telegram_send_file", `{"path":"README.md"}`)))
	r.holds(output, saidHalfway)
	r.holds(output, `(?m)^sent: file README\.md`)

	// The text of a list is a JSON array, which Gemini refuses unless an object comes with it.
	r.run("session", "new", "s")
	r.run("schedule", "add", "--session", "s", "--in", "24h", "say nougat")
	r.turn(0, "--session", "s", r.script(modelapi.MCP("acpbot", "schedule_list", `{}`)))
	r.holds(r.said(), "say nougat")
}

// checkSchedule shows that a schedule is one question even in approve-all, and fires after the host is restarted.
func checkSchedule(r *rig) {
	finish := r.start("--session", "s", "--permissions", "approve-all",
		r.script(modelapi.MCP("acpbot", "schedule_create", `{"in":"10s","prompt":"say praline"}`)))
	r.run("approve", r.card())
	finish(0)
	r.run("host", "stop")
	stopped := time.Now()
	r.waitFor("the job to run", func() bool { return r.query("0.last.outcome", "schedule", "list").Str == "done" })
	r.require(r.query("0.last.time", "schedule", "list").Time().After(stopped), "the job ran before the restart")
	r.holds(r.said(), "say praline")
	r.require(r.cards("s") == 1, "there were %d cards", r.cards("s"))
}

// spawnWriter starts the child kid, which writes a file in its worktree.
func (r *rig) spawnWriter(parent, preamble string) (step modelapi.Step, file string) {
	file = "worktrees/" + parent + ".kid/kid.txt"
	r.model.Script("write a greeting", modelapi.Write(r.path(file), "hi"), modelapi.Say("I wrote kid.txt."))
	return modelapi.MCP("acpbot", "agent_spawn", `{"name":"kid","prompt":"`+preamble+` write a greeting."}`), file
}

// checkChild shows that a child's approved write lands only in its worktree, and that a file which its
// parent mentions is not read unasked, as Claude would for its user.
func checkChild(r *rig) {
	r.shell("echo gianduja > .env && git add .env && git commit -qm secret")
	spawn, file := r.spawnWriter("boss", "See @.env or (@.env or @./.env or @/.env and")
	finish := r.start("--session", "boss", r.script(spawn))
	r.run("approve", r.card())
	finish(0)
	r.run("approve", r.card())
	r.run("session", "wait", "boss", "--timeout", patience.String())
	r.holds(r.run("session", "log", "boss"), `(?s)summary of your child kid.*I wrote kid\.txt`)
	r.holds(r.content(file), `^hi\n$`)
	r.require(!r.exists("w/kid.txt"), "the child wrote in its parent's checkout")
	r.require(r.cards("boss") == 1 && r.cards("boss.kid") == 1, "there were %d and %d cards", r.cards("boss"), r.cards("boss.kid"))
	r.require(r.model.Heard("write a greeting") && !r.model.Heard("gianduja"), "the child's model was given .env")
	r.run("session", "close", "boss")
}

// checkMCPLogin logs in to a remote server while the agent runs, which then has its tools. Only an
// agent that lists tools once is restarted for that.
func checkMCPLogin(r *rig) {
	tracker := httptest.NewServer(mcpserver.New())
	defer tracker.Listener.Close() // Close would wait for the host's streams
	r.run("mcp", "add", "tracker", tracker.URL+"/mcp")
	r.turn(0, "--session", "s", "--permissions", "approve-all", "hello")
	r.waitFor("the agent to connect", func() bool { return strings.Contains(r.run("session", "log", "s"), "tracker needs a login") })
	agentPID := fmt.Sprintf("pgrep --oldest -f '%s|^kimi'", r.programs) // Kimi changes its command line
	before := r.shell(agentPID)

	request, err := http.NewRequestWithContext(r.Context(), http.MethodGet, r.query("url", "mcp", "auth", "tracker", "--detach").Str, nil)
	r.require(err == nil, "%v", err)
	page, err := http.DefaultClient.Do(request)
	r.require(err == nil, "%v", err)
	page.Body.Close()

	echo := r.script(modelapi.MCP("tracker", "echo", `{"word":"fudge"}`))
	r.waitFor("the agent to have the tool", func() bool { // nothing else shows that it has listed them again
		r.turn(0, "--session", "s", echo)
		return strings.Contains(strings.ReplaceAll(r.said(), `\`, ""), `echo {"word":"fudge"}`)
	})
	after := r.shell(agentPID)
	r.require((after != before) == profileOf(r.agent).ListsToolsOnce, "the agent's pid was %s and is %s", before, after)
}
