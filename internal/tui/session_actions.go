package tui

import (
	"cmp"
	"context"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/api"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

func cancelTurn(e *env, s model.Session) tea.Cmd {
	if !busy(s) {
		return nil
	}
	why := "The agent stops what it is doing."
	if s.Queued > 0 {
		why += " The queue, with " + view.Counted(s.Queued, "prompt") + ", is dropped."
	}
	return e.dialogs.confirm("Cancel the turn?", why, call(e, func(ctx context.Context) (model.Cancellation, error) {
		return e.fleet.Sessions().Cancel(ctx, s.Name, 0)
	}, nil))
}

func resumeSession(e *env, s model.Session) tea.Cmd {
	e.notices.tell("Resuming " + s.Name + "…")
	return call(e, func(ctx context.Context) (model.Session, error) {
		return e.fleet.Sessions().Resume(ctx, s.Name, api.ResumeRequest{Env: e.caller.Env})
	}, func(model.Session) tea.Cmd { return e.notices.tell(s.Name + " is resumed.") })
}

func closeSession(e *env, s model.Session) tea.Cmd {
	const why = "Its turn, its queue and its agent end. The transcript stays, and it can be resumed."
	return e.dialogs.confirm("Close "+view.Line(s.Name)+"?", why, call(e, func(ctx context.Context) (model.Closed, error) {
		return e.fleet.Sessions().Close(ctx, s.Name)
	}, nil))
}

func renameSession(e *env, s model.Session) tea.Cmd {
	return e.dialogs.ask(question{title: "Title of " + s.Name, value: view.Prose(s.Title), needsYes: e.dialogs.byLetter,
		answer: func(title string) tea.Cmd {
			return call(e, func(ctx context.Context) (model.Session, error) { return e.fleet.Sessions().Rename(ctx, s.Name, title) }, nil)
		}})
}

func removeSession(e *env, s model.Session) tea.Cmd {
	const why = "Its agent ends. Its transcript, and what undo could restore, are deleted for good. The audit log stays."
	return e.dialogs.confirm("Remove "+view.Line(s.Name)+"?", why, call(e, func(ctx context.Context) (model.Closed, error) {
		return e.fleet.Sessions().Remove(ctx, s.Name)
	}, func(closed model.Closed) tea.Cmd {
		return e.notices.tell(model.JoinClauses("Removed "+s.Name, closed.Kept))
	}))
}

// changeSession asks first if the change would stop the agent from asking.
func changeSession(e *env, name string, change model.SessionChange) tea.Cmd {
	change.Env = e.caller.Env
	return attempt(e, func(ctx context.Context) (model.SessionDetail, error) {
		return e.fleet.Sessions().Set(ctx, name, change)
	}, func(_ model.SessionDetail, err error) tea.Cmd {
		switch {
		case model.HasReason(err, model.ReasonStopsAsking):
			change.Confirmed = true
			why := view.Prose(err.Error()) + ".\n\n" + view.InsteadOfAgentMode
			return e.dialogs.confirm("Choose it all the same?", why, changeSession(e, name, change))
		case err != nil:
			return e.notices.fail(err)
		}
		return nil
	})
}

func withSettings(e *env, s model.Session, then func(model.AgentState) tea.Cmd) tea.Cmd {
	return call(e, func(ctx context.Context) (model.SessionDetail, error) {
		return e.fleet.Sessions().Get(ctx, s.Name)
	}, func(detail model.SessionDetail) tea.Cmd { return then(detail.AgentState) })
}

func pickSetting(category model.Category) sessionAction {
	return func(e *env, s model.Session) tea.Cmd {
		return withSettings(e, s, func(state model.AgentState) tea.Cmd {
			setting, offered := state.Setting(category)
			if !offered {
				return e.notices.tell(s.Agent + " offers no such choice.")
			}
			return pickValue(e, setting, func(value string) tea.Cmd {
				return changeSession(e, s.Name, map[model.Category]model.SessionChange{
					model.CategoryModel: {Model: value}, model.CategoryEffort: {Effort: value}, model.CategoryMode: {AgentMode: value},
				}[category])
			})
		})
	}
}

// pickAnySetting lists all that the agent lets a user set, its switches too.
func pickAnySetting(e *env, s model.Session) tea.Cmd {
	return withSettings(e, s, func(state model.AgentState) tea.Cmd {
		if len(state.Settings) == 0 {
			return e.notices.tell(s.Agent + " offers no settings.")
		}
		options := optionsOf(state.Settings, func(setting model.Setting) model.Option {
			current := at(setting.Options, indexOfOption(setting.Options, setting.Current))
			return model.Option{Value: setting.ID, Label: cmp.Or(setting.Name, setting.ID), Description: cmp.Or(current.Label, setting.Current)}
		})
		return e.dialogs.pick(picker{title: "Settings of " + view.Line(s.Agent), options: options, choose: func(id string) tea.Cmd {
			return pickValue(e, state.Settings[indexOfOption(options, id)], func(value string) tea.Cmd {
				return changeSession(e, s.Name, model.SessionChange{Options: map[string]string{id: value}})
			})
		}})
	})
}

func pickValue(e *env, setting model.Setting, choose func(value string) tea.Cmd) tea.Cmd {
	options := optionsOf(setting.Options, func(option model.Option) model.Option {
		option.Label = cmp.Or(option.Label, option.Value)
		return option
	})
	title := view.Line(cmp.Or(setting.Name, setting.ID))
	return e.dialogs.pick(picker{title: title, options: options, current: setting.Current, choose: choose})
}

func pickPermissions(e *env, s model.Session) tea.Cmd {
	options := optionsOf(model.ModeNames(), func(mode string) model.Option { return namedOption(mode, view.Meaning(model.Mode(mode))) })
	choose := func(mode string) tea.Cmd {
		return call(e, func(ctx context.Context) (model.Permissions, error) {
			return e.fleet.Permissions().Set(ctx, model.Permissions{Session: s.Name, Mode: model.Mode(mode)})
		}, nil)
	}
	return e.dialogs.pick(picker{title: "Permissions", options: options, current: string(s.Permissions), choose: choose})
}

func switchAgent(e *env, s model.Session) tea.Cmd {
	return pickAgent(e, "Agent", s.Host, s.Agent, func(agent string) tea.Cmd {
		return changeSession(e, s.Name, model.SessionChange{Agent: agent})
	})
}

func withAgents(e *env, host string, then func(model.List[model.AgentInfo]) tea.Cmd) tea.Cmd {
	return call(e, func(ctx context.Context) (model.List[model.AgentInfo], error) {
		there, err := e.fleet.On(host)
		if err != nil {
			return nil, err
		}
		return there.Agents().List(ctx, e.caller)
	}, then)
}

// pickAgent starts on current, or else on the default agent.
func pickAgent(e *env, title, host, current string, choose func(string) tea.Cmd) tea.Cmd {
	return withAgents(e, host, func(agents model.List[model.AgentInfo]) tea.Cmd {
		var options []model.Option
		for _, agent := range agents {
			if agent.Source == "missing" {
				continue
			}
			if agent.Default {
				current = cmp.Or(current, agent.Name)
			}
			note := map[string]string{"npx": "fetched with npm", "built-in": "built in"}[agent.Source]
			if agent.Unasked != "" {
				note = dotted(note, "unasked: "+agent.Unasked)
			}
			options = append(options, namedOption(agent.Name, note))
		}
		return e.dialogs.pick(picker{title: title, options: options, current: current, choose: choose})
	})
}
