package model

import "time"

// MCPTransport is how an MCP server is reached.
type MCPTransport string

// The transports. HTTP is MCP's streamable HTTP.
const (
	MCPStdio MCPTransport = "stdio"
	MCPHTTP  MCPTransport = "http"
	MCPSSE   MCPTransport = "sse"
)

// CodeLogin is the code of an Error that a login to an MCP server solves.
const CodeLogin Code = "login"

// MCPState says whether an MCP server can be used, or a repo's file may be.
type MCPState string

// The states. A file is never Ready or NeedsLogin, and a server is never Approved.
const (
	MCPReady      MCPState = "ready" // a remote server answered; a local one's program was found
	MCPNeedsLogin MCPState = "needs_login"
	MCPFailed     MCPState = "failed"
	MCPApproved   MCPState = "approved"
	MCPUnapproved MCPState = "unapproved"
	MCPDenied     MCPState = "denied"
	// MCPLeftToAgent is a file that the agent loads by itself, under trust_agent_config.
	MCPLeftToAgent MCPState = "left_to_agent"
)

// MCPServer describes a server from the user's config or a repo's file. It holds no credential.
type MCPServer struct {
	// Name is empty for a repo's file that cannot be read.
	Name string `json:"name"`
	// File is the repo's file that defines it, and empty for the user's own.
	File      string       `json:"file"`
	Transport MCPTransport `json:"transport"`
	// Target is its program, or its URL without the query.
	Target string   `json:"target"`
	State  MCPState `json:"state"`
	// Problem is why it is not ready, with the fix.
	Problem  *Error `json:"problem,omitempty"`
	LoggedIn bool   `json:"logged_in"`
	// Tools, and the Sessions whose agents have connected, are known only for a remote server.
	Tools    int          `json:"tools"`
	Sessions List[string] `json:"sessions" host:"name"`
}

// MCPFile is a repo's list of MCP servers, as it is put to the user.
type MCPFile struct {
	// ID stands for this exact content.
	ID      string   `json:"id"`
	Path    string   `json:"path"`
	State   MCPState `json:"state"`
	Problem *Error   `json:"problem,omitempty"`
	Content string   `json:"content"`
	// Notes say what acpbot would start or contact, and with which variables.
	Notes List[string] `json:"notes"`
}

// MCPLogin is an OAuth login that waits for the user.
type MCPLogin struct {
	ID     string `json:"id" host:"name"`
	Server string `json:"server"`
	// URL is the page to open, which sends the browser on to Redirect.
	URL      string `json:"url"`
	Redirect string `json:"redirect"`
	// Listening is false if the login can end only by pasting the redirect.
	Listening bool      `json:"listening"`
	Expires   time.Time `json:"expires"`
}

// GivenServer is an MCP server that a caller, such as an editor, gives to one session. Its values are taken as they are.
type GivenServer struct {
	Name      string            `json:"name"`
	Command   []string          `json:"command,omitempty"`
	Env       map[string]string `json:"env,omitempty"`
	URL       string            `json:"url,omitempty"`
	Transport MCPTransport      `json:"transport,omitempty"`
	Headers   map[string]string `json:"headers,omitempty"`
}
