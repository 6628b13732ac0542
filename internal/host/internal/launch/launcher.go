// Package launch starts, resumes and ends agents: with the right environment, MCP servers and sandbox.
package launch

import (
	"context"
	"os"
	"sync"
	"time"

	"acpbot/internal/acp"
	"acpbot/internal/host/internal/mcp"
	"acpbot/internal/host/internal/mcp/servers"
	"acpbot/internal/host/internal/permission/rules"
	"acpbot/internal/host/internal/session/registry"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
	"acpbot/internal/sys/proc"
)

// LateTextWait is how long an agent that is being ended may go on talking.
// Some agents send the end of their reply after the turn's result.
const LateTextWait = 300 * time.Millisecond

// Launcher starts agents.
type Launcher struct {
	Sessions *registry.Registry
	Rules    *rules.Rules
	Self     *proc.Self

	// Tools is where an agent reaches Builtin, and the remote servers of MCP.
	Tools   *mcp.Socket
	Builtin *mcp.Builtin
	MCP     *servers.Service
}

// Agents describes the agents that a caller in dir with env could use. With no env, the host's counts.
func (l *Launcher) Agents(dir string, env []string) []model.AgentInfo {
	if len(env) == 0 {
		env = l.Sessions.Envs.Host
	}
	return l.catalog().List(dir, env)
}

func (l *Launcher) catalog() acp.Catalog {
	catalog := l.Sessions.Agents()
	catalog.Self = l.Self.Path
	return catalog
}

// prepare works out how to start a session's agent. notify hears of a download.
func (l *Launcher) prepare(ctx context.Context, s store.Session, env []string, skills acp.Skills, notify func(string)) (acp.Launch, error) {
	catalog := l.catalog()
	if _, err := catalog.Config.FindAgent(s.Agent); err != nil {
		return acp.Launch{}, err
	}
	return catalog.Prepare(ctx, acp.Session{
		Agent: s.Agent, Dir: s.Cwd, Env: env, Notify: notify, Skills: skills,
		TrustsRepo: l.Sessions.ConfiguredRepo(s).TrustAgentConfig,
		Launcher:   l.Unconfined(s.Name),
	})
}

// Unconfined starts processes for a session with no sandbox. The next host ends them if this one dies.
func (l *Launcher) Unconfined(session string) func(proc.Spec) (*proc.Tree, error) {
	return func(spec proc.Spec) (*proc.Tree, error) {
		spec.Ledger = processRecord{l.Sessions.Store, session}
		return proc.Start(spec)
	}
}

// EndLeftovers ends the processes that an earlier host left running.
func (l *Launcher) EndLeftovers() error {
	leftovers, err := store.View(l.Sessions.Store, (*store.Tx).Processes)
	var ending sync.WaitGroup
	for _, process := range leftovers {
		ending.Go(func() {
			proc.End(process, time.Second)
			processRecord{store: l.Sessions.Store}.Remove(process)
		})
	}
	ending.Wait()
	_ = os.RemoveAll(l.catalog().ServerFiles()) // their credentials ended with that host
	return err
}

// processRecord keeps a session's running processes in the store, for the next host to end if this one dies.
type processRecord struct {
	store   *store.Store
	session string
}

func (r processRecord) Add(p model.Process) error {
	p.Session = r.session
	return r.store.Write(func(tx *store.Tx) { tx.AddProcess(p) })
}

func (r processRecord) Remove(p model.Process) {
	store.LogFailure(r.store.Write(func(tx *store.Tx) { tx.RemoveProcess(p) }))
}
