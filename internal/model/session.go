package model

import (
	"slices"
	"strings"
	"time"
)

// SessionState is what a session is doing.
type SessionState string

// The states of a session.
const (
	StateIdle    SessionState = "idle"    // the agent is up and has no turn
	StateRunning SessionState = "running" // a turn is under way
	StateWaiting SessionState = "waiting" // an approval needs an answer
	StateStopped SessionState = "stopped" // no agent is up; the next prompt starts one
	StatePaused  SessionState = "paused"  // a limit on usage or cost holds its prompts back
	StateClosed  SessionState = "closed"  // ended; the transcript stays
)

// Session is one conversation with an agent in a directory.
type Session struct {
	Name  string       `json:"name" host:"name"`
	Title string       `json:"title"`
	Agent string       `json:"agent"`
	Cwd   string       `json:"cwd"`
	State SessionState `json:"state"`
	Model string       `json:"model"`
	// Permissions is the mode in force.
	Permissions Mode   `json:"permissions"`
	Effort      string `json:"effort,omitempty"`
	// Repo names the configured repo that the session was put in, or else its folder.
	Repo string `json:"repo,omitempty"`
	// AgentMode is the agent's own mode, as it last confirmed it.
	AgentMode string    `json:"agent_mode,omitempty"`
	Created   time.Time `json:"created"`
	// LastActive is when a turn last did anything, or else when the session was made.
	LastActive time.Time `json:"last_active"`
	Sandbox    bool      `json:"sandbox,omitempty"`
	// Confinement follows from Sandbox, the mode, and what the machine allows.
	Confinement Confinement `json:"confinement,omitempty"`
	// Branch is set for a session that has a worktree of its own.
	Branch string `json:"branch,omitempty"`
	// Schedule is the job that the session was made for a run of, and Origin the session that the job belongs to, if any.
	Schedule string `json:"schedule,omitempty" host:"name"`
	Origin   string `json:"origin,omitempty" host:"name"`
	// Parent is the session whose agent started this one. A Headless child has no topic of its own.
	Parent   string `json:"parent,omitempty" host:"name"`
	Headless bool   `json:"headless,omitempty"`
	// Workflow is the run that this is a step of or, if it is the session's own name, the run that this session stands for.
	Workflow string `json:"workflow,omitempty" host:"name"`
	// OneShot marks a session that closes when its turn ends.
	OneShot bool  `json:"one_shot,omitempty"`
	Usage   Usage `json:"usage,omitzero"`
	// MaxCost is the cost, with that of its children, at which the session pauses. Zero is no limit.
	MaxCost float64 `json:"max_cost,omitempty"`
	Pause   Pause   `json:"pause,omitzero"`
	Waiting int     `json:"waiting"`
	Queued  int     `json:"queued"`
	// Unread is set from the end of a turn that nobody followed until the user looks at the session.
	Unread bool `json:"unread,omitempty"`
	// Step is the latest tool call of the running turn. Events that describe a session leave it out.
	Step *ToolCall `json:"step,omitempty"`
	// Host is empty on this machine.
	Host string `json:"host,omitempty" host:"self"`
}

// IsRun reports whether the session is a workflow's own, which has no agent and takes no prompt.
func (s Session) IsRun() bool { return s.Workflow != "" && s.Workflow == s.Name }

// IsStep reports whether the session does the work of a workflow's step.
func (s Session) IsStep() bool { return s.Workflow != "" && s.Workflow != s.Name }

// Worktree is a session's own checkout of a repository.
type Worktree struct {
	Repo   string `json:"repo"`
	Path   string `json:"path"`
	Branch string `json:"branch"`
	// Base is the commit that the branch began at.
	Base string `json:"base"`
}

// Usage is how full the agent's context is, and what the session has cost.
type Usage struct {
	Used     int64   `json:"used"`
	Size     int64   `json:"size"`
	Percent  int     `json:"percent"`
	Cost     float64 `json:"cost,omitempty"`
	Currency string  `json:"currency,omitempty"`
}

// Category names a Setting that most agents have.
type Category string

// The categories, as ACP names them.
const (
	CategoryMode   Category = "mode"
	CategoryModel  Category = "model"
	CategoryEffort Category = "thought_level"
)

// Setting is something about the agent that can be chosen from a list.
type Setting struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Category Category `json:"category,omitempty"`
	Current  string   `json:"current"`
	Options  []Option `json:"options"`
	// Boolean is set for a switch, whose options are "true" and "false".
	Boolean bool `json:"boolean,omitempty"`
}

// OptionCategory stands for the one setting with an id, whatever its own category.
func OptionCategory(id string) Category { return Category(optionPrefix + id) }

const optionPrefix = "option:"

// OptionID is the id that an OptionCategory was made from.
func (c Category) OptionID() (id string, ok bool) { return strings.CutPrefix(string(c), optionPrefix) }

// SlashCommand is one of the agent's own commands, sent to it as "/name args".
type SlashCommand struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// AgentState is what the agent has told about its session.
type AgentState struct {
	Settings List[Setting]      `json:"settings"`
	Commands List[SlashCommand] `json:"commands"`
	Plan     List[PlanEntry]    `json:"plan"`
}

// Setting returns the first setting of a category.
func (s AgentState) Setting(category Category) (Setting, bool) {
	if i := s.IndexOf(category); i >= 0 {
		return s.Settings[i], true
	}
	return Setting{}, false
}

// IndexOf is the place of that setting, or -1.
func (s AgentState) IndexOf(category Category) int {
	id, byID := category.OptionID()
	return slices.IndexFunc(s.Settings, func(setting Setting) bool {
		return setting.Category == category || byID && strings.EqualFold(setting.ID, id)
	})
}

// MaxPrompt bounds the text of a Prompt, in bytes.
const MaxPrompt = 8 << 20

// Prompt is one request to an agent, with the limits of its turn.
type Prompt struct {
	Text string `json:"text"`
	// Attachments are absolute paths. The host keeps copies, so the files may change or go.
	Attachments []string `json:"attachments,omitempty" host:"local"`
	// Model, Effort and AgentMode are chosen for the session before the prompt is sent.
	Model     string `json:"model,omitempty"`
	Effort    string `json:"effort,omitempty"`
	AgentMode string `json:"agent_mode,omitempty"`
	// Confirmed accepts an agent mode in which the agent stops asking.
	Confirmed bool `json:"confirmed,omitempty"`
	// DenyAsks denies whatever would otherwise wait for a person.
	DenyAsks bool `json:"deny_asks,omitempty"`
	// Timeout ends a turn in which nothing has happened for so long.
	Timeout time.Duration `json:"timeout,omitempty"`
	// MaxTime ends a turn after so long, whatever it is doing.
	MaxTime time.Duration `json:"max_time,omitempty"`
	// Trace is the absolute path of a file that records the wire.
	Trace string `json:"trace,omitempty" host:"local"`
	Until Until  `json:"until,omitzero"`
	// FailOnLimit is for a sender who will not wait: where the session would pause, the prompt fails and is not kept.
	FailOnLimit bool `json:"fail_on_limit,omitempty"`
	// Attended is set if its sender shows the turn's cards to a person as they come.
	Attended bool `json:"attended,omitempty"`
}

// WithoutChoices returns the prompt for a turn that follows its own. The session has the choices by then, and may be given others.
func (p Prompt) WithoutChoices() Prompt {
	p.Model, p.Effort, p.AgentMode, p.Confirmed = "", "", "", false
	return p
}

// Turn is a Prompt with its place in a session.
type Turn struct {
	ID      int64     `json:"id"`
	Number  int64     `json:"turn_number"`
	Session string    `json:"session" host:"name"`
	Created time.Time `json:"created"`
	// Permissions becomes the session's mode when the turn starts, and no sooner.
	Permissions Mode `json:"permissions,omitempty"`
	// Ceiling is the most that this turn may do, whatever the session's mode.
	Ceiling Mode `json:"ceiling,omitempty"`
	// Follows is the turn that this one carries on, after a steer, a denial's reason, a pause or a failed check.
	Follows int64 `json:"follows,omitempty"`
	// IsCommand is set if its text is a command line of a workflow's, which the host runs with no agent.
	IsCommand bool `json:"is_command,omitempty"`
	// ReadsByCommand makes that command count as a read, if it provably only reads.
	ReadsByCommand bool `json:"reads_by_command,omitempty"`
	// Retry is set if its prompt is that of the turn that it follows, which was cut short.
	Retry bool `json:"retry,omitempty"`
	// Progress is that of its Until.
	Progress Progress `json:"progress,omitzero"`
	// By is who sent it, as the audit log would name them.
	By Actor `json:"by,omitempty" host:"by"`
	Prompt
}

// SessionSpec chooses a session's agent, place and permissions. Empty fields
// take the defaults in a new session, and stay as they are in an existing one.
type SessionSpec struct {
	// Name is empty for a one-shot session.
	Name  string `json:"name,omitempty"`
	Agent string `json:"agent,omitempty"`
	Cwd   string `json:"cwd,omitempty" host:"path"`
	Repo  string `json:"repo,omitempty"`
	// CallerDir is where a new session works when Cwd and Repo are empty.
	CallerDir   string `json:"caller_dir,omitempty" host:"local"`
	Permissions Mode   `json:"permissions,omitempty"`
	Sandbox     bool   `json:"sandbox,omitempty"`
	Worktree    bool   `json:"worktree,omitempty"`
	// MaxCost sets the session's limit on cost. Zero takes it away.
	MaxCost *float64 `json:"max_cost,omitempty"`
	// Base is the branch, tag or commit that a new session's worktree begins at. It implies Worktree.
	Base string `json:"base,omitempty"`
	// Dirs are further directories that the session works in, beside Cwd.
	Dirs []string `json:"dirs,omitempty" host:"local"`
	// MCPServers, unless nil, replace those that earlier callers have given the session. They too are kept in memory only.
	MCPServers []GivenServer `json:"mcp_servers,omitzero" host:"local"`
	// Env is the caller's environment. The host keeps it in memory only.
	Env []string `json:"env,omitempty" host:"local"`
}

// Submission is a prompt for a session, which is made if it does not exist.
type Submission struct {
	Session SessionSpec `json:"session"`
	Prompt  Prompt      `json:"prompt"`
	// Continue takes the newest session of the directory that Session leads to, which then has no name.
	Continue bool `json:"continue,omitempty"`
	// Uploads are further attachments, for a host that cannot read the caller's files.
	Uploads []Upload `json:"uploads,omitempty"`
	// Key makes the submission idempotent: the same key gives the same turn.
	Key string `json:"key,omitempty"`
	// By is filled in by the host.
	By Actor `json:"-"`
}

// Receipt acknowledges a Submission once it is stored.
type Receipt struct {
	Session    string `json:"session" host:"name"`
	Turn       int64  `json:"turn"`
	TurnNumber int64  `json:"turn_number"`
	// Ahead counts the turns that will end before this one starts.
	Ahead int `json:"ahead"`
	// After is the sequence number from which the turn's events follow.
	After int64 `json:"after"`
	// Warning is also among those events.
	Warning string `json:"warning,omitempty"`
}

// AgentInfo describes an agent that acpbot can launch.
type AgentInfo struct {
	Name string `json:"name"`
	// Installed is true when the agent's own program was found.
	Installed bool `json:"installed"`
	// Source is "path", "npx", "built-in" or "missing".
	// With "npx", acpbot installs the agent's npm package in a folder of its own.
	Source  string       `json:"source"`
	Command List[string] `json:"command"`
	Default bool         `json:"default"`
	Tested  bool         `json:"tested"`
	// Unasked says what the agent can still do without asking.
	Unasked string `json:"unasked"`
}

// Cancellation says what a cancel stopped.
type Cancellation struct {
	// Running is set if a turn was under way.
	Running bool `json:"running"`
	// Dropped counts the prompts that were taken off the queue.
	Dropped int `json:"dropped"`
}

// Snapshot is the host's state as of one event. Follow the log from Seq to stay current.
type Snapshot struct {
	Seq       int64          `json:"seq"`
	Sessions  List[Session]  `json:"sessions"`
	Approvals List[Approval] `json:"approvals"`
	// A snapshot of several hosts has a Cursor for those that answered, and says in Down why the others did not.
	Cursor Cursor   `json:"cursor,omitempty"`
	Down   []*Error `json:"down,omitempty"`
}
