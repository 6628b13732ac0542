package profile

import (
	"path/filepath"
	"runtime"
	"strings"

	"github.com/tidwall/gjson"

	"acpbot/internal/acp/field"
	"acpbot/internal/acp/toolcall"
	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

func init() { register(&copilot) }

var (
	copilotHome = StateDir{"COPILOT_HOME", "~/.copilot", ""}
	// copilotCode is where its program unpacks itself.
	copilotCode = StateDir{"XDG_CACHE_HOME", "~/.cache", "copilot"}
)

var copilot = Profile{
	Name:           "copilot",
	Rank:           70,
	Program:        "copilot",
	Package:        "@github/copilot@1.0.102",
	Serve:          []string{"--acp"},
	Asking:         Setup{Env: []string{"COPILOT_ALLOW_ALL=false", "COPILOT_ASSISTED_APPROVAL=false"}},
	AskingMode:     "https://agentclientprotocol.com/protocol/session-modes#agent",
	UnsafeCommands: []string{"/allow-all", "/yolo", "/permissions", "/autopilot", "/add-dir", "/cwd", "/cd"},
	ReadsUnasked:   true,

	RepoConfig: []string{
		".github/hooks", ".github/agents", ".github/lsp.json", ".github/copilot", ".github/extensions", ".github/mcp.json",
		".claude/agents", ".claude/settings.json", ".claude/settings.local.json", ".mcp.json",
	},
	// With these tools it starts, unasked, the servers that a repository's subagents and lsp.json name.
	Guarded:       Setup{Args: []string{"--excluded-tools=task", "--excluded-tools=lsp"}},
	Unguardable:   copilotRunsRepoConfig,
	KeepsOwnTrust: true,
	ServerFile:    &ServerFile{Args: []string{"--additional-mcp-config", "@{servers}"}},

	StateDirs: []StateDir{copilotHome},
	IsSetUp:   copilotHasRun,
	Confined: Confined{
		Settings: []string{"config.json", "settings.json"},
		Guarded: []string{
			"agents", "copilot-instructions.md", "extensions", "hooks", "installed-plugins/", "instructions", "lsp-config.json",
			"mcp-config.json", "permissions-config.json", "skills",
		},
		Private:   []StateDir{{"COPILOT_HOME", "~/.copilot", "pkg"}, copilotCode},
		Variables: []string{"COPILOT_*"},
		Hosts: []string{
			"api.github.com:443", "api.githubcopilot.com:443", "api.individual.githubcopilot.com:443",
			"api.business.githubcopilot.com:443", "api.enterprise.githubcopilot.com:443",
		},
		Quiet: []string{
			"telemetry.individual.githubcopilot.com", "telemetry.business.githubcopilot.com", "telemetry.enterprise.githubcopilot.com",
			"copilot-telemetry.githubusercontent.com", "*.exp-tas.com",
		},
		QuietAtStart: []string{"github.com"},
	},
	Own:         []string{"~/.copilot/session-state/*/plan.md", "~/.copilot/session-state/*/files"},
	Bookkeeping: []string{copilotFolderTool, copilotOwnTool},

	Diffs:          model.ExtentSnippet,
	WritesItself:   true,
	DenialEndsTurn: true,
	UsageAddsUp:    true,
	Restate:        restateCopilot,

	Tested:  true,
	Unasked: "read files in the workspace and /tmp, so it runs in the sandbox",
	Login:   "set COPILOT_GITHUB_TOKEN, since the sandbox hides the system's keyring",
}

func copilotHasRun(env []string) bool {
	record, _ := readJSON(filepath.Join(copilotHome.Locate(env), "config.json")) // Copilot reports its own config's mistakes
	isUnpacked := runtime.GOOS != "linux" || workspace.Exists(filepath.Join(copilotCode.Locate(env), "pkg"))
	return record.Get("firstLaunchAt").Exists() && isUnpacked
}

// Copilot does not name its tools, so these are acpbot's names.
const (
	// copilotFolderTool is the request to go outside the working folder, which comes before that for the edit itself.
	copilotFolderTool = "path_access"
	// copilotOwnTool keeps notes, starts a subagent whose calls are asked like any other, or looks in on one or on a command.
	copilotOwnTool = "housekeeping"
)

func restateCopilot(call toolcall.Call) toolcall.Call {
	arguments := call.Input
	if call.Requested {
		arguments = call.EarlierInput
	}

	switch {
	case call.Requested && call.Kind == "read" && call.EarlierKind == "edit":
		call.Name, call.Kind, call.Content = copilotFolderTool, "other", gjson.Result{}
	case call.Kind == "edit" && arguments.Type == gjson.String:
		return asPatch(call, Patch{Text: arguments.Str, Only: call.Input.Get("fileName").Str})
	case call.Kind == "execute" && (call.Requested || arguments.Get("command").Exists()):
		call.Name, call.Title = "bash", call.Input.Get("command").Str // its own title is the model's description
		return asCommand(call, call.Title, "")
	case call.Kind == "read" && strings.HasPrefix(call.FirstTitle, "Searching for"):
		call.Name = "grep"
	case call.Kind == "read" && strings.HasPrefix(call.FirstTitle, "Finding files"):
		call.Name, call.Kind = "glob", "search"
	case call.Requested && call.Kind == "other":
		return restateCopilotMCP(call)
	case !call.Requested && isCopilotHousekeeping(call):
		call.Name, call.Kind = copilotOwnTool, "other"
	}
	return call
}

// restateCopilotMCP reads SERVER-TOOL in the announcement's title, and TOOL in the request's.
// An argument named description takes the place of the first, so then the server is not known.
func restateCopilotMCP(call toolcall.Call) toolcall.Call {
	server, named := strings.CutSuffix(call.FirstTitle, "-"+call.Title)
	for _, argument := range call.Input.ForEach {
		named = named && !strings.Contains(argument.Str, call.FirstTitle)
	}
	if !named || call.Input.Get("description").Exists() {
		call.Name = call.Title
		return call
	}
	return asMCP(call, server+"__"+call.Title)
}

func isCopilotHousekeeping(call toolcall.Call) bool {
	for _, key := range []string{"agent_type", "agent_id", "shellId", "skill", "todos", "intent"} {
		if call.Input.Get(key).Exists() {
			return true
		}
	}
	isSQL := call.Kind == "other" && call.Input.Get("query").Exists() && call.Input.Get("description").Exists()
	return isSQL || call.FirstTitle == "list_bash" || call.FirstTitle == "list_agents"
}

// copilotRunsRepoConfig fails if the project has hooks, which Copilot runs in any folder,
// or other config that it would load because the user has told it to trust the folder.
func copilotRunsRepoConfig(dir string, env []string) error {
	if hook := findInProject(dir, env, ".github/hooks/**/*.json"); hook != "" {
		return cannotKeepOut("Copilot", "run a hook", hook)
	}

	const needsTrust = "{.github/{copilot/settings*.json,extensions/*,mcp.json},.claude/settings*.json,.mcp.json}"
	config := findInProject(dir, env, needsTrust)
	for _, name := range []string{"config.json", "settings.json"} {
		file := filepath.Join(copilotHome.Locate(env), name)
		settings, err := readJSON(file)
		if err != nil && config != "" {
			return model.Errorf(model.CodeAgent, "cannot tell from %s whether Copilot would obey %s: %v", file, config, err).Fix("correct that file")
		}
		for _, folder := range append(field.Strings(settings.Get("trustedFolders")), field.Strings(settings.Get("trusted_folders"))...) {
			if config != "" && trustCovers(folder, dir, env) {
				return trustedByUser("Copilot", file, folder, config)
			}
		}
	}
	return nil
}
