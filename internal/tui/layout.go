package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
)

const (
	minWidth, minHeight = 40, 12
	// The list of sessions is shown from sidebarFrom columns, and has a quarter of them within these bounds.
	sidebarFrom, narrowestSidebar, widestSidebar = 100, 30, 44
	// minCardHeight is a frame, a line of the card and its keys.
	minCardHeight = frameHeight + 2
)

func (a *app) tooSmall() bool { return a.width < minWidth || a.height < minHeight }

func (a *app) hasSidebar() bool { return a.width >= sidebarFrom && len(a.sessions.all) > 0 }

func (a *app) View() tea.View {
	v := tea.NewView(strings.Join(a.screen(), "\n"))
	v.AltScreen, v.MouseMode, v.ReportFocus = true, tea.MouseModeCellMotion, true
	v.WindowTitle = windowTitle(len(a.cards.approvals), a.sessions.unread())
	return v
}

// screen gives the panel at the bottom the lines that it needs, and the session the rest.
func (a *app) screen() []string {
	if a.tooSmall() {
		return wrap(fmt.Sprintf("acpbot needs %dx%d or more", minWidth, minHeight), a.width)
	}
	notices := a.env.notices.view(a.width)
	room := a.height - len(notices) - 1
	panel := a.panel(room)
	upper := a.upper(max(0, room-len(panel)))

	news := newsOf(a.hosts, a.cards, a.sessions.unread())
	last := spread(" "+a.hints(a.width-widthOf(news)-4), news+" ", a.width)
	lines := slices.Concat(upper, notices, panel, []string{last})
	return lines[max(0, len(lines)-a.height):]
}

// working is the shown session, which counts as idle if all that waits is a card that has outlived its turn.
func (a *app) working() model.Session {
	s := a.sessions.shown
	if s.State == model.StateWaiting && !s.IsRun() && !a.transcript.timeline.Running {
		s.State = model.StateIdle
	}
	return s
}

// panel is the dialog, or else the composer and the status line, under any card that waits or command of the user's.
func (a *app) panel(height int) []string {
	switch {
	case a.env.dialogs.current != nil:
		return a.env.dialogs.current.view(a.width, height)
	case a.cards.focused():
		return a.cards.view(a.width, height)
	case a.review != nil:
		return nil
	}

	s, chosen := a.working(), a.mode.chosenFor(a.sessions.shown)
	if s.Name == "" {
		chosen = a.outbox.firstMode
	}
	composer := func(height int) []string {
		return append(a.composer.view(a.width, height-1, s), statusLine(s, a.sessions.runs, chosen, a.width))
	}
	if a.cards.shown == nil && a.shownShell() == nil {
		return composer(height)
	}
	below := composer(height - minCardHeight)
	room := max(minCardHeight, height-len(below))
	if a.cards.shown != nil {
		return append(a.cards.view(a.width, room), below...)
	}
	return append(a.shownShell().view(a.width, min(room, max(minCardHeight, a.height/2)), a.env.now()), below...)
}

func (a *app) upper(height int) []string {
	lines := make([]string, height)
	switch {
	case a.review != nil:
		copy(lines, a.review.view(a.width, height))
	case a.hasSidebar():
		side := min(max(a.width/4, narrowestSidebar), widestSidebar)
		lines = besides(a.sessions.view(side, height, a.env.now()), side, a.pane(a.width-side-1, height), height)
	default:
		copy(lines, a.pane(a.width, height))
	}
	return lines
}

// besides sets two columns side by side, with a line between them.
func besides(left []string, width int, right []string, height int) []string {
	lines, divider := make([]string, height), faint.Render("│")
	for i := range lines {
		lines[i] = fit(at(left, i), width) + divider + at(right, i)
	}
	return lines
}

// pane is the shown session: its header, its transcript and what is yet to come.
func (a *app) pane(width, height int) []string {
	s := a.sessions.shown
	if s.Name == "" {
		return a.welcome.view(width, a.env.caller.Dir, len(a.sessions.all) > 0)
	}
	header, footer := sessionHeader(s, a.sessions.runs, width), a.transcript.upcoming(busy(a.working()))
	if start := a.sessions.startOf(s.Name); start != nil {
		footer = queueLines(start.held)
	}
	room := height - len(header) - len(footer)
	if room < 1 {
		return header
	}

	body := make([]string, room)
	a.transcript.now = a.env.now()
	copy(body, a.transcript.view(width-1, room))
	if !a.transcript.following {
		body[room-1] = spread(body[room-1], accent.Render("↓ more "), width)
	}
	lines := slices.Concat(header, body, footer)
	for i, line := range lines {
		lines[i] = fit(line, width)
	}
	return lines
}

// hints are those of the component that has the keyboard.
func (a *app) hints(width int) string {
	switch {
	case a.env.dialogs.current != nil:
		return hintLine(width, a.env.dialogs.current.hints()...)
	case a.cards.shown != nil:
		return a.cards.hints(width)
	case a.review != nil:
		return hintLine(width, a.review.hints()...)
	case a.shownShell() != nil:
		return hintLine(width, a.shownShell().hints()...)
	case a.composer.focused:
		return hintLine(width, a.composer.hints(a.working())...)
	case a.sessions.shown.IsRun():
		return hintLine(width, runHints...)
	}
	return hintLine(width, transcriptHints...)
}
