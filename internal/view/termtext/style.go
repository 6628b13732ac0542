// Package termtext paints what view works out as lines of text for a terminal, for the CLI and the TUI.
package termtext

import (
	"strings"

	"acpbot/internal/model"
	"acpbot/internal/view"
)

// Style colours text, or leaves it plain. It uses only the terminal's own palette, which suits light and dark.
type Style struct {
	Colour bool
	// Width is the terminal's, or zero if there is none.
	Width int
}

// Paint is an SGR parameter.
type Paint string

// The paints in use.
const (
	Bold   Paint = "1"
	Dim    Paint = "2"
	Red    Paint = "31"
	Green  Paint = "32"
	Yellow Paint = "33"
	Cyan   Paint = "36"
)

// Paint colours text that is already safe.
func (s Style) Paint(paint Paint, text string) string {
	if !s.Colour || text == "" {
		return text
	}
	return "\x1b[" + string(paint) + "m" + text + "\x1b[0m"
}

// Diff colours a unified diff.
func (s Style) Diff(diff string) string {
	lines := strings.Split(view.Exact(strings.TrimSuffix(diff, "\n")), "\n")
	for i, line := range lines {
		switch {
		case strings.HasPrefix(line, "@@"):
			lines[i] = s.Paint(Cyan, line)
		case strings.HasPrefix(line, "+"):
			lines[i] = s.Paint(Green, line)
		case strings.HasPrefix(line, "-"):
			lines[i] = s.Paint(Red, line)
		}
	}
	return strings.Join(lines, "\n")
}

// Error shows a failure, its evidence and its fix.
func (s Style) Error(err *model.Error) string {
	text := s.Paint(Red, "acpbot: ") + view.Prose(err.Message) + "\n"
	if err.Detail != "" {
		text += view.Indent(s.Paint(Dim, "  │ "), view.Prose(err.Detail))
	}
	if err.Hint != "" {
		text += "  " + view.Prose(err.Hint) + "\n"
	}
	return text
}
