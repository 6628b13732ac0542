package server

import (
	"iter"

	"acpbot/internal/api"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

func (s *Server) routeSessions() {
	s.routeQueue()
	s.routeLifecycle()
	s.routeWorktrees()
	s.routeHistory()
	s.routeDesk()

	handlePages(s.router, api.ListSessions, func(_ call, query api.SessionsQuery) iter.Seq2[[]model.Session, error] {
		return store.Pages(s.Store, func(tx *store.Tx, after int64) ([]model.Session, int64) {
			if query.Dir != "" {
				return s.Registry.DescribeAll(tx, tx.SessionsIn(workspace.Canonical(query.Dir))), 0
			}
			page, next := tx.SessionsAfter(after, query.ByFamily)
			return s.Registry.DescribeAll(tx, page), next
		})
	})
	handle(s.router, api.GetSession, func(c call, query api.WaitQuery) (model.SessionDetail, error) {
		if query.Wait {
			return s.Sessions.Wait(c, c.name())
		}
		detail, err := s.Registry.Detail(c.name())
		detail.MCPServers = s.Tools.Connected(detail.Name)
		return detail, err
	})
	handle(s.router, api.GetDiff, func(c call, query api.DiffQuery) (model.Changes, error) {
		return s.Changes.Diff(c, c.name(), query.Turn)
	})
	handle(s.router, api.UndoChange, func(c call, request api.UndoRequest) (model.Changes, error) {
		return s.Changes.Undo(c, c.name(), request.ID, request.Force)
	})
	handle(s.router, api.GetSentFile, s.sentFile)
}

func (s *Server) routeQueue() {
	queue := s.Sessions.Queue()
	handle(s.router, api.SubmitPrompt, func(c call, submission model.Submission) (model.Receipt, error) {
		submission.By = c.by()
		return queue.Submit(c, submission)
	})
	handle(s.router, api.CancelTurn, func(c call, request api.CancelRequest) (model.Cancellation, error) {
		return queue.Cancel(c.name(), request.Turn)
	})
	handle(s.router, api.UnqueuePrompt, func(c call, request api.CancelRequest) (model.Cancellation, error) {
		return queue.Unqueue(c.name(), request.Turn)
	})
	handle(s.router, api.EditPrompt, func(c call, request api.EditRequest) (model.Turn, error) {
		return queue.Edit(c.name(), request.Turn, request.Text)
	})
	handle(s.router, api.SteerSession, func(c call, request api.SteerRequest) (model.Steered, error) {
		return queue.Steer(c, c.name(), request.Text, c.by(), request.Uploads...)
	})
}

func (s *Server) routeLifecycle() {
	lifecycle := s.Sessions.Lifecycle()
	handle(s.router, api.NewSession, func(c call, request model.NewSession) (model.Session, error) {
		return lifecycle.New(c, request)
	})
	handle(s.router, api.ResumeSession, func(c call, request api.ResumeRequest) (model.Session, error) {
		return lifecycle.Resume(c, c.name(), request.Env, request.Retry)
	})
	handle(s.router, api.SetSession, func(c call, change model.SessionChange) (model.SessionDetail, error) {
		return lifecycle.Set(c, c.name(), change, c.by())
	})
	handle(s.router, api.CloseSession, func(c call, _ api.None) (model.Closed, error) { return lifecycle.Close(c, c.name()) })
	handle(s.router, api.FreshSession, func(c call, _ api.None) (model.Closed, error) { return lifecycle.Fresh(c, c.name()) })
	handle(s.router, api.DeleteConversation, func(c call, caller api.Caller) (model.Closed, error) {
		return lifecycle.DeleteConversation(c, c.name(), caller.Env)
	})
	handle(s.router, api.RemoveSession, func(c call, _ api.None) (model.Closed, error) { return lifecycle.Remove(c, c.name()) })
}

func (s *Server) sentFile(c call, _ api.None) (api.Stream, error) {
	session, err := s.Registry.Find(c.name())
	if err != nil {
		return api.Stream{}, err
	}
	file, err := s.Sent.Open(session.Name, c.id())
	if err == nil {
		c.sendFile(file)
	}
	return api.Stream{}, err
}
