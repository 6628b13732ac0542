package tui

import (
	"fmt"
	"strings"

	"acpbot/internal/model"
	"acpbot/internal/view"
)

// newsOf is the right of the last line: which hosts answer, and what needs the user out of sight.
func newsOf(hs hosts, cs *cards, unread int) string {
	state := good.Render("●") + faint.Render(" host")
	switch {
	case hs[0].lost:
		state = bad.Bold(true).Render("○ no host; waiting for one")
	case len(cs.approvals) > 0 && cs.shown == nil:
		state = warning.Bold(true).Render(fmt.Sprintf("◆ %d waiting: %s", len(cs.approvals), label(keyAnswer)))
	case unread > 0 && cs.shown == nil && cs.env.dialogs.current == nil:
		state = good.Bold(true).Render(fmt.Sprintf("● %d unread", unread))
	}
	if down := hs.down(); down != "" {
		state = bad.Bold(true).Render("○ "+down+" down") + "  " + state
	}
	return state
}

func windowTitle(waiting, unread int) string {
	var news []string
	if waiting > 0 {
		news = append(news, fmt.Sprint(waiting, " waiting"))
	}
	if unread > 0 {
		news = append(news, fmt.Sprint(unread, " unread"))
	}
	return joinFilled(": ", "acpbot", strings.Join(news, ", "))
}

// statusLine has a session's mode and confinement, and then its model, context and cost. chosen is a mode that is yet to take effect.
func statusLine(s model.Session, rs runs, chosen model.Mode, width int) string {
	style, mode := faint, view.Permissions(s)
	if s.Permissions == model.ApproveAll || view.SandboxOf(s.Permissions, s.Confinement).FellBack {
		style = warning
	}
	if mode == string(s.Permissions) && s.Confinement == model.Unconfined {
		mode += ", not confined"
	}
	switch {
	case chosen != "":
		return fit("  "+accent.Bold(true).Render(string(chosen))+faint.Render(": "+view.Meaning(chosen)), width)
	case mode == "":
		return ""
	}

	usage := dotted(strings.TrimPrefix(view.Context(s.Usage)+" context", " context"), view.Cost(s.Usage))
	if run, known := rs[s.Name]; known {
		usage = dotted(view.WorkflowCost(run))
	}
	left := "  " + style.Render(view.Line(mode))
	modelName := s.Model
	if modelName == "default" {
		modelName = "default model"
	}
	settings := dotted(modelName, unlessDefault(s.Effort), unlessDefault(s.AgentMode))
	const leastOfModel = 8
	switch room := width - widthOf(left) - widthOf(usage) - 7; { // the model gives way first
	case widthOf(settings) <= room:
	case room < leastOfModel:
		settings = ""
	default:
		settings = strings.TrimRight(fit(settings, room), " ")
	}
	return spread(left, faint.Render(joinFilled(" · ", settings, usage))+"  ", width)
}

// sessionHeader has a session's name, state and place, and its title in the rule below.
func sessionHeader(s model.Session, rs runs, width int) []string {
	about := dotted(view.Standing(s), s.Agent)
	if run, known := rs[s.Name]; known {
		about = dotted(rs.standing(s), run.Name, view.WorkflowProgress(run))
	}
	left := " " + rs.badge(s) + " " + bold.Render(view.Line(s.Name)) + "  " + faint.Render(about)

	place := s.Cwd
	if s.Branch != "" {
		place = dotted(s.Repo, s.Branch)
	}
	if room := width - widthOf(left) - 3; room >= 12 {
		left = spread(left, faint.Render(shortPath(place, room))+" ", width)
	}
	return []string{left, rule(view.Title(s.Title), width)}
}

// rule is a line across a width, with a title in it if there is one.
func rule(title string, width int) string {
	if title != "" {
		title = " " + strings.TrimRight(fit(title, max(1, width-6)), " ") + " "
	}
	return faint.Render("──" + title + strings.Repeat("─", max(0, width-2-widthOf(title))))
}
