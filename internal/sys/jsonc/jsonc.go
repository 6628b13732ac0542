// Package jsonc reads JSON as agents' settings files have it: with comments and trailing commas.
package jsonc

import (
	"fmt"
	"strings"

	"github.com/tailscale/hujson"

	"acpbot/internal/sys/workspace"
)

// maxBrackets bounds the parser's recursion, which has no limit of its own.
const maxBrackets = 50_000

// Standardize returns plain JSON.
func Standardize(text string) ([]byte, error) {
	if strings.Count(text, "[")+strings.Count(text, "{") > maxBrackets {
		return nil, fmt.Errorf("it has more than %d brackets", maxBrackets)
	}
	return hujson.Standardize([]byte(text + "\n")) // which ends a last comment
}

// ReadFile returns a file as plain JSON. One that is missing or empty gives nothing, and no error.
func ReadFile(path string) ([]byte, error) {
	if !workspace.Exists(path) {
		return nil, nil
	}
	text, err := workspace.ReadText(path, 1, -1)
	text = strings.TrimPrefix(text, "\ufeff")
	if err != nil || strings.TrimSpace(text) == "" {
		return nil, err
	}
	return Standardize(text)
}
