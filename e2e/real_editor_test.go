//go:build realagents

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"acpbot/internal/testkit/modelapi"
)

const acpxVersion = "0.19.1"

// installAcpx returns the folder of a client that we did not write, which is built on the protocol's TypeScript SDK.
func installAcpx(t *testing.T) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(cache, "acpbot-real-agents", "acpx-"+acpxVersion)
	if _, err := os.Stat(dir); err != nil {
		npmInstall(t, "acpx@"+acpxVersion, dir)
	}
	return filepath.Join(dir, "node_modules", ".bin")
}

// checkAcpx has acpx drive the agent through `acpbot acp`. It is then killed while a card waits, which the phone answers.
func checkAcpx(r *rig) {
	acpx := func(flags, prompt string) *exec.Cmd {
		cmd := exec.CommandContext(r.Context(), "sh", "-c", `exec acpx --agent "acpbot acp" `+flags+` exec "$0"`, prompt)
		cmd.Env, cmd.Dir = r.env, r.path("w")
		return cmd
	}

	output, err := acpx("--approve-all", r.script(modelapi.Run("touch first"), modelapi.Say("Made the first."))).CombinedOutput()
	r.require(err == nil && r.exists("w/first"), "%v\n%s", err, output)
	r.holds(string(output), `Made the first\.`)

	p := r.addPhone("")
	p.pair()
	asking := r.show(acpx("", r.script(modelapi.Run("touch second"), modelapi.Say("Made the second."))))
	asking.expect(`\(y/N\)`)
	r.require(asking.cmd.Process.Kill() == nil, "acpx had ended")
	_ = asking.cmd.Wait()
	r.waitFor("`acpbot acp` to end", func() bool { return !strings.Contains(r.shell("ps -eo args"), "acpbot acp") })
	r.require(!r.exists("w/second"), "the command ran before the answer")

	p.tap(p.expectIn(anywhere, `wants to run a command\ntouch second`), "Run")
	r.run("session", "wait")
	r.require(r.exists("w/second"), "the command did not run")
	r.holds(r.query(`#(approval!="")#.by`, "audit").Raw, `^\["editor:\w+","telegram:100"\]$`)
}
