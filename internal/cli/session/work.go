package session

import (
	"cmp"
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

func messageFlag(cmd *cobra.Command, request *model.WorkRequest) {
	cmd.Flags().StringVarP(&request.Message, "message", "m", "", "the `text` of the commit of what is uncommitted")
}

func intoFlag(cmd *cobra.Command, request *model.WorkRequest) {
	cmd.Flags().StringVar(&request.Into, "into", "", "this `branch` instead of the session's base branch")
}

// noteWarnings shows what went wrong while a new session's worktree was readied, since no turn is being followed.
func noteWarnings(ctx context.Context, c cmdutil.Call, s model.Session) {
	if s.Branch == "" {
		return
	}
	for event, err := range c.Fleet.Events(ctx, api.EventQuery{Session: s.Name}) {
		if err == nil && event.Type == model.EventWarning { // the transcript has them in any case
			fmt.Fprint(c.Err, view.Indent("warning: ", view.Prose(event.Text)))
		}
	}
}

// question is a preview that needs a yes.
type question struct {
	// preview is what --json prints if the yes is missing, and text what is shown otherwise.
	preview    any
	text       string
	would, ask string
}

func (q question) confirm(ctx context.Context, c cmdutil.Call, yes bool) error {
	if !c.JSON {
		fmt.Fprint(c.Err, q.text)
	}
	if yes {
		return nil
	}
	unconfirmed := model.Errorf(model.CodeConfirm, "this would %s", q.would).Fix("add --yes to go ahead")
	if c.JSON {
		return cmp.Or[error](c.Print(q.preview, ""), unconfirmed)
	}
	return input.Confirm(ctx, c.Factory, unconfirmed, q.ask)
}

type commitOptions struct{ model.WorkRequest }

func commitCommand(f *cmdutil.Factory) *cobra.Command {
	var o commitOptions
	cmd := &cobra.Command{
		Use: "commit [NAME]", Short: "Commit what is uncommitted in a session's worktree",
		Long: `Commit what is uncommitted in a session's worktree, on its own branch.
New files with a secret's name, such as .env, are left out. No git hook runs.`,
		Example: "  acpbot session commit fix -m \"Turn on debug logging\"",
		RunE:    f.Run(cmdutil.AnyHost, inSession(o.run)),
	}
	messageFlag(cmd, &o.WorkRequest)
	return cmd
}

func (o *commitOptions) run(ctx context.Context, c cmdutil.Call, name string) error {
	o.Env = os.Environ()
	done, err := c.Fleet.Worktrees().Commit(ctx, name, o.WorkRequest)
	if err != nil {
		return err
	}

	if !c.JSON {
		fmt.Fprint(c.Err, view.Stat(done.Files), view.Remarks(done.Uncommitted, done.Notes))
	}
	if done.Commit == "" {
		return c.Printf(done, "nothing to commit on %s", done.Branch)
	}
	return c.Printf(done, "committed %.10s on %s", done.Commit, done.Branch)
}

type discardOptions struct{ yes bool }

func discardCommand(f *cmdutil.Factory) *cobra.Command {
	var o discardOptions
	cmd := &cobra.Command{
		Use: "discard [NAME]", Short: "Delete a session's worktree and branch, and close it",
		Long: `Name the commits and files that are only in a session's worktree, ask, and then
delete the worktree and its branch. The session closes, and its transcript stays.`,
		Example: "  acpbot session discard fix",
		RunE:    f.Run(cmdutil.AnyHost, inSession(o.run)),
	}
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	return cmd
}

func (o *discardOptions) run(ctx context.Context, c cmdutil.Call, name string) error {
	request := model.WorkRequest{Env: os.Environ()}
	plan, err := c.Fleet.Worktrees().PreviewDiscard(ctx, name, request)
	if err != nil {
		return err
	}
	q := question{preview: plan, text: view.DiscardPreview(plan), would: "delete " + plan.Branch + " and its worktree", ask: "Discard it?"}
	if err := q.confirm(ctx, c, o.yes); err != nil {
		return err
	}

	request.ID = plan.ID
	done, err := c.Fleet.Worktrees().Discard(ctx, name, request)
	if err != nil {
		return err
	}
	return c.Printf(done, "%s", view.Discarded(done, name))
}

type pullOptions struct {
	model.PullOptions
	yes bool
}

func pullCommand(f *cmdutil.Factory) *cobra.Command {
	var o pullOptions
	cmd := &cobra.Command{
		Use: "pr [NAME]", Short: "Push a session's branch, and open a pull request with gh",
		Long: `Show what will be pushed, and ask. Then commit what is uncommitted, push the
session's branch, and open a pull request into its base branch with your gh.
If one is open already, the push updates it. A push is never forced.`,
		Example: "  acpbot session pr fix\n  acpbot session pr fix --draft --title \"Turn on debug logging\" --yes",
		RunE:    f.Run(cmdutil.AnyHost, inSession(o.run)),
	}
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&o.Draft, "draft", false, "open it as a draft")
	cmd.Flags().StringVar(&o.Title, "title", "", "the pull request's title, as `text`")
	messageFlag(cmd, &o.WorkRequest)
	intoFlag(cmd, &o.WorkRequest)
	return cmd
}

func (o *pullOptions) run(ctx context.Context, c cmdutil.Call, name string) error {
	o.Env = os.Environ()
	plan, err := c.Fleet.Worktrees().PreviewPull(ctx, name, o.PullOptions)
	if err != nil {
		return err
	}
	would := fmt.Sprintf("push %s to %s, and open a pull request", view.Counted(plan.Total(), "commit"), plan.Remote)
	q := question{preview: plan, text: view.PullPreview(plan), would: would, ask: "Push it?"}
	if err := q.confirm(ctx, c, o.yes); err != nil {
		return err
	}

	o.ID = plan.ID
	done, err := c.Fleet.Worktrees().OpenPull(ctx, name, o.PullOptions)
	if err != nil {
		return err
	}
	if done.Existed {
		return c.Printf(done, "updated the pull request %s", done.URL)
	}
	return c.Printf(done, "opened the pull request %s", done.URL)
}
