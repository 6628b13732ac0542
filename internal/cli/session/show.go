package session

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"acpbot/internal/api"
	"acpbot/internal/cli/cmdutil"
	"acpbot/internal/client"
	"acpbot/internal/model"
	"acpbot/internal/view"
	"acpbot/internal/view/termtext"
)

type listOptions struct {
	open, steps bool
	where       model.SessionSpec
}

func listCommand(f *cmdutil.Factory) *cobra.Command {
	var o listOptions
	cmd := &cobra.Command{
		Use: "list", Aliases: []string{"ls"}, Short: "List sessions, oldest first, with child agents under their parents",
		Example: "  acpbot session list --open\n  acpbot session list --from-agent claude",
		RunE:    f.Run(cmdutil.AnyHost, o.run),
	}
	cmd.Flags().BoolVar(&o.open, "open", false, "leave out closed sessions")
	cmd.Flags().BoolVar(&o.steps, "steps", false, "also list the finished steps of workflows, as --json always does")
	cmd.Flags().StringVar(&o.where.Agent, "from-agent", "",
		"list instead the conversations that this `agent` has for the current directory, wherever they began")
	return cmd
}

func (o *listOptions) run(ctx context.Context, c cmdutil.Call) error {
	if o.where.Agent != "" {
		return conversationTable.Of(o.fetchConversations)(ctx, c)
	}

	var branches map[string]string
	folded := 0
	pages := func(yield func([]model.Session, error) bool) {
		for page, err := range cmdutil.InPages(c.Fleet.Sessions().Families(ctx), func(s model.Session) bool { return s.Parent == "" }) {
			page = slices.DeleteFunc(page, func(s model.Session) bool { return o.open && s.State == model.StateClosed })
			if !o.steps && !c.JSON {
				listed := view.FoldSteps(page, "")
				page, folded = listed, folded+len(page)-len(listed)
			}
			if branches = view.Branches(page); !yield(page, err) {
				return
			}
		}
	}
	err := cmdutil.Table[model.Session]{
		Header: "NAME AGENT MODEL STATE ACTIVE CONTEXT COST WAITING QUEUED CONFINEMENT DIRECTORY TITLE", Empty: "There are no sessions.",
		Row: func(s model.Session) []string {
			return []string{
				branches[s.Name] + s.Name, view.Worker(s), s.Model, string(s.State), s.LastActive.Local().Format(shortTime),
				view.Context(s.Usage), view.Cost(s.Usage), fmt.Sprint(s.Waiting), fmt.Sprint(s.Queued),
				view.SandboxOf(s.Permissions, s.Confinement).Word, s.Cwd, view.Title(s.Title),
			}
		},
	}.PrintPages(c.Factory, pages)
	if folded > 0 {
		c.Explain("--steps also lists %s", view.Counted(folded, "finished step"))
	}
	return err
}

func (o *listOptions) fetchConversations(ctx context.Context, c cmdutil.Call) (model.List[model.Conversation], error) {
	if err := cmdutil.FromHere(&o.where); err != nil {
		return nil, err
	}
	return c.Fleet.Agents().Conversations(ctx, o.where)
}

var conversationTable = cmdutil.Table[model.Conversation]{
	Header: "ID UPDATED TITLE", Empty: "The agent has no sessions for this directory.",
	Row: func(c model.Conversation) []string { return []string{c.ID, c.Updated, view.Title(c.Title)} },
}

func showCommand(f *cmdutil.Factory) *cobra.Command {
	return &cobra.Command{
		Use: "show [NAME]", Short: "Show a session's settings, plan, queue and the agent's commands",
		Example: "  acpbot session show fix --json",
		RunE:    f.Run(cmdutil.AnyHost, inSession(runShow)),
	}
}

func runShow(ctx context.Context, c cmdutil.Call, name string) error {
	detail, err := c.Fleet.Sessions().Get(ctx, name)
	if err != nil {
		return err
	}
	return c.Print(detail, c.OutStyle.Session(detail))
}

type logOptions struct{ follow, markdown bool }

func logCommand(f *cmdutil.Factory) *cobra.Command {
	var o logOptions
	cmd := &cobra.Command{
		Use: "log [NAME]", Short: "Print a session's transcript",
		Example: "  acpbot session log fix --follow\n  acpbot session log fix --markdown > fix.md",
		RunE:    f.Run(cmdutil.AnyHost, inSession(o.run)),
	}
	cmd.Flags().BoolVarP(&o.follow, "follow", "f", false, "keep printing as the session goes on")
	cmd.Flags().BoolVar(&o.markdown, "markdown", false, "print Markdown")
	return cmd
}

func (o *logOptions) run(ctx context.Context, c cmdutil.Call, name string) error {
	if _, err := c.Fleet.Sessions().Get(ctx, name); err != nil {
		return err
	}

	out := bufio.NewWriter(c.Out)
	transcript := termtext.Transcript{Style: c.OutStyle, Markdown: o.markdown}
	write := func(event model.Event) error {
		if c.JSON {
			return termtext.JSON(out, event)
		}
		if event.Approval != nil {
			if err := addOutcome(ctx, c.Fleet, event.Approval); err != nil {
				return err
			}
		}
		_, err := out.WriteString(transcript.Add(event))
		return err
	}

	for event, err := range c.Fleet.Events(ctx, api.EventQuery{Session: name, Follow: o.follow}) {
		if err == nil {
			err = write(event)
		}
		if err != nil || o.follow {
			err = cmp.Or(err, out.Flush())
		}
		if err != nil {
			return err
		}
	}
	return out.Flush()
}

// addOutcome brings a card up to date: the log holds it as it was when it was asked.
func addOutcome(ctx context.Context, fleet *client.Fleet, card *model.Approval) error {
	now, err := fleet.Approvals().Get(ctx, card.ID)
	if model.HasCode(err, model.CodeNotFound) { // it was a child's
		now.State, now.By, err = "no longer waiting", "its session has been removed", nil
	}
	card.State, card.By = now.State, now.By
	return err
}
