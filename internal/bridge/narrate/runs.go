package narrate

import (
	"encoding/json"
	"slices"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/model"
)

// maxRunningSteps bounds what is kept of a run. Questions wait beside the steps that work, so there may be any number.
const maxRunningSteps = 100

// followRun starts following a workflow that was started in the chat, by a schedule, or for a followed session.
func followRun(tx journal.Tx, event model.Event) {
	run := event.Workflow
	if run == nil || run.State.Over() || !tx.State().Operator.Paired {
		return
	}
	if _, followed := tx.Topic(run.ID); followed {
		return
	}
	if _, followed := tx.Topic(run.Origin); followed || run.By.Kind() == chat.Surface || run.By.IsSchedule() {
		FollowRun(tx, model.WorkflowDetail{Workflow: *run}, run.Origin, event.Seq)
	}
}

// FollowRun gives a run a message in a session's topic, or else in the lobby, in place of any that it has.
// since is the last event that the detail covers.
func FollowRun(tx journal.Tx, detail model.WorkflowDetail, session string, since int64) {
	visited, _ := tx.Topic(session)
	guest := journal.Guest{Of: visited.Session}
	if visited.Guest != nil {
		guest.Of = visited.Guest.Of
	}
	run := journal.Run{}
	for _, step := range detail.Steps {
		trackStep(&run, step)
	}

	tx.Withdraw(chat.BubbleRef(detail.ID))
	setWorkflow(tx, &run, detail.Workflow)
	tx.PutTopic(journal.Topic{Session: detail.ID, Since: since, Guest: &guest, Run: &run})
}

// tellRun notes what an event changes in a run's message, which the sender edits when it has time.
func tellRun(tx journal.Tx, topic journal.Topic, event model.Event, result json.RawMessage) {
	run := topic.Run
	switch {
	case event.Type == model.EventRemoved, event.Workflow != nil && event.Workflow.State.Over():
		tx.Withdraw(chat.BubbleRef(topic.Session))
		if event.Workflow != nil { // only a new message can ring
			end := chat.RunEnd(*event.Workflow, result)
			end.Notify = true
			chat.Post(tx, journal.Address{Session: topic.Session}, end)
		}
		tx.RemoveTopic(topic.Session)
		return
	case event.Workflow != nil:
		setWorkflow(tx, run, *event.Workflow)
	case event.Step != nil:
		trackStep(run, *event.Step)
	case event.Type == model.EventNotice:
		run.Log, run.Changed = model.Head(event.Text, chat.MaxPreview), true
	case event.Type == model.EventWarning:
		postNotice(tx, event)
	case event.Type == model.EventDecision:
		auditOf(topic).decision(tx, *event.Decision, nil)
	default:
		return
	}
	tx.PutTopic(topic)
}

// setWorkflow makes new buttons only for a new state, since each stays on record for as long as the message does.
func setWorkflow(tx journal.Tx, run *journal.Run, now model.Workflow) {
	if now.State != run.State {
		buttons := chat.Screen{Ref: chat.BubbleRef(now.ID)}.With(chat.RunButtons(now)...)
		run.Buttons = buttons.Outgoing(tx, journal.Address{}).Buttons
	}
	run.Workflow, run.Changed = now, !now.State.Over()
}

func trackStep(run *journal.Run, step model.Step) {
	run.Steps = slices.DeleteFunc(run.Steps, func(s model.Step) bool { return s.Key == step.Key })
	if !step.State.Over() && len(run.Steps) < maxRunningSteps {
		step.StepResult = model.StepResult{}
		run.Steps = append(run.Steps, step)
	}
	run.Changed = true
}
