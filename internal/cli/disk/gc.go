package disk

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"acpbot/internal/cli/cmdutil"
	"acpbot/internal/cli/input"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

type gcOptions struct {
	olderThan   time.Duration
	yes, dryRun bool
}

// collected is what `gc --json` prints.
type collected struct {
	model.Garbage
	FreedBytes int64 `json:"freed_bytes"`
	// Disk is the use afterwards.
	Disk model.List[Part] `json:"disk"`
}

// GCCommand is `acpbot gc`.
func GCCommand(f *cmdutil.Factory) *cobra.Command {
	var o gcOptions
	cmd := &cobra.Command{
		Use: "gc", Short: "Show what is older than sessions.keep, delete it, and give the room back",
		Long: `Show what is older than sessions.keep on this machine, ask, and delete it. The
host also does that when it starts, and daily, but only gc shrinks the database.
The audit log stays, and so does a worktree with work that is nowhere else.`,
		Example: "  acpbot gc\n  acpbot gc --older-than 14d --dry-run",
		Args:    o.check, RunE: f.Run(cmdutil.ValidConfig, o.run),
	}
	cmdutil.DurationFlag(cmd, &o.olderThan, "older-than", "go by this age in place of sessions.keep")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "show it, and delete nothing")
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	return cmd
}

func (o *gcOptions) check(cmd *cobra.Command, args []string) error {
	if cmd.Flags().Changed("older-than") && o.olderThan == 0 { // it could mean all or, as for sessions.keep, nothing
		return model.Errorf(model.CodeUsage, "--older-than must be more than 0").Fix("to delete all that can go, give 1s")
	}
	return cmdutil.Takes(0, 0)(cmd, args)
}

func (o *gcOptions) run(ctx context.Context, c cmdutil.Call) error {
	garbage, err := c.Fleet.Sessions().PreviewGarbage(ctx, o.olderThan)
	if err != nil {
		return err
	}
	before := Measure(ctx, c.Fleet.Paths)
	shown := "On disk: " + before.String() + ".\n" + garbageText(garbage)
	if o.dryRun {
		return c.Print(collected{Garbage: garbage, Disk: model.List[Part](before)}, shown+"\n")
	}

	c.Explain("%s", shown)
	if garbage.DeletesAnything() && !o.yes {
		unconfirmed := model.Errorf(model.CodeConfirm, "this would delete what is from before %s for good", localTime(garbage.Before)).
			Fix("add --yes to go ahead")
		if err := input.Confirm(ctx, c.Factory, unconfirmed, "Delete it?"); err != nil {
			return err
		}
	}
	if err := c.Fleet.Sessions().CollectGarbage(ctx, garbage); err != nil {
		return err
	}

	after := Measure(ctx, c.Fleet.Paths)
	freed := max(0, before.Total()-after.Total())
	return c.Printf(collected{garbage, freed, model.List[Part](after)}, "freed %s; %s stays", size(freed), size(after.Total()))
}

func garbageText(g model.Garbage) string {
	var lines []string
	add := func(count int, noun, more string) {
		if count > 0 {
			lines = append(lines, "  "+view.Counted(count, noun)+more)
		}
	}
	add(g.Sessions, "closed session", "")
	add(g.Events, "event", " of transcripts")
	add(g.Changes, "change", " that can still be shown and undone")
	add(g.Files, "file", fmt.Sprintf(", attached, sent or cached (%s)", size(g.FileBytes)))

	switch {
	case g.Before.IsZero():
		return "sessions.keep is 0, so everything is kept. --older-than deletes by age."
	case len(lines) == 0:
		return "Nothing is from before " + localTime(g.Before) + "."
	}
	return "From before " + localTime(g.Before) + ":\n" + strings.Join(lines, "\n")
}

func localTime(at time.Time) string { return at.Local().Format("2006-01-02 15:04") }
