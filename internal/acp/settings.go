package acp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"acpbot/internal/model"
)

// settings changes the agent's mode, model and effort.
type settings struct {
	launch       *Launch
	conn         *connection
	conversation *conversation
	state        *sessionState
	warn         func(text string)
}

type setModelRequest struct {
	SessionID sdk.SessionId `json:"sessionId"`
	ModelID   string        `json:"modelId"`
}

type setSwitchRequest struct {
	SessionID sdk.SessionId `json:"sessionId"`
	ConfigID  string        `json:"configId"`
	Type      string        `json:"type"`
	Value     bool          `json:"value"`
}

func (s *settings) choice(category model.Category, typed string) (model.Setting, model.Option, error) {
	setting, ok := s.state.setting(category)
	if !ok {
		return setting, model.Option{}, model.Errorf(model.CodeUsage, "%s offers no choice of %s", s.launch.Name, nounOf(category))
	}
	option, err := FindChoice(s.launch.Name, setting, typed)
	return setting, option, err
}

func nounOf(category model.Category) string {
	if id, ok := category.OptionID(); ok {
		return id
	}
	return strings.ReplaceAll(string(category), string(model.CategoryEffort), "effort")
}

// FindChoice returns the option of an agent's setting that a person typed, or an error that lists them.
func FindChoice(agent string, setting model.Setting, typed string) (model.Option, error) {
	option, ok := model.FindOption(setting.Options, strings.TrimSpace(typed))
	if !ok {
		values := make([]string, len(setting.Options))
		for i, option := range setting.Options {
			values[i] = option.Value
		}
		hint := "choose from: " + strings.Join(values, ", ")
		if setting.Category == model.CategoryMode && model.NamesEditMode(typed) {
			hint = fmt.Sprintf("to let edits go ahead, use the permission mode %s; or %s", model.ApproveEdits, hint)
		}
		return option, model.Errorf(model.CodeUsage, "%s has no %s %q", agent, nounOf(cmp.Or(setting.Category, model.OptionCategory(setting.ID))), typed).Fix("%s", hint)
	}
	return option, nil
}

// set uses a config option, or else the older calls.
func (s *settings) set(ctx context.Context, category model.Category, typed string) error {
	setting, option, err := s.choice(category, typed)
	if err != nil || setting.Current == option.Value {
		return err
	}

	method, id := setting.ID, s.conversation.id()
	var params any
	switch method {
	case legacyMode:
		params = sdk.SetSessionModeRequest{SessionId: id, ModeId: sdk.SessionModeId(option.Value)}
	case legacyModel:
		params = setModelRequest{SessionID: id, ModelID: option.Value}
	default:
		method = sdk.AgentMethodSessionSetConfigOption
		params = sdk.SetSessionConfigOptionValueId{
			SessionId: id, ConfigId: sdk.SessionConfigId(setting.ID), Value: sdk.SessionConfigValueId(option.Value),
		}
		if setting.Boolean {
			params = setSwitchRequest{SessionID: id, ConfigID: setting.ID, Type: "boolean", Value: option.Value == "true"}
		}
	}

	result, err := s.conn.call(ctx, method, params)
	if err != nil {
		return err
	}
	s.state.change(func(state *agentState) {
		state.confirm(category, option.Value)
		if result.Get("configOptions.0").Exists() {
			state.readSettings(result)
		}
	})
	return nil
}

// actsUnasked reports whether a mode's name says that the agent acts unasked in it.
func actsUnasked(mode string) bool {
	mode = strings.ToLower(mode)
	signs := []string{"auto", "accept", "bypass", "yolo", "full-access", "workspace-write", "dontask"}
	return mode == "agent" || slices.ContainsFunc(signs, func(word string) bool { return strings.Contains(mode, word) })
}

// GovernsAsking reports whether a setting other than the mode seems, by its name, to decide if the agent asks.
func GovernsAsking(setting model.Setting) bool {
	name := strings.ToLower(setting.ID + " " + setting.Name)
	signs := []string{"allow", "approv", "accept", "permission", "sandbox", "trust", "yolo", "bypass", "confirm", "autopilot", "autonom"}
	return slices.ContainsFunc(signs, func(word string) bool { return strings.Contains(name, word) })
}

func (s *settings) asksIn(mode string) bool { return AsksIn(s.launch.Profile.AskingMode, mode) }

// AsksIn reports whether an agent is known to ask in a mode. own is the asking mode of its profile, if that has one.
func AsksIn(own, mode string) bool {
	name := mode[strings.LastIndexByte(mode, '#')+1:] // Copilot's ids are URLs
	return mode == own || slices.Contains(askingModes, name) ||
		slices.Contains([]string{"plan", "ask", "build"}, name)
}

// askingModes are the names that agents give to the mode in which they work and ask.
var askingModes = []string{"default", "manual", "normal", "approve", "read-only"}

func (s *settings) makeAsk(ctx context.Context) error {
	setting, _ := s.state.setting(model.CategoryMode)
	candidates := []string{s.launch.Profile.AskingMode}
	if s.launch.Profile.AskingMode == "" {
		if !actsUnasked(setting.Current) {
			return nil
		}
		candidates = askingModes
	}

	for _, mode := range candidates {
		if _, ok := model.FindOption(setting.Options, mode); !ok {
			continue
		}
		if err := s.set(ctx, model.CategoryMode, mode); err != nil {
			return fmt.Errorf("cannot make %s ask before it acts: %w", s.launch.Name, err)
		}
		if now, _ := s.state.setting(model.CategoryMode); actsUnasked(now.Current) {
			return model.Errorf(model.CodeAgent, "cannot make %s ask before it acts: it stays in its mode %q",
				s.launch.Name, now.Current)
		}
		return nil
	}
	if actsUnasked(setting.Current) {
		s.warn(fmt.Sprintf("%s is in its mode %q and offers none that acpbot knows to ask; it may act unasked",
			s.launch.Name, setting.Current))
	}
	return nil
}
