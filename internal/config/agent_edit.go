package config

import (
	"regexp"
	"slices"

	"acpbot/internal/model"
)

// CheckNewAgent says why an agent cannot be added under a name, or returns nil.
func (c *Config) CheckNewAgent(name string) error {
	if !regexp.MustCompile(`^[a-zA-Z0-9][\w.-]{0,63}$`).MatchString(name) {
		return model.Errorf(model.CodeUsage, "%q cannot be the name of an agent", name).
			Fix("choose one of up to 64 letters, digits, dots, - and _ with --name")
	}
	if taken, err := c.FindAgent(name); err == nil {
		return model.Errorf(model.CodeConflict, "there is already an agent named %q", taken).
			Fix("choose another name with --name; to replace one of your own, first take its table out of the config file")
	}
	return nil
}

// AddAgent appends an agent's table, and leaves the rest of the file as it is.
func AddAgent(file, name string, command []string, env map[string]string) error {
	return Apply(file, func(cfg *Config, text string) (string, error) {
		if err := cfg.CheckNewAgent(name); err != nil {
			return "", err
		}
		if cfg.Agents == nil {
			cfg.Agents = map[string]Agent{}
		}
		agent := Agent{Command: slices.Clone(command)}
		if len(env) > 0 {
			agent.Env = env
		}
		cfg.Agents[name] = agent

		pairs := pairsThatAreSet([][2]string{{"command", tomlList(command)}, {"env", tomlTable(env)}})
		return withTable(text, "agents."+tomlKey(name), pairs...), nil
	})
}
