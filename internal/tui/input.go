package tui

import (
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"acpbot/internal/view"
)

// routeInput gives a key, a paste or a turn of the wheel to the first component that has a claim to it.
func (a *app) routeInput(msg tea.Msg) tea.Cmd {
	dialog, shell := a.env.dialogs.current, a.shownShell()
	a.env.notices.dismiss(msg)
	if !key.Matches(keyOf(msg), keyClear, keyQuit) { // whoever goes on working no longer waits to quit
		a.outbox.afterLast = nil
	}
	switch interrupt := key.Matches(keyOf(msg), keyClear); {
	case interrupt && a.composer.empty() && a.review == nil && !shell.running():
		return a.quit()
	case a.tooSmall(): // nothing is answered unseen
		return nil
	case interrupt && (dialog != nil || a.cards.focused() || a.review != nil || a.composer.empty()):
		msg = tea.KeyPressMsg{Code: tea.KeyEscape}
	}
	a.cards.blurIfLapsed() // its timer may be late, as after the machine has slept

	k := keyOf(msg)
	switch {
	case dialog != nil:
		return dialog.update(a.env, msg)
	case a.cards.focused():
		cmd, taken := a.cards.input(msg)
		if taken {
			return cmd
		}
		a.review, a.composer.focused = nil, true
		return a.composer.update(msg, a.sessions.shown, a.transcript.history)
	case a.review != nil:
		if a.review.move(k) {
			return nil
		}
	case a.composer.pressInOffer(k), a.cards.pressUnfocused(k):
		return nil
	case shell != nil && a.shells.press(a.sessions.shown.Name, k, a.composer):
		return nil
	}

	if act, found := a.actionFor(k); found {
		a.env.dialogs.byLetter = isText(msg) || key.Matches(k, keyFocus, keyAccept)
		return act.run()
	}
	switch selected := a.transcript.selected; {
	case a.review != nil:
		return nil
	case isPaste(msg):
		a.composer.focused, a.transcript.selected = true, nil
	case selected != nil && selected.Step != nil && !a.composer.focused && key.Matches(k, keyOpen):
		return a.sessions.openStep(a.env, *selected.Step)
	case !a.composer.focused, turnsPage(k):
		a.transcript.press(k)
		return nil
	case key.Matches(k, keySend) && a.composer.command:
		return a.onShown(a.shells.runDraft(a.composer))()
	case key.Matches(k, keySend):
		return a.send(submit)
	}
	return a.composer.update(msg, a.sessions.shown, a.transcript.history)
}

// shownShell is the user's own command in the shown session, unless something else has its place on screen.
func (a *app) shownShell() *shellRun {
	if a.cards.shown != nil || a.review != nil || a.env.dialogs.current != nil {
		return nil
	}
	return a.shells[a.sessions.shown.Name]
}

func (a *app) steer() tea.Cmd {
	switch {
	case a.composer.command:
		return a.env.notices.tell("That is a command of your own: " + label(keySend) + " runs it.")
	case len(a.composer.files) > 0:
		return a.env.notices.tell("A steer takes no attachments: " + label(keySend) + " sends them as the next prompt.")
	}
	return a.send(steer)
}

func (a *app) send(deliver delivery) tea.Cmd {
	prompt, shown := a.composer.prompt(), a.sessions.shown
	switch {
	case isEmpty(prompt):
		return nil
	case shown.State == stateRemoved:
		return a.env.notices.tell(shown.Name + " has been removed: " + label(keySessions) + " goes to another session, and " +
			label(keyNew) + " starts one.")
	case shown.IsRun():
		return a.env.notices.tell(shown.Name + " is a workflow, and has no agent to prompt. Open one of its steps: " +
			label(keyFocus) + ", then " + label(keySteps) + ".")
	}

	a.composer.clear()
	a.transcript.press("end")
	return a.outbox.send(deliver, prompt)
}

// quit waits for what is on its way to a host, and asks first if it would lose what the user has written, and cannot see.
func (a *app) quit() tea.Cmd {
	if len(a.outbox.latest) > 0 && a.outbox.afterLast == nil {
		a.outbox.afterLast = a.quit
		return a.env.notices.tell("Quitting as soon as the host has what you sent. " + label(keyQuit) + " quits now, and may lose that.")
	}

	covered := 0
	if a.review != nil && !a.composer.empty() {
		covered = 1
	}
	var lost []string
	for _, unsent := range []struct {
		count      int
		noun, rest string
	}{
		{a.outbox.waiting(), "prompt", " that no session has yet"},
		{covered, "draft", " behind this screen"},
		{len(a.composer.others), "draft", " in other sessions"},
		{a.comments.count(), "comment", " that you have not sent"},
	} {
		if unsent.count > 0 {
			lost = append(lost, view.Counted(unsent.count, unsent.noun)+unsent.rest)
		}
	}
	if len(lost) == 0 || a.tooSmall() {
		return tea.Quit
	}
	return a.env.dialogs.confirm("Quit all the same?", "You would lose "+strings.Join(lost, ", and ")+".", tea.Quit)
}
