package profile

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"acpbot/internal/acp/toolcall"
	"acpbot/internal/model"
	"acpbot/internal/sys/proc"
	"acpbot/internal/sys/shellwords"
	"acpbot/internal/sys/terminal"
)

func init() { register(&kimi) }

var kimiHome = StateDir{"KIMI_CODE_HOME", "~/.kimi-code", ""}

// No setting makes Kimi ask more. It is held because it has acpbot run its commands, and read and write its files.
var kimi = Profile{
	Name:       "kimi",
	Rank:       80,
	Program:    "kimi",
	Package:    "@moonshot-ai/kimi-code@2.1.0",
	Serve:      []string{"acp"},
	AskingMode: "default",
	// Its search tool opens files itself, and passes over only a few kinds of secret.
	ReadsUnasked: true,

	RepoConfig:    []string{".kimi-code/mcp.json", ".kimi-code/local.toml", ".mcp.json"},
	Unguardable:   kimiTrusts,
	KeepsOwnTrust: true,

	StateDirs: []StateDir{kimiHome},
	Confined: Confined{
		Settings:  []string{"config.toml", "mcp.json"},
		Guarded:   []string{"AGENTS.md", "SYSTEM.md", "agents", "hooks", "plugins", "skills", "workspace-trust"},
		Private:   []StateDir{{"KIMI_CODE_HOME", "~/.kimi-code", "updates"}, {"KIMI_CODE_HOME", "~/.kimi-code", "bin"}},
		Variables: []string{"KIMI_*", "MOONSHOT_*"},
		Hosts: []string{
			"api.kimi.com:443", "api.kimi.ai:443", "auth.kimi.com:443", "auth.kimi.ai:443", "api.moonshot.ai:443", "api.moonshot.cn:443",
		},
		Quiet: []string{"telemetry-logs.kimi.com", "telemetry-logs.kimi.ai", "code.kimi.com", "code.kimi.ai", "cdn.kimi.com"},
	},
	Own: []string{"~/.kimi-code/sessions/*/*/agents/*/plans"},
	Bookkeeping: []string{
		"TodoList", "SetTodoList", "TaskList", "TaskOutput", "WaitFor", "CronList", "AskUserQuestion", "EnterPlanMode",
		"Agent", "AgentSwarm", "Skill", "CreateGoal", "GetGoal", "UpdateGoal", "SetGoalBudget", "select_tools",
	},

	Diffs:          model.ExtentSnippet,
	ListsToolsOnce: true,
	// It also looks for instructions beside every file that it touches, which would otherwise be judged as reads.
	MissingIsEmpty: true,
	Restate:        restateKimi,
	Terminal:       unwrapKimiCommand,

	Tested:  true,
	Unasked: "search files, look at images and use the web, so it runs in the sandbox",
	Login:   "run `kimi login`",
}

// restateKimi finds a call's arguments, which until it is approved are only the text of its announcement.
func restateKimi(call toolcall.Call) toolcall.Call {
	call.Name = call.FirstTitle
	announced := call.Content
	if call.Requested {
		call.Name, announced = call.Title, call.EarlierContent
	}
	if text := announced.Get("0.content.text").Str; !call.Input.Exists() && json.Valid([]byte(text)) { // gjson's check recurses without a limit
		call.Input = gjson.Parse(text)
	}
	if call.Requested && call.Input.IsObject() && call.Name != "ExitPlanMode" {
		call.Content = gjson.Result{} // it only repeats the start of the arguments
	}

	switch call.Name {
	case "Bash":
		return asCommand(call, call.Input.Get("command").Str, call.Input.Get("cwd").Str)
	case "Edit":
		call.Kind = "edit"
		return withInput(call, only(call.Input, "path", "old_string", "new_string", "replace_all"))
	case "Write":
		call.Kind = "edit"
		if call.Input.Get("mode").Str == "append" { // its diff is known only when it is written
			return withInput(call, only(call.Input, "path", "mode"))
		}
		return withInput(call, only(call.Input, "path", "content"))
	case "ReadMediaFile":
		call.Kind = "read"
	case "ExitPlanMode":
		call.Kind = "switch_mode"
	}
	return call
}

// unwrapKimiCommand reads the arguments `SHELL -c "cd 'DIR' && COMMAND"`.
func unwrapKimiCommand(command terminal.Command) terminal.Command {
	command.Env = proc.UnsetEnv(command.Env, "NO_COLOR", "TERM", "GIT_TERMINAL_PROMPT", "SHELL")
	if len(command.Argv) != 3 || !shellwords.IsSystemShell(command.Argv[0]) || command.Argv[1] != "-c" {
		return command
	}

	change, script, _ := strings.Cut(command.Argv[2], "' && ")
	words, _ := shellwords.Split(change + "'")
	if len(words) != 2 || words[0] != "cd" || script == "" {
		return command
	}
	if !filepath.IsAbs(words[1]) {
		words[1] = filepath.Join(command.Dir, words[1])
	}
	command.Argv, command.Script, command.Dir = nil, script, words[1]
	return command
}

// kimiTrusts fails if the user has told Kimi itself to trust the folder, which no launch setting can undo.
func kimiTrusts(dir string, env []string) error {
	folder := filepath.Join(kimiHome.Locate(env), "workspace-trust")
	records, _ := os.ReadDir(folder) // most users have none
	for _, record := range records {
		if strings.Contains(record.Name(), fmt.Sprintf("_%.6x", sha256.Sum256([]byte(dir)))) {
			return trustedByUser("Kimi", filepath.Join(folder, record.Name()), dir, "that project's agent config")
		}
	}
	return nil
}
