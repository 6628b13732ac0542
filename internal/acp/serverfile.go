package acp

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"acpbot/internal/model"
	"acpbot/internal/sys/jsonc"
	"acpbot/internal/sys/proc"
)

// serverList is the form in which agents keep their MCP servers. The user's own entries are copied unread.
type serverList struct {
	Servers map[string]json.RawMessage `json:"mcpServers"`
}

type serverEntry struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
}

// ServerFiles is the folder of the files that WriteServerFile makes.
func (c Catalog) ServerFiles() string { return filepath.Join(c.Files, "servers") }

// WriteServerFile gives a launch's servers to an agent whose profile has a ServerFile.
// The caller removes the file when the agent has ended.
func (c Catalog) WriteServerFile(launch *Launch) (path string, err error) {
	given := launch.Profile.ServerFile
	list := serverList{}
	if given.Replaces != nil {
		list, err = readServerList(given.Replaces(launch.Spec.Env))
		if err != nil {
			return "", err
		}
	}
	if list.Servers == nil {
		list.Servers = map[string]json.RawMessage{}
	}
	for _, server := range launch.Servers {
		list.Servers[server.Name] = entryOf(server)
	}

	content, err := json.Marshal(list)
	if err == nil {
		err = os.MkdirAll(c.ServerFiles(), 0o700)
	}
	if err != nil {
		return "", err
	}

	path = filepath.Join(c.ServerFiles(), rand.Text()+".json")
	fill := strings.NewReplacer("{servers}", path).Replace
	for _, arg := range given.Args {
		launch.Spec.Argv = append(launch.Spec.Argv, fill(arg))
	}
	for _, pair := range given.Env {
		launch.Spec.Env = proc.SetEnv(launch.Spec.Env, fill(pair))
	}
	return path, os.WriteFile(path, content, 0o600)
}

func readServerList(file string) (list serverList, err error) {
	plain, err := jsonc.ReadFile(file)
	if err == nil && plain != nil {
		err = json.Unmarshal(plain, &list)
	}
	if err != nil {
		return list, model.Errorf(model.CodeAgent, "cannot read the agent's own MCP servers in %s: %v", file, err).
			Fix("correct that file, or remove it")
	}
	return list, nil
}

func entryOf(server model.StdioServer) json.RawMessage {
	entry := serverEntry{Command: server.Command, Args: append([]string{}, server.Args...), Env: map[string]string{}}
	for _, pair := range server.Env {
		name, value, _ := strings.Cut(pair, "=")
		entry.Env[name] = value
	}
	text, _ := json.Marshal(entry) // strings cannot fail
	return text
}
