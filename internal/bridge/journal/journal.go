// Package journal is the bridge's own database. An update is stored here before
// Telegram is told that it came, and an event's messages are stored together with
// the cursor that passes it, so the bridge can be killed at any point.
package journal

import (
	"embed"
	"errors"
	"log/slog"
	"time"

	"golang.org/x/time/rate"

	"acpbot/internal/bridge/wake"
	"acpbot/internal/model"
	"acpbot/internal/sys/sqlite"
)

// A migration that has been released is never edited: add another.
//
//go:embed migrations/*.sql
var migrations embed.FS

// Journal is the database. One process uses it at a time.
type Journal struct {
	// Published wakes the sender.
	Published wake.Signal

	// preparers wake Prepare, for each rank that needs it.
	preparers map[Rank]wake.Signal
	db        *sqlite.DB
	pruning   rate.Sometimes
}

// Open opens or creates the database and brings its schema up to date.
func Open(path string) (*Journal, error) {
	db, err := sqlite.OpenWriter(path)
	if err != nil {
		return nil, err
	}
	if err := db.Migrate(migrations); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Journal{
		Published: wake.NewSignal(), db: db, pruning: rate.Sometimes{Every: 200, Interval: time.Hour},
		preparers: map[Rank]wake.Signal{RankUnspoken: wake.NewSignal(), RankUnfetched: wake.NewSignal()},
	}, nil
}

// Close closes the database.
func (j *Journal) Close() error { return j.db.Close() }

// Tx is a transaction. They take turns, so nothing else changes while one runs.
type Tx struct {
	db      *sqlite.Tx
	journal *Journal
	silent  bool
}

// Silently returns the same transaction, in which nothing that is posted rings.
func (t Tx) Silently() Tx {
	t.silent = true
	return t
}

// Write runs change in a transaction.
func (j *Journal) Write(change func(Tx)) error {
	return j.db.Run(func(db *sqlite.Tx) error {
		change(Tx{db: db, journal: j})
		return nil
	})
}

// Publish is Write for a change that may give the sender something to do.
func (j *Journal) Publish(change func(Tx)) error {
	defer j.Published.Raise()
	return j.Write(change)
}

// LogFailure is for a write that nobody waits on.
func LogFailure(err error) {
	if err != nil {
		slog.Error("could not store a change", "error", err)
	}
}

// Read is Write for a transaction that has a result.
func Read[T any](j *Journal, read func(Tx) T) (result T, err error) {
	err = j.Write(func(tx Tx) { result = read(tx) })
	return result, err
}

// State is what there is one of.
type State struct {
	// Bot and Operator are whose chat all the stored ids belong to.
	Bot      int64         `json:"bot"`
	Operator model.Pairing `json:"operator"`
	Topics   bool          `json:"topics"`
	// Username is the bot's, which a link to a topic needs.
	Username string `json:"username,omitempty"`
	// Mute covers the whole chat.
	Mute Mute `json:"mute,omitzero"`
	// Current is the session that the chat drives while topics are off.
	Current string `json:"current,omitempty"`
	// Hold is when Telegram will take calls for the chat again.
	Hold time.Time `json:"hold,omitzero"`
}

// Mute keeps messages from ringing, for good if Until is zero.
type Mute struct {
	On    bool      `json:"on,omitempty"`
	Until time.Time `json:"until,omitzero"`
}

// Holds reports whether it is in force.
func (m Mute) Holds(now time.Time) bool { return m.On && (m.Until.IsZero() || now.Before(m.Until)) }

// SamePairing reports whether two pairings are one and the same.
func SamePairing(a, b model.Pairing) bool { return a.UserID == b.UserID && a.Since.Equal(b.Since) }

// State returns the state.
func (t Tx) State() State {
	state, _ := sqlite.One[State](t.db, "SELECT body FROM state")
	return state
}

// EditState changes the state.
func (t Tx) EditState(change func(*State)) {
	state := t.State()
	change(&state)
	t.db.Exec("INSERT OR REPLACE INTO state (id, body) VALUES (1, ?)", t.db.Encode(state))
}

// Cursor is the last event of a host's that has been dealt with.
func (t Tx) Cursor(host string) int64 {
	return t.db.Number("SELECT seq FROM cursors WHERE host = ?", host)
}

// PutCursor moves a cursor.
func (t Tx) PutCursor(host string, seq int64) {
	t.db.Exec("INSERT OR REPLACE INTO cursors (host, seq) VALUES (?, ?)", host, seq)
}

// ForgetChat deletes all that belongs to one chat, and all that was to be sent there.
func (t Tx) ForgetChat() {
	tables := []string{"outbox", "sent", "topics", "unfollowed", "replies", "cards", "buttons", "expected", "prompts", "topic_names"}
	for _, table := range tables {
		t.db.Exec("DELETE FROM " + table)
	}
	t.db.Exec("DELETE FROM cursors WHERE host != ''") // so that what waits on those hosts gets cards again
	t.EditState(func(s *State) { *s = State{Bot: s.Bot, Username: s.Username, Topics: s.Topics} })
}
