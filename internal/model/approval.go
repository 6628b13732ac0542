package model

import "time"

// Decision is what policy or a person says about an Action.
type Decision string

// The decisions. Policy gives Allow, Ask or Deny; the audit log holds Allow, Deny or Unasked.
const (
	Allow   Decision = "allow"
	Ask     Decision = "ask"
	Deny    Decision = "deny"
	Unasked Decision = "unasked"
)

// Verdict is policy's decision with its grounds.
type Verdict struct {
	Decision Decision `json:"decision"`
	Reason   string   `json:"reason"`
	// By names the mode, list or rule that decided, as the audit log shows it.
	By Actor `json:"by"`
	// Tip names a setting that would spare the question.
	Tip string `json:"tip,omitempty"`
}

// ApprovalState is how far an Approval has got.
type ApprovalState string

// The states of an Approval. Only Pending can change.
const (
	Pending   ApprovalState = "pending"
	Allowed   ApprovalState = "allowed"
	Denied    ApprovalState = "denied"
	Expired   ApprovalState = "expired"
	Cancelled ApprovalState = "cancelled"
)

// Approval is an Action that waits, or waited, for a person.
type Approval struct {
	ID      string `json:"id" host:"name"`
	Session string `json:"session" host:"name"`
	Agent   string `json:"agent"`
	Turn    int64  `json:"turn,omitempty"`
	// Workflow is the run that asks, or whose step does.
	Workflow string `json:"workflow,omitempty" host:"name"`
	// ToolCall is the id that tool events give the action, if the agent named one.
	ToolCall string `json:"tool_call,omitempty"`
	Action
	// Explanation is the end of what the agent said just before it asked. Nothing is decided from it.
	Explanation string `json:"explanation,omitempty"`
	// Reason is why policy asks.
	Reason  string        `json:"reason"`
	State   ApprovalState `json:"state"`
	Created time.Time     `json:"created"`
	Expires time.Time     `json:"expires,omitzero"`
	// Remember holds the rules that approving with a reach would save.
	Remember []Rule `json:"remember,omitempty"`
	// Wider holds the rules that an Answer may choose in their place.
	Wider []Rule `json:"wider,omitempty"`
	// Tip names a setting that would spare the question.
	Tip string `json:"tip,omitempty"`
	// By is who or what settled it.
	By Actor `json:"by,omitempty"`
	// Host is empty on this machine.
	Host string `json:"host,omitempty" host:"self"`
}

// Policy's plainest reasons. WhyChanges is followed by a path, and WhyConnects by an address.
const (
	WhyRuns     = "it runs a command"
	WhyChanges  = "it changes "
	WhyConnects = "it connects to "
	WhyOutside  = "it runs outside the sandbox"
)

// ReasonIsObvious reports whether the reason only repeats the action's one command, path or address.
func (a Approval) ReasonIsObvious() bool {
	return a.Reason == "`"+a.Command+"`: "+WhyRuns || a.Outside && a.Reason == "`"+a.Command+"`: "+WhyOutside ||
		a.Reason == WhyConnects+a.Address || len(a.Paths) == 1 && a.Reason == WhyChanges+a.Paths[0]
}

// Saves returns the rules that an answer with a reach chooses.
func (a Approval) Saves(answer Answer) []Rule {
	if answer.Wider {
		return a.Wider
	}
	return a.Remember
}

// Answer is a person's reply to an Approval.
type Answer struct {
	Allow bool `json:"allow"`
	// Reason explains a denial to the agent.
	Reason string `json:"reason,omitempty"`
	// Remember saves the approval's rules.
	Remember Reach `json:"remember,omitempty"`
	// Wider saves its wider rules instead.
	Wider bool `json:"wider,omitempty"`
	// Values answer a question.
	Values Values `json:"values,omitempty"`
}

// Outcome is how a Request ended, as the agent is to be told.
type Outcome struct {
	State  ApprovalState
	Reason string
	Values Values
}

// AuditRow records one decision.
type AuditRow struct {
	Time     time.Time    `json:"time"`
	Session  string       `json:"session" host:"name"`
	Turn     int64        `json:"turn,omitempty"`
	ToolCall string       `json:"tool_call,omitempty"`
	Kind     Kind         `json:"kind"`
	Title    string       `json:"title"`
	Tool     string       `json:"tool,omitempty"`
	Command  string       `json:"command"`
	Env      []string     `json:"env,omitempty"`
	Cwd      string       `json:"cwd"`
	Paths    List[string] `json:"paths"`
	Address  string       `json:"address,omitempty"`
	Outside  bool         `json:"outside,omitempty"`
	Decision Decision     `json:"decision"`
	// By is SURFACE:USER for a person, and otherwise what decided for them.
	By     Actor  `json:"by"`
	Reason string `json:"reason"`
	// Approval is the id of the card, if one was shown.
	Approval string `json:"approval,omitempty" host:"name"`
	// Host is empty on this machine.
	Host string `json:"host,omitempty" host:"self"`
}

// Subject names what the decision was about.
func (r AuditRow) Subject() string {
	return Action{Kind: r.Kind, Title: r.Title, Command: r.Command, Paths: r.Paths, Address: r.Address}.Subject()
}

// AuditFilter selects audit rows. Zero fields select everything.
type AuditFilter struct {
	Session      string
	Decision     Decision
	Kind         Kind
	Since, Until time.Time
	// Limit keeps only the newest rows.
	Limit int
}
