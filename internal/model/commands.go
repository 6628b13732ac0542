package model

import (
	"slices"
	"strings"
)

// These are the requests and results of the things that can be done to a session.

// SessionDetail is all that is known of one session.
type SessionDetail struct {
	Session
	AgentState
	// AgentSession is the agent's own id for the conversation; LostSession is an earlier one that it failed to load.
	AgentSession string     `json:"agent_session,omitempty"`
	LostSession  string     `json:"lost_session,omitempty"`
	Queue        List[Turn] `json:"queue"`
	// Dirs are the directories that it works in beside its Cwd.
	Dirs []string `json:"dirs,omitempty"`
	// Awaited counts its children that are still at work.
	Awaited int `json:"awaited,omitempty"`
	// MCPServers names the servers that the agent is connected to.
	MCPServers List[string] `json:"mcp_servers"`
	// Seq is the event that all this is current to.
	Seq int64 `json:"seq"`
	// Running is the event that began the turn under way, less its text.
	Running *Event `json:"running,omitempty"`
	// LastTurn is the event that ended the latest turn.
	LastTurn *Event `json:"last_turn,omitempty"`
}

// NewSession asks for a session with no prompt yet.
type NewSession struct {
	SessionSpec
	Model string `json:"model,omitempty"`
	// Adopt is the agent's own id for a conversation to carry on.
	Adopt string `json:"adopt,omitempty"`
}

// SessionChange sets what is not empty.
type SessionChange struct {
	Model     string `json:"model,omitempty"`
	Effort    string `json:"effort,omitempty"`
	AgentMode string `json:"agent_mode,omitempty"`
	Agent     string `json:"agent,omitempty"`
	Cwd       string `json:"cwd,omitempty" host:"path"`
	// Options holds values for the agent's other settings, by id.
	Options map[string]string `json:"options,omitempty"`
	// MaxCost is the limit on cost. Zero takes it away.
	MaxCost *float64 `json:"max_cost,omitempty"`
	// Confirmed accepts an agent mode in which the agent stops asking.
	Confirmed bool     `json:"confirmed,omitempty"`
	Env       []string `json:"env,omitempty" host:"local"`
}

// NeedsAgent reports whether the change is to anything but the limit on cost.
func (c SessionChange) NeedsAgent() bool {
	return c.Model+c.Effort+c.AgentMode+c.Agent+c.Cwd != "" || len(c.Options) > 0
}

// Steered says how a change of course reached the agent.
type Steered struct {
	// Injected is set if the running turn took it. Otherwise Turn is a new one, at the front of the queue.
	Injected   bool  `json:"injected"`
	Turn       int64 `json:"turn"`
	TurnNumber int64 `json:"turn_number"`
}

// Closed says what ending a session stopped and what it kept.
type Closed struct {
	Cancellation
	// Kept says why the session's worktree was not removed.
	Kept string `json:"kept,omitempty"`
}

// Conversation is a session as its agent knows it.
type Conversation struct {
	ID      string `json:"id"`
	Cwd     string `json:"cwd"`
	Title   string `json:"title"`
	Updated string `json:"updated"`
}

// LoginMethod is a way to sign in to an agent.
type LoginMethod struct {
	Option
	// Command, if set, is run on the user's terminal with Env added. Otherwise the agent does it all.
	Command []string `json:"command,omitempty"`
	Env     []string `json:"env,omitempty"`
}

// Repo is a configured directory.
type Repo struct {
	Name string `json:"name"`
	Path string `json:"path"`
	Host string `json:"host,omitempty"`
}

// Check asks what policy would say, in a session or in a new one that Where describes.
type Check struct {
	Where  SessionSpec `json:"where"`
	Action Action      `json:"action"`
}

// Explanation is a Verdict with what approving could remember.
type Explanation struct {
	Verdict
	// Note says why the verdict would not be applied.
	Note string `json:"note,omitempty"`

	Permissions Mode   `json:"permissions"`
	Remember    []Rule `json:"remember,omitempty"`
	Wider       []Rule `json:"wider,omitempty"`
}

// Permissions is the mode of one session, or the default if Session is empty.
type Permissions struct {
	Mode    Mode   `json:"mode"`
	Session string `json:"session,omitempty" host:"name"`
}

// JoinClauses makes one sentence of the clauses that are not empty, as for Closed.Kept.
func JoinClauses(clauses ...string) string {
	return strings.Join(slices.DeleteFunc(clauses, func(clause string) bool { return clause == "" }), "; ")
}
