// Package registry reads the ACP registry, which lists agents and where to get them, and installs an agent from it.
// Nothing that the registry says is trusted as a path or as an installer's option.
package registry

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"acpbot/internal/acp/profile"
	"acpbot/internal/model"
)

const (
	publicURL    = "https://cdn.agentclientprotocol.com/registry/v1/latest/registry.json"
	maxIndex     = 8 << 20
	indexTimeout = 30 * time.Second
)

// Index is the registry's list of agents.
type Index []Entry

// Entry is one agent.
type Entry struct {
	ID           string `json:"id"`
	Name         string `json:"name"`
	Version      string `json:"version"`
	Description  string `json:"description"`
	Distribution struct {
		NPM    *target           `json:"npx"`
		Python *target           `json:"uvx"`
		Binary map[string]target `json:"binary"`
	} `json:"distribution"`
}

// target is one way to get an agent: a package, or else an archive.
type target struct {
	Package string            `json:"package"`
	Archive string            `json:"archive"`
	SHA256  string            `json:"sha256"`
	Program string            `json:"cmd"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
}

// Fetch reads the registry at an address, or the public one if that is empty.
func Fetch(ctx context.Context, address string) (Index, error) {
	address = cmp.Or(strings.TrimSpace(address), publicURL)
	var text bytes.Buffer
	source := download{what: "the registry", address: address, limit: maxIndex, timeout: indexTimeout}
	if err := source.copyTo(ctx, &text); err != nil {
		return nil, err
	}

	var document struct {
		Agents []json.RawMessage `json:"agents"`
	}
	err := json.Unmarshal(bytes.TrimPrefix(text.Bytes(), []byte("\ufeff")), &document)
	if err != nil || document.Agents == nil {
		return nil, model.Errorf(model.CodeFailed, "%s did not answer with a list of agents", address).
			Fix("check the address, and whether your network wants you to sign in")
	}

	var index Index
	for _, raw := range document.Agents {
		var entry Entry
		if json.Unmarshal(raw, &entry) == nil && entry.ID != "" { // one entry of a later format must not hide the rest
			index = append(index, entry)
		}
	}
	slices.SortStableFunc(index, func(a, b Entry) int { return strings.Compare(a.ID, b.ID) })
	return index, nil
}

// Search returns the entries that have every word in their id, name or description, in any letter case.
func (index Index) Search(query string) Index {
	words := strings.Fields(strings.ToLower(query))
	return slices.DeleteFunc(slices.Clone(index), func(entry Entry) bool {
		text := strings.ToLower(entry.ID + " " + entry.Name + " " + entry.Description)
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	})
}

// Find returns the entry with an id, in any letter case.
func (index Index) Find(id string) (Entry, error) {
	var ids []string
	for _, entry := range index {
		if strings.EqualFold(entry.ID, strings.TrimSpace(id)) {
			return entry, nil
		}
		ids = append(ids, entry.ID)
	}
	return Entry{}, model.Errorf(model.CodeNotFound, "the registry has no agent %q", id).Fix("%s", model.Suggest(id, ids))
}

// BuiltIn returns the name under which acpbot already has a tested profile for this agent, or "".
func (e Entry) BuiltIn() string {
	for known := range profile.All() {
		name, _ := splitNPM(known.Package)
		listed := ""
		if e.Distribution.NPM != nil {
			listed, _ = splitNPM(e.Distribution.NPM.Package)
		}
		if name != "" && (known.Name == e.ID || name == listed) {
			return known.Name
		}
	}
	return ""
}
