package tui

import (
	"context"
	"testing"
	"testing/synctest"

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
