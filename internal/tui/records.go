package tui

import (
	"cmp"
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
	"acpbot/internal/view"
)

const auditRows = 500

func showAudit(e *env) tea.Cmd {
	return call(e, func(ctx context.Context) (model.List[model.AuditRow], error) {
		return e.fleet.Approvals().Audit(ctx, model.AuditFilter{Limit: auditRows})
	}, func(rows model.List[model.AuditRow]) tea.Cmd {
		if len(rows) == 0 {
			return e.notices.tell("Nothing has been decided yet.")
		}
		return e.dialogs.open(&pager{title: "Audit log, newest first", draw: func(width int) (lines []string) {
			for _, row := range slices.Backward(rows) {
				lines = append(lines, auditLines(row, width)...)
			}
			return lines
		}})
	})
}

func auditLines(row model.AuditRow, width int) []string {
	style := warning
	switch row.Decision {
	case model.Allow:
		style = good
	case model.Deny:
		style = bad
	default:
	}
	lead := faint.Render(row.Time.Local().Format("Jan 02 15:04 ")) + style.Render(fit(string(row.Decision), 8))
	text := view.Line(model.Head(row.Subject(), 1000)) + "  " + faint.Render(dotted(view.KindOf(row), row.Session, string(row.By)))
	return hang(lead, plain, wrap(text, width-widthOf(lead)))
}

func pickRule(e *env) tea.Cmd {
	return call(e, e.fleet.Permissions().Rules, func(rules model.List[model.Rule]) tea.Cmd {
		if len(rules) == 0 {
			return e.notices.tell("No rule is remembered.")
		}
		options := optionsOf(rules, func(rule model.Rule) model.Option {
			return model.Option{Value: rule.ID, Label: rule.Covers(), Description: "in " + cmp.Or(rule.Session, rule.Repo)}
		})
		return e.dialogs.pick(picker{title: "Rules: choose one to forget", options: options, choose: func(id string) tea.Cmd {
			rule, _ := model.FindOption(options, id)
			return e.dialogs.confirm("Forget this rule?", view.Line("It allows "+rule.Label+", "+rule.Description+"."),
				call(e, func(ctx context.Context) (model.Rule, error) { return e.fleet.Permissions().RemoveRule(ctx, id) }, nil))
		}})
	})
}
