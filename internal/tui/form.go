package tui

import (
	"cmp"
	"strings"

	"charm.land/bubbles/v2/key"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
	"acpbot/internal/view"
)

// form gives a question's form a cursor and a line to type on.
type form struct {
	view.Form
	// cursor is the chosen option, or -1 as at first.
	cursor int
	input  textinput.Model
	// pinned is set while the form stays in view under a card that scrolls.
	pinned bool
}

func newForm(fields []model.Field) *form {
	f := &form{Form: view.Form{Fields: fields}}
	f.startField()
	return f
}

func (f *form) startField() {
	f.cursor, f.input = -1, newInput("your own answer")
	if len(f.Options()) == 0 {
		f.input.Placeholder = string(f.Field().Type)
	}
}

// update reports whether the last field is now answered.
func (f *form) update(msg tea.Msg) (done bool, err error) {
	switch k := keyOf(msg); {
	case key.Matches(k, keyAccept):
		return f.accept()
	case key.Matches(k, keyLastField):
		f.Back()
		f.startField()
	case key.Matches(k, keyUp):
		f.cursor = max(-1, f.cursor-1)
	case key.Matches(k, keyDown):
		f.cursor = min(len(f.Options())-1, f.cursor+1)
	case key.Matches(k, keySpace) && f.cursor >= 0 && f.TakesMany():
		f.Toggle(f.Options()[f.cursor].Value)
	case f.TakesText():
		f.cursor = -1
		f.input, _ = f.input.Update(msg)
	}
	return false, nil
}

func (f *form) accept() (done bool, err error) {
	var given []string
	if f.cursor >= 0 && !f.TakesMany() {
		given = []string{f.Options()[f.cursor].Value}
	} else if text := f.input.Value(); strings.TrimSpace(text) != "" {
		given = []string{text}
	}

	done, err = f.Submit(given...)
	if err == nil && !done {
		f.startField()
	}
	return done, err
}

// view keeps the chosen option within height lines.
func (f *form) view(width, height int, focused bool) []string {
	prompt := bold.Render(view.Line(f.Field().Prompt))
	if place := f.Place(); place != "" {
		prompt += faint.Render(place)
	}
	if !f.Field().Required {
		prompt += faint.Render(" (optional)")
	}
	lines := append([]string{""}, wrap(prompt, width)...)

	var rows []string
	focus := 0
	for i, option := range f.Options() {
		lead := pointer(i == f.cursor)
		if f.TakesMany() {
			lead += map[bool]string{true: "[x] ", false: "[ ] "}[f.Ticked(option.Value)]
		}
		if i == f.cursor {
			focus = len(rows)
		}
		text := view.Line(cmp.Or(option.Label, option.Value)) + "  " + faint.Render(view.Line(option.Description))
		rows = append(rows, hang(lead, plain, wrap(text, width-widthOf(lead)))...)
	}

	rows, _ = around(rows, focus, max(3, height-len(lines)-1))
	lines = append(lines, rows...)
	if focused && f.TakesText() {
		lines = append(lines, viewInput(&f.input, width))
	}
	return lines
}

func (f *form) hints() (hints []key.Binding) {
	if f.TakesMany() {
		hints = append(hints, hint(keySpace, "tick"))
	} else if len(f.Options()) > 0 {
		hints = append(hints, hint(keyArrows, "choose"))
	}
	return append(hints, hint(keyAccept, "ok"), hint(keyDecline, "decline"), hint(keyLater, "later"))
}
