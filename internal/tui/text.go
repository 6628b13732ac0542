package tui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/textinput"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"acpbot/internal/view"
	"acpbot/internal/view/termtext"
)

// The styles use only the terminal's own palette, which suits light and dark.
// Nothing is said by colour alone, so Bubble Tea can drop it for NO_COLOR.
var (
	plain   = lipgloss.NewStyle()
	bold    = plain.Bold(true)
	faint   = plain.Faint(true)
	accent  = plain.Foreground(lipgloss.Cyan)
	good    = plain.Foreground(lipgloss.Green)
	bad     = plain.Foreground(lipgloss.Red)
	warning = plain.Foreground(lipgloss.Yellow)

	coloured = termtext.Style{Colour: true}
)

// frameWidth and frameHeight are the cells that a frame takes.
const frameWidth, frameHeight = 4, 2

func widthOf(line string) int { return ansi.StringWidthWc(line) }

// fit cuts or pads a line to a width.
func fit(line string, width int) string {
	if widthOf(line) > width {
		line = ansi.TruncateWc(line, width, "…")
	}
	return line + strings.Repeat(" ", max(0, width-widthOf(line)))
}

// spread puts left and right at the ends of a line, at the cost of left.
func spread(left, right string, width int) string {
	return fit(fit(left, max(0, width-widthOf(right)-1))+" "+right, width)
}

func expandTabs(text string) string { return strings.ReplaceAll(text, "\t", "    ") }

// wrap breaks safe text between words.
func wrap(text string, width int) []string {
	return strings.Split(lipgloss.Wrap(expandTabs(strings.TrimRight(text, "\n")), max(width, 2), ""), "\n")
}

// fold breaks safe, unstyled text at the edge, and drops nothing, not even a space.
func fold(text string, width int) []string {
	return strings.Split(ansi.HardwrapWc(expandTabs(text), max(width, 2), true), "\n")
}

// hang styles lines, and puts lead before the first and as much space before the rest.
func hang(lead string, style lipgloss.Style, lines []string) []string {
	margin := strings.Repeat(" ", widthOf(lead))
	for i, line := range lines {
		lines[i], lead = lead+style.Render(line), margin
	}
	return lines
}

// frame draws a box, with a title and a note in its top edge and a footnote in its bottom.
func frame(edge lipgloss.Style, title, note, footnote string, body []string, width int) []string {
	rule := func(start, left, right, end string) string {
		if right != "" {
			right = " " + right + " "
		}
		room := width - frameWidth - widthOf(right)
		if left != "" {
			left = " " + ansi.TruncateWc(left, room-2, "…") + " "
		}
		return edge.Render(start) + left + edge.Render(strings.Repeat("─", max(0, room-widthOf(left)))) + right + edge.Render(end)
	}
	lines, side := []string{rule("╭─", title, note, "─╮")}, edge.Render("│")
	for _, line := range body {
		lines = append(lines, side+" "+fit(line, width-frameWidth)+" "+side)
	}
	return append(lines, rule("╰─", "", footnote, "─╯"))
}

func joinFilled(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// dotted joins the parts that are not empty, and makes them safe.
func dotted(parts ...string) string { return view.Line(joinFilled(" · ", parts...)) }

// pointer marks the chosen row of a list.
func pointer(chosen bool) string {
	if chosen {
		return accent.Bold(true).Render("❯ ")
	}
	return "  "
}

// at returns an item, or the zero value if there is none at i.
func at[T any](items []T, i int) (item T) {
	if 0 <= i && i < len(items) {
		item = items[i]
	}
	return item
}

// around returns at most height rows, with the one at cursor among them.
func around[T any](rows []T, cursor, height int) (shown []T, first int) {
	first = max(0, min(cursor-height/2, len(rows)-height))
	return rows[first:min(len(rows), first+max(0, height))], first
}

// newInput makes a one-line field whose cursor does not blink, as that would keep the process awake.
func newInput(placeholder string) textinput.Model {
	input := textinput.New()
	input.Prompt, input.Placeholder, input.CharLimit = "› ", placeholder, 16<<10
	input.SetStyles(textinput.Styles{Focused: textinput.StyleState{Placeholder: faint, Prompt: accent}})
	input.Focus()
	return input
}

func viewInput(input *textinput.Model, width int) string {
	input.SetWidth(width - widthOf(input.Prompt) - 1)
	return input.View()
}

// shortPath makes a path safe, and keeps its end if it is wider than a width.
func shortPath(path string, width int) string {
	path = view.Line(path)
	if over := widthOf(path) - max(width, 2); over > 0 {
		return ansi.TruncateLeftWc(path, over+1, "…")
	}
	return path
}
