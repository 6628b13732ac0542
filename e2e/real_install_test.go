//go:build realagents

package e2e

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"acpbot/internal/acp/profile"
)

const oldestNode = 22

func profileOf(agent string) *profile.Profile {
	return profile.Named(agent)
}

// installAgent puts an agent's package in the user's cache unless it is there, and returns a PATH for it and Node.
func installAgent(t *testing.T, agent string) string {
	t.Helper()
	node := findNode(t)
	pinned := profileOf(agent).Package
	at := strings.LastIndexByte(pinned, '@')
	name, version := pinned[:at], cmp.Or(*agentVersion, pinned[at+1:])
	if !regexp.MustCompile(`^\d+\.\d+\.\d+(-[\w.-]+)?$`).MatchString(version) { // a tag or a range would go stale in the cache
		t.Fatalf("%q is not an exact version, such as %s. For the newest, run: npm view %s version", version, pinned[at+1:], name)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(cache, "acpbot-real-agents", agent+"-"+version)
	if _, err := os.Stat(dir); err != nil {
		npmInstall(t, name+"@"+version, dir)
	}
	t.Logf("%s@%s, in %s", name, version, dir)

	programs := programsIn(t, agent, filepath.Join(dir, "node_modules"))
	if _, err := exec.LookPath(filepath.Join(programs, profileOf(agent).Program)); err != nil {
		t.Fatalf("the package lacks the profile's program: %v", err)
	}
	return programs + ":" + filepath.Dir(node)
}

// programsIn returns the folder of an agent's program. For some, it does what the install script would, which is not run.
func programsIn(t *testing.T, agent, modules string) string {
	t.Helper()
	platform := runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	switch agent {
	case "opencode":
		return filepath.Join(modules, "opencode-"+platform, "bin")
	case "grok":
		const unpack = `if (!fs.existsSync("grok")) {
			fs.writeFileSync("grok." + process.pid, zlib.brotliDecompressSync(fs.readFileSync("grok.br")), {mode: 0o755})
			fs.renameSync("grok." + process.pid, "grok")
		}`
		node := exec.CommandContext(t.Context(), "node", "-e", unpack)
		node.Dir = filepath.Join(modules, "@xai-official", "grok-"+platform, "bin")
		if output, err := node.CombinedOutput(); err != nil {
			t.Fatalf("cannot unpack Grok: %v\n%s", err, output)
		}
		return node.Dir
	}
	return filepath.Join(modules, ".bin")
}

// npmInstall makes dir only once the package is whole.
func npmInstall(t *testing.T, spec, dir string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		t.Fatal(err)
	}
	partial, err := os.MkdirTemp(filepath.Dir(dir), "partial-")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(partial)
	npm := exec.CommandContext(t.Context(), "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", partial, spec)
	if output, err := npm.CombinedOutput(); err != nil {
		t.Fatalf("npm install %s: %v\n%s", spec, err, output)
	}
	if err := os.Rename(partial, dir); err != nil && !os.IsExist(err) { // another run may have been quicker
		t.Fatal(err)
	}
}

// findNode returns Node's own program, since a version manager's shim would need the user's HOME.
func findNode(t *testing.T) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "node", "-p", "process.versions.node + ' ' + process.execPath").Output()
	version, path, _ := strings.Cut(strings.TrimSpace(string(output)), " ")
	var major int
	if err == nil {
		_, err = fmt.Sscanf(version, "%d.", &major)
	}
	if err != nil {
		t.Fatalf("real agents need Node.js %d or later, with npm, on PATH: %v", oldestNode, err)
	} else if major < oldestNode {
		t.Fatalf("real agents need Node.js %d or later, and %s is %s: put a newer one first on PATH", oldestNode, path, version)
	}
	return path
}
