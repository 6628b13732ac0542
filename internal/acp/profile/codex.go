package profile

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"acpbot/internal/acp/codexfilter"
	"acpbot/internal/acp/project"
	"acpbot/internal/acp/toolcall"
	"acpbot/internal/model"
	"acpbot/internal/sys/proc"
	"acpbot/internal/sys/shellwords"
	"acpbot/internal/sys/workspace"
)

func init() { register(&codex) }

var codex = Profile{
	Name:    "codex",
	Rank:    20,
	Program: "codex-acp",
	Package: "@agentclientprotocol/codex-acp@2.13.0",
	Asking: Setup{
		// If a release stops using the filter, this mode still holds every change.
		Env:    []string{"INITIAL_AGENT_MODE=read-only", codexfilter.EnvFilter + "={codex}"},
		Files:  map[string]string{"codex": "#!/bin/sh\nexec {self} " + codexfilter.Command + ` "$@"` + "\n"},
		Adjust: locateRealCodex,
	},
	AskingMode: "read-only",

	RepoConfig: []string{".codex"},
	// The adapter marks the directory as trusted under the exact spelling that it
	// is given. Spelled this way, the mark does not match the real directory.
	Guarded:     Setup{CwdSuffix: "/."},
	Unguardable: codexTrusts,

	StateDirs: []StateDir{
		{"CODEX_HOME", "~/.codex", ""},
	},
	Confined: Confined{
		Settings: []string{"config.toml", ".env"},
		Guarded:  []string{"AGENTS.md", "AGENTS.override.md", "agents", "hooks.json", "packages", "plugins", "prompts", "rules"},
		Private: []StateDir{
			{"CODEX_HOME", "~/.codex", "shell_snapshots"},
			{"CODEX_HOME", "~/.codex", "skills"}, // it unpacks its own there
			{"CODEX_HOME", "~/.codex", "tmp"},
		},
		Variables:    []string{"OPENAI_*", "CODEX_*", "AZURE_OPENAI_*"},
		Hosts:        []string{"api.openai.com:443", "auth.openai.com:443", "chatgpt.com:443"},
		Quiet:        []string{"ab.chatgpt.com", "*.sentry.io"},
		QuietAtStart: []string{"github.com", "api.github.com", "codeload.github.com"},
	},

	Diffs:                 model.ExtentSnippet,
	WritesItself:          true,
	ReadsByCommand:        true,
	CommandsOutliveCancel: true,
	DenialEndsTurn:        true,
	Command: func(call toolcall.Call, stated string) string {
		// Without the filter, a script with awkward quotes comes quoted as one word, and plain in the title.
		if words, ok := shellwords.Split(stated); ok && len(words) == 1 && words[0] == call.Title {
			return call.Title
		}
		return stated
	},
	Prompt:         codexReviewPrompt,
	MCPTool:        codexMCPTool,
	ListsToolsOnce: true,

	Extensions: Extensions{
		NestingMarkers: []string{"CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_THREAD_ID"},
		MCPFlagMeta:    "is_mcp_tool_approval",
		UsageLimit:     Signal{"codexErrorInfo", "usageLimitExceeded"},
		LimitTexts:     []string{"exceeded retry limit, last status: 429", "rate limit exceeded: "},
	},

	Tested:  true,
	Unasked: "look at an image file, and search the web; run what your own ~/.codex/rules allow",
	Login:   "run `codex login`, or set OPENAI_API_KEY",
}

// locateRealCodex tells the filter where to find the program that it stands in for.
func locateRealCodex(launch *Launch) error {
	search := project.WithoutRepoPath(launch.BaseEnv, launch.Dir)
	launch.Env = proc.SetEnv(launch.Env,
		codexfilter.EnvReal+"="+proc.Getenv(launch.BaseEnv, codexfilter.EnvFilter),
		codexfilter.EnvPath+"="+proc.Getenv(search, "PATH"))
	return nil
}

func codexMCPTool(call toolcall.Call) (server, tool string) {
	if !call.Meta("is_mcp_tool_approval").Bool() && !call.Meta("is_mcp_tool_call").Bool() {
		return "", ""
	}
	announced := call.EarlierInput // the model's arguments are a level down
	if !announced.Exists() {
		announced = call.Input
	}
	return announced.Get("server").Str, announced.Get("tool").Str
}

// codexReviewPrompt puts Codex's review commands into words. Its own reviewer would run commands without asking.
func codexReviewPrompt(text string) string {
	words := strings.Fields(text)
	if len(words) == 0 {
		return text
	}

	rest := strings.TrimSpace(strings.TrimSpace(text)[len(words[0]):])
	const task = "Review code, and change nothing. Report the faults that you find, " +
		"the worst first, each with its file and line. "
	switch command := strings.ToLower(words[0]); {
	case command == "/review":
		return task + cmp.Or(rest, "Review the staged, unstaged and untracked changes.")
	case command == "/review-branch" && rest != "":
		return task + "Review what has changed since the merge base with this branch: " + rest
	case command == "/review-commit" && rest != "":
		return task + "Review this commit: " + rest
	}
	return text
}

// codexTrusts fails if the user's own Codex config trusts the project, which no launch setting can undo.
func codexTrusts(dir string, env []string) error {
	home := cmp.Or(proc.Getenv(env, "CODEX_HOME"), filepath.Join(proc.Getenv(env, "HOME"), ".codex"))
	file := filepath.Join(home, "config.toml")
	var config struct {
		Projects map[string]struct {
			Trust string `toml:"trust_level"`
		} `toml:"projects"`
	}
	text, _ := os.ReadFile(file)
	_ = toml.Unmarshal(text, &config) // Codex reports its own config's mistakes

	for _, folder := range project.Folders(dir, env) {
		for path, entry := range config.Projects {
			if entry.Trust == "trusted" && workspace.Resolve(path) == folder {
				return trustedByUser("Codex", file, path, "that project's .codex folder")
			}
		}
	}
	return nil
}
