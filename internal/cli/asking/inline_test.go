package asking

import (
	"strings"
	"testing"

	"acpbot/internal/model"
	"acpbot/internal/view"
)

func TestAPromptBreaksBetweenItsChoices(t *testing.T) {
	prompt, _ := choicesFor(view.Card{Reaches: []model.Reach{model.ReachTurn, model.ReachSession, model.ReachRepo}, Wider: "more"})
	for width, want := range map[int]string{
		0:   prompt,
		200: prompt,
		80: "Allow? y = once, t / s / r = remember for the turn / session / repo,\n" +
			"       wt / ws / wr = wider, n = no (you may add a reason): ",
	} {
		above, last := breakBetweenChoices(prompt, width)
		if got := strings.Join(append(above, last), "\n"); got != want {
			t.Errorf("at %d columns it is:\n%s", width, got)
		}
	}
}
