package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
	"acpbot/internal/view"
)

const noticeRows, maxOutcomes = 5, 3

// notices are the lines above the composer.
type notices struct {
	// latest stays until the next key.
	latest string
	// outcomes say how the latest cards were settled.
	outcomes []string
}

func (n *notices) tell(text string) tea.Cmd {
	n.latest = accent.Render(view.Line(text))
	return nil
}

func (n *notices) fail(err error) tea.Cmd {
	failure := model.AsError(err)
	failure.Detail, failure.Hint = model.Tail(failure.Detail, 200), fixFor(failure)
	n.latest = coloured.Error(failure)
	return nil
}

// fixFor says what to do about an error with the TUI's own keys, which the host does not know.
func fixFor(err *model.Error) string {
	switch err.Reason {
	case model.ReasonInTurn:
		return "wait for it to end, or cancel it with " + label(keyCancel)
	case model.ReasonQueueFull:
		return "wait for some to run, or drop one from the menu, " + label(keyMenu)
	default:
		return err.Hint
	}
}

// isNotice reports whether an event is to be told whichever session is on screen.
func isNotice(e model.Event) bool {
	return e.Type == model.EventDecision && e.Decision.Approval != "" || e.Type == model.EventWarning && e.Session == ""
}

// add tells of a host's warning, or why a card has gone. An answer from the TUI is no news in the shown session, whose transcript has it.
func (n *notices) add(event model.Event, shown string) {
	if event.Type == model.EventWarning {
		n.tell(event.Text)
		return
	}
	row := event.Decision
	if row.Session == shown && row.By.Kind() == "tui" {
		return
	}
	line := dotted(row.Approval+" was "+view.Outcome(*row), row.Session, model.Head(view.RowSubject(*row), 60))
	n.outcomes = slices.Insert(n.outcomes[:min(len(n.outcomes), maxOutcomes-1)], 0, accent.Render(line))
}

func (n *notices) dismiss(input tea.Msg) {
	n.latest = ""
	if !isText(input) { // whoever is typing may not have looked up
		n.outcomes = nil
	}
}

func (n *notices) view(width int) (lines []string) {
	for _, text := range append([]string{n.latest}, n.outcomes...) {
		if text != "" {
			lines = append(lines, wrap(text, width-2)...)
		}
	}
	return hang(" ", plain, lines[:min(len(lines), noticeRows)])
}
