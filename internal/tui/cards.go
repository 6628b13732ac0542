package tui

import (
	"fmt"
	"slices"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
)

const (
	// guard is how long a card must have been on screen before it takes a key, which may be meant for the one before.
	guard = 500 * time.Millisecond
	// keyboardLapse is how long a card waits for its letter. Whoever types later has forgotten that it has the keyboard.
	keyboardLapse = 20 * time.Second
)

// cards shows the waiting approvals one at a time, and decides when input may reach one.
type cards struct {
	env *env

	approvals []model.Approval
	// deferred has the ids of those that were left for later.
	deferred []string
	shown    *card
	alarm    alarm
}

// update takes on the hosts' approvals, and rings for one that is new.
func (cs *cards) update(approvals []model.Approval) (bell tea.Cmd) {
	if i := slices.IndexFunc(approvals, func(a model.Approval) bool { return cs.index(a.ID) < 0 }); i >= 0 {
		bell = ring(approvals[i].Session + " needs you")
	}
	cs.approvals = approvals
	cs.deferred = slices.DeleteFunc(cs.deferred, func(id string) bool { return cs.index(id) < 0 })
	return bell
}

func (cs *cards) index(id string) int {
	return slices.IndexFunc(cs.approvals, func(a model.Approval) bool { return a.ID == id })
}

// refresh closes a card that is settled, and shows the next. One that a dialog covers comes back afterwards.
// With onDemand, as during a review, a card is on screen only while it has the keyboard.
func (cs *cards) refresh(onDemand bool) tea.Cmd {
	dialogs := &cs.env.dialogs
	if c := cs.shown; c != nil && cs.index(c.ID) < 0 {
		if c.focused && c.takesText() && dialogs.current == nil {
			dialogs.open(tooLate{})
		}
		cs.shown = nil
	}
	cs.blurIfLapsed()
	if dialogs.current != nil || onDemand && !cs.focused() {
		cs.shown = nil
		return nil
	}

	next := slices.IndexFunc(cs.approvals, func(a model.Approval) bool { return !slices.Contains(cs.deferred, a.ID) })
	if cs.shown == nil && next >= 0 {
		cs.shown = newCard(cs.approvals[next], cs.env.now())
	}
	if cs.shown == nil {
		return nil
	}
	now := cs.env.now()
	return cs.alarm.set(now, cs.shown.nextChange(now))
}

func (cs *cards) focused() bool { return cs.shown != nil && cs.shown.focused }

// focus gives the keyboard to the card on screen, or else brings back those that were left for later.
func (cs *cards) focus() tea.Cmd {
	if len(cs.approvals) == 0 {
		return cs.env.notices.tell("Nothing is waiting.")
	}
	if cs.shown == nil {
		cs.shown, cs.deferred = newCard(cs.approvals[0], cs.env.now()), nil
	}
	if !cs.env.dialogs.byLetter && !cs.shown.sent {
		cs.shown.focused, cs.shown.lapses = true, cs.env.now().Add(keyboardLapse)
	}
	return nil
}

func (cs *cards) blurIfLapsed() {
	if c := cs.shown; cs.focused() && !c.takesText() && !cs.env.now().Before(c.lapses) {
		c.focused = false
	}
}

// input is for the card that has the keyboard. What it does not take is prose, for the composer.
func (cs *cards) input(msg tea.Msg) (cmd tea.Cmd, taken bool) {
	c, now := cs.shown, cs.env.now()
	c.lapses = now.Add(keyboardLapse)
	switch {
	case now.Before(c.armed):
		c.armed = now.Add(guard)
	case c.reason == nil && key.Matches(keyOf(msg), keyLater):
		cs.leaveForLater()
	default:
		return c.update(cs.env, msg)
	}
	return nil, true
}

// pressUnfocused takes the keys that work on a card without the keyboard, and reports whether this was one.
func (cs *cards) pressUnfocused(k keyName) bool {
	switch {
	case cs.shown != nil && key.Matches(k, keyLater):
		cs.leaveForLater()
	case cs.shown != nil && turnsPage(k):
		cs.shown.press(k)
	default:
		return false
	}
	return true
}

func (cs *cards) leaveForLater() {
	cs.shown, cs.deferred = nil, append(cs.deferred, cs.shown.ID)
}

func (cs *cards) view(width, height int) []string {
	place := fmt.Sprintf("%d of %d", cs.index(cs.shown.ID)+1, len(cs.approvals))
	return cs.shown.view(cs.env.theme, width, height, dotted(place, timeLeft(cs.shown.Expires, cs.env.now())))
}

func (cs *cards) hints(width int) string {
	switch {
	case !cs.focused():
		return hintLine(width, hint(keyAnswer, "answer"), hint(keyLater, "later"), hint(keyPages, "scroll"))
	case cs.env.now().Before(cs.shown.armed):
		return faint.Render("keys count once you pause")
	}
	return hintLine(width, cs.shown.hints()...)
}

// tooLate stands in for a card that went while its answer was being typed. The rest of that must not become a prompt.
type tooLate struct{}

func (tooLate) update(e *env, msg tea.Msg) tea.Cmd {
	if key.Matches(keyOf(msg), keyAccept, keyClose) {
		e.dialogs.close()
	}
	return nil
}

func (tooLate) view(width, _ int) []string {
	body := wrap("That card no longer waits, so your answer is not sent.", width-frameWidth)
	return frame(warning, bold.Render("Too late"), "", "", body, width)
}

func (tooLate) hints() []key.Binding { return []key.Binding{hint(keyAccept, "close")} }
