package registry

import (
	"sync"

	"acpbot/internal/config"
	"acpbot/internal/model"
)

// Environments holds each open session's latest caller environment. That never goes to disk.
type Environments struct {
	// Host is for a session that no caller has given one.
	Host []string

	bySession sync.Map
	// servers holds the []model.GivenServer of each session, which may have secrets too.
	servers sync.Map
}

// Keep makes env a session's environment, unless it is empty.
func (e *Environments) Keep(session string, env []string) {
	if len(env) > 0 {
		e.bySession.Store(session, config.WithoutSecrets(env))
	}
}

// Of returns the environment of a session's latest caller, or else the host's.
func (e *Environments) Of(session string) (env []string, fromCaller bool) {
	if kept, ok := e.bySession.Load(session); ok {
		return kept.([]string), true
	}
	return e.Host, false
}

// Inherit gives a child its parent's environment.
func (e *Environments) Inherit(parent, child string) {
	if env, fromCaller := e.Of(parent); fromCaller {
		e.bySession.Store(child, env)
	}
}

// KeepServers makes given a session's own MCP servers, unless it is nil.
func (e *Environments) KeepServers(session string, given []model.GivenServer) {
	if given != nil {
		e.servers.Store(session, given)
	}
}

// Servers returns the MCP servers that a caller last gave to a session.
func (e *Environments) Servers(session string) []model.GivenServer {
	kept, _ := e.servers.Load(session)
	given, _ := kept.([]model.GivenServer)
	return given
}

// Forget drops a session's environment and servers.
func (e *Environments) Forget(session string) {
	e.bySession.Delete(session)
	e.servers.Delete(session)
}
