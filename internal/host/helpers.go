package host

import (
	"context"
	"io"

	"acpbot/internal/acp/codexfilter"
	"acpbot/internal/acp/demo"
	"acpbot/internal/host/internal/confine/outside"
	"acpbot/internal/host/internal/mcp"
	"acpbot/internal/host/internal/workflow/script"
	"acpbot/internal/model"
	"acpbot/internal/sys/sandbox"
	"acpbot/internal/sys/sandbox/pid1"
)

// Helper is a hidden command that the host, or an agent, runs acpbot's own program with.
// None reads the config, which a sandbox hides.
type Helper struct {
	Name string
	// MinArgs counts the arguments that Run needs.
	MinArgs int
	Run     func(ctx context.Context, args []string, in io.Reader, out io.Writer) error
}

// Helpers lists the hidden commands.
func Helpers() []Helper {
	return []Helper{
		{Name: mcp.ServerCommand, Run: func(ctx context.Context, _ []string, in io.Reader, out io.Writer) error {
			return mcp.Relay(ctx, model.ToolServer, in, out)
		}},
		{Name: mcp.ProxyCommand, MinArgs: 1, Run: func(ctx context.Context, args []string, in io.Reader, out io.Writer) error {
			return mcp.Relay(ctx, args[0], in, out)
		}},
		{Name: mcp.StartCommand, MinArgs: 2, Run: func(_ context.Context, args []string, _ io.Reader, _ io.Writer) error {
			return mcp.Start(args[0], args[1:])
		}},
		{Name: mcp.HeldCommand, MinArgs: 1, Run: func(ctx context.Context, args []string, _ io.Reader, _ io.Writer) error {
			return mcp.StartHeld(ctx, args[0])
		}},
		{Name: sandbox.Command, Run: func(_ context.Context, args []string, _ io.Reader, _ io.Writer) error {
			return sandbox.Exec(args)
		}},
		{Name: pid1.Command, Run: func(context.Context, []string, io.Reader, io.Writer) error { return pid1.Run() }},
		{Name: outside.Command, MinArgs: 1, Run: func(ctx context.Context, args []string, _ io.Reader, _ io.Writer) error {
			return outside.Shim(ctx, args[0], args[1:])
		}},
		{Name: script.Command, Run: func(_ context.Context, _ []string, in io.Reader, out io.Writer) error { return script.Serve(in, out) }},
		{Name: demo.Command, Run: func(ctx context.Context, _ []string, in io.Reader, out io.Writer) error {
			demo.Serve(ctx, in, out)
			return nil
		}},
		{Name: codexfilter.Command, Run: codexfilter.Run},
	}
}
