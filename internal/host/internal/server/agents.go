package server

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"slices"

	"acpbot/internal/api"
	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

func (s *Server) routeAgents() {
	handle(s.router, api.ListAgents, func(_ call, caller api.Caller) (model.List[model.AgentInfo], error) {
		return s.Launcher.Agents(caller.Dir, caller.Env), nil
	})
	handle(s.router, api.ProbeAgent, s.probeAgent)
	handle(s.router, api.ListConversations, func(c call, where model.SessionSpec) (model.List[model.Conversation], error) {
		return s.Launcher.Conversations(c, where)
	})
	handle(s.router, api.ListLoginMethods, func(c call, where model.SessionSpec) (model.List[model.LoginMethod], error) {
		return s.Launcher.LoginMethods(c, where)
	})
	handle(s.router, api.LogoutAgent, func(c call, where model.SessionSpec) (api.None, error) {
		return api.None{}, s.Launcher.Logout(c, where)
	})
	handle(s.router, api.LoginAgent, func(c call, request api.LoginRequest) (api.LoginProgress, error) {
		err := s.Launcher.Login(c, request.Where, request.Method, loginProgress{c.response})
		return api.LoginProgress{Done: true, Error: model.AsError(err)}, nil
	})
}

func (s *Server) probeAgent(c call, request api.ProbeRequest) (api.Probe, error) {
	agents := s.Launcher.Agents("/", nil)
	i := slices.IndexFunc(agents, func(agent model.AgentInfo) bool { return agent.Name == request.Agent })
	if i < 0 {
		return api.Probe{}, model.Errorf(model.CodeNotFound, "there is no agent named %q", request.Agent)
	}

	probe := api.Probe{Agent: agents[i], NeedsDownload: !request.Download && needsDownload(agents[i])}
	if !probe.NeedsDownload {
		probe.Error = model.AsError(s.Launcher.Probe(c, request.Agent, request.Prompt))
	}
	return probe, nil
}

// needsDownload is true of a package that has yet to be installed, and of a configured command that uses npx.
func needsDownload(agent model.AgentInfo) bool {
	program := agent.Command[0]
	return agent.Source == "npx" && !workspace.Exists(program) || agent.Source == "path" && filepath.Base(program) == "npx"
}

// loginProgress sends each write to the client at once, ahead of the result.
type loginProgress struct{ w http.ResponseWriter }

func (p loginProgress) Write(text []byte) (int, error) {
	if err := json.NewEncoder(p.w).Encode(api.LoginProgress{Text: string(text)}); err != nil {
		return 0, err
	}
	return len(text), http.NewResponseController(p.w).Flush()
}
