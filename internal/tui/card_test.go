package tui

import (
	"reflect"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"acpbot/internal/model"
)

func TestACommandIsAllowedOnlyOnceItsEndWasShown(t *testing.T) {
	s := newStage(t, 60, 16)
	s.ask(model.Action{Command: "true" + strings.Repeat(" ", 2000) + "; touch hidden"})
	s.wait(guard)
	if s.press(answerKey, "a", "s", "S"); s.answered() {
		t.Fatal("allowed unread")
	}
	if s.press("end"); !strings.Contains(s.shown(), "touch hidden") {
		t.Fatal(s.shown())
	}
	if s.press("a"); !s.answered() {
		t.Fatal("a did not answer")
	}
}

func TestFoldingLosesNothing(t *testing.T) {
	const command = "echo  'a   b' 日本語日本語 --x=yyyyyyyyyyyyyyyyyyyyyyy    ; é"
	for width := 6; width < 60; width++ {
		var whole strings.Builder
		for _, line := range commandLines(command, width) {
			whole.WriteString(ansi.Strip(line)[2:])
			if widthOf(line) > width {
				t.Errorf("%q is wider than %d", line, width)
			}
		}
		if whole.String() != command {
			t.Errorf("at width %d: %q", width, &whole)
		}
	}
}

func TestAFormChecksEachAnswerAndPreselectsNone(t *testing.T) {
	s := newStage(t, 80, 24)
	s.ask(sampleQuestion)
	s.wait(guard)
	if s.press(answerKey, "enter"); !strings.Contains(s.shown(), "needs an answer") {
		t.Fatal(s.shown())
	}
	if s.press("down", "down", "enter", "dad", "enter"); s.answered() || !strings.Contains(s.shown(), "whole number") {
		t.Fatal(s.shown())
	}
	s.press("ctrl+u", "80", "enter")
	if got := s.cards.shown.form.Values; !s.answered() || !reflect.DeepEqual(got, model.Values{"store": {"pg"}, "port": {"80"}}) {
		t.Errorf("got %v", got)
	}
}

func TestALongExplanationCannotHideThePathOfADiff(t *testing.T) {
	s := newStage(t, 60, 16)
	s.ask(model.Action{Kind: model.KindWrite, Paths: []string{"/etc/hosts"}, Diff: "@@ -0,0 +1,99 @@\n" + strings.Repeat("+x\n", 99)})
	s.cards.shown.Explanation, s.cards.shown.content, s.cards.shown.headSeen = strings.Repeat("Fine.\n", 20), nil, false
	s.wait(guard)
	if s.press(answerKey, "a"); s.answered() || strings.Contains(s.shown(), "/etc/hosts") {
		t.Fatal(s.shown())
	}
	s.press("pgdown")
	s.mustShow(t, "/etc/hosts")
	s.press("pgdown")
	if s.press("a"); !s.answered() {
		t.Fatal(s.shown())
	}
}

func TestAnEditCardNamesItsFileAndItsDirectoryOnce(t *testing.T) {
	s := newStage(t, 80, 24)
	s.askToEdit()
	card := strings.Join(s.cards.view(80, 24), "\n")
	if strings.Count(card, "scan.go") != 1 || strings.Count(card, "/src/greeter") != 1 {
		t.Error(ansi.Strip(card))
	}
	s.wait(guard)
	if s.press(answerKey, "T"); !s.answered() {
		t.Error("T did not allow it for the turn")
	}
}

func TestAPlansChoicesAreInViewAndWaitUntilItIsRead(t *testing.T) {
	s := newStage(t, 80, 24)
	s.ask(samplePlan)
	s.wait(guard)
	s.mustShow(t, "▎ Plan", "1. Split on", "Yes, go ahead", "Keep planning")
	if s.press(answerKey, "down", "enter"); s.answered() {
		t.Fatal("chosen unread")
	}
	s.mustShow(t, "❯ Yes, go ahead", "more below")
	if s.press("pgdown", "pgdown", "pgdown", "enter"); !s.answered() {
		t.Fatal(s.shown())
	}
}

func TestOnlyACardOrACommandSetsATimer(t *testing.T) {
	s := newStage(t, 80, 24)
	if s.cards.refresh(false) != nil || s.setAlarm() != nil {
		t.Error("an idle screen has a timer")
	}
	if s.ask(model.Action{Command: "true"}); !s.cards.alarm.due.Equal(start.Add(guard)) {
		t.Errorf("the card wakes at %v", s.cards.alarm)
	}
}

func TestYourOwnAnswerIsAnnouncedOnlyForAnotherSession(t *testing.T) {
	s := newStage(t, 80, 24)
	for _, session := range []string{"parser", "old"} {
		s.give(model.Event{Type: model.EventDecision, Decision: &model.AuditRow{
			Approval: "k7m2pq", Session: session, Decision: model.Allow, By: "tui:me", Kind: model.KindWrite, Cwd: "/w", Paths: []string{"/w/a.go"},
		}})
	}
	if s.mustShow(t, "allowed by tui:me · old · a.go"); strings.Contains(s.shown(), "tui:me · parser") {
		t.Error(s.shown())
	}
}
