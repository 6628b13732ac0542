package tui

import (
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"acpbot/internal/api"
	"acpbot/internal/client"
	"acpbot/internal/model"
)

// stage is an app with a clock that tests move. Its commands are never run, so it needs no host; e2e covers those.
type stage struct {
	*app
	clock time.Time
}

var answerKey = label(keyAnswer)

var start = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func newStage(tb testing.TB, width, height int) *stage {
	tb.Helper()
	s := &stage{app: newApp(newEnv(tb.Context(), client.Options{}, api.Caller{Dir: "/src/greeter"})), clock: start}
	s.env.now = func() time.Time { return s.clock }
	s.sessions.all = []model.Session{
		{Name: "parser", Agent: "claude", Model: "sonnet", Cwd: "/src/greeter", State: model.StateRunning, Permissions: model.ApproveReads,
			Queued: 1, Usage: model.Usage{Size: 100, Percent: 21, Cost: 0.42, Currency: "USD"}, Confinement: model.Unconfined,
			Title: "Accept CRLF", LastActive: start, Step: &model.ToolCall{Kind: model.KindExecute, Title: "go vet ./..."}},
		{Name: "翻訳", Agent: "codex", State: model.StateWaiting, Waiting: 2, Repo: "docs", Branch: "acpbot/翻訳", LastActive: start.Add(-5 * time.Minute)},
		{Name: "old", Agent: "gemini", State: model.StateClosed, Title: "Try another layout", LastActive: start.Add(-50 * time.Hour)},
	}
	s.sessions.shown = s.sessions.all[0]
	s.transcript = newTranscript(s.sessions.shown)
	s.hosts[0].seen, s.presence.lastInput = true, start
	for _, session := range slices.Backward(s.sessions.all) {
		s.sessions.hosted = append(s.sessions.hosted, session)
	}
	for _, event := range conversation() {
		s.transcript.add(event)
	}
	s.give(tea.WindowSizeMsg{Width: width, Height: height})
	return s
}

func conversation() []model.Event {
	return []model.Event{
		{Type: model.EventQueued, Turn: 1, Text: "Make the parser accept CRLF"},
		{Type: model.EventStarted, Turn: 1, Text: "Make the parser accept CRLF"},
		{Type: model.EventThought, Text: "The scanner splits on LF alone."},
		{Type: model.EventPlan, Plan: []model.PlanEntry{{Content: "Find it", Status: "completed"}, {Content: "Fix it", Status: "in_progress"}}},
		{Type: model.EventText, Text: "## Cause\n\n`split` keeps the **carriage"},
		{Type: model.EventText, Text: " return**:\n\n- 日本語 fails too\n- so does \x1b[2J"},
		{Type: model.EventTool, Tool: &model.ToolCall{ID: "1", Title: "go test ./...", Status: model.ToolRunning}},
		{Type: model.EventTool, Tool: &model.ToolCall{ID: "1", Title: "go test ./...", Status: model.ToolFailed, Output: "--- FAIL: TestCRLF\nFAIL\n", ExitCode: new(1)}},
		{Type: model.EventQueued, Turn: 2, Text: "Then update the docs"},
	}
}

func (s *stage) give(msg tea.Msg) {
	s.Update(msg)
	s.View()
}

func (s *stage) press(keys ...string) {
	named := map[string]tea.KeyPressMsg{
		"enter": {Code: tea.KeyEnter}, "esc": {Code: tea.KeyEscape}, "tab": {Code: tea.KeyTab}, "up": {Code: tea.KeyUp}, "down": {Code: tea.KeyDown},
		"end": {Code: tea.KeyEnd}, "pgup": {Code: tea.KeyPgUp}, "pgdown": {Code: tea.KeyPgDown}, "right": {Code: tea.KeyRight},
		"shift+tab": {Code: tea.KeyTab, Mod: tea.ModShift}, "backspace": {Code: tea.KeyBackspace}, "space": {Code: tea.KeySpace, Text: " "},
	}
	for _, key := range keys {
		if letter, ok := strings.CutPrefix(key, "ctrl+"); ok {
			s.give(tea.KeyPressMsg{Code: rune(letter[0]), Mod: tea.ModCtrl})
		} else if msg, ok := named[key]; ok {
			s.give(msg)
		} else {
			for _, r := range key {
				s.give(tea.KeyPressMsg{Code: r, Text: string(r)})
			}
		}
	}
}

func (s *stage) wait(d time.Duration) {
	s.clock = s.clock.Add(d)
	s.give(s.clock)
}

// ask makes an action wait for approval.
func (s *stage) ask(action model.Action) { s.askAs("k7m2pq", action) }

func (s *stage) askAs(id string, action model.Action) {
	action.Cwd = "/src/greeter"
	approval := model.Approval{ID: id, Session: "parser", Agent: "claude", Action: action, Reason: "the mode asks", Expires: start.Add(30 * time.Minute)}
	if action.Command != "" {
		approval.Remember = []model.Rule{{Kind: model.KindExecute, Pattern: "go test"}}
	}
	s.cards.approvals = append(s.cards.approvals, approval)
	s.cards.deferred = nil
	s.wait(0)
}

// reviewOf opens the changes screen, as if the host had answered with a diff.
func (s *stage) reviewOf(changes model.Changes) {
	s.sessions.shown.State, s.sessions.shown.Queued, s.sessions.shown.Branch = model.StateIdle, 0, "acpbot/parser"
	s.press("ctrl+d")
	s.review.show(changes)
	s.wait(0)
}

// hostHas gives the app a snapshot, with the sessions oldest first.
func (s *stage) hostHas(sessions ...model.Session) tea.Cmd {
	_, cmd := s.Update(hostState{host: s.hosts[0], snapshot: model.Snapshot{Sessions: sessions}})
	return cmd
}

func (s *stage) mustShow(tb testing.TB, texts ...string) {
	tb.Helper()
	for _, text := range texts {
		if !strings.Contains(s.shown(), text) {
			tb.Fatalf("no %q in:\n%s", text, s.shown())
		}
	}
}

func (s *stage) answered() bool {
	return s.cards.shown != nil && s.cards.shown.sent
}

func (s *stage) shown() string { return ansi.Strip(s.View().Content) }
