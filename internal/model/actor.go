package model

import "strings"

// Actor is who or what did something: sent a prompt, made a change or decided on an action.
// It is written KIND or KIND:NAME, which is what every `by` field holds. A person's kind is their surface.
type Actor string

// The actors that settle a card when no person or rule does.
const (
	ByTimeout    Actor = "timeout"
	ByCancel     Actor = "cancel"
	ByFileChange Actor = "file-changed"
	ByRestart    Actor = "restart"
	ByOnAskDeny  Actor = "on-ask:deny"
	ByPeerCheck  Actor = "peer-check"
	ByHost       Actor = "host"
	// ByCheck sends the output of a check that has failed.
	ByCheck Actor = "check"
	// ByProfile allows what touches only the agent's own plans and memory.
	ByProfile Actor = "profile"
	// ByUnasked is the agent, which did not ask.
	ByUnasked Actor = "agent"
)

// Person is a user at a surface, such as "cli".
func Person(surface, user string) Actor { return Actor(surface + ":" + user) }

// BySchedule is the schedule with an id.
func BySchedule(id string) Actor { return Actor("schedule:" + id) }

// ByWorkflow is the run with an id.
func ByWorkflow(id string) Actor { return Actor("workflow:" + id) }

// ByAgent is the agent of a session.
func ByAgent(session string) Actor { return Actor("agent:" + session) }

// ByMode is a permission mode, which decides where no rule does.
func ByMode(mode Mode) Actor { return Actor("mode:" + mode) }

// Kind is a person's surface, or else the sort of thing that acted.
func (a Actor) Kind() string {
	kind, _, _ := strings.Cut(string(a), ":")
	return kind
}

// Name says which one of its kind acted. It is empty where there is only one.
func (a Actor) Name() string {
	_, name, _ := strings.Cut(string(a), ":")
	return name
}

// IsSchedule reports whether a is a schedule, whose id is its Name.
func (a Actor) IsSchedule() bool { return a == BySchedule(a.Name()) }

// IsAgent reports whether a is an agent, whose session is its Name.
func (a Actor) IsAgent() bool { return a == ByAgent(a.Name()) }

// IsMode reports whether a is a permission mode.
func (a Actor) IsMode() bool { return a == ByMode(Mode(a.Name())) }

// IsAutomatic reports whether a prompt or a schedule of a's has no person behind it.
func (a Actor) IsAutomatic() bool {
	return a.IsSchedule() || a.IsAgent() || a == ByCheck || a == ByWorkflow(a.Name())
}

// IsLapse reports whether a denial of a's came of time or circumstance, and was nobody's wish.
func (a Actor) IsLapse() bool { return a.Name() == "" && a != ByCancel }

// IsRemote reports whether a person called from another machine, with a token.
func (a Actor) IsRemote() bool {
	_, token := SplitHost(a.Name())
	return token != ""
}
