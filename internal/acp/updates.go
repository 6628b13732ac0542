package acp

import (
	"fmt"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"acpbot/internal/acp/field"
	"acpbot/internal/acp/jsonrpc"
	"acpbot/internal/acp/profile"
	"acpbot/internal/model"
)

const maxNotice = 2000

// updateListener routes the agent's notifications.
type updateListener struct {
	name         string
	observer     Observer
	conversation *conversation
	state        *sessionState
	tools        *toolReporter
}

func (l *updateListener) Notified(method string, params gjson.Result) {
	id := params.Get("sessionId").Str
	ours, replaying := l.conversation.owns(id)
	switch {
	case !ours:
	case method == sdk.ClientMethodSessionUpdate && l.conversation.isSubagent(id):
		if !replaying {
			l.subagentsUpdate(id, params.Get("update"))
		}
	case method == sdk.ClientMethodSessionUpdate:
		l.update(params.Get("update"), replaying)
	default:
		for p := range profile.All() {
			l.extension(p.Extensions, method, params)
		}
	}
}

func (l *updateListener) extension(known profile.Extensions, method string, params gjson.Result) {
	if method == known.PromptEndMethod {
		l.conversation.completePrompt(field.Excerpt(params.Get("stopReason"), 100))
	}
	if known.ConversationID == nil {
		return
	}
	if id, ok := known.ConversationID(method, params); ok {
		changed := l.conversation.noteReportedID(id)
		if changed {
			l.observer.ConversationChanged(id)
		}
	}
}

// Replied ends a replay at the very frame that ends it on the wire.
func (l *updateListener) Replied(method string) {
	if method == sdk.AgentMethodSessionLoad || method == sdk.AgentMethodSessionResume {
		l.conversation.setID(string(l.conversation.id()), false)
	}
}

func (l *updateListener) Dropped() {
	l.observer.Warn(fmt.Sprintf("%s sent a message longer than %d MiB; it was dropped", l.name, jsonrpc.MaxLine>>20))
}

func (l *updateListener) update(update gjson.Result, replaying bool) {
	kind := update.Get("sessionUpdate").Str
	switch kind {
	case "available_commands_update":
		l.state.change(func(s *agentState) { s.readCommands(update.Get("availableCommands")) })
	case "config_option_update":
		l.state.change(func(s *agentState) { s.readSettings(update) })
	case "current_mode_update":
		mode := field.First(update, "currentModeId", "modeId")
		l.state.change(func(s *agentState) { s.confirm(model.CategoryMode, mode) })
	case "session_info_update":
		if title := update.Get("title"); title.Type == gjson.String || title.Raw == "null" {
			l.observer.Title(model.Head(title.Str, field.MaxDetail))
		}
	case "usage_update":
		l.state.change(func(s *agentState) { s.readUsage(update) })
	}
	if replaying {
		l.history(kind, update)
		return
	}

	switch kind {
	case "agent_message_chunk":
		l.reply(update)
	case "agent_thought_chunk":
		l.observer.Text(model.EventThought, update.Get("messageId").Str, field.ContentText(update.Get("content")))
	case "tool_call", "tool_call_update":
		l.tools.update(update, kind == "tool_call", "")
	case "plan":
		plan := readPlan(update.Get("entries"))
		l.state.change(func(s *agentState) { s.plan = plan })
		l.observer.Plan(plan)
	case "notice":
		l.notice(update)
	case "compaction_update":
		l.compaction(update)
	case "subagent_update":
		l.subagent("", update)
	}
}

// history passes on what was said and done in a conversation that is being adopted. None of it is judged: it is past.
func (l *updateListener) history(kind string, update gjson.Result) {
	if !l.conversation.wantsHistory.Load() {
		return
	}
	switch kind {
	case "user_message_chunk":
		l.observer.Text(model.EventEarlierPrompt, update.Get("messageId").Str, field.ContentText(update.Get("content")))
	case "agent_message_chunk":
		l.observer.Text(model.EventText, update.Get("messageId").Str, field.ContentText(update.Get("content")))
	case "tool_call", "tool_call_update":
		if _, call := l.tools.calls.Apply(update, kind == "tool_call"); call.ID != "" && call.Status.Over() {
			l.tools.report(call)
		}
	}
}

func (l *updateListener) notice(update gjson.Result) {
	text := field.Label(update, "title")
	if description := field.Excerpt(update.Get("description"), maxNotice); description != "" {
		text += ": " + description
	}

	switch severity := update.Get("severity").Str; {
	case text == "":
	case severity == "warning" || severity == "error":
		l.observer.Warn(l.name + " says: " + text)
	default:
		l.observer.Note(l.name + " says: " + text)
	}
}

func (l *updateListener) compaction(update gjson.Result) {
	switch update.Get("status").Str {
	case "in_progress":
		l.observer.Note(l.name + " is compacting its context")
	case "completed":
		l.observer.Note(l.name + " has compacted its context, and now has a summary of what went before")
	case "failed":
		l.observer.Warn(model.JoinClauses(l.name+" could not compact its context", field.Excerpt(update.Get("error"), maxNotice)))
	}
}

// reply passes on one block of an agent's reply. It reads the update in one pass, as nearly all that an agent sends is these.
func (l *updateListener) reply(update gjson.Result) {
	var messageID string
	var block gjson.Result
	for key, value := range update.ForEach {
		switch key.Str {
		case "messageId":
			messageID = value.Str
		case "content":
			block = value
		case "_meta":
			if usage := value.Get("usage"); usage.Exists() {
				l.state.addTokens(tokensIn(usage))
			}
		}
	}

	if block.Get("type").Str == "text" {
		text := block.Get("text").Str
		l.state.noteLastWords(text)
		l.observer.Text(model.EventText, messageID, text)
		return
	}
	l.state.noteLastWords("")
	switch file, embedded, err := embeddedFile(block); {
	case !embedded:
		l.observer.Text(model.EventText, messageID, field.ContentText(block))
	case err != nil:
		l.observer.Warn(fmt.Sprintf("%s sent %s, which is not valid base64 and was dropped", l.name, file.Name))
	default:
		l.observer.File(file)
	}
}
