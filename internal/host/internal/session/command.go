package session

import (
	"context"
	"fmt"

	"acpbot/internal/acp"
	"acpbot/internal/model"
	"acpbot/internal/sys/proc"
	"acpbot/internal/sys/terminal"
)

// maxCommandOutput is how much of its output a turn that is a command keeps.
const maxCommandOutput = 256 << 10

// runCommand is a turn with no agent. Its text is a command line, which is judged and confined as an agent's would be.
func (t *turn) runCommand() (model.StopReason, error) {
	if err := t.r.m.hooks.prepareDir(t.ctx, t.session, t.r.out); err != nil {
		return "", err
	}
	t.r.m.hooks.beforePrompt(t.ctx, t.Turn, t.session, t.r.out)
	err := t.r.agent.WithoutAgent(t.ctx, t.Ceiling, func(launch acp.Launch) error {
		if err := t.gate.Execute(t.ctx, terminal.Command{Script: t.Text, Dir: launch.Dir}); err != nil {
			return err
		}
		_, _, err := t.showCommand(t.Text, func(progress func(string)) (string, proc.Exit, error) {
			return launch.Run(t.ctx, t.Text, maxCommandOutput, progress)
		})
		return err
	})
	if t.ctx.Err() != nil {
		err = context.Cause(t.ctx)
	}
	return model.StopEndTurn, err
}

// showCommand puts a command of the host's own in the transcript as a tool call. Its start is on record before it runs.
func (t *turn) showCommand(title string, run func(progress func(lastLines string)) (string, proc.Exit, error)) (string, proc.Exit, error) {
	call := model.ToolCall{ID: fmt.Sprint(model.CheckCall, t.ID), Kind: model.KindExecute, Title: model.Head(title, 200), Status: model.ToolRunning}
	t.r.out.EndMessage()
	if err := t.r.out.Record(model.Event{Type: model.EventTool, Tool: new(call)}); err != nil {
		return "", proc.Exit{}, err
	}

	output, exit, err := run(func(lastLines string) {
		soFar := call
		soFar.Output = lastLines
		t.r.out.Emit(model.Event{Type: model.EventOutput, Tool: &soFar})
	})
	call.Output, call.ExitCode, call.Status = output, &exit.Code, model.ToolFailed
	if err == nil && exit.Code == 0 {
		call.Status = model.ToolCompleted
	}
	t.r.out.EndMessage(model.Event{Type: model.EventTool, Tool: &call})
	return output, exit, err
}
