package approvals

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"acpbot/internal/cli/cmdutil"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

func auditCommand(f *cmdutil.Factory) *cobra.Command {
	var filter model.AuditFilter
	list := func(ctx context.Context, c cmdutil.Call) error {
		rows := c.Fleet.Approvals().AuditLog(ctx, filter)
		return auditTable.PrintPages(c.Factory, cmdutil.InPages(rows, func(model.AuditRow) bool { return true }))
	}
	cmd := &cobra.Command{
		Use: "audit", Short: "List every decision, with who or what made it",
		Example: "  acpbot audit --since 2h --decision deny\n  acpbot audit --session fix --kind network --json",
		RunE:    f.Run(cmdutil.AnyHost, list),
	}

	cmdutil.SessionFlag(cmd, &filter.Session, "only")
	decisions := []string{string(model.Allow), string(model.Deny), string(model.Unasked)}
	cmdutil.ChoiceFlag(cmd, &filter.Decision, "decision", decisions, "only allow, deny or unasked")
	cmdutil.ChoiceFlag(cmd, &filter.Kind, "kind", model.KindNames(), "only one `kind` of action: "+strings.Join(model.KindNames(), ", "))
	cmdutil.TimeFlag(cmd, &filter.Since, "since", `only from this time on: 2h, 7d, 2030-01-31 or "2030-01-31 09:00"`)
	cmdutil.TimeFlag(cmd, &filter.Until, "until", "only before this time")
	cmd.Flags().IntVarP(&filter.Limit, "limit", "n", 0, "only the newest `count` rows")
	return cmd
}

var auditTable = cmdutil.Table[model.AuditRow]{
	Header: "TIME SESSION DECISION BY KIND ACTION", Empty: "No decisions to show.",
	Row: func(r model.AuditRow) []string {
		when := r.Time.Local().Format(time.DateTime)
		return []string{when, r.Session, string(r.Decision), string(r.By), view.KindOf(r), r.Subject()}
	},
}
