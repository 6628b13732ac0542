// Package question reads the ways in which agents ask a person something. Each becomes a question
// for the approval engine, and its outcome goes back in that way's own shape.
package question

import (
	"strconv"

	"github.com/tidwall/gjson"

	"acpbot/internal/acp/field"
	"acpbot/internal/model"
)

// MaxPrompt bounds the text of a question.
const MaxPrompt = 2000

// Exchange is a question, and the way to phrase its outcome for the agent.
type Exchange struct {
	Action  model.Action
	Respond func(model.Outcome) any
}

// Reader reads the parameters of a request that asks a question.
type Reader func(params gjson.Result) (Exchange, error)

// OutcomeWord picks the word for an outcome: for a yes, a no, or neither.
func OutcomeWord(outcome model.Outcome, yes, no, neither string) string {
	switch outcome.State {
	case model.Allowed:
		return yes
	case model.Denied:
		return no
	default:
		return neither
	}
}

// Interview reads a list of questions with options. The keys are q1, q2 and so on.
func Interview(questions gjson.Result) *model.Question {
	var fields []model.Field
	for i, question := range field.List(questions) {
		input := model.Field{
			Key:    "q" + strconv.Itoa(i+1),
			Prompt: question.Get("question").Str,
			Type:   model.FieldOne, Required: true, FreeText: true,
		}
		if question.Get("multiSelect").Bool() {
			input.Type = model.FieldMany
		}
		for _, option := range field.List(question.Get("options")) {
			label, description := option.Get("label").Str, option.Get("description").Str
			input.Options = append(input.Options, model.Option{Value: label, Label: label, Description: description})
		}
		fields = append(fields, input)
	}
	return &model.Question{Fields: fields}
}

// Plan asks whether to go ahead with a plan.
func Plan(plan gjson.Result) model.Action {
	detail := field.Excerpt(plan, field.MaxDetail)
	return model.Action{Title: "Go ahead with this plan?", Detail: detail, Plan: true, Question: &model.Question{}}
}

// PlanOutcome is the usual answer to a Plan.
type PlanOutcome struct {
	Outcome  string `json:"outcome"`
	Feedback string `json:"feedback,omitempty"`
}
