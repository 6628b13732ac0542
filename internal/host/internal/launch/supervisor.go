package launch

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"acpbot/internal/acp"
	"acpbot/internal/host/internal/confine"
	"acpbot/internal/host/internal/confine/network"
	"acpbot/internal/host/internal/mcp/servers"
	"acpbot/internal/host/internal/session/registry"
	"acpbot/internal/host/internal/session/transcript"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
)

// Supervisor keeps one session's agent. Only that session's goroutine may start or stop it.
type Supervisor struct {
	launcher *Launcher
	sessions *registry.Registry
	name     string
	out      *transcript.Writer
	observer acp.Observer
	network  network.Session
	// stopped hears each time that the session is left without an agent.
	stopped func()

	current atomic.Pointer[process]
	// starting is the agent that is not yet the session's, but may already ask for things.
	starting atomic.Pointer[process]
	// servers are those of the config and the repo that were last chosen for the session.
	servers servers.Choice
	skills  skillChoice
	// switching is set while another agent is tried, whose state is not yet the session's.
	switching atomic.Bool
}

// Confined is how an agent is held.
type Confined struct {
	Level model.Confinement
	// Sandbox is nil unless the level is full.
	Sandbox *confine.Sandbox
}

// process is an agent that is up, with its sandbox and its access to MCP servers.
type process struct {
	*acp.Agent
	Confined
	// writeList is the one that the sandbox was built with. briefed is set once the agent has been told of the sandbox.
	writeList []string
	briefed   bool

	withdrawServers func()
	// recovery notices when a remote server of the agent's comes back.
	recovery *servers.Recovery
}

func (p *process) end(linger time.Duration) {
	if p.Agent != nil {
		p.Stop(linger)
	}
	p.withdrawServers()
	if p.Sandbox != nil {
		p.Sandbox.Close()
	}
}

// Supervise makes the supervisor of the session that out writes about. observer hears from each of its agents,
// and connections decides what they may reach from a sandbox.
func (l *Launcher) Supervise(out *transcript.Writer, observer acp.Observer, connections network.Session, stopped func()) *Supervisor {
	return &Supervisor{
		launcher: l, sessions: l.Sessions, name: out.Session(), out: out, observer: observer, network: connections, stopped: stopped,
	}
}

// Confined says how the agent that is starting, or else the one that is up, is held. With neither, its Level is empty.
func (v *Supervisor) Confined() Confined {
	if p := cmp.Or(v.starting.Load(), v.current.Load()); p != nil {
		return p.Confined
	}
	return Confined{}
}

// Briefing returns, once for each agent, what it should know of its sandbox.
func (v *Supervisor) Briefing() string {
	p := v.current.Load()
	if p == nil || p.Sandbox == nil || p.briefed {
		return ""
	}
	p.briefed = true
	return p.Sandbox.Briefing()
}

// Agent returns the agent that is up, or nil.
func (v *Supervisor) Agent() *acp.Agent {
	if p := v.current.Load(); p != nil {
		return p.Agent
	}
	return nil
}

// Start says what an agent is started for.
type Start struct {
	// Turn is zero outside a turn.
	Turn int64
	// Ceiling is the turn's.
	Ceiling model.Mode
	// Ask puts a repo's MCP file to the user. It is nil outside a turn, when nobody may be watching for a card.
	Ask servers.Ask
	// Prompt is the turn's.
	Prompt model.Turn
	// Patience, if set, shortens the wait for each step of the handshake.
	Patience time.Duration
	Trace    io.Writer
	// MustRestore makes a conversation that will not load an error, where otherwise a new one is begun.
	MustRestore bool
	// Adopting puts the conversation's history into the transcript.
	Adopting bool
}

// Ensure starts the agent unless it is up, and is still what the session should have.
func (v *Supervisor) Ensure(ctx context.Context, start Start) error {
	s, err := v.sessions.Find(v.name)
	if err != nil {
		return err
	}
	if start.Ask != nil || v.Agent() == nil {
		if err := v.chooseServers(ctx, s, start.Ask); err != nil {
			return err
		}
		if err := v.chooseSkills(ctx, s, start); err != nil {
			return err
		}
	}
	if !s.Sandbox && v.sessions.Config.Current().Permissions.Sandbox { // turned on since the session was made
		s.Sandbox = true
		if err := v.sessions.Update(v.name, func(s *store.Session) { s.Sandbox = true }); err != nil {
			return err
		}
	}
	if p := v.current.Load(); p != nil && (v.isOutdated(p, s, start.Ceiling) || !slices.Equal(p.Launch().Dirs, s.Dirs)) {
		v.Stop(0)
	}
	if err := v.tellOfFallback(s, start.Ceiling); err != nil {
		return err
	}

	if agent := v.Agent(); agent != nil {
		select {
		case <-agent.Done():
			v.CleanUpExited()
		default:
			agent.Trace(start.Trace)
			return nil
		}
	}

	defer v.starting.Store(nil)
	p, err := v.start(ctx, &s, v.servers, v.skills.Skills, start)
	if err != nil {
		return err
	}
	err = v.sessions.Update(v.name, func(now *store.Session) {
		if now.AgentSession != s.AgentSession {
			now.CostBefore = s.Usage.Cost // as it was before this agent could report any
		}
		now.AgentSession, now.CallerEnv = s.AgentSession, s.CallerEnv
	})
	if err != nil {
		p.end(0)
		return err
	}
	v.current.Store(p)
	return nil
}

// Stop ends the agent, reading what it still says for linger at most.
func (v *Supervisor) Stop(linger time.Duration) {
	p := v.current.Load()
	if p == nil {
		return
	}
	p.end(linger)
	v.out.Flush()
	v.current.Store(nil)
	v.stopped()
}

// CleanUpExited follows an agent that went by itself between turns.
func (v *Supervisor) CleanUpExited() {
	departure := v.Agent().Departure()
	v.out.Emit(model.Event{Type: model.EventNotice, Text: departure.Message + "; the next prompt starts it again", Error: departure})
	v.Stop(0)
}

// start starts an agent for s, and notes in s its conversation and whose environment it has.
func (v *Supervisor) start(ctx context.Context, s *store.Session, chosen servers.Choice, skills acp.Skills, start Start) (*process, error) {
	launch, err := v.prepare(ctx, s, skills)
	if err != nil {
		return nil, err
	}
	launch.Dirs = s.Dirs
	if start.Patience > 0 {
		launch.StepTimeout = min(launch.StepTimeout, start.Patience)
	}

	offered, withdraw := context.WithCancel(context.WithoutCancel(ctx))
	p := &process{withdrawServers: withdraw, recovery: new(servers.Recovery)}
	p.Level = v.confinementFor(*s, start.Ceiling)
	launch.Servers, err = v.offerServers(offered, *s, chosen, launch.TerminalEnv, p.recovery)
	if err == nil && launch.Profile.ServerFile != nil {
		err = v.writeServerFile(offered, &launch)
	}
	if err == nil {
		err = v.confine(ctx, *s, &launch, p)
	}
	if err == nil {
		v.starting.Store(p)
		p.Agent, err = acp.Start(ctx, launch, v.observer, start.Trace)
	}
	if err == nil {
		s.AgentSession, err = v.openConversation(ctx, p.Agent, *s, start)
	}
	if err != nil {
		p.end(0)
		return nil, err
	}
	return p, nil
}

// prepare works out a launch, and tells the user what is unusual about it.
func (v *Supervisor) prepare(ctx context.Context, s *store.Session, skills acp.Skills) (acp.Launch, error) {
	if err := s.CheckPromptable(); err != nil {
		return acp.Launch{}, err
	}
	if _, err := registry.Directory(s.Cwd); err != nil {
		return acp.Launch{}, err
	}
	env, fromCaller := v.sessions.Envs.Of(v.name)
	if s.CallerEnv && !fromCaller {
		v.out.Notef("the agent now has the host's environment: the one it had from your shell is never stored")
	}
	s.CallerEnv = fromCaller

	launch, err := v.launcher.prepare(ctx, *s, env, skills, func(text string) { v.out.Notef("%s", text) })
	switch {
	case err != nil:
		return launch, err
	case filepath.Base(launch.Ignored) == servers.CommonFile:
		v.out.Notef("%s will not load %s by itself: acpbot gives it the MCP servers that you approve", s.Agent, launch.Ignored)
	case filepath.Base(launch.Ignored) == "skills": // chooseSkills has said what becomes of those
	case launch.Ignored != "":
		v.out.Notef("%s will not load %s, which could run programs or allow actions unasked "+
			"(to load it, set trust_agent_config = true for the repo)", s.Agent, launch.Ignored)
	}
	return launch, nil
}
