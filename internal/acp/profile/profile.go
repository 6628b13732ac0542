// Package profile holds what acpbot knows about each agent: how to start it so that it asks, and how to
// read its requests. Each agent has one file, which registers it.
package profile

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"acpbot/internal/acp/question"
	"acpbot/internal/acp/toolcall"
	"acpbot/internal/model"
	"acpbot/internal/sys/proc"
	"acpbot/internal/sys/terminal"
)

// Profile is how one agent is launched so that it asks, and how its tool calls are read.
type Profile struct {
	Name string
	// Rank places the agent in lists, the lowest first.
	Rank int

	// Program is looked for on PATH; Package is the pinned npm package used without it.
	Program, Package string
	// InstallHome is the variable that moves the agent's home folder, if the package's install script would change what is there.
	InstallHome string
	// Serve holds the arguments that make Program speak ACP.
	Serve []string
	// Asking makes the agent ask.
	Asking Setup
	// AskingMode is the agent's own mode in which it asks.
	AskingMode string
	// UnsafeCommands are its slash commands after which a card would not come, or would not be true. They are refused.
	UnsafeCommands []string
	// ReadsUnasked is set if it cannot be made to ask before it reads a secret. It then runs in the sandbox, which hides those.
	ReadsUnasked bool

	// RepoConfig names the files by which a repository could run programs or
	// allow actions. Where one exists, Guarded is applied on top of Asking.
	RepoConfig []string
	Guarded    Setup
	// KeepsOwnTrust is set if it loads those files only where the user has told it so, whatever acpbot's config says.
	KeepsOwnTrust bool
	// Unguardable says why Guarded would not hold for a session in dir, or returns nil.
	Unguardable func(dir string, env []string) error
	Skills      Skills
	// ServerFile is set if the agent ignores the local MCP servers that a session is opened with.
	ServerFile *ServerFile

	// StateDirs are the folders that the agent must be able to write in order to run.
	StateDirs []StateDir
	// IsSetUp reports whether the agent has made the files of its first start, which the sandbox would refuse.
	// If not, it is first started outside, with no input. It may be nil.
	IsSetUp func(env []string) bool
	// Confined is what the sandbox must know besides.
	Confined Confined
	// Own lists the agent's plan and memory folders, which it may use freely.
	Own []string
	// Bookkeeping names the tools that touch nothing but the agent's own memory.
	Bookkeeping []string
	// Diffs is how much of a file the agent's diffs hold.
	Diffs model.Extent
	// WritesItself is set if the agent saves edits itself, byte for byte as it shows them.
	WritesItself bool
	// ReadsByCommand is set if the agent has no tool for reading, so that its read-only commands must count as reads.
	ReadsByCommand bool
	// CommandsOutliveCancel is set if the agent leaves a command running when its turn is cancelled.
	CommandsOutliveCancel bool
	// DenialEndsTurn is set if the agent stops by itself when it is refused.
	DenialEndsTurn bool
	// AsksTwice is set if the agent may ask a second time about one call that it has not run.
	AsksTwice bool
	// AsksEarly is set if a request can overtake the update that gives its arguments.
	AsksEarly bool
	// AnnouncesLate is set if a request can overtake even the call's announcement.
	AnnouncesLate bool
	// IgnoresEscapes is set if the agent reads the file that a prompt mentions as \@PATH.
	IgnoresEscapes bool
	// RereadsFiles is set if the agent reads a file again, for its own records, after the call that named it.
	RereadsFiles bool
	// ListsToolsOnce is set if the agent ignores an MCP server's word that its tools have changed.
	ListsToolsOnce bool
	// UsageInMeta is set if a prompt's reply has its tokens in _meta, with the cached ones counted among the input.
	UsageInMeta bool
	// UsageAddsUp is set if each reply counts the tokens of all prompts since the agent started.
	UsageAddsUp bool
	// ReportsCost is set if the agent says what it costs.
	ReportsCost bool
	// MissingIsEmpty is set if the agent cannot create a file after being told that it is missing.
	MissingIsEmpty bool

	// Restate puts a call into the usual fields, for an agent that differs in many. It comes before the other quirks.
	Restate func(toolcall.Call) toolcall.Call
	// Refusal says why a restated call must not run whatever policy says, or returns "".
	Refusal func(toolcall.Call) string
	// Terminal takes off what the agent wraps around a command, so that the command on the card is the one that runs.
	Terminal func(terminal.Command) terminal.Command
	// Quirks, for what is not in the usual field. These and the three above may be nil.
	ToolName func(toolcall.Call) string
	Kind     func(toolcall.Call) string
	Command  func(call toolcall.Call, stated string) string
	Dir      func(toolcall.Call) string
	Title    func(stated string) string
	Prompt   func(typed string) string
	MCPTool  func(toolcall.Call) (server, tool string)
	// FetchedURLs returns nil unless it knows every page that the call may fetch.
	FetchedURLs func(toolcall.Call) []string

	Extensions Extensions

	// Tested is set if the profile has been run against the real agent.
	Tested bool
	// Unasked and Login are shown to the user.
	Unasked, Login string
}

// Setup is what a profile adds to a launch.
type Setup struct {
	Args []string
	// Env holds NAME=value pairs.
	Env []string
	// Files maps a name to its content. In Args and Env, "{name}" stands for the file's path.
	// In a content or in Meta, "{dir}" stands for the session's directory, as a JSON string.
	// A content that begins with "#!" is a script, in which "{self}" stands for acpbot's own program.
	Files map[string]string
	// Meta is the _meta object of session/new, load and resume.
	Meta string
	// CwdSuffix is appended to the directory that those calls name.
	CwdSuffix string
	// Instructions names the repository's instruction files that prompts must carry, as the agent would drop them.
	Instructions []string
	// Adjust does what the fields above cannot say, once they are applied. It may be nil.
	Adjust func(*Launch) error
}

// Launch is the part of a launch that Setup.Adjust sees. It may change Env and Instructions.
type Launch struct {
	Dir string
	// TrustsRepo is set if the agent may load the repository's own config.
	TrustsRepo   bool
	Instructions []string
	// Put stores one more file, and returns its path.
	Put func(name, content string) (string, error)
	// Env is the agent's environment, and BaseEnv the same before any Setup.
	Env, BaseEnv []string
	// Files holds the path of each of the setup's files.
	Files map[string]string
	// SkillsCopy is the folder with the approved copy of the repository's skills, if there is one.
	SkillsCopy string
}

// ServerFile is how an agent is given a file that lists MCP servers under "mcpServers".
type ServerFile struct {
	// In Args and Env, "{servers}" stands for the file's path.
	Args, Env []string
	// Replaces returns the path of the user's own list, if the file is read in its place. It may be nil.
	Replaces func(env []string) string
}

// StateDir is the folder Sub of the one that Variable names, or else of Fallback, if there is one.
type StateDir struct{ Variable, Fallback, Sub string }

// Locate finds the folder by an agent's environment, or returns "".
func (d StateDir) Locate(env []string) string {
	base, home := proc.Getenv(env, d.Variable), proc.Getenv(env, "HOME")
	if !filepath.IsAbs(base) && home != "" {
		base = strings.Replace(d.Fallback, "~", home, 1)
	}
	if !filepath.IsAbs(base) {
		return ""
	}
	return filepath.Join(base, d.Sub)
}

// Confined is how an agent runs in the sandbox.
type Confined struct {
	// Settings names the files in its StateDirs that may give the address of its model, or the variable that has its key.
	Settings []string
	// Guarded names what else in them it would run or obey in a later session. Neither kind can be changed.
	// A name that ends in "/" is a folder that the agent would fail to start without, so it is made first.
	Guarded []string
	// Private folders hold code that it writes as it runs. The sandbox has its own copy, which no other session runs.
	Private []StateDir
	// ReadOnly lists those of its StateDirs that are guarded whole.
	ReadOnly []StateDir
	// Logins are secret files outside its StateDirs that it needs, by their paths from the home folder.
	Logins []string
	// Variables are patterns for the names of its own variables, which may hold its key or its model's address.
	Variables []string
	// Hosts serve its model and its login by default. Quiet ones get its telemetry, and are refused without a card.
	Hosts, Quiet []string
	// QuietAtStart are like Quiet until its first command. It looks for updates there, and a command may need them too.
	QuietAtStart []string
}

// Extensions are an agent's additions to the protocol. They are understood from any agent,
// since a user may configure this one under another name and with no profile.
type Extensions struct {
	// NestingMarkers are variables that make the agent believe that it runs inside another. No agent gets them.
	NestingMarkers []string
	// These are paths in a tool call's _meta: of the tool's name, of an object that names an MCP server
	// and tool, and of a flag that is true for an MCP tool.
	ToolNameMeta, MCPNameMeta, MCPFlagMeta string
	// SearchInTitle reads what a search opens from its title.
	SearchInTitle func(title string) (glob, folder string, ok bool)
	// InterviewMeta is the path in a permission request's toolcall.Call._meta of questions for the user.
	InterviewMeta string
	// Questions holds the agent's own requests that ask the user something, by method.
	Questions map[string]question.Reader
	// ConversationID reads a notification that says which conversation the agent is in.
	ConversationID func(method string, params gjson.Result) (id string, ok bool)
	// PromptEndMethod is a notification with a stopReason that ends a prompt if its reply does not follow.
	PromptEndMethod string
	// UsageLimit marks, in the data of a prompt's error, a limit that passes with time.
	UsageLimit Signal
	// LimitTexts are how a last piece of text begins by which the agent tells of such a limit, in a turn that it ends as usual.
	LimitTexts []string
	// LimitReset reads when that limit ends from an update's _meta. It gives zero for an update that says that none is in the way.
	LimitReset func(meta gjson.Result) (at time.Time, said bool)
}

// Signal is a value at a path of a JSON object.
type Signal struct{ Path, Value string }

// PinnedVersion is the release that the profile was tested with.
func (p *Profile) PinnedVersion() string { return p.Package[strings.LastIndexByte(p.Package, '@')+1:] }

var (
	builtIn []*Profile
	unknown = Profile{Unasked: "untested: it may do anything without asking"}
)

// register is called by each agent's file as the program starts.
func register(p *Profile) {
	builtIn = append(builtIn, p)
	slices.SortStableFunc(builtIn, func(a, b *Profile) int { return a.Rank - b.Rank })
}

// All yields the built-in profiles by rank.
func All() iter.Seq[*Profile] { return slices.Values(builtIn) }

// Named returns a built-in profile, or for any other name one that assumes nothing.
func Named(name string) *Profile {
	for p := range All() {
		if p.Name == name {
			return p
		}
	}
	return &unknown
}
