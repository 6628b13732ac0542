package model

import "time"

// Rule is a remembered approval: it turns an ask into an allow.
type Rule struct {
	ID   string `json:"id,omitempty" host:"name"`
	Kind Kind   `json:"kind"`
	// Pattern is a command's first words as a shell would quote them, a resolved folder or file
	// for a read or a write, a pattern of hosts for the kind network, or one tool's name for the kind other.
	Pattern string `json:"pattern"`
	// Exact is set if a command must have no further words.
	Exact bool `json:"exact,omitempty"`
	// The rule holds in one Session, or in every session under the directory Repo.
	Session string `json:"session,omitempty" host:"name"`
	Repo    string `json:"repo,omitempty"`
	// Turn is set if the rule ends with that turn of its Session.
	Turn    int64     `json:"turn,omitempty"`
	By      Actor     `json:"by,omitempty"`
	Created time.Time `json:"created,omitzero"`
	// Host is empty on this machine.
	Host string `json:"host,omitempty" host:"self"`
}

// Covers says in words what the rule allows.
func (r Rule) Covers() string {
	switch {
	case r.Kind == KindExecute && r.Exact:
		return "exactly `" + r.Pattern + "`"
	case r.Kind == KindExecute:
		return "commands that start with `" + r.Pattern + "`"
	case r.Kind == KindNetwork:
		return "connections to " + r.Pattern
	case r.Kind == KindOther:
		return "the tool " + r.Pattern
	}
	return string(r.Kind) + "s in " + r.Pattern
}

// Reach is where a remembered rule holds.
type Reach string

// The reaches of a rule.
const (
	ReachTurn    Reach = "turn"
	ReachSession Reach = "session"
	ReachRepo    Reach = "repo"
	// ReachRun is every step of the workflow that the card is from.
	ReachRun Reach = "run"
)
