package api

import "net/url"

// Presence says that the user is at the desk, and which session they are looking at, if any.
type Presence struct {
	Session string `json:"session,omitempty"`
}

// ShellRequest is a command line of the user's own.
type ShellRequest struct {
	Command string `json:"command"`
}

// RevertRequest names one of the Paths of a turn's diff or, with Turn 0, of the whole session's.
type RevertRequest struct {
	Turn int64  `json:"turn,omitempty"`
	Path string `json:"path"`
}

// FileQuery names a file, from the session's directory.
type FileQuery struct{ Path string }

// Values implements Query.
func (q FileQuery) Values() url.Values { return url.Values{"path": {q.Path}} }

// Parse implements QueryParser.
func (q *FileQuery) Parse(values url.Values) error {
	q.Path = values.Get("path")
	return nil
}
