package tui

import (
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
)

// edit gives the terminal to the user's editor, with the draft in a file that only they can read.
func (c *composer) edit() tea.Cmd {
	file, err := os.CreateTemp("", "acpbot-prompt-*.md")
	if err != nil {
		return c.env.notices.fail(err)
	}
	_, err = file.WriteString(c.text())
	if err = errors.Join(err, file.Close()); err != nil {
		return c.env.notices.fail(errors.Join(err, os.Remove(file.Name())))
	}

	// As for git, the variable is a line for the shell, such as "code --wait".
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	process := exec.CommandContext(c.env.ctx, "sh", "-c", editor+` "$1"`, "sh", file.Name())
	owner := c.owner
	return tea.ExecProcess(process, func(err error) tea.Msg {
		return reply(func() tea.Cmd { return c.takeEdited(owner, file.Name(), editor, err) })
	})
}

// takeEdited reads the draft back. The file stays if it has text that cannot go there.
func (c *composer) takeEdited(owner, path, editor string, failure error) tea.Cmd {
	text, err := readDraft(path)
	switch {
	case failure != nil && (err != nil || text == strings.TrimRight(c.text(), "\n")):
		_ = os.Remove(path) // the draft has all that it holds
		return c.env.notices.fail(model.Errorf(model.CodeFailed, "%s failed: %v", editor, failure).Fix("set EDITOR to your editor"))
	case err != nil:
		return c.env.notices.fail(err)
	case failure != nil:
		return c.env.notices.tell("The editor failed, so the draft is as it was. What it saved is in " + path)
	case c.owner != owner && owner != "":
		return c.env.notices.tell("Another session is on screen now. What you wrote is in " + path)
	}

	c.set(text)
	c.focused, c.command = true, c.command && strings.HasPrefix(c.area.Value(), label(keyShell))
	if err := os.Remove(path); err != nil {
		return c.env.notices.fail(err)
	}
	return nil
}

func readDraft(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()

	saved, err := io.ReadAll(io.LimitReader(file, model.MaxPrompt+1))
	if len(saved) > model.MaxPrompt {
		return "", promptTooLong().Fix("attach %s instead", path)
	}
	return strings.TrimRight(strings.TrimPrefix(string(saved), "\ufeff"), "\r\n"), err
}
