package model

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Question is something only a person can answer. With no fields it is a plain yes or no.
type Question struct {
	Fields []Field `json:"fields,omitempty"`
	// URL is a page that the agent wants the person to open. acpbot never fetches it.
	URL string `json:"url,omitempty"`
}

// FieldType is the kind of value that a Field takes.
type FieldType string

// The field types.
const (
	FieldText    FieldType = "text"
	FieldNumber  FieldType = "number"
	FieldInteger FieldType = "integer"
	FieldBoolean FieldType = "boolean"
	FieldOne     FieldType = "one"
	FieldMany    FieldType = "many"
)

// Field is one part of a Question.
type Field struct {
	Key      string    `json:"key"`
	Prompt   string    `json:"prompt"`
	Type     FieldType `json:"type"`
	Options  []Option  `json:"options,omitempty"`
	Required bool      `json:"required,omitempty"`
	// FreeText lets the answer be something other than the options.
	FreeText bool `json:"free_text,omitempty"`
	// Default is the answer if none is given.
	Default []string `json:"default,omitempty"`
	// Min and Max bound a number, the length of a text, or the count of options that are chosen.
	Min *float64 `json:"min,omitempty"`
	Max *float64 `json:"max,omitempty"`
	// Pattern is a regular expression that a text must match.
	Pattern string `json:"pattern,omitempty"`
}

// Option is one choice of a Field or a Setting.
type Option struct {
	Value       string `json:"value"`
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
}

// Values holds the answers to a Question by field key.
type Values map[string][]string

// Accept checks answers as a person typed them and returns them in the form the agent expects.
func (q Question) Accept(typed Values) (Values, error) {
	keys := make([]string, len(q.Fields))
	for i, field := range q.Fields {
		keys[i] = field.Key
	}

	for key := range typed {
		if !slices.Contains(keys, key) {
			return nil, Errorf(CodeUsage, "the question has no field %q", key).Fix("%s", Suggest(key, keys))
		}
	}

	accepted := Values{}
	for _, field := range q.Fields {
		values, err := field.Accept(typed[field.Key])
		if err != nil {
			return nil, err
		}
		if len(values) > 0 {
			accepted[field.Key] = values
		}
	}
	return accepted, nil
}

// Accept checks the answers to one field. An option may be given by value, label or number.
func (f Field) Accept(typed []string) ([]string, error) {
	switch {
	case len(typed) == 0 && len(f.Default) > 0:
		return f.Default, nil
	case len(typed) == 0 && f.Required && len(f.Options) == 1 && !f.FreeText:
		return []string{f.Options[0].Value}, nil
	case len(typed) == 0 && f.Required:
		return nil, Errorf(CodeUsage, "%q needs an answer", f.Prompt).Fix("answer it with `acpbot answer ID VALUE`")
	case len(typed) > 1 && f.Type != FieldMany:
		return nil, Errorf(CodeUsage, "%q takes one answer, not %d", f.Prompt, len(typed)).Fix("quote an answer that has spaces")
	}

	var values []string
	for _, text := range typed {
		value, err := f.value(text)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values, f.checkBounds(values)
}

func (f Field) value(text string) (string, error) {
	word := strings.TrimSpace(text)
	switch f.Type {
	case FieldOne, FieldMany:
		return f.option(word)
	case FieldInteger:
		if n, err := strconv.ParseInt(word, 10, 64); err == nil {
			return strconv.FormatInt(n, 10), nil
		}
		return "", Errorf(CodeUsage, "%q takes a whole number, not %q", f.Prompt, text)
	case FieldNumber:
		if n, err := strconv.ParseFloat(word, 64); err == nil && !math.IsInf(n, 0) && !math.IsNaN(n) {
			return strconv.FormatFloat(n, 'f', -1, 64), nil
		}
		return "", Errorf(CodeUsage, "%q takes a number such as 1.5, not %q", f.Prompt, text)
	case FieldBoolean:
		switch strings.ToLower(word) {
		case "y", "yes", "true":
			return "true", nil
		case "n", "no", "false":
			return "false", nil
		}
		return "", Errorf(CodeUsage, "%q takes yes or no, not %q", f.Prompt, text)
	default:
		return text, nil
	}
}

func (f Field) option(word string) (string, error) {
	if option, ok := FindOption(f.Options, word); ok {
		return option.Value, nil
	}
	if n, err := strconv.Atoi(word); err == nil && n >= 1 && n <= len(f.Options) {
		return f.Options[n-1].Value, nil
	}
	if f.FreeText && word != "" {
		return word, nil
	}

	labels := make([]string, len(f.Options))
	for i, option := range f.Options {
		labels[i] = option.Label
	}
	return "", Errorf(CodeUsage, "%q is not an option of %q", word, f.Prompt).Fix("%s", Suggest(word, labels))
}

// FindOption looks an option up by its exact value, or else by value or label in any letter case.
func FindOption(options []Option, word string) (Option, bool) {
	i := slices.IndexFunc(options, func(o Option) bool { return o.Value == word })
	if i < 0 {
		i = slices.IndexFunc(options, func(o Option) bool {
			return strings.EqualFold(o.Label, word) || strings.EqualFold(o.Value, word)
		})
	}
	if i < 0 {
		return Option{}, false
	}
	return options[i], true
}

// Assign sorts words among the fields: KEY=VALUE goes to its field, and bare
// words go to the fields in order, the last of which takes all that remain.
func (q Question) Assign(words []string) (Values, error) {
	if len(q.Fields) == 0 && len(words) > 0 {
		return nil, Errorf(CodeUsage, "this question takes only a yes or a no").Fix("use `acpbot approve` or `acpbot deny`")
	}
	values, next := Values{}, 0
	for _, word := range words {
		key, value, named := strings.Cut(word, "=")
		if !named || !slices.ContainsFunc(q.Fields, func(f Field) bool { return f.Key == key }) {
			key, value = q.Fields[min(next, len(q.Fields)-1)].Key, word
			next++
		}
		values[key] = append(values[key], value)
	}
	return values, nil
}
