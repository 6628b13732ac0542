package api

import (
	"acpbot/internal/config"
	"acpbot/internal/model"
)

// These are the bodies and results that are particular to a route. The rest are in package model.

// Caller is where a client stands, which decides the agents that it can find.
type Caller struct {
	Dir string   `json:"dir" host:"local"`
	Env []string `json:"env" host:"local"`
}

// CancelRequest names the turn to stop; zero means the running one and the whole queue.
type CancelRequest struct {
	Turn int64 `json:"turn,omitempty"`
}

// SteerRequest changes a session's course.
type SteerRequest struct {
	Text string `json:"text"`
	// Uploads are its attachments. A running turn can take in only text, so with these it is started again.
	Uploads []model.Upload `json:"uploads,omitempty"`
}

// EditRequest gives a queued prompt another text.
type EditRequest struct {
	Turn int64  `json:"turn"`
	Text string `json:"text"`
}

// ResumeRequest brings a session's agent back.
type ResumeRequest struct {
	Env []string `json:"env,omitempty" host:"local"`
	// Retry goes back to a conversation that failed to load.
	Retry bool `json:"retry,omitempty"`
}

// UndoRequest names the change to revert, as Diff gave it.
type UndoRequest struct {
	ID int64 `json:"id"`
	// Force reverts even a change that is Recovered.
	Force bool `json:"force,omitempty"`
}

// RuleRequest adds a rule for the session that Where names, or else for the repo at its directory.
type RuleRequest struct {
	Rule  model.Rule        `json:"rule"`
	Where model.SessionSpec `json:"where"`
}

// SkillsRequest is about the commands and skills that a repo has for the agent at Where.
type SkillsRequest struct {
	Where model.SessionSpec `json:"where"`
	// ID is that of the content to approve.
	ID string `json:"id,omitempty"`
}

// LoginRequest has an agent sign in by one of its own methods.
type LoginRequest struct {
	Where  model.SessionSpec `json:"where"`
	Method string            `json:"method"`
}

// LoginProgress is one line of the answer to a LoginRequest. The last has Done set.
type LoginProgress struct {
	Text  string       `json:"text,omitempty"`
	Done  bool         `json:"done,omitempty"`
	Error *model.Error `json:"error,omitempty"`
}

// ProbeRequest has the host try an agent from its own environment, not the caller's.
type ProbeRequest struct {
	Agent string `json:"agent"`
	// Download allows an agent that would have to be downloaded.
	Download bool `json:"download,omitempty"`
	// Prompt, if set, is sent as a turn in which every request is refused.
	Prompt string `json:"prompt,omitempty"`
}

// Probe is how an agent fared.
type Probe struct {
	Agent model.AgentInfo `json:"agent"`
	// NeedsDownload is set if the agent was left untried for that reason.
	NeedsDownload bool         `json:"needs_download,omitempty"`
	Error         *model.Error `json:"error,omitempty"`
}

// MCPRequest says where a call about MCP servers applies: in a session, a repo or
// a directory. With none of them, it sees only the servers in the user's config.
type MCPRequest struct {
	Where model.SessionSpec `json:"where"`
	// Name is a server's name, or a file's id.
	Name   string           `json:"name,omitempty"`
	Server config.MCPServer `json:"server,omitzero"`
}

// MCPRedirect is the address that a browser ended on after a login.
type MCPRedirect struct {
	URL string `json:"url"`
}

// InviteRequest asks for a token for another machine.
type InviteRequest struct {
	Name string `json:"name,omitempty"`
	// Listen, if set, first becomes the address under [host_listen].
	Listen string `json:"listen,omitempty"`
}
