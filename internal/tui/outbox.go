package tui

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/client"
	"acpbot/internal/model"
)

// outbox gets a prompt to the session that it was written for, starting that if need be, or else back into the draft.
type outbox struct {
	env      *env
	sessions *sessionList
	composer *composer
	// unsent holds, by session, what could not be delivered, until that session is on screen.
	unsent map[string]model.Prompt
	// latest holds, by session, a channel that closes when the last delivery under way has ended.
	latest map[string]chan struct{}
	// afterLast, if set, runs when no delivery is under way any more. One that fails calls it off.
	afterLast func() tea.Cmd
	// firstMode is for the session that a prompt starts when none is on screen. It is empty for the default.
	firstMode model.Mode
}

func newOutbox(e *env, sessions *sessionList, composer *composer) *outbox {
	return &outbox{env: e, sessions: sessions, composer: composer, unsent: map[string]model.Prompt{}, latest: map[string]chan struct{}{}}
}

// startup is a session that was asked for and is not up. It is on screen
// from the first moment, so that what is typed meanwhile reaches no other.
type startup struct {
	spec model.SessionSpec
	// session stands for it in the list.
	session model.Session
	// held has the prompts that wait for it.
	held []model.Prompt
}

// delivery gives a session a prompt, to queue or to steer by.
type delivery func(ctx context.Context, fleet *client.Fleet, to model.SessionSpec, prompt model.Prompt) error

func submit(ctx context.Context, fleet *client.Fleet, to model.SessionSpec, prompt model.Prompt) error {
	_, err := fleet.Sessions().Submit(ctx, model.Submission{Session: to, Prompt: prompt})
	return err
}

func steer(ctx context.Context, fleet *client.Fleet, to model.SessionSpec, prompt model.Prompt) error {
	_, err := fleet.Sessions().Steer(ctx, to.Name, prompt.Text)
	return err
}

func (o *outbox) spec(name string) model.SessionSpec {
	return model.SessionSpec{Name: name, CallerDir: o.env.caller.Dir, Env: o.env.caller.Env}
}

// send is for the shown session. One that is not up holds the prompt, and is tried again if it failed to start.
func (o *outbox) send(deliver delivery, prompt model.Prompt) tea.Cmd {
	name := o.sessions.shown.Name
	if name == "" {
		return o.startHere(prompt)
	}
	start := o.sessions.startOf(name)
	if start == nil {
		return o.deliverAll(deliver, name, prompt)
	}

	start.held = append(start.held, prompt)
	if start.session.State == stateFailed {
		return o.start(start)
	}
	return nil
}

// inOrder is an attempt that begins once those made before it for the same session have ended.
func inOrder[T any](o *outbox, name string, work func(context.Context) (T, error), then func(T, error) tea.Cmd) tea.Cmd {
	earlier, done := o.latest[name], make(chan struct{})
	o.latest[name] = done
	return attempt(o.env, func(ctx context.Context) (T, error) {
		defer close(done)
		if earlier != nil { // commands run at once, so this one could overtake it
			<-earlier
		}
		return work(ctx)
	}, func(result T, err error) tea.Cmd {
		if o.latest[name] == done {
			delete(o.latest, name)
		}
		cmd := then(result, err)
		switch next := o.afterLast; {
		case err != nil:
			o.afterLast = nil
		case next != nil && len(o.latest) == 0:
			o.afterLast = nil
			return tea.Batch(cmd, next())
		}
		return cmd
	})
}

// deliverAll delivers prompts in order. From the first that fails, they go back to the draft.
func (o *outbox) deliverAll(deliver delivery, name string, prompts ...model.Prompt) tea.Cmd {
	return inOrder(o, name, func(ctx context.Context) ([]model.Prompt, error) {
		for i, prompt := range prompts {
			if err := deliver(ctx, o.env.fleet, o.spec(name), prompt); err != nil {
				return prompts[i:], err
			}
		}
		return nil, nil
	}, func(left []model.Prompt, err error) tea.Cmd {
		if err == nil {
			return nil
		}
		o.keepUnsent(name, left...)
		return o.env.notices.fail(err)
	})
}

func isEmpty(prompt model.Prompt) bool {
	return strings.TrimSpace(prompt.Text) == "" && len(prompt.Attachments) == 0
}

func joinPrompts(prompts ...model.Prompt) (whole model.Prompt) {
	for _, prompt := range prompts {
		whole.Text, whole.Attachments = joinFilled("\n", whole.Text, prompt.Text), slices.Concat(whole.Attachments, prompt.Attachments)
	}
	return whole
}

func (o *outbox) keepUnsent(name string, prompts ...model.Prompt) {
	if whole := joinPrompts(o.unsent[name], joinPrompts(prompts...)); !isEmpty(whole) {
		o.unsent[name] = whole
	}
}

// restoreDraft puts what did not reach the shown session before the draft.
func (o *outbox) restoreDraft() {
	name := o.sessions.shown.Name
	if prompt, waits := o.unsent[name]; waits {
		delete(o.unsent, name)
		o.composer.prepend(prompt)
	}
}

// waiting counts the prompts that no session has yet.
func (o *outbox) waiting() int {
	count := len(o.unsent)
	for _, start := range o.sessions.starts {
		count += len(start.held)
	}
	return count
}

// addStart lists a session that is yet to start, in place of one of its name that failed to.
func (o *outbox) addStart(spec model.SessionSpec) *startup {
	failed := o.sessions.startOf(spec.Name)
	o.sessions.removeStarts(func(s *startup) bool { return s == failed })

	_, host := model.SplitHost(spec.Name)
	start := &startup{spec: spec, session: model.Session{Name: spec.Name, Agent: spec.Agent, Cwd: spec.Cwd, Host: host}}
	o.sessions.starts, o.composer.focused = append(o.sessions.starts, start), true
	return start
}

func (o *outbox) start(start *startup) tea.Cmd {
	return o.await(start, model.Prompt{}, func(ctx context.Context) (model.Session, error) {
		return o.env.fleet.Sessions().New(ctx, model.NewSession{SessionSpec: start.spec})
	})
}

// startHere starts a session in the TUI's directory by submitting its first prompt, which the host then keeps.
func (o *outbox) startHere(prompt model.Prompt) tea.Cmd {
	spec := o.spec(o.sessions.freeName("", o.env.caller.Dir))
	spec.Cwd = o.env.caller.Dir // so that the host refuses, should another directory's session have just taken the name
	spec.Permissions = o.firstMode
	return o.await(o.addStart(spec), prompt, func(ctx context.Context) (model.Session, error) {
		if err := submit(ctx, o.env.fleet, spec, prompt); err != nil {
			return model.Session{}, err
		}
		detail, _ := o.env.fleet.Sessions().Get(ctx, spec.Name) // the prompt is in, and the next snapshot says the rest
		detail.Name = spec.Name
		return detail.Session, nil
	})
}

// await shows a session as starting until work has made it. first is the prompt that work submits, if any.
func (o *outbox) await(start *startup, first model.Prompt, work func(context.Context) (model.Session, error)) tea.Cmd {
	list, name := o.sessions, start.spec.Name
	start.session.State = stateStarting
	list.shown = start.session
	list.sort()

	then := func(session model.Session, err error) tea.Cmd {
		held := start.held
		start.held = nil
		if err != nil {
			start.session.State = stateFailed
			list.update(list.hosted)
			o.keepUnsent(name, append([]model.Prompt{first}, held...)...)
			return o.env.notices.fail(err)
		}

		list.removeStarts(func(s *startup) bool { return s == start })
		if latest, listed := list.named(session.Name); listed {
			session = latest
		}
		if list.shown.Name == name {
			list.shown = session
		}
		return o.deliverAll(submit, session.Name, held...)
	}
	if isEmpty(first) {
		return attempt(o.env, work, then)
	}
	return inOrder(o, name, work, then)
}

// dropFailedStarts forgets those that the user has left, unless a draft waits there.
func (o *outbox) dropFailedStarts() {
	o.sessions.removeStarts(func(s *startup) bool {
		_, unsent := o.unsent[s.spec.Name]
		return s.session.State == stateFailed && s.spec.Name != o.sessions.shown.Name && !unsent && !o.composer.hasDraftFor(s.spec.Name)
	})
}
