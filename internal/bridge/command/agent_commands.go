package command

import (
	"context"
	"slices"
	"strings"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/model"
)

// agentCommandsCommand is the only way by which text that starts with a command reaches an agent.
func agentCommandsCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	d, err := r.env.Fleet.Sessions().Get(ctx, r.Session)
	if len(d.Commands) == 0 {
		return chat.Say("The agent has told of no commands of its own."), err
	}
	if r.Args != "" {
		typed := strings.TrimPrefix(r.Args, "/")
		name, _, _ := strings.Cut(strings.ReplaceAll(typed, "\n", " "), " ")
		i := slices.IndexFunc(d.Commands, func(c model.SlashCommand) bool { return strings.EqualFold(c.Name, name) })
		if i < 0 {
			return chat.Screen{}, model.Errorf(model.CodeNotFound, "The agent has no command %q.", model.Head(name, 64)).
				Fix("/commands lists them.")
		}
		text := "/" + d.Commands[i].Name + typed[len(name):]
		_, err := r.env.Fleet.Sessions().Submit(ctx, r.Submission(r.Session, text))
		return chat.Say("Sent %s to the agent.", chat.Code(text)), err
	}

	var items list
	for _, c := range d.Commands {
		items.add(chat.Bold(c.Name)+" · "+chat.Brief(c.Description, 120), r.repeat(c.Name, c.Name))
	}
	s := items.page("", "\n", r.Action)
	s.HTML += "\n\nTap one to run it, or send <code>/commands NAME ARGS</code>."
	return s, nil
}

// compactCommand runs the agent's own command for that, under whichever name it has.
func compactCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	d, err := r.env.Fleet.Sessions().Get(ctx, r.Session)
	i := slices.IndexFunc(d.Commands, func(c model.SlashCommand) bool { return c.Name == "compact" || c.Name == "compress" })
	if i < 0 {
		return chat.Say("This agent has told of no command that compacts its conversation. /clear begins a new one."), err
	}
	r.Args = strings.TrimSpace(d.Commands[i].Name + " " + r.Args)
	return agentCommandsCommand(ctx, r)
}
