package tui

import (
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
)

func (s *stage) order() string {
	var names []string
	for _, session := range s.sessions.all {
		names = append(names, session.Name)
	}
	return strings.Join(names, " ")
}

func TestThoseThatNeedTheUserComeFirst(t *testing.T) {
	s := newStage(t, 120, 40)
	sessions := []model.Session{
		{Name: "boss"}, {Name: "boss.a", Parent: "boss", Waiting: 1}, {Name: "done", Unread: true},
		{Name: "parser"}, {Name: "newest"}, {Name: "shut", State: model.StateClosed},
	}
	if s.hostHas(sessions...); s.order() != "boss boss.a done newest parser shut" {
		t.Fatal(s.order())
	}

	s.press("ctrl+s", "done", "enter")
	sessions[2].Unread = false
	if s.hostHas(sessions...); s.order() != "boss boss.a done newest parser shut" {
		t.Fatalf("the session moved while it was being read: %s", s.order())
	}
	s.press("tab", "]")
	if s.hostHas(sessions...); s.order() != "boss boss.a newest parser done shut" || s.sessions.shown.Name != "newest" {
		t.Fatal(s.order())
	}
}

func TestOnlyAUserWhoIsThereReadsASession(t *testing.T) {
	s := newStage(t, 80, 24)
	finished := model.Session{Name: "parser", Unread: true}
	s.wait(attention)
	if s.hostHas(finished); s.presence.reported != "" {
		t.Fatal("a screen that nobody is at has read it")
	}
	if s.press("x"); s.presence.reported != "parser" {
		t.Fatal("a key did not read it")
	}

	s.hostHas(model.Session{Name: "parser"})
	s.give(tea.BlurMsg{})
	if s.hostHas(finished); s.presence.reported != "" {
		t.Fatal("a window in the background has read it")
	}
}

func TestPresenceIsReportedAtMostEveryTenSeconds(t *testing.T) {
	s, reports := newStage(t, 80, 24), map[time.Time]bool{}
	for range 25 {
		s.wait(time.Second)
		s.press("x")
		reports[s.presence.lastReport] = true
	}
	s.wait(time.Hour)
	if reports[s.presence.lastReport] = true; len(reports) != 3 {
		t.Errorf("got %v", reports)
	}
}

func TestAModeThatIsSteppedOverNeverTakesEffect(t *testing.T) {
	s := newStage(t, 80, 24)
	var seen []string
	for range 5 {
		s.press("shift+tab")
		seen = append(seen, string(s.mode.choice.Mode))
	}
	if got := strings.Join(seen, " "); got != "approve-edits approve-sandboxed deny-all approve-reads approve-edits" || len(s.outbox.latest) > 0 {
		t.Fatalf("got %s, with %d calls", got, len(s.outbox.latest))
	}
	if s.press("x"); !s.mode.choice.sent {
		t.Error("the next key did not set the mode")
	}
}

func TestNoStrayKeyChangesTheModeUnderACard(t *testing.T) {
	s := newStage(t, 80, 24)
	s.sessions.shown.Waiting = 1
	s.ask(sampleCommand)
	if s.press("shift+tab", "enter"); s.mode.choice != nil {
		t.Fatal("the mode changed")
	}
	s.mustShow(t, "Choose with ↑ or ↓ first")
}

func TestTheTranscriptIsReadAgainOnlyFromAHostThatIsBack(t *testing.T) {
	s := newStage(t, 80, 24)
	s.hosts[0].seen = false
	first, connected := s.transcript, hostState{host: s.hosts[0], snapshot: model.Snapshot{Sessions: s.sessions.hosted}, connected: true}
	if s.give(connected); s.transcript != first {
		t.Error("the first snapshot emptied it")
	}
	if s.give(connected); s.transcript == first {
		t.Error("it was kept across a restart")
	}
}

func TestAKeyThatTypesNothingLeavesAListsCursor(t *testing.T) {
	s := newStage(t, 80, 24)
	if s.press("ctrl+s", "down", "down", "right", "enter"); s.sessions.shown.Name != "old" {
		t.Errorf("it opened %s", s.sessions.shown.Name)
	}
}
