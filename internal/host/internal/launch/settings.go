package launch

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"acpbot/internal/acp"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
)

// Apply makes the choices of a change, and remembers those that the agent took for its next start.
func (v *Supervisor) Apply(ctx context.Context, agent *acp.Agent, change model.SessionChange) error {
	chosen := map[model.Category]string{}
	err := choose(ctx, agent, change, chosen)
	if len(chosen) == 0 {
		return err
	}
	return cmp.Or(err, v.sessions.Update(v.name, func(s *store.Session) {
		if s.Chosen == nil {
			s.Chosen = map[model.Category]string{}
		}
		maps.Copy(s.Chosen, chosen)
	}))
}

// choose has the agent make the choices of a change, and notes them in chosen.
// An agent mode that needs confirming stops it before any is made.
func choose(ctx context.Context, agent *acp.Agent, change model.SessionChange, chosen map[model.Category]string) error {
	choices, err := choicesOf(agent, change)
	if err != nil {
		return err
	}
	for _, choice := range choices {
		if err := checkStillAsks(agent, choice); err != nil && (!change.Confirmed || !model.HasCode(err, model.CodeConfirm)) {
			return err
		}
	}
	for _, choice := range choices {
		value, err := chooseOne(ctx, agent, choice.category, choice.typed)
		if err != nil {
			return err
		}
		chosen[choice.category] = value
	}
	return nil
}

// choice is a value for one of the agent's settings, as it was typed.
type choice struct {
	category model.Category
	typed    string
}

// choicesOf lists what a change chooses. An option that is the agent's mode, model or effort goes by that category.
func choicesOf(agent *acp.Agent, change model.SessionChange) ([]choice, error) {
	choices := []choice{{model.CategoryModel, change.Model}, {model.CategoryEffort, change.Effort}, {model.CategoryMode, change.AgentMode}}
	state, _ := agent.State()
	for _, id := range slices.Sorted(maps.Keys(change.Options)) {
		setting, found := state.Setting(model.OptionCategory(id))
		if !found {
			return nil, model.Errorf(model.CodeUsage, "the agent has no setting %q", id).Fix("%s", model.Suggest(id, settingIDs(state)))
		}

		category := model.OptionCategory(setting.ID)
		for _, usual := range []model.Category{model.CategoryModel, model.CategoryEffort, model.CategoryMode} {
			if state.IndexOf(usual) == state.IndexOf(category) {
				category = usual
			}
		}
		choices = append(choices, choice{category, change.Options[id]})
	}
	return slices.DeleteFunc(choices, func(c choice) bool { return c.typed == "" }), nil
}

func settingIDs(state model.AgentState) (ids []string) {
	for _, setting := range state.Settings {
		ids = append(ids, setting.ID)
	}
	return ids
}

func checkStillAsks(agent *acp.Agent, wanted choice) error {
	_, isOption := wanted.category.OptionID()
	if !isOption && wanted.category != model.CategoryMode { // these two may depend on one another
		return nil
	}

	setting, option, err := agent.Choice(wanted.category, wanted.typed)
	switch {
	case err != nil:
		return err
	case setting.Category == model.CategoryMode && !agent.AskingMode(option.Value):
		return mayNotAsk(option.Value)
	case isOption && acp.GovernsAsking(setting) && option.Value != setting.Current:
		return mayNotAsk(setting.ID + "=" + option.Value)
	}
	return nil
}

// CheckMode refuses a prompt whose agent mode needs confirming, while its sender is still there to do that.
// known is what the agent has told so far, which may be nothing. The turn checks again, with the agent itself.
func (l *Launcher) CheckMode(s store.Session, known model.AgentState, prompt model.Prompt) error {
	mode := strings.ToLower(strings.TrimSpace(prompt.AgentMode))
	if mode == "" {
		return nil
	}
	if setting, told := known.Setting(model.CategoryMode); told {
		option, err := acp.FindChoice(s.Agent, setting, prompt.AgentMode)
		if err != nil {
			return err
		}
		mode = option.Value
	}
	if prompt.Confirmed || acp.AsksIn(l.Sessions.Agents().Profile(s.Agent).AskingMode, mode) {
		return nil
	}
	return mayNotAsk(mode)
}

func mayNotAsk(mode string) error {
	return model.Errorf(model.CodeConfirm, "in its mode %q the agent may act without asking, and acpbot cannot hold what is not asked", mode).
		Because(model.ReasonStopsAsking, model.About{}).
		Fix("use the permission mode %s to be asked less, or confirm it to choose it all the same", model.ApproveEdits)
}

// chooseOne changes one of the agent's settings, and returns the agent's own name for the choice.
func chooseOne(ctx context.Context, agent *acp.Agent, category model.Category, typed string) (string, error) {
	_, option, err := agent.Choice(category, typed)
	if err != nil {
		return "", err
	}
	if err := agent.Set(ctx, category, option.Value); err != nil {
		return "", err
	}

	state, _ := agent.State()
	if now, _ := state.Setting(category); !strings.EqualFold(now.Current, option.Value) {
		return "", model.Errorf(model.CodeAgent, "the agent was asked for %q, and reports %q", option.Value, now.Current)
	}
	return option.Value, nil
}

// KeepAsking puts the agent in its asking mode, unless it is in the one that the user chose.
func KeepAsking(ctx context.Context, agent *acp.Agent, s store.Session) error {
	state, _ := agent.State()
	if mode, _ := state.Setting(model.CategoryMode); mode.Current != "" && mode.Current == s.Chosen[model.CategoryMode] {
		return nil
	}
	return agent.MakeAsk(ctx)
}
