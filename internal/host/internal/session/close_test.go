package session

import (
	"testing"

	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
)

func TestOnlyTheUserCanPromptASessionThatIsBeingClosed(t *testing.T) {
	m := stalled(t)
	add := func(by model.Actor) error {
		return m.store.Update(func(tx *store.Tx) error {
			s, _ := tx.Session("p")
			_, err := m.Queue().Add(tx, s, model.Turn{By: by, Prompt: model.Prompt{Text: "x"}})
			return err
		})
	}

	first, second := m.markEnding("p"), m.markEnding("p")
	first()
	if err := add(model.ByAgent("p.c")); !model.HasCode(err, model.CodeConflict) {
		t.Errorf("a child: %v", err)
	}
	if err := add(model.BySchedule("nightly")); err != nil {
		t.Errorf("a schedule: %v", err)
	}
	second()
	if err := add(model.ByAgent("p.c")); err != nil {
		t.Errorf("a child, afterwards: %v", err)
	}
}
