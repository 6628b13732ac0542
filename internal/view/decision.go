package view

import (
	"slices"
	"strings"

	"acpbot/internal/model"
)

// Outcome says how a card was settled, by whom or what, and why unless that only repeats it.
func Outcome(row model.AuditRow) string {
	const maxReason = 200
	text := "denied by " + string(row.By)
	if row.Decision == model.Allow {
		text = "allowed by " + string(row.By)
	}
	if row.Reason != "" && !strings.HasSuffix(row.Reason, "ed by the user") {
		text += " (" + model.Head(row.Reason, maxReason) + ")"
	}
	return Line(text)
}

// Remembered says what some rules would allow. Neighbours that differ only in their pattern share one clause.
func Remembered(rules []model.Rule) string {
	var text strings.Builder
	for i, rule := range rules {
		switch {
		case i == 0:
			text.WriteString(rule.Covers())
		case rule.Kind == model.KindExecute && !rule.Exact && rules[i-1].Kind == rule.Kind && !rules[i-1].Exact:
			text.WriteString(", `" + rule.Pattern + "`")
		case rule.Kind == model.KindNetwork && rules[i-1].Kind == rule.Kind:
			text.WriteString(", " + rule.Pattern)
		default:
			text.WriteString("; " + rule.Covers())
		}
	}
	return text.String()
}

// rememberedIn is Remembered with the folders of reads and writes named from a workspace.
func rememberedIn(workspace string, rules []model.Rule) string {
	rules = slices.Clone(rules)
	for i, rule := range rules {
		switch name := relative(workspace, rule.Pattern); {
		case rule.Kind != model.KindRead && rule.Kind != model.KindWrite:
		case rule.Pattern == workspace:
			rules[i].Pattern = "the whole workspace"
		case name != rule.Pattern:
			rules[i].Pattern = "./" + name
		}
	}
	return Remembered(rules)
}

// IsRoutine reports whether a decision needed no card and was about a read, or the agent's own memory.
func IsRoutine(row model.AuditRow) bool {
	return row.Approval == "" && (row.Kind == model.KindRead || row.By == model.ByProfile)
}

// KindOf names the kind of a decision's action, and marks a command that leaves the sandbox.
func KindOf(row model.AuditRow) string {
	if row.Outside {
		return string(row.Kind) + " (outside)"
	}
	return string(row.Kind)
}
