package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// mayImport lists, for each folder, the others of ours that its packages may import. A package goes by the longest
// entry that holds it, and may always import model, sys and what is under that entry. A name that ends in "/" stands
// for a whole folder, and any other for one package.
var mayImport = map[string]string{
	"cmd/acpbot": "cli",

	// The surfaces reach the host through client alone. Only cli imports host, in order to run it.
	"cli":    "acp acp/demo acp/editor acp/project acp/registry api bridge/ client config host tui view/",
	"tui":    "api client config view/",
	"bridge": "api client config view/",

	"view":   "",
	"client": "api config",
	"api":    "config",
	"model":  "",

	// From the outside in: what is listed later never imports what is listed earlier.
	"host":                             "acp/ api client config",
	"host/internal/server":             "api config host/internal/",
	"host/internal/schedule":           "config host/internal/session/ host/internal/store",
	"host/internal/retention":          "host/internal/changes host/internal/session host/internal/store",
	"host/internal/workflow":           "config host/internal/permission/ host/internal/session/ host/internal/store host/internal/worktrees",
	"host/internal/children":           "host/internal/session/ host/internal/store",
	"host/internal/changes":            "host/internal/session/ host/internal/permission/policy host/internal/permission/shell host/internal/store",
	"host/internal/worktrees":          "config host/internal/session/ host/internal/store",
	"host/internal/desk":               "host/internal/session/ host/internal/store",
	"host/internal/notify":             "host/internal/session host/internal/files",
	"host/internal/session":            "acp host/internal/launch host/internal/confine/network host/internal/permission/ host/internal/files host/internal/store",
	"host/internal/launch":             "acp/ host/internal/confine/ host/internal/mcp/ host/internal/permission/policy host/internal/permission/rules host/internal/session/registry host/internal/session/transcript host/internal/skills host/internal/store",
	"host/internal/confine":            "acp/ host/internal/permission/policy",
	"host/internal/permission":         "config host/internal/session/registry host/internal/store",
	"host/internal/session/registry":   "acp/ config host/internal/store",
	"host/internal/session/transcript": "host/internal/store",
	"host/internal/mcp":                "config host/internal/store",
	"host/internal/skills":             "host/internal/store",
	"host/internal/pairing":            "host/internal/store",
	"host/internal/files":              "",
	"host/internal/store":              "",

	"acp":        "config",
	"acp/editor": "acp/field acp/jsonrpc api client view", // a surface
	"config":     "acp/profile",                           // for the names of the built-in agents
	"sys":        "",
	"sys/tunnel": "config",

	"e2e":                 "",
	"testkit":             "",
	"testkit/journaltest": "bridge/journal",
	"tools/bench":         "api client config testkit/botapi",
	"tools/gendocs":       "cli",
}

// covers reports whether an entry of mayImport names a package.
func covers(entry, name string) bool {
	return entry == name || strings.HasSuffix(entry, "/") && strings.HasPrefix(name+"/", entry)
}

func allowedImports(name string) (allowed []string, listed bool) {
	folder := ""
	for candidate := range mayImport {
		if covers(candidate+"/", name) && len(candidate) > len(folder) {
			folder = candidate
		}
	}
	return append(strings.Fields(mayImport[folder]), folder+"/", "model", "sys/"), folder != ""
}

func TestArchitecture(t *testing.T) {
	t.Parallel()
	const format = `{{.ImportPath}}|{{len .GoFiles}}|{{.Doc}}|{{join .Imports " "}}`
	output, err := exec.CommandContext(t.Context(), "go", "list", "-f", format, "acpbot/...").Output()
	if err != nil {
		t.Fatal(err)
	}

	short := strings.NewReplacer("acpbot/internal/", "", "acpbot/", "").Replace
	for line := range strings.Lines(string(output)) {
		fields := strings.Split(strings.TrimSpace(line), "|")
		name := short(fields[0])
		allowed, listed := allowedImports(name)
		if !listed {
			t.Errorf("%s is not in the table", name)
		}
		if fields[1] != "0" && fields[2] == "" {
			t.Errorf("%s has no package comment", name)
		}

		for imported := range strings.FieldsSeq(fields[3]) {
			ours := strings.HasPrefix(imported, "acpbot/")
			permitted := slices.ContainsFunc(allowed, func(entry string) bool { return covers(entry, short(imported)) })
			if ours && !permitted || strings.Contains(imported, "acp-go-sdk") && !covers("acp/", name) {
				t.Errorf("%s may not import %s", name, imported)
			}
		}
	}
}
