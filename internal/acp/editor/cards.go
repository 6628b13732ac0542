package editor

import (
	"context"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"acpbot/internal/acp/jsonrpc"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

// cards holds the approvals that the editor has been shown, until they are settled. The conversation's lock guards it.
type cards struct {
	*conversation
	open map[string]*card
}

type card struct {
	// call is the tool call that shows it, and isOwn is set if that is none of the agent's.
	call  sdk.SessionUpdateToolCall
	isOwn bool
	// withdraw takes the request back from the editor, if there is one.
	withdraw func()
}

// question is a request to the editor, and the reading of its result. That may be no answer at all.
type question struct {
	method string
	params any
	read   func(result gjson.Result) (answer model.Answer, answered bool)
}

// ask shows an approval once.
func (s *cards) ask(approval model.Approval) {
	if s.open[approval.ID] != nil {
		return
	}
	shown := view.CardOf(approval)
	c := &card{call: callOf(approval, shown, approval.Session != s.name), withdraw: func() {}}
	c.call.ToolCallId = callID(approval.Turn, approval.ToolCall)
	if c.isOwn = !s.transcript.tools[c.call.ToolCallId] || approval.Session != s.name || s.showing(c.call.ToolCallId); c.isOwn {
		c.call.ToolCallId = sdk.ToolCallId("card-" + approval.ID)
	}
	s.open[approval.ID] = c
	s.transcript.showCall(c.call)

	switch {
	case len(shown.Fields) == 0:
		s.put(approval.ID, c, permissionFor(s.id(), c.call, shown))
	case s.can.Load().forms:
		s.put(approval.ID, c, formFor(s.id(), shown))
	default:
		s.transcript.note(model.EventWarning, "a question waits, and this editor has no forms. Answer it in the TUI, on your phone, "+
			"or with: acpbot answer "+approval.ID+" VALUE")
	}
}

// put sends a card's question, and hands the answer to the host.
func (s *cards) put(id string, c *card, q question) {
	request, err := s.conn.Ask(q.method, q.params)
	if err != nil {
		return
	}
	waiting, stop := context.WithCancel(s.lifetime)
	c.withdraw = func() {
		stop()
		request.Withdraw()
	}

	s.work.Go(func() {
		defer stop()
		if refusal := s.relay(waiting, id, request, q); refusal != nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.transcript.note(model.EventWarning, model.AsError(refusal).WithHint())
			if s.open[id] == c && model.HasCode(refusal, model.CodeUsage) && q.method == sdk.ClientMethodElicitationCreate {
				s.put(id, c, q) // the answer did not fit
			}
		}
	})
}

// relay returns why the host refused the editor's answer. A cancel, an error or the editor's end is no answer, and the card waits on.
func (s *cards) relay(waiting context.Context, id string, request jsonrpc.Request, q question) error {
	result, err := request.Result(waiting)
	answer, answered := q.read(result)
	if err != nil || !answered {
		return nil
	}
	_, err = s.fleet.Approvals().Answer(context.WithoutCancel(waiting), id, answer)
	return err
}

// settle closes the card that a decision is about, and reports false if the editor has none.
func (s *cards) settle(row model.AuditRow) bool {
	c := s.open[row.Approval]
	if c == nil {
		return false
	}
	delete(s.open, row.Approval)
	c.withdraw()

	switch {
	case row.Decision != model.Allow:
		c.call.Status = sdk.ToolCallStatusFailed
	case c.isOwn:
		c.call.Status = sdk.ToolCallStatusCompleted
	default:
		c.call.Status = sdk.ToolCallStatusInProgress
	}
	c.call.Content = append(c.call.Content, textContent(view.Fenced("", view.Outcome(row))))
	s.transcript.showCall(c.call)
	if !c.isOwn {
		s.transcript.tools[c.call.ToolCallId] = true // the agent has yet to tell its end
	}
	return true
}

// areAbout reports whether a card waits on the tool call of an event.
func (s *cards) areAbout(event model.Event) bool { return s.showing(callID(event.Turn, event.Tool.ID)) }

func (s *cards) showing(id sdk.ToolCallId) bool {
	for _, c := range s.open {
		if c.call.ToolCallId == id {
			return true
		}
	}
	return false
}

func (s *cards) withdrawAll() {
	for _, c := range s.open {
		c.withdraw()
	}
	clear(s.open)
}
