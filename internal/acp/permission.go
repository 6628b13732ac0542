package acp

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"acpbot/internal/acp/action"
	"acpbot/internal/acp/field"
	"acpbot/internal/acp/jsonrpc"
	"acpbot/internal/acp/profile"
	"acpbot/internal/acp/question"
	"acpbot/internal/acp/toolcall"
	"acpbot/internal/model"
)

const (
	// blankWait is how long a request that says nothing waits for the update that describes it.
	blankWait = 300 * time.Millisecond
	// lateWait is the same for an agent whose update is known to be on its way.
	lateWait  = 3 * time.Second
	choiceKey = "choice"
)

// permissions serves the agent's permission requests.
type permissions struct {
	actions action.Reader
	tools   *toolReporter

	mu sync.Mutex
	// open counts the requests whose answers have yet to be sent. allAnswered is closed while there are none.
	open        int
	allAnswered chan struct{}
}

func newPermissions(actions action.Reader, tools *toolReporter) *permissions {
	p := &permissions{actions: actions, tools: tools, allAnswered: make(chan struct{})}
	close(p.allAnswered)
	return p
}

// count notes that a request has come in (1), or that its answer is on the way (-1).
func (p *permissions) count(change int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.open == 0 {
		p.allAnswered = make(chan struct{})
	}
	p.open += change
	if p.open == 0 {
		close(p.allAnswered)
	}
}

func (p *permissions) answered() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.allAnswered
}

func (p *permissions) serve(gate Gate, params gjson.Result) jsonrpc.Reply {
	fields, options := params.Get("toolCall"), readPermissionOptions(params)
	id := fields.Get("toolCallId").String()
	announced, tracked := p.tools.calls.Lookup(id)
	patience, ready := blankWait, func(c toolcall.Call) bool { return described(p.actions.Request(c.WithRequest(fields))) }
	if p.actions.Profile.AsksEarly {
		patience, ready = lateWait, func(c toolcall.Call) bool { return c.Status != model.ToolPending }
	}

	submit := func(c toolcall.Call) func(context.Context) model.Outcome {
		requested := c.WithRequest(fields)
		p.tools.asked(c, requested)
		request := p.request(requested, options)
		p.tools.finished.reopen(request.Paths)
		wait := gate.Permit(request)
		return func(ctx context.Context) model.Outcome {
			outcome := wait(ctx)
			p.tools.calls.Settle(c.ID, outcome.State == model.Allowed, request.Command)
			return outcome
		}
	}

	if !tracked && p.actions.Profile.AnnouncesLate {
		announced, tracked = toolcall.Call{ID: id, Status: model.ToolPending}, true
	}
	if tracked && !ready(announced) {
		return func(ctx context.Context) (any, error) {
			outcome := submit(p.tools.calls.Await(ctx, announced, patience, ready))
			return options.answer(outcome(ctx)), nil
		}
	}
	outcome := submit(announced) // now, so that cards are in the order of the wire
	return func(ctx context.Context) (any, error) { return options.answer(outcome(ctx)), nil }
}

func (p *permissions) request(call toolcall.Call, options permissionOptions) model.Request {
	request := p.actions.Request(call)
	request.MayRepeat = p.actions.Profile.AsksTwice

	if len(options.allow) > 1 || request.Kind == model.KindQuestion {
		request.Kind, request.Bookkeeping, request.Builtin = model.KindQuestion, false, false
		request.Question = &model.Question{Fields: []model.Field{
			{Key: choiceKey, Prompt: request.Title, Type: model.FieldOne, Options: options.allow, Required: true},
		}}
	}
	if options.interview != nil {
		request.Kind, request.Detail, request.Question = model.KindQuestion, "", options.interview
		request.Bookkeeping, request.Builtin = false, false
	}
	if len(options.allow) == 0 {
		request.Refusal = "the agent offers no way to allow this just once"
	}
	return request
}

func described(r model.Request) bool {
	return r.Bookkeeping || r.Builtin || r.Command != "" || len(r.Paths) > 0 || len(r.Edits) > 0 ||
		r.Detail != "" && r.Kind != model.KindExecute
}

// permissionOptions are the answers that an agent offers, by kind. The "always"
// kinds are left out: after one of those an agent stops asking.
type permissionOptions struct {
	allow, reject []model.Option
	// interview holds questions for the user that come as a permission request.
	interview *model.Question
}

func readPermissionOptions(params gjson.Result) (options permissionOptions) {
	for _, item := range field.List(params.Get("options")) {
		option := model.Option{Value: item.Get("optionId").String(), Label: field.Excerpt(item.Get("name"), 1000)}
		switch sdk.PermissionOptionKind(item.Get("kind").Str) {
		case sdk.PermissionOptionKindAllowOnce:
			options.allow = append(options.allow, option)
		case sdk.PermissionOptionKindRejectOnce:
			options.reject = append(options.reject, option)
		default:
		}
	}

	for known := range profile.All() {
		path := known.Extensions.InterviewMeta
		if questions := params.Get("toolCall._meta." + path); path != "" && questions.IsArray() {
			options.interview = question.Interview(questions)
		}
	}
	return options
}

type permissionResponse struct {
	Outcome sdk.RequestPermissionOutcome `json:"outcome"`
	// Answers are for an interview, by the question's index.
	Answers map[int]string `json:"answers,omitempty"`
}

func (o permissionOptions) answer(outcome model.Outcome) permissionResponse {
	var response permissionResponse
	var offered []model.Option
	switch outcome.State {
	case model.Allowed:
		offered = o.allow
		if chosen := outcome.Values[choiceKey]; len(chosen) > 0 {
			offered = slices.DeleteFunc(slices.Clone(offered), func(o model.Option) bool { return o.Value != chosen[0] })
		}
		if o.interview != nil {
			response.Answers = map[int]string{}
			for i, field := range o.interview.Fields {
				response.Answers[i] = strings.Join(outcome.Values[field.Key], ", ")
			}
		}
	case model.Denied, model.Expired:
		offered = o.reject
	case model.Cancelled, model.Pending:
	}

	if len(offered) == 0 {
		response.Outcome.Cancelled = &sdk.RequestPermissionOutcomeCancelled{Outcome: "cancelled"}
	} else {
		response.Outcome.Selected = &sdk.RequestPermissionOutcomeSelected{
			Outcome: "selected", OptionId: sdk.PermissionOptionId(offered[0].Value),
		}
	}
	return response
}
