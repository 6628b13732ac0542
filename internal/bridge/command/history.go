package command

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"acpbot/internal/api"
	"acpbot/internal/bridge/chat"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

// These commands look back at what was said and decided.

const (
	maxPastTurns = 200
	maxAuditRows = 500
	// maxExcerpt is how much is shown of a past reply.
	maxExcerpt = 250
)

// pastTurn is a prompt, with the end of the agent's last message.
type pastTurn struct {
	started model.Event
	words   string
	message int
	ending  string
}

// historyCommand lists a session's turns, the newest first.
func historyCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	var turns []*pastTurn
	for event, err := range r.env.Fleet.Events(ctx, api.EventQuery{Session: r.Session}) {
		switch {
		case err != nil:
			return chat.Screen{}, err
		case event.Type == model.EventStarted:
			event.Text = chat.OneLine(model.Unframed(event.Text), 120)
			turns = append(turns[max(0, len(turns)+1-maxPastTurns):], &pastTurn{started: event, ending: "under way"})
		case len(turns) > 0 && turns[len(turns)-1].started.Turn == event.Turn:
			turns[len(turns)-1].add(event)
		}
	}
	if len(turns) == 0 {
		return chat.Say("This session has had no turn yet."), nil
	}

	var items list
	for _, turn := range slices.Backward(turns) {
		heading := fmt.Sprintf("<b>Turn %d</b> · %s", turn.started.TurnNumber, chat.Time(turn.started.Time))
		if turn.ending != "" {
			heading += " · " + chat.Brief(turn.ending, 30)
		}
		var words string
		if strings.TrimSpace(turn.words) != "" {
			words = chat.Collapsed(model.Tail(view.Prose(turn.words), maxExcerpt))
		}
		items.add(chat.Lines(heading, chat.Prose(turn.started.Text), words))
	}
	return items.page("", "\n\n", r.listing("history")), nil
}

func (t *pastTurn) add(event model.Event) {
	switch event.Type {
	case model.EventText:
		if event.Message != t.message {
			t.words, t.message = "", event.Message
		}
		t.words = model.Tail(t.words+event.Text, maxExcerpt)
	case model.EventTurnEnded:
		t.ending = strings.TrimPrefix(string(event.StopReason), string(model.StopEndTurn))
	default:
	}
}

// searchCommand finds turns in every session.
func searchCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	if r.Args == "" {
		return r.askFor("Send the words to look for, in every session.", r.repeat("", "").Action)
	}
	hits, err := r.env.Fleet.Sessions().Search(ctx, model.TextSearch{Text: r.Args})
	if len(hits) == 0 {
		return chat.Say("No turn has all of those words."), err
	}

	var items list
	for i, hit := range slices.Backward(hits) {
		number := len(hits) - i
		open := r.link(fmt.Sprintf("Open %d: %s", number, hit.Session), "open", "")
		open.Action.Session, open.Action.Aside = hit.Session, true
		where := fmt.Sprintf("%d. %s, turn %d · %s", number, chat.Bold(model.Head(hit.Session, 70)), hit.Number, chat.Time(hit.Time))
		items.add(chat.Lines(where, chat.Brief(hit.Title, 80), "<i>"+chat.Brief(hit.Snippet, 200)+"</i>"), open)
	}
	return items.page("", "\n\n", r.Action), nil
}

var decisionMarks = map[model.Decision]string{model.Allow: "▶️", model.Deny: "🚫", model.Unasked: "👀"}

// auditCommand lists the latest decisions of a session, or in the lobby of all. Reads that needed no card are left out.
func auditCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	decision, known := map[string]model.Decision{
		"": "", "denied": model.Deny, "deny": model.Deny, "allowed": model.Allow, "allow": model.Allow, "unasked": model.Unasked,
	}[strings.ToLower(r.Args)]
	if !known {
		return chat.Screen{}, model.Errorf(model.CodeUsage, "Use /audit, `/audit allowed`, `/audit denied` or `/audit unasked`.")
	}
	rows, err := r.env.Fleet.Approvals().Audit(ctx, model.AuditFilter{Session: r.Session, Decision: decision, Limit: maxAuditRows})
	rows = slices.DeleteFunc(rows, func(row model.AuditRow) bool { return row.Decision == model.Allow && view.IsRoutine(row) })
	if len(rows) == 0 {
		return chat.Say("No such decision is on record."), err
	}

	var items list
	for _, row := range slices.Backward(rows) {
		outcome := view.Outcome(row)
		if row.Decision == model.Unasked {
			outcome = "done unasked"
		}
		about := chat.Time(row.Time) + " · " + chat.Brief(outcome, 130)
		if r.Session == "" {
			about += " · " + chat.Brief(row.Session, 50)
		}
		items.add(fmt.Sprintf("%s %s %s\n%s", decisionMarks[row.Decision], view.KindOf(row), chat.Code(model.Head(view.Line(view.RowSubject(row)), 200)), about))
	}
	return items.page("", "\n\n", r.Action), nil
}
