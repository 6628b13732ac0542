package tui

import (
	"cmp"
	"strings"

	"acpbot/internal/model"
	"acpbot/internal/view"
	"acpbot/internal/view/markdown"
)

// maxPromptShown bounds, in bytes, what the transcript repeats of a prompt.
const maxPromptShown = 4 << 10

// block is one entry of a transcript: its latest state, and how it was last drawn.
type block struct {
	view.Entry
	toggled bool
	layout  layout
	lines   []string
	// parent is the call that started the subagent whose step this is.
	parent  *block
	running *runningCommand
	piece   messagePiece
}

// messagePiece says how a block of a long message joins the one before.
type messagePiece struct {
	continues bool
	// added counts the bytes at its start that only open a code fence again.
	added int
}

func (b *block) depth() int {
	if b.parent == nil {
		return 0
	}
	return b.parent.depth() + 1
}

// isWithin reports whether the block is another, or is nested under it.
func (b *block) isWithin(other *block) bool {
	return b == other || b.parent != nil && b.parent.isWithin(other)
}

// decides reports whether the block is the decision on a tool call.
func (b *block) decides(call *block) bool {
	return b.Decision != nil && b.Decision.ToolCall == call.Tool.ID
}

type layout struct {
	width                  int
	open, selected, spaced bool
	// elapsed is how long a command has been running, in words.
	elapsed string
}

func (b *block) size() int {
	size := blockCost + len(b.Text)
	if b.Tool != nil {
		size += len(b.Tool.Output)
	}
	if b.Sent != nil {
		size += len(b.Sent.Text)
	}
	if b.Decision != nil {
		size += len(b.Decision.Command)
	}
	return size
}

// opens reports whether the block has more to show than its first line.
func (b *block) opens() bool {
	return b.Kind == view.EntryTool || b.Kind == view.EntryThought || b.Kind == view.EntryStep
}

// minor blocks need no space between them.
func (b *block) minor() bool {
	return b.opens() || b.Decision != nil || b.Kind == view.EntryStatus
}

func (b *block) draw(l layout) (lines []string) {
	if l.spaced {
		lines = append(lines, "")
	}
	nesting := strings.Repeat(faint.Render("  ╎ "), b.depth())
	width := l.width - 2 - widthOf(nesting)
	body := b.body(width, l.open)
	if l.elapsed != "" {
		body = b.running.lines(b.Text, l.elapsed, width, l.open)
	}
	for i, line := range body {
		lines = append(lines, pointer(l.selected && i == 0)+nesting+line)
	}
	return lines
}

func (b *block) body(width int, open bool) []string {
	switch b.Kind {
	case view.EntryPrompt, view.EntrySteer:
		lines := wrap(view.Prose(model.Head(b.Text, maxPromptShown)), width-2)
		if b.Sender != "" {
			return hang(faint.Render("┆ "), plain, append([]string{faint.Render("from " + view.Line(b.Sender))}, lines...))
		}
		for i, line := range lines {
			lines[i] = accent.Render("┃ ") + bold.Render(line)
		}
		return lines
	case view.EntryMessage:
		return markdown.Parse(b.Text).Terminal(width)
	case view.EntryThought:
		if open {
			return hang(faint.Render("▾ "), faint.Italic(true), wrap(view.Prose(b.Text), width-2))
		}
		return []string{faint.Italic(true).Render(fit("▸ thinking: "+firstLine(b.Text), width))}
	case view.EntryTool:
		return toolLines(b.Text, *b.Tool, width, open)
	case view.EntryStep:
		return []string{stepLine(*b.Step, width)}
	case view.EntryPlan:
		return planLines(b.Plan, width)
	case view.EntryEnding:
		if b.Ending.Error != nil {
			return wrap(coloured.Error(b.Ending.Error), width)
		}
		return []string{warning.Render("turn ended: " + view.Line(string(b.Ending.Reason)))}
	case view.EntryDecision:
		entry := b.Entry
		entry.Decision = new(*b.Decision)
		entry.Decision.Paths = []string{view.RowSubject(*b.Decision)} // from the workspace
		return hang("  ", plain, wrap(coloured.Progress(entry), width-2))
	default:
		return wrap(coloured.Progress(b.Entry), width)
	}
}

// firstLine is the safe start of a text.
func firstLine(text string) string {
	line, _, more := strings.Cut(strings.TrimSpace(model.Head(text, 1000)), "\n")
	if more {
		line += " …"
	}
	return view.Line(line)
}

func toolLines(title string, call model.ToolCall, width int, open bool) []string {
	mark, note := warning.Render("●"), ""
	switch call.Status {
	case model.ToolCompleted:
		mark = good.Render("✓")
	case model.ToolFailed, model.ToolCancelled:
		mark, note = bad.Render("✗"), string(call.Status)
	default:
	}
	note = cmp.Or(view.BadExit(call), note)
	output := view.PlainOutput(call.Output)
	if !open {
		if output != "" {
			note = dotted(note, view.Counted(strings.Count(output, "\n")+1, "line"))
		}
		head := strings.TrimRight(fit(firstLine(title), width-widthOf(note)-6), " ")
		return []string{faint.Render("▸ ") + mark + " " + head + "  " + faint.Render(note)}
	}
	lines := hang(faint.Render("▾ ")+mark+" ", plain, fold(view.Exact(title)+"  "+note, width-4))
	for _, line := range fold(view.Prose(cmp.Or(output, "(no output)")), width-4) {
		lines = append(lines, faint.Render("  │ ")+line)
	}
	return lines
}

func planLines(plan []model.PlanEntry, width int) []string {
	lines := []string{bold.Render("Plan")}
	for _, step := range plan {
		mark, style := "○ ", plain
		switch step.Status {
		case "completed":
			mark, style = good.Render("✓ "), faint
		case "in_progress":
			mark, style = accent.Render("◐ "), bold
		}
		lines = append(lines, hang(mark, style, wrap(view.Prose(step.Content), width-2))...)
	}
	return lines
}
