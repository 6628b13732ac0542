package tui

import (
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/config"
	"acpbot/internal/model"
)

// sessionWizard asks where a session is to work, and for a new one also its agent and the rest.
type sessionWizard struct {
	env      *env
	hosts    hosts
	sessions *sessionList
	outbox   *outbox
}

func (w sessionWizard) newSession() tea.Cmd {
	const agentTitle, directoryTitle = "New session: agent", "New session: directory"
	here := model.Session{Cwd: w.env.caller.Dir}
	if len(w.hosts) > 1 { // the directory decides whose agents there are to choose from
		return w.pickDirectory(directoryTitle, here, func(host, dir string) tea.Cmd {
			return pickAgent(w.env, agentTitle, host, "", func(agent string) tea.Cmd { return w.pickName(agent, host, dir) })
		})
	}
	return pickAgent(w.env, agentTitle, "", "", func(agent string) tea.Cmd {
		return w.pickDirectory(directoryTitle, here, func(host, dir string) tea.Cmd { return w.pickName(agent, host, dir) })
	})
}

func (w sessionWizard) pickName(agent, host, dir string) tea.Cmd {
	spec := w.outbox.spec("")
	spec.Agent, spec.Cwd, spec.Permissions = agent, dir, w.outbox.firstMode
	form := &sessionForm{spec: spec, name: newInput(w.sessions.freeName(host, dir)), start: func(spec model.SessionSpec) tea.Cmd {
		spec.Name = model.Qualify(strings.TrimSuffix(spec.Name, "@"+host), host)
		if old, taken := w.sessions.named(spec.Name); taken && old.State != stateFailed {
			return w.env.notices.tell("There is already a session named " + old.Name + ".")
		}
		w.env.dialogs.close()
		return w.outbox.start(w.outbox.addStart(spec))
	}}
	return w.env.dialogs.open(form)
}

func (w sessionWizard) moveSession(e *env, s model.Session) tea.Cmd {
	return w.pickDirectory("Directory", s, func(_, dir string) tea.Cmd {
		return changeSession(e, s.Name, model.SessionChange{Cwd: dir})
	})
}

// pickDirectory reads a typed path from a session's directory.
// Only a session that is yet to be made, and so has no name, may go to another host.
func (w sessionWizard) pickDirectory(title string, from model.Session, choose func(host, dir string) tea.Cmd) tea.Cmd {
	choosePlace := func(place string) tea.Cmd {
		host, dir := w.hosts.splitPlace(place)
		switch {
		case host != "" && host != from.Host && from.Name != "":
			return w.env.notices.tell("A session cannot move to another host.")
		case host != "":
			return choose(host, dir)
		case from.Host == "":
			dir = config.ExpandHome(dir)
		}
		if !filepath.IsAbs(config.ExpandHome(dir)) {
			dir = filepath.Join(from.Cwd, dir)
		}
		return choose(from.Host, dir)
	}
	return call(w.env, w.env.fleet.Repos().List, func(repos model.List[model.Repo]) tea.Cmd {
		return w.env.dialogs.pick(picker{title: title, options: w.places(from, repos), free: typedFirst, choose: choosePlace})
	})
}

// places offers a session's directory, the repos and where other sessions work.
func (w sessionWizard) places(from model.Session, repos []model.Repo) (options []model.Option) {
	offer := func(host, dir, note string) {
		place := joinPlace(host, dir)
		if (from.Name == "" || strings.EqualFold(host, from.Host)) && indexOfOption(options, place) < 0 {
			options = append(options, namedOption(place, note))
		}
	}

	offer(from.Host, from.Cwd, "current")
	for _, repo := range repos {
		offer(repo.Host, repo.Path, "repo "+repo.Name)
	}
	for _, session := range w.sessions.all {
		if !closed(session) {
			offer(session.Host, session.Cwd, "session "+session.Name)
		}
	}
	return options
}
