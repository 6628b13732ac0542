package tui

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"acpbot/internal/model"
	"acpbot/internal/view"
)

// view is the sidebar, which keeps the shown session in view.
func (l *sessionList) view(width, height int, now time.Time) []string {
	listed := l.listed()
	lines := []string{spread(" "+bold.Render("Sessions"), faint.Render(fmt.Sprint(len(listed), " ")), width)}
	leads := view.Branches(listed)
	rowsOf := func(i int) []string { return l.rows(listed[i], leads[listed[i].Name], width, now) }
	return append(lines, fitting(len(listed), max(0, indexOfSession(listed, l.shown.Name)), height-1, rowsOf)...)
}

// fitting returns the rows of as many items around one of them as fit in a height.
func fitting(count, middle, height int, rowsOf func(i int) []string) (lines []string) {
	take := func(i int) []string {
		if i < 0 || i >= count {
			return nil
		}
		if rows := rowsOf(i); len(lines)+len(rows) <= height || i == middle {
			return rows
		}
		return nil
	}
	for first, end, before := middle, middle, -1; end-first != before; {
		before = end - first
		if rows := take(end); rows != nil {
			lines, end = append(lines, rows...), end+1
		}
		if rows := take(first - 1); rows != nil {
			lines, first = append(rows, lines...), first-1
		}
	}
	return lines
}

// rows gives a workflow's step one row. Any other session has its state, its title, its place and what it is doing.
func (l *sessionList) rows(s model.Session, lead string, width int, now time.Time) []string {
	name, _ := model.SplitHost(s.Name)
	if lead != "" {
		name = view.NameUnder(s.Parent, s.Name)
	}
	margin, shown := " ", s.Name == l.shown.Name
	if shown {
		margin = accent.Render("▌")
	}

	first := lead + l.runs.badge(s) + " " + plain.Bold(shown || isUnread(s)).Render(view.Line(name))
	first = spread(margin+first, l.state(s, width/2)+" ", width)
	if s.IsStep() {
		return []string{first}
	}

	margin += fit("", widthOf(lead)+2)
	if run, known := l.runs[s.Name]; known {
		about := dotted(strings.TrimSuffix("@"+s.Host, "@"), filepath.Base(run.Name))
		return []string{"", first, spread(margin+faint.Render(about), counts(run)+" ", width)}
	}
	rows := []string{"", first}
	if s.Title != "" {
		rows = append(rows, fit(margin+view.Title(s.Title), width-1))
	}
	rows = append(rows, spread(margin+faint.Render(placeOf(s)), faint.Render(age(s.LastActive, now))+" ", width))
	if step := stepOf(s); step != "" {
		rows = append(rows, fit(margin+accent.Render(step), width-1))
	}
	return rows
}

// state is a session's standing in at most a width, and stands out if it needs the user.
func (l *sessionList) state(s model.Session, width int) string {
	style, words := faint, l.runs.standing(s)
	switch {
	case s.Waiting > 0:
		style = warning.Bold(true)
	case isUnread(s) && !busy(s) && s.State != stateDown:
		style, words = good.Bold(true), "unread"
	}
	return style.Render(strings.TrimRight(fit(words, width), " "))
}

// placeOf says who works where.
func placeOf(s model.Session) string {
	folder := s.Repo
	if folder == "" && s.Branch == "" && s.Cwd != "" {
		folder = filepath.Base(s.Cwd)
	}
	return dotted(strings.TrimSuffix("@"+s.Host, "@"), view.Worker(s), folder, s.Branch)
}

// stepOf says what a session is doing now, if anything.
func stepOf(s model.Session) string {
	switch {
	case s.State != model.StateRunning && s.State != model.StateWaiting:
		return ""
	case s.Step != nil && !s.Step.Status.Over():
		return view.StepOf(*s.Step)
	case s.State == model.StateRunning && !s.IsRun():
		return "Thinking"
	}
	return ""
}

// age is the time since something happened, in its largest unit.
func age(then, now time.Time) string {
	const day = 24 * time.Hour
	switch since := now.Sub(cmp.Or(then, now)); {
	case since < time.Minute:
		return "now"
	case since < time.Hour:
		return fmt.Sprintf("%dm", since/time.Minute)
	case since < day:
		return fmt.Sprintf("%dh", since/time.Hour)
	default:
		return fmt.Sprintf("%dd", since/day)
	}
}

func badge(s model.Session) string {
	switch s.State {
	case model.StateWaiting:
		return warning.Render("◆")
	case model.StateRunning:
		return accent.Render("◐")
	case model.StateIdle:
		return good.Render("●")
	case model.StatePaused:
		return warning.Render("‖")
	case stateDown:
		return bad.Render("○")
	default:
		return faint.Render("○")
	}
}
