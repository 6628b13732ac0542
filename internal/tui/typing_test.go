package tui

import (
	"fmt"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"pgregory.net/rapid"

	"acpbot/internal/model"
)

var sampleCommand = model.Action{Kind: model.KindExecute, Command: "make clean"}

// prose draws what a person types or pastes, with much that is also a key of a card's.
func prose(t *rapid.T) tea.Msg {
	letter := rapid.SampledFrom([]rune("aaasSddyynvtpexcu/:? jkgGiorw1.")).Draw(t, "letter")
	return rapid.SampledFrom([]tea.Msg{
		tea.KeyPressMsg{Code: letter, Text: string(letter)}, tea.KeyPressMsg{Code: letter, Text: string(letter)},
		tea.KeyPressMsg{Code: letter, Text: string(letter)}, tea.KeyPressMsg{Code: tea.KeyEnter},
		tea.KeyPressMsg{Code: tea.KeyBackspace}, tea.KeyPressMsg{Code: tea.KeyTab}, tea.KeyPressMsg{Code: tea.KeyEscape},
		tea.PasteMsg{Content: string(letter)}, tea.PasteMsg{Content: "\x12a\ny\n"},
	}).Draw(t, "input")
}

func pause(t *rapid.T) time.Duration {
	return rapid.SampledFrom([]time.Duration{0, guard / 2, guard, 2 * time.Second, time.Minute}).Draw(t, "pause")
}

func TestNoTypingAnswersACard(t *testing.T) {
	cards := []model.Action{sampleCommand, sampleQuestion, {Kind: model.KindWrite, Diff: sampleDiff}}
	rapid.Check(t, func(r *rapid.T) {
		s := newStage(t, 60, 24)
		for i := range 40 {
			switch rapid.IntRange(0, 9).Draw(r, "news") {
			case 0, 1:
				s.askAs(fmt.Sprint("card", i), rapid.SampledFrom(cards).Draw(r, "card"))
			case 2:
				s.cards.approvals = s.cards.approvals[min(1, len(s.cards.approvals)):]
			}
			s.wait(pause(r))
			s.give(prose(r))
			if s.answered() || s.cards.focused() {
				r.Fatalf("typing reached a card:\n%s", s.shown())
			}
		}
	})
}

func TestNoTypingConfirmsOrChooses(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s := newStage(t, 60, 24)
		s.press("tab", rapid.SampledFrom([]string{"p", "x", "c", "Q", "S", ":", "X", "N", "H", "y"}).Draw(r, "opener"))
		opened := s.env.dialogs.current
		if opened == nil {
			r.Fatal("no dialog opened")
		}
		for i := 0; i < 20 && s.env.dialogs.current == opened; i++ {
			s.clock = s.clock.Add(pause(r))
			if s.route(prose(r)) != nil || s.sessions.shown.Name != "parser" || s.env.dialogs.current != nil && s.env.dialogs.current != opened {
				r.Fatalf("typing acted:\n%s", s.shown())
			}
		}
	})
}

func TestTypingUnderACardGoesToTheDraft(t *testing.T) {
	s := newStage(t, 80, 24)
	s.press("fix it ")
	s.ask(sampleCommand)
	s.wait(2 * time.Second)
	s.press("and test")
	if s.composer.text() != "fix it and test" || !strings.Contains(s.shown(), "ctrl+r then a allow once") {
		t.Fatal(s.shown())
	}
	s.press(answerKey, "a", "!")
	if !s.answered() || s.composer.text() != "fix it and test!" {
		t.Fatal(s.shown())
	}
}

func TestTheKeyboardIsGivenToOneCardForAMoment(t *testing.T) {
	for name, between := range map[string]func(*stage){
		"another card takes its place": func(s *stage) {
			s.cards.approvals = nil
			s.askAs("other", sampleCommand)
			s.wait(guard)
		},
		"the user walks away": func(s *stage) { s.wait(keyboardLapse) },
		"the machine sleeps":  func(s *stage) { s.clock = s.clock.Add(time.Hour) },
		"prose follows":       func(s *stage) { s.press("re") },
		"a paste follows":     func(s *stage) { s.give(tea.PasteMsg{Content: "a"}) },
	} {
		s := newStage(t, 80, 24)
		s.ask(sampleCommand)
		s.wait(guard)
		s.press(answerKey)
		between(s)
		s.press("a")
		if s.answered() || !strings.HasSuffix(s.composer.text(), "a") {
			t.Errorf("when %s:\n%s", name, s.shown())
		}
	}
}

func TestACardThatHasJustAppearedTakesNoKey(t *testing.T) {
	s := newStage(t, 80, 24)
	s.ask(sampleCommand)
	s.press(answerKey)
	for range 20 {
		s.wait(guard / 2)
		s.press("a")
	}
	s.wait(guard)
	s.press("enter")
	if s.answered() {
		t.Fatal("a key answered a card unseen")
	}
	s.press("a")
	if !s.answered() {
		t.Fatal("a did not answer")
	}
}

func TestTheRestOfALateAnswerIsNoPrompt(t *testing.T) {
	s := newStage(t, 80, 24)
	s.ask(sampleCommand)
	s.wait(guard)
	s.press(answerKey, "d", "not ")
	s.cards.approvals = nil
	s.wait(0)
	s.press("now")
	if !s.composer.empty() || !strings.Contains(s.shown(), "Too late") {
		t.Fatal(s.shown())
	}
}

func TestASettledCardSaysWhyWhileTheUserTypes(t *testing.T) {
	s := newStage(t, 120, 24)
	row := model.AuditRow{Approval: "k7m2pq", Session: "old", Command: "make", Decision: model.Deny, By: "timeout", Reason: "nobody answered"}
	s.give(model.Event{Type: model.EventDecision, Decision: &row})
	s.press("more words")
	if !strings.Contains(s.shown(), "k7m2pq was denied by timeout (nobody answered) · old · make") {
		t.Fatal(s.shown())
	}
}

func TestADraftNeverFallsToAnotherSession(t *testing.T) {
	s := newStage(t, 80, 24)
	s.press("delete it")
	s.give(hostState{host: s.hosts[0], snapshot: model.Snapshot{Sessions: s.sessions.all[1:]}})
	s.press("enter")
	if s.sessions.shown.Name != "parser" || s.composer.text() != "delete it" || !strings.Contains(s.shown(), "has been removed") {
		t.Fatal(s.shown())
	}

	s.outbox.keepUnsent("old", model.Prompt{Text: "meant for old"})
	if s.composer.text() != "delete it" {
		t.Fatalf("another session's text came here: %q", s.composer.text())
	}
	s.press("ctrl+c", "ctrl+s", "old", "enter")
	if s.composer.text() != "meant for old" {
		t.Fatal(s.shown())
	}
}

func TestAnEditedPromptShowsItsNewText(t *testing.T) {
	s := newStage(t, 80, 24)
	s.transcript.add(model.Event{Type: model.EventEdited, Turn: 2, Text: "Then update the changelog"})
	if shown := s.shown(); !strings.Contains(shown, "queued Then update the changelog") || strings.Contains(shown, "the docs") {
		t.Fatal(shown)
	}
}

func TestASlowDialogNeverTakesThePlaceOfAnother(t *testing.T) {
	for shown, turnTo := range map[string]func(*stage){
		"Revert internal/parser/scan.go?": func(s *stage) { s.press("r") },
		"half a comment":                  func(s *stage) { s.press("c", "half a comment") },
		"half a reason": func(s *stage) {
			s.ask(sampleCommand)
			s.press(answerKey)
			s.wait(guard)
			s.press("d", "half a reason")
		},
		"Discard it?": func(*stage) {},
	} {
		s := newStage(t, 80, 24)
		s.reviewOf(sampleChanges)
		turnTo(s)
		s.give(reply(func() tea.Cmd { return s.env.preview("Discard it?", "", nil, tea.Quit) }))
		s.mustShow(t, shown)
	}
}
