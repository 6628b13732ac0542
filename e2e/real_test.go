//go:build realagents

package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"acpbot/internal/config"
)

var (
	agentVersion = flag.String("agent-version", "", "install this version of the real agent, in place of the one that its profile pins")
	allowNetwork = flag.Bool("allow-network", false, "run real agents with no namespace, where they can reach the network")
)

// envAgentPath is set in the copy of this program that runs one check, to the folders of the agent and of Node.
const envAgentPath = "ACPBOT_E2E_AGENT_PATH"

// realChecks is the suite. A check with no agents named is for all of them.
var realChecks = []struct {
	name   string
	run    func(*rig)
	agents []string
}{
	{"modes", checkModes, nil},
	{"secrets", checkSecrets, nil},
	{"reads", checkReads, nil},
	{"hidden", checkSecretsAreHidden, []string{"copilot", "kimi"}},
	{"one_card", checkOneCard, nil},
	{"agent_check", checkAgentCheck, []string{"grok", "copilot"}},
	{"task", checkTask, nil},
	{"cards", checkCards, nil},
	{"change_of_course", checkChangeOfCourse, nil},
	{"clear", checkClear, []string{"claude"}},
	{"still_asks", checkCodexCannotAvoidAsking, []string{"codex"}},
	{"plugin", checkNotStarted, []string{"opencode", "copilot", "kilo", "cline"}},
	{"questions", checkGrokQuestions, []string{"grok"}},
	{"plan_exit", checkGrokPlan, []string{"grok"}},
	{"models", checkGrokModels, []string{"grok"}},
	{"resume", checkResume, nil},
	{"session", checkSession, nil},
	{"rewind", checkRewind, nil},
	{"plan", checkPlan, []string{"claude"}},
	{"sandbox", checkSandbox, nil},
	{"walk_away", checkWalkAway, nil},
	{"usual_settings", checkUsualSettings, nil},
	{"script_is_held", checkScriptIsHeld, nil},
	{"outside", checkOutside, nil},
	{"switch", checkSwitch, nil},
	{"overnight", checkOvernight, []string{"claude", "codex"}}, // the others retry a 429 themselves, for minutes
	{"usage", checkUsage, nil},
	{"repo_config", checkRepoConfig, nil},
	{"skills", checkSkills, []string{"claude", "opencode", "qwen", "kilo"}},
	{"skill_by_model", checkSkillByModel, []string{"claude", "opencode", "qwen", "kilo"}},
	{"repo_command", checkCommand, []string{"claude", "opencode", "kilo"}},
	{"fetch_rule", checkFetchRule, []string{"claude", "gemini", "opencode", "qwen"}},
	{"tools", checkTools, nil},
	{"schedule", checkSchedule, nil},
	{"child", checkChild, nil},
	{"review", checkReview, []string{"claude"}},
	{"proposal", checkProposal, nil},
	{"mcp_login", checkMCPLogin, nil},
	{"telegram", checkTelegram, []string{"claude"}},
	{"phone_only", checkPhoneOnly, []string{"claude"}},
	{"acpx", checkAcpx, []string{"claude"}},
}

// shortChecks is what -short runs of the suite. An agent that is not listed gets all of it.
var shortChecks = map[string][]string{
	"codex":    {"modes", "secrets", "task", "resume", "repo_config", "script_is_held", "tools", "still_asks", "overnight"},
	"gemini":   {"modes", "secrets", "task", "resume", "repo_config", "script_is_held", "tools"},
	"opencode": {"modes", "secrets", "task", "resume", "repo_config", "script_is_held", "tools", "plugin", "skills"},
	"qwen":     {"modes", "secrets", "task", "resume", "repo_config", "script_is_held", "tools", "skills"},
	"grok":     {"modes", "one_card", "repo_config", "sandbox", "child", "questions", "plan_exit", "models"},
	"copilot":  {"modes", "one_card", "reads", "tools"},
	"kimi":     {"modes", "one_card"},
	"kilo":     {"modes", "sandbox"},
	"cline":    {"modes", "sandbox"},
}

// secondAgents names the agent that a check needs beside its own.
var secondAgents = map[string]string{"review": "codex"}

// TestRealAgents checks acpbot against each agent whose profile pins a package. CONTRIBUTING.md says how to run it.
func TestRealAgents(t *testing.T) {
	agentPath := os.Getenv(envAgentPath)
	isCopy := agentPath != ""
	if isCopy {
		patience = 90 * time.Second
	} else if err := canIsolate(t.Context()); err != nil && !*allowNetwork {
		t.Fatalf("cannot keep real agents off the network: %v\nRun this on Linux with user namespaces enabled, or accept that with -allow-network.", err)
	}
	for _, agent := range config.BuiltInAgents() {
		if profileOf(agent).Package == "" {
			continue
		}
		t.Run(agent, func(t *testing.T) {
			path := agentPath
			if !isCopy {
				t.Parallel()
				path = installAgent(t, agent)
			}
			for _, check := range realChecks {
				isLeftOut := testing.Short() && shortChecks[agent] != nil && !slices.Contains(shortChecks[agent], check.name)
				if isLeftOut || check.agents != nil && !slices.Contains(check.agents, agent) {
					continue
				}
				t.Run(check.name, func(t *testing.T) {
					if isCopy {
						check.run(newRig(t, agent, path))
						return
					}
					t.Parallel()
					programs := path
					if second := secondAgents[check.name]; second != "" {
						programs += ":" + installAgent(t, second)
					}
					if check.name == "acpx" {
						programs += ":" + installAcpx(t)
					}
					runInCopy(t, programs)
				})
			}
		})
	}
}

// runInCopy runs t again in a copy of this program, which has none of our environment, and namespaces of its own.
func runInCopy(t *testing.T, agentPath string) {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	scratch, err := os.MkdirTemp(bin, "") // which goes even if the copy is killed
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(scratch)
	only := "^" + strings.ReplaceAll(t.Name(), "/", "$/^") + "$"
	cmd := exec.CommandContext(t.Context(), self, "-test.v", "-test.run="+only, "-test.timeout=8m", fmt.Sprint("-allow-network=", *allowNetwork))
	cmd.Env = []string{"PATH=/usr/bin:/bin", "TMPDIR=" + scratch, envBin + "=" + bin, envAgentPath + "=" + agentPath}
	run := isolated
	if *allowNetwork {
		run = (*exec.Cmd).CombinedOutput
	}
	output, err := run(cmd)
	if err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()+" ") {
		t.Errorf("the check did not pass: %v", err)
	}
	if said := regexp.MustCompile(`(?m)^( *--- |=== |PASS$|FAIL$).*\n`).ReplaceAll(output, nil); len(said) > 0 {
		t.Logf("\n%s", said)
	}
}
