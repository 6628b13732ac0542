package registry

import (
	"cmp"
	"slices"

	"acpbot/internal/config"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
)

// defaultMode is for a session that has no mode of its own.
func (r *Registry) defaultMode(s store.Session, cfg *config.Config) model.Mode {
	for _, repo := range cfg.Repos {
		if repo.Mode != "" { // finding a session's repo reads the disk, so it is done only if it could matter
			return cmp.Or(r.ConfiguredRepo(s).Mode, cfg.Permissions.Mode)
		}
	}
	return cfg.Permissions.Mode
}

// modes lists a session's own mode, and those that bound it.
func (r *Registry) modes(s store.Session, cfg *config.Config) []model.Mode {
	modes, usual := append([]model.Mode{s.OwnMode}, s.Above...), r.defaultMode(s, cfg)
	for i, mode := range modes {
		modes[i] = cmp.Or(mode, usual)
	}
	return modes
}

// WantsSandbox reports whether a session's agent is to be confined. One that works for a confined session is, in any mode.
func (r *Registry) WantsSandbox(s store.Session) bool {
	return s.Sandbox || slices.Contains(r.modes(s, r.Config.Current()), model.ApproveSandboxed)
}

// Confinement is how far a session's agent is confined when it next starts.
func (r *Registry) Confinement(s store.Session) model.Confinement {
	switch {
	case r.WantsSandbox(s):
		return r.Machine().Best
	case r.Agents().HidesSecrets(s.Agent) && r.Machine().Best == model.ConfinedFully: // anything less hides nothing
		return model.ConfinedFully
	}
	return model.Unconfined
}

// CanConfine says why this machine cannot honour --sandbox at all, or returns nil.
func (r *Registry) CanConfine() error { return r.Machine().Err() }
