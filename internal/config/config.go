// Package config reads config.toml and says where acpbot keeps its files.
package config

import (
	"errors"
	"strings"
	"time"

	"acpbot/internal/model"
)

// Config is the user's configuration, with defaults filled in.
type Config struct {
	DefaultAgent string           `toml:"default_agent"`
	StateDir     string           `toml:"state_dir"`
	Host         Host             `toml:"host"`
	Agents       map[string]Agent `toml:"agents"`
	Repos        map[string]Repo  `toml:"repos"`
	Permissions  Permissions      `toml:"permissions"`
	Sessions     Sessions         `toml:"sessions"`
	Tools        Tools            `toml:"tools"`
	Schedules    Schedules        `toml:"schedules"`
	Children     Children         `toml:"children"`
	Telegram     Telegram         `toml:"telegram"`
	Speech       Speech           `toml:"speech"`

	MCP   map[string]MCPServer `toml:"mcp"`
	OAuth OAuth                `toml:"oauth"`

	HostListen HostListen            `toml:"host_listen"`
	Hosts      map[string]RemoteHost `toml:"hosts"`
}

// Host configures the daemon.
type Host struct {
	Autostart bool `toml:"autostart"`
}

// Agent adds an agent, or changes how a built-in one is launched.
type Agent struct {
	Command []string          `toml:"command"`
	Env     map[string]string `toml:"env"`
	// Profile borrows a built-in agent's way of being made to ask.
	Profile      string   `toml:"profile"`
	StartTimeout Duration `toml:"start_timeout"`
	// HideSecrets runs the agent in the sandbox in every mode, where the machine has one. If it is nil, the profile decides.
	HideSecrets *bool `toml:"hide_secrets"`
}

// Repo is a named directory, written as a path or as a table.
type Repo struct {
	Path string `toml:"path"`
	Host string `toml:"host"`
	// These replace the ones under [permissions], unless they are left out.
	Mode    model.Mode `toml:"mode"`
	Read    []string   `toml:"read"`
	Write   []string   `toml:"write"`
	Network []string   `toml:"network"`
	Outside []string   `toml:"outside"`
	Reveal  []string   `toml:"reveal"`
	// Setup is a shell command that readies each new worktree.
	Setup string `toml:"setup"`
	// TrustAgentConfig lets agents load the repository's own hooks and allow rules.
	TrustAgentConfig bool `toml:"trust_agent_config"`
}

// UnmarshalText reads the short form, which is only a path.
func (r *Repo) UnmarshalText(text []byte) error {
	r.Path = string(text)
	return nil
}

// Permissions configures policy.
type Permissions struct {
	Mode             model.Mode `toml:"mode"`
	Read             []string   `toml:"read"`
	Write            []string   `toml:"write"`
	Allow            []string   `toml:"allow"`
	Ask              []string   `toml:"ask"`
	Deny             []string   `toml:"deny"`
	ReadOnlyCommands bool       `toml:"read_only_commands"`
	// Timeout is how long an approval waits; zero is for ever.
	Timeout Duration `toml:"timeout"`
	Sandbox bool     `toml:"sandbox"`
	// Network holds the patterns of the hosts that the sandbox may reach without a card.
	Network []string `toml:"network"`
	// Outside holds the prefixes of the commands that run outside the sandbox, each after a card.
	Outside []string `toml:"outside"`
	// Reveal lists the secrets that the sandbox does not hide: paths, globs, and variables written as $NAME.
	Reveal []string `toml:"reveal"`
}

// Sessions configures how long things last.
type Sessions struct {
	// IdleTimeout is how long an agent stays up with nothing to do; zero is for ever.
	IdleTimeout Duration `toml:"idle_timeout"`
	// Keep is how long transcripts, snapshots and attachments are kept; zero is for ever.
	Keep Duration `toml:"keep"`
	// Undo takes snapshots around each turn in a git repository.
	Undo bool `toml:"undo"`
	// KeepAwake keeps the machine from going to sleep while a turn runs.
	KeepAwake bool `toml:"keep_awake"`
	// CancelGrace is how long an agent may take to obey a cancel before it is ended.
	CancelGrace Duration `toml:"cancel_grace"`
}

// Default returns the configuration that applies when there is no file.
func Default() *Config {
	return &Config{
		DefaultAgent: "claude",
		Host:         Host{Autostart: true},
		HostListen:   HostListen{TLS: true},
		Permissions: Permissions{
			Mode:    model.ApproveReads,
			Read:    []string{"."},
			Write:   []string{".", "/tmp"},
			Timeout: Duration{30 * time.Minute},
			Outside: []string{
				"docker", "docker-compose", "podman", "kubectl", "helm", "systemctl", "gh", "glab", "ssh", "scp",
				"git push", "git pull", "git fetch",
			},
		},
		Sessions: Sessions{
			IdleTimeout: Duration{30 * time.Minute},
			Keep:        Duration{90 * 24 * time.Hour},
			Undo:        true,
			KeepAwake:   true,
			CancelGrace: Duration{5 * time.Second},
		},
		Tools:     Tools{Enabled: true},
		Schedules: Schedules{UnattendedTimeout: Duration{time.Minute}},
		Children:  Children{Max: 4, MaxDepth: 2, MaxTotal: 8},
		Telegram:  defaultTelegram(),
		Speech: Speech{
			Transcribe: ProviderOff,
			Speak:      ProviderOff,
			Replies:    RepliesOnRequest,
			Timeout:    Duration{2 * time.Minute},
		},
	}
}

// Duration is a length of time written as "90s", "30m", "2h", "7d" or "0".
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	d.Duration, err = ParseDuration(string(text))
	return err
}

// ParseDuration reads a Duration, ignoring letter case and spaces.
func ParseDuration(text string) (time.Duration, error) {
	const maxDays = 36500 * time.Hour // while days are parsed as hours
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if days, ok := strings.CutSuffix(text, "d"); ok {
		if hours, err := time.ParseDuration(days + "h"); err == nil && hours >= 0 && hours <= maxDays {
			return hours * 24, nil
		}
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, errors.New(`expected a length of time with its unit, such as "90s", "30m", "2h" or "7d"`)
	}
	return d, nil
}
