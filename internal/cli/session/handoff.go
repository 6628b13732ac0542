package session

import (
	"context"

	"github.com/spf13/cobra"

	"acpbot/internal/cli/cmdutil"
)

func handOffCommand(f *cmdutil.Factory) *cobra.Command {
	return &cobra.Command{
		Use: "handoff [NAME]", Short: "Pass a session to your phone, with a summary of where it stands",
		Long: `Give a session a Telegram topic, and a summary there. Its work goes on, and
you can come back to it here at any time. The bridge must be running.`,
		Example: "  acpbot session handoff fix",
		RunE:    f.Run(cmdutil.AnyHost, inSession(handOff)),
	}
}

func handOff(ctx context.Context, c cmdutil.Call, name string) error {
	s, err := c.Fleet.Sessions().HandOff(ctx, name)
	if err != nil {
		return err
	}
	return c.Printf(s, "handed %s to the phone", s.Name)
}
