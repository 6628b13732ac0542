package acp

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"acpbot/internal/acp/field"
	"acpbot/internal/model"
)

// Settings that come from the calls which predate configOptions have these ids.
const (
	legacyMode  = "session/set_mode"
	legacyModel = "session/set_model"
)

// agentState is what the agent has told about its session. Its slices are replaced, never changed.
type agentState struct {
	settings   []model.Setting
	commands   []model.SlashCommand
	plan       []model.PlanEntry
	usage      model.Usage
	limitReset time.Time
}

// sessionState guards an agentState, and reports each change to it.
type sessionState struct {
	changed func()

	mu      sync.Mutex
	current agentState
	// tokens counts those that have not been taken.
	tokens model.Tokens
	// total is the last count of an agent whose counts add up.
	total model.Tokens
	// limitText is the turn's latest piece of text, if that tells of a usage limit.
	limitText string
}

func (s *sessionState) snapshot() (model.AgentState, model.Usage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.current
	return model.AgentState{Settings: now.settings, Commands: now.commands, Plan: now.plan}, now.usage
}

func (s *sessionState) setting(category model.Category) (model.Setting, bool) {
	state, _ := s.snapshot()
	return state.Setting(category)
}

func (s *sessionState) change(apply func(*agentState)) {
	s.mu.Lock()
	apply(&s.current)
	s.mu.Unlock()
	s.changed()
}

// readSettings takes configOptions from a result or an update, and the older lists for what they lack.
func (s *agentState) readSettings(from gjson.Result) {
	var settings []model.Setting
	add := func(setting model.Setting) {
		if setting.ID == "provider" { // Cline files it under model, ahead of the model itself
			setting.Category = ""
		}
		known := setting.Category != "" && indexOfCategory(settings, setting.Category) >= 0
		if len(setting.Options) > 0 && (!known || setting.ID != legacyMode && setting.ID != legacyModel) {
			settings = append(settings, setting)
		}
	}

	for _, option := range field.List(from.Get("configOptions")) {
		id := field.Label(option, "id")
		setting := model.Setting{
			ID: id, Name: field.Label(option, "name"), Current: field.Label(option, "currentValue"),
			Category: cmp.Or(model.Category(field.Label(option, "category")), categoryOf(id)),
			Options:  readOptions(option.Get("options"), "value"),
		}
		if option.Get("type").Str == "boolean" {
			setting.Boolean, setting.Category = true, "" // a switch is never the mode, the model or the effort
			setting.Options = []model.Option{{Value: "true", Label: "On"}, {Value: "false", Label: "Off"}}
		}
		add(setting)
	}
	add(model.Setting{
		ID: legacyMode, Name: "Mode", Category: model.CategoryMode,
		Current: field.Label(from, "modes.currentModeId"),
		Options: readOptions(from.Get("modes.availableModes"), "id"),
	})
	add(model.Setting{
		ID: legacyModel, Name: "Model", Category: model.CategoryModel,
		Current: field.Label(from, "models.currentModelId"),
		Options: readOptions(from.Get("models.availableModels"), "modelId"),
	})

	for _, earlier := range s.settings {
		if earlier.ID == legacyMode || earlier.ID == legacyModel || !from.Get("configOptions").IsArray() {
			add(earlier)
		}
	}
	s.settings = settings
}

func indexOfCategory(settings []model.Setting, category model.Category) int {
	return model.AgentState{Settings: settings}.IndexOf(category)
}

func categoryOf(id string) model.Category {
	switch id {
	case "mode", "model":
		return model.Category(id)
	case "effort", "reasoning_effort":
		return model.CategoryEffort
	}
	return ""
}

func readOptions(array gjson.Result, valueKey string) []model.Option {
	var options []model.Option
	for _, item := range field.List(array) {
		members := []gjson.Result{item}
		if group := item.Get("options"); group.IsArray() {
			members = field.List(group)
		}
		for _, member := range members {
			options = append(options, model.Option{
				Value: field.Label(member, valueKey), Label: field.Label(member, "name"),
				Description: field.Label(member, "description"),
			})
		}
	}
	return options[:min(len(options), field.MaxItems)]
}

// confirm notes the value that the agent now has for a category.
func (s *agentState) confirm(category model.Category, value string) {
	if i := indexOfCategory(s.settings, category); i >= 0 && value != "" {
		s.settings = slices.Clone(s.settings)
		s.settings[i].Current = model.Head(value, field.MaxLabel)
	}
}

func (s *agentState) readCommands(array gjson.Result) {
	s.commands = nil
	for _, item := range field.List(array) {
		s.commands = append(s.commands,
			model.SlashCommand{Name: field.Label(item, "name"), Description: field.Label(item, "description")})
	}
}

func (s *agentState) readUsage(update gjson.Result) {
	s.readReset(update.Get("_meta"))
	if used, size := update.Get("used"), update.Get("size"); used.Type == gjson.Number && size.Int() > 0 {
		s.usage.Used, s.usage.Size = used.Int(), size.Int()
		s.usage.Percent = int(min(100, max(0, 100*used.Float()/size.Float()+0.5)))
	}

	const implausible = 1e12 // also keeps out infinity, which JSON cannot hold
	if amount := update.Get("cost.amount"); amount.Type == gjson.Number && amount.Num >= 0 && amount.Num < implausible {
		s.usage.Cost, s.usage.Currency = amount.Num, field.Excerpt(update.Get("cost.currency"), 10)
	}
}

func readPlan(entries gjson.Result) []model.PlanEntry {
	var plan []model.PlanEntry
	for _, entry := range field.List(entries) {
		plan = append(plan, model.PlanEntry{
			Content: field.Excerpt(entry.Get("content"), 1000),
			Status:  field.Excerpt(entry.Get("status"), 20),
		})
	}
	return plan
}
