package api

import (
	"net/url"
	"strconv"
	"time"

	"acpbot/internal/model"
)

// These are the inputs of the routes that find earlier work, and go back to it.

// RenameRequest sets a session's title. An empty one lets the agent or the first prompt give it again.
type RenameRequest struct {
	Title string `json:"title"`
}

// SearchQuery searches transcripts.
type SearchQuery model.TextSearch

// Values implements Query.
func (q SearchQuery) Values() url.Values {
	return url.Values{"text": {q.Text}, "session": {q.Session}, "limit": {strconv.Itoa(q.Limit)}}
}

// Parse implements QueryParser.
func (q *SearchQuery) Parse(values url.Values) error {
	limit, err := parseCount(values, "limit")
	if limit > model.MaxHits {
		return model.Errorf(model.CodeUsage, "a search gives at most %d hits", model.MaxHits).Fix("add a word to narrow it")
	}
	q.Text, q.Session, q.Limit = values.Get("text"), values.Get("session"), int(limit)
	return err
}

// RewindQuery gives the number of the turn to go back to, or 0 for before the first.
type RewindQuery struct{ To int64 }

// Values implements Query.
func (q RewindQuery) Values() url.Values { return url.Values{"to": {strconv.FormatInt(q.To, 10)}} }

// Parse implements QueryParser.
func (q *RewindQuery) Parse(values url.Values) (err error) {
	if values.Get("to") == "" {
		return ErrNoTurn
	}
	q.To, err = parseCount(values, "to")
	return err
}

// ErrNoTurn refuses a rewind that names no turn, which must not pass for one to the start.
var ErrNoTurn = model.Errorf(model.CodeUsage, "a rewind needs the number of a turn to go back to, or 0 for before the first")

// RewindRequest does the rewind that a preview gave this ID.
type RewindRequest struct {
	To *int64 `json:"to"`
	ID string `json:"id"`
	// Force reverts even a change that is Recovered.
	Force bool `json:"force,omitempty"`
}

// AgeQuery selects the sessions that have done nothing for so long. The URL has it in nanoseconds, as JSON would.
type AgeQuery struct{ OlderThan time.Duration }

// Values implements Query.
func (q AgeQuery) Values() url.Values {
	return url.Values{"older_than": {strconv.FormatInt(int64(q.OlderThan), 10)}}
}

// Parse implements QueryParser.
func (q *AgeQuery) Parse(values url.Values) error {
	age, err := parseCount(values, "older_than")
	q.OlderThan = time.Duration(age)
	return err
}

// CollectRequest has the host delete what is from before a time, and give unused room back to the disk.
type CollectRequest struct {
	// Before is that of the model.Garbage which was shown. If it is zero, nothing is deleted.
	Before time.Time `json:"before,omitzero"`
}
