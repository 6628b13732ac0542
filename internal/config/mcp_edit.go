package config

import (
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
func (s *MCPServer) pairs() []string {
	return pairsThatAreSet([][2]string{
		{"command", tomlList(s.Command)}, {"env", tomlTable(s.Env)},
		{"url", tomlString(s.URL)}, {"transport", tomlString(string(s.Transport))},
		{"headers", tomlTable(s.Headers)}, {"client_id", tomlString(s.ClientID)}, {"client_secret", tomlString(s.ClientSecret)},
		{"scopes", tomlList(s.Scopes)}, {"callback_base", tomlString(s.CallbackBase)},
		{"cwd", tomlString(s.Cwd)}, {"client_metadata_url", tomlString(s.ClientMetadataURL)},
	})
}
