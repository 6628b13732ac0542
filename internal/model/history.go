package model

import "time"

// These are the requests and results of finding earlier work, and going back to it.

// TurnName is both of the ways to name a turn.
type TurnName struct {
	// ID is unique on its host. Number counts from 1 in its session, and is shared with the turn's retries.
	ID     int64 `json:"turn"`
	Number int64 `json:"turn_number"`
}

// PassageKind says what part of a transcript some text is.
type PassageKind string

// The kinds of passage.
const (
	PassagePrompt  PassageKind = "prompt"
	PassageReply   PassageKind = "reply"
	PassageThought PassageKind = "thought"
	PassageTool    PassageKind = "tool"
	PassagePlan    PassageKind = "plan"
	PassageSent    PassageKind = "sent"
)

// The number of hits that a TextSearch gives by default, and at most.
const (
	DefaultHits = 50
	MaxHits     = 1000
)

// TextSearch asks for the newest turns that have all the words of a text in one passage.
type TextSearch struct {
	Text string
	// Session is empty for all of them.
	Session string
	// Limit is zero for DefaultHits.
	Limit int
}

// Hit is a turn that a TextSearch found. What is said between turns has the turn 0.
type Hit struct {
	Session string `json:"session" host:"name"`
	Title   string `json:"title"`
	TurnName
	// Seq and Time are those of the event that the passage begins in.
	Seq     int64       `json:"seq"`
	Time    time.Time   `json:"time"`
	Kind    PassageKind `json:"kind"`
	Snippet string      `json:"snippet"`
	// Host is empty on this machine.
	Host string `json:"host,omitempty" host:"self"`
}

// Rewind is what going back to the end of a turn does.
type Rewind struct {
	// ID names the session's state, so that a rewind does only what was shown.
	ID string `json:"id"`
	// To is a turn's number, or 0 for before the first.
	To int64 `json:"to"`
	// Forgotten numbers the turns that leave the conversation, and Recalled those that come back into it.
	Forgotten List[int64] `json:"forgotten"`
	Recalled  List[int64] `json:"recalled"`
	// Changes are those that are reverted.
	Changes Changes `json:"changes"`
}

// Unused is a closed session that nothing else needs.
type Unused struct {
	Session    string    `json:"session" host:"name"`
	Title      string    `json:"title"`
	LastActive time.Time `json:"last_active"`
}

// Removed is one of several sessions that were deleted.
type Removed struct {
	Session string `json:"session" host:"name"`
	Closed
}

// Garbage is what retention allows to be deleted.
type Garbage struct {
	// Before is the time before which nothing is kept. It is zero if everything is.
	Before time.Time `json:"before,omitzero"`
	// Events counts the entries of transcripts, and Sessions the closed sessions that would have none left.
	Events   int `json:"events"`
	Sessions int `json:"sessions"`
	// Changes counts the turns, undos and rewinds that would lose their snapshots.
	Changes int `json:"changes"`
	// Files counts attachments, sent files, and the files of scratch folders and build caches.
	Files     int   `json:"files"`
	FileBytes int64 `json:"file_bytes"`
	// UnusedBytes is the room in the database that earlier deletions have left.
	UnusedBytes int64 `json:"unused_bytes"`
}

// DeletesAnything reports whether more would go than unused room.
func (g Garbage) DeletesAnything() bool { return g.Events+g.Sessions+g.Changes+g.Files > 0 }
