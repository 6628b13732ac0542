package acp

import (
	"github.com/tidwall/gjson"

	"acpbot/internal/acp/field"
	"acpbot/internal/model"
)

// subagentCall begins the id of the tool call that stands for a subagent with a session of its own.
const subagentCall = "subagent-"

// subagent shows such a subagent as a tool call, under which its steps are nested.
func (l *updateListener) subagent(parent string, update gjson.Result) {
	id := field.Excerpt(update.Get("sessionId"), field.MaxID)
	if id == "" {
		return
	}

	call := model.ToolCall{ID: subagentCall + id, Kind: model.KindOther, Status: model.ToolRunning, Parent: parent}
	call.Title = l.conversation.noteSubagent(id, field.Label(update, "title"))
	if update.Get("state.state").Str == "idle" {
		switch update.Get("state.stopReason").Str {
		case "cancelled":
			call.Status = model.ToolCancelled
		case "error":
			call.Status = model.ToolFailed
		default:
			call.Status = model.ToolCompleted
		}
	}
	l.observer.Tool(call)
}

// subagentsUpdate passes on a subagent's steps. Its words are for the agent, and its settings and usage are not the session's.
func (l *updateListener) subagentsUpdate(id string, update gjson.Result) {
	switch kind := update.Get("sessionUpdate").Str; kind {
	case "tool_call", "tool_call_update":
		l.tools.update(update, kind == "tool_call", subagentCall+id)
	case "subagent_update":
		l.subagent(subagentCall+id, update)
	}
}
