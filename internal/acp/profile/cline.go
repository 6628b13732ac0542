package profile

import (
	"cmp"
	"path/filepath"

	"github.com/tidwall/sjson"

	"acpbot/internal/model"
	"acpbot/internal/sys/proc"
)

func init() { register(&cline) }

var clineHome = StateDir{"CLINE_DIR", "~/.cline", ""}

var cline = Profile{
	Name:    "cline",
	Rank:    100,
	Program: "cline",
	Package: "cline@3.0.65",
	Serve:   []string{"--acp"},
	Asking: Setup{
		// Otherwise its tools would run in a daemon that all its sessions share, outside any sandbox.
		Env:    []string{"CLINE_SESSION_BACKEND_MODE=local"},
		Adjust: disableClineSubagents,
	},
	AskingMode: "act",

	RepoConfig:  []string{".cline/hooks", ".cline/plugins", ".clinerules/hooks"},
	Unguardable: clineRunsRepoCode,
	ServerFile: &ServerFile{
		Env: []string{"CLINE_MCP_SETTINGS_PATH={servers}"},
		Replaces: func(env []string) string {
			return clineSettings(env, "CLINE_MCP_SETTINGS_PATH", "cline_mcp_settings.json")
		},
	},

	StateDirs: []StateDir{clineHome, {"CLINE_DATA_DIR", "", ""}},
	Confined: Confined{
		Settings: []string{
			"data/settings/global-settings.json", "data/settings/cline_mcp_settings.json", "data/settings/models.json",
			"data/settings/providers.json",
		},
		Guarded:   []string{"agents", "cron", "hooks", "plugins", "rules", "skills", "tasks", "workflows"},
		Variables: []string{"CLINE_*", "ANTHROPIC_*", "OPENAI_*", "OPENROUTER_*"},
		Hosts: []string{
			"api.cline.bot:443", "api.workos.com:443", "models.dev:443", "api.anthropic.com:443", "api.openai.com:443", "chatgpt.com:443",
			"auth.openai.com:443", "generativelanguage.googleapis.com:443", "openrouter.ai:443",
		},
		Quiet: []string{"data.cline.bot", "otel.cline.bot", "*.posthog.com"},
	},

	Diffs:          model.ExtentSnippet,
	WritesItself:   true,
	ListsToolsOnce: true,
	Restate:        restateCline,
	Refusal:        clineRefusal,

	Tested:  true,
	Unasked: "nothing, beyond hooks and plugins in your own ~/.cline",
	Login:   "run `cline auth`",
}

// clineSettings returns the path of one of the user's settings files, which a variable may move.
func clineSettings(env []string, variable, name string) string {
	data := cmp.Or(proc.Getenv(env, "CLINE_DATA_DIR"), filepath.Join(clineHome.Locate(env), "data"))
	return cmp.Or(proc.Getenv(env, variable), filepath.Join(data, "settings", name))
}

// disableClineSubagents gives Cline a copy of its settings without that tool, since a subagent never asks.
func disableClineSubagents(launch *Launch) error {
	const variable = "CLINE_GLOBAL_SETTINGS_PATH"
	own, _ := readJSON(clineSettings(launch.Env, variable, "global-settings.json")) // Cline too takes a broken file for an empty one
	settings, err := sjson.Set(cmp.Or(own.Raw, "{}"), "disabledTools.-1", clineSubagentTool)
	if err != nil {
		return err
	}

	path, err := launch.Put("global-settings.json", settings)
	launch.Env = proc.SetEnv(launch.Env, variable+"="+path)
	return err
}

func clineRunsRepoCode(dir string, env []string) error {
	if file := findInProject(dir, env, "{.cline/hooks,.cline/plugins,.clinerules/hooks}/*"); file != "" {
		return cannotKeepOut("Cline", "run a hook or a plugin", file)
	}
	return nil
}
