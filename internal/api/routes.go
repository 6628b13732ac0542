package api

import (
	"net/http"

	"acpbot/internal/model"
)

// The host itself. These have no Prefix, so that any acpbot can name and stop any host.
var (
	GetStatus = add[None, Status](http.MethodGet, "/host", Remote)
	// StopHost holds its response open until the host has gone.
	StopHost = add[None, Stream](http.MethodPost, "/host/stop", 0)
)

// The log.
var (
	GetSnapshot = get[None, model.Snapshot]("/snapshot", Remote)
	// GetEvents answers with one model.Event a line.
	GetEvents = get[EventQuery, Stream]("/events", Remote)
	GetAudit  = get[AuditQuery, model.List[model.AuditRow]]("/audit", Remote)
)

// Approvals.
var (
	ListApprovals  = get[SessionQuery, model.List[model.Approval]]("/approvals", Remote)
	GetApproval    = get[WaitQuery, model.Approval]("/approvals/{id}", Remote)
	AnswerApproval = post[model.Answer, model.Approval]("/approvals/{id}/answer", Remote)
)

// Sessions.
var (
	SubmitPrompt       = post[model.Submission, model.Receipt]("/prompts", Remote|ReadsConfig)
	ListSessions       = get[SessionsQuery, model.List[model.Session]]("/sessions", Remote)
	NewSession         = post[model.NewSession, model.Session]("/sessions", Remote|ReadsConfig)
	GetSession         = get[WaitQuery, model.SessionDetail]("/sessions/{name}", Remote)
	RemoveSession      = remove[model.Closed]("/sessions/{name}", Remote)
	CloseSession       = post[None, model.Closed]("/sessions/{name}/close", Remote)
	FreshSession       = post[None, model.Closed]("/sessions/{name}/fresh", Remote)
	DeleteConversation = post[Caller, model.Closed]("/sessions/{name}/delete-conversation", Remote)
	ResumeSession      = post[ResumeRequest, model.Session]("/sessions/{name}/resume", Remote)
	SetSession         = post[model.SessionChange, model.SessionDetail]("/sessions/{name}/set", Remote)
	CancelTurn         = post[CancelRequest, model.Cancellation]("/sessions/{name}/cancel", Remote)
	UnqueuePrompt      = post[CancelRequest, model.Cancellation]("/sessions/{name}/unqueue", Remote)
	EditPrompt         = post[EditRequest, model.Turn]("/sessions/{name}/edit", Remote)
	SteerSession       = post[SteerRequest, model.Steered]("/sessions/{name}/steer", Remote)
	GetDiff            = get[DiffQuery, model.Changes]("/sessions/{name}/diff", Remote)
	UndoChange         = post[UndoRequest, model.Changes]("/sessions/{name}/undo", Remote)
	GetUsage           = get[UsageQuery, model.List[model.UsageRow]]("/usage", Remote)
	GetSentFile        = get[None, Stream]("/sessions/{name}/sent/{id}", Remote)
)

// A session's worktree. A preview changes nothing, and its ID confirms the action that it shows.
var (
	CommitWork       = post[model.WorkRequest, model.Committed]("/sessions/{name}/commit", Remote)
	PreviewMerge     = post[model.WorkRequest, model.Merge]("/sessions/{name}/merge/preview", Remote)
	MergeWork        = post[model.WorkRequest, model.Merge]("/sessions/{name}/merge", Remote)
	ResolveConflicts = post[model.WorkRequest, model.Receipt]("/sessions/{name}/merge/resolve", Remote)
	PreviewDiscard   = post[model.WorkRequest, model.Discard]("/sessions/{name}/discard/preview", Remote)
	DiscardWork      = post[model.WorkRequest, model.Discard]("/sessions/{name}/discard", Remote)
	PreviewPull      = post[model.PullOptions, model.PullRequest]("/sessions/{name}/pr/preview", Remote)
	OpenPull         = post[model.PullOptions, model.PullRequest]("/sessions/{name}/pr", Remote)
)

// What the user does beside the agent.
var (
	NotePresence = post[Presence, None]("/presence", Remote)
	HandOff      = post[None, model.Session]("/sessions/{name}/handoff", Remote)
	RunShell     = post[ShellRequest, model.List[model.ShellResult]]("/sessions/{name}/shell", Remote)
	GetFile      = get[FileQuery, Stream]("/sessions/{name}/file", Remote)
	RevertFile   = post[RevertRequest, model.Changes]("/sessions/{name}/revert", Remote)
)

// Finding earlier work, and going back to it.
var (
	RenameSession = post[RenameRequest, model.Session]("/sessions/{name}/rename", Remote)
	ListTurns     = get[None, model.List[model.TurnName]]("/sessions/{name}/turns", Remote)
	PreviewRewind = get[RewindQuery, model.Rewind]("/sessions/{name}/rewind", Remote)
	RewindSession = post[RewindRequest, model.Rewind]("/sessions/{name}/rewind", Remote)
	Search        = get[SearchQuery, model.List[model.Hit]]("/search", Remote)
	ListClosed    = get[AgeQuery, model.List[model.Unused]]("/closed-sessions", Remote)
	RemoveClosed  = add[AgeQuery, model.Closed](http.MethodDelete, Prefix+"/closed-sessions/{name}", Remote)
	// PreviewGarbage goes by sessions.keep, unless it is given an age.
	PreviewGarbage = get[AgeQuery, model.Garbage]("/garbage", 0)
	CollectGarbage = post[CollectRequest, None]("/garbage/collect", 0)
)

// Permissions.
var (
	GetPermissions  = get[SessionQuery, model.Permissions]("/permissions", Remote|ReadsConfig)
	SetPermissions  = post[model.Permissions, model.Permissions]("/permissions", Remote|ReadsConfig)
	ShowPermissions = post[model.SessionSpec, model.PermissionSettings]("/permissions/show", Remote|ReadsConfig)
	CheckPermission = post[model.Check, model.Explanation]("/permissions/check", Remote|ReadsConfig)
	ListRules       = get[SessionQuery, model.List[model.Rule]]("/rules", Remote)
	AddRule         = post[RuleRequest, model.Rule]("/rules", Remote)
	RemoveRule      = remove[model.Rule]("/rules/{id}", Remote)

	ListImportableRules = post[model.SessionSpec, model.List[model.ImportEntry]]("/rules/importable", Remote|ReadsConfig)
	SuggestRules        = post[model.SessionSpec, model.List[model.Suggestion]]("/rules/suggestions", Remote|ReadsConfig)

	GetSkills      = post[SkillsRequest, model.SkillSet]("/skills/show", Remote|ReadsConfig)
	ApproveSkills  = post[SkillsRequest, model.SkillSet]("/skills/approve", Remote|ReadsConfig)
	WithdrawSkills = post[SkillsRequest, model.SkillSet]("/skills/withdraw", Remote|ReadsConfig)
)

// Schedules.
var (
	ListSchedules  = get[SessionQuery, model.List[model.Schedule]]("/schedules", Remote)
	NewSchedule    = post[model.NewSchedule, model.Schedule]("/schedules", Remote|ReadsConfig)
	GetSchedule    = get[None, model.Schedule]("/schedules/{id}", Remote)
	CancelSchedule = remove[model.Schedule]("/schedules/{id}", Remote)
	RunSchedule    = post[None, model.Schedule]("/schedules/{id}/run", Remote)
)

// Workflows.
var (
	ListWorkflows  = get[SessionQuery, model.List[model.Workflow]]("/workflows", Remote)
	RunWorkflow    = post[model.NewWorkflow, model.Workflow]("/workflows", Remote|ReadsConfig)
	GetWorkflow    = get[WaitQuery, model.WorkflowDetail]("/workflows/{id}", Remote)
	PauseWorkflow  = post[None, model.Workflow]("/workflows/{id}/pause", Remote)
	ResumeWorkflow = post[model.WorkflowResume, model.Workflow]("/workflows/{id}/resume", Remote|ReadsConfig)
	CancelWorkflow = post[None, model.Workflow]("/workflows/{id}/cancel", Remote)
	ListScripts    = get[None, model.List[model.Script]]("/workflow-scripts", Remote)
	CheckScript    = post[model.Script, model.List[model.Mistake]]("/workflow-scripts/check", Remote)
)

// Repos and agents.
var (
	ListRepos  = get[None, model.List[model.Repo]]("/repos", ReadsConfig)
	AddRepo    = post[model.Repo, model.Repo]("/repos", EditsConfig)
	RemoveRepo = remove[model.Repo]("/repos/{name}", EditsConfig)

	ListAgents        = post[Caller, model.List[model.AgentInfo]]("/agents", Remote|ReadsConfig)
	ProbeAgent        = post[ProbeRequest, Probe]("/agents/probe", ReadsConfig)
	ListConversations = post[model.SessionSpec, model.List[model.Conversation]]("/agents/conversations", 0)
	ListLoginMethods  = post[model.SessionSpec, model.List[model.LoginMethod]]("/agents/login-methods", 0)
	LogoutAgent       = post[model.SessionSpec, None]("/agents/logout", 0)
	// LoginAgent sends a LoginProgress for each thing that the agent prints, before the last.
	LoginAgent = post[LoginRequest, LoginProgress]("/agents/login", 0)
)

// MCP servers.
var (
	ListMCPServers   = post[MCPRequest, model.List[model.MCPServer]]("/mcp/status", Remote|ReadsConfig)
	AddMCPServer     = post[MCPRequest, model.MCPServer]("/mcp/add", Remote|EditsConfig)
	RemoveMCPServer  = post[MCPRequest, model.MCPServer]("/mcp/remove", Remote|EditsConfig)
	BeginMCPLogin    = post[MCPRequest, model.MCPLogin]("/mcp/auth", Remote|ReadsConfig)
	AwaitMCPLogin    = get[None, model.MCPServer]("/mcp/logins/{id}", Remote)
	FinishMCPLogin   = post[MCPRedirect, model.MCPServer]("/mcp/code", Remote)
	LogoutMCP        = post[MCPRequest, model.MCPServer]("/mcp/logout", Remote|ReadsConfig)
	ListMCPFiles     = post[MCPRequest, model.List[model.MCPFile]]("/mcp/files", Remote|ReadsConfig)
	ApproveMCPFile   = post[MCPRequest, model.MCPFile]("/mcp/approve", Remote|ReadsConfig)
	WithdrawMCPFiles = post[MCPRequest, model.List[model.MCPFile]]("/mcp/withdraw", Remote|ReadsConfig)
)

// The Telegram operator, and other machines.
var (
	GetPairing       = get[None, model.Pairing]("/pairing", 0)
	ClearPairing     = remove[model.Pairing]("/pairing", 0)
	ListPairRequests = get[None, model.List[model.PairRequest]]("/pairing/requests", 0)
	RequestPairing   = post[model.Account, model.PairRequest]("/pairing/requests", 0)
	ApprovePairing   = post[None, model.Pairing]("/pairing/requests/{code}/approve", 0)

	GetListener = get[None, model.Listener]("/listener", 0)
	ListTokens  = get[None, model.List[model.HostToken]]("/tokens", 0)
	NewToken    = post[InviteRequest, model.Invitation]("/tokens", EditsConfig)
	RevokeToken = remove[model.HostToken]("/tokens/{name}", 0)
)
