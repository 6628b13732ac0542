package session

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"acpbot/internal/api"
	"acpbot/internal/cli/cmdutil"
	"acpbot/internal/client"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

type removeOptions struct {
	closed, dryRun, fromAgent bool
	olderThan                 time.Duration
}

func removeCommand(f *cmdutil.Factory) *cobra.Command {
	var o removeOptions
	cmd := &cobra.Command{
		Use: "rm [NAME]...", Short: "Delete sessions, their transcripts and what undo could restore; the audit log stays",
		Long: `Delete the sessions that you name, or with --closed the closed ones, on every
host. That spares one which has a schedule still to run, or an open child.`,
		Example: "  acpbot session rm fix try\n  acpbot session rm --closed --older-than 30d",
		Args:    o.check, RunE: f.Run(cmdutil.AnyHost, o.run),
	}
	cmd.Flags().BoolVar(&o.closed, "closed", false, "delete the closed sessions")
	cmdutil.DurationFlag(cmd, &o.olderThan, "older-than", "with --closed, only those that have done nothing for this long")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "with --closed, list them and delete nothing")
	cmd.Flags().BoolVar(&o.fromAgent, "from-agent", false, "also have the agent delete its own record of the conversation")
	cmd.MarkFlagsMutuallyExclusive("closed", "from-agent")
	return cmd
}

func (o *removeOptions) check(cmd *cobra.Command, names []string) error {
	switch {
	case !o.closed && (o.dryRun || cmd.Flags().Changed("older-than")):
		return model.Errorf(model.CodeUsage, "--older-than and --dry-run are for closed sessions").Fix("add --closed")
	case o.closed == (len(names) > 0):
		return model.Errorf(model.CodeUsage, "give either the sessions' names or --closed").Fix("`acpbot session list` shows them all")
	}
	return nil
}

func (o *removeOptions) run(ctx context.Context, c cmdutil.Call) error {
	if o.closed {
		return o.removeClosed(ctx, c)
	}
	if len(c.Args) == 1 {
		return inSession(ending(o.remove, "removed"))(ctx, c)
	}

	var names []string
	for _, typed := range c.Args { // a slip in one name removes none
		detail, err := c.Fleet.Sessions().Get(ctx, typed)
		if err != nil {
			return err
		}
		if !slices.Contains(names, detail.Name) {
			names = append(names, detail.Name)
		}
	}
	return removeEach(c, names, func(name string) (model.Closed, error) {
		_, host := model.SplitHost(name)
		fleet, err := c.Fleet.On(host)
		if err != nil {
			return model.Closed{}, err
		}
		return o.remove(fleet.Sessions(), ctx, name)
	})
}

func (o *removeOptions) remove(sessions client.Sessions, ctx context.Context, name string) (model.Closed, error) { //nolint:revive // it is an endMethod
	if o.fromAgent {
		if closed, err := sessions.DeleteConversation(ctx, name, api.Caller{Env: os.Environ()}); err != nil {
			return closed, fmt.Errorf("session %s was not removed: %w", name, err)
		}
	}
	return sessions.Remove(ctx, name)
}

func (o *removeOptions) removeClosed(ctx context.Context, c cmdutil.Call) error {
	sessions, err := c.Fleet.Sessions().ListClosed(ctx, o.olderThan)
	if err != nil {
		return err
	}
	if o.dryRun || len(sessions) == 0 {
		return closedTable.Print(c.Factory, sessions)
	}

	names := make([]string, len(sessions))
	for i, s := range sessions {
		names[i] = s.Session
	}
	return removeEach(c, names, func(name string) (model.Closed, error) {
		return c.Fleet.Sessions().RemoveClosed(ctx, name, o.olderThan)
	})
}

var closedTable = cmdutil.Table[model.Unused]{
	Header: "NAME ACTIVE TITLE", Empty: "There is no such session to remove.",
	Row: func(s model.Unused) []string {
		return []string{s.Session, s.LastActive.Local().Format(shortTime), view.Title(s.Title)}
	},
}

// removeEach goes on past a failure, and says what it has removed whatever else happens.
func removeEach(c cmdutil.Call, names []string, remove func(name string) (model.Closed, error)) error {
	var removed model.List[model.Removed]
	var text strings.Builder
	for _, name := range names {
		closed, err := remove(name)
		if err != nil {
			c.PrintError(err)
			continue
		}
		removed = append(removed, model.Removed{Session: name, Closed: closed})
		text.WriteString(view.Line("removed "+endedText(name, closed)) + "\n")
	}

	if err := c.Print(removed, text.String()); err != nil || len(removed) == len(names) {
		return err
	}
	return model.Errorf(model.CodeFailed, "%s could not be removed", view.Counted(len(names)-len(removed), "session"))
}
