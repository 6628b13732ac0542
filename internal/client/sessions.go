package client

import (
	"context"
	"io"
	"iter"
	"time"

	"acpbot/internal/api"
	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

// Sessions holds the calls about sessions.
type Sessions struct{ fleet *Fleet }

// Sessions returns the calls about sessions.
func (f *Fleet) Sessions() Sessions { return Sessions{f} }

// List lists every session, oldest first.
func (s Sessions) List(ctx context.Context) (model.List[model.Session], error) {
	return gatherWith(ctx, s.fleet, api.ListSessions, "", func(string) api.SessionsQuery { return api.SessionsQuery{} }, sessionAge)
}

// Families yields every session as it arrives, oldest first, each followed by its children.
func (s Sessions) Families(ctx context.Context) iter.Seq2[model.Session, error] {
	query := func(string) api.SessionsQuery { return api.SessionsQuery{ByFamily: true} }
	return stream(ctx, s.fleet, api.ListSessions, "", query, func(s model.Session) time.Time {
		if s.Parent != "" { // so that no other host's session comes between
			return time.Time{}
		}
		return s.Created
	})
}

// ListIn lists this machine's sessions that work in a directory, or in a worktree made from it, oldest first.
func (s Sessions) ListIn(ctx context.Context, dir string) (model.List[model.Session], error) {
	return call(ctx, s.fleet.local, api.ListSessions, api.SessionsQuery{Dir: dir})
}

// Usage lists what was used on every host, by day.
func (s Sessions) Usage(ctx context.Context, query api.UsageQuery) (model.List[model.UsageRow], error) {
	ofSession := func(session string) api.UsageQuery { return api.UsageQuery{Session: session, Since: query.Since} }
	return gatherWith(ctx, s.fleet, api.GetUsage, query.Session, ofSession, func(row model.UsageRow) time.Time {
		day, _ := time.Parse(time.DateOnly, row.Day) // only the order depends on it
		return day
	})
}

// Find returns a fleet of a session's host alone, and the session's name as that gives it.
func (s Sessions) Find(ctx context.Context, typed string) (*Fleet, string, error) {
	conn, name, err := s.fleet.find(ctx, sessionKind, typed)
	return s.fleet.Only(conn), model.Qualify(name, conn.Host()), err
}

// New makes a session and starts its agent.
func (s Sessions) New(ctx context.Context, request model.NewSession) (model.Session, error) {
	return callAt(ctx, s.fleet, api.NewSession, &request, &request.SessionSpec)
}

// Get describes a session.
func (s Sessions) Get(ctx context.Context, name string) (model.SessionDetail, error) {
	return callOn(ctx, s.fleet, sessionKind, name, api.GetSession, api.WaitQuery{})
}

// Wait describes a session once no turn is running or queued.
func (s Sessions) Wait(ctx context.Context, name string) (model.SessionDetail, error) {
	return waitOn(ctx, s.fleet, sessionKind, name, api.GetSession)
}

// Cancel stops one turn, or with 0 a session's running turn and its queue.
func (s Sessions) Cancel(ctx context.Context, name string, turn int64) (model.Cancellation, error) {
	return callOn(ctx, s.fleet, sessionKind, name, api.CancelTurn, api.CancelRequest{Turn: turn})
}

// Unqueue drops one queued prompt, or with 0 all of them.
func (s Sessions) Unqueue(ctx context.Context, name string, turn int64) (model.Cancellation, error) {
	return callOn(ctx, s.fleet, sessionKind, name, api.UnqueuePrompt, api.CancelRequest{Turn: turn})
}

// EditQueued changes the text of a prompt that has not started.
func (s Sessions) EditQueued(ctx context.Context, name string, request api.EditRequest) (model.Turn, error) {
	return callOn(ctx, s.fleet, sessionKind, name, api.EditPrompt, request)
}

// Steer changes a session's course now. Attachments are paths on this machine.
func (s Sessions) Steer(ctx context.Context, name, text string, attachments ...string) (model.Steered, error) {
	uploads, err := workspace.Attachments(nil, attachments)
	if err != nil {
		return model.Steered{}, err
	}
	return callOn(ctx, s.fleet, sessionKind, name, api.SteerSession, api.SteerRequest{Text: text, Uploads: uploads})
}

// Set changes a session's model, effort, agent mode, agent or directory.
func (s Sessions) Set(ctx context.Context, name string, change model.SessionChange) (model.SessionDetail, error) {
	return callOn(ctx, s.fleet, sessionKind, name, api.SetSession, change)
}

// Resume reopens a session and brings its agent back.
func (s Sessions) Resume(ctx context.Context, name string, request api.ResumeRequest) (model.Session, error) {
	return callOn(ctx, s.fleet, sessionKind, name, api.ResumeSession, request)
}

// Close ends a session's work and its agent.
func (s Sessions) Close(ctx context.Context, name string) (model.Closed, error) {
	return callOn(ctx, s.fleet, sessionKind, name, api.CloseSession, api.None{})
}

// Fresh ends a session's work and its conversation.
func (s Sessions) Fresh(ctx context.Context, name string) (model.Closed, error) {
	return callOn(ctx, s.fleet, sessionKind, name, api.FreshSession, api.None{})
}

// DeleteConversation is Fresh, once the agent has deleted its own record of the conversation.
func (s Sessions) DeleteConversation(ctx context.Context, name string, caller api.Caller) (model.Closed, error) {
	return callOn(ctx, s.fleet, sessionKind, name, api.DeleteConversation, caller)
}

// Remove closes a session and deletes its transcript.
func (s Sessions) Remove(ctx context.Context, name string) (model.Closed, error) {
	return callOn(ctx, s.fleet, sessionKind, name, api.RemoveSession, api.None{})
}

// Diff shows what a turn changed; turn may also be model.LastChange, or 0 for the whole session.
func (s Sessions) Diff(ctx context.Context, name string, turn int64) (model.Changes, error) {
	return callOn(ctx, s.fleet, sessionKind, name, api.GetDiff, api.DiffQuery{Turn: turn})
}

// Undo reverts a change that Diff has shown.
func (s Sessions) Undo(ctx context.Context, name string, request api.UndoRequest) (model.Changes, error) {
	return callOn(ctx, s.fleet, sessionKind, name, api.UndoChange, request)
}

// SentFile reads the host's copy of a file that a session's agent sent. The caller closes it.
func (s Sessions) SentFile(ctx context.Context, session, id string) (io.ReadCloser, error) {
	conn, name, err := s.fleet.find(ctx, sessionKind, session)
	if err != nil {
		return nil, err
	}
	return open(ctx, conn, api.GetSentFile, api.None{}, name, id)
}
