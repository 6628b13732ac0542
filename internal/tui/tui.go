// Package tui is acpbot's full-screen surface. It mirrors the host's sessions
// and approvals, and decides nothing.
//
// All state belongs to Bubble Tea's one goroutine. I/O runs in commands, whose
// results come back as a reply (env.go).
//
// Each component owns its state and its keys, and none knows the root model, app.
// A new screen is a type that implements dialog, and a row in actions.go. Every key is in keymap.go.
package tui

import (
	"context"
	"errors"
	"os"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/api"
	"acpbot/internal/client"
	"acpbot/internal/model"
)

// Options say where the TUI runs, and for whom.
type Options struct {
	Host client.Options
	// Caller gives new sessions their directory, and agents their environment.
	Caller  api.Caller
	In, Out *os.File
	// Session is the one to open on. Without a name, that is the newest of the caller's directory.
	Session model.Session
}

// Run shows the TUI until the user leaves or ctx ends. Agents keep running.
func Run(ctx context.Context, options Options) error {
	calls, cancel := context.WithCancel(ctx)
	defer cancel()
	root := newApp(newEnv(calls, options.Host, options.Caller))
	root.openOn(options.Session)
	program := tea.NewProgram(root,
		tea.WithContext(ctx), tea.WithInput(options.In), tea.WithOutput(options.Out), tea.WithoutSignalHandler())
	for _, h := range root.hosts {
		go h.watch(calls, program.Send)
	}

	_, err := program.Run()
	if errors.Is(err, context.Canceled) {
		return context.Cause(ctx)
	}
	return err
}
