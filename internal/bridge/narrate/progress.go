package narrate

import (
	"slices"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

// maxPlanSteps bounds what is kept of a plan.
const maxPlanSteps = 100

// trackProgress notes what an entry shows the agent to be doing, for its turn's bubble and draft.
func trackProgress(turn *journal.Turn, entry view.Entry, live bool) {
	switch entry.Kind {
	case view.EntryStatus:
		turn.Status = model.Head(entry.Text, chat.MaxPreview)
	case view.EntryThought:
		turn.Step = "Thinking"
	case view.EntryMessage:
		turn.Step, turn.Output = "Writing", ""
	case view.EntryPlan:
		turn.Plan = slices.Clone(entry.Plan[:min(len(entry.Plan), maxPlanSteps)])
		for i, step := range turn.Plan {
			turn.Plan[i].Content = model.Head(step.Content, chat.MaxPreview)
		}
	case view.EntryTool:
		turn.Step = "Working"
		if !entry.Tool.Status.Over() {
			turn.Step = view.StepOf(*entry.Tool)
		}
		turn.Output = ""
		if live && entry.Tool.Kind == model.KindExecute {
			turn.Output = lastOutput(*entry.Tool, chat.MaxLiveOutput)
		}
	case view.EntryOutput:
		if live {
			turn.Output = lastOutput(*entry.Tool, chat.MaxLiveOutput)
		}
	default:
	}
}

func lastOutput(call model.ToolCall, limit int) string {
	return model.Tail(view.PlainOutput(call.Output), limit)
}

func withdrawBubble(tx journal.Tx, session string) {
	tx.Withdraw(chat.BubbleRef(session))
	tx.Withdraw(chat.StopRef(session))
}
