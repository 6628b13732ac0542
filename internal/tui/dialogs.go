package tui

import (
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"acpbot/internal/view"
	"acpbot/internal/view/patch"
)

// dialog is a panel that takes the composer's place, and every key. It may be as tall as the screen.
type dialog interface {
	update(e *env, msg tea.Msg) tea.Cmd
	// view returns at most height lines of width cells.
	view(width, height int) []string
	hints() []key.Binding
}

// dialogs holds the one dialog that is open, if any.
type dialogs struct {
	current dialog
	// byLetter is set while all that led to the dialog may have been prose, typed at the transcript by mistake.
	byLetter bool
}

func (d *dialogs) open(next dialog) tea.Cmd {
	d.current = next
	return nil
}

func (d *dialogs) close() { d.current = nil }

func (d *dialogs) confirm(question, why string, yes tea.Cmd) tea.Cmd {
	return d.open(&pager{title: question, yes: yes, draw: func(width int) []string { return wrap(why, width) }})
}

// preview asks for a yes to what a text says, and to the changes to some files.
func (e *env) preview(question, text string, files []patch.File, yes tea.Cmd) tea.Cmd {
	draw := func(width int) (lines []string) {
		if text == "" {
			return nil
		}
		lines = wrap(view.Exact(text), width)
		if len(files) > 0 {
			lines = append(lines, "")
		}
		return lines
	}
	return e.dialogs.open(&pager{title: view.Line(question), draw: draw, files: files, theme: e.theme, yes: yes})
}

func (d *dialogs) pick(p picker) tea.Cmd {
	p.input = newInput("type to filter")
	if p.free != listedOnly {
		p.input.Placeholder = "or type your own"
	}
	p.cursor, p.byLetter = max(0, indexOfOption(p.options, p.current)), &d.byLetter
	return d.open(&p)
}
