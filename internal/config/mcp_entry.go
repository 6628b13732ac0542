package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"acpbot/internal/model"
)

// MCPEntry is one server of an MCPFile. A Mistake in it spoils no other.
type MCPEntry struct {
	Name string
	MCPServer
	// EnvFile names a file with more variables for a local server.
	EnvFile string
	Mistake error
	// Ignored lists the keys that acpbot does not act on.
	Ignored []string
	// Extended is set if it relies on more than the keys that all clients share.
	Extended bool
}

// jsonServer has the keys of Claude Code, VS Code, Cursor, Gemini, Copilot and Windsurf.
type jsonServer struct {
	Type      string            `json:"type"`
	Transport string            `json:"transport"`
	Command   string            `json:"command"`
	Args      []scalar          `json:"args"`
	Env       map[string]scalar `json:"env"`
	EnvFile   string            `json:"envFile"`
	Cwd       string            `json:"cwd"`
	URL       string            `json:"url"`
	HTTPURL   string            `json:"httpUrl"`
	ServerURL string            `json:"serverUrl"`
	Headers   map[string]scalar `json:"headers"`
	Disabled  bool              `json:"disabled"`
	Enabled   *bool             `json:"enabled"`
	OAuth     struct {
		ClientID          string `json:"clientId"`
		ClientSecret      string `json:"clientSecret"`
		ClientMetadataURL string `json:"clientMetadataUrl"`
		CallbackPort      uint16 `json:"callbackPort"`
		Scopes            scopes `json:"scopes"`
	} `json:"oauth"`
	Auth cursorAuth `json:"auth"`
}

// cursorAuth is Cursor's way to preset an OAuth client. Other clients put a word there, which says nothing to acpbot.
type cursorAuth struct {
	ClientID     string `json:"CLIENT_ID"`
	ClientSecret string `json:"CLIENT_SECRET"`
	Scopes       scopes `json:"scopes"`
}

func (a *cursorAuth) UnmarshalJSON(text []byte) error {
	type plain cursorAuth
	if text[0] != '{' {
		return nil
	}
	return json.Unmarshal(text, (*plain)(a))
}

// scalar is a string, or a number or boolean that was written without its quotes.
type scalar string

func (s *scalar) UnmarshalJSON(text []byte) error {
	if strings.ContainsRune(`"[{n`, rune(text[0])) {
		return json.Unmarshal(text, (*string)(s))
	}
	*s = scalar(text)
	return nil
}

// scopes is a list, or one string with spaces.
type scopes []string

func (s *scopes) UnmarshalJSON(text []byte) error {
	var joined string
	if json.Unmarshal(text, &joined) == nil {
		*s = strings.Fields(joined)
		return nil
	}
	return json.Unmarshal(text, (*[]string)(s))
}

func parseMCPEntry(name string, text json.RawMessage) (entry MCPEntry, on bool) {
	var s jsonServer
	var keys map[string]json.RawMessage
	err := cmp.Or(json.Unmarshal(text, &keys), json.Unmarshal(text, &s))
	on = !s.Disabled && (s.Enabled == nil || *s.Enabled)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		mistake := model.Errorf(model.CodeConfig, "%s cannot be a JSON %s", cmp.Or(wrong.Field, "it"), wrong.Value).
			Fix(`write it like {"command": "program", "args": ["a"], "env": {"A": "b"}} or {"url": "https://…", "headers": {"A": "b"}}`)
		return MCPEntry{Name: name, Mistake: mistake}, on
	}

	entry = s.entry(name)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		_, known := reflect.TypeFor[jsonServer]().FieldByNameFunc(func(field string) bool {
			return strings.EqualFold(field, key)
		})
		onlyForLocal := slices.Contains([]string{"cwd", "envfile"}, strings.ToLower(key))
		if !known || onlyForLocal && entry.Command == nil || strings.EqualFold(key, "auth") && s.Auth.ClientID == "" {
			entry.Ignored = append(entry.Ignored, key)
		}
	}

	_, err = entry.Check()
	entry.Mistake = cmp.Or(CheckMCPName(name), err)
	return entry, on
}

func (s *jsonServer) entry(name string) MCPEntry {
	entry := MCPEntry{Name: name, MCPServer: MCPServer{
		Transport: model.MCPTransport(cmp.Or(s.Type, s.Transport)), Env: texts(s.Env),
		URL: cmp.Or(s.HTTPURL, s.URL, s.ServerURL), Headers: texts(s.Headers),
		ClientID:          s.OAuth.ClientID,
		ClientSecret:      s.OAuth.ClientSecret,
		Scopes:            s.OAuth.Scopes,
		ClientMetadataURL: s.OAuth.ClientMetadataURL,
	}}
	if program := strings.TrimSpace(s.Command); program != "" {
		entry.Command, entry.Cwd, entry.EnvFile = []string{program}, strings.TrimSpace(s.Cwd), strings.TrimSpace(s.EnvFile)
		for _, arg := range s.Args {
			entry.Command = append(entry.Command, string(arg))
		}
	}

	if s.OAuth.CallbackPort != 0 {
		entry.CallbackBase = fmt.Sprintf("http://localhost:%d", s.OAuth.CallbackPort)
	}
	if s.Auth.ClientID != "" {
		entry.ClientID, entry.ClientSecret, entry.Scopes = s.Auth.ClientID, s.Auth.ClientSecret, s.Auth.Scopes
	}

	entry.Extended = entry.Cwd+entry.EnvFile+s.HTTPURL+s.ServerURL+s.Auth.ClientID+entry.ClientMetadataURL != ""
	switch kind := strings.ToLower(string(entry.Transport)); {
	case kind == "local":
		entry.Transport, entry.Extended = model.MCPStdio, true
	case kind == "remote": // the URL tells which
		entry.Transport, entry.Extended = "", true
	case kind == "" && s.HTTPURL != "":
		entry.Transport = model.MCPHTTP
	}
	return entry
}

func texts(values map[string]scalar) map[string]string {
	plain := map[string]string{}
	for name, value := range values {
		plain[name] = string(value)
	}
	return plain
}
