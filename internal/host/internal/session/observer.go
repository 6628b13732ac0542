package session

import (
	"acpbot/internal/acp"
	"acpbot/internal/model"
)

// observer turns what an agent reports into its session's events and state, and leads its requests to the gate.
type observer struct{ r *runner }

func (o observer) Text(kind model.EventType, messageID, text string) {
	o.r.out.Text(kind, messageID, text)
}

func (o observer) File(file acp.File) {
	sent, err := o.r.m.Sent.Keep(o.r.name, file.Name, file.Content)
	if err == nil {
		err = o.r.out.Record(model.Event{Type: model.EventSent, Sent: &sent})
	}
	if err != nil {
		o.r.out.Warnf("the agent's reply held %s, which could not be kept: %v", file.Name, err)
	}
}

func (o observer) Tool(call model.ToolCall) {
	o.r.out.EndMessage(model.Event{Type: model.EventTool, Tool: &call})
}

func (o observer) Output(call model.ToolCall) {
	o.r.out.Emit(model.Event{Type: model.EventOutput, Tool: &call})
}

func (o observer) Plan(plan []model.PlanEntry) {
	o.r.out.Emit(model.Event{Type: model.EventPlan, Plan: plan})
}

func (o observer) Note(text string) { o.r.out.Say(model.EventNotice, text) }

func (o observer) Warn(text string) { o.r.out.Say(model.EventWarning, text) }

func (o observer) ConversationChanged(id string) { o.r.agent.RecordConversation(id) }

func (o observer) Title(text string) { o.r.agent.RecordTitle(text) }

func (o observer) StateChanged(agent *acp.Agent) {
	o.r.agent.RecordState(agent)
	if _, usage := agent.State(); usage.Cost > 0 {
		o.r.stopIfOverBudget()
	}
}

func (o observer) Gate() acp.Gate {
	o.r.out.EndMessage() // what the agent said comes before its card
	return o.r.currentGate()
}

func (o observer) ToolDone(request model.Request, result model.ToolResult) {
	if err := o.r.currentGate().ToolDone(request, result); err != nil {
		o.r.storageFailed(err)
	}
}
