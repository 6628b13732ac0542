package tui

import (
	"slices"
	"strings"
	"time"

	"acpbot/internal/model"
	"acpbot/internal/view"
)

const (
	// tailRows is how many of a running command's last lines are shown while it is folded.
	tailRows = 4
	// maxOpenCalls bounds the tool calls that are followed at once.
	maxOpenCalls = 256
)

// openCalls holds the running turn's tool calls that have not ended.
type openCalls []*block

// runningCommand is what is known of a command until it ends.
type runningCommand struct {
	began time.Time
	// card is the approval that it waits for, if any. Its time begins when that is settled.
	card   string
	output string
}

func (calls *openCalls) track(b *block) {
	*calls = slices.DeleteFunc(*calls, func(open *block) bool { return open == b })
	if b.Tool.Status.Over() || len(*calls) == maxOpenCalls {
		b.running = nil
		return
	}
	*calls = append(*calls, b)
	if b.running == nil && b.Tool.Kind == model.KindExecute {
		b.running = &runningCommand{began: b.Time}
	}
}

func (calls *openCalls) endAll() {
	for _, b := range *calls {
		b.running = nil
	}
	*calls = nil
}

func (calls *openCalls) asked(approval model.Approval) {
	for _, b := range *calls {
		if b.running != nil && b.Tool.ID == approval.ToolCall {
			b.running.card = approval.ID
		}
	}
}

// decided takes in a decision, and returns the call of the subagent that it is for, if any.
func (calls *openCalls) decided(e view.Entry) (parent string) {
	for _, b := range *calls {
		if b.running != nil && b.running.card != "" && b.running.card == e.Decision.Approval {
			b.running.card, b.running.began = "", e.Time
		}
		if b.Tool.ID == e.Decision.ToolCall {
			parent = b.Parent
		}
	}
	return parent
}

// timing reports whether a command's time is counting.
func (calls *openCalls) timing() bool {
	return slices.ContainsFunc(*calls, func(b *block) bool { return b.running != nil && b.running.card == "" })
}

// elapsed is empty while the command waits for its card.
func (r *runningCommand) elapsed(now time.Time) string {
	if r.card != "" {
		return ""
	}
	return elapsedTime(now.Sub(r.began))
}

func elapsedTime(d time.Duration) string { return max(0, d).Truncate(time.Second).String() }

func (r *runningCommand) lines(title, elapsed string, width int, open bool) []string {
	mark := accent.Render("◐") + " "
	lines := []string{faint.Render("▸ ") + mark + strings.TrimRight(fit(firstLine(title), width-len(elapsed)-6), " ") + "  " + accent.Render(elapsed)}
	if open {
		lines = hang(faint.Render("▾ ")+mark, plain, fold(view.Exact(title)+"  "+elapsed, width-4))
	}

	var tail []string
	for line := range strings.Lines(view.PlainOutput(r.output)) {
		line = strings.TrimRight(line, "\r\n")
		line = line[strings.LastIndexByte(line, '\r')+1:] // a progress bar draws over itself
		tail = append(tail, fold(view.Prose(line), width-4)...)
	}
	if !open {
		tail = tail[max(0, len(tail)-tailRows):]
	}
	for _, line := range tail {
		lines = append(lines, faint.Render("  │ "+line))
	}
	return lines
}
