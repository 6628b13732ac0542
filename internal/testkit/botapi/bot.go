package botapi

import (
	"regexp"
	"slices"
	"strings"
)

const (
	maxCommands    = 100
	maxDescription = 256
)

var (
	botUser        = wireUser{ID: BotID, IsBot: true, FirstName: "Fake", Username: Username}
	commandName    = regexp.MustCompile(`^[a-z0-9_]{1,32}$`)
	leadingCommand = regexp.MustCompile(`^/\w+(@\w+)?`)
)

// Command is an entry of the bot's menu.
type Command struct {
	Name        string `json:"command"`
	Description string `json:"description"`
}

// Commands is the menu that the bot set last.
func (s *Server) Commands() []Command {
	return view(s, func() []Command { return slices.Clone(s.commands) })
}

func (s *Server) getMe(*request) (any, *failure) {
	me := botUser
	me.Topics, me.UserTopics = !s.topicsOff, !s.topicsOff
	return me, nil
}

func (s *Server) setMyCommands(req *request) (any, *failure) {
	var commands []Command
	if failed := req.decode("commands", &commands); failed != nil {
		return nil, failed
	}
	if len(commands) > maxCommands {
		return nil, malformed("BOT_COMMANDS_TOO_MUCH")
	}
	for _, command := range commands {
		if !commandName.MatchString(command.Name) {
			return nil, malformed("BOT_COMMAND_INVALID")
		}
		if strings.TrimSpace(command.Description) == "" || units(command.Description) > maxDescription {
			return nil, malformed("BOT_COMMAND_DESCRIPTION_INVALID")
		}
	}
	s.commands = commands
	return true, nil
}

func (s *Server) setMySettings(req *request) (any, *failure) {
	if _, given := req.values["has_topics_enabled"]; given {
		s.topicsOff = !req.flag("has_topics_enabled")
	}
	return true, nil
}
