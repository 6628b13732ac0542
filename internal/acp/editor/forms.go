package editor

import (
	"cmp"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"acpbot/internal/acp/field"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

// ownWords follows a field's key in that of the property for an answer which is none of its options.
const ownWords = " (other)"

type formRequest struct {
	SessionID sdk.SessionId `json:"sessionId"`
	Mode      string        `json:"mode"`
	Message   string        `json:"message"`
	Schema    formSchema    `json:"requestedSchema"`
}

type formSchema struct {
	Type       string              `json:"type"`
	Properties map[string]property `json:"properties"`
	Required   []string            `json:"required,omitempty"`
}

type property struct {
	Type  string       `json:"type"`
	Title string       `json:"title"`
	OneOf []formChoice `json:"oneOf,omitempty"`
	Items *formItems   `json:"items,omitempty"`
}

type formItems struct {
	AnyOf []formChoice `json:"anyOf"`
}

type formChoice struct {
	Const       string `json:"const"`
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
}

// formFor asks a card's fields. The host applies their bounds and defaults, which their prompts state.
func formFor(session sdk.SessionId, card view.Card) question {
	schema := formSchema{Type: "object", Properties: map[string]property{}}
	for _, input := range card.Fields {
		schema.Properties[input.Key] = propertyOf(input)
		if input.FreeText && len(input.Options) > 0 {
			schema.Properties[input.Key+ownWords] = property{Type: "string", Title: "Or, in your own words"}
		} else if input.Required {
			schema.Required = append(schema.Required, input.Key)
		}
	}

	read := func(result gjson.Result) (model.Answer, bool) {
		if action := result.Get("action").Str; action != "accept" {
			return model.Answer{}, action == "decline"
		}
		return model.Answer{Allow: true, Values: valuesOf(card.Fields, result.Get("content").Map())}, true
	}
	request := formRequest{SessionID: session, Mode: "form", Message: cmp.Or(card.Title, card.Agent+" "+card.Wish), Schema: schema}
	return question{sdk.ClientMethodElicitationCreate, request, read}
}

func propertyOf(input model.Field) property {
	var choices []formChoice
	for _, option := range input.Options {
		choices = append(choices, formChoice{option.Value, option.Label, option.Description})
	}

	switch {
	case input.Type == model.FieldMany && len(choices) > 0:
		return property{Type: "array", Title: input.Prompt, Items: &formItems{choices}}
	case input.Type == model.FieldNumber, input.Type == model.FieldInteger, input.Type == model.FieldBoolean:
		return property{Type: string(input.Type), Title: input.Prompt}
	}
	return property{Type: "string", Title: input.Prompt, OneOf: choices}
}

func valuesOf(fields []model.Field, content map[string]gjson.Result) model.Values {
	values := model.Values{}
	for _, input := range fields {
		chosen := field.Strings(content[input.Key])
		if own := content[input.Key+ownWords].Str; own != "" && input.Type == model.FieldMany {
			chosen = append(chosen, own)
		} else if own != "" {
			chosen = []string{own}
		}
		if cmp.Or(chosen...) != "" {
			values[input.Key] = chosen
		}
	}
	return values
}
