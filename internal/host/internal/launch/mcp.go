package launch

import (
	"context"
	"os"
	"slices"

	"acpbot/internal/acp"
	"acpbot/internal/host/internal/mcp/servers"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

// chooseServers settles the MCP servers of the config and the repo, and stops an agent that has others.
func (v *Supervisor) chooseServers(ctx context.Context, s store.Session, ask servers.Ask) error {
	last := v.servers
	chosen, err := v.launcher.MCP.Choose(ctx, v.launcher.place(s, nil), last, ask)
	if err != nil {
		return err
	}
	v.servers = chosen

	if p := v.current.Load(); p != nil {
		missesTools := v.sessions.Agents().Profile(s.Agent).ListsToolsOnce && p.recovery.Happened()
		if missesTools || !chosen.Same(last) {
			v.out.Notef("the MCP servers have changed, so the agent is started again")
			v.Stop(0)
		}
	}
	for _, remark := range chosen.Remarks {
		if v.Agent() == nil || !slices.Contains(last.Remarks, remark) {
			v.out.Say(remark.Kind, remark.Text)
		}
	}
	return nil
}

// offerServers returns the MCP servers for a new agent: acpbot's own and the chosen ones. They serve it until ctx ends.
func (v *Supervisor) offerServers(
	ctx context.Context, s store.Session, chosen servers.Choice, env []string, recovery *servers.Recovery,
) (offered []model.StdioServer, _ error) {
	l := v.launcher
	if v.sessions.Config.Current().Tools.Enabled {
		builtin, err := l.Tools.Offer(ctx, s.Name, model.ToolServer, l.Builtin.For(v.sessions.Describe(s), env))
		if err != nil {
			return nil, err
		}
		offered = append(offered, builtin)
	}
	return append(offered, l.MCP.Offer(ctx, s.Name, chosen, env, v.out.Say, recovery)...), nil
}

// writeServerFile is for an agent that takes its servers from a file. The file lasts until ctx ends.
func (v *Supervisor) writeServerFile(ctx context.Context, launch *acp.Launch) (err error) {
	for i, entry := range launch.Servers {
		launch.Servers[i], err = v.launcher.Tools.Hold(ctx, v.name, entry)
		if err != nil {
			return err
		}
	}
	path, err := v.launcher.catalog().WriteServerFile(launch)
	context.AfterFunc(ctx, func() { _ = os.Remove(path) }) // or else the next host does
	return err
}

// place says where a session's MCP files are looked for.
func (l *Launcher) place(s store.Session, env []string) servers.Place {
	repo := l.Sessions.RepoDir(s)
	if s.Worktree != nil && !workspace.Within(s.Worktree.Repo, repo) { // a configured repo that holds several checkouts
		repo = s.Worktree.Repo
	}
	agent := l.Sessions.Agents().Profile(s.Agent)
	loadsFile := slices.Contains(agent.RepoConfig, servers.CommonFile) && !agent.KeepsOwnTrust
	return servers.Place{
		Dir: s.Cwd, Repo: repo, Root: s.InWorktree(repo), Env: env, Given: l.Sessions.Envs.Servers(s.Name),
		LeftToAgent: loadsFile && l.Sessions.ConfiguredRepo(s).TrustAgentConfig,
	}
}

// Place returns where the session that spec names works, or where a new one would, with its agent's environment.
// With no directory at all it is nowhere, and has only the user's own servers.
func (l *Launcher) Place(ctx context.Context, spec model.SessionSpec) (servers.Place, error) {
	env, fromCaller := l.Sessions.Envs.Of(spec.Name)
	if !fromCaller && len(spec.Env) > 0 {
		env = spec.Env
	}
	if spec.Name+spec.Cwd+spec.Repo+spec.CallerDir == "" {
		return servers.Place{Env: env}, nil
	}

	spec.Worktree = false
	s, err := l.Sessions.Preview(ctx, spec)
	if err != nil {
		return servers.Place{}, err
	}
	return l.place(s, l.catalog().Environment(s.Agent, env)), nil
}

// Places returns the place of each open session, by name.
func (l *Launcher) Places() (map[string]servers.Place, error) {
	open, err := store.View(l.Sessions.Store, (*store.Tx).LiveSessions)
	places := map[string]servers.Place{}
	for _, s := range open {
		places[s.Name] = l.place(s, nil)
	}
	return places, err
}
