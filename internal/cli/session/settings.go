package session

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"acpbot/internal/api"
	"acpbot/internal/cli/cmdutil"
	"acpbot/internal/cli/input"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

type setOptions struct{ model.SessionChange }

func setCommand(f *cmdutil.Factory) *cobra.Command {
	var o setOptions
	cmd := &cobra.Command{
		Use: "set [NAME]", Short: "Choose a session's model, effort, agent mode, directory or agent; list the choices",
		Long: `Change a session. With no flags, list what its agent offers.

Another agent or directory begins a new conversation, which is handed a digest
of the transcript. For acpbot's own permission mode, see "acpbot permissions".`,
		Example: `  acpbot session set fix
  acpbot session set fix --model haiku --effort low
  acpbot session set fix --agent codex`,
		RunE: f.Run(cmdutil.ValidConfig, withNotices(o.run)),
	}

	flags := cmd.Flags()
	flags.StringVar(&o.Model, "model", "", "the agent's `model`")
	flags.StringVar(&o.Effort, "effort", "", "how hard the model thinks: a `level` that the agent offers")
	flags.StringVar(&o.AgentMode, "mode", "", "the agent's own `mode`, such as plan")
	flags.StringVar(&o.Cwd, "cwd", "", "work in this `directory`")
	flags.StringVarP(&o.Agent, "agent", "a", "", "switch to the agent with this `name`")
	flags.StringToStringVar(&o.Options, "option", nil, "give another of the agent's settings a value, as `ID=VALUE`")
	flags.Lookup("option").DefValue = ""
	cmdutil.MaxCostFlag(cmd, &o.MaxCost)
	flags.BoolVarP(&o.Confirmed, "yes", "y", false, "accept a mode in which the agent stops asking")
	return cmd
}

func (o *setOptions) run(ctx context.Context, c cmdutil.Call, name string) (err error) {
	o.Env = os.Environ()
	o.Cwd, err = cmdutil.PathFor(name, o.Cwd)
	if err != nil {
		return err
	}

	detail, err := c.Fleet.Sessions().Set(ctx, name, o.SessionChange)
	if model.HasCode(err, model.CodeConfirm) {
		question := view.InsteadOfAgentMode + "\nChoose it all the same?"
		if err := input.Confirm(ctx, c.Factory, err, question); err != nil {
			return err
		}
		o.Confirmed = true
		detail, err = c.Fleet.Sessions().Set(ctx, name, o.SessionChange)
	}
	if err != nil {
		return err
	}

	if !o.NeedsAgent() && o.MaxCost == nil || len(o.Options) > 0 {
		return c.Print(detail, c.OutStyle.Settings(detail.Settings))
	}
	return c.Print(detail, c.OutStyle.Session(model.SessionDetail{Session: detail.Session}))
}

type resumeOptions struct{ retry bool }

func resumeCommand(f *cmdutil.Factory) *cobra.Command {
	var o resumeOptions
	cmd := &cobra.Command{
		Use: "resume [NAME]", Short: "Reopen a session and bring its agent back now, or end its wait for a usage limit",
		Example: "  acpbot session resume fix",
		RunE:    f.Run(cmdutil.ValidConfig, withNotices(o.run)),
	}
	cmd.Flags().BoolVar(&o.retry, "retry", false, "go back to the conversation that the agent failed to load")
	return cmd
}

func (o *resumeOptions) run(ctx context.Context, c cmdutil.Call, name string) error {
	s, err := c.Fleet.Sessions().Resume(ctx, name, api.ResumeRequest{Env: os.Environ(), Retry: o.retry})
	if err != nil {
		return err
	}
	return c.Printf(s, "resumed %s", s.Name)
}

// withNotices is inSession that also shows what the host had to say about the session meanwhile.
func withNotices(action func(ctx context.Context, c cmdutil.Call, name string) error) cmdutil.Action {
	return inSession(func(ctx context.Context, c cmdutil.Call, name string) error {
		before, err := c.Fleet.Status(ctx)
		if err != nil {
			return err
		}
		err = action(ctx, c, name)
		if err != nil {
			return err
		}

		for event, err := range c.Fleet.Events(ctx, api.EventQuery{Session: name, After: before.Seq}) {
			if err == nil && (event.Type == model.EventNotice || event.Type == model.EventWarning) {
				fmt.Fprint(c.Err, c.ErrStyle.Progress(view.EntryOf(event)))
			}
		}
		return nil
	})
}
