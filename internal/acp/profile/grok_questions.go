package profile

import (
	"github.com/tidwall/gjson"

	"acpbot/internal/acp/field"
	"acpbot/internal/acp/question"
	"acpbot/internal/model"
)

type grokNote struct {
	Notes string `json:"notes"`
}

type grokAnswers struct {
	Outcome     string              `json:"outcome"`
	Answers     map[string][]string `json:"answers,omitempty"`
	Annotations map[string]grokNote `json:"annotations,omitempty"`
}

func grokQuestions(params gjson.Result) (question.Exchange, error) {
	interview := question.Interview(params.Get("questions"))
	title := field.Excerpt(params.Get("questions.0.question"), question.MaxPrompt)

	respond := func(outcome model.Outcome) any {
		word := question.OutcomeWord(outcome, "accepted", "cancelled", "cancelled")
		response := grokAnswers{word, map[string][]string{}, map[string]grokNote{}}
		for _, input := range interview.Fields {
			for _, answer := range outcome.Values[input.Key] {
				if _, offered := model.FindOption(input.Options, answer); !offered {
					response.Annotations[input.Prompt], answer = grokNote{answer}, "Other"
				}
				response.Answers[input.Prompt] = append(response.Answers[input.Prompt], answer)
			}
		}
		return response
	}
	return question.Exchange{Action: model.Action{Title: title, Question: interview}, Respond: respond}, nil
}

func grokPlan(params gjson.Result) (question.Exchange, error) {
	respond := func(outcome model.Outcome) any {
		return question.PlanOutcome{
			Outcome:  question.OutcomeWord(outcome, "approved", "cancelled", "cancelled"),
			Feedback: question.OutcomeWord(outcome, "", outcome.Reason, ""),
		}
	}
	return question.Exchange{Action: question.Plan(params.Get("planContent")), Respond: respond}, nil
}
