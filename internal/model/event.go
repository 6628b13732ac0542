package model

import "time"

// EventType says which of an Event's fields are set.
type EventType string

// The event types. Readers must skip types that they do not know.
const (
	EventSession EventType = "session"       // Info: a session was made or changed
	EventQueued  EventType = "prompt_queued" // Text, By
	EventEdited  EventType = "prompt_edited" // Text: a queued prompt now reads so
	EventStarted EventType = "turn_started"  // Text, By
	EventText    EventType = "text"          // Text, Message
	EventThought EventType = "thought"       // Text, Message
	EventTool    EventType = "tool"          // Tool
	// EventOutput has the last lines of a command that is still running, in Tool. The log keeps only a call's latest, until the call ends.
	EventOutput      EventType = "tool_output"
	EventPlan        EventType = "plan"               // Plan
	EventApproval    EventType = "approval_requested" // Approval
	EventDecision    EventType = "decision"           // Decision: every audit row is also an event
	EventNotice      EventType = "notice"             // Text
	EventWarning     EventType = "warning"            // Text
	EventTurnEnded   EventType = "turn_ended"         // StopReason, Denied, Error, Spent, Next
	EventSteered     EventType = "steered"            // Text, By: the running turn was told this
	EventRuleAdded   EventType = "rule_added"         // Rule
	EventRuleRemoved EventType = "rule_removed"       // Rule
	EventStatus      EventType = "status"             // Text: what the agent says that it is doing
	EventSent        EventType = "sent"               // Sent
	// EventChildApproval repeats an approval_requested in each session that the asking one works for.
	EventChildApproval EventType = "child_approval"
	// EventChildDecision repeats, in the same sessions, the decision that settled that card.
	EventChildDecision EventType = "child_decision"
	// These two are in the session of a run.
	EventWorkflow EventType = "workflow"      // Workflow: the run as it now is
	EventStep     EventType = "workflow_step" // Step: one has begun or ended. Its text and value are left out
	// EventSettings says that the agent's settings or commands have changed. The session's detail has them.
	EventSettings EventType = "settings"
	// EventEarlierPrompt has, in Text and Message, what the user said in a conversation before it was adopted.
	EventEarlierPrompt EventType = "earlier_prompt"
	// EventHandoff passes a session to the phone. It has Info, By and, in Text, the end of the last reply.
	EventHandoff EventType = "handoff"
	EventRemoved EventType = "session_removed"
	EventPairing EventType = "pairing" // Text, By: the Telegram operator changed
	// EventHostError tells followers that the log cannot be written. It is not stored, and has no Seq.
	EventHostError EventType = "host_error"
	// A client tells its follower when it loses a remote host, and when it has it again. These have no Seq either.
	EventHostDown EventType = "host_down" // Text, Error
	EventHostUp   EventType = "host_up"   // Text
)

// Event is one entry of the host's log. It is stored before anyone is told of it.
type Event struct {
	Seq     int64     `json:"seq"`
	Time    time.Time `json:"time"`
	Session string    `json:"session" host:"name"`
	Type    EventType `json:"type"`
	// Turn is zero for what happens between turns.
	Turn int64 `json:"turn,omitempty"`
	// TurnNumber is set in the events that queue, edit, start and end a turn.
	TurnNumber int64  `json:"turn_number,omitempty"`
	Text       string `json:"text,omitempty"`
	// By is who sent a prompt, or made a change.
	By Actor `json:"by,omitempty" host:"by"`
	// Message is the same for the text events that make up one message.
	Message    int         `json:"message,omitempty"`
	Tool       *ToolCall   `json:"tool,omitempty"`
	Plan       []PlanEntry `json:"plan,omitempty"`
	Approval   *Approval   `json:"approval,omitempty"`
	Decision   *AuditRow   `json:"decision,omitempty"`
	Info       *Session    `json:"info,omitempty"`
	StopReason StopReason  `json:"stop_reason,omitempty"`
	// Denied counts the actions that were denied in the turn, and in those that it carries on.
	Denied int    `json:"denied,omitempty"`
	Error  *Error `json:"error,omitempty"`
	// Spent is what the turn used.
	Spent Spent `json:"spent,omitzero"`
	// Retry marks a prompt that is sent again, as its earlier turn was cut short.
	Retry bool `json:"retry,omitempty"`
	// Next is the turn that carries this one on.
	Next     int64     `json:"next,omitempty"`
	Rule     *Rule     `json:"rule,omitempty"`
	Sent     *Sent     `json:"sent,omitempty"`
	Workflow *Workflow `json:"workflow,omitempty"`
	Step     *Step     `json:"step,omitempty"`
	// AtDesk marks what could ring a phone, if the user was at the desk when it happened.
	AtDesk bool `json:"at_desk,omitempty"`
	// Unattended marks the end of work that was sent from the desk, and that nobody was there to see.
	Unattended bool `json:"unattended,omitempty"`
	// Host is empty on this machine.
	Host string `json:"host,omitempty" host:"self"`
	// Cursor is set in a stream from several hosts, and is where to resume it after this event.
	Cursor Cursor `json:"cursor,omitempty"`
}

// StopReason is why a turn ended: one of ACP's reasons, or one of acpbot's.
type StopReason string

// The stop reasons that acpbot acts on or adds.
const (
	StopEndTurn     StopReason = "end_turn"
	StopRefusal     StopReason = "refusal"
	StopCancelled   StopReason = "cancelled"
	StopError       StopReason = "error"
	StopTimeout     StopReason = "timeout"
	StopInterrupted StopReason = "interrupted"
	// StopPaused means that a usage limit cut the turn short, and that the Next turn has its prompt.
	StopPaused StopReason = "paused"
)

// ToolStatus is how far a tool call has got.
type ToolStatus string

// The statuses of a tool call.
const (
	ToolPending   ToolStatus = "pending"
	ToolRunning   ToolStatus = "in_progress"
	ToolCompleted ToolStatus = "completed"
	ToolFailed    ToolStatus = "failed"
	ToolCancelled ToolStatus = "cancelled"
)

// Over reports whether the call has ended, in whatever way.
func (s ToolStatus) Over() bool { return s == ToolCompleted || s == ToolFailed || s == ToolCancelled }

// CheckCall begins the id of a tool call that is the user's own check.
const CheckCall = "acpbot-check-"

// ToolCall is the progress of one of the agent's tools, for display only.
type ToolCall struct {
	ID     string     `json:"id"`
	Kind   Kind       `json:"kind"`
	Title  string     `json:"title"`
	Status ToolStatus `json:"status"`
	// Parent is the call that started the subagent whose step this is.
	Parent string `json:"parent,omitempty"`
	// Output is the end of what the tool printed, set once the call is over.
	Output   string `json:"output,omitempty"`
	ExitCode *int   `json:"exit_code,omitempty"`
	// Paths are the files that it is about, and Edits the changes that it has made, if those are short. Both are the agent's account.
	Paths []string   `json:"paths,omitempty"`
	Edits []TextEdit `json:"edits,omitempty"`
}

// TextEdit is some text of a file, before and after. Old is nil for a new file.
type TextEdit struct {
	Path string  `json:"path"`
	Old  *string `json:"old"`
	New  string  `json:"new"`
}

// PlanEntry is one step of the agent's plan.
type PlanEntry struct {
	Content string `json:"content"`
	Status  string `json:"status"`
}

// ShellResult is how a command of the user's own went.
type ShellResult struct {
	// Running is set on a report of its last lines so far.
	Running bool `json:"running,omitempty"`
	// Output is the end of what it printed.
	Output   string `json:"output"`
	ExitCode int    `json:"exit_code"`
}
