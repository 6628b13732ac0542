package question

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"acpbot/internal/acp/field"
	"acpbot/internal/model"
)

type elicitationResponse struct {
	Action  string                     `json:"action"`
	Content map[string]json.RawMessage `json:"content,omitzero"`
}

// Elicitation reads ACP's own request for a form or a visit to a URL.
func Elicitation(params gjson.Result) (Exchange, error) {
	if mode := params.Get("mode").Str; mode != "form" && mode != "url" && mode != "" {
		return Exchange{}, model.Errorf(model.CodeUsage, "the mode %q is not supported", model.Head(mode, field.MaxLabel))
	}

	question := &model.Question{URL: params.Get("url").Str}
	required := field.Strings(params.Get("requestedSchema.required"))
	params.Get("requestedSchema.properties").ForEach(func(key, property gjson.Result) bool {
		input := schemaField(key.Str, property)
		addLimits(&input, property)
		input.Required = slices.Contains(required, key.Str) && len(input.Default) == 0
		question.Fields = append(question.Fields, input)
		return len(question.Fields) < field.MaxItems
	})

	action := model.Action{Title: field.Excerpt(params.Get("message"), MaxPrompt), Question: question}
	respond := func(outcome model.Outcome) any {
		response := elicitationResponse{Action: OutcomeWord(outcome, "accept", "decline", "cancel")}
		if outcome.State == model.Allowed && question.URL == "" {
			response.Content = formContent(question.Fields, outcome.Values)
		}
		return response
	}
	return Exchange{action, respond}, nil
}

func schemaField(key string, property gjson.Result) model.Field {
	input := model.Field{Key: key, Type: model.FieldText, Prompt: cmp.Or(property.Get("title").Str, key)}
	if description := property.Get("description").Str; description != "" {
		input.Prompt += ": " + description
	}
	input.Prompt = model.Head(input.Prompt, MaxPrompt)

	switch kind := property.Get("type").Str; kind {
	case "number", "integer", "boolean":
		input.Type = model.FieldType(kind)
	case "array":
		input.Type, input.Options = model.FieldMany, schemaOptions(property.Get("items"))
		input.FreeText = len(input.Options) == 0
	default:
		input.Options = schemaOptions(property)
		if len(input.Options) > 0 {
			input.Type = model.FieldOne
		}
	}
	return input
}

// boundKeys names the keywords for the least and the most, by a field's type.
var boundKeys = map[model.FieldType][2]string{
	model.FieldText: {"minLength", "maxLength"}, model.FieldMany: {"minItems", "maxItems"},
	model.FieldNumber: {"minimum", "maximum"}, model.FieldInteger: {"minimum", "maximum"},
}

// addLimits gives a field its bounds and its default, and says both in its prompt, which every surface shows.
func addLimits(input *model.Field, property gjson.Result) {
	bound := func(key string) *float64 {
		if value := property.Get(key); value.Type == gjson.Number && !math.IsInf(value.Num, 0) {
			return new(value.Num)
		}
		return nil
	}
	if keys, bounded := boundKeys[input.Type]; bounded {
		input.Min, input.Max = bound(keys[0]), bound(keys[1])
	}
	if pattern := property.Get("pattern").Str; input.Type == model.FieldText && len(pattern) <= MaxPrompt {
		input.Pattern = pattern
	}

	remarks := input.Bounds()
	given := field.Strings(property.Get("default"))
	if values, err := input.Accept(given); err == nil && strings.Join(values, "") != "" { // one that the field would refuse is none
		input.Default = values
		remarks = model.JoinClauses(remarks, "default: "+model.Head(strings.Join(values, ", "), MaxPrompt))
	}
	if remarks != "" {
		input.Prompt += " [" + remarks + "]"
	}
}

func schemaOptions(schema gjson.Result) []model.Option {
	var options []model.Option
	for _, value := range field.List(schema.Get("enum")) {
		options = append(options, model.Option{Value: value.String(), Label: value.String()})
	}
	for _, choice := range append(field.List(schema.Get("oneOf")), field.List(schema.Get("anyOf"))...) {
		value := choice.Get("const").String()
		options = append(options, model.Option{
			Value: value, Label: cmp.Or(choice.Get("title").Str, value), Description: choice.Get("description").Str,
		})
	}
	return options
}

// formContent gives each answer the JSON type of its field.
func formContent(fields []model.Field, values model.Values) map[string]json.RawMessage {
	content := map[string]json.RawMessage{}
	for _, input := range fields {
		answers := values[input.Key]
		if len(answers) == 0 {
			continue
		}
		switch input.Type {
		case model.FieldMany:
			content[input.Key], _ = json.Marshal(answers)
		case model.FieldText, model.FieldOne:
			content[input.Key], _ = json.Marshal(answers[0])
		default: // the engine has already put these in JSON's own form
			content[input.Key] = json.RawMessage(answers[0])
		}
	}
	return content
}
