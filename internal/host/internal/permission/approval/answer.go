package approval

import (
	"cmp"
	"slices"
	"strings"

	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
)

// Answer settles a waiting approval for a person. by is their surface and name.
func (e *Engine) Answer(id string, answer model.Answer, by model.Actor) (model.Approval, error) {
	if c := e.find(id); c != nil {
		won, err := e.answer(c, answer, by)
		if err != nil {
			return model.Approval{}, err
		}
		if won {
			approval := c.Approval
			approval.State, approval.By = c.outcome.State, by
			return approval, nil
		}
	}
	approval, err := e.Get(id)
	if err == nil {
		err = model.Errorf(model.CodeConflict, "approval %s is no longer waiting: it was %s (%s)", approval.ID, approval.State, approval.By).
			Because(model.ReasonSettled, model.About{Approval: approval.ID})
	}
	return approval, err
}

func (e *Engine) answer(c *card, answer model.Answer, by model.Actor) (won bool, err error) {
	const maxReason = 10_000
	if len(answer.Reason) > maxReason {
		return false, model.Errorf(model.CodeUsage, "the reason is longer than %d bytes", maxReason)
	}
	if !answer.Allow {
		answer.Reason = strings.TrimSpace(answer.Reason)
		denied := model.Outcome{State: model.Denied, Reason: cmp.Or(answer.Reason, "denied by the user")}
		return e.conclude(c, denied, by, func(tx *store.Tx) { c.passOnReason(tx, answer.Reason, by) })
	}
	outcome := model.Outcome{State: model.Allowed, Reason: "approved by the user"}
	if c.Question != nil {
		if outcome.Values, err = c.Question.Accept(answer.Values); err != nil {
			return false, err
		}
		outcome.Reason = "answered by the user"
	} else if len(answer.Values) > 0 {
		return false, model.Errorf(model.CodeUsage, "%s is not a question", c.ID).
			Because(model.ReasonNotAQuestion, model.About{Approval: c.ID}).Fix("allow it or deny it")
	}
	if verdict, _ := c.gate.judge(c.Action); verdict.Decision == model.Deny {
		won, _ = e.settle(c, model.Outcome{State: model.Denied, Reason: verdict.Reason}, verdict.By)
		return won, model.Errorf(model.CodeConflict, "policy has changed, and now denies this: %s", verdict.Reason)
	}
	rules, err := c.rulesFor(answer, by)
	if err != nil {
		return false, err
	}
	won, err = e.allow(c, outcome, by, func(tx *store.Tx) {
		c.answered = true
		for _, rule := range rules {
			if rule.Turn == 0 || tx.IsRunning(rule.Turn) { // or nothing would ever remove it
				tx.AddRule(rule)
			}
		}
	})
	if len(rules) > 0 {
		e.Rejudge()
	}
	return won, err
}

// passOnReason has the agent told why a person said no. fs/* and terminal/create carry that in their error.
// So does a refused connection, but few programs print it, and its card can outlast the turn.
func (c *card) passOnReason(tx *store.Tx, reason string, by model.Actor) {
	isConnection := c.Kind == model.KindNetwork
	if reason == "" || c.direct && !isConnection {
		return
	}
	subject := model.Head(c.Subject(), 500)
	if isConnection {
		subject = "a connection to " + subject
	}
	text := model.Inert("I denied this: "+subject) + "\nMy reason: " + reason
	if (!isConnection || tx.IsRunning(c.Turn)) && c.gate.reasons.add(text, by) {
		return
	}
	if s, found := tx.Session(c.Session); found {
		s.Tell("The user denied " + subject + ", with this reason: " + reason)
		tx.PutSession(s)
	}
}

// rulesFor returns the rules that the card showed, with their reach.
func (c *card) rulesFor(answer model.Answer, by model.Actor) ([]model.Rule, error) {
	reach, rules := answer.Remember, slices.Clone(c.Saves(answer))
	switch {
	case reach == "" && answer.Wider:
		return nil, model.Errorf(model.CodeUsage, "wider goes with remember, which says where the rule holds").Fix("also choose to remember it, for the session or the repo")
	case reach == "":
		return nil, nil
	case reach == model.ReachRun && c.Workflow == "":
		return nil, model.Errorf(model.CodeUsage, "%s is not from a workflow; it is still waiting", c.ID).Fix("remember it for the session or the repo")
	case reach == model.ReachTurn && c.Turn == 0:
		return nil, model.Errorf(model.CodeUsage, "%s is not from a turn; it is still waiting", c.ID).Fix("remember it for the session or the repo")
	case !slices.Contains([]model.Reach{model.ReachTurn, model.ReachSession, model.ReachRepo, model.ReachRun}, reach):
		return nil, model.Errorf(model.CodeUsage, "cannot remember for %q", reach).Fix("choose from: turn, session, repo, run")
	case len(c.Remember) == 0:
		return nil, model.Errorf(model.CodeUsage, "no rule is narrow enough to cover this safely, so it cannot be remembered; it is still waiting").
			Because(model.ReasonNoRule, model.About{Approval: c.ID}).Fix("allow it once")
	case len(rules) == 0:
		return nil, model.Errorf(model.CodeUsage, "no wider rule is safe for this; it is still waiting").
			Because(model.ReasonNoWiderRule, model.About{Approval: c.ID}).Fix("remember the rule that the card shows, or allow it once")
	}
	for i := range rules {
		switch rules[i].By = by; reach {
		case model.ReachRepo:
			rules[i].Repo = c.gate.Repo
		case model.ReachRun:
			rules[i].Session = c.Workflow
		case model.ReachSession:
			rules[i].Session = c.Session
		case model.ReachTurn:
			rules[i].Session, rules[i].Turn = c.Session, c.Turn
		}
		saved, err := c.gate.rules.RuleToSave(rules[i])
		if err != nil {
			return nil, err
		}
		rules[i] = saved
	}
	return rules, nil
}
