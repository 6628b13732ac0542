package session

import (
	"testing"

	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
)

func TestACancelAsATurnEndsStopsWhatWouldCarryItOn(t *testing.T) {
	for why, end := range map[string]func(*turn) error{
		"a failed check": func(ending *turn) error { return ending.afterFailedCheck("FAIL", "it exited with 1") },
		"a usage limit": func(*turn) error {
			return model.Errorf(model.CodeAgent, "limit").Because(model.ReasonUsageLimit, model.About{})
		},
	} {
		t.Run(why, func(t *testing.T) {
			m := stalled(t)
			prompt := model.Prompt{Text: "x", Until: model.Until{Command: "false"}}
			if _, err := m.Queue().Submit(t.Context(), model.Submission{Session: model.SessionSpec{Name: "p"}, Prompt: prompt}); err != nil {
				t.Fatal(err)
			}
			ending := m.runners["p"].nextTurn()
			cause := end(ending)
			ending.stop(nil)

			if _, err := m.Queue().Cancel("p", 0); err != nil {
				t.Fatal(err)
			}
			ended := endEvent(ending, model.StopEndTurn, cause)
			if err := m.store.Write(func(tx *store.Tx) { ended = ending.keepGoing(tx, ended) }); err != nil {
				t.Fatal(err)
			}
			if s, _ := m.Registry.Find("p"); s.Queued > 0 || s.Pause.Reason != "" || ended.StopReason != model.StopCancelled {
				t.Errorf("it ended as %s, with %d queued and the pause %v", ended.StopReason, s.Queued, s.Pause)
			}
		})
	}
}

// A surface names the turn that it last heard of, which may just have ended.
func TestACancelReachesTheTurnThatCarriesOn(t *testing.T) {
	for _, hasBegun := range []bool{false, true} {
		m := stalled(t)
		const earlier = 1000
		if _, err := m.Queue().putFirst(model.Turn{Session: "p", Follows: earlier, Prompt: model.Prompt{Text: "x"}}); err != nil {
			t.Fatal(err)
		}
		want := model.Cancellation{Dropped: 1}
		if hasBegun {
			m.runners["p"].nextTurn()
			want = model.Cancellation{Running: true}
		}
		if got, err := m.Queue().Cancel("p", earlier); got != want || err != nil {
			t.Errorf("begun %v: %+v, %v", hasBegun, got, err)
		}
	}
}
