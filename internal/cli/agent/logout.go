package agent

import (
	"context"

	"github.com/spf13/cobra"

	"acpbot/internal/cli/cmdutil"
	"acpbot/internal/config"
	"acpbot/internal/model"
)

func logoutCommand(f *cmdutil.Factory) *cobra.Command {
	return &cobra.Command{
		Use: "logout AGENT", Short: "Sign out of an agent, also for its use outside acpbot",
		Example: "  acpbot agent logout codex",
		RunE:    f.Run(cmdutil.ValidConfig, logout), ValidArgsFunction: cmdutil.FromConfig(f, (*config.Config).AgentNames),
	}
}

func logout(ctx context.Context, c cmdutil.Call) error {
	where := model.SessionSpec{Agent: c.Args[0]}
	if err := cmdutil.FromHere(&where); err != nil {
		return err
	}
	if err := c.Fleet.Agents().Logout(ctx, where); err != nil {
		return err
	}
	return c.Printf(model.SessionSpec{Agent: where.Agent}, "signed out of %s", where.Agent)
}
