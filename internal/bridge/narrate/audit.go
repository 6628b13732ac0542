package narrate

import (
	"fmt"
	"slices"
	"time"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

const (
	maxApproved = 20
	maxOutput   = 1000
	// These are how long lines are collected for a topic, and for the lobby, which all other sessions share.
	topicLinesWait, lobbyLinesWait = 10 * time.Second, 30 * time.Second
)

// audit tells of what a session is allowed, and of how its commands end.
type audit struct {
	// session is the one under whose name it is told.
	session string
	// turn is nil between turns.
	turn *journal.Turn
	wait time.Duration
}

func auditOf(topic journal.Topic) audit { return audit{topic.Session, topic.Turn, topicLinesWait} }

func (a audit) line(tx journal.Tx, format string, args ...any) {
	chat.CollectLine(tx, a.session, fmt.Sprintf(format, args...), a.wait)
}

// decision posts a line for what was done or refused with no card. settled is the card that it closed, if any.
func (a audit) decision(tx journal.Tx, row model.AuditRow, settled *journal.Card) {
	subject := view.RowSubject(row)
	what := view.KindOf(row) + " " + chat.Code(subject)
	if row.Decision == model.Allow && !row.By.IsMode() { // the mode is the usual reason, and would only repeat itself
		what += " (" + chat.Brief(string(row.By), 80) + ")"
	}

	switch {
	case row.Approval != "":
		if settled != nil && row.Decision == model.Allow && row.Kind == model.KindExecute {
			a.awaitEnd(journal.Command{ToolCall: settled.ToolCall, Line: subject})
		}
	case row.Decision == model.Deny:
		a.line(tx, "🚫 Denied: %s (%s)", what, chat.Brief(row.Reason, 200))
	case view.IsRoutine(row):
	case row.Decision == model.Unasked:
		a.line(tx, "👀 Done unasked: %s", what)
	case row.Kind == model.KindExecute: // it may yet fail, so it gets no tick
		a.line(tx, "▶️ Allowed: %s", what)
		a.awaitEnd(journal.Command{ToolCall: row.ToolCall, Line: subject, NoCard: true})
	default:
		a.line(tx, "✔️ Allowed: %s", what)
	}
}

func (a audit) awaitEnd(command journal.Command) {
	if a.turn != nil {
		command.Line = model.Head(command.Line, 300)
		a.turn.Approved = append(a.turn.Approved[max(0, len(a.turn.Approved)+1-maxApproved):], command)
	}
}

// commandEnd posts how an approved command ended, and that one which needed no card has failed. No other tool's output is chat.
func (a audit) commandEnd(tx journal.Tx, call model.ToolCall) {
	if a.turn == nil || !call.Status.Over() {
		return
	}
	i := slices.IndexFunc(a.turn.Approved, func(c journal.Command) bool { return c.ToolCall == call.ID })
	if i < 0 && call.Kind == model.KindExecute { // terminal/create names no tool call
		i = slices.IndexFunc(a.turn.Approved, func(c journal.Command) bool { return c.ToolCall == "" })
	}
	if i < 0 {
		return
	}
	command := a.turn.Approved[i]
	a.turn.Approved = slices.Delete(a.turn.Approved, i, i+1)

	mark, ending := "▪️", string(call.Status) // some agents say "completed" of any command that has run
	if call.ExitCode != nil {
		mark, ending = "✔️", fmt.Sprint("exit ", *call.ExitCode)
	}
	failed := call.Status != model.ToolCompleted || view.BadExit(call) != ""
	if failed {
		mark = "✖️"
	}
	report := fmt.Sprintf("%s %s: %s", mark, chat.Code(command.Line), ending)

	switch output := lastOutput(call, maxOutput); {
	case command.NoCard && failed:
		a.line(tx, "%s", report)
	case command.NoCard:
	case output == "":
		chat.Post(tx, journal.Address{Session: a.session}, chat.Screen{HTML: report})
	default:
		chat.Post(tx, journal.Address{Session: a.session}, chat.Screen{HTML: report + "\n" + chat.Collapsed(output)})
	}
}

// offerRetry follows a yes to a connection that came from the chat after the turn had ended. By itself, that starts nothing.
func offerRetry(tx journal.Tx, topic journal.Topic, row model.AuditRow) {
	isIdle := topic.Turn == nil && len(topic.Queued) == 0 && topic.Guest == nil
	if !isIdle || row.Kind != model.KindNetwork || row.Decision != model.Allow || row.Approval == "" || row.By.Kind() != chat.Surface {
		return
	}
	retry := journal.Action{Command: "retry", Session: topic.Session, Args: row.Address}
	offer := chat.Say("%s is allowed for the next turn. The one that asked for it has ended.", chat.Code(row.Address))
	chat.Post(tx, journal.Address{Session: topic.Session}, offer.With(chat.Button{Label: "Have the agent try again", Action: retry}))
}
