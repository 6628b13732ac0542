package acp

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"acpbot/internal/acp/field"
	"acpbot/internal/model"
)

// conversation is the agent's side of the session: its id, and the turn that is running.
type conversation struct {
	launch *Launch
	conn   *connection
	state  *sessionState
	// wantsHistory is set if what the agent replays is new to the session.
	wantsHistory atomic.Bool

	mu        sync.Mutex
	sessionID string
	// reportedID is the latest conversation that the agent has named for the session, if it has named any.
	reportedID string
	replaying  bool
	// subagents holds the titles, by id, of the sessions that the agent has begun under ours.
	subagents map[string]string
	// endPrompt ends the wait for a prompt's reply; it is nil between turns.
	endPrompt context.CancelCauseFunc
}

func (c *conversation) begin(ctx context.Context) (string, error) {
	c.setID("", false)
	request := sdk.NewSessionRequest{Cwd: c.launch.Cwd, McpServers: mcpServers(c.launch.Servers), Meta: c.launch.Meta}
	request.AdditionalDirectories = c.otherDirs()
	result, err := c.conn.call(ctx, sdk.AgentMethodSessionNew, request)
	if err != nil {
		return "", err
	}

	id := strings.Clone(result.Get("sessionId").Str)
	if id == "" {
		return "", model.Errorf(model.CodeAgent, "%s answered session/new without a session id", c.launch.Name)
	}
	c.setID(id, false)
	c.state.change(func(s *agentState) { s.readSettings(result) })
	return id, nil
}

// otherDirs is empty for an agent that takes none.
func (c *conversation) otherDirs() []string {
	if !c.conn.capability("sessionCapabilities.additionalDirectories").IsObject() {
		return nil
	}
	return c.launch.Dirs
}

// close tells an agent that wants to know that the session is over.
func (c *conversation) close(ctx context.Context) {
	const patience = 2 * time.Second
	if c.conn.capability("sessionCapabilities.close").IsObject() {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		_, _ = c.conn.call(ctx, sdk.AgentMethodSessionClose, sdk.CloseSessionRequest{SessionId: c.id()}) // it is ended anyway
	}
}

func (c *conversation) restore(ctx context.Context, id string) error {
	var method string
	switch {
	case c.wantsHistory.Load() && c.conn.capability("loadSession").Bool(): // only a load replays it
		method = sdk.AgentMethodSessionLoad
	case c.conn.capability("sessionCapabilities.resume").IsObject():
		method = sdk.AgentMethodSessionResume
	case c.conn.capability("loadSession").Bool():
		method = sdk.AgentMethodSessionLoad
	default:
		return model.Errorf(model.CodeAgent, "%s cannot load an earlier conversation", c.launch.Name)
	}

	c.setID(id, true)
	result, err := c.conn.call(ctx, method, sdk.LoadSessionRequest{ // resume takes the same parameters as load
		SessionId: sdk.SessionId(id), Cwd: c.launch.Cwd, McpServers: mcpServers(c.launch.Servers), Meta: c.launch.Meta,
		AdditionalDirectories: c.otherDirs(),
	})
	if err == nil {
		c.state.change(func(s *agentState) { s.readSettings(result) })
	}
	return err
}

// mcpServers puts servers in ACP's form. No list is ever null: agents drop such an entry without a word.
func mcpServers(given []model.StdioServer) []sdk.McpServer {
	servers := []sdk.McpServer{}
	for _, server := range given {
		entry := sdk.McpServerStdio{
			Name: server.Name, Command: server.Command, Args: append([]string{}, server.Args...), Env: []sdk.EnvVariable{},
		}
		for _, pair := range server.Env {
			name, value, _ := strings.Cut(pair, "=")
			entry.Env = append(entry.Env, sdk.EnvVariable{Name: name, Value: value})
		}
		servers = append(servers, sdk.McpServer{Stdio: &entry})
	}
	return servers
}

func (c *conversation) setID(id string, replaying bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sessionID, c.replaying = id, replaying
}

func (c *conversation) id() sdk.SessionId {
	c.mu.Lock()
	defer c.mu.Unlock()
	return sdk.SessionId(c.sessionID)
}

// promptComplete is the cause that ends a prompt which the agent finished but left unanswered.
type promptComplete model.StopReason

func (promptComplete) Error() string { return "the prompt is complete" }

func (c *conversation) setEndPrompt(end context.CancelCauseFunc) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.endPrompt = end
}

// owns reports whether a message is for our session, and whether the agent is replaying its history.
// Before the agent has named the session, all messages are for it.
func (c *conversation) owns(id string) (ours, replaying bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return id == "" || c.sessionID == "" || id == c.sessionID || c.subagents[id] != "", c.replaying
}

// noteSubagent takes a session as part of ours, so that its requests are judged like the agent's own. It returns the latest title.
func (c *conversation) noteSubagent(id, title string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.subagents == nil {
		c.subagents = map[string]string{}
	}
	title = cmp.Or(title, c.subagents[id], "Subagent")
	if len(c.subagents) < field.MaxItems && id != c.sessionID {
		c.subagents[id] = title
	}
	return title
}

func (c *conversation) isSubagent(id string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.subagents[id] != ""
}

// noteReportedID takes the agent's word on which conversation it is in, and reports whether that is another one.
func (c *conversation) noteReportedID(id string) (changed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	changed = id != "" && c.sessionID != "" && id != cmp.Or(c.reportedID, c.sessionID)
	c.reportedID = id
	return changed
}

func (c *conversation) prompt(
	ctx context.Context, blocks []sdk.ContentBlock, sent chan<- struct{},
) (model.StopReason, error) {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	c.setEndPrompt(end)
	defer c.setEndPrompt(nil)

	request := sdk.PromptRequest{SessionId: c.id(), Prompt: blocks}
	result, err := c.conn.rpc.Call(ctx, sdk.AgentMethodSessionPrompt, request, func() { close(sent) })
	c.state.readReply(c.launch.Profile, result)
	stop := model.StopReason(model.Head(result.Get("stopReason").Str, 100))
	if complete, ok := errors.AsType[promptComplete](err); ok {
		stop, err = model.StopReason(complete), nil
	}
	if limit := c.state.takeLimit(c.launch.Name); limit != nil && err == nil && stop == model.StopEndTurn {
		return "", limit
	}
	return cmp.Or(stop, model.StopEndTurn), c.conn.explain(sdk.AgentMethodSessionPrompt, err)
}

// replyWait is how long a prompt's reply may trail the notification that its turn is over.
const replyWait = time.Second

// completePrompt ends the running prompt, if there is one, unless its reply follows. Only that has its tokens or its error.
func (c *conversation) completePrompt(stopReason string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if end := c.endPrompt; end != nil {
		time.AfterFunc(replyWait, func() { end(promptComplete(stopReason)) })
	}
}

func (c *conversation) cancel() {
	c.conn.rpc.Notify(sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: c.id()})
}

type steerRequest struct {
	SessionID sdk.SessionId      `json:"sessionId"`
	Prompt    []sdk.ContentBlock `json:"prompt"`
	Meta      struct {
		Steering struct {
			IdleBehavior string `json:"idleBehavior"`
		} `json:"steering"`
	} `json:"_meta"`
}

func (c *conversation) steer(ctx context.Context, text string) bool {
	if !c.conn.info.Get("_meta.steering.supported").Bool() {
		return false
	}

	request := steerRequest{SessionID: c.id(), Prompt: []sdk.ContentBlock{sdk.TextBlock(text)}}
	// Otherwise an agent whose turn has just ended would start one that never gets a reply.
	request.Meta.Steering.IdleBehavior = "promptRequired"
	result, _ := c.conn.call(ctx, "_session/steering", request)
	outcome := result.Get("outcome").Str
	return outcome == "injected" || outcome == "startedNewTurn"
}
