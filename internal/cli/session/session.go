// Package session has the commands for sessions: their queues, settings, transcripts and changes.
package session

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"acpbot/internal/cli/cmdutil"
	"acpbot/internal/client"
	"acpbot/internal/model"
)

// Command is `acpbot session`.
func Command(f *cmdutil.Factory) *cobra.Command {
	cmd := cmdutil.Group("session", "Manage sessions: their queues, settings, transcripts and changes",
		"  acpbot session list\n  acpbot session steer fix \"leave the tests alone\"",
		showCommand(f), logCommand(f), waitCommand(f), cancelCommand(f), steerCommand(f), queueCommand(f), unqueueCommand(f),
		setCommand(f), resumeCommand(f), diffCommand(f), undoCommand(f),
		commitCommand(f), mergeCommand(f), discardCommand(f), pullCommand(f),
		endCommand(f, client.Sessions.Close, "closed", "close [NAME]", "Stop a session's work and its agent; the transcript stays"),
		endCommand(f, client.Sessions.Fresh, "reset", "fresh [NAME]",
			"Stop a session's work, and begin a new conversation with the next prompt"),
		removeCommand(f), renameCommand(f), rewindCommand(f), handOffCommand(f))
	cmd.Long = "Manage sessions. Where NAME is optional, it is the newest session of the current directory."

	for _, named := range cmd.Commands() {
		named.ValidArgsFunction = Complete(f)
	}
	cmd.AddCommand(newCommand(f), listCommand(f), searchCommand(f))
	return cmd
}

// Complete offers the names of sessions.
func Complete(f *cmdutil.Factory) cobra.CompletionFunc {
	fetch := func(ctx context.Context, c cmdutil.Call) (model.List[model.Session], error) {
		return c.Fleet.Sessions().List(ctx)
	}
	return cmdutil.FromHost(f, fetch, func(s model.Session) (string, string) { return s.Name, s.Agent + ", " + string(s.State) })
}

// inSession runs a command on the host of the session that its first argument names, or else of this directory's newest.
func inSession(action func(ctx context.Context, c cmdutil.Call, name string) error) cmdutil.Action {
	return func(ctx context.Context, c cmdutil.Call) (err error) {
		var name string
		if len(c.Args) > 0 {
			c.Fleet, name, err = c.Fleet.Sessions().Find(ctx, c.Args[0])
		} else {
			c.Fleet = c.Fleet.Local() // another machine may have a directory of the same name
			name, err = newestHere(ctx, c.Fleet)
		}
		if err != nil {
			return err
		}
		return action(ctx, c, name)
	}
}

func newestHere(ctx context.Context, fleet *client.Fleet) (string, error) {
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	sessions, err := fleet.Sessions().ListIn(ctx, here)
	if err != nil {
		return "", err
	}

	here, _ = filepath.EvalSymlinks(here)
	inWorktree := ""
	for _, s := range slices.Backward(sessions) {
		switch {
		case s.Workflow != "":
		case s.Cwd == here:
			return s.Name, nil
		case inWorktree == "" && s.Parent == "" && s.Schedule == "":
			inWorktree = s.Name
		}
	}
	if inWorktree != "" {
		return inWorktree, nil
	}
	return "", model.Errorf(model.CodeNotFound, "no session works in this directory").
		Fix("name one; `acpbot session list` shows them all")
}

type newOptions struct{ model.NewSession }

func newCommand(f *cmdutil.Factory) *cobra.Command {
	var o newOptions
	cmd := &cobra.Command{
		Use: "new [NAME]", Short: "Make a session and start its agent",
		Example: "  acpbot session new fix --agent codex --worktree\n  acpbot session new old --agent claude --adopt 3214-7adb",
		RunE:    f.Run(cmdutil.ValidConfig, o.run),
	}
	cmdutil.NewSessionFlags(cmd, &o.SessionSpec)
	cmdutil.MaxCostFlag(cmd, &o.MaxCost)
	cmdutil.BaseFlag(cmd, &o.SessionSpec)
	cmdutil.DirsFlag(cmd, &o.SessionSpec)
	cmd.Flags().StringVar(&o.Model, "model", "", "the agent's `model`")
	cmd.Flags().StringVar(&o.Adopt, "adopt", "", "carry on the agent's conversation with this `id` (see session list --from-agent)")
	return cmd
}

func (o *newOptions) run(ctx context.Context, c cmdutil.Call) error {
	o.Name = strings.Join(c.Args, "")
	if err := cmdutil.FromHere(&o.SessionSpec); err != nil {
		return err
	}

	s, err := c.Fleet.Sessions().New(ctx, o.NewSession)
	if err != nil {
		return err
	}
	noteWarnings(ctx, c, s)
	return c.Printf(s, "session %s: %s in %s", s.Name, s.Agent, s.Cwd)
}

type endMethod func(client.Sessions, context.Context, string) (model.Closed, error)

func endCommand(f *cmdutil.Factory, end endMethod, done, use, short string) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short}
	cmd.Example = "  acpbot session " + cmd.Name() + " fix"
	cmd.RunE = f.Run(cmdutil.AnyHost, inSession(ending(end, done)))
	return cmd
}

func ending(end endMethod, done string) func(context.Context, cmdutil.Call, string) error {
	return func(ctx context.Context, c cmdutil.Call, name string) error {
		closed, err := end(c.Fleet.Sessions(), ctx, name)
		if err != nil {
			return err
		}
		return c.Printf(closed, "%s %s", done, endedText(name, closed))
	}
}

func endedText(name string, closed model.Closed) string {
	if closed.Running || closed.Dropped > 0 {
		name += "; " + cancelledText(closed.Cancellation)
	}
	return model.JoinClauses(name, closed.Kept)
}
