package tui

import (
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"acpbot/internal/model"
)

func TestScrollingBackHoldsStillWhileTextArrives(t *testing.T) {
	s := newStage(t, 60, 16)
	s.press("pgup")
	before := s.shown()
	if s.transcript.add(model.Event{Type: model.EventText, Text: "the latest"}); s.shown() != before {
		t.Errorf("moved to:\n%s", s.shown())
	}
	if s.press("tab", "G"); !strings.Contains(s.shown(), "the latest") {
		t.Error(s.shown())
	}
}

func TestALongMessageIsSplitAndStaysCode(t *testing.T) {
	tr := newTranscript(model.Session{})
	tr.add(model.Event{Type: model.EventText, Text: "```\n"})
	for range 100 {
		tr.add(model.Event{Type: model.EventText, Text: strings.Repeat("# code\n\n", 100)})
	}
	lines := 0
	for _, b := range tr.blocks {
		lines += strings.Count(b.Text, "# code\n")
		if !strings.HasPrefix(b.Text, "```\n") || len(b.Text) > 4*messagePart {
			t.Errorf("a part has %d bytes, and starts %.10q", len(b.Text), b.Text)
		}
	}
	if lines != 100*100 {
		t.Errorf("%d lines are left", lines)
	}
}

func TestTheTranscriptIsBounded(t *testing.T) {
	tr, text := newTranscript(model.Session{}), strings.Repeat("x", 1<<20)
	for range 3 * maxTranscript / len(text) {
		tr.add(model.Event{Type: model.EventStarted, Text: text})
	}
	tr.press("home")
	if top := tr.view(80, 10)[0]; len(tr.blocks)*len(text) > maxTranscript || !strings.Contains(top, "session log") {
		t.Errorf("%d blocks are held, under %q", len(tr.blocks), top)
	}
}

func TestPastesAndHistoryKeepTheirText(t *testing.T) {
	s := newStage(t, 80, 24)
	s.give(tea.PasteMsg{Content: "a\r\nb "})
	s.give(tea.PasteMsg{Content: "all:\n\tmake"})
	s.give(tea.PasteMsg{Content: strings.Repeat("x", model.MaxPrompt)})
	if !strings.Contains(s.shown(), "at most 8 MiB") {
		t.Error(s.shown())
	}
	if s.press("up", "up"); s.composer.text() != "Then update the docs" {
		t.Errorf("recalled %q", s.composer.text())
	}
	if s.press("down"); s.composer.text() != "a\nb all:\n\tmake" {
		t.Errorf("the draft is %.100q", s.composer.text())
	}
}

func TestALongReplyIsCopiedAsItWasWritten(t *testing.T) {
	tr := newTranscript(model.Session{})
	whole := "Start\n\n```go\n" + strings.Repeat("x := 1\n\n", 6000) + "```\n\n" + strings.Repeat("Some words.\n\n", 1000) + "End"
	tr.add(model.Event{Type: model.EventText, Text: "earlier"})
	for chunk := range slices.Chunk([]byte(whole), 700) {
		tr.add(model.Event{Type: model.EventText, Message: 1, Text: string(chunk)})
	}
	if got := tr.replies(); len(tr.blocks) < 5 || !slices.Equal(got, []string{whole, "earlier"}) {
		t.Errorf("%d blocks gave %d replies, the first of %d bytes and not %d", len(tr.blocks), len(got), len(got[0]), len(whole))
	}
}

func TestTooMuchIsNotCopied(t *testing.T) {
	s := newStage(t, 80, 24)
	if copyText(s.env, strings.Repeat("x", 512<<10)) == nil || copyText(s.env, strings.Repeat("x", 512<<10+1)) != nil {
		t.Error(s.shown())
	}
}

func TestFindGoesThroughEveryMatchHoweverFar(t *testing.T) {
	s := newStage(t, 80, 24)
	s.transcript.add(model.Event{Type: model.EventText, Message: 1, Text: "Needle one\nneedle two"})
	for i := range 3000 {
		s.transcript.add(model.Event{Type: model.EventText, Message: 2 + i, Text: "hay"})
	}
	s.transcript.add(model.Event{Type: model.EventTool, Tool: &model.ToolCall{ID: "x", Title: "grep", Output: "a NEEDLE three"}})
	s.press("ctrl+f")

	next := func(msg tea.Msg) string {
		for cmd := s.route(msg); cmd != nil; {
			cmd = s.route(cmd())
		}
		return ansi.Strip(s.transcript.linesOf(s.transcript.found.block)[s.transcript.found.line])
	}
	up, down := tea.KeyPressMsg{Code: tea.KeyUp}, tea.KeyPressMsg{Code: tea.KeyDown}
	for _, step := range []struct {
		msg  tea.Msg
		want string
	}{{tea.PasteMsg{Content: "neeDle"}, "three"}, {up, "two"}, {up, "one"}, {up, "one"}, {down, "two"}, {down, "three"}, {down, "three"}} {
		if got := next(step.msg); !strings.HasSuffix(got, step.want) {
			t.Fatalf("got %q, want %s", got, step.want)
		}
		s.mustShow(t, step.want)
	}
	s.mustShow(t, "none later")
}

func TestACommandsTimeBeginsWhenItIsAllowed(t *testing.T) {
	s := newStage(t, 80, 24)
	call := model.ToolCall{ID: "c", Kind: model.KindExecute, Title: "make", Status: model.ToolRunning}
	s.transcript.add(model.Event{Type: model.EventTool, Time: start, Tool: &call})
	s.transcript.add(model.Event{Type: model.EventApproval, Approval: &model.Approval{ID: "card", ToolCall: "c"}})
	if s.wait(time.Minute); strings.Contains(s.shown(), "1m0s") {
		t.Fatal(s.shown())
	}
	s.transcript.add(model.Event{Type: model.EventDecision, Time: s.clock, Decision: &model.AuditRow{Approval: "card", Decision: model.Allow}})
	s.wait(3 * time.Second)
	s.mustShow(t, "make  3s")
	s.transcript.add(model.Event{Type: model.EventTurnEnded, Turn: 1})
	if strings.Contains(s.shown(), "make  3s") || s.transcript.calls.timing() {
		t.Fatal(s.shown())
	}
}

func TestADecisionStandsWithItsCallAndNamesPathsFromTheWorkspace(t *testing.T) {
	s := newStage(t, 80, 40)
	s.delegate()
	for call, name := range map[string]string{"b": "nested.go", "unknown": "own.go"} {
		s.transcript.add(model.Event{Type: model.EventDecision, Decision: &model.AuditRow{
			ToolCall: call, Approval: "card", Decision: model.Allow, Kind: model.KindWrite, Cwd: "/src/greeter", Paths: []string{"/src/greeter/" + name},
		}})
	}
	s.mustShow(t, "╎   allowed write nested.go", "\n    allowed write own.go")
}

func TestASubagentsStepsFollowTheDecisionThatLetItStart(t *testing.T) {
	s := newStage(t, 80, 40)
	s.transcript.add(model.Event{Type: model.EventTool, Tool: &model.ToolCall{ID: "task", Title: "Check the callers"}})
	s.transcript.add(model.Event{Type: model.EventDecision, Decision: &model.AuditRow{ToolCall: "task", Approval: "card", Decision: model.Allow, By: "cli:me"}})
	s.transcript.add(model.Event{Type: model.EventTool, Tool: &model.ToolCall{ID: "a", Parent: "task", Title: "Read main.go"}})
	if _, after, _ := strings.Cut(s.shown(), "(cli:me)"); !strings.Contains(after, "╎ ▸ ● Read main.go") {
		t.Error(s.shown())
	}
}
