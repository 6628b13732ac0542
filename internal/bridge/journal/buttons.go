package journal

import (
	"crypto/rand"
	"strconv"
	"strings"
	"time"

	"acpbot/internal/model"
	"acpbot/internal/sys/sqlite"
)

// Action is a command with its arguments, whether it was typed or is behind a button.
type Action struct {
	Command string `json:"command"`
	Session string `json:"session,omitempty"`
	Args    string `json:"args,omitempty"`
	// Confirmed is set on the button that says yes to a warning.
	Confirmed bool `json:"confirmed,omitempty"`
	// Menu is set within /acp, where every screen has a way back.
	Menu bool `json:"menu,omitempty"`
	Page int  `json:"page,omitempty"`
	// Aside is set on a button whose message stays, so that the answer is a new one.
	Aside bool `json:"aside,omitempty"`
	// Turn is the one that the action is about.
	Turn int64 `json:"turn,omitempty"`
	// InList is set on a button whose list is to be shown again, once it has done its work.
	InList bool `json:"in_list,omitempty"`

	Approval string `json:"approval,omitempty"`
	Field    int    `json:"field,omitempty"`
	// Approvals are those that one button approves together.
	Approvals []string `json:"approvals,omitempty"`
	// Wider is set on a button that saves a card's wider rules.
	Wider bool `json:"wider,omitempty"`

	// New is a session being chosen, and Prompt is what it is to be told first.
	New    *model.NewSession `json:"new,omitempty"`
	Prompt string            `json:"prompt,omitempty"`

	// Work is a merge that has been shown.
	Work *model.WorkRequest `json:"work,omitempty"`

	// Held has the old updates that an offer's button lets through.
	Held []Received `json:"held,omitempty"`
}

// OfferRef starts the ref of a message that offers old updates.
const OfferRef = "offer "

// Offers lists the buttons that hold old updates.
func (t Tx) Offers() []Action {
	return sqlite.All[Action](t.db, "SELECT body FROM buttons WHERE ref GLOB '"+OfferRef+"*' AND body -> 'held' IS NOT NULL")
}

// AddButtons stores what the buttons of one screen do, and returns their tokens.
func (t Tx) AddButtons(ref string, actions []Action) (tokens []string) {
	screen := rand.Text()
	for i, action := range actions {
		tokens = append(tokens, screen+":"+strconv.Itoa(i))
		t.db.Exec("INSERT INTO buttons (token, ref, time, body) VALUES (?, ?, ?, ?)", tokens[i], ref, time.Now().UnixMilli(), t.db.Encode(action))
	}
	return tokens
}

// SpendButtons kills a button, and the others of its screen.
func (t Tx) SpendButtons(token string) {
	screen, _, _ := strings.Cut(token, ":")
	t.db.Exec("DELETE FROM buttons WHERE token > ?1 || ':' AND token < ?1 || ';'", screen)
}

// Button finds what a button does.
func (t Tx) Button(token string) (Action, bool) {
	return sqlite.One[Action](t.db, "SELECT body FROM buttons WHERE token = ?", token)
}

// Expectation is an action that waits for text as its Args. Ref is that of the message which asks for it.
type Expectation struct {
	Action
	Ref string `json:"ref"`
	// After is the update that asked; no earlier one is the answer.
	After int64 `json:"after"`
	// Until, if set, is when it lapses.
	Until time.Time `json:"until,omitzero"`
}

// Expect gives the next text in a thread to an action.
func (t Tx) Expect(thread int, expected Expectation) {
	t.db.Exec("INSERT OR REPLACE INTO expected (thread, ref, body) VALUES (?, ?, ?)", thread, expected.Ref, t.db.Encode(expected))
}

// Expected finds what the next text in a thread is for.
func (t Tx) Expected(thread int) (Expectation, bool) {
	return sqlite.One[Expectation](t.db, "SELECT body FROM expected WHERE thread = ?", thread)
}
