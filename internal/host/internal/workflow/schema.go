package workflow

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

const (
	answerInJSON = "End with a message that holds only JSON, which must fit this JSON Schema:\n"
	// maxTries bounds the places in a reply at which JSON is looked for.
	maxTries = 200
)

// parseSchema loads nothing that a schema refers to.
func parseSchema(text json.RawMessage) (*jsonschema.Resolved, error) {
	if err := checkSchemaSize(text); err != nil {
		return nil, err
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(text, &schema); err != nil {
		return nil, err
	}

	asRead, err := json.Marshal(schema) // the library takes a keyword in any letter case
	if err == nil {
		err = checkSchemaSize(asRead)
	}
	if err != nil {
		return nil, err
	}
	return schema.Resolve(nil)
}

// valueIn returns the last JSON in a reply, if it fits a schema. Models put words or a code fence around it.
func valueIn(reply string, schemaText json.RawMessage) (json.RawMessage, error) {
	schema, err := parseSchema(schemaText)
	if err != nil {
		return nil, err
	}
	var fitting json.RawMessage
	failure := errors.New("it holds no JSON")
	for _, candidate := range jsonIn(reply) {
		var value any
		if err = json.Unmarshal(candidate, &value); err == nil {
			err = schema.Validate(value)
		}
		if err == nil {
			fitting = candidate
		} else {
			failure = err
		}
	}
	if fitting == nil {
		return nil, failure
	}
	return fitting, nil
}

// jsonIn lists the whole of a text if that is JSON, and else the objects and arrays in it.
func jsonIn(text string) (values []json.RawMessage) {
	if bare := strings.TrimSpace(strings.TrimPrefix(strings.Trim(text, "`"), "json")); json.Valid([]byte(bare)) {
		return []json.RawMessage{json.RawMessage(bare)}
	}
	for range maxTries {
		start := strings.IndexAny(text, "{[")
		if start < 0 {
			break
		}
		var value json.RawMessage
		if json.NewDecoder(strings.NewReader(text[start:])).Decode(&value) == nil {
			values = append(values, value)
		}
		text = text[start+max(len(value), 1):]
	}
	return values
}
