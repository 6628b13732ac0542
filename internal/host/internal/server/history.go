package server

import (
	"acpbot/internal/api"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
)

func (s *Server) routeHistory() {
	handle(s.router, api.RenameSession, func(c call, request api.RenameRequest) (model.Session, error) {
		return s.Registry.Rename(c.name(), request.Title)
	})
	handle(s.router, api.ListTurns, s.listTurns)
	handle(s.router, api.Search, s.search)

	handle(s.router, api.PreviewRewind, func(c call, query api.RewindQuery) (model.Rewind, error) {
		return s.Changes.PreviewRewind(c, c.name(), query.To)
	})
	handle(s.router, api.RewindSession, func(c call, request api.RewindRequest) (model.Rewind, error) {
		if request.To == nil {
			return model.Rewind{}, api.ErrNoTurn
		}
		return s.Changes.Rewind(c, c.name(), *request.To, request.ID, request.Force)
	})

	handle(s.router, api.ListClosed, func(_ call, query api.AgeQuery) (model.List[model.Unused], error) {
		return s.Sessions.Lifecycle().ListClosed(query.OlderThan)
	})
	handle(s.router, api.RemoveClosed, func(c call, query api.AgeQuery) (model.Closed, error) {
		return s.Sessions.Lifecycle().RemoveClosed(c, c.name(), query.OlderThan)
	})

	handle(s.router, api.PreviewGarbage, func(c call, query api.AgeQuery) (model.Garbage, error) {
		return s.Retention.Preview(c, query.OlderThan)
	})
	handle(s.router, api.CollectGarbage, func(c call, request api.CollectRequest) (api.None, error) {
		return api.None{}, s.Retention.Collect(c, request.Before)
	})
}

func (s *Server) listTurns(c call, _ api.None) (model.List[model.TurnName], error) {
	session, err := s.Registry.Find(c.name())
	if err != nil {
		return nil, err
	}
	return store.View(s.Store, func(tx *store.Tx) model.List[model.TurnName] { return tx.TurnNames(session.Name) })
}

func (s *Server) search(c call, query api.SearchQuery) (model.List[model.Hit], error) {
	if query.Session != "" {
		session, err := s.Registry.Find(query.Session)
		if err != nil {
			return nil, err
		}
		query.Session = session.Name
	}
	return s.Store.Search(c, model.TextSearch(query))
}
