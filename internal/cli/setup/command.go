package setup

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"acpbot/internal/bridge"
	bridgecmd "acpbot/internal/cli/bridge"
	"acpbot/internal/cli/cmdutil"
	"acpbot/internal/cli/doctor"
	"acpbot/internal/cli/run"
	"acpbot/internal/cli/service"
	"acpbot/internal/config"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

// testTurnLimit leaves time to download the agent.
const testTurnLimit = 11 * time.Minute

// Command is `acpbot setup`.
func Command(f *cmdutil.Factory) *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use: "setup", Short: "Choose an agent, repos and permissions, and try them",
		Long: `Ask a few questions, save the answers once you confirm them, and end with a test
turn. The rest of the config file stays as it is, comments included.

With any flag below, nothing is asked, and what no flag names stays as it is.

The permission modes are these. Where the sandbox works, approve-sandboxed is
recommended.

` + strings.TrimSuffix(cmdutil.ModeTable(), "\n"),
		Example: `  acpbot setup
  acpbot setup --permissions approve-sandboxed --package-hosts
  acpbot setup --agent codex --repo ~/code/shop --read-only-commands --service
  acpbot setup --telegram --test-turn=false < token.txt`,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd, f) },
	}
	o.addTo(cmd)
	return cmd
}

func (o *options) run(cmd *cobra.Command, f *cmdutil.Factory) error {
	found, err := f.Locate()
	if err != nil {
		return err
	}
	if _, err := config.Load(found.Paths.Config); err != nil { // unlike found.ConfigErr, this lets --config name a new file
		return err
	}

	asking := true
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { asking = asking && !flag.Changed })
	plan, services := NewPlan(found.Config, found.Paths), service.For(found)
	if asking {
		err = runWizard(cmd.Context(), f, plan, services)
	} else {
		err = o.fill(cmd, f, plan)
	}
	if err != nil {
		return err
	}
	if err := apply(cmd.Context(), f, plan, services, asking); err != nil {
		return err
	}

	if advice := plan.Advice(); advice != "" && !asking && o.permissions == "" {
		f.Explain("\n%s", advice)
	}
	f.Note("\nSaved. Next, type:  %s", plan.Next())
	return nil
}

func runWizard(ctx context.Context, f *cmdutil.Factory, plan *Plan, services *service.Manager) error {
	if !cmdutil.IsTerminal(f.In) || !cmdutil.IsTerminal(f.Err) || os.Getenv("TERM") == "dumb" {
		return model.Errorf(model.CodeUsage, "setup needs a terminal for its questions").
			Fix("give the answers as flags (see `acpbot setup --help`), or take the defaults with --yes")
	}
	canInstall := !services.Installed() && services.Installable(ctx) == nil
	return Wizard{Plan: plan, OfferService: canInstall}.Run(ctx)
}

func apply(ctx context.Context, f *cmdutil.Factory, plan *Plan, services *service.Manager, asking bool) error {
	if plan.Service {
		if err := services.Installable(ctx); err != nil {
			return err
		}
	}
	if err := plan.Save(); err != nil {
		return err
	}
	if err := f.Print(plan, plan.Summary()); err != nil {
		return err
	}

	if note := plan.EnableTopics(ctx); note != "" {
		f.Note("%s", note)
	}
	if plan.Service {
		if err := services.Install(ctx); err != nil {
			return fmt.Errorf("the settings are saved, but `acpbot service install` failed: %w", err)
		}
	}
	if plan.Bot != "" && asking {
		if err := pairPhone(ctx, f, plan.Bot); err != nil {
			return fmt.Errorf("the settings are saved, but pairing failed: %w", err)
		}
	}
	if plan.TestTurn {
		if err := testTurn(ctx, f, plan.Agent); err != nil {
			return fmt.Errorf("the settings are saved, but the test turn failed: %w", err)
		}
	}
	return nil
}

// testTurn has the agent reply in an empty folder, with everything else denied.
func testTurn(ctx context.Context, f *cmdutil.Factory, agent string) error {
	dir, err := os.MkdirTemp("", "acpbot-setup-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	fleet, err := f.Client(cmdutil.ValidConfig, "cli")
	if err != nil {
		return err
	}

	f.Note("\nAsking %s: %q", view.Line(agent), doctor.TestPrompt)
	aside := *f // stdout is for the plan
	aside.Out, aside.JSON = f.Err, false
	return run.Unattended(ctx, cmdutil.Call{Factory: &aside, Fleet: fleet}, model.Submission{
		Session: model.SessionSpec{Agent: agent, Cwd: dir, Permissions: model.DenyAll},
		Prompt:  model.Prompt{Text: doctor.TestPrompt, MaxTime: testTurnLimit},
	})
}

// pairPhone asks for a pairing code, with a bridge of its own running meanwhile if there is no other.
func pairPhone(ctx context.Context, f *cmdutil.Factory, bot string) error {
	fleet, err := f.Client(cmdutil.ValidConfig, "cli")
	if err != nil {
		return err
	}
	if pairing, err := fleet.Pairing().Get(ctx); err != nil || pairing.Paired {
		return err
	}

	var serving sync.WaitGroup
	defer serving.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if !bridge.Inspect(ctx, fleet.Paths).Running {
		slog.SetDefault(slog.New(slog.DiscardHandler))     // its log would write over the question
		serving.Go(func() { _ = bridgecmd.Serve(ctx, f) }) // doctor says why, should no code come
	}

	askCode(ctx, bot, func(code string) error {
		pairing, err := fleet.Pairing().Approve(ctx, code)
		if err == nil {
			f.Note("Paired with %s.", view.Line(pairing.String()))
		}
		return err
	})
	return nil
}
