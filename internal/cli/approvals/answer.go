package approvals

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"acpbot/internal/cli/cmdutil"
	"acpbot/internal/model"
	"acpbot/internal/view"
	"acpbot/internal/view/termtext"
)

func approveCommand(f *cmdutil.Factory) *cobra.Command {
	answer := model.Answer{Allow: true}
	cmd := &cobra.Command{
		Use: "approve ID", Short: "Allow one waiting action",
		Example: "  acpbot approve k3m9xa\n  acpbot approve k3m9xa --remember repo\n  acpbot approve k3m9xa --remember session --wider",
		RunE:    f.Run(cmdutil.AnyHost, func(ctx context.Context, c cmdutil.Call) error { return send(ctx, c, c.Args[0], answer) }),
	}
	cmdutil.ChoiceFlag(cmd, &answer.Remember, "remember",
		[]string{string(model.ReachTurn), string(model.ReachSession), string(model.ReachRepo), string(model.ReachRun)},
		"also save the rule that the card shows, for this `scope`: turn, session, repo or a workflow's run")
	cmd.Flags().BoolVar(&answer.Wider, "wider", false, "with --remember, save the card's wider rule instead")
	return cmd
}

func denyCommand(f *cmdutil.Factory) *cobra.Command {
	var answer model.Answer
	cmd := &cobra.Command{
		Use: "deny ID", Short: "Refuse one waiting action",
		Example: `  acpbot deny k3m9xa --reason "use the staging database"`,
		RunE:    f.Run(cmdutil.AnyHost, func(ctx context.Context, c cmdutil.Call) error { return send(ctx, c, c.Args[0], answer) }),
	}
	cmd.Flags().StringVar(&answer.Reason, "reason", "", "why, as `text` for the agent and the audit log")
	return cmd
}

func answerCommand(f *cmdutil.Factory) *cobra.Command {
	return &cobra.Command{
		Use: "answer ID [VALUE | KEY=VALUE]...", Short: "Answer an agent's question", Args: cmdutil.Takes(1, -1),
		Long: `Answer a question. Give an option by its number or its label; anything else is
free text, where the question allows that. With several fields, give one value
for each in order, or name them as KEY=VALUE. Repeat a key to choose several.`,
		Example: "  acpbot answer k3m9xa SQLite\n  acpbot answer k3m9xa 1 3\n  acpbot answer k3m9xa name=demo tags=a tags=b",
		RunE:    f.Run(cmdutil.AnyHost, runAnswer),
	}
}

func runAnswer(ctx context.Context, c cmdutil.Call) error {
	approval, err := c.Fleet.Approvals().Get(ctx, c.Args[0])
	if err != nil {
		return err
	}
	if approval.Question == nil {
		return model.Errorf(model.CodeUsage, "%s is not a question", approval.ID).
			Fix("use: %s", termtext.HowToAnswer(view.CardOf(approval)))
	}

	values, err := approval.Question.Assign(c.Args[1:])
	if err != nil {
		return err
	}
	return send(ctx, c, approval.ID, model.Answer{Allow: true, Values: values})
}

func send(ctx context.Context, c cmdutil.Call, id string, answer model.Answer) error {
	approval, err := c.Fleet.Approvals().Answer(ctx, id, answer)
	if err != nil {
		return err
	}

	text := model.Head(approval.Subject(), 200)
	if answer.Remember != "" {
		text += fmt.Sprintf("; remembered for this %s: %s", answer.Remember, view.Remembered(approval.Saves(answer)))
	}
	return c.Printf(approval, "%s %s: %s %s", approval.State, approval.ID, approval.Kind, text)
}
