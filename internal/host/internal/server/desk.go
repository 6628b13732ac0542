package server

import (
	"iter"
	"net/http"
	"os"
	"time"

	"acpbot/internal/api"
	"acpbot/internal/host/internal/desk"
	"acpbot/internal/model"
)

func (s *Server) routeDesk() {
	user := desk.Desk{Sessions: s.Sessions}
	handle(s.router, api.NotePresence, func(_ call, presence api.Presence) (api.None, error) {
		return api.None{}, user.Present(presence.Session)
	})
	handle(s.router, api.HandOff, func(c call, _ api.None) (model.Session, error) { return user.HandOff(c.name(), c.by()) })
	handlePages(s.router, api.RunShell, func(c call, request api.ShellRequest) iter.Seq2[[]model.ShellResult, error] {
		return func(yield func([]model.ShellResult, error) bool) {
			wanted := true
			result, err := user.Shell(c, c.name(), request.Command, c.by(), func(lastLines string) {
				wanted = wanted && yield([]model.ShellResult{{Running: true, Output: lastLines}}, nil)
			})
			if wanted {
				yield([]model.ShellResult{result}, err)
			}
		}
	})
	handle(s.router, api.GetFile, func(c call, query api.FileQuery) (api.Stream, error) {
		file, err := user.Open(c.name(), query.Path)
		if err == nil {
			c.sendFile(file)
		}
		return api.Stream{}, err
	})
	handle(s.router, api.RevertFile, func(c call, request api.RevertRequest) (model.Changes, error) {
		return s.Changes.RevertFile(c, c.name(), request.Turn, request.Path)
	})
}

// sendFile answers with a file's content, and closes it.
func (c call) sendFile(file *os.File) {
	defer file.Close()
	c.response.Header().Set("Content-Type", "application/octet-stream")
	http.ServeContent(c.response, c.request, "", time.Time{}, file)
}
