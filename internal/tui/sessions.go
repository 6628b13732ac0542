package tui

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
	"acpbot/internal/view"
)

// These states are the TUI's own: a host knows nothing of them.
const (
	stateDown     model.SessionState = "down" // its host is out of reach
	stateStarting model.SessionState = "starting"
	stateFailed   model.SessionState = "failed" // it did not start
	stateRemoved  model.SessionState = "removed"
)

// sessionList is the hosts' sessions, and which of them is on screen.
type sessionList struct {
	// all is in the order of rank, and then newest first.
	all    []model.Session
	hosted []model.Session
	starts []*startup
	runs   runs
	// shown has no name until there is one. Only the user changes it, or what they are typing would go to another.
	shown model.Session
	// justRead is the shown session if it was unread. It keeps its place until the user moves on.
	justRead string
	// hit is a passage that the user has asked to see, until the transcript has taken it.
	hit *searchHit
}

func (l *sessionList) update(hosted []model.Session) {
	l.hosted = hosted
	if l.shown.Unread {
		l.justRead = l.shown.Name
	}
	l.sort()
	if latest, exists := l.named(l.shown.Name); exists {
		l.shown = latest
	} else if l.shown.Name != "" {
		l.shown = inactive(l.shown, stateRemoved)
	}
}

// The ranks of the list: those that need the user come first.
const (
	rankStarting = iota
	rankWaiting
	rankUnread
	rankOpen
	rankClosed
)

func (l *sessionList) rank(s model.Session) int {
	switch {
	case s.State == stateStarting, s.State == stateFailed:
		return rankStarting
	case s.Waiting > 0:
		return rankWaiting
	case isUnread(s), s.Name == l.justRead && l.justRead == l.shown.Name:
		return rankUnread
	case closed(s):
		return rankClosed
	}
	return rankOpen
}

func (l *sessionList) sort() {
	var all []model.Session
	for _, start := range l.starts {
		all = append(all, start.session)
	}
	for _, session := range slices.Backward(l.hosted) {
		if l.startOf(session.Name) == nil {
			all = append(all, session)
		}
	}

	ranks := make(map[string]int, len(all))
	for _, s := range all {
		ranks[s.Name] = l.rank(s)
	}
	for _, s := range slices.Backward(view.Family(all)) { // a child that waits lifts its parents
		if _, listed := ranks[s.Parent]; listed && ranks[s.Name] == rankWaiting {
			ranks[s.Parent] = rankWaiting
		}
	}
	slices.SortStableFunc(all, func(a, b model.Session) int { return ranks[a.Name] - ranks[b.Name] })
	l.all = view.Family(all)
}

// isUnread leaves out the sessions that work for another, whose results go to that one.
func isUnread(s model.Session) bool { return s.Unread && s.Parent == "" }

// unread counts the sessions that have finished unseen, but for the one on screen.
func (l *sessionList) unread() (count int) {
	for _, s := range l.all {
		if isUnread(s) && s.Name != l.shown.Name {
			count++
		}
	}
	return count
}

// listed is all, less the steps of workflows that have finished.
func (l *sessionList) listed() []model.Session { return view.FoldSteps(l.all, l.shown.Name) }

func (l *sessionList) index(name string) int { return indexOfSession(l.all, name) }

func indexOfSession(sessions []model.Session, name string) int {
	return slices.IndexFunc(sessions, func(s model.Session) bool { return strings.EqualFold(s.Name, name) })
}

func (l *sessionList) named(name string) (model.Session, bool) {
	i := l.index(name)
	return at(l.all, i), i >= 0
}

func (l *sessionList) startOf(name string) *startup {
	return at(l.starts, slices.IndexFunc(l.starts, func(s *startup) bool { return strings.EqualFold(s.spec.Name, name) }))
}

func (l *sessionList) removeStarts(unwanted func(*startup) bool) {
	l.starts = slices.DeleteFunc(l.starts, unwanted)
	l.sort()
}

// freeName makes a name for a session from its directory.
func (l *sessionList) freeName(host, dir string) string {
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }
	words := strings.FieldsFunc(model.Head(filepath.Base(dir), 40), separates)
	base := cmp.Or(strings.Join(words, "-"), "main")

	name := base
	for n := 2; l.index(model.Qualify(name, host)) >= 0; n++ {
		name = fmt.Sprint(base, "-", n)
	}
	return name
}

func (l *sessionList) step(by int) tea.Cmd {
	listed := l.listed()
	switch i, n := indexOfSession(listed, l.shown.Name), len(listed); {
	case i >= 0:
		l.shown = listed[(i+by+n)%n]
	case n > 0:
		l.shown = listed[0]
	}
	return nil
}

func (l *sessionList) show(e *env, name string) tea.Cmd {
	session, exists := l.named(name)
	if !exists {
		return e.notices.tell("That session has been removed.")
	}
	l.shown = session
	return nil
}

func unlessDefault(setting string) string {
	if setting == "default" {
		return ""
	}
	return setting
}

// sessionIn finds the newest open session that a person began in a directory, if there is one.
func sessionIn(sessions []model.Session, dir string) model.Session {
	dir, _ = filepath.EvalSymlinks(dir) // as the host has it; one that is gone matches nothing
	for _, s := range slices.Backward(sessions) {
		if s.Cwd == dir && !closed(s) && s.Parent == "" && s.Schedule == "" && s.Workflow == "" {
			return s
		}
	}
	return model.Session{}
}

func closed(s model.Session) bool { return s.State == model.StateClosed }

func busy(s model.Session) bool {
	return s.State == model.StateRunning || s.State == model.StateWaiting || s.Queued > 0
}

func inactive(s model.Session, state model.SessionState) model.Session {
	s.State, s.Waiting, s.Queued = state, 0, 0
	return s
}
