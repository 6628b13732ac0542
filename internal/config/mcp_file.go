package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/go-envparse"

	"acpbot/internal/model"
	"acpbot/internal/sys/jsonc"
)

// A person must be able to read the whole of a repo's file on a card.
const (
	maxMCPFileSize = 64 << 10
	maxMCPServers  = 32
)

// MCPFile is a repo's list of MCP servers, in the shape that most agents and editors use.
type MCPFile struct {
	// Text is what Entries were parsed from, with LF line endings.
	Text    string
	Entries []MCPEntry
}

// serverTable holds servers by name, or the top level of a file.
type serverTable map[string]json.RawMessage

// ReadMCPFile reads a repo's file once, so that what is shown is what was parsed.
func ReadMCPFile(path string) (file MCPFile, err error) {
	file.Text, err = readMCPText(path)
	if err != nil || strings.TrimSpace(file.Text) == "" {
		return file, err
	}

	plain, err := jsonc.Standardize(file.Text)
	if err != nil {
		return file, syntaxMistake(path, file.Text, err)
	}

	servers, err := findServers(plain)
	if err != nil {
		return file, model.Errorf(model.CodeConfig,
			`%s: expected a table of servers, under "mcpServers" or "servers" or by itself`, path).
			Fix(`write {"mcpServers": {"NAME": {"command": "program", "args": []}}}`)
	}
	if len(servers) > maxMCPServers {
		return file, model.Errorf(model.CodeConfig, "%s has more than %d servers, the limit", path, maxMCPServers).
			Fix("remove some")
	}

	for _, name := range slices.Sorted(maps.Keys(servers)) {
		if entry, on := parseMCPEntry(name, servers[name]); on {
			if entry.Mistake != nil {
				entry.Mistake = fmt.Errorf("%s: server %q: %w", path, model.Head(name, 100), entry.Mistake)
			}
			file.Entries = append(file.Entries, entry)
		}
	}
	return file, nil
}

// findServers joins both tables, which a file for several clients may have. With neither, the servers are at the top.
func findServers(plain []byte) (serverTable, error) {
	var tables struct {
		MCPServers serverTable `json:"mcpServers"`
		Servers    serverTable `json:"servers"`
	}
	err := json.Unmarshal(plain, &tables)
	if err != nil {
		return nil, err
	}

	servers := serverTable{}
	if tables.MCPServers != nil || tables.Servers != nil {
		maps.Copy(servers, tables.Servers)
		maps.Copy(servers, tables.MCPServers)
		return servers, nil
	}

	err = json.Unmarshal(plain, &servers)
	if command := servers["command"]; err == nil && len(command) > 0 && command[0] == '"' {
		return nil, errNoName
	}
	// What is not an object, such as "$schema" or "inputs", is no server.
	maps.DeleteFunc(servers, func(_ string, value json.RawMessage) bool { return value[0] != '{' })
	return servers, err
}

var errNoName = errors.New("a server without a name")

func syntaxMistake(path, text string, err error) error {
	line, column := 1, 1
	place, cause, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ": ")
	cause = cmp.Or(cause, place)                                   // a file past the limit has no place
	_, _ = fmt.Sscanf(place, "line %d, column %d", &line, &column) // hujson gives the place only in words
	lines := strings.SplitAfter(text, "\n")
	start := len(strings.Join(lines[:min(line-1, len(lines))], ""))
	offset := min(start+column-1, len(text))
	if stray, ok := strayCharacter(text, offset); ok {
		cause = stray
	}
	return model.Errorf(model.CodeConfig, "%s:%d:%d: %s",
		path, line, utf8.RuneCountInString(text[start:offset])+1, model.Head(cause, 200)).
		Fix("write JSON: straight double quotes, a comma between items, and no code fences")
}

// ReadEnvFile reads NAME=value lines. Its errors quote nothing of them.
func ReadEnvFile(path string) (map[string]string, error) {
	text, err := readMCPText(path)
	if err != nil {
		return nil, err
	}
	variables, err := envparse.Parse(strings.NewReader(text))
	if mistake, ok := errors.AsType[*envparse.ParseError](err); ok {
		return nil, model.Errorf(model.CodeConfig, "%s:%d: expected NAME=value", path, mistake.Line).
			Fix("write one variable to a line, and close its quotes")
	}
	return variables, err
}

func readMCPText(path string) (string, error) {
	f, err := openPlain(path)
	if err != nil {
		return "", model.Errorf(model.CodeConfig, "%v", err).Fix("make it a file that you can read, or remove it")
	}
	defer f.Close()

	text, err := decode(f, maxMCPFileSize)
	switch {
	case err != nil:
		return "", model.Errorf(model.CodeConfig, "%v", err)
	case len(text) > maxMCPFileSize:
		return "", model.Errorf(model.CodeConfig,
			"%s is larger than 64 KiB, the limit for a file that defines MCP servers", path).Fix("shorten it")
	case !utf8.Valid(text) || slices.Contains(text, 0):
		return "", model.Errorf(model.CodeConfig, "%s is not UTF-8", path).Fix("save it as UTF-8")
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n"), nil
}
