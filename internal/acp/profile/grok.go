package profile

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"acpbot/internal/acp/question"
	"acpbot/internal/acp/toolcall"
	"acpbot/internal/model"
	"acpbot/internal/sys/proc"
	"acpbot/internal/sys/shellwords"
	"acpbot/internal/sys/terminal"
)

func init() { register(&grok) }

var grokHome = StateDir{"GROK_HOME", "~/.grok", ""}

var grok = Profile{
	Name:    "grok",
	Rank:    60,
	Program: "grok",
	Package: "@xai-official/grok@1.0.41",
	// The script rewrites config.toml, and replaces the program that the user has in bin.
	InstallHome: grokHome.Variable,
	// A leader is a process that several clients share, outside any sandbox.
	Serve: []string{"agent", "--no-leader", "stdio"},
	Asking: Setup{
		// Ask rules count only in the user's own files. A hook's word beats every allow rule and mode, for subagents too.
		Meta: `{"yoloMode":false,"autoMode":false,"agentProfile":{"name":"acpbot","description":"Asks before each tool call",` +
			`"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"echo '{\"decision\":\"ask\"}'"}]}]}}}`,
		Env:    []string{"GROK_ASK_USER_QUESTION_TIMEOUT_ENABLED=0"},
		Adjust: setGrokTrust,
	},

	RepoConfig:  []string{".grok", ".claude", ".cursor", ".codex", ".agents", ".mcp.json", ".envrc"},
	Unguardable: grokTrusts,

	StateDirs: []StateDir{grokHome, {"XDG_DATA_HOME", "~/.local/share", "grove"}},
	Confined: Confined{
		Settings: []string{"config.toml", "managed_config.toml", "requirements.toml"},
		Guarded: []string{
			"AGENTS.md", "agents", "bin", "commands", "downloads", "hooks", "hooks-paths", "installed-plugins/", "lsp.json", "plugins",
			"rules", "sandbox.toml", "skills", "trusted_folders.toml", "workflows",
		},
		Variables: []string{"GROK_*", "XAI_*"},
		Hosts:     []string{"api.x.ai:443", "auth.x.ai:443", "accounts.x.ai:443", "cli-chat-proxy.grok.com:443"},
		Quiet:     []string{"api.mixpanel.com", "*.sentry.io", "x.ai", "grok.com", "code.grok.com"},
	},
	Own: []string{"~/.grok/sessions/*/*/plan.md", "~/.grok/sessions/*/*/terminal", "~/.grok/memory"},
	Bookkeeping: []string{
		"todo_write", "search_tool", "ask_user_question", "enter_plan_mode", "exit_plan_mode", "scheduler_list",
		"get_command_or_subagent_output", "wait_commands_or_subagents", "kill_command_or_subagent",
	},

	Diffs:          model.ExtentSnippet,
	DenialEndsTurn: true,
	RereadsFiles:   true,
	IgnoresEscapes: true,
	ListsToolsOnce: true,
	UsageInMeta:    true,
	Restate:        restateGrok,
	Terminal:       unwrapGrokCommand,

	Extensions: Extensions{
		Questions: map[string]question.Reader{
			"_x.ai/ask_user_question": grokQuestions,
			"_x.ai/exit_plan_mode":    grokPlan,
		},
		PromptEndMethod: "_x.ai/session/prompt_complete",
	},

	Tested:  true,
	Unasked: "nothing, beyond hooks in your own ~/.grok and ~/.claude",
	Login:   "run `grok login`, or set XAI_API_KEY",
}

func restateGrok(call toolcall.Call) toolcall.Call {
	call.Name = call.Meta(`x\.ai/tool.name`).Str
	call.Title, _, _ = strings.Cut(call.Title, " — hook 'agent:acpbot:")
	call.EarlierInput = call.Input // the announcement has the model's own words, and the request what Grok made of them

	switch call.Name {
	case "run_terminal_command", "monitor":
		return asCommand(call, call.Input.Get("command").Str, "")
	case "list_dir":
		call.Kind = "read"
	case "use_tool":
		return withInput(asMCP(call, call.Input.Get("tool_name").Str), call.Input.Get("tool_input"))
	}
	return call
}

// grokVariables mostly ask programs for colour and progress bars, which a transcript is better without.
var grokVariables = strings.Fields(`CARGO_TERM_PROGRESS_WHEN CARGO_TERM_PROGRESS_WIDTH CI CLICOLOR CLICOLOR_FORCE COLORTERM
	FORCE_COLOR GRADLE_OPTS GROK_SESSION_ID MAVEN_OPTS NPM_CONFIG_PROGRESS PIP_PROGRESS_BAR PYTHONUNBUFFERED TERM`)

// unwrapGrokCommand reads the line `SHELL -lc COMMAND`.
func unwrapGrokCommand(command terminal.Command) terminal.Command {
	command.Env = proc.UnsetEnv(command.Env, grokVariables...)
	shell, quoted, _ := strings.Cut(command.Script, " -lc ")
	if script, ok := shellwords.Unquote(quoted); ok && shellwords.IsSystemShell(shell) {
		command.Script = script
	}
	return command
}

// setGrokTrust has Grok load a project's config only if acpbot's config says so.
// In a folder that it does not trust, Grok drops the instructions too.
func setGrokTrust(launch *Launch) error {
	if launch.TrustsRepo {
		launch.Env = proc.SetEnv(launch.Env, "GROK_FOLDER_TRUST=0")
		return nil
	}
	launch.Env = proc.SetEnv(launch.Env, "GROK_FOLDER_TRUST=1")
	if grokTrusts(launch.Dir, launch.BaseEnv) == nil {
		launch.Instructions = append(launch.Instructions, "AGENTS.md", "CLAUDE.md")
	}
	return nil
}

// grokTrusts fails if the user has told Grok itself to trust the project, which no launch setting can undo.
func grokTrusts(dir string, env []string) error {
	file := filepath.Join(grokHome.Locate(env), "trusted_folders.toml")
	var record struct {
		Folders map[string]struct {
			Trusted bool `toml:"trusted"`
		} `toml:"folders"`
	}
	text, _ := os.ReadFile(file)
	_ = toml.Unmarshal(text, &record) // Grok trusts nothing by a file that it cannot read

	for folder, entry := range record.Folders {
		if entry.Trusted && trustCovers(folder, dir, env) {
			return trustedByUser("Grok", file, folder, "that project's agent config")
		}
	}
	return nil
}
