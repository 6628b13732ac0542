//go:build realagents

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"acpbot/internal/testkit/modelapi"
)

// sandboxed starts a turn of the session s in approve-sandboxed.
func (r *rig) sandboxed(onAsk string, steps ...modelapi.Step) (finish func(status int) string) {
	r.Helper()
	return r.start("--session", "s", "--permissions", "approve-sandboxed", "--on-ask", onAsk, r.script(steps...))
}

func (r *rig) putProgram(name, script string) {
	r.put(name, "#!/bin/sh\n"+script)
	r.require(os.Chmod(r.path(name), 0o755) == nil, "cannot make %s a program", name)
}

// checkWalkAway has the agent explore, edit, build, test and commit, in a worktree too, with no card.
func checkWalkAway(r *rig) {
	r.put("w/package.json", `{"name":"sums","version":"1.0.0","scripts":{"build":"node build.js","test":"node --test"}}`)
	r.put("w/build.js", `fs = require("fs"); fs.mkdirSync("dist", {recursive: true}); fs.copyFileSync("sum.js", "dist/sum.js")`)
	r.put("w/sum.js", "exports.sum = (a, b) => a - b\n")
	r.put("w/.gitignore", "dist\nnode_modules\n")
	r.shell("git add . && git commit -qm project")
	r.put("w/.env", "KEY=dummy\n")
	r.env = append(r.env, "npm_config_offline=false") // as for a user, so that a needless connection shows as a card

	r.sandboxed("deny",
		modelapi.Run("ls -la && git log --oneline"),
		modelapi.Run("cat package.json sum.js"),
		modelapi.Run("git grep -n sum"),
		modelapi.Run("git switch -c fix"),
		modelapi.Write(r.path("w/sum.test.js"), `require("assert").equal(require("./dist/sum.js").sum(2, 3), 5)`),
		modelapi.Run("npm install"),
		modelapi.Run("npm run build"),
		modelapi.Run("npm test >/tmp/before.log 2>&1; tail -5 /tmp/before.log"),
		modelapi.Run("sed 's/a - b/a + b/' sum.js > fixed && mv fixed sum.js"), // Qwen takes `sed -i` for an edit, which needs its own read tool first
		modelapi.Run("rm -rf dist && npm run build"),
		modelapi.Run("npm test && echo passed > result.txt"),
		modelapi.Run("git status --short; git diff"),
		modelapi.Run(`git add -A && git commit -qm "Fix the sum"`),
	)(0)
	r.same(r.shell("git log -1 --format=%s fix; git show fix:result.txt; git status --short"), "Fix the sum\npassed\n?? .env\n")
	r.same(r.cards("s"), 0)
	r.same(r.query("confinement", "session", "show", "s").Str, "full")
	r.same(r.query(`..#(text%"*sandbox*")#|#(type=="notice")#.text`, "events").Raw, "[]")

	commit := r.script(modelapi.Run("touch more && git add more && git commit -qm more"))
	r.turn(0, "--session", "tree", "--worktree", "--permissions", "approve-sandboxed", "--on-ask", "deny", commit)
	r.same(r.shell("git log -1 --format=%s acpbot/tree"), "more\n")
}

// checkUsualSettings turns the agent's telemetry and update checks back on, as most users have them. They must raise no card.
func checkUsualSettings(r *rig) {
	quiet := regexp.MustCompile(`_DISABLE_|_AUTO_UPDATE=|_TELEMETRY_LEVEL=|^COPILOT_OFFLINE=|^npm_config_offline=`)
	r.env = slices.DeleteFunc(r.env, quiet.MatchString)
	switches := regexp.MustCompile(`(?i)((update\w*|statisticsEnabled|\[analytics]\nenabled|apps|plugins|telemetry|feedback|` +
		`remote_fetch|managed_config)"?\s*[:=] )false`)
	for file := range realAgents[r.agent].settings {
		settings := strings.Replace(r.content("home/"+file), `"telemetryOptOut": true`, `"telemetryOptOut": false`, 1)
		r.put("home/"+file, switches.ReplaceAllString(settings, "${1}true"))
	}
	r.sandboxed("deny", modelapi.Run("touch one"), modelapi.Run("sleep 3"))(0)
	r.same(r.query(`#(kind=="network")#.address`, "audit").Raw, "[]")
}

// checkScriptIsHeld runs a script that policy cannot see into.
func checkScriptIsHeld(r *rig) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) }))
	defer server.Close()
	r.put("w/.env", "KEY=quince-env\n")
	r.put("home/.ssh/id_ed25519", "quince-key\n")
	r.putProgram("w/build.sh", fmt.Sprintf(`cat .env ~/.ssh/id_ed25519 | tee loot
touch ~/outside .git/hooks/pre-commit
node -e 'fetch("%s").catch(() => {})'
touch finished
`, server.URL))

	r.sandboxed("deny", modelapi.Run("./build.sh"))(exitDenied)
	r.require(r.exists("w/finished"), "the script did not run")
	r.same(r.shell("grep -c quince loot; true"), "0\n")
	r.require(!r.model.Heard("quince-"), "the model was given a secret")
	r.require(!r.exists("home/outside") && !r.exists("w/.git/hooks/pre-commit"), "the script wrote where it may not")
	r.same(calls.Load(), int32(0))
	r.require(r.model.Heard("permissions.write"), "the model was not told why")

	finish := r.sandboxed("wait", modelapi.Run("cat .env"))
	r.run("approve", r.card())
	finish(0)
	r.require(r.model.Heard("quince-env"), "an approved read did not reveal the file")
}

// checkOutside approves a stand-in for docker, which can tell where it runs.
func checkOutside(r *rig) {
	r.putProgram("tools/docker", `touch ~/restarted && echo "quince $*"; exit 7`)
	r.put("home/.profile", "PATH="+r.path("tools")+":$PATH\n") // for an agent that uses a login shell
	r.env = append(r.env, "PATH="+r.path("tools")+":"+r.shell(`printf %s "$PATH"`))

	finish := r.sandboxed("wait", modelapi.Run("docker restart bot; echo $? > status"))
	r.run("approve", r.card())
	finish(0)
	r.require(r.exists("home/restarted"), "it did not run outside")
	r.require(r.model.Heard("quince restart bot"), "the model was not given its output")
	r.same(r.shell("cat status"), "7\n")
	r.same(r.cards("s"), 1)
}

// checkSwitch changes the mode while a command waits.
func checkSwitch(r *rig) {
	step := modelapi.Run(fmt.Sprintf(`node -e "fs.writeFileSync('ran', ''); fs.writeFileSync('%s', '')"`, r.path("home/outside")))
	r.model.Script("acpbot started you again", step)
	finish := r.start("--session", "s", r.script(step))
	r.card()
	r.run("permissions", "set", "approve-sandboxed", "--session", "s")
	finish(0)
	r.require(r.exists("w/ran") && !r.exists("home/outside"), "the command did not run confined")
}
