package tui

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
)

var update = flag.Bool("update", false, "rewrite the golden screens")

const sampleDiff = `--- /src/greeter/scan.go
+++ /src/greeter/scan.go
@@ -1,3 +1,4 @@
 func split(text string) []string {
-	return strings.Split(text, "\n")
+	// 改行は二種類ある
+	return strings.Split(normal(text), "\n")
 }
`

var sampleQuestion = model.Action{Kind: model.KindQuestion, Title: "Which store?", Question: &model.Question{Fields: []model.Field{
	{Key: "store", Prompt: "Which store?", Type: model.FieldOne, Required: true, FreeText: true,
		Options: []model.Option{{Value: "sqlite", Label: "SQLite", Description: "one file"}, {Value: "pg", Label: "Postgres"}}},
	{Key: "port", Prompt: "Which port?", Type: model.FieldInteger},
}}}

var samplePlan = model.Action{Kind: model.KindQuestion, Plan: true, Title: "Ready to code?",
	Detail: "# Plan\n\n1. Split on **both** endings\n2. Add `TestCRLF`\n\n" + strings.Repeat("- check one more caller\n", 20),
	Question: &model.Question{Fields: []model.Field{{Key: "choice", Prompt: "Ready to code?", Type: model.FieldOne, Required: true,
		Options: []model.Option{{Value: "yes", Label: "Yes, go ahead"}, {Value: "no", Label: "Keep planning"}}}}},
}

var sampleChanges = model.Changes{
	Stat: []model.FileStat{{Path: "internal/parser/scan.go", Added: 2, Removed: 1}, {Path: "logo.png", Binary: true}, {Path: "notes.md", Added: 1}},
	Diff: `diff --git a/internal/parser/scan.go b/internal/parser/scan.go
--- a/internal/parser/scan.go
+++ b/internal/parser/scan.go
@@ -98,3 +98,4 @@ package parser
 func split(text string) []string {
-	return strings.Split(text, "\n")
+	// 改行は二種類ある
+	return strings.Split(normal(text), "\n")
 }
diff --git a/logo.png b/logo.png
Binary files a/logo.png and b/logo.png differ
diff --git a/notes.md b/notes.md
new file mode 100644
--- /dev/null
+++ b/notes.md
@@ -0,0 +1 @@
+CRLF is accepted.
`}

func (s *stage) askToEdit() {
	s.cards.approvals = []model.Approval{{
		ID: "k7m2pq", Session: "parser", Agent: "claude", Turn: 1, Expires: start.Add(30 * time.Minute),
		Explanation: "`split` keeps the carriage return, so I will **normalise** the text first.",
		Action:      model.Action{Kind: model.KindWrite, Cwd: "/src/greeter", Paths: []string{"/src/greeter/scan.go"}, Diff: sampleDiff},
		Reason:      model.WhyChanges + "/src/greeter/scan.go", Remember: []model.Rule{{Kind: model.KindWrite, Pattern: "/src/greeter"}},
	}}
	s.wait(0)
}

// delegate has a subagent run a command, which has printed some lines.
func (s *stage) delegate() {
	call := func(kind model.EventType, tool model.ToolCall) {
		s.transcript.add(model.Event{Type: kind, Time: start, Tool: &tool})
	}
	call(model.EventTool, model.ToolCall{ID: "task", Kind: model.KindOther, Title: "Check the callers", Status: model.ToolRunning})
	call(model.EventTool, model.ToolCall{ID: "other", Kind: model.KindRead, Title: "Read go.mod", Status: model.ToolCompleted})
	call(model.EventTool, model.ToolCall{ID: "a", Parent: "task", Kind: model.KindRead, Title: "Read main.go", Status: model.ToolCompleted})
	call(model.EventTool, model.ToolCall{ID: "b", Parent: "task", Kind: model.KindExecute, Title: "make check", Status: model.ToolRunning})
	call(model.EventOutput, model.ToolCall{ID: "b", Parent: "task", Output: "one\ntwo\nthree\n\x1b[32mok\x1b[m parser\n10%\r60%\n"})
	s.wait(75 * time.Second)
}

func TestGoldenScreens(t *testing.T) {
	asking := func(action model.Action, keys ...string) func(*stage) {
		return func(s *stage) {
			s.ask(action)
			s.wait(guard)
			s.press(keys...)
		}
	}
	command := model.Action{Kind: model.KindExecute, Command: "go test ./... &&\necho \u202edone", Env: []string{"CGO_ENABLED=0"}, CwdAssumed: true}
	for name, arrange := range map[string]func(*stage){
		"welcome": func(s *stage) {
			*s.sessions = sessionList{}
			s.welcome.agents = []model.AgentInfo{{Name: "claude", Default: true, Source: "missing"}}
		},
		"elsewhere": func(s *stage) {
			s.sessions.shown, s.welcome.agents = model.Session{}, []model.AgentInfo{{Name: "claude", Default: true}}
		},
		"starting": func(s *stage) {
			s.outbox.start(s.outbox.addStart(model.SessionSpec{Name: "docs", Agent: "codex", Cwd: "/src/docs"}))
			s.wait(0)
			s.press("Fix the index", "enter")
		},
		"session":  func(s *stage) { s.press("one", "ctrl+j", "two") },
		"tool":     func(s *stage) { s.press("tab", "k", "space", "end") },
		"offline":  func(s *stage) { s.give(hostLost{s.hosts[0], model.Errorf(model.CodeNoHost, "gone")}) },
		"sessions": func(s *stage) { s.press("ctrl+s") },
		"complete": func(s *stage) {
			s.press("/")
			s.composer.offer("/", []model.Option{{Label: "review", Description: "Review the changes"}, {Label: "compact"}})
		},
		"help":     func(s *stage) { s.press("?") },
		"command":  asking(command, answerKey),
		"typing":   asking(command, "and test"),
		"deny":     asking(command, answerKey, "d", "not now"),
		"deferred": asking(command, "esc"),
		"diff":     (*stage).askToEdit,
		"network":  asking(model.Action{Kind: model.KindNetwork, Title: "Connect", Address: "docs.example.com:443"}),
		"outside":  asking(model.Action{Kind: model.KindExecute, Command: "gh pr create", Outside: true}),
		"fallback": func(s *stage) {
			s.sessions.shown.Permissions, s.sessions.shown.Confinement = model.ApproveSandboxed, model.ConfinedWrites
			pickPermissions(s.env, s.sessions.shown)
		},
		"question": asking(sampleQuestion, answerKey),
		"plan":     asking(samplePlan, answerKey, "down"),
		"changes":  func(s *stage) { s.reviewOf(sampleChanges) },
		"comment": func(s *stage) {
			s.reviewOf(sampleChanges)
			s.press("c", "Keep this for LF", "enter", "down", "v", "down", "c", "Name it better")
		},
		"comments": func(s *stage) {
			s.reviewOf(sampleChanges)
			s.press("c", "Keep this for LF", "enter", "right", "right", "c", "Say since when", "enter", "s")
		},
		"revert": func(s *stage) {
			s.reviewOf(sampleChanges)
			s.press("r")
		},
		"running": (*stage).delegate,
		"find":    func(s *stage) { s.press("ctrl+f", "testcrlf") },
		"copy": func(s *stage) {
			s.transcript.add(model.Event{Type: model.EventText, Message: 1, Text: "Try this:\n\n```sh\ngo test -run CRLF\n```"})
			s.press("tab", "y", "down")
		},
		"found": func(s *stage) {
			s.sessions.pickHit(s.env, []model.Hit{{Session: "old", Title: "Try another layout", Snippet: "… drop the CRLF case", Time: start}}, "crlf")
		},
		"new": func(s *stage) {
			s.wizard().pickName("codex", "", "/src/docs")
			s.press("tab", "shift+tab", "shift+tab")
		},
		"mode": func(s *stage) {
			s.press("shift+tab")
			s.composer.files = []string{"/home/me/shot.png", "/home/me/trace.txt"}
		},
		"shell": func(s *stage) {
			s.press("!go vet", "enter", "!git st")
			s.shells["parser"].result = &model.ShellResult{Output: "scan.go:3: undefined: normal", ExitCode: 1}
		},
		"unread": func(s *stage) {
			s.hostHas(append([]model.Session{{Name: "docs", Agent: "codex", Title: "Fix the index", State: model.StateIdle, Unread: true}},
				s.sessions.hosted...)...)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, 80, 24)
			arrange(s)
			var got strings.Builder
			for _, size := range []tea.WindowSizeMsg{{Width: 60, Height: 16}, {Width: 110, Height: 26}, {Width: 240, Height: 22}} {
				s.give(size)
				lines := strings.Split(s.shown(), "\n")
				for _, line := range lines {
					if widthOf(line) > size.Width || len(lines) != size.Height {
						t.Fatalf("at %v there are %d lines, with %q", size, len(lines), line)
					}
				}
				fmt.Fprintf(&got, "== %dx%d\n%s\n", size.Width, size.Height, regexp.MustCompile(`(?m) +$`).ReplaceAllString(s.shown(), ""))
			}
			file := "testdata/" + name + ".golden"
			if *update {
				if err := os.WriteFile(file, []byte(got.String()), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if want, err := os.ReadFile(file); err != nil || string(want) != got.String() {
				t.Errorf("%s differs (%v); -update rewrites it as:\n%s", file, err, &got)
			}
		})
	}
}

func TestTextFromAgentsNeverCommandsTheTerminal(t *testing.T) {
	const text = "x\x1b]0;title\a\x1b[2J\u202e"
	s := newStage(t, 150, 120)
	s.sessions.shown = model.Session{Name: "parser", Agent: text, Model: text, Effort: text, AgentMode: text, Cwd: text, Branch: text, Title: text, Repo: text,
		State: model.StateRunning, Step: &model.ToolCall{Title: text}, Usage: model.Usage{Currency: text}}
	s.sessions.all[0] = s.sessions.shown
	for _, kind := range []model.EventType{
		model.EventStarted, model.EventQueued, model.EventText, model.EventThought, model.EventTool, model.EventOutput,
		model.EventPlan, model.EventWarning, model.EventDecision,
	} {
		s.transcript.add(model.Event{Type: kind, Text: text, Tool: &model.ToolCall{Kind: model.KindExecute, Title: text, Output: text},
			Plan: []model.PlanEntry{{Content: text}}, Decision: &model.AuditRow{Command: text, By: text}})
	}
	check := func() {
		t.Helper()
		if screen := s.View().Content; strings.ContainsAny(screen, "\a\u202e") || strings.Contains(screen, "\x1b[2J") {
			t.Errorf("got %q", screen)
		}
	}
	for _, key := range []string{"ctrl+o", "ctrl+s", "ctrl+x", "esc", "tab", "y", "esc", "/x", "esc", "N", "esc", "tab", "!ls", "enter"} {
		check()
		s.press(key)
	}
	s.shells["parser"].result, s.composer.files = &model.ShellResult{Output: text}, []string{text}
	check()
	s.reviewOf(model.Changes{Unrestored: []string{text}, Diff: "── " + text + "\n@@ -5 +5 @@ " + text + "\n-" + text + "\n+" + text + "\n" + text})
	for _, key := range []string{"cx", "enter", "s", "esc", "x", "esc", "r", "esc", "t", "esc", "esc"} {
		check()
		s.press(key)
	}
	s.ask(model.Action{Command: text, Diff: "-" + text, Detail: text, Env: []string{text}, Paths: []string{text}, Notes: []string{text},
		Question: &model.Question{URL: text, Fields: []model.Field{{Prompt: text, Options: []model.Option{{Label: text, Description: text}}}}}})
	check()
	s.cards.shown.Explanation, s.cards.shown.IsPlan, s.cards.shown.content = text, true, nil
	check()
}
