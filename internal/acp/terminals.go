package acp

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"acpbot/internal/acp/field"
	"acpbot/internal/acp/jsonrpc"
	"acpbot/internal/acp/toolcall"
	"acpbot/internal/model"
	"acpbot/internal/sys/proc"
	"acpbot/internal/sys/terminal"
	"acpbot/internal/sys/workspace"
)

const maxTerminals = 64

var errTooManyTerminals = fmt.Errorf("%d terminals are open, which is the limit; release one first", maxTerminals)

// terminals holds the commands that an agent has started and not released.
type terminals struct {
	launch *Launch

	mu     sync.Mutex
	open   map[string]*terminal.Terminal
	issued int
	// released keeps the end of the latest outputs, for tool calls that finish after their terminal.
	released []releasedTerminal
}

type releasedTerminal struct {
	id, output string
	exitCode   *int
}

func (t *terminals) create(
	ctx context.Context, gate Gate, params sdk.CreateTerminalRequest,
) (sdk.CreateTerminalResponse, error) {
	var none sdk.CreateTerminalResponse
	if strings.TrimSpace(params.Command) == "" {
		return none, model.Errorf(model.CodeUsage, "command is empty")
	}

	dir := t.launch.Dir
	if params.Cwd != nil && *params.Cwd != "" {
		dir = workspace.Absolute(dir, *params.Cwd)
	}
	command := terminal.NewCommand(params.Command, params.Args, workspace.Resolve(dir))
	command.OutputLimit = countOr(params.OutputByteLimit, terminal.MaxOutput)
	for _, variable := range params.Env {
		command.Env = append(command.Env, variable.Name+"="+variable.Value)
	}

	if unwrap := t.launch.Profile.Terminal; unwrap != nil {
		command = unwrap(command)
		command.Dir = workspace.Resolve(command.Dir)
	}

	if t.full() { // nobody is asked about what cannot run
		return none, errTooManyTerminals
	}
	if err := gate.Execute(ctx, command); err != nil {
		return none, err
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.open) >= maxTerminals {
		return none, errTooManyTerminals
	}
	started, err := terminal.Start(t.onHost(command), t.launch.TerminalEnv, t.launch.Launcher)
	if err != nil {
		return none, err
	}

	if t.open == nil {
		t.open = map[string]*terminal.Terminal{}
	}
	t.issued++
	id := fmt.Sprintf("term-%d", t.issued)
	t.open[id] = started
	return sdk.CreateTerminalResponse{TerminalId: sdk.TerminalId(id)}, nil
}

// onHost lets the host find a command's directory and program.
func (t *terminals) onHost(command terminal.Command) terminal.Command {
	if t.launch.HostPath == nil {
		return command
	}
	command.Dir = t.launch.HostPath(command.Dir)
	if len(command.Argv) > 0 {
		command.Argv = append([]string{t.launch.HostPath(command.Argv[0])}, command.Argv[1:]...)
	}
	return command
}

func (t *terminals) full() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.open) >= maxTerminals
}

// use serves the four methods that take a terminal's id.
func (t *terminals) use(method, id string) jsonrpc.Reply {
	t.mu.Lock()
	term, ok := t.open[id]
	t.mu.Unlock()
	if !ok {
		return refuse(model.Errorf(model.CodeNotFound, "there is no terminal %q", model.Head(id, field.MaxLabel)))
	}

	return func(ctx context.Context) (any, error) {
		switch method {
		case sdk.ClientMethodTerminalOutput:
			output, truncated, exit := term.Output()
			return sdk.TerminalOutputResponse{Output: output, Truncated: truncated, ExitStatus: exitStatus(exit)}, nil
		case sdk.ClientMethodTerminalWaitForExit:
			exit, err := term.Wait(ctx)
			return exitStatus(&exit), err
		case sdk.ClientMethodTerminalKill:
			term.Kill()
		default:
			t.release(id, term)
		}
		return struct{}{}, nil
	}
}

func exitStatus(exit *proc.Exit) *sdk.TerminalExitStatus {
	switch {
	case exit == nil:
		return nil
	case exit.Signal != "":
		return &sdk.TerminalExitStatus{Signal: &exit.Signal}
	}
	return &sdk.TerminalExitStatus{ExitCode: new(int64(exit.Code))}
}

func (t *terminals) release(id string, term *terminal.Terminal) {
	term.Release()
	output, exitCode := summarize(term)
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.open, id)
	t.released = t.released[max(0, len(t.released)-maxTerminals):]
	t.released = append(t.released, releasedTerminal{strings.Clone(id), output, exitCode})
}

func summarize(term *terminal.Terminal) (output string, exitCode *int) {
	output, _, exit := term.Output()
	if exit != nil {
		exitCode = &exit.Code
	}
	return strings.Clone(model.Tail(output, toolcall.OutputKept)), exitCode
}

// summary returns the end of a terminal's output and its exit code, for display.
func (t *terminals) summary(id string) (output string, exitCode *int, ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if term, ok := t.open[id]; ok {
		output, exitCode = summarize(term)
		return output, exitCode, true
	}
	if i := slices.IndexFunc(t.released, func(r releasedTerminal) bool { return r.id == id }); i >= 0 {
		return t.released[i].output, t.released[i].exitCode, true
	}
	return "", nil, false
}

func (t *terminals) killAll() { t.each((*terminal.Terminal).Kill) }

func (t *terminals) close() { t.each((*terminal.Terminal).Release) }

func (t *terminals) each(do func(*terminal.Terminal)) {
	t.mu.Lock()
	open := slices.Collect(maps.Values(t.open))
	t.mu.Unlock()
	var all sync.WaitGroup
	for _, term := range open {
		all.Go(func() { do(term) })
	}
	all.Wait()
}
