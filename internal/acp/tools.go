package acp

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"acpbot/internal/acp/action"
	"acpbot/internal/acp/field"
	"acpbot/internal/acp/toolcall"
	"acpbot/internal/model"
	"acpbot/internal/sys/shellwords"
)

const maxTitle = 500

// toolReporter follows the agent's tool calls, and tells the observer how they go.
type toolReporter struct {
	calls     toolcall.Tracker
	actions   action.Reader
	conn      *connection
	terminals *terminals
	observer  Observer
	running   runningOutput
	finished  finishedFiles
}

// update takes in news of a call. parent is set if it comes from a subagent's own session.
func (t *toolReporter) update(update gjson.Result, announced bool, parent string) {
	before, call := t.calls.Apply(update, announced)
	if call.ID == "" {
		return
	}
	call.Parent = cmp.Or(call.Parent, parent)
	if announced || call.Status != before.Status || call.Title != before.Title {
		t.report(call)
	}
	if !call.Status.Over() && t.actions.Kind(call) == model.KindExecute {
		t.watchOutput()
	}

	if call.Status.Over() && !before.Status.Over() {
		request, outcome := t.ended(call), model.DidNothing
		if call.Status == model.ToolCompleted {
			outcome = model.Completed
		} else if request.Kind == model.KindExecute && before.Status == model.ToolRunning {
			outcome = model.FailedRunning
		}
		if t.actions.Profile.RereadsFiles {
			t.finished.add(request.Paths)
		}
		t.observer.ToolDone(request, outcome)
	}
}

// asked shows a call by its request's title, if it was announced before its arguments were known, and so only by its tool's name.
func (t *toolReporter) asked(announced, requested toolcall.Call) {
	title := model.Head(t.actions.Title(requested), maxTitle)
	if announced.Input.Exists() || !requested.Input.Exists() || requested.Title == announced.Title {
		return
	}

	t.running.mu.Lock() // so that the call's end, if it has come, stays the last word
	defer t.running.mu.Unlock()
	if call, open := t.calls.Retitle(announced.ID, strings.Clone(title)); open {
		t.observer.Tool(t.progress(call))
	}
}

// ended describes a call that is over.
func (t *toolReporter) ended(call toolcall.Call) model.Request {
	request := t.actions.Request(call)
	request.WasAllowed = call.AllowedCommand != "" && !call.Refused &&
		(request.Command == "" || shellwords.Same(request.Command, call.AllowedCommand))
	request.Unexpected = t.unexpected(call)
	return request
}

// progress is a call as surfaces show it.
func (t *toolReporter) progress(call toolcall.Call) model.ToolCall {
	title := cmp.Or(call.AskedTitle, model.Head(t.actions.Title(call), maxTitle))
	shown := model.ToolCall{ID: call.ID, Kind: t.actions.Kind(call), Title: title, Status: call.Status, Parent: call.Parent}
	if call.Status.Over() {
		shown.Output, shown.ExitCode = t.output(call)
	}
	if call.Status == model.ToolCompleted {
		shown.Edits = call.Edits()
	}
	shown.Paths = call.Paths()
	return shown
}

// unexpected says what it would mean if a call had run unasked,
// or "" if the agent is not known to ask about such calls.
func (t *toolReporter) unexpected(call toolcall.Call) string {
	p, kind := t.actions.Profile, t.actions.Kind(call)
	if p.Package == "" || kind != model.KindExecute && kind != model.KindWrite {
		return ""
	}

	release := strings.TrimSpace(t.conn.launch.Name + " " + field.Excerpt(t.conn.info.Get("agentInfo.version"), 50))
	return fmt.Sprintf("It was launched to ask about this. Either your own settings for it allow this, "+
		"or %s no longer honours acpbot's setting, and no permission mode can hold it: "+
		"acpbot is tested with %s", release, p.Package)
}

// clear forgets the open calls. A command that was under way has run, though its end will never be told.
func (t *toolReporter) clear() []toolcall.Call {
	calls := t.calls.Clear()
	for _, call := range calls {
		if call.Status == model.ToolRunning && t.actions.Kind(call) == model.KindExecute {
			t.observer.ToolDone(t.ended(call), model.FailedRunning)
		}
	}
	return calls
}

// cancelOpen shows the open calls as cancelled, and reports whether one of them was a command.
func (t *toolReporter) cancelOpen() (hadCommand bool) {
	for _, call := range t.clear() {
		call.Status = model.ToolCancelled
		t.report(call)
		hadCommand = hadCommand || t.actions.Kind(call) == model.KindExecute
	}
	return hadCommand
}
