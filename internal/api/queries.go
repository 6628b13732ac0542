package api

import (
	"cmp"
	"net/url"
	"strconv"
	"time"

	"acpbot/internal/model"
)

// Query is the input of a route that takes it in the URL. A pointer to one is a QueryParser.
type Query interface{ Values() url.Values }

// QueryParser reads what a Query has written.
type QueryParser interface{ Parse(url.Values) error }

// SessionQuery names one session, or none.
type SessionQuery struct{ Session string }

// Values implements Query.
func (q SessionQuery) Values() url.Values { return url.Values{"session": {q.Session}} }

// Parse implements QueryParser.
func (q *SessionQuery) Parse(values url.Values) error {
	q.Session = values.Get("session")
	return nil
}

// SessionsQuery selects sessions. Its zero value selects all.
type SessionsQuery struct {
	// Dir keeps those that work in a directory, or in a worktree that was made from it.
	Dir string
	// ByFamily has each session followed by its children.
	ByFamily bool
}

// Values implements Query.
func (q SessionsQuery) Values() url.Values {
	return url.Values{"dir": {q.Dir}, "by_family": {strconv.FormatBool(q.ByFamily)}}
}

// Parse implements QueryParser.
func (q *SessionsQuery) Parse(values url.Values) error {
	q.Dir, q.ByFamily = values.Get("dir"), values.Get("by_family") == "true"
	return nil
}

// WaitQuery holds the answer back until an approval is settled, or a session has no work left.
type WaitQuery struct{ Wait bool }

// Values implements Query.
func (q WaitQuery) Values() url.Values { return url.Values{"wait": {strconv.FormatBool(q.Wait)}} }

// Parse implements QueryParser.
func (q *WaitQuery) Parse(values url.Values) error {
	q.Wait = values.Get("wait") == "true"
	return nil
}

// DiffQuery names a turn, or model.LastChange, or with 0 the whole session.
type DiffQuery struct{ Turn int64 }

// Values implements Query.
func (q DiffQuery) Values() url.Values {
	if q.Turn == model.LastChange {
		return url.Values{"turn": {"last"}}
	}
	return url.Values{"turn": {strconv.FormatInt(q.Turn, 10)}}
}

// Parse implements QueryParser.
func (q *DiffQuery) Parse(values url.Values) (err error) {
	if values.Get("turn") == "last" {
		q.Turn = model.LastChange
		return nil
	}
	q.Turn, err = parseCount(values, "turn")
	return err
}

// EventQuery selects events from the log.
type EventQuery struct {
	Session string
	// After is an event of the session's host, or else of the local one. Cursor overrides it for the hosts that it names.
	After  int64
	Cursor model.Cursor
	// Follow keeps the stream open for events to come.
	Follow bool
}

// Values implements Query. The Cursor is the client's own affair.
func (q EventQuery) Values() url.Values {
	return url.Values{"session": {q.Session}, "after": {strconv.FormatInt(q.After, 10)}, "follow": {strconv.FormatBool(q.Follow)}}
}

// Parse implements QueryParser.
func (q *EventQuery) Parse(values url.Values) (err error) {
	q.Session, q.Follow = values.Get("session"), values.Get("follow") == "true"
	q.After, err = parseCount(values, "after")
	return err
}

// AuditQuery selects audit rows.
type AuditQuery model.AuditFilter

// Values implements Query.
func (q AuditQuery) Values() url.Values {
	values := url.Values{
		"session": {q.Session}, "decision": {string(q.Decision)}, "kind": {string(q.Kind)}, "limit": {strconv.Itoa(q.Limit)},
	}
	for name, bound := range map[string]time.Time{"since": q.Since, "until": q.Until} {
		if !bound.IsZero() {
			values.Set(name, bound.Format(time.RFC3339Nano))
		}
	}
	return values
}

// Parse implements QueryParser.
func (q *AuditQuery) Parse(values url.Values) error {
	limit, err := parseCount(values, "limit")
	q.Session, q.Decision, q.Limit = values.Get("session"), model.Decision(values.Get("decision")), int(limit)
	q.Kind = model.Kind(values.Get("kind"))
	return cmp.Or(err, parseTime(values, "since", &q.Since), parseTime(values, "until", &q.Until))
}

// UsageQuery selects what was used, from the day of a time on.
type UsageQuery struct {
	Session string
	Since   time.Time
}

// Values implements Query.
func (q UsageQuery) Values() url.Values {
	return url.Values{"session": {q.Session}, "since": {q.Since.Format(time.RFC3339)}}
}

// Parse implements QueryParser.
func (q *UsageQuery) Parse(values url.Values) error {
	q.Session = values.Get("session")
	return parseTime(values, "since", &q.Since)
}

func parseCount(values url.Values, name string) (int64, error) {
	text := values.Get(name)
	n, err := strconv.ParseInt(text, 10, 64)
	if text != "" && (err != nil || n < 0) {
		return 0, model.Errorf(model.CodeUsage, "%s must be a whole number, zero or more, not %q", name, text)
	}
	return n, nil
}

func parseTime(values url.Values, name string, into *time.Time) error {
	text := values.Get(name)
	if text != "" && into.UnmarshalText([]byte(text)) != nil {
		return model.Errorf(model.CodeUsage, "%s is not an RFC 3339 time: %q", name, text)
	}
	return nil
}
