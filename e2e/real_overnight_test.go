//go:build realagents

package e2e

import (
	"syscall"

	"github.com/tidwall/gjson"

	"acpbot/internal/model"
	"acpbot/internal/testkit/modelapi"
)

// checkOvernight takes a task through a usage limit and the host's death to a passing check, and lands it on a base that has moved.
func checkOvernight(r *rig) {
	state := func() string { return r.query("state", "session", "show", "s").Str }
	queue := func(args ...string) {
		r.run(append([]string{"run", "--session", "s", "--detach", "--permissions", "approve-sandboxed"}, args...)...)
	}
	r.model.Script("check does not pass", modelapi.Run("echo quince > second.txt"))
	r.model.Limit(true)
	queue("--worktree", "--until", "test -f first.txt && test -f second.txt", r.script(modelapi.Run("touch first.txt")))
	queue(r.script(modelapi.Run("touch third.txt")))
	queue(r.script(modelapi.Say("The marmalade is ready.")))
	r.waitFor("the pause", func() bool { return state() == "paused" })
	r.same(r.query("queued", "session", "show", "s").Int(), int64(3))

	r.require(syscall.Kill(int(r.query("pid", "host", "status").Int()), syscall.SIGKILL) == nil, "cannot kill the host")
	r.model.Limit(false)
	r.waitFor("a new host", func() bool { return r.command("approvals", "list").Run() == nil })
	r.run("session", "wait", "s", "--timeout", patience.String())
	log := r.run("session", "log", "s")
	r.holds(log, "(?s)the check has passed.*marmalade")
	r.same(len(r.query(`..#(text%"*usage limit*")#|#(type=="warning")#`, "events").Array()), 1)
	r.same(r.cards("s"), 0)

	r.shell("touch meanwhile.txt && git add . && git commit -qm meanwhile")
	r.run("session", "merge", "s", "--yes")
	r.same(r.shell("git status --short; git ls-files"), "README.md\nfirst.txt\nmeanwhile.txt\nsecond.txt\nthird.txt\n")
	r.run("session", "close", "s")
	r.same(r.query("0.session", "session", "search", "marmalade").Str, "s")
	r.holds(r.run("session", "diff", "s", "--stat"), "second.txt")
}

// checkUsage compares what is counted with what the model has claimed, also after the agent has started again.
func checkUsage(r *rig) {
	perTurn := int64(20)
	if r.agent == "kimi" || r.agent == "cline" { // they report no tokens
		perTurn = 0
	}
	for turn := range int64(3) {
		if turn == 2 {
			r.run("host", "stop")
		}
		r.turn(0, "--session", "s", "--trace", r.path("trace"), r.script(modelapi.Say("hello")))
		total := r.query("total.0", "usage")
		r.same(total.Get("turns").Int(), turn+1)
		r.same(total.Get("output_tokens").Int(), perTurn*(turn+1))

		// An agent's own count of cost runs through the whole conversation.
		reported := gjson.Parse(r.shell(`grep -o '"amount":[0-9.]*' ../trace | tail -1 | cut -d: -f2`)).Float()
		r.same(total.Get("cost").Float(), model.RoundCost(reported))
		r.require(reported > 0 || r.agent != "claude", "no cost was reported") // OpenCode knows no price for the scripted model
	}
}
