package e2e

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"acpbot/internal/acp/registry"
)

// serveRegistry serves a list of agents on loopback, and returns the flag that reads it.
func (m machine) serveRegistry() (flag string, server *httptest.Server) {
	const program = "#!/bin/sh\necho \"$* $COLOUR\" >\"$AGENT_DIR/started\"\nexec scripted-agent\n"
	server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/program" {
			_, _ = io.WriteString(w, program)
			return
		}
		binary := func(checksum string) string {
			return fmt.Sprintf(`{"binary":{%q:{"archive":"%s/program","sha256":%q,"cmd":"./bird","args":["acp"],"env":{"COLOUR":"grey"}}}}`,
				registry.Platform(), "http://"+r.Host, checksum)
		}
		fmt.Fprintf(w, `{"agents":[
			{"id":"heron","version":"1.2.3","description":"Wades \u001b[2J","distribution":%s},
			{"id":"cuckoo","version":"1.0.0","description":"Swapped","distribution":%s},
			{"id":"wren","version":"2.0.1","description":"Small","distribution":{"npx":{"package":"@birds/wren@latest"}}},
			{"id":"swift","version":"0.3.0","description":"Quick","distribution":{"uvx":{"package":"swift-acp"}}},
			{"id":"claude-acp","version":"9.0.0","distribution":{"npx":{"package":"@agentclientprotocol/claude-agent-acp@9.0.0"}}},
			{"id":"later","distribution":7}]}`, binary(fmt.Sprintf("%x", sha256.Sum256([]byte(program)))), binary(strings.Repeat("0", 64)))
	}))
	m.Cleanup(server.Close)
	return " --registry " + server.URL, server
}

func (m machine) installedFromRegistry() []string {
	receipts, _ := filepath.Glob(filepath.Join(m.dir, "home/.local/share/acpbot/launch/registry/*/*"))
	return receipts
}

func TestAnAgentIsFoundAndAdded(t *testing.T) {
	m := newcomer(t)
	from, server := m.serveRegistry()
	m.put(configFile, "# mine\r\n")
	m.check(0, "agent list") // the host is running before the agent is added

	m.check(0, "agent search"+from, `claude-acp +9.0.0 +built in as claude`, `heron +1.2.3 +untested +Wades \\x1b`)
	m.check(0, "agent search SMALL --json"+from, `^\[\s*{\s*"id": ?"wren"[^{]*$`)
	m.check(0, "agent search emu"+from, "no such agent")
	m.check(4, "agent add herron"+from, "heron")
	m.check(1, "agent add claude-acp --yes"+from, "built in, as claude")
	m.check(1, "agent add heron --yes --name Codex"+from, "already an agent")
	m.check(2, "agent add heron --yes --name a/b"+from, "cannot be the name")
	m.check(1, "agent add cuckoo --yes"+from, "has the checksum", "nothing was installed")
	m.check(2, "agent add heron"+from, "heron 1.2.3", `download +http://\S+/program`, `sha256 +\w{64}`, "COLOUR=grey", "untested", "--yes")
	if left := m.installedFromRegistry(); left != nil || m.content(configFile) != "# mine\r\n" {
		t.Fatalf("what was refused left %v and the config %q", left, m.content(configFile))
	}

	m.check(0, "agent add HERON --yes"+from, "added heron 1.2.3, untested")
	m.check(0, "agent list", `heron +yes +untested`)
	m.check(0, "run --agent heron hello", "heard: hello")
	if started := m.content("started"); started != "acp grey\n" || !strings.HasPrefix(m.content(configFile), "# mine\r\n") {
		t.Errorf("it was started with %q, and the config is %q", started, m.content(configFile))
	}
	m.check(1, "agent add heron --yes"+from, "already an agent")

	server.Close()
	m.check(1, "agent search"+from, "cannot reach the registry", "needs a network")
	m.check(0, "run --agent heron again", "heard: again")
}

func TestAPackageIsAddedAtOneVersion(t *testing.T) {
	m := newcomer(t)
	from, _ := m.serveRegistry()
	m.check(1, "agent add wren --yes"+from, "npm, which is not on PATH")

	m.put("package", "#!/bin/sh\nexec scripted-agent\n")
	m.put(tools+"/npm", `#!/bin/sh
echo "$@" >>"$AGENT_DIR/downloads"
test -e "$AGENT_DIR/offline" && { echo 'network is down'; exit 1; }
/bin/mkdir -p node_modules/.bin node_modules/@birds/wren
echo '{"bin":{"wren-acp":"cli.js"}}' >node_modules/@birds/wren/package.json
/bin/cp "$AGENT_DIR/package" node_modules/.bin/wren-acp
`)
	m.put(tools+"/uv", `#!/bin/sh
echo "$@" >>"$AGENT_DIR/downloads"
/bin/mkdir -p "$UV_TOOL_BIN_DIR" && /bin/cp "$AGENT_DIR/package" "$UV_TOOL_BIN_DIR/swift-acp"
`)
	m.put("offline", "")
	m.check(1, "agent add wren --yes"+from, "network is down", "could not install @birds/wren@2.0.1")
	if left := m.installedFromRegistry(); left != nil {
		t.Errorf("a failed install left %v", left)
	}
	if err := os.Remove(filepath.Join(m.dir, "offline")); err != nil {
		t.Fatal(err)
	}

	for _, agent := range []string{"wren", "swift"} {
		m.check(0, "agent add --yes "+agent+from, "install scripts")
		m.check(0, "run hello --agent "+agent, "heard: hello")
	}
	m.holds(m.content("downloads"), `@birds/wren@2\.0\.1\ntool install swift-acp==0\.3\.0\n$`)
}
