package editor

import (
	"context"
	"strconv"

	sdk "github.com/coder/acp-go-sdk"

	"acpbot/internal/model"
	"acpbot/internal/view"
)

// permissionsOption is the id of acpbot's own setting, beside those of the agent.
const permissionsOption = "acpbot-permissions"

// settings is what the editor can choose in a session.
type settings struct {
	// modes is the agent's mode once more, for an editor that knows no options.
	modes   *sdk.SessionModeState
	options []sdk.SessionConfigOption
}

func settingsOf(detail model.SessionDetail, can abilities) settings {
	permissions := model.Setting{ID: permissionsOption, Name: "Permissions", Current: string(detail.Permissions)}
	for _, name := range model.ModeNames() {
		permissions.Options = append(permissions.Options, model.Option{Value: name, Label: name, Description: view.Meaning(model.Mode(name))})
	}

	offered := settings{options: []sdk.SessionConfigOption{optionOf(permissions, can)}}
	for _, setting := range detail.Settings {
		if setting.ID != permissionsOption {
			offered.options = append(offered.options, optionOf(setting, can))
		}
	}

	if mode, found := detail.Setting(model.CategoryMode); found {
		offered.modes = &sdk.SessionModeState{CurrentModeId: sdk.SessionModeId(mode.Current)}
		for _, option := range mode.Options {
			offered.modes.AvailableModes = append(offered.modes.AvailableModes,
				sdk.SessionMode{Id: sdk.SessionModeId(option.Value), Name: option.Label, Description: unlessEmpty(option.Description)})
		}
	}
	return offered
}

func optionOf(setting model.Setting, can abilities) sdk.SessionConfigOption {
	id, category := sdk.SessionConfigId(setting.ID), unlessEmpty(sdk.SessionConfigOptionCategory(setting.Category))
	if setting.Boolean && can.switches {
		on, _ := strconv.ParseBool(setting.Current)
		return sdk.SessionConfigOption{Boolean: &sdk.SessionConfigOptionBoolean{Id: id, Name: setting.Name, CurrentValue: on}}
	}

	var choices sdk.SessionConfigSelectOptionsUngrouped
	for _, option := range setting.Options {
		choices = append(choices,
			sdk.SessionConfigSelectOption{Value: sdk.SessionConfigValueId(option.Value), Name: option.Label, Description: unlessEmpty(option.Description)})
	}
	return sdk.SessionConfigOption{Select: &sdk.SessionConfigOptionSelect{
		Id: id, Name: setting.Name, Category: category,
		CurrentValue: sdk.SessionConfigValueId(setting.Current), Options: sdk.SessionConfigSelectOptions{Ungrouped: &choices},
	}}
}

func unlessEmpty[T ~string](text T) *T {
	if text == "" {
		return nil
	}
	return &text
}

func (c *conversation) fetchSettings(ctx context.Context) (settings, error) {
	detail, err := c.fleet.Sessions().Get(ctx, c.name)
	return settingsOf(detail, *c.can.Load()), err
}

// sendSettings tells the editor the session's settings and commands as they are now.
func (c *conversation) sendSettings(ctx context.Context) error {
	detail, err := c.fleet.Sessions().Get(ctx, c.name)
	if err != nil {
		return err
	}
	now := settingsOf(detail, *c.can.Load())
	commands := []sdk.AvailableCommand{}
	for _, command := range detail.Commands {
		commands = append(commands, sdk.AvailableCommand{Name: command.Name, Description: command.Description})
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	c.transcript.describe(detail.Session)
	c.transcript.send(sdk.SessionUpdate{ConfigOptionUpdate: &sdk.SessionConfigOptionUpdate{ConfigOptions: now.options}})
	c.transcript.send(sdk.SessionUpdate{AvailableCommandsUpdate: &sdk.SessionAvailableCommandsUpdate{AvailableCommands: commands}})
	if now.modes != nil {
		c.transcript.send(sdk.SessionUpdate{CurrentModeUpdate: &sdk.SessionCurrentModeUpdate{CurrentModeId: now.modes.CurrentModeId}})
	}
	return nil
}

func (c *conversation) setMode(ctx context.Context, mode string) (any, error) {
	if mode == "" {
		return nil, model.Errorf(model.CodeUsage, "modeId is missing")
	}
	return sdk.SetSessionModeResponse{}, c.change(ctx, model.SessionChange{AgentMode: mode})
}

func (c *conversation) setOption(ctx context.Context, id, value string) (_ any, err error) {
	switch {
	case id == "" || value == "":
		err = model.Errorf(model.CodeUsage, "configId or value is missing")
	case id == permissionsOption:
		if err = c.awaitReady(ctx); err == nil {
			_, err = c.fleet.Permissions().Set(ctx, model.Permissions{Session: c.name, Mode: model.Mode(value)})
		}
	default:
		err = c.change(ctx, model.SessionChange{Options: map[string]string{id: value}})
	}
	if err != nil {
		return nil, err
	}

	now, err := c.fetchSettings(ctx)
	return sdk.SetSessionConfigOptionResponse{ConfigOptions: now.options}, err
}

// change never confirms a mode in which the agent stops asking: in an editor that is one stray key.
func (c *conversation) change(ctx context.Context, change model.SessionChange) error {
	if err := c.awaitReady(ctx); err != nil {
		return err
	}
	change.Env = c.spec.Env
	_, err := c.fleet.Sessions().Set(ctx, c.name, change)
	if model.HasReason(err, model.ReasonStopsAsking) {
		return model.AsError(err).Fix("to be asked less, set Permissions to %s or %s", model.ApproveEdits, model.ApproveSandboxed)
	}
	return err
}
