package tui

import (
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
)

func noSessionYet() string {
	return "There is no session yet: write a prompt, or press " + label(keyNew) + "."
}

// action is something the user can do. Its binding has a chord, which works anywhere, a letter for the transcript, both or neither.
type action struct {
	key.Binding
	run func() tea.Cmd
}

// sessionAction acts on a session that its host has.
type sessionAction func(*env, model.Session) tea.Cmd

// actions is the table from which the keys, the menu and the help screen come.
func (a *app) actions() []action {
	common := a.actionsOfEveryScreen()
	if a.review == nil {
		return slices.Concat(a.actionsOfTranscript(), common)
	}
	for i, act := range common { // the review has its own use for letters
		if !key.Matches(keyName(label(keyHelp)), act.Binding) {
			common[i].SetKeys(act.Keys()[0])
		}
	}
	return slices.Concat(a.review.actions(), common)
}

func (a *app) actionsOfTranscript() []action {
	e, runs := a.env, a.sessions.runs
	inMenu := func(b key.Binding) key.Binding { return bind(b.Help().Desc) }
	return []action{
		{keyChanges, a.onShown(a.openReview)},
		{keyCancel, a.onShown(runs.either(cancelRun, cancelTurn))},
		{keySteer, a.steer},
		{keyEditor, a.composer.edit},
		{keyAttach, func() tea.Cmd { return a.composer.pickFile(a.sessions.shown) }},
		{keyFind, a.onShown(a.transcript.find)},
		{bind("Search every session", "F"), func() tea.Cmd { return a.sessions.search(e, "") }},
		{keyCopy, a.onShown(a.transcript.pickToCopy)},
		{bind("Queue: drop a prompt", "Q"), a.onShown(a.transcript.pickQueued)},
		{keyUndo, a.onShown(undo)},
		{inMenu(keyRewind), a.onShown(a.transcript.pickRewind)},
		{inMenu(keyCommit), a.onShown(onWorktree(commit))},
		{inMenu(keyMerge), a.onShown(onWorktree(merge))},
		{inMenu(keyPull), a.onShown(onWorktree(openPull))},
		{inMenu(keyDiscard), a.onShown(onWorktree(discard))},
		{keyNextMode, a.stepMode},
		{bind("Permissions", "p"), a.onShown(pickPermissions)},
		{bind("Model", "m"), a.onShown(pickSetting(model.CategoryModel))},
		{bind("Effort", "e"), a.onShown(pickSetting(model.CategoryEffort))},
		{bind("Mode of the agent", "o"), a.onShown(pickSetting(model.CategoryMode))},
		{bind("Settings of the agent: all that it offers", "O"), a.onShown(pickAnySetting)},
		{bind("Agent", "A"), a.onShown(switchAgent)},
		{bind("Directory", "w"), a.onShown(a.wizard().moveSession)},
		{bind("Hand the session to your phone", "alt+h", "H"), a.onShown(a.presence.handOff)},
		{bind("Rename the session", "N"), a.onShown(renameSession)},
		{keyResume, a.onShown(runs.either(resumeRun, resumeSession))},
		{bind("Close the session", "x"), a.onShown(closeSession)},
		{bind("Remove the session", "X"), a.onShown(removeSession)},
		{keyPause, a.onShown(runs.onRun(pauseRun))},
		{keySteps, a.onShown(runs.onRun(a.sessions.pickStep))},
		{bind("Audit log", "l"), func() tea.Cmd { return showAudit(e) }},
		{bind("Rules: forget one", "R"), func() tea.Cmd { return pickRule(e) }},
		{bind("Open or fold all tool calls", "ctrl+o"), a.onShown(a.transcript.toggleAll)},
		{keyFocus, a.switchFocus},
	}
}

func (a *app) actionsOfEveryScreen() []action {
	return []action{
		{keySessions, func() tea.Cmd { return a.sessions.pick(a.env) }},
		{keyNew, a.wizard().newSession},
		{bind("Next session", "alt+down", "]"), func() tea.Cmd { return a.sessions.step(1) }},
		{bind("Previous session", "alt+up", "["), func() tea.Cmd { return a.sessions.step(-1) }},
		{bind("Answer the waiting card", label(keyAnswer), "v"), a.cards.focus},
		{keyMenu, func() tea.Cmd { return showMenu(a.env, a.actions) }},
		{keyHelp, a.showHelp},
		{keyQuit, a.quit},
	}
}

func (a *app) wizard() sessionWizard { return sessionWizard{a.env, a.hosts, a.sessions, a.outbox} }

func (a *app) actionFor(k keyName) (action, bool) {
	lettersCount := a.review != nil || !a.composer.focused || key.Matches(k, keyHelp) && a.composer.empty()
	if len(k) == 1 && !lettersCount {
		return action{}, false
	}
	for _, act := range a.actions() {
		if key.Matches(k, act.Binding) {
			return act, true
		}
	}
	return action{}, false
}

func (a *app) onShown(run sessionAction) func() tea.Cmd {
	return func() tea.Cmd {
		switch s := a.working(); {
		case s.Name == "":
			return a.env.notices.tell(noSessionYet())
		case s.State == stateStarting:
			return a.env.notices.tell(s.Name + " is still starting.")
		case s.State == stateFailed:
			return a.env.notices.tell(s.Name + " did not start: send a prompt to try again, or press " + label(keyNew) + ".")
		default:
			return run(a.env, s)
		}
	}
}

func (a *app) showHelp() tea.Cmd {
	if a.review != nil {
		return showHelp(a.env, reviewKeys())
	}
	return showHelp(a.env, keySections(a.actions())...)
}

func (a *app) openReview(e *env, s model.Session) tea.Cmd {
	a.review = &review{env: e, session: s, transcript: func() *transcript { return a.transcript }, outbox: a.outbox, comments: a.comments.of(s)}
	return a.review.load()
}

func (a *app) stepMode() tea.Cmd {
	if a.sessions.shown.Name == "" {
		a.outbox.firstMode = nextMode(a.outbox.firstMode)
		return nil
	}
	return a.onShown(a.mode.step)()
}

func (a *app) switchFocus() tea.Cmd {
	a.composer.focused, a.transcript.selected = !a.composer.focused, nil
	return nil
}
