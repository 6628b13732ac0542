package view

import (
	"cmp"
	"fmt"
	"time"

	"acpbot/internal/model"
)

// EntryKind says which of an Entry's fields are set.
type EntryKind int

// The kinds of Entry.
const (
	EntryNone     EntryKind = iota // the event is not worth showing
	EntryQueued                    // Text, Sender: a prompt waits
	EntryEdited                    // Text: a waiting prompt now reads so
	EntryPrompt                    // Text, Sender: a turn starts
	EntrySteer                     // Text, Sender
	EntryMessage                   // Text, Continues
	EntryThought                   // Text, Continues
	EntryTool                      // Tool, Text: its title, Key, Repeats
	EntryOutput                    // Tool: the last lines of a running command, Key: that of its EntryTool
	EntryPlan                      // Plan, Key
	EntryCard                      // Card
	EntryDecision                  // Decision, Child
	EntryNotice                    // Text
	EntryWarning                   // Text
	EntryStatus                    // Text
	EntrySent                      // Sent
	EntryEnding                    // Ending, Dropped
	EntryRun                       // Phase, Text: a workflow has entered a phase, or is in another state
	EntryStep                      // Step, Key
)

// Entry is what an event adds to a transcript.
type Entry struct {
	Kind EntryKind
	Turn int64
	// TurnNumber is what is shown of Turn. Only the entries that queue, edit, start and end a turn have it.
	TurnNumber int64
	Time       time.Time
	Text       string
	// Sender is the schedule or agent that sent a prompt, and is empty for a person.
	Sender string
	// An entry with a Key takes the place of the one in its turn with the same Key.
	Key      string
	Tool     *model.ToolCall
	Plan     []model.PlanEntry
	Card     *Card
	Decision *model.AuditRow
	Sent     *model.Sent
	Ending   Ending
	Step     *model.Step
	Phase    string
	// Parent is the id of the tool call that started the subagent whose step this is.
	Parent string
	// Child marks a decision that was made in a child's session.
	Child bool

	// Only a Timeline can tell these. Continues marks more of the last message or thought, Repeats an open
	// tool call whose title is as it was, and Dropped the end of a prompt that never left the queue.
	// Repeats also marks a prompt that is sent again, as after a pause.
	Continues, Repeats, Dropped bool
}

var entryKinds = map[model.EventType]EntryKind{
	model.EventQueued: EntryQueued, model.EventEdited: EntryEdited,
	model.EventStarted: EntryPrompt, model.EventSteered: EntrySteer, model.EventEarlierPrompt: EntrySteer,
	model.EventTurnEnded: EntryEnding,
	model.EventText:      EntryMessage, model.EventThought: EntryThought,
	model.EventTool: EntryTool, model.EventOutput: EntryOutput, model.EventPlan: EntryPlan,
	model.EventStatus: EntryStatus, model.EventSent: EntrySent,
	model.EventApproval: EntryCard, model.EventChildApproval: EntryCard,
	model.EventDecision: EntryDecision, model.EventChildDecision: EntryDecision,
	model.EventNotice: EntryNotice, model.EventHostUp: EntryNotice,
	model.EventWarning: EntryWarning, model.EventHostDown: EntryWarning,
	model.EventWorkflow: EntryRun, model.EventStep: EntryStep,
}

// EntryOf works out what an event means by itself.
func EntryOf(e model.Event) Entry {
	entry := Entry{Kind: entryKinds[e.Type], Turn: e.Turn, TurnNumber: e.TurnNumber, Time: e.Time, Text: e.Text, Sent: e.Sent, Repeats: e.Retry}
	if e.By.IsAutomatic() {
		entry.Sender = string(e.By)
	}

	switch entry.Kind {
	case EntryTool, EntryOutput:
		entry.Tool, entry.Key, entry.Parent = e.Tool, "tool "+e.Tool.ID, e.Tool.Parent
		entry.Text = cmp.Or(e.Tool.Title, string(e.Tool.Kind))
	case EntryPlan:
		entry.Plan, entry.Key = e.Plan, "plan"
	case EntryCard:
		entry.Card = new(CardOf(*e.Approval))
		entry.Card.Expires = time.Time{} // a record has no countdown
		entry.Card.Explanation = ""      // it is the message above
	case EntryDecision:
		if row := e.Decision; row.Decision != model.Deny && row.Decision != model.Unasked && IsRoutine(*row) {
			return Entry{}
		}
		entry.Decision, entry.Child = e.Decision, e.Type == model.EventChildDecision
	case EntryRun:
		entry.Phase, entry.Text = e.Workflow.Phase, WorkflowStanding(*e.Workflow)
	case EntryStep:
		entry.Step, entry.Key = e.Step, "step "+e.Step.Key
	case EntryEnding:
		entry.Ending = Ending{Reason: e.StopReason, Error: e.Error, CarriedOn: e.Next != 0}
	default:
	}
	return entry
}

// StartsFileCall reports whether an entry is the start of a read or an edit, whose end says all that there is to say.
func (e Entry) StartsFileCall() bool {
	return e.Kind == EntryTool && !e.Tool.Status.Over() && (e.Tool.Kind == model.KindRead || e.Tool.Kind == model.KindWrite)
}

// Ending is how a turn ended.
type Ending struct {
	Reason model.StopReason
	Error  *model.Error
	// CarriedOn is set if another turn takes this one up, as after a steer.
	CarriedOn bool
}

// Early reports whether the agent did not get to finish, which is worth a line.
func (e Ending) Early() bool {
	return e.Error != nil || e.Reason != model.StopEndTurn && e.Reason != model.StopPaused
}

// BadExit is such as "exit 2" for a tool call whose command failed, and is otherwise empty.
func BadExit(call model.ToolCall) string {
	if call.ExitCode == nil || *call.ExitCode == 0 {
		return ""
	}
	return fmt.Sprint("exit ", *call.ExitCode)
}
