package store

import (
	"cmp"
	"slices"

	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

// Session is what surfaces see of a session, and what the host needs to bring it back.
type Session struct {
	model.Session
	// AgentSession is the agent's own id for the conversation.
	AgentSession string `json:"agent_session,omitempty"`
	// Dirs are the directories that it works in beside its Cwd.
	Dirs []string `json:"dirs,omitempty"`
	// OwnMode is the session's permission mode; when empty it follows the default.
	OwnMode model.Mode `json:"own_mode,omitempty"`
	// Chosen holds the settings that the user picked, which are applied at each start.
	Chosen map[model.Category]string `json:"chosen,omitempty"`
	// Adopted is set if the conversation began outside acpbot.
	Adopted bool `json:"adopted,omitempty"`
	// LostSession is the id of a conversation that the agent failed to load.
	LostSession string `json:"lost_session,omitempty"`
	// Titles are what its Title is chosen from.
	Titles Titles `json:"titles,omitzero"`
	// NeedsDigest is set until an agent that lacks the conversation has been handed a digest of it.
	NeedsDigest bool `json:"needs_digest,omitempty"`
	// News is what the agent is told along with its next prompt.
	News []string `json:"news,omitempty"`
	// Worktree is set for a session on its own branch. Its Base is empty while it is not checked out.
	Worktree *model.Worktree `json:"worktree,omitempty"`
	// Checkout is the rest of what is known of the Worktree.
	Checkout Checkout `json:"checkout,omitzero"`
	// Confined is what its agent has done to git's history from inside a sandbox.
	Confined ConfinedWork `json:"confined,omitzero"`
	// Lender is set if the worktree is that session's, and this one only works in it.
	Lender string `json:"lender,omitempty"`
	// RunState is the state that a workflow's own session shows while the run is under way.
	RunState model.SessionState `json:"run_state,omitempty"`
	// CallerEnv is set when the agent last ran in a caller's environment.
	CallerEnv bool `json:"caller_env,omitempty"`
	// CostBefore is the part of its cost that the agent's present count leaves out. ChildCost is that of all who work for it.
	CostBefore float64 `json:"cost_before,omitempty"`
	ChildCost  float64 `json:"child_cost,omitempty"`
	// LimitTries counts the turns in a row that have met a usage limit.
	LimitTries int `json:"limit_tries,omitempty"`
	// ToldOfFallback is set once the user has heard that this machine cannot confine the session fully.
	ToldOfFallback bool `json:"told_of_fallback,omitempty"`
	// Fenced keeps its writes out of every checkout of its repository but its own.
	Fenced bool `json:"fenced,omitempty"`
	// Owes is set while a child has work whose summary its parent has yet to get.
	Owes bool `json:"owes,omitempty"`
	// From is the checkout whose HEAD a child's branch begins at, and Terms those of the turn that last gave it work.
	From  string `json:"from,omitempty"`
	Terms Terms  `json:"terms,omitzero"`
	// Inbox holds what its children have said and it has not been told. Wakings counts the turns in a row that they have started.
	Inbox   []ChildMessage `json:"inbox,omitempty"`
	Wakings int            `json:"wakings,omitempty"`
	// Awaited counts the children that owe it a summary.
	Awaited int `json:"awaited,omitempty"`

	// Above holds the OwnMode of each session that bounds this one, as it is now.
	Above []model.Mode `json:"-"`
	// Ancestors names the sessions that a child works for, the topmost first.
	Ancestors []string `json:"-"`
}

// Titles holds a session's title from each source, the one that counts most first.
type Titles struct {
	User   string `json:"user,omitempty"`
	Agent  string `json:"agent,omitempty"`
	Prompt string `json:"prompt,omitempty"`
}

// Chosen is the title that is shown.
func (t Titles) Chosen() string { return cmp.Or(t.User, t.Agent, t.Prompt) }

// IsClosed reports whether the session has ended.
func (s Session) IsClosed() bool { return s.State == model.StateClosed }

// LimitedBy names the session that a child, or a schedule's fresh run, can have no more permission than.
func (s Session) LimitedBy() string { return cmp.Or(s.Parent, s.Origin) }

// Under returns the session as it is bounded in a turn with a ceiling, which may be empty.
func (s Session) Under(ceiling model.Mode) Session {
	if ceiling != "" {
		s.Above = append(slices.Clone(s.Above), ceiling)
	}
	return s
}

// CheckoutDir is the directory in the user's own checkout that the session's stands for.
func (s Session) CheckoutDir() string {
	if s.Worktree == nil {
		return s.Cwd
	}
	return workspace.Rebase(s.Cwd, s.Worktree.Path, s.Worktree.Repo)
}

// InWorktree moves a path of the user's checkout into the session's worktree, if it has one.
func (s Session) InWorktree(path string) string {
	if s.Worktree == nil {
		return path
	}
	return workspace.Rebase(path, s.Worktree.Repo, s.Worktree.Path)
}

// WorkIn gives a new session the directory of another, and with it the worktree that that is in.
func (s *Session) WorkIn(other Session) {
	s.Cwd = other.Cwd
	if other.Worktree != nil {
		s.Worktree, s.Branch, s.Lender = new(*other.Worktree), other.Branch, cmp.Or(other.Lender, other.Name)
	}
}

// Tell has the agent told something with its next prompt, once.
func (s *Session) Tell(news string) {
	if !slices.Contains(s.News, news) {
		s.News = append(s.News, news)
	}
}

// CheckPromptable fails for a session in which no agent may start.
func (s Session) CheckPromptable() error {
	if !s.IsRun() {
		return nil
	}
	return model.Errorf(model.CodeConflict, "%s is a workflow, and has no agent of its own", s.Name).Fix("name one of its steps")
}

// Reopen lets a closed session take prompts again.
func (s *Session) Reopen() {
	if s.IsClosed() {
		s.State = model.StateStopped
	}
}

// MarkStopped gives the session the state that it has with no agent. A one-shot with nothing more to come is closed.
func (s *Session) MarkStopped() {
	s.State = model.StateStopped
	if s.OneShot && s.Queued == 0 && s.Awaited == 0 {
		s.State = model.StateClosed
	}
}

// IsOverBudget reports whether the session has reached its own limit on cost.
func (s Session) IsOverBudget() bool { return s.MaxCost > 0 && s.Usage.Cost+s.ChildCost >= s.MaxCost }

// ForgetLimit ends the wait for a usage limit.
func (s *Session) ForgetLimit() {
	if s.LimitTries = 0; s.Pause.Reason == model.ReasonUsageLimit {
		s.Pause = model.Pause{}
	}
}

// BeginCount is for a new conversation, whose agent counts its context and its cost from zero.
func (s *Session) BeginCount() {
	s.Usage, s.CostBefore = model.Usage{Cost: s.Usage.Cost, Currency: s.Usage.Currency}, s.Usage.Cost
}

// CountUsage takes in what the agent reports, and returns the cost that is new.
func (s *Session) CountUsage(reported model.Usage) (added float64) {
	was := s.Usage
	if reported.Size > 0 {
		s.Usage.Used, s.Usage.Size, s.Usage.Percent = reported.Used, reported.Size, reported.Percent
	}
	if reported.Cost == 0 && reported.Currency == "" {
		return 0
	}
	if model.RoundCost(s.CostBefore+reported.Cost) < model.RoundCost(was.Cost) { // its count has begun again
		s.CostBefore = was.Cost
	}
	s.Usage.Cost, s.Usage.Currency = model.RoundCost(s.CostBefore+reported.Cost), reported.Currency
	return model.RoundCost(s.Usage.Cost - was.Cost)
}

// Terms are the limits that a turn passes on to the turns that it causes.
type Terms struct {
	Ceiling  model.Mode `json:"ceiling,omitempty"`
	DenyAsks bool       `json:"deny_asks,omitempty"`
}

// ChildMessage is something that a child said to its parent.
type ChildMessage struct {
	From string `json:"from"`
	Text string `json:"text"`
	Terms
}
