package tui

import (
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"acpbot/internal/view"
)

// question is a dialog that asks for a line of text.
type question struct {
	title, placeholder, value string
	// needsYes is for an answer that changes something, where a sentence typed by mistake could have led here.
	needsYes bool
	answer   func(text string) tea.Cmd

	input textinput.Model
}

func (d *dialogs) ask(q question) tea.Cmd {
	q.input = newInput(q.placeholder)
	q.input.SetValue(q.value)
	return d.open(&q)
}

func (q *question) accepts() key.Binding {
	if q.needsYes {
		return keyYes
	}
	return keyAccept
}

func (q *question) update(e *env, msg tea.Msg) tea.Cmd {
	switch k := keyOf(msg); {
	case key.Matches(k, q.accepts()):
		e.dialogs.close()
		return q.answer(strings.TrimSpace(q.input.Value()))
	case key.Matches(k, keyAccept):
		return e.notices.tell("Press " + label(keyYes) + " to go ahead.")
	case key.Matches(k, keyClose):
		e.dialogs.close()
	default:
		q.input, _ = q.input.Update(msg)
	}
	return nil
}

func (q *question) view(width, _ int) []string {
	return frame(accent, bold.Render(view.Line(q.title)), "", "", []string{viewInput(&q.input, width-frameWidth)}, width)
}

func (q *question) hints() []key.Binding {
	return []key.Binding{hint(q.accepts(), "ok"), hint(keyClose, "cancel")}
}
