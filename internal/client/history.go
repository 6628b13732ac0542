package client

import (
	"cmp"
	"context"
	"time"

	"acpbot/internal/api"
	"acpbot/internal/model"
)

// Rename sets a session's title.
func (s Sessions) Rename(ctx context.Context, name, title string) (model.Session, error) {
	return callOn(ctx, s.fleet, sessionKind, name, api.RenameSession, api.RenameRequest{Title: title})
}

// Turns lists the ids and numbers of a session's turns, oldest first.
func (s Sessions) Turns(ctx context.Context, name string) (model.List[model.TurnName], error) {
	return callOn(ctx, s.fleet, sessionKind, name, api.ListTurns, api.None{})
}

// Search returns the newest turns on any host that match, oldest first.
func (s Sessions) Search(ctx context.Context, search model.TextSearch) (model.List[model.Hit], error) {
	ofSession := func(session string) api.SearchQuery {
		return api.SearchQuery{Text: search.Text, Session: session, Limit: search.Limit}
	}
	hits, err := gatherWith(ctx, s.fleet, api.Search, search.Session, ofSession, func(hit model.Hit) time.Time { return hit.Time })
	return hits[max(0, len(hits)-cmp.Or(search.Limit, model.DefaultHits)):], err
}

// PreviewRewind says what going back to the end of the turn with a number would do.
func (s Sessions) PreviewRewind(ctx context.Context, name string, to int64) (model.Rewind, error) {
	return callOn(ctx, s.fleet, sessionKind, name, api.PreviewRewind, api.RewindQuery{To: to})
}

// Rewind does what a preview has shown.
func (s Sessions) Rewind(ctx context.Context, name string, shown model.Rewind, force bool) (model.Rewind, error) {
	return callOn(ctx, s.fleet, sessionKind, name, api.RewindSession, api.RewindRequest{To: &shown.To, ID: shown.ID, Force: force})
}

// ListClosed lists the closed sessions on every host that have done nothing for so long, and that nothing else needs.
func (s Sessions) ListClosed(ctx context.Context, olderThan time.Duration) (model.List[model.Unused], error) {
	query := func(string) api.AgeQuery { return api.AgeQuery{OlderThan: olderThan} }
	return gatherWith(ctx, s.fleet, api.ListClosed, "", query, func(unused model.Unused) time.Time { return unused.LastActive })
}

// RemoveClosed removes a session, named as ListClosed gave it, unless it has been used since.
func (s Sessions) RemoveClosed(ctx context.Context, listed string, olderThan time.Duration) (model.Closed, error) {
	name, host := model.SplitHost(listed)
	conn, err := s.fleet.Conn(host)
	if err != nil {
		return model.Closed{}, err
	}
	return call(ctx, conn, api.RemoveClosed, api.AgeQuery{OlderThan: olderThan}, name)
}

// PreviewGarbage says what this machine's host has that is older than an age or, for zero, than sessions.keep.
func (s Sessions) PreviewGarbage(ctx context.Context, olderThan time.Duration) (model.Garbage, error) {
	return call(ctx, s.fleet.local, api.PreviewGarbage, api.AgeQuery{OlderThan: olderThan})
}

// CollectGarbage deletes what PreviewGarbage showed, and gives unused room back to the disk.
func (s Sessions) CollectGarbage(ctx context.Context, shown model.Garbage) error {
	_, err := call(ctx, s.fleet.local, api.CollectGarbage, api.CollectRequest{Before: shown.Before})
	return err
}
