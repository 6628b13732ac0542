package server

import (
	"encoding/json"
	"iter"
	"net/http"
	"strings"
	"sync"
	"time"

	"acpbot/internal/api"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
)

var errStopped = model.Errorf(model.CodeNoHost, "the host was stopped").Fix("queued prompts are kept, and run when it next starts")

func (s *Server) routeLog() {
	handle(s.router, api.GetEvents, s.events)
	handle(s.router, api.GetSnapshot, func(call, api.None) (model.Snapshot, error) {
		return store.View(s.Store, func(tx *store.Tx) model.Snapshot {
			return model.Snapshot{Seq: tx.Seq(), Sessions: s.Registry.DescribeAll(tx, tx.Sessions()), Approvals: tx.PendingApprovals("")}
		})
	})
	handle(s.router, api.GetUsage, func(_ call, query api.UsageQuery) (model.List[model.UsageRow], error) {
		return store.View(s.Store, func(tx *store.Tx) model.List[model.UsageRow] {
			return tx.Usage(query.Session, query.Since.Local().Format(time.DateOnly))
		})
	})
	handlePages(s.router, api.GetAudit, func(_ call, query api.AuditQuery) iter.Seq2[[]model.AuditRow, error] {
		return s.Store.Audit(model.AuditFilter(query))
	})
}

func (s *Server) events(c call, query api.EventQuery) (api.Stream, error) {
	known, err := s.Registry.Get(query.Session)
	if err == nil {
		query.Session = known.Name
	} else if query.Session != "" && !query.Follow {
		return api.Stream{}, err
	}

	defer s.Followers.join(c.request, query.Session)()
	c.response.Header().Set("Content-Type", "application/x-ndjson")
	if err := s.streamEvents(c, query); err != nil {
		last := model.Event{Type: model.EventHostError, Time: time.Now().UTC(), Error: model.AsError(err)}
		_ = json.NewEncoder(c.response).Encode(last)
	}
	return api.Stream{}, nil
}

// streamEvents reads the store at the follower's own pace, so a slow one needs no buffer, misses nothing and holds up nobody.
func (s *Server) streamEvents(c call, query api.EventQuery) error {
	began, stopping := time.Now(), false
	for {
		last, changed := s.Store.Watch()
		for query.After < last {
			page, err := store.View(s.Store, func(tx *store.Tx) store.Page { return tx.Events(query.Session, query.After) })
			if err != nil {
				return err
			}
			if _, err := c.response.Write(page.Lines); err != nil {
				return err
			}
			query.After = page.Next
		}

		switch {
		case !query.Follow:
			return nil
		case stopping:
			return errStopped
		}
		if err := s.Store.Fault(began); err != nil {
			return err
		}
		if err := http.NewResponseController(c.response).Flush(); err != nil {
			return err
		}

		select {
		case <-changed:
		case <-s.ended:
			stopping = true
		case <-c.Done():
			return nil
		}
	}
}

// Followers knows who follows the log, and so whether a card would be seen.
type Followers struct {
	// sessions maps each follower's request to its session, which is empty for all.
	sessions sync.Map
}

func (f *Followers) join(r *http.Request, session string) (leave func()) {
	f.sessions.Store(r, session)
	return func() { f.sessions.Delete(r) }
}

// Watch reports whether a surface would show a session's cards.
func (f *Followers) Watch(session string) bool {
	for _, followed := range f.sessions.Range {
		if followed == "" || strings.EqualFold(followed.(string), session) {
			return true
		}
	}
	return false
}
