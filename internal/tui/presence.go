package tui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
	"acpbot/internal/view"
)

const (
	// reportEvery is how often, at most, the hosts hear that the user is still at the desk.
	reportEvery = 10 * time.Second
	// attention is how long after a key the user is taken to be looking. A screen that is merely open reads nothing.
	attention = 30 * time.Second
)

// presence tells the hosts that the user is at the desk, so that the phone stays quiet, and which sessions they have read.
type presence struct {
	env                   *env
	lastInput, lastReport time.Time
	// elsewhere is set while the terminal says that another window has the focus.
	elsewhere bool
	// reported is the unread session that the hosts have been told of, until it is no longer unread.
	reported string
}

func (p *presence) note(msg tea.Msg) {
	switch msg.(type) {
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseWheelMsg, tea.FocusMsg:
		p.lastInput, p.elsewhere = p.env.now(), false
	case tea.BlurMsg:
		p.elsewhere = true
	}
}

func (p *presence) looking() bool { return !p.elsewhere && p.env.now().Sub(p.lastInput) < attention }

func (p *presence) report(shown model.Session) tea.Cmd {
	if !shown.Unread {
		p.reported = ""
	}
	read := ""
	if shown.Unread && p.looking() {
		read = shown.Name
	}
	if (read == "" || read == p.reported) && p.lastInput.Sub(p.lastReport) < reportEvery {
		return nil
	}

	p.lastReport, p.reported = p.env.now(), read
	e := p.env
	return func() tea.Msg {
		_ = e.watcher.Sessions().Present(e.ctx, read) // at worst the phone rings, or the mark stays until the next report
		return nil
	}
}

// handOff passes a session to the phone. The keys that ask for it do not count as being at the desk.
func (p *presence) handOff(e *env, s model.Session) tea.Cmd {
	leave := func() tea.Cmd {
		p.lastInput = time.Time{}
		return call(e, func(ctx context.Context) (model.Session, error) {
			return e.fleet.Sessions().HandOff(ctx, s.Name)
		}, func(model.Session) tea.Cmd { return e.notices.tell(s.Name + " is on your phone now.") })
	}
	if !e.dialogs.byLetter {
		return leave()
	}
	const why = "Its last reply goes to Telegram, and you can carry on there."
	return e.dialogs.confirm("Hand "+view.Line(s.Name)+" to your phone?", why, later(leave))
}
