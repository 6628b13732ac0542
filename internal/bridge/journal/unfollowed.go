package journal

import "acpbot/internal/sys/sqlite"

// Unfollowed is what is kept of a session that has no topic, while it is at work.
type Unfollowed struct {
	Session string `json:"session"`
	// Workflow is the run that it is a step of.
	Workflow string `json:"workflow,omitempty"`
	Turn     *Turn  `json:"turn,omitempty"`
	// Words are the end of the agent's latest message.
	Words string `json:"words,omitempty"`
}

// Unfollowed returns what is kept of a session, which may be only its name.
func (t Tx) Unfollowed(session string) Unfollowed {
	kept, _ := sqlite.One[Unfollowed](t.db, "SELECT body FROM unfollowed WHERE session = ?", session)
	kept.Session = session
	return kept
}

// PutUnfollowed stores it, or forgets it if there is nothing to keep.
func (t Tx) PutUnfollowed(kept Unfollowed) {
	if kept.Turn == nil && kept.Workflow == "" {
		t.db.Exec("DELETE FROM unfollowed WHERE session = ?", kept.Session)
		return
	}
	t.db.Exec("INSERT OR REPLACE INTO unfollowed (session, body) VALUES (?, ?)", kept.Session, t.db.Encode(kept))
}
