package approval

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"acpbot/internal/host/internal/permission/policy"
	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

const (
	// maxRemembered bounds the settled cards that a gate keeps for their grants.
	maxRemembered = 256
	// maxFinished is how many of those may belong to calls that have ended:
	// OpenCode's fs/write_text_file can trail its own "completed".
	maxFinished = 4
)

var withdrawn = model.Outcome{State: model.Cancelled, Reason: "the agent withdrew the request"}

// Scope is the session and turn that a Gate serves.
type Scope struct {
	Session, Agent, Dir string
	// Workflow is the run that the session belongs to, if any.
	Workflow string
	// Repo is the directory for which a rule is remembered.
	Repo string
	// Ancestors are the sessions that this one works for, whose followers are shown its cards too.
	Ancestors []string
	// Turn is zero between turns.
	Turn int64
	// DenyAsks denies whatever would otherwise wait for a person.
	DenyAsks bool
	// WritesItself is set if the agent saves its edits itself, so that acpbot cannot restyle them.
	WritesItself bool
	// Explanation, if set, returns what the agent has just said.
	Explanation func() string
	// Warned is shared by a session's gates: of the unasked actions that are reads or harmless, only the first is pointed out.
	Warned *atomic.Bool
}

// Rules is what a Gate judges by. It is asked afresh each time, since the user may change the rules at any moment.
type Rules interface {
	// Policy returns the policy in force.
	Policy() (*policy.Policy, error)
	// Patience is how long a card may wait, zero being for ever.
	Patience() time.Duration
	// RuleToSave returns a card's rule as it is to be stored, and fails for one that the session may not be given.
	RuleToSave(model.Rule) (model.Rule, error)
	// Denied hears of each denial and expiry, with their count so far. It must not wait.
	Denied(outcome model.Outcome, count int) (endsTurn bool)
	// Sandbox is nil unless the agent is fully confined.
	Sandbox() Sandbox
	// Restarts reports whether the agent is being started again, as the session's confinement has changed. It must not wait.
	Restarts() bool
}

// Gate decides for one turn. No grant outlives it.
type Gate struct {
	Scope
	engine  *Engine
	denied  atomic.Int32
	givenUp atomic.Bool
	rules   Rules
	reasons *Reasons

	mu     sync.Mutex
	cards  []*card
	closed bool
}

// Gate opens a gate. Its owner must close it.
func (e *Engine) Gate(scope Scope, rules Rules) *Gate {
	return &Gate{Scope: scope, engine: e, rules: rules, reasons: &Reasons{added: make(chan struct{}, 1)}}
}

// Close cancels what waits, apart from connections, and all that is asked afterwards.
func (g *Gate) Close(reason string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed = true
	for _, c := range g.engine.waiting(g) {
		if c.Kind != model.KindNetwork {
			_, _ = g.engine.settle(c, model.Outcome{State: model.Cancelled, Reason: reason}, model.ByCancel)
		}
	}
}

// HasWaiting reports whether a card waits for a person.
func (g *Gate) HasWaiting() bool { return len(g.engine.waiting(g)) > 0 }

// Policy returns what the gate judges by now.
func (g *Gate) Policy() (*policy.Policy, error) { return g.rules.Policy() }

// Reasons holds what the agent has yet to be told of why the user said no.
func (g *Gate) Reasons() *Reasons { return g.reasons }

// Denied counts the actions that the gate has denied.
func (g *Gate) Denied() int { return int(g.denied.Load()) }

// Permit takes a permission request in, and returns the wait for its outcome.
func (g *Gate) Permit(request model.Request) func(context.Context) model.Outcome {
	hold := g.reasons.holdFor()
	if hold <= 0 {
		c := g.admit(g.complete(request), request)
		return func(ctx context.Context) model.Outcome { return g.await(ctx, c) }
	}
	return func(ctx context.Context) model.Outcome {
		select {
		case <-ctx.Done():
			return withdrawn
		case <-time.After(hold):
			return g.await(ctx, g.admit(g.complete(request), request))
		}
	}
}

// complete resolves a request's paths and works out its whole diff from the disk.
func (g *Gate) complete(request model.Request) *card {
	request = g.onHost(request)
	c := g.newCard(request.Action)
	c.ToolCall, c.Paths = request.ToolCall, nil
	c.changes = workspace.Plan(request.Edits, !g.WritesItself)
	for _, path := range request.Paths {
		if !slices.ContainsFunc(request.Edits, func(e model.Edit) bool { return e.Path == path }) {
			c.Paths = append(c.Paths, workspace.Resolve(path))
		}
		if strings.Contains(path, "/..") { // the agent may tidy the path before the kernel follows its links
			c.Paths = append(c.Paths, workspace.Resolve(filepath.Clean(path)))
		}
	}
	c.describeChanges()
	return c
}

func (g *Gate) newCard(action model.Action) *card {
	if action.Cwd == "" {
		action.Cwd = g.Dir
	}
	action.Cwd = workspace.Resolve(g.hostPath(action.Cwd))
	return &card{
		Approval: model.Approval{Session: g.Session, Agent: g.Agent, Workflow: g.Workflow, Turn: g.Turn, Action: action, Created: time.Now().UTC()},
		gate:     g, settled: make(chan struct{}),
	}
}

func (c *card) describeChanges() {
	for _, change := range c.changes {
		c.Paths = append(c.Paths, change.Path)
		c.Notes = append(c.Notes, change.Notes()...)
	}
	slices.Sort(c.Paths)
	c.Paths = slices.Compact(c.Paths)
}

// judge asks policy. If the rules cannot be had, it denies.
func (g *Gate) judge(action model.Action) (model.Verdict, *policy.Policy) {
	rules, err := g.rules.Policy()
	if err != nil {
		return model.Verdict{Decision: model.Deny, By: model.ByHost, Reason: err.Error()}, nil
	}
	if box := g.rules.Sandbox(); box != nil {
		rules.Sandbox.Shown = box.View().Shown
	}
	return rules.Judge(action), rules
}

// await waits until a card is settled or expires, or the agent withdraws its request.
func (g *Gate) await(ctx context.Context, c *card) model.Outcome {
	var expiry <-chan time.Time
	if !c.Expires.IsZero() {
		expiry = time.After(time.Until(c.Expires))
	}
	select {
	case <-c.settled:
	case <-expiry:
		waited := c.Expires.Sub(c.Created).Round(time.Millisecond)
		_, _ = g.engine.settle(c, model.Outcome{State: model.Expired, Reason: fmt.Sprintf("nobody answered within %s", waited)}, model.ByTimeout)
	case <-ctx.Done():
		if !g.withdraw(c) {
			return withdrawn
		}
	}
	return g.prepare(c)
}

// withdraw takes one request off a card, and reports whether that was the last, so that the card is settled.
func (g *Gate) withdraw(c *card) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if c.waiters--; c.waiters > 0 {
		return false
	}
	_, _ = g.engine.settle(c, withdrawn, model.ByCancel)
	return true
}

// admit has c judged and, if need be, shown. It returns c, or the earlier card that stands for the same thing.
func (g *Gate) admit(c *card, request model.Request) *card {
	g.mu.Lock()
	defer g.mu.Unlock()
	verdict, rules := g.judge(c.Action)
	for _, earlier := range g.cards {
		state := earlier.state()
		stands := state == model.Pending || request.MayRepeat && state == model.Allowed && earlier.waiters == 1 && !earlier.finished
		if stands && !g.closed && verdict.Decision != model.Deny && c.repeats(earlier) {
			earlier.waiters++
			return earlier
		}
	}
	c.waiters = 1
	g.remember(c)
	if g.closed || g.givenUp.Load() {
		_, _ = g.engine.settle(c, model.Outcome{State: model.Cancelled, Reason: "the turn had ended"}, model.ByCancel)
		return c
	}

	if g.Turn != 0 && !c.direct && g.reasons.areOwed() {
		_, _ = g.engine.settle(c, model.Outcome{State: model.Cancelled, Reason: "the agent asked before it had your reason"}, model.ByCancel)
		return c
	}

	if g.mustRestart(c, verdict) {
		_, _ = g.engine.settle(c, restarting, model.ByCancel)
		return c
	}

	switch {
	case request.Refusal != "":
		verdict = model.Verdict{Decision: model.Deny, By: model.ByHost, Reason: request.Refusal}
	case request.Builtin:
		verdict = model.Verdict{Decision: model.Allow, By: model.ByProfile, Reason: "the call may reach acpbot's own tool; what it then does is judged by itself"}
	case request.Bookkeeping:
		verdict = model.Verdict{Decision: model.Allow, By: model.ByProfile, Reason: "it is the agent's own bookkeeping"}
	case verdict.Decision == model.Ask && g.DenyAsks:
		verdict = model.Verdict{Decision: model.Deny, By: model.ByOnAskDeny, Reason: verdict.Reason + ", and --on-ask is deny"}
	case verdict.Decision == model.Ask:
		c.Reason, c.Tip, c.Remember = verdict.Reason, verdict.Tip, rules.Suggest(c.Action)
		c.Wider = rules.Widen(c.Remember)
		if g.Explanation != nil {
			c.Explanation = g.Explanation()
		}
		c.needs = rules.Needs(c.Action)
		c.Outside = len(c.needs.Outside) > 0
		if patience := g.rules.Patience(); patience > 0 {
			c.Expires = c.Created.Add(patience)
		}
		for _, change := range c.changes {
			c.Diff += change.Diff()
		}
		if err := g.engine.ask(c); err != nil {
			verdict = model.Verdict{Decision: model.Deny, By: model.ByHost, Reason: err.Error()}
		}
	}
	g.engine.enforce(c, verdict)
	return c
}

// repeats reports whether c is the same action of the same tool call as an earlier card.
func (c *card) repeats(earlier *card) bool {
	return c.ToolCall != "" && c.ToolCall == earlier.ToolCall &&
		c.Kind == earlier.Kind && c.Tool == earlier.Tool && c.Title == earlier.Title && c.Detail == earlier.Detail &&
		c.Command == earlier.Command && c.Cwd == earlier.Cwd && slices.Equal(c.Env, earlier.Env) && slices.Equal(c.Paths, earlier.Paths) &&
		slices.EqualFunc(c.changes, earlier.changes, func(a, b *workspace.Change) bool { return *a == *b })
}

// remember keeps c, and forgets the oldest settled cards beyond the bounds.
func (g *Gate) remember(c *card) {
	finished, settled := 0, 0
	for i, kept := range slices.Backward(g.cards) {
		if kept.state() == model.Pending {
			continue
		}
		if settled++; kept.finished {
			finished++
		}
		if settled > maxRemembered || kept.finished && finished > maxFinished {
			g.cards = slices.Delete(g.cards, i, i+1)
		}
	}
	g.cards = append(g.cards, c)
}
