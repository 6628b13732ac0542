package config

import (
	"maps"
	"net"
	"net/netip"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/http/httpguts"

	"acpbot/internal/model"
)

// MCPServer defines a local MCP server by its Command, or a remote one by its URL.
// Its texts may hold ${VARIABLES}, which are filled in when it is used.
type MCPServer struct {
	Command []string          `toml:"command" json:"command,omitempty"`
	Env     map[string]string `toml:"env" json:"env,omitempty"`
	// Cwd is where a local server runs. It may be relative to the folder that it would otherwise run in.
	Cwd       string             `toml:"cwd" json:"cwd,omitempty"`
	URL       string             `toml:"url" json:"url,omitempty"`
	Transport model.MCPTransport `toml:"transport" json:"transport,omitempty"`
	Headers   map[string]string  `toml:"headers" json:"headers,omitempty"`
	// ClientID names a preset OAuth client; without one, acpbot registers itself.
	ClientID     string   `toml:"client_id" json:"client_id,omitempty"`
	ClientSecret string   `toml:"client_secret" json:"client_secret,omitempty"`
	Scopes       []string `toml:"scopes" json:"scopes,omitempty"`
	// CallbackBase and ClientMetadataURL replace those under [oauth].
	CallbackBase      string `toml:"callback_base" json:"callback_base,omitempty"`
	ClientMetadataURL string `toml:"client_metadata_url" json:"client_metadata_url,omitempty"`
}

// OAuth says where a browser comes back to after a login, and how acpbot names itself.
type OAuth struct {
	CallbackBase string `toml:"callback_base"`
	// Listen is the address that a CallbackBase other than loopback is forwarded to.
	Listen string `toml:"listen"`
	// ClientMetadataURL is where the user publishes a client ID metadata document.
	ClientMetadataURL string `toml:"client_metadata_url"`
}

// MCPLogins is the folder for the tokens of MCP servers.
func (p Paths) MCPLogins() string { return filepath.Join(p.State, "mcp-logins") }

// FindMCP is FindAgent for a list of MCP servers.
func FindMCP(typed string, names []string) (string, error) { return find("MCP server", typed, names) }

// MCPKey is the same for any two names that an agent could confuse: agents change
// the case and punctuation of a server's name when they make its tools' names.
func MCPKey(name string) string {
	return strings.NewReplacer("-", "", "_", "", ".", "", "0", "o").Replace(strings.ToLower(name))
}

// CheckMCPName fails for a name that agents would refuse, or could take for that of acpbot's own server.
func CheckMCPName(name string) error {
	odd := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	}
	switch {
	case name == "" || len(name) > 64 || strings.ContainsFunc(name, odd) || MCPKey(name[:1]) == "" ||
		strings.Contains(name, "__"):
		return model.Errorf(model.CodeConfig, "%q cannot be an MCP server's name", model.Head(name, 100)).
			Fix("use up to 64 ASCII letters, digits, dots, dashes and single underscores, starting with a letter or digit")
	case strings.Contains(MCPKey(name), "acpbot"):
		return model.Errorf(model.CodeConfig, "an agent could take %q for acpbot's own server", name).
			Fix(`choose a name without "acpbot" in it`)
	}
	return nil
}

// Check settles the transport, and returns the first mistake with its key. It quotes no value, as any may be a secret.
func (s *MCPServer) Check() (key string, err error) {
	mistake := func(key, message, fix string) (string, error) {
		return key, model.Errorf(model.CodeConfig, "%s", message).Fix("%s", fix)
	}
	local := len(s.Command) > 0
	switch strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(string(s.Transport))) {
	case "":
		path, _, _ := strings.Cut(s.URL, "?")
		switch {
		case local:
			s.Transport = model.MCPStdio
		case strings.HasSuffix(path, "/sse"):
			s.Transport = model.MCPSSE
		default:
			s.Transport = model.MCPHTTP
		}
	case "stdio":
		s.Transport = model.MCPStdio
	case "http", "streamablehttp":
		s.Transport = model.MCPHTTP
	case "sse":
		s.Transport = model.MCPSSE
	default:
		return mistake("transport", "unknown transport", "choose from: stdio, http, sse")
	}

	s.URL = strings.TrimSpace(s.URL)
	switch {
	case local == (s.URL != "") || local && s.Command[0] == "":
		return mistake("command", "an MCP server needs either a command or a url",
			"give a command for a local server, or a url for a remote one")
	case local != (s.Transport == model.MCPStdio):
		return mistake("transport", "the transport does not fit", "use stdio with a command, and http or sse with a url")
	case local && (len(s.Headers)+len(s.Scopes) > 0 || s.ClientID+s.ClientSecret+s.CallbackBase+s.ClientMetadataURL != ""):
		return mistake("command", "headers and OAuth settings are only for a server with a url",
			"hand a local server its credentials in env")
	case !local && len(s.Env) > 0:
		return mistake("env", "env is only for a server with a command", "hand a remote server its credentials in headers")
	case !local && s.Cwd != "":
		return mistake("cwd", "cwd is only for a server with a command", "remove it")
	case !local && !strings.Contains(s.URL, "${") && !isWebAddress(s.URL):
		return mistake("url", "the url is not an HTTP address", "write it in full, such as https://mcp.example.com/mcp")
	case s.ClientSecret != "" && s.ClientID == "":
		return mistake("client_secret", "a client secret needs its client id", "add the client id")
	}

	for name, value := range s.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return mistake("headers", "a header is not valid in HTTP",
				"use a name without spaces or colons, and a value on one line")
		}
	}

	for name := range s.Env {
		if name == "" || strings.ContainsAny(name, "= \x00") {
			return mistake("env", "a variable's name is not valid", "use a name without spaces or =")
		}
	}

	if err := checkClientMetadataURL(s.ClientMetadataURL); err != nil {
		return "client_metadata_url", err
	}
	return "callback_base", checkCallbackBase(s.CallbackBase)
}

func checkClientMetadataURL(address string) error {
	u, err := url.Parse(address)
	if address == "" || err == nil && u.Scheme == "https" && u.Host != "" && strings.Trim(u.Path, "/") != "" {
		return nil
	}
	return model.Errorf(model.CodeConfig, "a client's metadata document needs an https address with a path").
		Fix(`write it like "https://example.com/acpbot-client.json"`)
}

func isWebAddress(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

// IsLoopback reports whether a URL's host name stands for this machine.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

func checkCallbackBase(base string) error {
	if base == "" || isWebAddress(base) && !strings.ContainsAny(base, "?#") {
		return nil
	}
	return model.Errorf(model.CodeConfig, "the callback base is not an HTTP address without a query").
		Fix(`write it like "http://localhost:8976" or "https://bot.example.com"`)
}

func (c *Config) validateMCP(doc document) error {
	taken := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(c.MCP)) {
		server := c.MCP[name]
		if err := CheckMCPName(name); err != nil {
			return doc.at(err, "mcp", name)
		}
		if other := taken[MCPKey(name)]; other != "" {
			problem := model.Errorf(model.CodeConfig, "an agent could confuse this name with %q", other).Fix("rename one of them")
			return doc.at(problem, "mcp", name)
		}
		if key, err := server.Check(); err != nil {
			return doc.at(err, "mcp", name, key)
		}
		c.MCP[name], taken[MCPKey(name)] = server, name
	}

	if len(c.MCP) == 0 {
		c.MCP = nil
	}
	if err := checkCallbackBase(c.OAuth.CallbackBase); err != nil {
		return doc.at(err, "oauth", "callback_base")
	}
	if err := checkClientMetadataURL(c.OAuth.ClientMetadataURL); err != nil {
		return doc.at(err, "oauth", "client_metadata_url")
	}

	if _, _, err := net.SplitHostPort(c.OAuth.Listen); c.OAuth.Listen != "" && (err != nil || c.OAuth.CallbackBase == "") {
		problem := model.Errorf(model.CodeConfig, "listen needs an address with a port, and a callback_base that leads to it").
			Fix(`write listen = "127.0.0.1:8976" and callback_base = "https://bot.example.com"`)
		return doc.at(problem, "oauth", "listen")
	}
	return nil
}
