package workflow

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"
)

// The library checks a reply by recursion, with no limit of its own. The last two hold with every $ref written out.
const (
	maxSchemaBytes = 64 << 10
	maxSchemaDepth = 64
	maxSchemaParts = 5000
)

// schemaWalk counts the objects and lists of a schema, and follows its references.
type schemaWalk struct {
	root  gjson.Result
	parts int
}

// checkSchemaSize refuses a schema with which the check of a reply could take very long, or never end.
func checkSchemaSize(text json.RawMessage) error {
	if len(text) > maxSchemaBytes {
		return fmt.Errorf("it is longer than %d KiB", maxSchemaBytes>>10)
	}
	w := schemaWalk{root: gjson.ParseBytes(text)}
	return w.visit(w.root, 1)
}

func (w *schemaWalk) visit(value gjson.Result, depth int) error {
	if value.Type != gjson.JSON {
		return nil
	}
	w.parts++
	switch {
	case depth > maxSchemaDepth:
		return fmt.Errorf("it refers to itself, or is nested more than %d deep; write out the levels that you need", maxSchemaDepth)
	case w.parts > maxSchemaParts:
		return fmt.Errorf("with its references written out, it has more than %d parts", maxSchemaParts)
	}

	for key, part := range value.ForEach {
		switch {
		case part.Type != gjson.String:
		case key.Str == "$dynamicRef", key.Str == "$id" && depth > 1:
			return errors.New("$dynamicRef, and an $id below the top, are not supported")
		case key.Str == "$ref":
			reference := part.Str
			if part = w.referredTo(reference); !part.Exists() {
				return fmt.Errorf(`it has no part %.100q; a $ref is written as "#/$defs/NAME"`, reference)
			}
		}
		if err := w.visit(part, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// referredTo follows a JSON pointer within the schema. Any other reference leads to nothing.
func (w *schemaWalk) referredTo(reference string) gjson.Result {
	pointer, err := url.PathUnescape(reference)
	steps := strings.Split(pointer, "/")
	if err != nil || steps[0] != "#" {
		return gjson.Result{}
	}

	at, unescape := w.root, strings.NewReplacer("~1", "/", "~0", "~")
	for _, step := range steps[1:] {
		at = at.Get(gjson.Escape(unescape.Replace(step)))
	}
	return at
}
