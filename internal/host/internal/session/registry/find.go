package registry

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
)

// Rename gives a session the user's title, which nothing else replaces. An empty one takes that away.
func (r *Registry) Rename(name, title string) (model.Session, error) {
	title = model.OneLine(title)
	if utf8.RuneCountInString(title) > model.MaxTitle {
		return model.Session{}, model.Errorf(model.CodeUsage, "the title is longer than %d characters", model.MaxTitle).Fix("shorten it")
	}
	if err := r.Update(name, func(s *store.Session) { s.Titles.User = title }); err != nil {
		return model.Session{}, err
	}
	return r.Get(name)
}

// AddTitles gives a title to each session whose first prompt was stored without one.
func AddTitles(tx *store.Tx) {
	for _, s := range tx.Untitled() {
		if s.Titles.Prompt = model.TitleOfPrompt(tx.FirstPrompt(s.Name)); s.Titles.Prompt != "" {
			tx.PutSession(s)
		}
	}
}

// WithActivity gives a running session its Step, and brings LastActive up to date, which is stored only as a turn starts and ends.
func WithActivity(tx *store.Tx, s store.Session) store.Session {
	if s.State == model.StateRunning {
		s.LastActive = cmp.Or(tx.LastActive(s.Name), s.LastActive)
		tx.Recent(s.Name, 0, func(latest model.Event) bool {
			if s.Step = latest.Tool; s.Step != nil {
				s.Step.Output, s.Step.Edits = "", nil
			}
			return false
		}, model.EventTool, model.EventStarted)
	}
	return s
}

// Newest names the session that a person started last in a directory, or in a worktree made from there.
func Newest(tx *store.Tx, dir string) (string, error) {
	dir, err := Directory(dir)
	if err != nil {
		return "", err
	}
	for _, s := range slices.Backward(tx.SessionsIn(dir)) {
		if s.Parent == "" && s.Schedule == "" {
			return s.Name, nil
		}
	}
	return "", model.Errorf(model.CodeNotFound, "there is no session to continue in %s", dir).Fix("start a new one, or name one")
}
