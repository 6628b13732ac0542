package acp

import (
	"context"
	"io"

	sdk "github.com/coder/acp-go-sdk"

	"acpbot/internal/acp/field"
	"acpbot/internal/model"
)

// These calls concern the agent as a whole, and need no session.

// Conversations lists the agent's own sessions in the launch's directory, wherever they were begun.
func (a *Agent) Conversations(ctx context.Context) ([]model.Conversation, error) {
	if !a.conn.capability("sessionCapabilities.list").IsObject() {
		return nil, model.Errorf(model.CodeAgent, "%s does not offer a list of its sessions", a.launch.Name).
			Fix("if you know a session's id, `acpbot session new NAME --adopt ID` takes it all the same")
	}

	var all []model.Conversation
	for request := (sdk.ListSessionsRequest{Cwd: &a.launch.Dir}); len(all) < field.MaxItems; {
		page, err := a.conn.call(ctx, sdk.AgentMethodSessionList, request)
		if err != nil {
			return nil, err
		}
		sessions := field.List(page.Get("sessions"))
		for _, s := range sessions {
			all = append(all, model.Conversation{
				ID: field.Excerpt(s.Get("sessionId"), field.MaxID), Cwd: s.Get("cwd").Str,
				Title: field.Label(s, "title"), Updated: field.Label(s, "updatedAt"),
			})
		}

		request.Cursor = new(page.Get("nextCursor").Str)
		if *request.Cursor == "" || len(sessions) == 0 {
			break
		}
	}
	return all, nil
}

// LoginMethods lists the ways in which the agent can be signed in.
func (a *Agent) LoginMethods() []model.LoginMethod { return a.conn.loginMethods() }

// Authenticate signs in by a method that the agent runs itself.
// What it prints meanwhile, such as a link to open, goes to progress.
func (a *Agent) Authenticate(ctx context.Context, method string, progress io.Writer) error {
	a.conn.trace.CopyStderr(progress)
	defer a.conn.trace.CopyStderr(nil)

	request := sdk.AuthenticateRequest{MethodId: sdk.AuthMethodId(method)}
	_, err := a.conn.rpc.Call(ctx, sdk.AgentMethodAuthenticate, request, nil)
	return a.conn.explain(sdk.AgentMethodAuthenticate, err)
}

// Logout signs the agent out.
func (a *Agent) Logout(ctx context.Context) error {
	if !a.conn.capability("auth.logout").IsObject() {
		return model.Errorf(model.CodeAgent, "%s offers no logout through ACP", a.launch.Name).Fix("use its own command")
	}
	_, err := a.conn.call(ctx, sdk.AgentMethodLogout, sdk.LogoutRequest{})
	return err
}

// DeleteConversation has the agent delete its own record of a conversation.
func (a *Agent) DeleteConversation(ctx context.Context, id string) error {
	if !a.conn.capability("sessionCapabilities.delete").IsObject() {
		return model.Errorf(model.CodeAgent, "%s cannot delete a conversation through ACP", a.launch.Name).
			Fix("use its own command; its id for this one is %s", id)
	}
	_, err := a.conn.call(ctx, sdk.AgentMethodSessionDelete, sdk.DeleteSessionRequest{SessionId: sdk.SessionId(id)})
	return err
}
