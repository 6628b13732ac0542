package tui

import (
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"acpbot/internal/view/patch"
)

// pager is a dialog to read, and perhaps to say yes to.
type pager struct {
	scroller
	title string
	draw  func(width int) []string
	// files are shown under what is drawn.
	files []patch.File
	theme theme
	// yes, if set, is what keyYes does.
	yes tea.Cmd
}

func (p *pager) update(e *env, msg tea.Msg) tea.Cmd {
	switch k := keyOf(msg); {
	case p.yes != nil && key.Matches(k, keyYes):
		e.dialogs.close()
		return p.yes
	case p.yes != nil && k == "y":
		return e.notices.tell("Press " + label(keyYes) + " to say yes.")
	case key.Matches(k, keyNo):
		e.dialogs.close()
	default:
		p.press(k)
	}
	return nil
}

func (p *pager) view(width, height int) []string {
	p.layOut(width-frameWidth, func(width int) document {
		return append(document{textLines(p.draw(width))}, diffOf(p.files, p.theme.diffOptions(width, true))...)
	})
	body := p.page(height - frameHeight)
	return frame(accent, bold.Render(p.title), "", p.progress(), body, width)
}

func (p *pager) hints() []key.Binding {
	if p.yes != nil {
		return []key.Binding{hint(keyYes, "yes"), hint(keyNo, "no"), onlyIf(p.total > p.height, hint(keyArrows, "scroll"))}
	}
	return []key.Binding{hint(keyArrows, "scroll"), hint(keyClose, "close")}
}
