package tui

import (
	"cmp"
	"context"
	"slices"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
)

// modeDelay is how long the user must rest on a mode before it takes effect.
const modeDelay = time.Second

// steppedModes leaves out approve-all, which nobody should reach by a slip.
var steppedModes = []model.Mode{model.ApproveReads, model.ApproveEdits, model.ApproveSandboxed, model.DenyAll}

func nextMode(mode model.Mode) model.Mode {
	return steppedModes[(slices.Index(steppedModes, mode)+1)%len(steppedModes)]
}

// modeSwitch steps a session through the modes. Those that are only passed on the way never take effect,
// or a running agent could do what one of them allows.
type modeSwitch struct {
	outbox *outbox
	// choice is shown from the first step until the host has answered.
	choice *modeChoice
}

type modeChoice struct {
	model.Permissions
	sent bool
}

// chosenFor is the mode that a session is about to have, if any.
func (m *modeSwitch) chosenFor(s model.Session) model.Mode {
	if m.choice == nil || m.choice.Session != s.Name {
		return ""
	}
	return m.choice.Mode
}

func (m *modeSwitch) step(e *env, s model.Session) tea.Cmd {
	if s.Waiting > 0 { // a new mode may settle its cards, which takes more than one stray key
		m.choice, e.dialogs.byLetter = nil, true
		e.notices.tell("A card is waiting, and a change of mode may settle it.")
		return pickPermissions(e, s)
	}

	choice := &modeChoice{Permissions: model.Permissions{Session: s.Name, Mode: nextMode(cmp.Or(m.chosenFor(s), s.Permissions))}}
	m.choice = choice
	return tea.Tick(modeDelay, func(time.Time) tea.Msg {
		return reply(func() tea.Cmd {
			if m.choice != choice {
				return nil
			}
			return m.commit()
		})
	})
}

// commitBefore does not wait out the delay if another key comes, so that a prompt runs in the mode on screen.
func (m *modeSwitch) commitBefore(msg tea.Msg) tea.Cmd {
	if _, pressed := msg.(tea.KeyPressMsg); !pressed || key.Matches(keyOf(msg), keyNextMode) {
		return nil
	}
	return m.commit()
}

func (m *modeSwitch) commit() tea.Cmd {
	choice, e := m.choice, m.outbox.env
	if choice == nil || choice.sent {
		return nil
	}
	choice.sent = true
	return inOrder(m.outbox, choice.Session, func(ctx context.Context) (model.Permissions, error) {
		return e.fleet.Permissions().Set(ctx, choice.Permissions)
	}, func(_ model.Permissions, err error) tea.Cmd {
		if m.choice == choice {
			m.choice = nil
		}
		if err != nil {
			return e.notices.fail(err)
		}
		return nil
	})
}
