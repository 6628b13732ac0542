package command

import (
	"context"
	"fmt"
	"slices"

	"acpbot/internal/api"
	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/inbox"
	"acpbot/internal/model"
)

// newCommand makes a session. What was not typed is chosen with buttons, each of which carries the choices so far.
func newCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	repos, err := r.env.Fleet.Repos().List(ctx)
	if err != nil {
		return chat.Screen{}, err
	}
	if r.Args != "" {
		if err := r.readNew(repos); err != nil {
			return chat.Screen{}, err
		}
	}
	switch {
	case r.New == nil:
		return r.pickRepo(repos), nil
	case r.New.Cwd != "" && !r.Confirmed:
		return r.confirmation(notARepo(r.New.Cwd), "Start there", ""), nil
	case r.New.Agent == "" && r.CallbackQuery != nil && !r.Confirmed && r.Prompt == "": // a prompt starts after one tap
		if picker, err := r.pickAgent(ctx, r.New.SessionSpec, r.withNew); err != nil || len(picker.Buttons) > 1 {
			return picker, err
		}
	}

	name, err := r.create(ctx, *r.New)
	if err != nil {
		r.Aside = r.Prompt != "" // the buttons stay, and the prompt with them
		return chat.Screen{}, err
	}
	opened, err := r.open(ctx, name)
	if err == nil && r.Prompt != "" {
		_, err = r.env.Fleet.Sessions().Submit(ctx, r.Submission(name, r.Prompt))
	}
	return opened, err
}

// readNew takes in what was typed after /new.
func (r *Request) readNew(repos []model.Repo) error {
	wanted, prompt, err := parseNew(r.Args, repos)
	if err != nil {
		return err
	}
	if name, _ := inbox.ParseCommand(prompt); name != "" {
		return errCommandAsText
	}
	r.New = wanted
	if prompt != "" {
		r.Prompt = chat.Paragraphs(r.Prompt, r.WithQuote(prompt))
	}
	return nil
}

func notARepo(path string) string {
	return chat.Code(path) + " is not one of your repos. An agent there can read all that is under it without asking."
}

// withNew makes a button that carries a session on, with an agent chosen.
func (r *Request) withNew(label, agent string) chat.Button {
	b, wanted := r.link(label, "new", ""), *r.New
	wanted.Agent = agent
	b.Action.New, b.Action.Prompt = &wanted, r.Prompt
	return b
}

func (r *Request) pickRepo(repos []model.Repo) chat.Screen {
	s := chat.Say("Where should the agent work?")
	if r.Prompt != "" {
		s = chat.Say("No session is open here. To start one with that message, choose where it works; or open one with /sessions.")
	}
	if len(repos) == 0 {
		s.HTML += "\nYou have no repos yet: <code>acpbot repo add</code> names one, at the machine."
	}
	var items list
	for _, repo := range repos {
		choice := func(label string, worktree bool) chat.Button {
			b := r.link(label, "new", "")
			b.Action.New, b.Action.Prompt = &model.NewSession{SessionSpec: model.SessionSpec{Repo: repo.Name, Worktree: worktree}}, r.Prompt
			return b
		}
		items.add("", choice(model.Qualify(repo.Name, repo.Host), false), choice("in a worktree", true))
	}
	other := r.link("Another path…", "other-path", "new")
	other.Action.Prompt = r.Prompt
	return items.page(s.HTML, "", r.Action).With(other)
}

// pickAgent offers the agents that are installed on a place's host, the default first.
func (r *Request) pickAgent(
	ctx context.Context, where model.SessionSpec, choice func(label, agent string) chat.Button,
) (chat.Screen, error) {
	host, err := r.env.Fleet.Place(ctx, &where)
	if err != nil {
		return chat.Screen{}, err
	}
	agents, err := r.env.Fleet.Only(host).Agents().List(ctx, api.Caller{Dir: "/"})
	var items list
	for _, agent := range agents {
		if agent.Default {
			items = slices.Insert(items, 0, item{row: []chat.Button{choice(agent.Name+" (default)", agent.Name)}})
		} else if agent.Source == "path" {
			items.add("", choice(agent.Name, agent.Name))
		}
	}
	return items.page("Which agent?", "", r.Action), err
}

// create makes a session, or finds the one that an interrupted try at the same update made.
func (r *Request) create(ctx context.Context, wanted model.NewSession) (string, error) {
	if wanted.Name == "" {
		wanted.Name = fmt.Sprint(chat.GeneratedName, r.Received.ID)
	}
	host, err := r.env.Fleet.Place(ctx, &wanted.SessionSpec)
	if err != nil {
		return "", err
	}
	wanted.Name = model.Qualify(wanted.Name, host.Host())
	made, err := r.env.Fleet.Sessions().New(ctx, wanted)
	if !model.HasReason(err, model.ReasonNameTaken) {
		return made.Name, err
	}
	old, lookErr := r.env.Fleet.Sessions().Get(ctx, wanted.Name)
	if lookErr == nil && old.Created.Before(r.Arrived) {
		return "", model.Errorf(model.CodeConflict, "There is already a session named %s.", old.Name).
			Fix("Open it from /sessions, or choose another name.")
	}
	// The host removes a session whose maker has hung up, and that may be under way.
	err = resume(ctx, r.env.Fleet, wanted.Name)
	if model.HasCode(err, model.CodeNotFound) {
		made, err = r.env.Fleet.Sessions().New(ctx, wanted)
		return made.Name, err
	}
	return old.Name, err
}
