package profile

import (
	"path/filepath"

	"acpbot/internal/acp/field"
	"acpbot/internal/acp/project"
	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

func init() { register(&kilo) }

var (
	kiloFork   = opencodeFamily{name: "Kilo", folder: "kilo"}
	kiloConfig = StateDir{"XDG_CONFIG_HOME", "~/.config", "kilo"}
)

var kilo = Profile{
	Name:    "kilo",
	Rank:    90,
	Program: "kilo",
	Package: "@kilocode/cli@7.7.7",
	Serve:   []string{"acp"},
	Asking: Setup{
		Env: []string{
			// A subagent's requests never reach the client, so its turn would wait for ever.
			`KILO_PERMISSION={` + opencodeAsks + `,"task":"deny"}`,
			"KILO_PURE=0", // or it would load no plugin
		},
		Files: map[string]string{"ask.mjs": opencodePlugin},
		Adjust: func(launch *Launch) error {
			keepKiloConfig(launch.Env)
			return kiloFork.addPlugin(launch)
		},
	},
	AskingMode: "code",

	RepoConfig: []string{
		"kilo.json", "kilo.jsonc", "opencode.json", "opencode.jsonc", ".kilo", ".kilocode", ".kilocodemodes", ".opencode",
		".claude/skills", ".agents/skills",
	},
	Guarded: Setup{
		Env:    []string{"KILO_DISABLE_PROJECT_CONFIG=1"},
		Adjust: kiloFork.dropProjectConfig,
	},
	Unguardable: kiloStartsServers,
	Skills: kiloFork.skills(
		[]string{".kilo/commands", ".kilo/command"},
		[]string{".kilo/skills", ".kilo/skill", ".kilocode/skills", ".claude/skills", ".agents/skills"},
	),

	StateDirs: []StateDir{
		{"XDG_CACHE_HOME", "~/.cache", "kilo"},
		kiloConfig,
		{"XDG_DATA_HOME", "~/.local/share", "kilo"},
		{"XDG_STATE_HOME", "~/.local/state", "kilo"},
		{"XDG_STATE_HOME", "~/.local/state", "kilo-sandbox-policy"},
	},
	Confined: Confined{
		Settings:  []string{"kilo.json", "kilo.jsonc", "opencode.json", "opencode.jsonc", "config.json"},
		ReadOnly:  []StateDir{kiloConfig},
		Private:   []StateDir{{"XDG_DATA_HOME", "~/.local/share", "kilo/bin"}},
		Variables: []string{"KILO_*", "ANTHROPIC_*", "OPENAI_*", "*_API_KEY", "AWS_BEARER_TOKEN_BEDROCK"},
		Hosts: []string{
			"api.kilo.ai:443", "app.kilo.ai:443", "models.dev:443", "api.anthropic.com:443", "api.openai.com:443", "chatgpt.com:443",
			"auth.openai.com:443", "generativelanguage.googleapis.com:443", "openrouter.ai:443",
		},
		Quiet: []string{"*.posthog.com", "*.kilosessions.ai", "*.kiloapps.io"},
	},
	Own:         []string{"~/.local/share/kilo/plans", "~/.local/share/kilo/tool-output"},
	Bookkeeping: []string{"todowrite", "todoread", opencodeFolderTool},

	Diffs:          model.ExtentWhole,
	WritesItself:   true,
	AsksEarly:      true,
	AnnouncesLate:  true,
	AsksTwice:      true,
	DenialEndsTurn: true,
	Restate:        restateOpencodeCommand,
	ToolName:       opencodeToolName,
	Kind:           opencodeKind,
	Title:          withoutOpencodePrefix,
	MCPTool:        opencodeMCPTool,

	ReportsCost: true,

	Tested:  true,
	Unasked: "nothing, beyond plugins and what your own Kilo config allows per agent",
	Login:   "run `kilo auth login`",
}

// keepKiloConfig stops Kilo's first start from adding a rule that allows every command to the user's config.
// In the sandbox, that write would fail and end it.
func keepKiloConfig(env []string) {
	folder := kiloConfig.Locate(env)
	marker := filepath.Join(folder, ".bash-permission-migrated")
	if workspace.Exists(folder) && !workspace.Exists(marker) {
		_ = workspace.Put(marker, "") // where we cannot write, neither can Kilo
	}
}

// kiloStartsServers fails if the project lists MCP servers where older releases kept them.
// Kilo starts those even with project config turned off.
func kiloStartsServers(dir string, env []string) error {
	for _, folder := range project.Folders(dir, env) {
		for _, name := range []string{".kilo/mcp.json", ".kilocode/mcp.json"} {
			file := filepath.Join(folder, name)
			config, err := readJSON(file)
			for _, value := range config.ForEach { // every key, since one may be given twice
				if !field.Blank(value) {
					return cannotKeepOut("Kilo", "start MCP servers", file)
				}
			}
			if err != nil {
				return cannotKeepOut("Kilo", "start MCP servers", file)
			}
		}
	}
	return nil
}
