package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"acpbot/internal/api"
	"acpbot/internal/cli/cmdutil"
	"acpbot/internal/model"
	"acpbot/internal/tui"
)

func tuiCommand(f *cmdutil.Factory) *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use: "tui", Short: "Work with all sessions and approvals on one screen", Example: "  acpbot tui\n  acpbot tui --session fix",
		Long: `Show every session and every approval, wherever it was started. Press ? for the
keys. Quitting leaves agents running. On a terminal, "acpbot" alone does the same.`,
		RunE: func(cmd *cobra.Command, _ []string) error { return runTUI(cmd.Context(), f, name) },
	}
	cmd.Flags().StringVarP(&name, "session", "s", "", "open on the session with this `name`")
	return cmd
}

func canShowTUI(f *cmdutil.Factory) bool {
	return cmdutil.IsTerminal(f.In) && cmdutil.IsTerminal(f.Out) && os.Getenv("TERM") != "dumb" && !f.JSON
}

// runTUI opens on a session, or with no name on the newest of this directory.
func runTUI(ctx context.Context, f *cmdutil.Factory, name string) error {
	if !canShowTUI(f) {
		return model.Errorf(model.CodeUsage, "the TUI needs a terminal, and prints no JSON").
			Fix("`acpbot events --follow` streams the same events")
	}

	fleet, err := f.Client(cmdutil.ValidConfig, "tui")
	if err != nil {
		return err
	}
	if _, err := fleet.Status(ctx); err != nil { // starts the host, while a failure can still be printed
		return err
	}

	var first model.SessionDetail
	if name != "" {
		first, err = fleet.Sessions().Get(ctx, name)
		if err != nil {
			return err
		}
	}

	dir, _ := os.Getwd() // it may be gone, which matters only if it is used
	caller := api.Caller{Dir: dir, Env: os.Environ()}
	return tui.Run(ctx, tui.Options{Host: fleet.Options, Caller: caller, In: f.In, Out: f.Out, Session: first.Session})
}
