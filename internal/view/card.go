package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"acpbot/internal/model"
)

// Card is an approval as a surface shows it. What is empty is left out.
type Card struct {
	ID, Session string
	// The headline is Agent and then Wish, or ShortWish where room is scarce.
	Agent, Wish, ShortWish string
	// Explanation is what the agent said just before it asked. A surface marks it as the agent's words.
	Explanation string
	// Title and Tool are the agent's own description, given only where no command, diff or question says more.
	Title, Tool           string
	Command, Diff, Detail string
	// IsPlan is set if Detail is a plan to sign off, in Markdown.
	IsPlan   bool
	Facts    []Fact
	Warnings []string
	// Reason is why policy asks, unless that would add nothing to the rest of the card.
	Reason string
	// Remember says what Rules would allow, and Tip names a setting that would spare the question.
	Remember, Tip string
	Rules         []model.Rule
	// Wider says what the wider rules would allow, which may be saved in place of Rules.
	Wider string
	// ShortRemember and ShortWider do not spell out the workspace or the command, for a surface that shows those beside them.
	ShortRemember, ShortWider string

	// A card can always be denied. One with Fields is allowed by filling in a Form.
	// Any other is allowed once by the word Yes, or with its Rules saved for one of Reaches.
	Fields  []model.Field
	Yes     string
	Reaches []model.Reach
	// YesOrNo marks a question that allows no action, and takes only a yes or a no.
	YesOrNo bool

	Expires time.Time
	// Settled says how the card ended and by whom, and is empty while it waits.
	Settled string
}

// Fact is a labelled part of a card, whose values are shown exactly, one to a line.
type Fact struct {
	Label    string
	Values   []string
	Emphasis Emphasis
	// Aside is a remark of acpbot's own on the values.
	Aside string
}

// Emphasis is how much a Fact matters to the answer.
type Emphasis int

// The degrees of Emphasis.
const (
	Plain      Emphasis = iota
	Strong              // it changes what the command does
	Background          // a surface may leave it out
)

var wishes = map[model.Kind]string{
	model.KindRead: "wants to read", model.KindWrite: "wants to change files", model.KindExecute: "wants to run a command",
	model.KindQuestion: "asks you", model.KindOther: "wants to use a tool", model.KindNetwork: "wants to connect to a host",
}

const outsideWarning = "outside the sandbox it runs with your own access: to your files, your secrets and the network"

// CardOf works out what to show of an approval.
func CardOf(a model.Approval) Card {
	files := filesOf(a.Action)
	card := Card{
		ID: a.ID, Session: a.Session, Agent: a.Agent, Wish: wishes[a.Kind], ShortWish: wishes[a.Kind],
		Explanation: a.Explanation,
		Command:     a.Command, Diff: files.diff, Detail: a.Detail, Facts: factsOf(a, files), Warnings: warningsOf(a, files),
		Reason:   files.shorten(reasonOf(a)),
		Remember: Remembered(a.Remember), Tip: a.Tip, Rules: a.Remember, Yes: "Approve", Expires: a.Expires,
	}
	if a.Kind == model.KindExecute {
		card.ShortWish, card.Yes = "wants to run", "Run"
	}
	if a.Outside {
		card.Wish, card.ShortWish, card.Yes = card.Wish+" outside the sandbox", card.ShortWish+" outside the sandbox", "Run outside"
	}
	if a.Question != nil {
		card.Fields, card.IsPlan = a.Question.Fields, a.Plan
	}
	asksTitle := len(card.Fields) > 0 && card.Fields[0].Prompt == a.Title
	if a.Command == "" && a.Diff == "" && !asksTitle && a.Kind != model.KindNetwork {
		card.Title, card.Tool = a.Title, a.Tool
	}
	if len(a.Remember) > 0 {
		card.Reaches = []model.Reach{model.ReachSession, model.ReachRepo}
		if a.Turn != 0 && a.Kind != model.KindNetwork { // a plain yes to a connection holds for the turn
			card.Reaches = slices.Insert(card.Reaches, 0, model.ReachTurn)
		}
		card.Wider = Remembered(a.Wider)
		card.ShortRemember, card.ShortWider = rememberedIn(a.Cwd, a.Remember), rememberedIn(a.Cwd, a.Wider)
		if a.Command != "" {
			card.ShortRemember = withoutCommand(card.ShortRemember, a.Command)
		}
	}
	if a.Workflow != "" {
		card.placeInRun(a)
	}
	if a.State != model.Pending {
		card.Settled = fmt.Sprintf("%s (%s)", a.State, a.By)
	}
	return card
}

// placeInRun adapts a card of a workflow's own, or of one of its steps.
func (card *Card) placeInRun(a model.Approval) {
	own := a.Session == a.Workflow
	if len(card.Reaches) > 0 {
		card.Reaches = []model.Reach{model.ReachRun, model.ReachSession, model.ReachRepo}
		if own { // its session is the run
			card.Reaches = []model.Reach{model.ReachRun, model.ReachRepo}
		}
	}

	switch {
	case !own:
	case a.Kind == model.KindWrite:
		card.Wish, card.ShortWish, card.Yes, card.Title = "wants to merge a step's work", "wants to merge", "Merge", a.Title
	case a.Question != nil && len(card.Fields) == 0:
		card.Title, card.Detail, _ = strings.Cut(cmp.Or(a.Detail, a.Title), "\n\n")
		card.Yes, card.YesOrNo = "Yes", true
	}
}

func reasonOf(a model.Approval) string {
	if a.Question != nil || a.ReasonIsObvious() {
		return ""
	}
	if remark, found := strings.CutPrefix(a.Reason, model.WhyConnects+a.Address+", "); found {
		return "it is " + remark
	}
	return a.Reason
}

func warningsOf(a model.Approval, files files) (warnings []string) {
	if a.Outside {
		warnings = append(warnings, outsideWarning)
	}
	for _, note := range a.Notes {
		warnings = append(warnings, files.shorten(note))
	}
	return slices.Clip(warnings)
}

func factsOf(a model.Approval, files files) []Fact {
	var address Fact
	if a.Kind == model.KindNetwork {
		address = Fact{Label: "host", Values: []string{a.Address}, Emphasis: Strong, Aside: "(a yes holds for one turn)"}
	}

	directory := Fact{Label: "in", Values: []string{a.Cwd}}
	if a.Kind != model.KindExecute {
		directory.Emphasis = Background
	} else if a.CwdAssumed {
		directory.Aside = "(assumed: the agent did not say)"
	}

	asker := Fact{Label: "session", Values: []string{a.Session}, Emphasis: Background}
	if a.Workflow != "" {
		asker = Fact{Label: "run", Values: []string{a.Workflow}}
		if a.Session != a.Workflow {
			asker.Aside = "(step " + NameUnder(a.Workflow, a.Session) + ")"
		}
	}

	facts := []Fact{
		{Label: "with", Values: a.Env, Emphasis: Strong},
		address,
		{Label: "path", Values: files.names, Aside: files.fate},
		{Label: "open", Values: []string{cmp.Or(a.Question, &model.Question{}).URL}},
		asker,
		directory,
	}
	return slices.DeleteFunc(facts, func(f Fact) bool { return cmp.Or(f.Values...) == "" && f.Aside == "" })
}
