package tui

import (
	"cmp"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
	"acpbot/internal/view"
)

// sessionForm is the last step of a new session: its name, whether it has a worktree, and its mode.
type sessionForm struct {
	spec model.SessionSpec
	// name has a free one as its placeholder.
	name  textinput.Model
	start func(model.SessionSpec) tea.Cmd
}

func (f *sessionForm) update(e *env, msg tea.Msg) tea.Cmd {
	switch k := keyOf(msg); {
	case key.Matches(k, keyAccept):
		f.spec.Name = cmp.Or(strings.TrimSpace(f.name.Value()), f.name.Placeholder)
		return f.start(f.spec)
	case key.Matches(k, keyClose):
		e.dialogs.close()
	case key.Matches(k, keyWorktree):
		f.spec.Worktree = !f.spec.Worktree
	case key.Matches(k, keyNextMode):
		f.spec.Permissions = nextMode(f.spec.Permissions)
	default:
		f.name, _ = f.name.Update(msg)
	}
	return nil
}

func (f *sessionForm) view(width, _ int) []string {
	inner := width - frameWidth - labelWidth
	row := func(label, value, meaning string) string {
		return faint.Render(fit(label, labelWidth)) + fit(value+"  "+faint.Render(meaning), inner)
	}

	worktree := row("worktree", "[ ]", "it works in the directory itself")
	if f.spec.Worktree {
		worktree = row("worktree", good.Render("[x]"), "it works on a branch and a copy of its own")
	}
	rows := []string{
		faint.Render(fit("name", labelWidth)) + viewInput(&f.name, inner),
		row("agent", view.Line(f.spec.Agent), "in "+shortPath(f.spec.Cwd, inner-widthOf(f.spec.Agent)-5)),
		worktree,
		row("mode", cmp.Or(string(f.spec.Permissions), "default"), cmp.Or(view.Meaning(f.spec.Permissions), "as your config says")),
	}
	return frame(accent, bold.Render("New session: name, worktree and mode"), "", "", rows, width)
}

func (f *sessionForm) hints() []key.Binding {
	return []key.Binding{hint(keyAccept, "start"), hint(keyWorktree, "worktree"), hint(keyNextMode, "mode"), hint(keyClose, "cancel")}
}
