package config

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"acpbot/internal/model"
	"acpbot/internal/sys/pathset"
)

// The environment variables that acpbot reads.
const (
	EnvConfig   = "ACPBOT_CONFIG"
	EnvStateDir = "ACPBOT_STATE_DIR"
	EnvBotToken = "ACPBOT_BOT_TOKEN" //nolint:gosec // the variable's name, not its value
)

// Paths says where one installation keeps its files. All are absolute.
type Paths struct {
	Config string
	State  string
}

// Locate finds the config file: flag, else $ACPBOT_CONFIG, else the XDG default.
func Locate(flag string) (string, error) {
	if named := cmp.Or(flag, os.Getenv(EnvConfig)); named != "" {
		return filepath.Abs(ExpandHome(named))
	}
	return DefaultFile()
}

// DefaultFile is the config file that applies when none is named.
func DefaultFile() (string, error) { return xdg("XDG_CONFIG_HOME", ".config", "config.toml") }

// Paths completes the paths for a configuration that was read from file.
func (c *Config) Paths(file string) (Paths, error) {
	var state string
	var err error
	if named := cmp.Or(os.Getenv(EnvStateDir), c.StateDir); named != "" {
		state, err = filepath.Abs(ExpandHome(named))
	} else {
		state, err = xdg("XDG_DATA_HOME", ".local/share", "state")
	}
	return Paths{Config: file, State: state}, err
}

func xdg(variable, fallback, name string) (string, error) {
	base := os.Getenv(variable)
	if !filepath.IsAbs(base) { // the XDG specification says to ignore a relative one
		home, err := os.UserHomeDir()
		if err != nil {
			return "", model.Errorf(model.CodeConfig, "cannot tell where acpbot's files belong: %v", err).
				Fix("set HOME, or both %s and %s", EnvConfig, EnvStateDir)
		}
		base = filepath.Join(home, fallback)
	}
	return filepath.Join(base, "acpbot", name), nil
}

// MakeState makes the state folder, and keeps it private.
func (p Paths) MakeState() error {
	err := os.MkdirAll(p.State, 0o700)
	if info, statErr := os.Stat(p.State); err == nil && statErr == nil && info.Mode()&os.ModeSticky != 0 {
		return model.Errorf(model.CodeConfig, "%s is shared with other users, and cannot be the state folder", p.State).
			Fix("name a folder of its own, such as %s", filepath.Join(p.State, "acpbot"))
	}
	if err == nil {
		err = os.Chmod(p.State, 0o700) //nolint:gosec // a folder needs its search bit
	}
	if err != nil {
		return model.Errorf(model.CodeConfig, "cannot use the state folder: %v", err).
			Fix("choose another with state_dir or %s", EnvStateDir)
	}
	return nil
}

// Socket is the host's control socket.
func (p Paths) Socket() string { return filepath.Join(p.State, "host.sock") }

// Log is where a host that was started on demand writes its log.
func (p Paths) Log() string { return filepath.Join(p.State, "host.log") }

// Database is the host's SQLite file.
func (p Paths) Database() string { return filepath.Join(p.State, "acpbot.db") }

// BridgeDatabase is the Telegram bridge's SQLite file.
func (p Paths) BridgeDatabase() string { return filepath.Join(p.State, "telegram.db") }

// Snapshots holds what diffs and undo are made from, in a folder for each work tree.
func (p Paths) Snapshots() string { return filepath.Join(p.State, "snapshots") }

// Sent holds the copies of the files that agents have sent to the user.
func (p Paths) Sent() string { return filepath.Join(p.State, "sent") }

// HostLock is the file that a running host holds locked, with its pid in it.
func (p Paths) HostLock() string { return filepath.Join(p.State, "host.lock") }

// Beside names a folder next to the state folder, for files that agents must reach.
func (p Paths) Beside(name string) string {
	if filepath.Base(p.State) == "state" {
		return filepath.Join(filepath.Dir(p.State), name)
	}
	return filepath.Join(p.State+"-files", name)
}

// TokenFile is where the bot token is kept.
func (c *Config) TokenFile(p Paths) string {
	return cmp.Or(c.Telegram.TokenFile, filepath.Join(filepath.Dir(p.Config), "telegram-token"))
}

// ExpandHome replaces a leading "~" with the home directory.
func ExpandHome(path string) string {
	rest, found := pathset.CutHome(path)
	home, err := os.UserHomeDir()
	if !found || err != nil {
		return path
	}
	return home + rest
}

// WithoutSecrets returns env less acpbot's own secrets: every ACPBOT_ variable
// that ends in TOKEN, KEY or SECRET, and any other that holds a copy of one.
func WithoutSecrets(env []string) []string {
	const shortestSecret = 16 // a shorter value could turn up in PATH by chance
	isSecret := func(name string) bool {
		return strings.HasPrefix(name, "ACPBOT_") &&
			(strings.HasSuffix(name, "_TOKEN") || strings.HasSuffix(name, "_KEY") || strings.HasSuffix(name, "_SECRET"))
	}
	var secrets []string
	for _, pair := range env {
		if name, value, _ := strings.Cut(pair, "="); isSecret(name) && len(value) >= shortestSecret {
			secrets = append(secrets, value)
		}
	}
	return slices.DeleteFunc(slices.Clone(env), func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		return isSecret(name) || slices.ContainsFunc(secrets, func(s string) bool { return strings.Contains(value, s) })
	})
}
