package client

import (
	"context"
	"io"

	"acpbot/internal/api"
	"acpbot/internal/model"
)

// Present tells every host that the user is at the desk. It marks a session as read, if one is named as it was listed.
func (s Sessions) Present(ctx context.Context, listed string) error {
	name, host := model.SplitHost(listed)
	conns := s.fleet.Conns()
	_, errs := inParallel(conns, func(conn *Conn) (api.None, error) {
		var presence api.Presence
		if conn.Host() == host {
			presence.Session = name
		}
		return call(ctx, conn, api.NotePresence, presence)
	})
	for i, conn := range conns {
		if conn.Host() == host { // at worst, another host rings the phone
			return errs[i]
		}
	}
	return nil
}

// HandOff passes a session to the phone.
func (s Sessions) HandOff(ctx context.Context, name string) (model.Session, error) {
	return callOn(ctx, s.fleet, sessionKind, name, api.HandOff, api.None{})
}

// Shell runs a command line of the user's in a session's directory, and gives progress its last lines meanwhile. Ending ctx ends the command.
func (s Sessions) Shell(ctx context.Context, session, command string, progress func(string)) (result model.ShellResult, err error) {
	conn, name, err := s.fleet.find(ctx, sessionKind, session)
	if err != nil {
		return result, err
	}
	body, err := open(ctx, conn, api.RunShell, api.ShellRequest{Command: command}, name)
	if err != nil {
		return result, err
	}
	defer body.Close()

	for result, err = range readList[model.ShellResult](ctx, conn, body) {
		if result.Running {
			progress(result.Output)
		}
	}
	return result, err
}

// OpenFile reads a file that a session's agent could read without a card. The caller closes it.
func (s Sessions) OpenFile(ctx context.Context, session, path string) (io.ReadCloser, error) {
	conn, name, err := s.fleet.find(ctx, sessionKind, session)
	if err != nil {
		return nil, err
	}
	return open(ctx, conn, api.GetFile, api.FileQuery{Path: path}, name)
}

// RevertFile puts one file back as it was before a turn, or before the session.
func (s Sessions) RevertFile(ctx context.Context, name string, request api.RevertRequest) (model.Changes, error) {
	return callOn(ctx, s.fleet, sessionKind, name, api.RevertFile, request)
}
