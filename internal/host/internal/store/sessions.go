package store

import (
	"slices"

	"acpbot/internal/model"
	"acpbot/internal/sys/sqlite"
)

// A run's steps owe it no summary. To count them anyway would make each step cost as much as all those before it.
const selectSessions = `SELECT json_set(body,
	'$.waiting', (SELECT count(*) FROM approvals WHERE session = s.name COLLATE BINARY AND state = 'pending'),
	'$.awaited', CASE WHEN body ->> 'workflow' = name THEN 0
		ELSE (SELECT count(*) FROM sessions WHERE body ->> 'parent' = +s.name COLLATE BINARY AND body ->> 'owes') END,
	'$.queued', (SELECT count(*) FROM turns WHERE session = s.name COLLATE BINARY AND state = 'queued'))
	FROM sessions s `

// Session finds a session by its name in any letter case.
func (t *Tx) Session(name string) (Session, bool) {
	s, found := sqlite.One[Session](t.db, selectSessions+"WHERE name = ?", name)
	return t.bounded(s), found
}

// bounded fills in Above and Ancestors. There is no cycle: a session is younger than those above it, and is cut loose when they go.
func (t *Tx) bounded(s Session) Session {
	if name := s.LimitedBy(); name != "" {
		// Not Session, which counts its children: a list of a run's steps would count them all for each.
		above, found := sqlite.One[Session](t.db, "SELECT body FROM sessions WHERE name = ?", name)
		above = t.bounded(above)
		s.Above = slices.Concat(above.Above, []model.Mode{above.OwnMode})
		if !found {
			s.Above = []model.Mode{model.DenyAll}
		}
		if s.Parent != "" {
			s.Ancestors = slices.Concat(above.Ancestors, []string{s.Parent})
		}
	}
	return s
}

func (t *Tx) sessions(condition string, args ...any) []Session {
	all := sqlite.All[Session](t.db, selectSessions+condition+" ORDER BY rowid", args...)
	for i, s := range all {
		all[i] = t.bounded(s)
	}
	return all
}

// Children lists a session's children, oldest first.
func (t *Tx) Children(name string) []Session { return t.sessions("WHERE body ->> 'parent' = ?", name) }

// Owing names the children that owe a summary.
func (t *Tx) Owing() []string {
	return sqlite.All[string](t.db, "SELECT json_quote(name) FROM sessions WHERE body ->> 'parent' > '' AND body ->> 'owes'")
}

const selectUnder = "SELECT rowid FROM sessions WHERE body ->> 'parent' = ?1 UNION ALL SELECT rowid FROM sessions WHERE body ->> 'origin' = ?1"

// SessionsUnder lists a session's children, and those made for runs of its jobs.
func (t *Tx) SessionsUnder(name string) []Session {
	return t.sessions("WHERE rowid IN ("+selectUnder+")", name)
}

// Sessions lists every session, oldest first.
func (t *Tx) Sessions() []Session { return t.sessions("") }

// SessionsAfter returns a page of the sessions, oldest first, and where the next begins. That is 0 after the last.
// With byFamily, each session is followed by its children.
func (t *Tx) SessionsAfter(after int64, byFamily bool) (page []Session, next int64) {
	last := after + pageRows
	if first := t.db.Number("SELECT rowid FROM sessions WHERE rowid > ? ORDER BY rowid LIMIT 1", after); first > last {
		last = first + pageRows
	}
	if t.db.Number("SELECT 1 FROM sessions WHERE rowid > ? LIMIT 1", last) != 0 {
		next = last
	}

	page = t.sessions("WHERE rowid > ? AND rowid <= ?", after, last)
	if byFamily {
		page = t.withChildren(nil, slices.DeleteFunc(page, func(s Session) bool {
			return s.Parent != "" && t.db.Number("SELECT 1 FROM sessions WHERE name = ?", s.Parent) != 0
		}))
	}
	return page, next
}

func (t *Tx) withChildren(list, sessions []Session) []Session {
	for _, s := range sessions {
		list = t.withChildren(append(list, s), t.Children(s.Name))
	}
	return list
}

// SessionsIn lists the sessions that work in a directory, or in a worktree made from there, oldest first.
func (t *Tx) SessionsIn(dir string) []Session {
	near := t.sessions("WHERE body ->> 'cwd' = ?1 OR instr(?1, body ->> '$.worktree.repo') = 1", dir)
	return slices.DeleteFunc(near, func(s Session) bool { return s.Cwd != dir && s.CheckoutDir() != dir })
}

// Untitled lists the sessions that have no title from a prompt.
func (t *Tx) Untitled() []Session {
	return t.sessions("INDEXED BY sessions_untitled WHERE body ->> '$.titles.prompt' IS NULL")
}

// LiveSessions lists the sessions that had an agent up or a prompt to run, oldest first.
func (t *Tx) LiveSessions() []Session {
	return sqlite.All[Session](t.db, selectSessions+`WHERE name IN (
		SELECT name FROM sessions INDEXED BY sessions_up WHERE body ->> 'state' IN ('idle', 'running')
		UNION ALL SELECT session FROM turns INDEXED BY turns_open WHERE state != 'ended') ORDER BY rowid`)
}

// PutSession stores a new or changed session.
func (t *Tx) PutSession(s Session) {
	s.Step = nil // it is read from the log
	t.db.Exec("INSERT INTO sessions (name, body) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET body = excluded.body",
		s.Name, t.db.Encode(s))
}

// AgentState returns what a session's agent last told about itself.
func (t *Tx) AgentState(session string) model.AgentState {
	state, _ := sqlite.One[model.AgentState](t.db, "SELECT agent_state FROM sessions WHERE name = ?", session)
	return state
}

// PutAgentState replaces a session's agent state, and announces a change of its settings or commands.
func (t *Tx) PutAgentState(session string, state model.AgentState) {
	was := t.AgentState(session)
	if was.Plan = state.Plan; t.db.Encode(was) != t.db.Encode(state) {
		t.Emit(model.Event{Type: model.EventSettings, Session: session})
	}
	t.db.Exec("UPDATE sessions SET agent_state = ? WHERE name = ?", t.db.Encode(state), session)
}
