package termtext

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"acpbot/internal/model"
	"acpbot/internal/view"
)

// labelled lays out pairs of a label and a value, leaving out empty values.
func (s Style) labelled(pairs ...string) string {
	var text strings.Builder
	for pair := range slices.Chunk(pairs, 2) {
		if label, value := pair[0], pair[len(pair)-1]; value != "" {
			fmt.Fprintf(&text, "%s %s\n", s.Paint(Dim, fmt.Sprintf("%-12s", label)), view.Line(value))
		}
	}
	return text.String()
}

// Session describes a session in full.
func (s Style) Session(d model.SessionDetail) string {
	var commands []string
	for _, command := range d.Commands {
		commands = append(commands, "/"+command.Name)
	}
	text := s.labelled(
		"name", d.Name, "title", d.Title, "state", string(d.State), "paused", view.WhyPaused(d.Session),
		"agent", d.Agent, "model", d.Model, "effort", d.Effort, "agent mode", d.AgentMode,
		"permissions", string(d.Permissions), "confinement", view.SandboxOf(d.Permissions, d.Confinement).Sentence,
		"directory", d.Cwd, "also in", strings.Join(d.Dirs, ", "), "branch", d.Branch,
		"parent", d.Parent, "schedule", d.Schedule, "started", d.Created.Local().Format(time.DateTime),
		"last active", d.LastActive.Local().Format(time.DateTime),
		"context", view.Context(d.Usage), "cost", view.Cost(d.Usage), "max cost", view.MaxCost(d.Session),
		"agent's id", d.AgentSession, "lost id", d.LostSession,
		"MCP servers", strings.Join(d.MCPServers, ", "), "commands", model.Head(strings.Join(commands, " "), 1000))
	if d.Waiting > 0 {
		text += s.labelled("waiting", fmt.Sprintf("%d (acpbot approvals list --session %s)", d.Waiting, d.Name))
	}
	var queued []string
	for _, turn := range d.Queue {
		queued = append(queued, "queued", fmt.Sprintf("turn %d: %s", turn.Number, model.Head(turn.Text, 100)))
	}
	return text + s.labelled(queued...) + s.plan(d.Plan)
}

// Settings lists what an agent lets the user choose, marking what is chosen.
func (s Style) Settings(settings []model.Setting) string {
	flags := map[model.Category]string{model.CategoryModel: "--model", model.CategoryEffort: "--effort", model.CategoryMode: "--mode"}
	var text strings.Builder
	for _, setting := range settings {
		flag := cmp.Or(flags[setting.Category], "--option "+view.Line(setting.ID)+"=")
		delete(flags, setting.Category) // a flag sets only the first of its category
		text.WriteString(s.Paint(Bold, flag) + "\n")
		for _, option := range setting.Options {
			mark := "  "
			if option.Value == setting.Current {
				mark = s.Paint(Green, "* ")
			}
			text.WriteString("  " + mark + strings.TrimSpace(view.Line(option.Value)+"  "+s.Paint(Dim, view.Line(option.Description))) + "\n")
		}
	}
	if text.Len() == 0 {
		return "This agent offers no choice of model, effort or mode.\n"
	}
	return text.String()
}

// Explanation shows a decision of policy with its grounds.
func (s Style) Explanation(e model.Explanation) string {
	paint := map[model.Decision]Paint{model.Allow: Green, model.Ask: Yellow, model.Deny: Red}[e.Decision]
	return s.Paint(paint, string(e.Decision)) + ": " + view.Line(e.Reason) + "\n" +
		s.labelled("decided by", string(e.By), "mode", string(e.Permissions), "remember", view.Remembered(e.Remember),
			"wider", view.Remembered(e.Wider), "tip", e.Tip, "note", e.Note)
}
