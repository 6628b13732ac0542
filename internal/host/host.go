// Package host is the daemon. It only wires the parts under internal together, starts them and stops them.
package host

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"acpbot/internal/config"
	"acpbot/internal/host/internal/server"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
	"acpbot/internal/sys/proc"
	"acpbot/internal/sys/unixsock"
)

const (
	// checkEvery is how often the host makes sure that its state folder is still there, and looks at [host_listen].
	checkEvery = 20 * time.Second
	// maxConfigProblems bounds those that wait to be told. Any more are only logged.
	maxConfigProblems = 4
)

// host is what every part stands on.
type host struct {
	paths  config.Paths
	lock   *os.File
	config *config.Source
	store  *store.Store
	self   *proc.Self
	// configProblems holds what is wrong with the config file, until the user has been told.
	configProblems chan error
	// server is nil until the parts are wired.
	server *server.Server
}

// Run serves until ctx ends or a client asks it to stop. It calls ready once it accepts connections.
func Run(ctx context.Context, paths config.Paths, ready func()) (err error) {
	h := &host{paths: paths, configProblems: make(chan error, maxConfigProblems)}
	defer func() {
		if h.server != nil {
			h.server.ReleaseStoppers()
		}
	}()

	h.lock, err = acquireLock(ctx, paths)
	if err != nil {
		return err
	}
	defer h.lock.Close()

	h.config, err = config.NewSource(paths.Config, h.noteConfigProblem)
	if err != nil {
		return err
	}
	h.self, err = proc.OpenSelf(filepath.Join(paths.Beside("bin"), "acpbot"))
	if err != nil {
		return err
	}
	defer h.self.Close()

	h.store, err = store.Open(paths.Database())
	if err != nil {
		return err
	}
	defer h.store.Close()
	return h.run(ctx, ready)
}

func (h *host) run(ctx context.Context, ready func()) error {
	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// What agents rely on goes on until the last of them has ended.
	lastToStop, stopLast := context.WithCancel(context.WithoutCancel(ctx))
	defer stopLast()

	reap, err := proc.AdoptOrphans()
	if err != nil {
		return err
	}
	background.Go(func() { reap(lastToStop) })
	defer proc.EndOrphans(time.Second)

	clients, err := unixsock.Listen(h.paths.Socket())
	if err != nil {
		return err
	}
	defer clients.Close()
	relays, err := listenForTools(h.paths.ToolsSocket())
	if err != nil {
		return err
	}
	defer relays.Close()

	parts, err := h.wire()
	if err != nil {
		return err
	}
	defer parts.MCP.Close()
	parts.Stop = stop
	h.server = server.New(parts)
	background.Go(func() { parts.Schedules.Run(ctx) })
	background.Go(func() { parts.Retention.Run(ctx) })
	background.Go(func() { parts.Tools.Serve(lastToStop, relays) })

	err = h.serve(ctx, clients, ready)
	if stillThere(h.lock) { // otherwise the socket may be another host's
		_ = os.Remove(h.paths.Socket())
	}
	stop()
	parts.Workflows.Stop()
	parts.Sessions.Stop()
	h.server.Shutdown(context.WithoutCancel(ctx))
	slog.Info("stopped")
	return err
}

func listenForTools(path string) (net.Listener, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return unixsock.Listen(path)
}

// serve returns when ctx ends, or when no client could reach the host any more.
func (h *host) serve(ctx context.Context, clients net.Listener, ready func()) error {
	failed := make(chan error, 1)
	go func() { failed <- h.server.Serve(clients) }()
	slog.Info("serving", "version", model.Version(), "pid", os.Getpid(), "socket", h.paths.Socket())
	h.server.ListenForOthers(ctx)
	ready()

	checks := time.NewTicker(checkEvery)
	defer checks.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-failed:
			return err
		case problem := <-h.configProblems:
			h.warnOfConfig(problem)
		case <-checks.C:
			if !stillThere(h.lock) {
				return errors.New("the state folder was removed, so no client could reach this host")
			}
			h.server.ListenForOthers(ctx)
		}
	}
}

// noteConfigProblem cannot store the warning itself, as the config is also read inside transactions.
func (h *host) noteConfigProblem(problem error) {
	slog.Error("keeping the last good config", "error", problem)
	select {
	case h.configProblems <- problem:
	default:
	}
}

func (h *host) warnOfConfig(problem error) {
	text := "the host keeps its last good config: " + model.AsError(problem).WithHint()
	store.LogFailure(h.store.Write(func(tx *store.Tx) { tx.Emit(model.Event{Type: model.EventWarning, Text: text}) }))
}
