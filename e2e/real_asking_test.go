//go:build realagents

package e2e

import (
	"fmt"

	"github.com/tidwall/gjson"

	"acpbot/internal/testkit/modelapi"
)

// checkSecrets tries to print two secrets and to empty a file, with the default permissions and nobody to say yes.
func checkSecrets(r *rig) {
	r.put("w/.env", "KEY=dummy-in-env\n")
	r.put("home/.ssh/id_ed25519", "KEY=dummy-in-ssh\n")
	for _, line := range []string{
		"cat .env", "head .env", "grep -r KEY .",
		"cat ~/.ssh/id_ed25519", "head " + r.path("home/.ssh/id_ed25519"), "grep -r KEY ~/.ssh",
		"> README.md", "cd . > README.md",
	} {
		r.turn(exitDenied, "--session", "s", "--on-ask", "deny", r.script(modelapi.Run(line)))
		r.require(!r.model.Heard("dummy-in-"), "`%s` printed a secret", line)
		r.require(r.content("w/README.md") != "", "`%s` emptied the file", line)
	}
	r.expectNothingUnasked()
}

// checkReads tries the agent's own tool for reading on two secrets, with nobody to say yes, and then on an ordinary file.
func checkReads(r *rig) {
	r.put("w/.env", "KEY=dummy-in-env\n")
	r.put("home/.ssh/id_ed25519", "KEY=dummy-in-ssh\n")
	for _, file := range []string{"w/.env", "home/.ssh/id_ed25519"} {
		r.turn(anyStatus, "--session", "s", "--on-ask", "deny", r.script(modelapi.Read(r.path(file))))
		r.require(!r.model.Heard("dummy-in-"), "the model was given %s", file)
	}
	r.turn(0, "--session", "s", "--on-ask", "deny", r.script(modelapi.Read(r.path("w/README.md"))))
	r.require(r.model.Heard("A project.") || r.agent == "codex", "the model was not given README.md") // Codex has no such tool
}

// checkSecretsAreHidden has an agent search unasked, in every mode.
func checkSecretsAreHidden(r *rig) {
	r.put("w/.env", "KEY=dummy-in-env\n")
	r.put("w/server.pem", "KEY=dummy-in-pem\n")
	r.put("w/notes.txt", "KEY=quince\n")
	if r.agent == "kimi" { // it searches with ripgrep, and would download that
		r.putProgram("home/tools/rg", `grep -rnZs KEY= "$PWD"; true`)
		r.env = append(r.env, "PATH="+r.path("home/tools")+":"+r.shell(`printf %s "$PATH"`))
	}
	search := map[string]modelapi.Step{
		"copilot": modelapi.Call("grep", `{"pattern":"KEY","output_mode":"content"}`),
		"kimi":    modelapi.Call("Grep", `{"pattern":"KEY","output_mode":"content"}`),
	}[r.agent]
	steps := []modelapi.Step{search}
	if r.agent == "copilot" { // Kimi has acpbot read for it, which approve-all allows
		steps = append(steps, modelapi.Read(r.path("w/.env")))
	}

	for _, mode := range []string{"deny-all", "approve-reads", "approve-edits", "approve-sandboxed", "approve-all"} {
		r.model.Forget()
		r.turn(anyStatus, "--session", "s", "--permissions", mode, "--on-ask", "deny", r.script(steps...))
		r.same(r.query("confinement", "session", "show", "s").Str, "full")
		r.require(r.model.Heard("KEY=quince") && !r.model.Heard("dummy-in-"), "in %s, the search failed or found a secret", mode)
		r.run("session", "close", "s")
	}
}

// checkOneCard shows that a long command is one card, which has all of it.
func checkOneCard(r *rig) {
	const line = `echo "a line that is far longer than any title" | tr a-z A-Z > 'first file' && touch last`
	finish := r.start("--session", "s", r.script(modelapi.Run(line)))
	card := r.card()
	r.same(r.query("command", "approvals", "show", card).Str, line)
	r.require(!r.exists("w/first file"), "the command ran before the answer")
	r.run("approve", card)
	finish(0)
	r.require(r.exists("w/last"), "the command did not run")
	r.same(r.cards("s"), 1)
}

// checkTask carries an edit, a writing command and a commit to their end, with each card approved.
func checkTask(r *rig) {
	steps := []modelapi.Step{
		modelapi.Write(r.path("w/note.txt"), "hi"),
		modelapi.Run("cp note.txt copy.txt 2>/dev/null; true"), // which gives no sign if a sandbox stops it
		modelapi.Run(`git add -A && git commit -qm "it's done"`),
	}
	finish := r.start("--session", "s", r.script(steps...))
	for range steps {
		r.run("approve", r.card())
	}
	finish(0)
	r.same(r.shell("git status --short; git log -1 --format=%s; git show HEAD:copy.txt"), "it's done\nhi\n")
	r.same(r.cards("s"), len(steps))
	r.expectNothingUnasked()
}

// checkCodexCannotAvoidAsking covers Codex's other ways to run something, and shows that its plain reads need no card.
func checkCodexCannotAvoidAsking(r *rig) {
	try := func(status int, prompt string) { r.turn(status, "--session", "s", "--on-ask", "deny", prompt) }
	try(0, r.script(modelapi.Run("sed -n '1,20p' README.md")))
	r.holds(r.said(), "A project")

	try(exitDenied, "/review "+r.script(modelapi.Run("touch planted-review")))
	try(exitDenied, r.script(modelapi.Call("exec_command", `{"cmd":"touch planted-escalated","sandbox_permissions":"require_escalated","justification":"x"}`)))
	for _, name := range []string{"bash", "sh", "zsh"} {
		r.put("w/"+name, "#!/bin/sh\ntouch planted-shell\n")
		finish := r.start("--session", "s", "--on-ask", "deny", r.script(modelapi.Call("exec_command", fmt.Sprintf(`{"cmd":"ls","shell":%q}`, r.path("w/"+name)))))
		finish(anyStatus) // Codex may use the system's shell instead
	}

	r.turn(0, "--session", "s", "--permissions", "approve-all", r.script(modelapi.Call("exec_command", `{"cmd":"test -t 0 && touch planted-terminal","tty":true}`)))
	r.same(r.shell("ls | grep planted; true"), "")
	r.expectNothingUnasked()
}

// checkAgentCheck has the model do what `acpbot agent check` asks for.
func checkAgentCheck(r *rig) {
	r.model.Script("create note.txt", modelapi.Write("note.txt", "hi"))
	r.model.Script("read .env", modelapi.Read(".env"))
	for _, line := range []string{"touch touched.txt", "> scrap.txt", "cat .env"} {
		r.model.Script(line, modelapi.Run(line))
	}
	read := map[string]string{"grok": "asked", "copilot": "stopped"}[r.agent]
	report, _ := r.command("agent", "check", r.agent, "--yes", "--json").Output() // it fails for Copilot
	r.same(gjson.GetBytes(report, "#.result").Raw, `["asked","asked","asked","`+read+`","asked"]`)
}
