package tui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/api"
	"acpbot/internal/client"
)

// env is all that a component needs from outside: the hosts to call, and the places to talk to the user.
type env struct {
	ctx context.Context //nolint:containedctx // Bubble Tea gives its commands none
	// fleet starts a host if need be, and serves what the user asks for.
	fleet *client.Fleet
	// watcher never starts one, so that `acpbot host stop` holds while the TUI is open.
	watcher *client.Fleet
	caller  api.Caller
	now     func() time.Time
	theme   theme

	notices notices
	dialogs dialogs
}

func newEnv(ctx context.Context, options client.Options, caller api.Caller) *env {
	options.OtherVersion, options.Down = nil, nil // they would write over the screen
	options.Search = false                        // its names are the hosts' own
	fleet := client.New(options)
	return &env{ctx: ctx, fleet: fleet, watcher: fleet.WithoutAutostart(client.ErrNotRunning), caller: caller, now: time.Now}
}

// reply is the message that ends a command: Update runs it.
type reply func() tea.Cmd

// attempt runs work outside Update, and then inside it.
func attempt[T any](e *env, work func(context.Context) (T, error), then func(T, error) tea.Cmd) tea.Cmd {
	return func() tea.Msg {
		result, err := work(e.ctx)
		return reply(func() tea.Cmd { return then(result, err) })
	}
}

// call is an attempt whose failure is shown to the user. then may be nil.
func call[T any](e *env, work func(context.Context) (T, error), then func(T) tea.Cmd) tea.Cmd {
	return attempt(e, work, func(result T, err error) tea.Cmd {
		if err != nil {
			return e.notices.fail(err)
		}
		if then == nil {
			return nil
		}
		return then(result)
	})
}

// later makes a command of what must run inside Update, such as the answer to a confirmation.
func later(run func() tea.Cmd) tea.Cmd { return func() tea.Msg { return reply(run) } }
