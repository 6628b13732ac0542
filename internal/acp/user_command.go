package acp

import (
	"context"

	"acpbot/internal/model"
	"acpbot/internal/sys/proc"
	"acpbot/internal/sys/terminal"
)

// Launch returns what the agent was started with.
func (a *Agent) Launch() Launch { return *a.launch }

// Run runs a line of the user's as an agent's terminals are run, and returns the last bytes of its output.
// Meanwhile it gives progress the last lines, when they have changed.
func (l Launch) Run(ctx context.Context, line string, lastBytes int, progress func(string)) (string, proc.Exit, error) {
	running, err := terminal.Start(terminal.Command{Script: line, Dir: l.Dir, OutputLimit: lastBytes}, l.TerminalEnv, l.Launcher)
	if err != nil {
		return "", proc.Exit{}, err
	}
	defer running.Release()

	exit, err := follow(ctx, running, progress)
	if err != nil {
		running.Kill()
		exit = proc.Exit{Code: -1}
	}
	output, _, _ := running.Output()
	return output, exit, err
}

func follow(ctx context.Context, running *terminal.Terminal, progress func(string)) (proc.Exit, error) {
	for shown := ""; ctx.Err() == nil; {
		moment, cancel := context.WithTimeout(ctx, outputEvery)
		exit, err := running.Wait(moment)
		cancel()
		if err == nil {
			return exit, nil
		}

		output, _, _ := running.Output()
		if lastLines := model.Tail(output, maxRunningOutput); lastLines != shown {
			shown = lastLines
			progress(lastLines)
		}
	}
	return proc.Exit{}, context.Cause(ctx)
}
