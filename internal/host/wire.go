package host

import (
	"cmp"
	"net"
	"os"
	"sync"

	"acpbot/internal/config"
	"acpbot/internal/host/internal/changes"
	"acpbot/internal/host/internal/children"
	"acpbot/internal/host/internal/files"
	"acpbot/internal/host/internal/launch"
	"acpbot/internal/host/internal/mcp"
	"acpbot/internal/host/internal/mcp/servers"
	"acpbot/internal/host/internal/notify"
	"acpbot/internal/host/internal/permission/approval"
	"acpbot/internal/host/internal/permission/rules"
	"acpbot/internal/host/internal/retention"
	"acpbot/internal/host/internal/schedule"
	"acpbot/internal/host/internal/server"
	"acpbot/internal/host/internal/session"
	"acpbot/internal/host/internal/session/registry"
	"acpbot/internal/host/internal/workflow"
	"acpbot/internal/host/internal/worktrees"
	"acpbot/internal/sys/sandbox"
)

// wire makes the parts of the host, connects them, and has them carry on from where the last host left off.
func (h *host) wire() (server.Parts, error) {
	engine, err := approval.NewEngine(h.store)
	if err != nil {
		return server.Parts{}, err
	}
	records := &registry.Registry{
		Store: h.store, Config: h.config, Paths: h.paths, Envs: &registry.Environments{Host: config.WithoutSecrets(os.Environ())},
		Machine: sync.OnceValue(func() sandbox.Support {
			helper, _ := h.self.Path() // without it, the probe fails
			return sandbox.Probe(helper)
		}),
	}
	permissions := &rules.Rules{Sessions: records, Changed: engine.Rejudge}

	builtin := mcp.NewBuiltin()
	tools := &mcp.Socket{
		Path: h.paths.ToolsSocket(), Self: h.self.Path,
		Owner: func(conn net.Conn) string { return server.AgentBehind(h.store, conn) },
	}
	launcher := &launch.Launcher{
		Sessions: records, Rules: permissions, Self: h.self,
		Tools: tools, Builtin: builtin, MCP: servers.New(h.config, h.store, tools, h.paths.MCPLogins()),
	}

	sent := &files.Sent{Dir: h.paths.Sent()}
	sessions := session.New(session.Parts{Registry: records, Launcher: launcher, Engine: engine, Rules: permissions, Sent: sent})
	trees := worktrees.New(sessions)

	// These three register their hooks in this order, so a cut-short change is ended before a summary can start a turn.
	followers := new(server.Followers)
	tracker := changes.New(sessions)
	permissions.Snapshot = tracker.Undoable
	family := children.New(sessions)
	workflows := workflow.New(sessions, trees)
	schedules := schedule.New(h.store, schedule.NewRuns(sessions, followers.Watch), h.config.Current, schedule.SystemClock{})
	schedules.UseWorkflows(workflows)

	builtin.Workflows = workflows.Proposals()
	builtin.Sessions, builtin.Children, builtin.Schedules = &notify.Sender{Sessions: sessions, Files: sent}, family, schedules
	return server.Parts{
		Paths: h.paths, Config: h.config, Store: h.store,
		Registry: records, Sessions: sessions, Launcher: launcher, Engine: engine, Rules: permissions, Changes: tracker, Sent: sent,
		Workflows: workflows, Schedules: schedules, MCP: launcher.MCP, Tools: tools, Followers: followers,
		Worktrees: trees, Retention: retention.New(sessions, tracker),
	}, cmp.Or(sessions.Start(), workflows.Start())
}
