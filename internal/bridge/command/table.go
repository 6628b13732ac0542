package command

import (
	"context"
	"log/slog"
	"slices"
	"strings"

	"github.com/go-telegram/bot/models"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/telegram"
	"acpbot/internal/bridge/wake"
	"acpbot/internal/model"
)

type commandFunc func(context.Context, *Request) (chat.Screen, error)

// scope is where a command can be used.
type scope int

const (
	anywhere scope = iota
	inSession
	// byButton commands cannot be typed, and are not in the menu.
	byButton
)

type command struct {
	name, args, about string
	// also is a second name.
	also  string
	scope scope
	run   commandFunc
	// once marks a command that would do harm if a crash had it run again.
	once bool
	// inMenu marks the few that Telegram's own menu lists.
	inMenu bool
	// takesFiles marks one that passes the files of its message on to the agent.
	takesFiles bool
}

// commands is the one table behind typed commands, buttons, /help and Telegram's own menu.
func commands() []command {
	return []command{
		{name: "acp", about: "Open the menu", run: menuCommand, inMenu: true},
		{name: "new", args: "[REPO [NAME | PROMPT]]", about: "Start a session", run: newCommand, inMenu: true},
		{name: "sessions", about: "List sessions; open or close one", run: sessionsCommand, inMenu: true},
		{name: "permissions", args: "[MODE]", about: "Choose what needs your approval", run: permissionsCommand},
		{name: "rules", about: "List remembered approvals; revoke one", run: rulesCommand},
		{name: "audit", args: "[denied]", about: "List what was allowed and denied", run: auditCommand},
		{name: "search", args: "WORDS", about: "Find earlier work in any session", run: searchCommand},
		{name: "usage", about: "Show cost and tokens", run: usageCommand},

		{name: "status", about: "Show this session", scope: inSession, run: statusCommand, inMenu: true},
		{name: "stop", also: "cancel", about: "Stop the turn and clear the queue", scope: inSession, run: cancelCommand, inMenu: true},
		{name: "steer", args: "[TEXT]", about: "Change the agent's course now", scope: inSession, run: steerCommand, once: true, takesFiles: true},
		{name: "queue", args: "[TEXT]", about: "Show the prompts that wait, or add one", scope: inSession, run: queueCommand, takesFiles: true},
		{name: "unqueue", args: "[NUMBER | all]", about: "Take a prompt off the queue", scope: inSession, run: unqueueCommand, once: true},
		{name: "diff", args: "[last]", about: "Show what the session changed", scope: inSession, run: diffCommand, inMenu: true},
		{name: "undo", about: "Revert what the last turn changed", scope: inSession, run: undoCommand, once: true},
		{name: "merge", args: "[BRANCH]", about: "Review and merge the worktree", scope: inSession, run: mergeCommand, once: true, inMenu: true},
		{name: "show", args: "PATH", about: "Show a file", scope: inSession, run: showCommand},
		{name: "history", about: "List the earlier turns", scope: inSession, run: historyCommand},
		{name: "live", about: "Watch replies and output as they come", scope: inSession, run: liveCommand, inMenu: true},
		{name: "rename", args: "TITLE", about: "Give the session a title", scope: inSession, run: renameCommand},
		{name: "clear", also: "fresh", about: "Begin a new conversation", scope: inSession, run: freshCommand},
		{name: "compact", about: "Have the agent shorten its conversation", scope: inSession, run: compactCommand},
		{name: "model", args: "[NAME]", about: "Choose the model", scope: inSession, run: modelCommand},
		{name: "effort", args: "[LEVEL]", about: "Choose how hard it thinks", scope: inSession, run: effortCommand},
		{name: "mode", args: "[NAME]", about: "Choose the agent's own mode", scope: inSession, run: agentModeCommand},
		{name: "agent", args: "[NAME]", about: "Switch to another agent", scope: inSession, run: agentCommand},
		{name: "cwd", args: "[REPO | PATH]", about: "Work in another directory", scope: inSession, run: cwdCommand},
		{name: "commands", args: "[NAME [ARGS]]", about: "Run one of the agent's own commands", scope: inSession, run: agentCommandsCommand},
		{name: "speak", about: "Hear the last reply, or the one that you reply to", scope: inSession, run: speakCommand},
		{name: "close", about: "Stop the agent; a message reopens the session", scope: inSession, run: closeCommand},

		{name: "mute", args: "[all] [TIME]", about: "Stop ringing, here or everywhere", run: muteCommand, inMenu: true},
		{name: "unmute", about: "Ring again", run: unmuteCommand},
		{name: "schedules", about: "List timed prompts; run or cancel one", run: schedulesCommand},
		{name: "workflows", args: "[NAME [REPO] [NAME=VALUE]]", about: "List workflows; start, pause or cancel one", run: workflowsCommand},
		{name: "mcp", args: "[auth NAME]", about: "Show the MCP servers; log in to one", run: mcpCommand},
		{name: "ping", about: "Check the bridge and the host", run: pingCommand},
		{name: "help", about: "List all the commands", run: helpCommand, inMenu: true},

		{name: "approve", scope: byButton, run: approveCommand},
		{name: "approve-together", scope: byButton, run: approveTogetherCommand},
		{name: "deny", scope: byButton, run: denyCommand},
		{name: "reply-to-card", scope: byButton, run: replyToCardCommand, takesFiles: true},
		{name: "reply-to-offer", scope: byButton, run: replyToOfferCommand, takesFiles: true},
		{name: "retry", scope: byButton, run: retryCommand},
		{name: "reason", scope: byButton, run: reasonCommand},
		{name: "choose", scope: byButton, run: fieldCommand(choose)},
		{name: "toggle", scope: byButton, run: fieldCommand(toggle)},
		{name: "done", scope: byButton, run: fieldCommand(finishField)},
		{name: "type", scope: byButton, run: typeCommand},
		{name: "remove", scope: byButton, run: removeCommand},
		{name: "open", scope: byButton, run: openCommand},
		{name: "stop-turn", scope: byButton, run: stopTurnCommand},
		{name: "remove-session", scope: byButton, run: removeSessionCommand},
		{name: "delete-topic", scope: byButton, run: deleteTopicCommand},
		{name: "resolve", scope: byButton, run: resolveCommand, once: true},
		{name: "revoke", scope: byButton, run: revokeCommand},
		{name: "run-job", scope: byButton, run: runScheduleCommand, once: true},
		{name: "cancel-job", scope: byButton, run: cancelScheduleCommand},
		{name: "show-run", scope: byButton, run: showRunCommand},
		{name: "pause-run", scope: byButton, run: runCommand("Paused", pauseRun)},
		{name: "resume-run", scope: byButton, run: runCommand("Resumed", resumeRun(model.WorkflowResume{}))},
		{name: "retry-run", scope: byButton, run: runCommand("Resumed", resumeRun(model.WorkflowResume{RetryFailed: true}))},
		{name: "cancel-run", scope: byButton, run: runCommand("Cancelled", cancelRun)},
		{name: "other-path", scope: byButton, run: otherPathCommand},
		{name: "accept", scope: byButton, run: acceptCommand},
		{name: "never-mind", scope: byButton, run: neverMindCommand},
	}
}

func (c command) isCalled(name string) bool { return name != "" && (c.name == name || c.also == name) }

func findCommand(name string) *command {
	all := commands()
	if i := slices.IndexFunc(all, func(c command) bool { return c.isCalled(name) }); i >= 0 {
		return &all[i]
	}
	return nil
}

func typable() []command {
	return slices.DeleteFunc(commands(), func(c command) bool { return c.scope == byButton })
}

// Typed checks the name of a command that was typed.
func Typed(name, args, session string) (journal.Action, error) {
	var names []string
	for _, c := range typable() {
		names = append(names, "/"+c.name)
		if c.isCalled(name) {
			return journal.Action{Command: c.name, Args: args, Session: session}, nil
		}
	}
	hint := "/help lists the commands, and /commands has the agent's own."
	if guess := model.Suggest("/"+name, names); strings.HasSuffix(guess, "?") {
		hint = strings.Replace(guess, "did", "Did", 1) + " " + hint
	}
	unknown := model.Errorf(model.CodeUsage, "There is no command /%s, and nothing was sent to the agent.", model.Head(name, 64))
	return journal.Action{}, unknown.Fix("%s", hint)
}

// Publish fills Telegram's menu, trying until that works.
func Publish(ctx context.Context, bot *telegram.Bot) {
	var menu []models.BotCommand
	for _, c := range typable() {
		if c.inMenu {
			menu = append(menu, models.BotCommand{Command: c.name, Description: c.about})
		}
	}
	for failures := 1; ; failures++ {
		err := bot.SetCommands(ctx, menu)
		if telegram.FaultOf(err) == telegram.Refused {
			slog.Warn("Telegram refuses the command menu", "error", err)
			return
		}
		if err == nil || !wake.Pause(ctx, telegram.Backoff(err, failures)) {
			return
		}
	}
}

func helpCommand(_ context.Context, r *Request) (chat.Screen, error) {
	section := func(where scope) (text string) {
		for _, c := range typable() {
			if c.also != "" {
				c.args = "or /" + c.also
			}
			if c.scope == where {
				text += strings.TrimSpace("/"+c.name+" "+c.args) + " · " + chat.Prose(c.about) + "\n"
			}
		}
		return text
	}
	s := chat.Say("%s\n<b>In a session</b>, text, photos, files and voice go to the agent.\n%s", section(anywhere), section(inSession))
	state, err := journal.Read(r.env.Journal, journal.Tx.State)
	if !state.Topics {
		s.HTML += "\n" + chat.EnableTopics
	}
	return s, err
}

// Exists reports whether a name is a command's.
func Exists(name string) bool { return findCommand(name) != nil }

// Stops reports whether a name is that of the command which stops a turn.
func Stops(name string) bool { return findCommand("stop").isCalled(name) }

// TakesFiles reports whether a command passes files on to the agent.
func TakesFiles(name string) bool {
	c := findCommand(name)
	return c != nil && c.takesFiles
}
