package config

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// pairsThatAreSet makes a line of each key and its value in TOML, unless that is empty.
func pairsThatAreSet(pairs [][2]string) (lines []string) {
	for _, pair := range pairs {
		if !slices.Contains([]string{`""`, "[]", "{  }"}, pair[1]) {
			lines = append(lines, pair[0]+" = "+pair[1])
		}
	}
	return lines
}

func tomlList(texts []string) string {
	var items []string
	for _, text := range texts {
		items = append(items, tomlString(text))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func tomlTable(values map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, tomlKey(key)+" = "+tomlString(values[key]))
	}
	return "{ " + strings.Join(pairs, ", ") + " }"
}

func tomlString(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted) // a JSON string is also TOML
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // no string fails
	return strings.TrimSpace(quoted.String())
}

func tomlKey(key string) string {
	if strings.Trim(strings.ToLower(key), "abcdefghijklmnopqrstuvwxyz0123456789_-") == "" {
		return key
	}
	return tomlString(key)
}
