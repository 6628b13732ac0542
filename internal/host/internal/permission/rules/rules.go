// Package rules gathers all that applies to a session into a policy: its mode, the config,
// the remembered rules and its repository's own. It is also where the user changes those.
package rules

import (
	"context"

	"acpbot/internal/config"
	"acpbot/internal/host/internal/permission/policy"
	"acpbot/internal/host/internal/session/registry"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

// Rules knows the rules of every session.
type Rules struct {
	Sessions *registry.Registry
	// Changed hears that policy may now decide otherwise, so that what waits can be judged again.
	Changed func()
	// Snapshot says what an undo of a session's running turn could bring back.
	Snapshot func(session string) policy.Snapshot
}

// Policy is what judges a session's actions, once its agent is confined as the session now asks.
func (r *Rules) Policy(s store.Session) (*policy.Policy, error) {
	return r.PolicyUnder(s, r.Sessions.Confinement(s))
}

// PolicyUnder is what judges the actions of an agent that is running, and so confined.
func (r *Rules) PolicyUnder(s store.Session, confinement model.Confinement) (*policy.Policy, error) {
	settings := r.Settings(s, confinement)
	remembered, err := store.View(r.Sessions.Store, func(tx *store.Tx) []model.Rule { return r.remembered(tx, s) })
	settings.Remembered, settings.Repo = remembered, r.repoRules(s)
	return policy.New(settings), err
}

// Check explains what policy would say of an action, and runs nothing.
func (r *Rules) Check(ctx context.Context, check model.Check) (model.Explanation, error) {
	s, err := r.Sessions.Preview(ctx, check.Where)
	if err != nil {
		return model.Explanation{}, err
	}
	judge, err := r.Policy(s)
	if err != nil {
		return model.Explanation{}, err
	}

	action := check.Action
	action.Cwd = s.Cwd
	for i, path := range action.Paths {
		action.Paths[i] = resolveTyped(s, path)
	}
	if action.Kind == model.KindNetwork {
		return r.checkConnection(s, judge, action)
	}
	return explain(judge, action), nil
}

func explain(judge *policy.Policy, action model.Action) model.Explanation {
	explanation := model.Explanation{Verdict: judge.Judge(action), Permissions: judge.Mode}
	if explanation.Decision == model.Ask {
		explanation.Remember = judge.Suggest(action)
		explanation.Wider = judge.Widen(explanation.Remember)
	}
	return explanation
}

// resolveTyped reads a path that the user has typed for a session.
func resolveTyped(s store.Session, path string) string {
	return workspace.Resolve(workspace.Absolute(s.Cwd, config.ExpandHome(path)))
}

// CheckRead resolves a path that the user has typed, and fails unless the session may read it without a card.
func (r *Rules) CheckRead(s store.Session, typed string) (path string, err error) {
	judge, err := r.Policy(s)
	if err != nil {
		return "", err
	}

	path = resolveTyped(s, typed)
	verdict := judge.Judge(model.Action{Kind: model.KindRead, Cwd: s.Cwd, Paths: []string{path}})
	if verdict.Decision != model.Allow {
		return "", model.Errorf(model.CodeDenied, "that file is not shown: %s", verdict.Reason).
			Fix("only what the agent may read without a card can be")
	}
	return path, nil
}
