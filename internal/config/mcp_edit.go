package config

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"acpbot/internal/model"
)

// AddMCP appends a server's table, and leaves the rest of the file as it is.
func AddMCP(file, name string, server MCPServer) error {
	return Apply(file, func(cfg *Config, text string) (string, error) {
		err := CheckMCPName(name)
		if err == nil {
			_, err = server.Check()
		}
		if mistake := model.AsError(err); mistake != nil {
			mistake.Code = model.CodeUsage
			return "", mistake
		}

		servers := map[string]MCPServer{name: server}
		for other, kept := range cfg.MCP {
			servers[other] = kept
			if MCPKey(other) == MCPKey(name) {
				return "", model.Errorf(model.CodeConflict, "there is already an MCP server named %q", other).
					Fix("choose another name, or run `acpbot mcp remove %s`", other)
			}
		}
		cfg.MCP = servers
		return withTable(text, "mcp."+tomlKey(name), server.pairs()...), nil
	})
}

// RemoveMCP removes a server's table, and leaves the rest of the file as it is.
func RemoveMCP(file, name string) error {
	return Apply(file, func(cfg *Config, text string) (string, error) {
		delete(cfg.MCP, name)
		if len(cfg.MCP) == 0 {
			cfg.MCP = nil
		}
		return withoutEntry(text, "mcp", name), nil
	})
}

// pairs writes the keys that are set, one to a line.
func (s *MCPServer) pairs() (lines []string) {
	list := func(items []string) string { return "[" + strings.Join(items, ", ") + "]" }
	words := func(texts []string) (quoted []string) {
		for _, text := range texts {
			quoted = append(quoted, tomlString(text))
		}
		return quoted
	}
	table := func(values map[string]string) string {
		var pairs []string
		for _, key := range slices.Sorted(maps.Keys(values)) {
			pairs = append(pairs, tomlKey(key)+" = "+tomlString(values[key]))
		}
		return "{ " + strings.Join(pairs, ", ") + " }"
	}
	for _, pair := range [][2]string{
		{"command", list(words(s.Command))}, {"env", table(s.Env)},
		{"url", tomlString(s.URL)}, {"transport", tomlString(string(s.Transport))},
		{"headers", table(s.Headers)}, {"client_id", tomlString(s.ClientID)}, {"client_secret", tomlString(s.ClientSecret)},
		{"scopes", list(words(s.Scopes))}, {"callback_base", tomlString(s.CallbackBase)},
		{"cwd", tomlString(s.Cwd)}, {"client_metadata_url", tomlString(s.ClientMetadataURL)},
	} {
		if !slices.Contains([]string{`""`, "[]", "{  }"}, pair[1]) {
			lines = append(lines, pair[0]+" = "+pair[1])
		}
	}
	return lines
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
