package editor

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"acpbot/internal/model"
	"acpbot/internal/view"
)

// maxOpenTools bounds the calls that are known to have been announced. Past it, one may be announced twice.
const maxOpenTools = 4096

var toolKinds = map[model.Kind]sdk.ToolKind{
	model.KindRead: sdk.ToolKindRead, model.KindWrite: sdk.ToolKindEdit, model.KindExecute: sdk.ToolKindExecute,
	model.KindNetwork: sdk.ToolKindFetch,
}

// transcript turns a session's events into the editor's updates.
type transcript struct {
	editor  *peer
	session sdk.SessionId
	// tools holds the calls that the editor knows of, and that are not over.
	tools map[sdk.ToolCallId]bool
	// shown is the session as the editor last heard of it.
	shown model.Session
	// notes counts acpbot's own lines, each of which is a message by itself.
	notes int
}

func (t *transcript) send(update sdk.SessionUpdate) {
	// An update is made of plain values, which always encode.
	_ = t.editor.conn.Send(sdk.ClientMethodSessionUpdate, sdk.SessionNotification{SessionId: t.session, Update: update})
}

func (t *transcript) add(event model.Event) {
	if event.Type == model.EventSession {
		t.describe(*event.Info)
	}

	message := new(sdk.MessageId(fmt.Sprint(event.Type, "-", event.Turn, "-", event.Message)))
	switch entry := view.EntryOf(event); entry.Kind {
	case view.EntryPrompt, view.EntrySteer:
		if entry.Sender != "" {
			entry.Text = "(from " + entry.Sender + ") " + entry.Text
		}
		t.send(sdk.SessionUpdate{UserMessageChunk: &sdk.SessionUpdateUserMessageChunk{Content: sdk.TextBlock(entry.Text), MessageId: message}})
	case view.EntryMessage:
		t.send(sdk.SessionUpdate{AgentMessageChunk: &sdk.SessionUpdateAgentMessageChunk{Content: sdk.TextBlock(entry.Text), MessageId: message}})
	case view.EntryThought:
		t.send(sdk.SessionUpdate{AgentThoughtChunk: &sdk.SessionUpdateAgentThoughtChunk{Content: sdk.TextBlock(entry.Text), MessageId: message}})
	case view.EntryTool, view.EntryOutput:
		t.tool(callID(event.Turn, event.Tool.ID), entry.Text, *event.Tool)
	case view.EntryPlan:
		t.send(planOf(entry.Plan))
	case view.EntryDecision:
		if row := entry.Decision; row.Decision == model.Deny {
			t.note(model.EventWarning, view.Line(model.Head(row.Subject(), 200))+": "+view.Outcome(*row))
		}
	case view.EntryNotice, view.EntryWarning:
		t.note(event.Type, entry.Text)
	case view.EntrySent:
		t.sent(*entry.Sent)
	case view.EntryEnding:
		t.endTurn()
		if entry.Ending.Error != nil {
			t.note(model.EventWarning, entry.Ending.Error.WithHint())
		}
	default:
	}
}

func (t *transcript) endTurn() { clear(t.tools) }

// callID is unique in a session. An agent's own may be so only within its process.
func callID(turn int64, id string) sdk.ToolCallId { return sdk.ToolCallId(fmt.Sprint(turn, "-", id)) }

func (t *transcript) tool(id sdk.ToolCallId, title string, call model.ToolCall) {
	status := sdk.ToolCallStatus(call.Status)
	if call.Status == model.ToolCancelled || view.BadExit(call) != "" {
		status = sdk.ToolCallStatusFailed
	}

	var locations []sdk.ToolCallLocation
	for _, path := range call.Paths {
		locations = append(locations, sdk.ToolCallLocation{Path: path})
	}
	content := diffsOf(call.Edits)
	if call.Output != "" && len(content) == 0 {
		content = append(content, textContent(view.Fenced("", view.Prose(call.Output))))
	}

	t.showCall(sdk.SessionUpdateToolCall{
		ToolCallId: id, Title: view.Line(title), Kind: cmp.Or(toolKinds[call.Kind], sdk.ToolKindOther),
		Status: status, Content: content, Locations: locations,
	})
}

// showCall announces a call, or updates one that the editor knows. What is empty stays as it was.
func (t *transcript) showCall(call sdk.SessionUpdateToolCall) {
	known := t.tools[call.ToolCallId]
	if call.Status == sdk.ToolCallStatusCompleted || call.Status == sdk.ToolCallStatusFailed {
		delete(t.tools, call.ToolCallId)
	} else if len(t.tools) < maxOpenTools {
		t.tools[call.ToolCallId] = true
	}
	if !known {
		t.send(sdk.SessionUpdate{ToolCall: &call})
		return
	}

	changes := []sdk.ToolCallUpdateOpt{sdk.WithUpdateTitle(call.Title), sdk.WithUpdateKind(call.Kind), sdk.WithUpdateStatus(call.Status)}
	if len(call.Content) > 0 {
		changes = append(changes, sdk.WithUpdateContent(call.Content))
	}
	if len(call.Locations) > 0 {
		changes = append(changes, sdk.WithUpdateLocations(call.Locations))
	}
	t.send(sdk.UpdateToolCall(call.ToolCallId, changes...))
}

func textContent(markdown string) sdk.ToolCallContent {
	return sdk.ToolContent(sdk.TextBlock(markdown))
}

func diffsOf(edits []model.TextEdit) (content []sdk.ToolCallContent) {
	for _, edit := range edits {
		content = append(content, sdk.ToolCallContent{Diff: &sdk.ToolCallContentDiff{Path: edit.Path, OldText: edit.Old, NewText: edit.New}})
	}
	return content
}

func planOf(steps []model.PlanEntry) sdk.SessionUpdate {
	known := []sdk.PlanEntryStatus{sdk.PlanEntryStatusInProgress, sdk.PlanEntryStatusCompleted}
	entries := []sdk.PlanEntry{}
	for _, step := range steps {
		status := sdk.PlanEntryStatus(step.Status)
		if !slices.Contains(known, status) {
			status = sdk.PlanEntryStatusPending
		}
		entries = append(entries, sdk.PlanEntry{Content: step.Content, Priority: sdk.PlanEntryPriorityMedium, Status: status})
	}
	return sdk.UpdatePlan(entries...)
}

// note shows a line of acpbot's own: as a notice where the editor has those, and otherwise as a message.
func (t *transcript) note(kind model.EventType, text string) {
	text = "acpbot: " + view.Prose(text)
	if !t.editor.can.Load().notices {
		t.message(sdk.TextBlock("\n\n" + view.Fenced("", text) + "\n\n"))
		return
	}

	severity := sdk.NoticeSeverityInfo
	if kind == model.EventWarning {
		severity = sdk.NoticeSeverityWarning
	}
	t.send(sdk.SessionUpdate{Notice: &sdk.SessionUpdateNotice{Severity: severity, Title: text}})
}

func (t *transcript) message(content sdk.ContentBlock) {
	t.notes++
	id := sdk.MessageId(fmt.Sprint("acpbot-", t.notes))
	t.send(sdk.SessionUpdate{AgentMessageChunk: &sdk.SessionUpdateAgentMessageChunk{Content: content, MessageId: &id}})
}

func (t *transcript) sent(sent model.Sent) {
	if sent.Path != "" && sent.File != "" {
		t.message(sdk.ResourceLinkBlock(sent.Name, (&url.URL{Scheme: "file", Path: sent.Path}).String()))
	} else {
		t.note(model.EventNotice, model.JoinClauses("the agent sent to your chat", sent.Name, sent.Text))
	}
}

// describe passes on what is new of the session's title and usage.
func (t *transcript) describe(now model.Session) {
	was := t.shown
	t.shown = now
	if now.Title != was.Title {
		t.send(sdk.SessionUpdate{SessionInfoUpdate: &sdk.SessionSessionInfoUpdate{Title: sdk.PatchSet(now.Title)}})
	}
	if now.Usage != was.Usage && now.Usage.Size > 0 {
		usage := sdk.SessionUsageUpdate{Used: max(0, now.Usage.Used), Size: now.Usage.Size}
		if now.Usage.Currency != "" {
			usage.Cost = &sdk.Cost{Amount: now.Usage.Cost, Currency: now.Usage.Currency}
		}
		t.send(sdk.SessionUpdate{UsageUpdate: &usage})
	}
}
