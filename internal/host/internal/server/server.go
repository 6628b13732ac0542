// Package server serves the routes of package api: to this machine's user on a Unix socket, and to other machines
// through a tunnel. It decides who may call, and hands each call to the part of the host that it is about.
package server

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"os"
	"sync"
	"time"

	"acpbot/internal/api"
	"acpbot/internal/config"
	"acpbot/internal/host/internal/changes"
	"acpbot/internal/host/internal/files"
	"acpbot/internal/host/internal/launch"
	"acpbot/internal/host/internal/mcp"
	"acpbot/internal/host/internal/mcp/servers"
	"acpbot/internal/host/internal/permission/approval"
	"acpbot/internal/host/internal/permission/rules"
	"acpbot/internal/host/internal/retention"
	"acpbot/internal/host/internal/schedule"
	"acpbot/internal/host/internal/session"
	"acpbot/internal/host/internal/session/registry"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/host/internal/workflow"
	"acpbot/internal/host/internal/worktrees"
	"acpbot/internal/model"
)

// drainWait is how long followers get to read the last events.
const drainWait = time.Second

// Parts are what the routes lead to.
type Parts struct {
	Paths  config.Paths
	Config *config.Source
	Store  *store.Store

	Registry  *registry.Registry
	Sessions  *session.Manager
	Launcher  *launch.Launcher
	Engine    *approval.Engine
	Rules     *rules.Rules
	Changes   *changes.Tracker
	Worktrees *worktrees.Service
	Retention *retention.Service
	Sent      *files.Sent
	Workflows *workflow.Service
	Schedules *schedule.Scheduler
	MCP       *servers.Service
	Tools     *mcp.Socket
	Followers *Followers

	// Stop asks the host to stop.
	Stop func()
}

// Server is the host's API.
type Server struct {
	Parts
	router  *router
	web     *http.Server
	remote  *remoteListener
	started time.Time
	// ended closes when no more events will come.
	ended chan struct{}

	mu sync.Mutex
	// stoppers are the connections of `host stop`, which close when all else has.
	stoppers []net.Conn
}

// New makes a server, which serves nobody until Serve and ListenForOthers.
func New(parts Parts) *Server {
	s := &Server{Parts: parts, router: newRouter(parts.Paths.Config, parts.Config), started: time.Now().UTC(), ended: make(chan struct{})}
	s.web = &http.Server{Handler: http.HandlerFunc(s.serveLocal), ReadHeaderTimeout: 10 * time.Second, ConnContext: withPeer}
	s.remote = &remoteListener{paths: parts.Paths, config: parts.Config, store: parts.Store, handler: http.HandlerFunc(s.serveRemote)}

	handle(s.router, api.GetStatus, s.status)
	handle(s.router, api.StopHost, s.stopHost)
	s.routeLog()
	s.routeApprovals()
	s.routeSessions()
	s.routePermissions()
	s.routeSkills()
	s.routeSchedules()
	s.routeWorkflows()
	s.routeRepos()
	s.routeAgents()
	s.routeMCP()
	s.routePairing()
	s.routeTokens()
	return s
}

// Serve serves this machine's clients until Shutdown.
func (s *Server) Serve(listener net.Listener) error { return s.web.Serve(listener) }

// ListenForOthers makes the listener for other machines agree with the config as it is now.
// A failure is only logged, as it must not keep this machine's own clients out.
func (s *Server) ListenForOthers(ctx context.Context) { _, _ = s.remote.apply(ctx) }

// Shutdown lets followers read the last events, and closes every connection but those of `host stop`.
func (s *Server) Shutdown(ctx context.Context) {
	close(s.ended)
	ctx, cancel := context.WithTimeout(ctx, drainWait)
	defer cancel()

	var closing sync.WaitGroup
	defer closing.Wait()
	closing.Go(func() { s.remote.close(ctx) })
	if s.web.Shutdown(ctx) != nil {
		_ = s.web.Close()
	}
}

// ReleaseStoppers tells those who asked the host to stop that it has gone.
func (s *Server) ReleaseStoppers() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, conn := range s.stoppers {
		conn.Close()
	}
}

func (s *Server) serveLocal(w http.ResponseWriter, r *http.Request) {
	w.Header().Set(api.HeaderVersion, model.Version())
	if err := admit(s.Store, r); err != nil {
		fail(w, err)
		return
	}
	if problem := s.Config.Problem(); problem != nil { // a client that finds no file cannot know this by itself
		w.Header().Set(api.HeaderConfigError, url.PathEscape(model.AsError(problem).WithHint()))
	}
	s.router.local.ServeHTTP(w, r)
}

func (s *Server) serveRemote(w http.ResponseWriter, r *http.Request) {
	w.Header().Set(api.HeaderVersion, model.Version())
	r.Header.Del(api.HeaderConfig)
	s.router.remote.ServeHTTP(w, r)
}

func (s *Server) status(call, api.None) (api.Status, error) {
	seq, _ := s.Store.Watch()
	return api.Status{
		PID: os.Getpid(), Version: model.Version(), API: api.Revision, Started: s.started,
		Config: s.Paths.Config, StateDir: s.Paths.State, Seq: seq, ConfigError: model.AsError(s.Config.Problem()),
	}, nil
}

// stopHost keeps the caller's connection open until the host has gone.
func (s *Server) stopHost(c call, _ api.None) (api.Stream, error) {
	defer s.Stop()
	conn, _, err := http.NewResponseController(c.response).Hijack()
	if err != nil {
		return api.Stream{}, err
	}
	_, _ = conn.Write([]byte("HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n"))

	s.mu.Lock()
	defer s.mu.Unlock()
	s.stoppers = append(s.stoppers, conn)
	return api.Stream{}, nil
}
