package launch

import (
	"context"
	"io"
	"log/slog"
	"os"
	"time"

	"acpbot/internal/acp"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

const probeTurnLimit = 2 * time.Minute

// withTemporaryAgent starts the agent that spec describes, with no session, for as long as use runs.
func (l *Launcher) withTemporaryAgent(ctx context.Context, spec model.SessionSpec, use func(*acp.Agent) error) error {
	s, err := l.Sessions.Preview(ctx, spec)
	if err != nil {
		return err
	}
	launch, err := l.prepare(ctx, s, spec.Env, acp.Skills{}, func(text string) { slog.Info(text) })
	if err != nil {
		return err
	}
	agent, err := acp.Start(ctx, launch, sessionless{}, nil)
	if err != nil {
		return err
	}
	defer agent.Stop(LateTextWait)
	return use(agent)
}

// Conversations lists those that an agent itself has in a directory.
func (l *Launcher) Conversations(ctx context.Context, spec model.SessionSpec) (list model.List[model.Conversation], err error) {
	err = l.withTemporaryAgent(ctx, spec, func(agent *acp.Agent) (err error) {
		list, err = agent.Conversations(ctx)
		return err
	})
	return list, err
}

// LoginMethods lists the ways to sign in to an agent.
func (l *Launcher) LoginMethods(ctx context.Context, spec model.SessionSpec) (list model.List[model.LoginMethod], err error) {
	err = l.withTemporaryAgent(ctx, spec, func(agent *acp.Agent) error {
		list = agent.LoginMethods()
		return nil
	})
	return list, err
}

// Login has an agent sign in by one of its own methods. What it prints meanwhile goes to progress.
func (l *Launcher) Login(ctx context.Context, spec model.SessionSpec, method string, progress io.Writer) error {
	return l.withTemporaryAgent(ctx, spec, func(agent *acp.Agent) error { return agent.Authenticate(ctx, method, progress) })
}

// Logout signs an agent out.
func (l *Launcher) Logout(ctx context.Context, spec model.SessionSpec) error {
	return l.withTemporaryAgent(ctx, spec, func(agent *acp.Agent) error { return agent.Logout(ctx) })
}

// DeleteConversation has a session's agent delete its own record of their conversation.
func (l *Launcher) DeleteConversation(ctx context.Context, s store.Session, env []string) error {
	spec := model.SessionSpec{Agent: s.Agent, Cwd: s.Cwd, Env: env}
	if !workspace.Exists(s.Cwd) { // a closed session's worktree
		spec.Cwd = s.CheckoutDir()
	}
	return l.withTemporaryAgent(ctx, spec, func(agent *acp.Agent) error { return agent.DeleteConversation(ctx, s.AgentSession) })
}

// Probe starts an agent with the host's environment and opens a conversation in an
// empty folder. It also sends prompt, unless that is empty: some agents want a login only then.
func (l *Launcher) Probe(ctx context.Context, name, prompt string) error {
	dir, err := os.MkdirTemp("", "acpbot-probe-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	spec := model.SessionSpec{Agent: name, Cwd: dir, Env: l.Sessions.Envs.Host}
	return l.withTemporaryAgent(ctx, spec, func(agent *acp.Agent) error {
		if _, err := agent.NewSession(ctx); err != nil {
			return err
		}
		if err := agent.MakeAsk(ctx); err != nil || prompt == "" {
			return err
		}

		tooSlow := model.Errorf(model.CodeTimeout, "%s did not finish a one-line prompt within %s", name, probeTurnLimit)
		ctx, cancel := context.WithTimeoutCause(ctx, probeTurnLimit, tooSlow.Fix("check its network and its provider"))
		defer cancel()
		_, err := agent.Prompt(ctx, acp.Message{Text: prompt}, make(chan struct{}))
		return err
	})
}

// sessionless ignores what an agent reports, and has no gate, so whatever the agent asks for is refused.
type sessionless struct{}

func (sessionless) Text(model.EventType, string, string)     {}
func (sessionless) File(acp.File)                            {}
func (sessionless) ConversationChanged(string)               {}
func (sessionless) Title(string)                             {}
func (sessionless) Output(model.ToolCall)                    {}
func (sessionless) Tool(model.ToolCall)                      {}
func (sessionless) ToolDone(model.Request, model.ToolResult) {}
func (sessionless) Plan([]model.PlanEntry)                   {}
func (sessionless) StateChanged(*acp.Agent)                  {}
func (sessionless) Note(string)                              {}
func (sessionless) Warn(string)                              {}
func (sessionless) Gate() acp.Gate                           { return nil }
