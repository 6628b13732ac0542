package narrate

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"acpbot/internal/bridge/journal"
	"acpbot/internal/config"
	"acpbot/internal/model"
	"acpbot/internal/testkit/journaltest"
)

func TestAPlaceInLineIsTheSameBeforeAndAfterTheFirstTurnStarts(t *testing.T) {
	for waiting := range 3 {
		before, after := placeInLine(journal.Topic{}, waiting+1), placeInLine(journal.Topic{Turn: &journal.Turn{}}, waiting)
		if before != waiting+1 || after != waiting+1 {
			t.Errorf("behind %d that wait, the place is %d and then %d", waiting, before, after)
		}
	}
}

func TestReplyFileLimit(t *testing.T) {
	whole := strings.Repeat("x", 16<<20)
	journaltest.Edit(t, journaltest.Open(t), func(tx journal.Tx) {
		reply := func(pieces ...string) string {
			topic := journal.Topic{Session: "s", Turn: &journal.Turn{}}
			for _, piece := range pieces {
				AddToReply(tx, topic, model.Event{Text: piece})
			}
			return tx.TakeReply("s")
		}
		if reply(whole[1:], "x") != whole {
			t.Error("a reply of the largest size is not whole")
		}
		if rest, _ := strings.CutPrefix(reply(whole[1:], "xy", "z"), whole); rest != "…\n\n(The reply goes on: `acpbot session log` has all of it.)" {
			t.Errorf("a longer one ends %q", model.Tail(rest, 100))
		}
	})
}

func TestARunIsFollowedAsASessionFromTheSamePlaceIs(t *testing.T) {
	for _, c := range []struct {
		by               model.Actor
		origin, visiting string
		followed         bool
	}{
		{by: "cli:me"},
		{by: "telegram:me", followed: true},
		{by: model.ByAgent("other"), origin: "other"},
		{by: model.ByAgent("fix"), origin: "fix", visiting: "fix", followed: true},
		{by: model.BySchedule("j"), origin: "other", followed: true},
		{by: model.BySchedule("j"), origin: "fix", visiting: "fix", followed: true},
	} {
		journaltest.Edit(t, journaltest.Open(t), func(tx journal.Tx) {
			tx.PutTopic(journal.Topic{Session: "fix"})
			var seq int64
			tell := func(event model.Event) {
				seq++
				event.Seq, event.Session = seq, "wf-a"
				Event(tx, event, Fetched{Result: []byte(`"` + strings.Repeat("long ", 2000) + `"`)}, config.Speech{})
			}
			run := model.Workflow{ID: "wf-a", State: model.WorkflowRunning, By: c.by, Origin: c.origin}
			tell(model.Event{Type: model.EventWorkflow, Workflow: new(run)})
			for i := range 20 {
				tell(model.Event{Type: model.EventStep, Step: &model.Step{Key: fmt.Sprint(i), State: model.WorkflowRunning}})
				tell(model.Event{Type: model.EventNotice, Text: "logged"})
			}
			if tx.Unsent() != 0 {
				t.Errorf("%+v: steps and log lines made %d messages", c, tx.Unsent())
			}

			run.State = model.WorkflowDone
			tell(model.Event{Type: model.EventWorkflow, Workflow: &run})
			end, told := journaltest.Next(tx, time.Now())
			if told != c.followed || told && (end.To.Visiting != c.visiting || end.Silent || end.File == nil || len(end.File.Data) != 10_000) {
				t.Errorf("%+v: the end is %q, to %+v", c, end.Text, end.To)
			}
		})
	}
}
