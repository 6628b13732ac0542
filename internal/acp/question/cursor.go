package question

import (
	"cmp"

	"github.com/tidwall/gjson"

	"acpbot/internal/acp/field"
	"acpbot/internal/model"
)

// Cursor has no profile to hold its extensions.

// cursorResponse is nested: Cursor reads the flat form as a cancel, and throws its plan away.
type cursorResponse struct {
	Outcome cursorOutcome `json:"outcome"`
}

type cursorOutcome struct {
	Outcome string         `json:"outcome"`
	Answers []cursorAnswer `json:"answers,omitempty"`
}

type cursorAnswer struct {
	QuestionID string   `json:"questionId"`
	Selected   []string `json:"selectedOptionIds"`
}

// CursorPlan reads cursor/create_plan.
func CursorPlan(params gjson.Result) (Exchange, error) {
	respond := func(outcome model.Outcome) any {
		return cursorResponse{cursorOutcome{Outcome: OutcomeWord(outcome, "accepted", "rejected", "cancelled")}}
	}
	return Exchange{Plan(params.Get("plan")), respond}, nil
}

// CursorQuestions reads cursor/ask_question.
func CursorQuestions(params gjson.Result) (Exchange, error) {
	var fields []model.Field
	for _, asked := range field.List(params.Get("questions")) {
		input := model.Field{
			Key: field.Label(asked, "id"), Prompt: field.Excerpt(asked.Get("prompt"), MaxPrompt), Type: model.FieldOne, Required: true,
		}
		if asked.Get("allowMultiple").Bool() {
			input.Type = model.FieldMany
		}
		for _, option := range field.List(asked.Get("options")) {
			input.Options = append(input.Options, model.Option{Value: field.Label(option, "id"), Label: field.Label(option, "label")})
		}
		if len(input.Options) == 0 {
			return Exchange{}, model.Errorf(model.CodeUsage, "the question %q has no options", input.Key)
		}
		fields = append(fields, input)
	}
	if len(fields) == 0 {
		return Exchange{}, model.Errorf(model.CodeUsage, "there are no questions")
	}

	respond := func(outcome model.Outcome) any {
		response := cursorOutcome{Outcome: OutcomeWord(outcome, "answered", "skipped", "cancelled")}
		for _, input := range fields {
			if chosen := outcome.Values[input.Key]; len(chosen) > 0 {
				response.Answers = append(response.Answers, cursorAnswer{input.Key, chosen})
			}
		}
		return cursorResponse{response}
	}
	title := cmp.Or(field.Label(params, "title"), fields[0].Prompt)
	return Exchange{model.Action{Title: title, Question: &model.Question{Fields: fields}}, respond}, nil
}
