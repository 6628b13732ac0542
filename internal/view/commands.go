package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"acpbot/internal/model"
	"acpbot/internal/sys/shellwords"
)

const (
	// maxCommands bounds those that are remembered, open or over.
	maxCommands = 1024
	// Of a command's output, so many of the last lines are shown, each up to so many bytes.
	outputLines, outputLineBytes = 5, 200
)

// CommandStep is news of a command, for a surface that can only add lines.
type CommandStep struct {
	// Command is set in the first step about it, unless a card has shown it.
	Command string
	// Label tells apart the commands that are under way together. It is zero for one that is alone.
	Label int
	// Decision is set if this is what was decided. Its reason does not repeat the command.
	Decision *model.AuditRow
	// End is set if this is how the command ended.
	End *CommandEnd
}

// CommandEnd is how a command ended.
type CommandEnd struct {
	Call model.ToolCall
	// Took leaves out any wait for a person.
	Took time.Duration
	// Output holds its last lines. Cut is set if there were more.
	Output []string
	Cut    bool
}

// Commands follows a turn's commands through their tool calls, cards and decisions, so that each is spelled out once.
// An announced command may yet get a card, so it is held back until it is decided on or over. The zero value is ready for use.
type Commands struct {
	all []*command
	// latest is the one that the last step was about.
	latest *command
}

type command struct {
	// call and card are the ids by which it is known. line is empty until a card or a decision has it.
	call, card  string
	title, line string
	began       time.Time
	label       int

	shown, decided, denied, over bool
}

// CardShown notes that the surface has shown an approval's card, and returns the card with its command in it only once.
func (c *Commands) CardShown(a model.Approval) Card {
	card := CardOf(a)
	card.Explanation = "" // it has just been shown as part of the reply
	if a.Kind != model.KindExecute || a.Command == "" {
		return card
	}
	if known := c.find(func(k *command) bool { return k.card == a.ID }); known != nil {
		c.step(known)
	}
	return card.CommandOnce()
}

// CommandOnce returns the card with its other parts referring to its command, where they would spell it out again.
func (card Card) CommandOnce() Card {
	if card.Command != "" {
		card.Reason, card.Remember = withoutCommand(card.Reason, card.Command), withoutCommand(card.Remember, card.Command)
	}
	return card
}

// Add takes in an event. If that is about a command, it reports true, and returns what is to be shown in its place.
func (c *Commands) Add(e model.Event) (steps []CommandStep, taken bool) {
	switch {
	case e.Type == model.EventTool && e.Tool.Kind == model.KindExecute:
		return c.addCall(*e.Tool, e.Time), true
	case e.Type == model.EventDecision && e.Decision.Kind == model.KindExecute:
		return c.addDecision(*e.Decision, e.Time), true
	case e.Type == model.EventApproval && e.Approval.Kind == model.KindExecute:
		known := c.claim(e.Approval.ToolCall, e.Approval.Command)
		known.card, known.began = e.Approval.ID, e.Time
	case e.Type == model.EventTurnEnded:
		for _, open := range c.all {
			if !open.shown && !open.over {
				steps = append(steps, c.addCall(model.ToolCall{ID: open.call, Status: model.ToolCancelled}, e.Time)...)
			}
		}
		*c = Commands{}
	}
	return steps, false
}

// Warning words a warning about the command that was shown last without spelling that out again.
func (c *Commands) Warning(text string) string {
	if c.latest == nil || c.latest.line == "" {
		return text
	}
	return strings.Replace(text, ": execute "+c.latest.line+". ", ": the command above. ", 1)
}

func (c *Commands) addCall(call model.ToolCall, at time.Time) []CommandStep {
	known := c.find(func(k *command) bool { return k.call == call.ID && !k.over })
	if known == nil { // it may be announced only after it was asked for
		known = c.find(func(k *command) bool { return k.call == "" && k.line != "" && strings.Contains(call.Title, k.line) })
	}
	if known == nil {
		known = c.add(&command{began: at})
	}
	known.call, known.title = call.ID, cmp.Or(call.Title, known.title)

	if !call.Status.Over() {
		if strings.HasPrefix(call.ID, model.CheckCall) && !known.shown { // nobody is asked about it
			return []CommandStep{c.step(known)}
		}
		return nil
	}
	defer func() { known.over = true }()
	if known.denied && call.Status != model.ToolCompleted {
		return nil
	}
	step := c.step(known)
	step.End = &CommandEnd{Call: call, Took: at.Sub(known.began)}
	step.End.Output, step.End.Cut = lastLines(call.Output)
	return []CommandStep{step}
}

func (c *Commands) addDecision(row model.AuditRow, at time.Time) []CommandStep {
	var known *command
	switch {
	case row.Approval != "":
		known = c.find(func(k *command) bool { return k.card == row.Approval })
	case row.Decision == model.Unasked: // which is found out only once it is over
		known = c.find(func(k *command) bool { return k.call == row.ToolCall && k.over })
	}
	if known == nil {
		known = c.claim(row.ToolCall, row.Command)
	}
	known.line, known.title = cmp.Or(row.Command, known.line), cmp.Or(known.title, row.Title)
	known.began, known.decided, known.denied = at, true, row.Decision == model.Deny

	step := c.step(known)
	row.Reason = withoutCommand(row.Reason, row.Command)
	step.Decision = &row
	return []CommandStep{step}
}

// claim finds the command that a request is about. One for a terminal names no tool call, so it goes by the line.
func (c *Commands) claim(call, line string) *command {
	isFree := func(k *command) bool { return !k.over && !k.decided && k.card == "" }
	known := c.find(func(k *command) bool {
		if call != "" {
			return k.call == call && !k.over && (k.line == "" || shellwords.Same(k.line, line))
		}
		return isFree(k) && (strings.Contains(k.title, line) || shellwords.Same(k.title, line))
	})
	if known == nil && call == "" {
		known = c.find(isFree)
	}
	if known == nil {
		known = c.add(&command{call: call})
	}
	known.line = line
	return known
}

// find returns the newest command that matches, or nil.
func (c *Commands) find(matches func(*command) bool) *command {
	for _, known := range slices.Backward(c.all) {
		if matches(known) {
			return known
		}
	}
	return nil
}

func (c *Commands) add(fresh *command) *command {
	c.all = append(c.all[max(0, len(c.all)+1-maxCommands):], fresh)
	return fresh
}

// step begins a step about a command, which counts as shown from then on.
func (c *Commands) step(known *command) (step CommandStep) {
	if !known.shown {
		step.Command, known.label = cmp.Or(known.line, known.title, string(model.KindExecute)), 1
		for _, other := range c.all {
			if other.shown && other.call != "" && !other.over && !other.denied {
				known.label = max(known.label, other.label+1)
			}
		}
	}
	if known.label > 1 || known.shown && c.latest != known {
		step.Label = known.label
	}
	known.shown, c.latest = true, known
	return step
}

func withoutCommand(text, line string) string {
	quoted := "`" + line + "`"
	return strings.ReplaceAll(strings.TrimPrefix(text, quoted+": "), quoted, "this command")
}

// PlainOutput is what a command printed, without its colours, blank ends or an agent's own fence around it.
func PlainOutput(output string) string {
	output = strings.Trim(strings.ReplaceAll(ansi.Strip(output), "\r\n", "\n"), "\n")
	if fenced, found := strings.CutSuffix(output, "\n```"); found && strings.HasPrefix(fenced, "```") {
		_, output, _ = strings.Cut(fenced, "\n")
	}
	return strings.TrimRight(output, " \t\r\n")
}

// lastLines returns the end of some output as a terminal would have left it.
func lastLines(output string) (lines []string, cut bool) {
	if output = PlainOutput(output); output == "" {
		return nil, false
	}

	lines = strings.Split(output, "\n")
	cut, lines = len(lines) > outputLines, lines[max(0, len(lines)-outputLines):]
	for i, line := range lines {
		lines[i] = model.Head(line[strings.LastIndexByte(line, '\r')+1:], outputLineBytes)
	}
	return lines, cut
}

// Elapsed writes a length of time as exactly as a person cares about it.
func Elapsed(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.1fs", max(d, 0).Seconds())
	}
	return d.Round(time.Second).String()
}
