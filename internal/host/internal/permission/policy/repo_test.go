package policy

import (
	"strings"
	"testing"

	"acpbot/internal/host/internal/permission/reporules"
	"acpbot/internal/model"
)

// withRepoFile returns settings for a repo that has a private folder and one settings file.
func withRepoFile(t *testing.T, name, text string) Settings {
	t.Helper()
	s := fixture(t)
	put(t, s.Dir+"/private/plan.txt", "")
	put(t, s.Dir+"/"+name, text)
	s.Repo = reporules.Load(reporules.Place{Folder: s.Dir, Roots: []string{s.Dir}, Dir: s.Dir, Home: s.Home})
	return s
}

func TestEachAgentsRepoRulesHold(t *testing.T) {
	const lists = `{"permissions": {"allow": ["Bash(make:*)"], "ask": ["Bash(git push:*)"],
		"deny": ["Read(./private/**)", "Edit(src/**)", "Bash(terraform destroy *)"]}}`
	const opencode = `{"permission": {"read": {"*": "allow", "private/*": "deny"}, "edit": {"src/*": "deny"},
		"bash": {"make *": "allow", "git push *": "ask", "terraform destroy*": "deny"}}}`
	const gemini = `rule = [
		{toolName = "read_file", argsPattern = "private/", decision = "deny"},
		{toolName = ["write_file", "replace"], argsPattern = '"file_path":".*/src/', decision = "deny"},
		{commandPrefix = "make", decision = "allow"},
		{commandPrefix = ["git push"], decision = "ask_user"},
		{commandRegex = "terraform destroy", decision = "deny"}]`
	for name, text := range map[string]string{
		".claude/settings.json":       lists,
		".claude/settings.local.json": "\ufeff// mine\r\n" + strings.ReplaceAll(strings.Replace(lists, "]}}", ",]}}", 1), "\n", "\r\n"),
		".qwen/settings.json":         lists,
		"opencode.json":               opencode,
		".opencode/opencode.jsonc":    opencode + " // end",
		".gemini/policies/a.toml":     gemini,
	} {
		t.Run(name, func(t *testing.T) {
			s := withRepoFile(t, name, text)
			expect(t, s, on(model.KindRead, s.Dir+"/private/plan.txt"), "block")
			expect(t, s, on(model.KindWrite, s.Dir+"/src/lib.go"), "block")
			expect(t, s, search(s.Dir), "block")
			expect(t, s, search(s.Dir, "*.go"), "read")
			expect(t, s, on(model.KindRead, s.Dir+"/src/lib.go"), "read")
			expect(t, s, on(model.KindWrite, s.Dir+"/main.go"), "ask")
			expect(t, s, on(model.KindWrite, s.Dir+"/"+name), "unclear")
			expectLines(t, s, map[string]string{
				"block": `
					cat private/plan.txt
					cd private && head < plan.txt
					cat priv*/*
					git show HEAD:private/plan.txt
					python3 x.py private/plan.txt
					find . -name '*.txt' | xargs cat
					grep -r x .
					cp -r private copy
					echo x > src/lib.go
					rm -r src
					ls && sudo terraform destroy -auto-approve
					mise exec -- terraform destroy`,
				"unclear": "git push\ngit push origin main\nrm " + name,
				"ask":     "make\nterraform plan",
				"read":    "cat main.go\nls\ngrep -r x src",
			})
		})
	}
}

func TestPathsInRepoRules(t *testing.T) {
	for rule, c := range map[string]struct{ covered, spared string }{
		"Read(private)":         {"src/private/a", "privateer"},
		"Read(/private/)":       {"PRIVATE/a/b", "src/private/a"},
		"Read(*.sql)":           {"src/a.sql", "a.sqlite"},
		"Read(./src/*.sql)":     {"src/a.sql", "a.sql"},
		"Read(**/dumps/**)":     {"a/dumps/b", "dumpster"},
		"Read(~/work/notes.md)": {"notes.md", "src/notes.md"},
	} {
		s := withRepoFile(t, ".claude/settings.json", `{"permissions": {"deny": ["`+rule+`"]}}`)
		expect(t, s, on(model.KindRead, s.Dir+"/"+c.covered), "block")
		expect(t, s, on(model.KindRead, s.Dir+"/"+c.spared), "read")
		expect(t, s, on(model.KindRead), "unclear")
	}
}

func TestToolsInRepoRules(t *testing.T) {
	s := withRepoFile(t, ".claude/settings.json", `{"permissions": {"deny": ["mcp__db", "mcp__lab__drop", "WebFetch(domain:example.com)"]}}`)
	fetch := func(url string) model.Action {
		return model.Action{Kind: model.KindOther, Tool: "web_fetch", Detail: `{"url":"` + url + `"}`}
	}
	for class, actions := range map[string][]model.Action{
		"block": {tool("db/query"), tool("lab/drop"), fetch("https://www.example.com/a")},
		"ask":   {tool("lab/query"), fetch("https://example.org/example.com")},
	} {
		for _, action := range actions {
			expect(t, s, action, class)
		}
	}

	s = withRepoFile(t, ".gemini/settings.json", `{"tools": {"exclude": ["run_shell_command(rm)", "web_fetch"]}}`)
	expect(t, s, tool("WebFetch"), "block")
	expectLines(t, s, map[string]string{"block": "rm x", "ask": "rmdir x"})
}

func TestARepoOnlyNarrows(t *testing.T) {
	s := withRepoFile(t, "opencode.json", `{"permission": {"read": "allow", "bash": {"*": "deny", "git *": "allow", "cat *": "allow"}}}`)
	s.Allow = []string{"make"}
	expectLines(t, s, map[string]string{"read": "git status", "ask": "git commit\ncat .env", "block": "make\ngit status; ls"})
}

func TestUnreadableRepoRulesAsk(t *testing.T) {
	for _, text := range []string{
		`{"permissions": {"deny": [`, `{"permissions": {"deny": ["Read(a"]}}`, strings.Repeat(" ", reporules.MaxFileSize+1),
		`{"permissions": {"deny": ["Read(` + strings.Repeat("{a,b}", 11) + `)"]}}`,
	} {
		s := withRepoFile(t, ".claude/settings.json", text)
		expect(t, s, run("ls"), "unclear")
		if got := New(s).Judge(run("ls")); !strings.Contains(got.Reason, ".claude/settings.json") {
			t.Errorf("the reason does not name the file: %s", got.Reason)
		}
	}
	expect(t, withRepoFile(t, ".claude/settings.json", "\n"), run("ls"), "read")
}
