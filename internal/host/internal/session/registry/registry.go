// Package registry makes, finds and changes the stored record of a session, and says where its folders are.
// It starts nothing: the record is the truth about a session, whether or not that has an agent.
package registry

import (
	"fmt"

	"acpbot/internal/config"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
	"acpbot/internal/sys/sandbox"
)

// Registry holds every session's record.
type Registry struct {
	Store  *store.Store
	Config *config.Source
	Paths  config.Paths
	Envs   *Environments
	// Machine says how far programs can be confined here. It is asked only about a session that is to be.
	Machine func() sandbox.Support
}

// NotFound is the error for a name that no session has.
func NotFound(name string) error {
	return model.Errorf(model.CodeNotFound, "there is no session named %q", name).Fix("`acpbot session list` shows them all")
}

// Find returns a session's record, by its name in any letter case.
func (r *Registry) Find(name string) (store.Session, error) {
	s, err := store.View(r.Store, func(tx *store.Tx) store.Session {
		s, _ := tx.Session(name)
		return s
	})
	if err == nil && s.Name == "" {
		err = NotFound(name)
	}
	return s, err
}

// Describe gives a record as surfaces see it, with what follows from the config, the sessions above it and its approvals.
func (r *Registry) Describe(s store.Session) model.Session { return r.describe(s, r.Config.Current()) }

func (r *Registry) describe(s store.Session, cfg *config.Config) model.Session {
	s.Permissions, s.Confinement = model.Narrowest(r.modes(s, cfg)...), r.Confinement(s)
	s.Title = s.Titles.Chosen()
	if s.Pause.Reason != "" && (s.State == model.StateIdle || s.State == model.StateStopped) {
		s.State = model.StatePaused
	}
	if s.RunState != "" && !s.IsClosed() {
		s.State = s.RunState
	}
	if s.Waiting > 0 {
		s.State = model.StateWaiting
	}
	return s.Session
}

// Mode is the permission mode in force for a session.
func (r *Registry) Mode(s store.Session) model.Mode { return r.Describe(s).Permissions }

// Get describes one session.
func (r *Registry) Get(name string) (model.Session, error) {
	s, err := r.Find(name)
	return r.Describe(s), err
}

// DescribeAll describes some sessions, with what they are doing as the transaction sees it.
func (r *Registry) DescribeAll(tx *store.Tx, sessions []store.Session) model.List[model.Session] {
	list, cfg := make(model.List[model.Session], len(sessions)), r.Config.Current()
	for i, s := range sessions {
		list[i] = r.describe(WithActivity(tx, s), cfg)
	}
	return list
}

// Detail tells all that is known of a session.
func (r *Registry) Detail(name string) (model.SessionDetail, error) {
	detail, err := store.View(r.Store, func(tx *store.Tx) model.SessionDetail {
		s, _ := tx.Session(name)
		detail := model.SessionDetail{
			Session: r.Describe(WithActivity(tx, s)), AgentState: tx.AgentState(s.Name), AgentSession: s.AgentSession, LostSession: s.LostSession,
			Dirs: s.Dirs, Queue: tx.Turns(s.Name, store.Queued), Awaited: s.Awaited, Seq: tx.Seq(), LastTurn: latest(tx, s.Name, model.EventTurnEnded),
		}
		if s.State == model.StateRunning {
			detail.Running = latest(tx, s.Name, model.EventStarted)
		}
		return detail
	})
	if err == nil && detail.Name == "" {
		err = NotFound(name)
	}
	return detail, err
}

// latest returns a session's newest event of a type, less its text, or nil.
func latest(tx *store.Tx, session string, kind model.EventType) (found *model.Event) {
	tx.Recent(session, 0, func(event model.Event) bool {
		event.Text, found = "", &event
		return false
	}, kind)
	return found
}

// Edit changes a session's record, and tells followers if they could see the change.
func (r *Registry) Edit(tx *store.Tx, name string, change func(*store.Session)) {
	s, ok := tx.Session(name)
	if !ok {
		return
	}
	cfg := r.Config.Current()
	before := r.describe(s, cfg)
	change(&s)
	tx.PutSession(s)

	if after := r.describe(s, cfg); after != before {
		tx.Emit(model.Event{Type: model.EventSession, Session: s.Name, Info: &after})
	}
}

// Update is Edit in a transaction of its own.
func (r *Registry) Update(name string, change func(*store.Session)) error {
	return r.Store.Write(func(tx *store.Tx) { r.Edit(tx, name, change) })
}

// ModeNotice is the event that records who changed a mode. what names the mode.
func ModeNotice(session, what, mode string, by model.Actor) model.Event {
	return model.Event{Type: model.EventNotice, Session: session, By: by, Text: fmt.Sprintf("%s is now %s (%s)", what, mode, by)}
}
