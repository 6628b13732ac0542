package tui

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
)

// app is the root model. It routes messages to the components (input.go), and lays them out (layout.go).
type app struct {
	env        *env
	hosts      hosts
	sessions   *sessionList
	transcript *transcript
	cards      *cards
	composer   *composer
	outbox     *outbox
	mode       *modeSwitch
	presence   *presence
	shells     shells
	welcome    welcome
	// review is set while the changes screen is open. Its comments outlast it.
	review   *review
	comments commentsBySession
	alarm    alarm

	width, height int
}

func newApp(e *env) *app {
	a := &app{
		env:        e,
		sessions:   &sessionList{runs: runs{}},
		transcript: newTranscript(model.Session{}),
		cards:      &cards{env: e},
		composer:   newComposer(e),
		presence:   &presence{env: e, lastInput: e.now()},
		shells:     shells{},
		comments:   commentsBySession{},
	}
	a.outbox = newOutbox(e, a.sessions, a.composer)
	a.mode = &modeSwitch{outbox: a.outbox}
	for _, conn := range e.watcher.Conns() {
		a.hosts = append(a.hosts, &host{conn: conn})
	}
	return a
}

// openOn shows a session from the start. It is listed at once, as another host may answer before its own.
func (a *app) openOn(s model.Session) {
	for _, h := range a.hosts {
		if s.Name != "" && h.conn.Host() == s.Host {
			a.sessions.shown, h.last.Sessions = s, []model.Session{s}
		}
	}
}

func (a *app) Init() tea.Cmd {
	return tea.Batch(a.welcome.findAgents(a.env), tea.RequestBackgroundColor)
}

// Update routes a message, and then brings what depends on the shown session or on the time up to date.
func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	a.presence.note(msg)
	modeChange := a.mode.commitBefore(msg)
	cmd := a.route(msg)
	if modeChange != nil { // it must not be lost to a key that quits
		cmd = tea.Sequence(modeChange, cmd)
	}

	followed := a.followShown()
	return a, tea.Batch(cmd, followed, a.cards.refresh(a.review != nil), a.presence.report(a.sessions.shown), a.setAlarm())
}

func (a *app) followShown() tea.Cmd {
	shown := a.sessions.shown
	_, ownerExists := a.sessions.named(a.composer.owner)
	a.composer.switchTo(shown.Name, ownerExists)
	a.outbox.restoreDraft()
	if a.review != nil && (a.review.closed || a.review.session.Name != shown.Name) {
		a.review = nil
	}

	if !a.transcript.isOf(shown) || a.sessions.hit != nil {
		a.outbox.dropFailedStarts()
		a.review = nil
		return a.openTranscript()
	}
	if a.review != nil {
		return a.review.follow(a.working())
	}
	return nil
}

// setAlarm wakes the screen each second while it times a command, and each minute while it shows ages. Otherwise it sleeps.
func (a *app) setAlarm() tea.Cmd {
	var unit time.Duration
	switch {
	case a.review != nil:
		return nil
	case busy(a.sessions.shown) && a.transcript.calls.timing(), a.shells[a.sessions.shown.Name].running():
		unit = time.Second
	case a.hasSidebar():
		unit = time.Minute
	default:
		return nil
	}
	now := a.env.now()
	return a.alarm.set(now, now.Truncate(unit).Add(unit))
}

func (a *app) route(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case reply:
		return a.takeReply(msg)
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseWheelMsg:
		return a.routeInput(msg)
	case tea.WindowSizeMsg:
		a.width, a.height = msg.Width, msg.Height
		a.composer.resize(msg.Width-frameWidth, msg.Height/3)
	case tea.BackgroundColorMsg, tea.ColorProfileMsg:
		a.env.theme.update(msg)
		if a.cards.shown != nil {
			a.cards.shown.content = nil
		}
	case filesChanged:
		if a.review != nil {
			return a.review.load()
		}
	case model.Event:
		a.env.notices.add(msg, a.sessions.shown.Name)
	case model.Workflow:
		a.sessions.runs[msg.ID] = msg
	case hostState:
		if msg.connected {
			return tea.Batch(a.takeState(msg), a.sessions.runs.load(a.env, msg.host.conn.Host()))
		}
		return a.takeState(msg)
	case hostLost:
		msg.host.lose(&a.env.notices, msg.why)
		whole := a.hosts.snapshot()
		if msg.host != a.hosts[0] {
			a.sessions.update(whole.Sessions)
		}
		return a.cards.update(whole.Approvals)
	}
	return nil
}

// takeReply lets no dialog that was slow to come take the place of what the user has turned to since.
// It would lose what they are typing, or take a yes that is meant for another question.
func (a *app) takeReply(run reply) tea.Cmd {
	dialogs := &a.env.dialogs
	open := dialogs.current
	cmd := run()
	if dialogs.current != open && (open != nil || a.cards.focused()) {
		dialogs.current = open
		a.env.notices.tell("What you asked for before this was not opened. Ask for it again when you are done here.")
	}
	return cmd
}

func (a *app) takeState(state hostState) tea.Cmd {
	back := state.connected && state.host.seen
	if state.host == a.hosts[0] && !state.host.seen && a.sessions.shown.Name == "" {
		a.sessions.shown = sessionIn(state.snapshot.Sessions, a.env.caller.Dir)
	}
	finished := slices.DeleteFunc(state.host.newlyUnread(state.snapshot), func(name string) bool {
		return name == a.sessions.shown.Name && a.presence.looking()
	})
	state.host.update(&a.env.notices, state.snapshot)
	whole := a.hosts.snapshot()
	a.sessions.update(whole.Sessions)
	bell := a.cards.update(whole.Approvals)
	if len(finished) > 0 {
		bell = tea.Batch(bell, ring(strings.Join(finished, ", ")+" finished"))
	}

	// A host that is back may have another log.
	shown := a.sessions.shown
	stale := a.transcript.cutOff || back && shown.Host == state.host.conn.Host()
	if stale && shown.State != stateRemoved {
		return tea.Batch(bell, a.openTranscript())
	}
	return bell
}

// openTranscript reads the shown session from its start. No other session's transcript is held.
func (a *app) openTranscript() tea.Cmd {
	shown := a.sessions.shown
	a.transcript.stop()
	a.transcript = newTranscript(shown)
	if hit := a.sessions.hit; hit != nil {
		a.transcript.sought, a.transcript.marked, a.sessions.hit = hit.seq, hit.text, nil
	}
	if shown.Name == "" || a.sessions.startOf(shown.Name) != nil {
		return nil
	}
	return a.transcript.follow(a.env)
}
