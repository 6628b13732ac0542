package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// putNPM stands in for the registry. Each package is a script that needs a program named node, as real ones do.
func (m machine) putNPM() {
	m.put(tools+"/node", "#!/bin/sh\nexport -p >\"$AGENT_DIR/agent-env\"\nexec scripted-agent\n")
	m.put("package", "#!/usr/bin/env node\n")
	m.put(tools+"/npm", `#!/bin/sh
echo "$@" >>"$AGENT_DIR/downloads"
test -e "$AGENT_DIR/offline" && { echo 'network is down'; exit 1; }
/bin/mkdir -p "$3/node_modules/.bin"
case "$*" in *grok*) /bin/mkdir -p "${GROK_HOME:=$HOME/.grok}" && echo rewritten >"$GROK_HOME/config.toml" ;; esac
for name in claude-agent-acp codex-acp gemini opencode qwen grok copilot kimi kilo cline; do /bin/cp "$AGENT_DIR/package" "$3/node_modules/.bin/$name"; done
`)
}

func TestADownloadedAgentRunsNothingOfTheRepo(t *testing.T) {
	m := newcomer(t)
	m.putNPM()
	for _, name := range []string{"node", "npm", "claude-agent-acp"} {
		m.put("w/node_modules/.bin/"+name, "#!/bin/sh\necho $0 >>\"$AGENT_DIR/planted\"\n")
	}
	m = m.with(fmt.Sprintf("PATH=%s/w/node_modules/.bin:node_modules/.bin:%s:%s/%s", m.dir, bin, m.dir, tools)) // as under `npm run`

	m.put("offline", "")
	m.check(1, "run hello", `cannot install @agentclientprotocol/claude-agent-acp`, "network is down")
	if err := os.Remove(filepath.Join(m.dir, "offline")); err != nil {
		t.Fatal(err)
	}
	m.check(0, "run --permissions deny-all hello", "this is done once", "heard: hello")
	m.check(0, "run again", "heard: again")

	if ran := m.content("planted"); ran != "" {
		t.Errorf("the repository's own programs ran: %s", ran)
	}
	if tries := strings.Count(m.content("downloads"), "\n"); tries != 2 {
		t.Errorf("npm ran %d times, want once offline and once online", tries)
	}
	if env := m.content("agent-env"); env == "" || strings.Contains(env, "npm_config") {
		t.Errorf("the agent's environment: %s", env)
	}
}

// Grok's install script rewrites the config in its home folder.
func TestADownloadLeavesTheAgentsOwnConfig(t *testing.T) {
	m := newcomer(t)
	m.putNPM()
	m.put("home/.grok/config.toml", "# mine\n")
	m.check(0, "run --agent grok hello", "this is done once", "heard: hello")
	m.same(m.content("home/.grok/config.toml"), "# mine\n")
}
