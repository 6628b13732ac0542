package command

import (
	"testing"

	"acpbot/internal/model"
)

func TestWhatFollowsNewIsANameOrAPrompt(t *testing.T) {
	type result struct {
		name, agent, prompt string
		worktree            bool
	}
	for typed, want := range map[string]result{
		"demo":                                   {},
		"Demo fix --agent other":                 {name: "fix", agent: "other"},
		"fix —cwd demo":                          {name: "fix"},
		"demo fix the “login”  bug":              {prompt: "fix the “login”  bug"},
		"demo --worktree -a x say why -v fails":  {agent: "x", worktree: true, prompt: "say why -v fails"},
		"demo fix it now —Worktree --agent=x":    {agent: "x", worktree: true, prompt: "fix it now"},
		"demo job --worktree tidy":               {name: "job", worktree: true, prompt: "tidy"},
		"demo job\r\nfirst --worktree\nsecond":   {name: "job", prompt: "first --worktree\nsecond"},
		"demo --name job tidy":                   {name: "job", prompt: "tidy"},
		"demo 修复登录":                              {prompt: "修复登录"},
		"demo tests - do they pass?":             {prompt: "tests - do they pass?"},
		"--repo demo explain the --sandbox flag": {prompt: "explain the --sandbox flag"},
	} {
		wanted, prompt, err := parseNew(typed, []model.Repo{{Name: "demo", Path: "/demo"}})
		if err != nil {
			t.Errorf("%q: %v", typed, err)
		} else if got := (result{wanted.Name, wanted.Agent, prompt, wanted.Worktree}); got != want || wanted.Repo != "demo" || wanted.Sandbox {
			t.Errorf("%q gave %+v, want %+v", typed, got, want)
		}
	}
	if _, _, err := parseNew("demo job --sandbx", nil); !model.HasCode(err, model.CodeUsage) {
		t.Errorf("a mistyped option gave %v", err)
	}
}
