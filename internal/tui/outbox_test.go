package tui

import (
	"context"
	"testing"
	"testing/synctest"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/client"
	"acpbot/internal/model"
)

func TestAPromptNeverOvertakesTheOneBefore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, delivered := newStage(t, 80, 24), make(chan string, 2)
		deliver := func(_ context.Context, _ *client.Fleet, _ model.SessionSpec, prompt model.Prompt) error {
			delivered <- prompt.Text
			return nil
		}
		first, second := s.outbox.send(deliver, model.Prompt{Text: "one"}), s.outbox.send(deliver, model.Prompt{Text: "two"})
		go second()
		synctest.Wait()
		first()
		if got := <-delivered + " " + <-delivered; got != "one two" {
			t.Errorf("they came as %s", got)
		}
	})
}

func TestQuittingWaitsForAPromptOnItsWay(t *testing.T) {
	for failure, quits := range map[error]bool{nil: true, context.DeadlineExceeded: false} {
		s := newStage(t, 80, 24)
		deliver := func(context.Context, *client.Fleet, model.SessionSpec, model.Prompt) error { return failure }
		sending := s.outbox.send(deliver, model.Prompt{Text: "last words"})
		if s.quit() != nil {
			t.Fatal("it quit at once")
		}

		if cmd := s.route(sending()); (cmd != nil && cmd() == tea.Quit()) != quits {
			t.Errorf("after the error %v, quitting should be %v", failure, quits)
		}
		if s.wait(0); s.composer.empty() != quits {
			t.Errorf("after the error %v, the draft is %q", failure, s.composer.text())
		}
	}
}

func TestQuittingAsksAboutADraftBehindAReview(t *testing.T) {
	s := newStage(t, 80, 24)
	s.press("mine")
	s.reviewOf(sampleChanges)
	s.press("ctrl+q")
	s.mustShow(t, "You would lose 1 draft behind this screen")
}
