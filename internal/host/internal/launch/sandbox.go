package launch

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"acpbot/internal/acp"
	"acpbot/internal/host/internal/confine"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
)

// confinementFor is how far an agent is confined that starts for a turn with a ceiling.
func (v *Supervisor) confinementFor(s store.Session, ceiling model.Mode) model.Confinement {
	return v.sessions.Confinement(s.Under(ceiling))
}

// confine changes launch to start the agent and its terminals as p is to be confined.
func (v *Supervisor) confine(ctx context.Context, s store.Session, launch *acp.Launch, p *process) error {
	if p.Level == model.Unconfined && s.Sandbox {
		return v.sessions.CanConfine()
	}
	if p.Level == model.Unconfined {
		return nil
	}
	helper, err := v.launcher.Self.Path()
	if err != nil {
		return err
	}

	session := confine.Session{
		Session: v.network, Helper: helper, Sockets: filepath.Dir(v.launcher.Tools.Path),
		Temp: v.sessions.TempDir(s.Name), Caches: v.sessions.CacheDir(s), Checkout: s.CheckoutDir(),
		Variables: slices.Collect(maps.Keys(v.sessions.Config.Current().Agents[s.Agent].Env)),
	}
	settings := v.launcher.Rules.Settings(s, p.Level)
	if p.Level == model.ConfinedWrites {
		return confine.WritesOnly(session, settings, launch, v.launcher.Self.Path)
	}
	p.writeList = settings.Write.Entries
	p.Sandbox, err = confine.Open(ctx, session, settings, launch)
	return err
}

// isOutdated reports whether an agent is confined otherwise than a new one would be.
func (v *Supervisor) isOutdated(p *process, s store.Session, ceiling model.Mode) bool {
	level := v.confinementFor(s, ceiling)
	return p.Level != level ||
		p.Sandbox != nil && (!slices.Equal(p.writeList, v.launcher.Rules.Settings(s, level).Write.Entries) || p.Sandbox.LacksListed())
}

// tellOfFallback says, once for each session, that it asks for more than this machine can give.
func (v *Supervisor) tellOfFallback(s store.Session, ceiling model.Mode) error {
	wanted, hides := v.sessions.WantsSandbox(s.Under(ceiling)), v.sessions.Agents().HidesSecrets(s.Agent)
	if s.ToldOfFallback || !wanted && !hides || v.sessions.Machine().Best == model.ConfinedFully {
		return nil
	}
	machine, effect := v.sessions.Machine(), "Nothing is confined"
	switch {
	case !wanted:
		effect = "Secrets are not hidden, and " + s.Agent + " can read them without asking"
	case machine.Best == model.ConfinedWrites:
		effect = "Only writes are confined, and secrets and the network are open"
	}
	if v.sessions.Mode(s.Under(ceiling)) == model.ApproveSandboxed {
		effect += ", so approve-sandboxed acts as approve-edits: commands ask"
	}
	v.out.Warnf("%s. %s. `acpbot doctor` gives the fix", machine.Why.Message, effect)
	return v.sessions.Update(v.name, func(s *store.Session) { s.ToldOfFallback = true })
}
