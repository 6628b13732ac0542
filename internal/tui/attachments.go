package tui

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
	"acpbot/internal/sys/sensitive"
	"acpbot/internal/sys/workspace"
	"acpbot/internal/tui/files"
	"acpbot/internal/view"
)

// attach adds files to the draft if all of them can be sent. It checks at once, since enter may be the next key.
func (c *composer) attach(paths ...string) error {
	all := slices.Clone(c.files)
	for _, path := range paths {
		if !slices.Contains(all, path) {
			all = append(all, path)
		}
	}
	if _, err := workspace.Attachments(nil, all); err != nil {
		return err
	}
	c.files = all
	return nil
}

// takeDropped attaches the files that a paste consists of, and reports whether it did. If not, the paste is text.
// A secret's path stays text, as whoever pastes it seldom means to send what it holds.
func (c *composer) takeDropped(paste string) bool {
	paths := files.Dropped(paste)
	isSecret := func(path string) bool { return sensitive.IsSecret(path) || sensitive.IsSecret(workspace.Resolve(path)) }
	switch {
	case c.command, len(paths) == 0:
		return false
	case slices.ContainsFunc(paths, isSecret):
		c.env.notices.tell("That may hold secrets, so only its path was pasted. " + label(keyAttach) + " attaches it.")
		return false
	}

	if err := c.attach(paths...); err != nil {
		c.env.notices.fail(err)
		return false
	}
	return true
}

// pickFile offers the files of the session's directory or, if that is on another machine, the TUI's own.
func (c *composer) pickFile(s model.Session) tea.Cmd {
	e, dir := c.env, cmp.Or(s.Cwd, c.env.caller.Dir)
	if s.Host != "" {
		dir = e.caller.Dir
	}
	if c.command {
		return e.notices.tell("A command takes no attachments.")
	}

	e.dialogs.pick(picker{title: "Attach a file", free: typedLast, choose: func(typed string) tea.Cmd {
		c.focused = true
		if err := c.attach(files.Typed(dir, typed)...); err != nil {
			return e.notices.fail(err)
		}
		return nil
	}})
	opened, _ := e.dialogs.current.(*picker) // it is open before the files are known, so that a path typed at once goes to it
	return attempt(e, func(ctx context.Context) ([]model.Option, error) {
		return fileOptions(ctx, dir)
	}, func(options []model.Option, _ error) tea.Cmd { // a failure only leaves less on offer
		opened.options = options
		return nil
	})
}

func attachmentsTitle(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = filepath.Base(path)
	}
	return faint.Render(view.Counted(len(paths), "attachment")+": ") + bold.Render(dotted(names...))
}
