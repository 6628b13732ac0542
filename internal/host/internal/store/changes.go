package store

import (
	"time"

	"acpbot/internal/sys/sqlite"
)

// Change is what a turn or an undo did to a work tree, as two snapshots.
type Change struct {
	ID      int64  `json:"id"`
	Session string `json:"session"`
	// Turn is the turn that made the change or, if Undo is set, whose change was reversed.
	Turn       int64  `json:"turn"`
	TurnNumber int64  `json:"turn_number,omitempty"`
	Undo       bool   `json:"undo,omitempty"`
	Root       string `json:"root"`
	// File is set if the change put back that file alone, or took such a revert back. It is named from Root.
	File   string `json:"file,omitempty"`
	Before string `json:"before"`
	// Recovered is set if After was taken only when a host started after a crash.
	Recovered bool `json:"recovered,omitempty"`
	// After is empty until the change is complete.
	After string `json:"after,omitempty"`
	// Began is when Before was taken. It is zero in format 1, which has none of the fields below either.
	Began time.Time `json:"began,omitzero"`
	// Reverts is the id of the change that this one takes back, if it is not a turn's own.
	Reverts int64 `json:"reverts,omitempty"`
	// Keep names the files that an undo must leave, as bytes: JSON would damage a name that is not UTF-8.
	Keep [][]byte `json:"keep,omitempty"`
	// Unrestored says what else the turn did that an undo does not take back.
	Unrestored []string `json:"unrestored,omitempty"`
	// Expired is set for a record that stands for all the changes up to its own, whose snapshots are no longer kept.
	Expired bool `json:"expired,omitempty"`
	// Rewind is set for a rewind, or the undo of one. Turn is then zero, and TurnNumber is that of the turn gone back to.
	Rewind *Rewind `json:"rewind,omitempty"`
}

// Rewind is the part of a Change that concerns the conversation.
type Rewind struct {
	// Pending is set until the files are put back and the conversation with them, or neither is.
	Pending bool `json:"pending,omitempty"`
	// From and To are the trees whose difference is reverted.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Wanted is the conversation to take up, and Left the one that was left for it. Both are nil if only files were put back.
	Wanted *Conversation `json:"wanted,omitempty"`
	Left   *Conversation `json:"left,omitempty"`
}

// Unfinished reports whether the change has its first snapshot and not its second. One for which none could be taken has neither.
func (c Change) Unfinished() bool { return c.Before != "" && c.After == "" }

// PutChange stores a new change, whose ID is zero, or replaces one.
func (t *Tx) PutChange(c Change) {
	t.db.Exec("INSERT OR REPLACE INTO changes (id, session, body) VALUES (nullif(?, 0), ?, ?)", c.ID, c.Session, t.db.Encode(c))
}

// Changes lists a session's changes, oldest first.
func (t *Tx) Changes(session string) []Change {
	return sqlite.All[Change](t.db, "SELECT json_set(body, '$.id', id) FROM changes WHERE session = ? ORDER BY id", session)
}

// LastChange returns a session's newest change.
func (t *Tx) LastChange(session string) (Change, bool) {
	return sqlite.One[Change](t.db, "SELECT json_set(body, '$.id', id) FROM changes WHERE session = ? ORDER BY id DESC LIMIT 1", session)
}

// RemoveChangesBefore deletes a session's changes that are older than one.
func (t *Tx) RemoveChangesBefore(c Change) {
	t.db.Exec("DELETE FROM changes WHERE session = ? AND id < ?", c.Session, c.ID)
}

// SessionsChangedBefore names the sessions with a change that has not Expired, and is not known to be from a time on.
func (t *Tx) SessionsChangedBefore(before time.Time) []string {
	return sqlite.All[string](t.db, `SELECT DISTINCT json_quote(session) FROM changes
		WHERE body ->> 'expired' IS NULL AND coalesce(unixepoch(body ->> 'began'), 0) <= ?`, before.Unix())
}

// ChangedRoots lists the work trees that any change refers to.
func (t *Tx) ChangedRoots() []string {
	return sqlite.All[string](t.db, "SELECT json_quote(root) FROM (SELECT DISTINCT body ->> 'root' AS root FROM changes WHERE root > '')")
}

// HasChangesTo reports whether any change refers to a work tree.
func (t *Tx) HasChangesTo(root string) bool {
	return t.db.Number("SELECT 1 FROM changes WHERE body ->> 'root' = ?", root) != 0
}

// TreesOf lists the snapshots of a work tree that any change refers to.
func (t *Tx) TreesOf(root string) (trees []string) {
	sqlite.Visit(t.db, func(c Change) bool {
		trees = append(trees, c.Before, c.After)
		if c.Rewind != nil {
			trees = append(trees, c.Rewind.From, c.Rewind.To)
		}
		return true
	}, "SELECT body FROM changes WHERE body ->> 'root' = ?", root)
	return trees
}

// UnfinishedChanges names the sessions that have a change which is Unfinished, or a rewind which is Pending.
func (t *Tx) UnfinishedChanges() []string {
	return sqlite.All[string](t.db, `SELECT DISTINCT json_quote(session) FROM changes INDEXED BY changes_unfinished
		WHERE body ->> 'before' != '' AND body ->> 'after' IS NULL OR body ->> '$.rewind.pending'`)
}
