package session

import (
	"cmp"
	"context"
	"errors"
	"time"

	"acpbot/internal/host/internal/confine/network"
	"acpbot/internal/host/internal/launch"
	"acpbot/internal/host/internal/permission/approval"
	"acpbot/internal/host/internal/permission/policy"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
)

// gateRules is what a gate judges by: the session's rules as they are at each request, within the turn's limits.
type gateRules struct {
	m       *Manager
	agent   *launch.Supervisor
	session store.Session
	turn    model.Turn
	// unstored is set while another agent is tried, by the rules of a session that is not yet stored so.
	unstored bool
	// stop ends the turn early. It is nil where a denial is not to count against one.
	stop context.CancelCauseFunc
	// restart carries the turn on with a new agent. It is nil outside a turn.
	restart func()
}

// current is the session as it is now, within the turn's ceiling.
func (g gateRules) current() (store.Session, error) {
	if g.unstored {
		return g.session, nil
	}
	now, err := g.m.Registry.Find(g.session.Name)
	return now.Under(g.turn.Ceiling), err
}

// Policy goes by how the running agent is really confined, whatever the session now asks for.
func (g gateRules) Policy() (*policy.Policy, error) {
	now, err := g.current()
	if err != nil {
		return nil, err
	}
	rules, err := g.m.Rules.PolicyUnder(now, cmp.Or(g.agent.Confined().Level, model.Unconfined))
	if err == nil && g.turn.ReadsByCommand {
		rules.ReadOnlyCommands = true
	}
	return rules, err
}

func (g gateRules) Sandbox() approval.Sandbox {
	if box := g.agent.Confined().Sandbox; box != nil {
		return box
	}
	return nil
}

func (g gateRules) Restarts() bool {
	level := g.agent.Confined().Level
	if g.restart == nil || level == "" {
		return false
	}
	now, err := g.current()
	if err != nil || g.m.Registry.Confinement(now) == level {
		return false
	}
	g.restart()
	return true
}

func (g gateRules) Patience() time.Duration {
	patience := g.m.Registry.Config.Current().Permissions.Timeout.Duration
	for _, h := range g.m.hooks {
		if h.Patience != nil {
			patience = h.Patience(g.turn, patience)
		}
	}
	return patience
}

func (g gateRules) RuleToSave(rule model.Rule) (model.Rule, error) {
	return g.m.Rules.ToSave(g.session, rule)
}

func (g gateRules) Denied(outcome model.Outcome, count int) (endsTurn bool) {
	for _, h := range g.m.hooks {
		if h.Denied == nil || g.stop == nil {
			continue
		}
		if err := h.Denied(g.turn, outcome, count); err != nil {
			g.stop(err)
			return true
		}
	}
	return false
}

// newGate opens a gate that judges by rules.
func (r *runner) newGate(rules gateRules) *approval.Gate {
	rules.m, rules.agent = r.m, r.agent
	s := rules.session
	return r.m.Engine.Gate(approval.Scope{
		Session: s.Name, Agent: s.Agent, Workflow: s.Workflow, Dir: s.Cwd, Repo: r.m.Registry.RepoDir(s), Ancestors: s.Ancestors,
		Turn: rules.turn.ID, DenyAsks: rules.turn.DenyAsks,
		WritesItself: r.m.Registry.Agents().Profile(s.Agent).WritesItself, Warned: &r.warnedOfUnasked,
		Explanation: r.out.Explanation,
	}, rules)
}

// setGate replaces the gate, cancelling what waits at the old one.
func (r *runner) setGate(gate *approval.Gate, reason string) {
	r.mu.Lock()
	old := r.gate
	r.gate = gate
	r.mu.Unlock()
	if old != nil {
		old.Close(reason)
	}
}

func (r *runner) currentGate() *approval.Gate {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.gate
}

// connections is how the session's sandbox has its connections decided.
func (r *runner) connections() network.Session {
	return network.Session{
		Notef: r.out.Notef,
		Policy: func() (*policy.Policy, error) {
			if gate := r.currentGate(); gate != nil {
				return gate.Policy()
			}
			return nil, errors.New("the session has stopped")
		},
		Connect: func(ctx context.Context, action model.Action) model.Outcome {
			if gate := r.currentGate(); gate != nil {
				return gate.Connect(ctx, action)
			}
			return model.Outcome{State: model.Cancelled, Reason: "the session has stopped"}
		},
	}
}
