package profile

import (
	"os"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"

	"acpbot/internal/acp/project"
	"acpbot/internal/model"
)

func init() { register(&opencode) }

var opencode = Profile{
	Name:    "opencode",
	Rank:    40,
	Program: "opencode",
	Package: "opencode-ai@1.19.5",
	Serve:   []string{"acp"},
	Asking: Setup{
		Env: []string{
			`OPENCODE_PERMISSION={` + opencodeAsks + `,"task":"ask"}`,
			"OPENCODE_PURE=0", // or it would load no plugin
		},
		Files:  map[string]string{"ask.mjs": opencodePlugin},
		Adjust: opencodeItself.addPlugin,
	},

	RepoConfig: []string{"opencode.json", "opencode.jsonc", ".opencode", ".claude/skills", ".agents/skills"},
	Guarded: Setup{
		Env:    []string{"OPENCODE_DISABLE_PROJECT_CONFIG=1"},
		Adjust: opencodeItself.dropProjectConfig,
	},
	Unguardable: opencodeLoadsPlugin,
	Skills: opencodeItself.skills(
		[]string{".opencode/commands", ".opencode/command"},
		[]string{".opencode/skills", ".opencode/skill", ".claude/skills", ".agents/skills"},
	),

	StateDirs: []StateDir{
		{"XDG_CACHE_HOME", "~/.cache", "opencode"},
		{"XDG_CONFIG_HOME", "~/.config", "opencode"},
		{"XDG_DATA_HOME", "~/.local/share", "opencode"},
		{"XDG_STATE_HOME", "~/.local/state", "opencode"},
	},
	Confined: Confined{
		Settings: []string{"opencode.json", "opencode.jsonc", "config.json"},
		// If it can write there, it downloads a library for plugins as it starts, which would raise a card.
		ReadOnly:  []StateDir{{"XDG_CONFIG_HOME", "~/.config", "opencode"}},
		Private:   []StateDir{{"XDG_DATA_HOME", "~/.local/share", "opencode/bin"}},
		Variables: []string{"OPENCODE_*", "ANTHROPIC_*", "OPENAI_*", "*_API_KEY", "AWS_BEARER_TOKEN_BEDROCK"},
		Hosts: []string{
			"opencode.ai:443", "models.opencode.ai:443", "api.anthropic.com:443", "api.openai.com:443", "chatgpt.com:443", "auth.openai.com:443",
			"generativelanguage.googleapis.com:443", "openrouter.ai:443", "api.githubcopilot.com:443",
		},
	},
	Own:         []string{"~/.local/share/opencode/plans", "~/.local/share/opencode/tool-output"},
	Bookkeeping: []string{"todowrite", "todoread", opencodeFolderTool},

	Diffs:          model.ExtentWhole,
	WritesItself:   true,
	AsksEarly:      true,
	AsksTwice:      true,
	DenialEndsTurn: true,
	ToolName:       opencodeToolName,
	Kind:           opencodeKind,
	Restate:        restateOpencodeCommand,
	Title:          withoutOpencodePrefix,
	MCPTool:        opencodeMCPTool,

	Extensions: Extensions{
		NestingMarkers: []string{"OPENCODE"},
	},

	ReportsCost: true,

	Tested:  true,
	Unasked: "nothing, beyond plugins and what your own OpenCode config allows per agent",
	Login:   "run `opencode auth login`",
}

var opencodeItself = opencodeFamily{name: "OpenCode", folder: "opencode"}

// opencodeLoadsPlugin fails if the project has a plugin. OpenCode runs those as it starts,
// even with project config turned off.
func opencodeLoadsPlugin(dir string, env []string) error {
	const plugins = ".opencode/{plugin,plugins}/*.{ts,js}"
	configs := []string{"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"}

	for _, folder := range project.Folders(dir, env) {
		found, _ := doublestar.Glob(os.DirFS(folder), plugins, doublestar.WithCaseInsensitive())
		for _, name := range configs {
			if mayNamePlugin(filepath.Join(folder, name)) {
				found = append(found, name)
			}
		}
		if len(found) > 0 {
			return cannotKeepOut("OpenCode", "run a plugin", filepath.Join(folder, found[0]))
		}
	}
	return nil
}

// mayNamePlugin is also true of a config file that cannot be understood.
func mayNamePlugin(file string) bool {
	config, err := readJSON(file)
	if err != nil {
		return true
	}
	for key, value := range config.ForEach {
		if (key.Str == "plugin" || key.Str == "plugins") && len(value.Array()) > 0 {
			return true
		}
	}
	return false
}
