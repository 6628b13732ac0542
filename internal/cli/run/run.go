// Package run has the commands that send a prompt and show its turn: run and demo.
package run

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"acpbot/internal/cli/asking"
	"acpbot/internal/cli/cmdutil"
	"acpbot/internal/cli/input"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

type options struct {
	model.Submission
	ask                  asking.Mode
	detach, waitForLimit bool
}

// Command is `acpbot run`.
func Command(f *cmdutil.Factory) *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use: "run [PROMPT] [-]", Short: "Give an agent a prompt, and follow its turn", Args: cmdutil.Takes(1, -1),
		Long: `Give an agent a prompt in the current directory. The reply goes to stdout and
all else to stderr.

Text that is piped in follows the prompt. If none has come after three seconds,
the prompt goes alone; with "-", stdin is waited for and may be the whole prompt.

Without --session the agent ends with the turn, and the transcript stays.
Ctrl-C cancels the turn; closing the terminal does not.`,
		Example: `  acpbot run "explain this repository"
  acpbot run --agent codex --session fix "make the tests pass"
  acpbot run --continue --mode plan "how would you split this package?"
  acpbot run --worktree --detach --until "go test ./..." "add a --verbose flag"
  git diff | acpbot run --permissions deny-all "review this"`,
		RunE: f.Run(cmdutil.ValidConfig, o.run), PreRunE: o.checkUntil,
	}

	cmdutil.NewSessionFlags(cmd, &o.Session)
	cmdutil.BaseFlag(cmd, &o.Session)
	cmdutil.DirsFlag(cmd, &o.Session)
	cmdutil.SessionFlag(cmd, &o.Session.Name, "create or continue")
	asking.Flag(cmd, &o.ask)
	cmdutil.DurationFlag(cmd, &o.Prompt.Timeout, "timeout",
		"stop when the agent is silent for this long; tools and approvals do not count")
	cmdutil.DurationFlag(cmd, &o.Prompt.MaxTime, "max-time", "stop after this long, whatever the turn is doing")
	flags := cmd.Flags()
	flags.StringVar(&o.Prompt.Model, "model", "", "the agent's `model`")
	flags.StringVar(&o.Prompt.Effort, "effort", "", "how hard the model thinks: a `level` that the agent offers")
	flags.StringVar(&o.Prompt.AgentMode, "mode", "", "the agent's own `mode`, such as plan")
	flags.BoolVarP(&o.Prompt.Confirmed, "yes", "y", false, "accept a mode in which the agent stops asking")
	flags.BoolVarP(&o.Continue, "continue", "c", false, "continue the newest session of the directory")
	cmd.MarkFlagsMutuallyExclusive("continue", "session")
	flags.StringArrayVar(&o.Prompt.Attachments, "attach", nil, "send this image or `file` with the prompt; may be repeated")
	flags.StringVar(&o.Prompt.Until.Command, "until", "", "after each turn run this `command`, and go on until it passes")
	flags.IntVar(&o.Prompt.Until.MaxTurns, "max-turns", model.DefaultMaxTurns, "with --until, give up after this `number` of turns")
	flags.BoolVar(&o.waitForLimit, "wait-for-limit", false, "at a limit on usage or cost, wait and go on, as --detach does, instead of failing")
	cmdutil.MaxCostFlag(cmd, &o.Session.MaxCost)
	flags.BoolVar(&o.detach, "detach", false, "queue the prompt and return")
	flags.StringVar(&o.Key, "key", "", "submit at most once under this `key`, however often the command is repeated")
	flags.StringVar(&o.Prompt.Trace, "trace", "", "record every ACP message in this `file`")
	return cmd
}

func (o *options) checkUntil(cmd *cobra.Command, _ []string) error {
	switch until, flags := &o.Prompt.Until, cmd.Flags(); {
	case flags.Changed("max-turns") && !flags.Changed("until"):
		return model.Errorf(model.CodeUsage, "--max-turns counts the turns of a check").Fix("add --until COMMAND")
	case until.MaxTurns < 1:
		return model.Errorf(model.CodeUsage, "--max-turns must be 1 or more")
	case !flags.Changed("until"):
		*until = model.Until{}
	}
	return nil
}

func (o *options) run(ctx context.Context, c cmdutil.Call) (err error) {
	keyboard := keyboardBesideStdin(c.Factory)
	if keyboard != nil {
		defer keyboard.Close()
	}

	read := input.Prompt
	if o.ask == asking.Prompt && keyboard == nil && !o.detach { // stdin is for the answers
		read = input.TextOrStdin
		if _, dash := input.CutDash(c.Args); !dash && input.IsRedirected(c.In) {
			c.Note("note: with --on-ask prompt and no terminal, stdin is read for answers, and is no part of the prompt")
		}
	}
	o.Prompt.Text, err = read(ctx, c.Factory, c.Args)
	if err != nil {
		return err
	}

	o.Prompt.DenyAsks = o.ask == asking.Deny
	if keyboard != nil {
		c.In = keyboard
	}
	if o.detach {
		return Queue(ctx, c, o.Submission)
	}
	o.Prompt.FailOnLimit = !o.waitForLimit
	_, err = newFollower(c, o.ask).runTurn(ctx, o.Submission)
	return err
}

// keyboardBesideStdin opens the terminal, but only if stdin holds the prompt and a person is still there to answer.
func keyboardBesideStdin(f *cmdutil.Factory) *os.File {
	if !input.IsRedirected(f.In) || !cmdutil.IsTerminal(f.Err) {
		return nil
	}
	keyboard, err := os.Open("/dev/tty")
	if err != nil {
		return nil
	}
	return keyboard
}

// Queue submits a prompt, and prints its receipt.
func Queue(ctx context.Context, c cmdutil.Call, submission model.Submission) error {
	receipt, err := submit(ctx, c, submission)
	if err != nil {
		return err
	}
	if receipt.Warning != "" {
		c.Explain("warning: %s", receipt.Warning)
	}
	return c.Printf(receipt, "queued as turn %d of session %s", receipt.TurnNumber, receipt.Session)
}

// Unattended runs a prompt to the end of its turn, and denies whatever would need an approval.
func Unattended(ctx context.Context, c cmdutil.Call, submission model.Submission) error {
	submission.Prompt.DenyAsks, submission.Prompt.FailOnLimit = true, true
	_, err := newFollower(c, asking.Deny).runTurn(ctx, submission)
	return err
}

func submit(ctx context.Context, c cmdutil.Call, submission model.Submission) (receipt model.Receipt, err error) {
	submission.Prompt.Trace, err = cmdutil.Absolute(submission.Prompt.Trace)
	if err != nil {
		return receipt, err
	}
	for i, path := range submission.Prompt.Attachments {
		submission.Prompt.Attachments[i], err = cmdutil.Absolute(path)
		if err != nil {
			return receipt, err
		}
	}
	if err := cmdutil.FromHere(&submission.Session); err != nil {
		return receipt, err
	}

	// Ctrl-C must not leave a turn running that we have no receipt to cancel.
	receipt, err = c.Fleet.Sessions().Submit(context.WithoutCancel(ctx), submission)
	if !model.HasReason(err, model.ReasonStopsAsking) {
		return receipt, err
	}
	if err := input.Confirm(ctx, c.Factory, err, view.InsteadOfAgentMode+"\nChoose it all the same?"); err != nil {
		return receipt, err
	}
	submission.Prompt.Confirmed = true
	return c.Fleet.Sessions().Submit(context.WithoutCancel(ctx), submission)
}
