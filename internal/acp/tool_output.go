package acp

import (
	"cmp"
	"strings"
	"sync"
	"time"

	"acpbot/internal/acp/field"
	"acpbot/internal/acp/toolcall"
	"acpbot/internal/model"
)

const (
	// outputEvery is how often the commands that are running have their output looked at.
	outputEvery = 500 * time.Millisecond
	// maxRunningOutput is how much of it is passed on, for at most maxWatched commands.
	maxRunningOutput = 1000
	maxWatched       = 16
)

// runningOutput is what was last passed on of the commands that are running.
type runningOutput struct {
	// mu also keeps a call's output from being reported after its end.
	mu    sync.Mutex
	shown map[string]string
	// timer is set only while a command is open.
	timer *time.Timer
}

func (t *toolReporter) report(call toolcall.Call) {
	t.running.mu.Lock()
	defer t.running.mu.Unlock()
	t.observer.Tool(t.progress(call))
}

func (t *toolReporter) watchOutput() {
	t.running.mu.Lock()
	defer t.running.mu.Unlock()
	if t.running.timer == nil {
		t.running.timer = time.AfterFunc(outputEvery, t.reportOutput)
	}
}

// reportOutput passes on the output that has changed, and comes again while a command is open.
func (t *toolReporter) reportOutput() {
	t.running.mu.Lock()
	defer t.running.mu.Unlock()

	shown := map[string]string{}
	for _, call := range t.calls.Open() {
		if t.actions.Kind(call) != model.KindExecute || call.Refused || len(shown) == maxWatched {
			continue
		}
		progress := t.progress(call)
		progress.Output = model.Tail(t.outputSoFar(call), maxRunningOutput)
		shown[call.ID] = progress.Output
		if progress.Output != t.running.shown[call.ID] {
			t.observer.Output(progress)
		}
	}

	t.running.shown = shown
	if len(shown) == 0 {
		t.running.timer = nil
	} else {
		t.running.timer.Reset(outputEvery)
	}
}

// outputSoFar leaves out the content of a call that has not begun, which describes it and is no output.
func (t *toolReporter) outputSoFar(call toolcall.Call) string {
	if output, _, found := t.terminalOutput(call); found {
		return output
	}
	if call.Status != model.ToolRunning {
		return call.Output
	}
	output, _ := t.output(call)
	return output
}

// output is the end of what a call has printed, from wherever its agent puts that.
func (t *toolReporter) output(call toolcall.Call) (output string, exitCode *int) {
	output, exitCode, found := t.terminalOutput(call)
	if !found {
		output, exitCode = call.Output, call.ExitCode
	}
	if output != "" {
		return output, exitCode
	}

	var content strings.Builder
	for _, item := range call.Content.Array() {
		content.WriteString(model.Tail(field.ContentText(item.Get("content")), toolcall.OutputKept))
	}
	return cmp.Or(model.Tail(content.String(), toolcall.OutputKept), call.RawOutput), exitCode
}

func (t *toolReporter) terminalOutput(call toolcall.Call) (output string, exitCode *int, found bool) {
	for _, item := range call.Content.Array() {
		if text, code, ok := t.terminals.summary(item.Get("terminalId").Str); ok {
			output, exitCode, found = text, code, true
		}
	}
	return output, exitCode, found
}
