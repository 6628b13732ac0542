package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"acpbot/internal/model"
	"acpbot/internal/tui/diffview"
	"acpbot/internal/view"
)

// theme is what the terminal has said of its colours.
type theme struct {
	profile               colorprofile.Profile
	knowsBackground, dark bool
}

func (t *theme) update(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.ColorProfileMsg:
		t.profile = msg.Profile
	case tea.BackgroundColorMsg:
		t.knowsBackground, t.dark = true, msg.IsDark()
	}
}

// diffOptions tints changed lines only where the tint is sure to leave them readable.
func (t theme) diffOptions(width int, split bool) diffview.Options {
	options := diffview.Options{Width: width, Split: split}
	if t.knowsBackground && t.profile >= colorprofile.ANSI256 {
		options.Theme = diffview.Tinted(t.dark, t.profile == colorprofile.TrueColor)
	}
	return options
}

// ring sounds the bell, and has a terminal that can do so show a notification (OSC 9).
func ring(news string) tea.Cmd {
	return tea.Raw("\a" + ansi.Notify("acpbot: "+view.Line(model.Head(news, 200))))
}

// alarm is when a timer next wakes Update.
type alarm struct{ due time.Time }

// set has Update run at a time, unless that is zero or it will run sooner.
func (a *alarm) set(now, due time.Time) tea.Cmd {
	if due.IsZero() || a.due.After(now) && !a.due.After(due) {
		return nil
	}
	a.due = due
	return tea.Tick(due.Sub(now), func(time.Time) tea.Msg { return due })
}
