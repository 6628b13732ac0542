// Package desk serves what the user does by their own hand, beside a session's agent:
// looking at the session, passing it to the phone, running a command and reading a file.
package desk

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"acpbot/internal/host/internal/session"
	"acpbot/internal/host/internal/session/registry"
	"acpbot/internal/host/internal/session/transcript"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

const (
	maxSummary     = 1500
	maxCommand     = 10_000
	maxShellOutput = 64 << 10
	shellLimit     = 30 * time.Minute
)

// Desk acts for the user in their sessions.
type Desk struct{ Sessions *session.Manager }

// Present notes that the user is at the desk, and has read the session if one is named.
func (d Desk) Present(name string) error {
	records := d.Sessions.Registry
	records.Store.Presence.Note()
	if name == "" {
		return nil
	}

	s, err := records.Find(name)
	if err != nil || !s.Unread {
		return err
	}
	return records.Update(s.Name, func(s *store.Session) { s.Unread = false })
}

// HandOff tells the bridge to take a session up. The user then counts as away.
func (d Desk) HandOff(name string, by model.Actor) (handed model.Session, err error) {
	records := d.Sessions.Registry
	err = records.Store.Update(func(tx *store.Tx) error {
		s, found := tx.Session(name)
		switch {
		case !found:
			return registry.NotFound(name)
		case tx.Pairing() == model.Pairing{} && !by.IsRemote(): // another machine's bridge has its own pairing
			return model.Errorf(model.CodeConflict, "no phone is paired").Fix("`acpbot setup` connects Telegram")
		}
		handed = records.Describe(registry.WithActivity(tx, s))
		reply := transcript.LastReply(tx, s.Name, maxSummary)
		tx.Emit(model.Event{Type: model.EventHandoff, Session: s.Name, Info: &handed, Text: reply, By: by})
		return nil
	})
	if err == nil {
		records.Store.Presence.Forget()
	}
	return handed, err
}

// Shell runs a line in a session's directory. It is the user's own, so it is recorded, and neither judged nor confined.
// progress is given its last lines while it runs.
func (d Desk) Shell(ctx context.Context, name, line string, by model.Actor, progress func(string)) (model.ShellResult, error) {
	if strings.TrimSpace(line) == "" || len(line) > maxCommand || strings.ContainsRune(line, 0) {
		return model.ShellResult{}, model.Errorf(model.CodeUsage, "that is not a command line of at most %d bytes", maxCommand)
	}
	s, err := d.Sessions.Registry.Find(name)
	if err != nil {
		return model.ShellResult{}, err
	}
	if !workspace.Exists(s.Cwd) {
		return model.ShellResult{}, model.Errorf(model.CodeConflict, "%s is no longer there", s.Cwd).Fix("resume the session first")
	}

	err = d.Sessions.Registry.Store.Write(func(tx *store.Tx) {
		tx.Record(model.AuditRow{
			Time: time.Now().UTC(), Session: s.Name, Kind: model.KindExecute, Title: model.Head(line, 200), Command: line, Cwd: s.Cwd,
			Decision: model.Allow, By: by, Reason: "the user ran it",
		})
	})
	if err != nil {
		return model.ShellResult{}, err
	}

	ctx, cancel := context.WithTimeout(ctx, shellLimit)
	defer cancel()
	output, exit, err := d.Sessions.Launcher.ForCommands(s).Run(ctx, line, maxShellOutput, progress)
	if errors.Is(err, context.DeadlineExceeded) {
		output, err = fmt.Sprintf("%s\n(the command was stopped after %s)", output, shellLimit), nil
	}
	return model.ShellResult{Output: output, ExitCode: exit.Code}, err
}

// Open opens a file that the session's agent could read without a card in approve-reads. The caller closes it.
func (d Desk) Open(name, typed string) (*os.File, error) {
	s, err := d.Sessions.Registry.Find(name)
	if err != nil {
		return nil, err
	}
	path, err := d.Sessions.Rules.CheckRead(s.Under(model.ApproveReads), strings.TrimSpace(typed))
	if err != nil {
		return nil, err
	}
	return workspace.Open(path)
}
