package tui

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
	"acpbot/internal/view"
)

// shells holds, by session, the user's latest command, until they have dismissed it.
type shells map[string]*shellRun

// shellRun is a command of the user's own. Its output reaches the agent only if they add it to a prompt.
type shellRun struct {
	command string
	began   time.Time
	stop    context.CancelFunc
	// lastLines is what it has printed lately, while it runs.
	lastLines string
	// result is nil until it has ended.
	result *model.ShellResult
	scroller
}

func (r *shellRun) running() bool { return r != nil && r.result == nil }

// runDraft makes an action that runs the command in a composer.
func (ss shells) runDraft(c *composer) sessionAction {
	return func(e *env, s model.Session) tea.Cmd {
		typed := c.text()
		command := strings.TrimSpace(strings.TrimPrefix(typed, label(keyShell)))
		switch {
		case command == "":
			return nil
		case ss[s.Name].running():
			return e.notices.tell("Your last command is still running: " + label(keyClose) + " stops it.")
		}
		c.clear()
		c.commands = append(c.commands[max(0, len(c.commands)+1-maxHistory):], typed)

		ctx, stop := context.WithCancel(e.ctx)
		run := &shellRun{command: command, began: e.now(), stop: stop}
		ss[s.Name] = run
		progress := make(chan string)
		return tea.Batch(run.follow(progress), attempt(e, func(context.Context) (model.ShellResult, error) {
			defer stop()
			defer close(progress)
			return e.fleet.Sessions().Shell(ctx, s.Name, command, func(lastLines string) {
				select {
				case progress <- lastLines:
				case <-ctx.Done():
				}
			})
		}, func(result model.ShellResult, err error) tea.Cmd {
			switch {
			case ss[s.Name] != run: // the user has stopped it
			case err != nil:
				delete(ss, s.Name)
				return e.notices.fail(err)
			default:
				result.Output = view.PlainOutput(result.Output)
				run.result, run.offset = &result, math.MaxInt32
			}
			return nil
		}))
	}
}

// follow shows each report of the command's last lines, until there are no more.
func (r *shellRun) follow(progress <-chan string) tea.Cmd {
	return func() tea.Msg {
		lastLines, more := <-progress
		if !more {
			return nil
		}
		return reply(func() tea.Cmd {
			r.lastLines = view.PlainOutput(lastLines)
			return r.follow(progress)
		})
	}
}

// press takes the keys that work a session's command, and reports whether this was one.
func (ss shells) press(session string, k keyName, c *composer) bool {
	switch run := ss[session]; {
	case key.Matches(k, keyClose):
		run.stop()
		delete(ss, session)
	case run.running():
		return false
	case key.Matches(k, keyYes) && !c.command:
		c.insert(c.hold("output", run.report()) + "\n")
		c.focused = true
		delete(ss, session)
	case turnsPage(k) && run.total > run.height:
		run.press(k)
	default:
		return false
	}
	return true
}

// report words the command and its output for the agent.
func (r *shellRun) report() string {
	return fmt.Sprintf("I ran a command myself, and it exited with %d:\n%s", r.result.ExitCode, view.Fenced("", "$ "+r.command+"\n"+r.result.Output))
}

func (r *shellRun) view(width, height int, now time.Time) []string {
	title := bold.Render("$ " + firstLine(r.command))
	if r.running() {
		lines := fold(view.Prose(cmp.Or(strings.TrimRight(r.lastLines, "\n"), "running…")), width-frameWidth)
		lines = lines[max(len(lines)-max(height-frameHeight, 1), 0):]
		return frame(faint, title, elapsedTime(now.Sub(r.began)), "", lines, width)
	}

	r.layOut(width-frameWidth, func(width int) document {
		return document{textLines(fold(view.Prose(cmp.Or(r.result.Output, "(no output)")), width))}
	})
	exit := good.Render("exit 0")
	if r.result.ExitCode != 0 {
		exit = bad.Render(fmt.Sprint("exit ", r.result.ExitCode))
	}
	body := r.page(height - frameHeight)
	return frame(faint, title, exit, r.progress(), body, width)
}

func (r *shellRun) hints() []key.Binding {
	if r.running() {
		return []key.Binding{hint(keyClose, "stop it")}
	}
	return []key.Binding{
		hint(keyYes, "add the output to your prompt"), hint(keyClose, "dismiss"), onlyIf(r.total > r.height, hint(keyPages, "scroll")),
	}
}
