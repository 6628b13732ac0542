// Package acp is the client side of the Agent Client Protocol: it launches an
// agent so that it asks, speaks the protocol, and turns what the agent wants
// into requests for a Gate. One process serves one session.
package acp

import (
	"context"
	"io"
	"sync"
	"time"

	"acpbot/internal/acp/jsonrpc"
	"acpbot/internal/model"
	"acpbot/internal/sys/terminal"
)

// Observer hears what the agent reports, in order. The agent waits while a method runs.
type Observer interface {
	// Text is a piece of the reply or of the agent's thinking.
	Text(kind model.EventType, messageID, text string)
	File(File)
	// ConversationChanged gives the id by which to resume, once the agent has begun another conversation by itself.
	ConversationChanged(id string)
	// Title is the agent's name for the conversation, or "" if it has taken that back.
	Title(text string)
	Tool(model.ToolCall)
	// Output is the last lines of a command that is still running.
	Output(model.ToolCall)
	ToolDone(model.Request, model.ToolResult)
	Plan([]model.PlanEntry)
	// StateChanged says that State or Usage has something new.
	StateChanged(*Agent)
	Note(text string)
	Warn(text string)
	// Gate is asked for each request as it arrives, which ties the request to the turn that made it.
	// With nil, it is refused.
	Gate() Gate
}

// Gate decides on what the agent asks for, and carries it out. The methods with a context may wait for a person.
type Gate interface {
	// Permit takes a request in at once, and returns the wait for its outcome.
	Permit(request model.Request) func(context.Context) model.Outcome
	// ReadFile reads an absolute path. A negative limit is no limit.
	ReadFile(ctx context.Context, path string, line, limit int) (string, error)
	WriteFile(ctx context.Context, path, content string) error
	// Execute returns nil if the command may be started.
	Execute(ctx context.Context, command terminal.Command) error
}

// Agent is a running agent, made of parts that each own one thing. Its owner must call Stop.
type Agent struct {
	launch       *Launch
	process      *process
	conn         *connection
	conversation *conversation
	state        *sessionState
	settings     *settings
	prompts      *promptBuilder
	tools        *toolReporter
	terminals    *terminals
	permissions  *permissions
	stop         sync.Once
}

// Start launches an agent and initializes the connection. trace may be nil.
func Start(ctx context.Context, launch Launch, observer Observer, trace io.Writer) (*Agent, error) {
	tracer := new(jsonrpc.Tracer)
	tracer.SetOutput(trace)
	process, err := startProcess(&launch, tracer)
	if err != nil {
		return nil, err
	}

	conn := &connection{launch: &launch, process: process, trace: tracer}
	a := &Agent{launch: &launch, process: process, conn: conn, terminals: &terminals{launch: &launch}}

	a.state = &sessionState{changed: func() { observer.StateChanged(a) }}
	a.conversation = &conversation{launch: &launch, conn: conn, state: a.state}
	a.settings = &settings{launch: &launch, conn: conn, conversation: a.conversation, state: a.state, warn: observer.Warn}
	a.prompts = &promptBuilder{launch: &launch, conn: conn, warn: observer.Warn}

	actions := launch.actionReader()
	a.tools = &toolReporter{actions: actions, conn: conn, terminals: a.terminals, observer: observer}
	a.permissions = newPermissions(actions, a.tools)

	conn.open(
		&requestServer{launch.Profile, observer, a.conversation, a.permissions, a.terminals},
		&updateListener{launch.Name, observer, a.conversation, a.state, a.tools},
	)
	if err := conn.initialize(ctx); err != nil {
		a.Stop(0)
		return nil, err
	}
	return a, nil
}

// NewSession begins a conversation and returns the agent's id for it.
func (a *Agent) NewSession(ctx context.Context) (string, error) { return a.conversation.begin(ctx) }

// Restore brings back an earlier conversation. History that the agent replays is not reported.
func (a *Agent) Restore(ctx context.Context, id string) error { return a.conversation.restore(ctx, id) }

// Adopt is Restore for a conversation that was begun elsewhere, whose history is reported.
func (a *Agent) Adopt(ctx context.Context, id string) error {
	a.conversation.wantsHistory.Store(true)
	defer a.conversation.wantsHistory.Store(false)
	defer a.tools.calls.Clear()
	return a.conversation.restore(ctx, id)
}

// CloseSession lets the agent finish with its conversation, before it is stopped.
func (a *Agent) CloseSession(ctx context.Context) { a.conversation.close(ctx) }

// Prompt runs one turn. It closes sent once the prompt is on its way, after
// which Cancel or Steer cannot overtake it. Ending ctx abandons the turn.
func (a *Agent) Prompt(ctx context.Context, message Message, sent chan<- struct{}) (model.StopReason, error) {
	blocks, err := a.prompts.blocks(message)
	if err != nil {
		return "", err
	}
	a.tools.clear() // an earlier turn's calls describe none of this one's requests
	return a.conversation.prompt(ctx, blocks, sent)
}

// Steer puts text into the running turn, and reports false if the agent cannot or did not take it.
func (a *Agent) Steer(ctx context.Context, text string) bool { return a.conversation.steer(ctx, text) }

// Cancel asks the agent to end its turn.
func (a *Agent) Cancel() { a.conversation.cancel() }

// AbandonTools shows the open tool calls of a turn that was cut short as cancelled, and with kill ends its
// terminals. It reports whether a command may still be running, which only stopping the agent would end.
func (a *Agent) AbandonTools(kill bool) (commandLeft bool) {
	if kill {
		a.terminals.killAll()
	}
	hadCommand := a.tools.cancelOpen()
	return hadCommand && kill && a.launch.Profile.CommandsOutliveCancel
}

// State returns what the agent has told about its session.
func (a *Agent) State() (model.AgentState, model.Usage) { return a.state.snapshot() }

// Choice finds the option that the user means by typed, and the setting that it belongs to.
func (a *Agent) Choice(category model.Category, typed string) (model.Setting, model.Option, error) {
	return a.settings.choice(category, typed)
}

// Set chooses the agent's mode, model or effort.
func (a *Agent) Set(ctx context.Context, category model.Category, typed string) error {
	return a.settings.set(ctx, category, typed)
}

// AskingMode reports whether the agent is known to keep asking in a mode.
func (a *Agent) AskingMode(mode string) bool { return a.settings.asksIn(mode) }

// MakeAsk moves the agent to the mode in which it asks, and fails if it will not go.
func (a *Agent) MakeAsk(ctx context.Context) error { return a.settings.makeAsk(ctx) }

// DenialEndsTurn reports whether the agent ends its turn by itself when it is refused.
func (a *Agent) DenialEndsTurn() bool { return a.launch.Profile.DenialEndsTurn }

// Answered closes once the agent has been sent the answers to all its permission requests.
// Claude puts off a steer that comes sooner.
func (a *Agent) Answered() <-chan struct{} { return a.permissions.answered() }

// Trace starts recording the wire to out, or stops if it is nil.
func (a *Agent) Trace(out io.Writer) { a.conn.trace.SetOutput(out) }

// Silence is how long the wire has been quiet.
func (a *Agent) Silence() time.Duration { return a.conn.rpc.Silence() }

// Waiting reports whether the agent waits for an answer from us.
func (a *Agent) Waiting() bool { return a.conn.rpc.Serving() }

// Busy reports whether the agent is Waiting, or has a tool at work.
func (a *Agent) Busy() bool { return a.Waiting() || a.tools.calls.AtWork() }

// Done closes when the agent has gone and all that it said has been handled.
func (a *Agent) Done() <-chan struct{} { return a.process.gone }

// Departure says how the agent went, once Done is closed.
func (a *Agent) Departure() *model.Error { return a.process.exitError("") }

// Stop closes the agent's stdin and goes on reading until it exits, for linger
// at most. Then it ends whatever is left of the agent and its terminals.
func (a *Agent) Stop(linger time.Duration) {
	a.stop.Do(func() {
		a.process.stop(linger)
		a.tools.clear()
		a.terminals.close()
		a.process.closePipes()
	})
}
