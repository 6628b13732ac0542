package client

import (
	"context"
	"encoding/json"

	"acpbot/internal/api"
	"acpbot/internal/model"
)

// Agents holds the calls about the agents of one host.
type Agents struct{ conn *Conn }

// Agents returns the calls about the agents of the fleet's Host.
func (f *Fleet) Agents() Agents { return Agents{f.home} }

// List describes the agents that the caller could use.
func (a Agents) List(ctx context.Context, caller api.Caller) (model.List[model.AgentInfo], error) {
	return call(ctx, a.conn, api.ListAgents, caller)
}

// Probe finds an agent, shakes hands with it and opens a session, which is not kept.
func (a Agents) Probe(ctx context.Context, request api.ProbeRequest) (api.Probe, error) {
	return call(ctx, a.conn, api.ProbeAgent, request)
}

// Conversations lists those that an agent itself has in a directory.
func (a Agents) Conversations(ctx context.Context, where model.SessionSpec) (model.List[model.Conversation], error) {
	return call(ctx, a.conn, api.ListConversations, where)
}

// LoginMethods lists the ways to sign in to an agent.
func (a Agents) LoginMethods(ctx context.Context, where model.SessionSpec) (model.List[model.LoginMethod], error) {
	return call(ctx, a.conn, api.ListLoginMethods, where)
}

// Logout signs an agent out.
func (a Agents) Logout(ctx context.Context, where model.SessionSpec) error {
	_, err := call(ctx, a.conn, api.LogoutAgent, where)
	return err
}

// Login has an agent sign in, and hands show what it prints meanwhile.
func (a Agents) Login(ctx context.Context, request api.LoginRequest, show func(text string)) error {
	body, err := open(ctx, a.conn, api.LoginAgent, request)
	if err != nil {
		return err
	}
	defer body.Close()

	for decoder := json.NewDecoder(body); ; {
		var progress api.LoginProgress
		err := decoder.Decode(&progress)
		switch {
		case err != nil:
			return a.conn.explainLoss(ctx, err)
		case progress.Error != nil:
			return progress.Error
		case progress.Done:
			return nil
		}
		show(progress.Text)
	}
}
