package session

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"acpbot/internal/cli/cmdutil"
	"acpbot/internal/cli/input"
	"acpbot/internal/cli/run"
	"acpbot/internal/client"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

func cancelledText(c model.Cancellation) string {
	turn := "no turn was running"
	if c.Running {
		turn = "cancelled the running turn"
	}
	if c.Dropped == 0 {
		return turn
	}
	return fmt.Sprintf("%s, and dropped %s", turn, view.Counted(c.Dropped, "queued prompt"))
}

func cancelCommand(f *cmdutil.Factory) *cobra.Command {
	return &cobra.Command{
		Use: "cancel [NAME]", Short: "Stop the running turn and clear the queue", Example: "  acpbot session cancel fix",
		RunE: f.Run(cmdutil.AnyHost, inSession(runCancel)),
	}
}

func runCancel(ctx context.Context, c cmdutil.Call, name string) error {
	result, err := c.Fleet.Sessions().Cancel(ctx, name, 0)
	if err != nil {
		return err
	}
	return c.Printf(result, "%s", cancelledText(result))
}

func steerCommand(f *cmdutil.Factory) *cobra.Command {
	return &cobra.Command{
		Use: "steer NAME [TEXT] [-]", Short: "Change the agent's course now, keeping its context and the queue",
		Example: `  acpbot session steer fix "use the existing helper instead"`,
		Args:    cmdutil.Takes(2, -1), RunE: f.Run(cmdutil.AnyHost, runSteer),
	}
}

func runSteer(ctx context.Context, c cmdutil.Call) error {
	text, err := input.Prompt(ctx, c.Factory, c.Args[1:])
	if err != nil {
		return err
	}

	steered, err := c.Fleet.Sessions().Steer(ctx, c.Args[0], text)
	if err != nil {
		return err
	}
	if steered.Injected {
		return c.Printf(steered, "the running turn has it")
	}
	return c.Printf(steered, "it runs next, as turn %d", steered.TurnNumber)
}

func queueCommand(f *cmdutil.Factory) *cobra.Command {
	return &cobra.Command{
		Use: "queue [NAME] [PROMPT] [-]", Short: "List the prompts that wait, or add one",
		Example: "  acpbot session queue fix\n  acpbot session queue fix \"then update the changelog\"",
		Args:    cobra.ArbitraryArgs, RunE: f.Run(cmdutil.AnyHost, inSession(runQueue)),
	}
}

func runQueue(ctx context.Context, c cmdutil.Call, name string) error {
	detail, err := c.Fleet.Sessions().Get(ctx, name)
	if err != nil {
		return err
	}
	if len(c.Args) < 2 {
		return queueTable.Print(c.Factory, detail.Queue)
	}

	text, err := input.Prompt(ctx, c.Factory, c.Args[1:])
	if err != nil {
		return err
	}
	return run.Queue(ctx, c, model.Submission{Session: model.SessionSpec{Name: detail.Name}, Prompt: model.Prompt{Text: text}})
}

var queueTable = cmdutil.Table[model.Turn]{
	Header: "TURN QUEUED PROMPT", Empty: "The queue is empty.",
	Row: func(t model.Turn) []string {
		return []string{fmt.Sprint(t.Number), t.Created.Local().Format(time.TimeOnly), model.Head(t.Text, 100)}
	},
}

type unqueueOptions struct{ all bool }

func unqueueCommand(f *cmdutil.Factory) *cobra.Command {
	var o unqueueOptions
	cmd := &cobra.Command{
		Use: "unqueue NAME [TURN]", Short: "Take a prompt off the queue: the given one, or else the last",
		Example: "  acpbot session unqueue fix 2\n  acpbot session unqueue fix --all",
		RunE:    f.Run(cmdutil.AnyHost, o.run),
	}
	cmd.Flags().BoolVar(&o.all, "all", false, "take them all off; the running turn goes on")
	return cmd
}

func (o *unqueueOptions) run(ctx context.Context, c cmdutil.Call) error {
	detail, err := c.Fleet.Sessions().Get(ctx, c.Args[0])
	if err != nil {
		return err
	}

	var turn int64
	switch {
	case len(c.Args) == 2:
		var typed typedTurn
		if typed.Set(c.Args[1]) != nil || typed.value == 0 || o.all {
			return model.Errorf(model.CodeUsage, "give either one turn's number or --all").
				Fix("`acpbot session queue %s` shows the numbers", c.Args[0])
		}
		tries, _, err := typed.find(ctx, c, c.Args[0])
		if err != nil {
			return err
		}
		turn = tries[len(tries)-1].ID // only the last can still wait
	case o.all:
	case len(detail.Queue) == 0:
		return model.Errorf(model.CodeNotFound, "the queue of session %s is empty", detail.Name)
	default:
		turn = detail.Queue[len(detail.Queue)-1].ID
	}

	result, err := c.Fleet.Sessions().Unqueue(ctx, c.Args[0], turn)
	if err != nil {
		return err
	}
	return c.Printf(result, "dropped %s", view.Counted(result.Dropped, "queued prompt"))
}

type waitOptions struct{ limit time.Duration }

func waitCommand(f *cmdutil.Factory) *cobra.Command {
	var o waitOptions
	cmd := &cobra.Command{
		Use: "wait [NAME]", Short: "Wait until a session's queue is done; exit as its last turn ended",
		Example: `  acpbot run --session fix --detach "run the tests" && acpbot session wait fix`,
		RunE:    f.Run(cmdutil.AnyHost, inSession(o.run)),
	}
	cmdutil.DurationFlag(cmd, &o.limit, "timeout", "give up after this long, with exit status 3; the session goes on")
	return cmd
}

func (o *waitOptions) run(ctx context.Context, c cmdutil.Call, name string) error {
	ctx, cancel := cmdutil.Within(ctx, o.limit, "the session did not finish")
	defer cancel()

	detail, err := c.Fleet.Sessions().Wait(ctx, name)
	if client.LostHost(err) { // the next host carries on with the queue
		detail, err = c.Fleet.Sessions().Wait(ctx, name)
	}
	if err == nil {
		err = c.Print(detail, "")
	}
	if err != nil || detail.LastTurn == nil {
		return err
	}
	return run.Result(*detail.LastTurn)
}
