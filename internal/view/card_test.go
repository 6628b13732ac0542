package view

import (
	"reflect"
	"testing"

	"acpbot/internal/model"
)

func TestACommandsCardHasItsFactsInOrder(t *testing.T) {
	card := CardOf(model.Approval{
		Session: "fix", State: model.Pending, Reason: "`make`: " + model.WhyRuns,
		Remember: []model.Rule{{Kind: model.KindExecute, Pattern: "make"}},
		Action:   model.Action{Kind: model.KindExecute, Command: "make", Env: []string{"A=1"}, Cwd: "/repo", CwdAssumed: true},
	})
	want := []Fact{
		{Label: "with", Values: []string{"A=1"}, Emphasis: Strong},
		{Label: "session", Values: []string{"fix"}, Emphasis: Background},
		{Label: "in", Values: []string{"/repo"}, Aside: "(assumed: the agent did not say)"},
	}
	if !reflect.DeepEqual(card.Facts, want) {
		t.Errorf("the facts are %+v", card.Facts)
	}
	if card.Yes != "Run" || len(card.Reaches) != 2 || card.Remember != "commands that start with `make`" {
		t.Errorf("it offers %q, and %v for %q", card.Yes, card.Reaches, card.Remember)
	}
	if card.Reason != "" || card.Settled != "" || card.ShortRemember != "commands that start with this command" {
		t.Errorf("got %+v", card)
	}
}

func TestTheAgentsTitleIsShownOnlyWhereNothingSaysMore(t *testing.T) {
	asking := func(prompt string) *model.Question { return &model.Question{Fields: []model.Field{{Prompt: prompt}}} }
	for name, c := range map[string]struct {
		action model.Action
		want   string
	}{
		"a tool":            {model.Action{}, "Tidy up"},
		"a command":         {model.Action{Command: "rm x"}, ""},
		"a diff":            {model.Action{Diff: "-x"}, ""},
		"the same question": {model.Action{Question: asking("Tidy up")}, ""},
		"another question":  {model.Action{Question: asking("Where?")}, "Tidy up"},
	} {
		c.action.Title = "Tidy up"
		if got := CardOf(model.Approval{Action: c.action}).Title; got != c.want {
			t.Errorf("%s has the title %q", name, got)
		}
	}
}

func TestASettledCardSaysHowAndOffersNoRuleThatItLacks(t *testing.T) {
	card := CardOf(model.Approval{State: model.Expired, By: model.ByTimeout, Reason: "it reads a secret"})
	if card.Settled != "expired (timeout)" || card.Reaches != nil || card.Reason != "it reads a secret" {
		t.Errorf("got %+v", card)
	}
}

func TestAConnectionNamesItsAddressOnce(t *testing.T) {
	for reason, want := range map[string]string{"": "", ", a server on this machine": "it is a server on this machine"} {
		card := CardOf(model.Approval{
			Reason: model.WhyConnects + "localhost:80" + reason,
			Action: model.Action{Kind: model.KindNetwork, Title: "Connect to localhost:80", Address: "localhost:80"},
		})
		if card.Wish != "wants to connect to a host" || card.Title != "" || card.Reason != want || card.Facts[0].Values[0] != "localhost:80" {
			t.Errorf("got %+v", card)
		}
	}
}

func TestAnOutsideCommandWarnsFirstAndSaysWhichPartLeaves(t *testing.T) {
	reason := "`gh pr list`: " + model.WhyOutside
	for command, want := range map[string]string{"gh pr list": "", "make && gh pr list": reason} {
		card := CardOf(model.Approval{
			Reason: reason, Action: model.Action{Kind: model.KindExecute, Command: command, Outside: true, Notes: []string{"more"}},
		})
		if card.ShortWish != "wants to run outside the sandbox" || card.Warnings[0] != outsideWarning || card.Reason != want {
			t.Errorf("got %+v", card)
		}
	}
}

func TestARunsOwnCards(t *testing.T) {
	own := model.Approval{Session: "wf-a", Workflow: "wf-a", State: model.Pending}
	own.Action = model.Action{Kind: model.KindQuestion, Title: "Run it…", Detail: "Run it again?\n\nmake\n\nall", Question: &model.Question{}}
	if card := CardOf(own); !card.YesOrNo || card.Title != "Run it again?" || card.Detail != "make\n\nall" {
		t.Errorf("%+v", card)
	}

	own.Action = model.Action{Kind: model.KindWrite, Title: "Merge a into main", Diff: "+x\n"}
	own.Remember = []model.Rule{{Kind: model.KindWrite, Pattern: "/src"}}
	if card := CardOf(own); card.Yes != "Merge" || card.Title != own.Title || len(card.Reaches) != 2 || card.Reaches[0] != model.ReachRun {
		t.Errorf("%+v", card)
	}
}

func TestShortRulesNameOnlyTheWorkspacesOwnFoldersFromIt(t *testing.T) {
	for folder, want := range map[string]string{"/repo": "the whole workspace", "/repo/a b": "./a b", "/repo2": "/repo2", "/": "/"} {
		rules := []model.Rule{{Kind: model.KindWrite, Pattern: folder}}
		card := CardOf(model.Approval{Action: model.Action{Kind: model.KindWrite, Cwd: "/repo"}, Remember: rules, Wider: rules})
		if card.ShortRemember != "writes in "+want || card.ShortWider != card.ShortRemember || card.Rules[0].Pattern != folder {
			t.Errorf("%s: got %+v", folder, card)
		}
	}
}
