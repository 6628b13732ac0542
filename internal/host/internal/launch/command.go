package launch

import (
	"context"
	"errors"

	"acpbot/internal/acp"
	"acpbot/internal/acp/profile"
	"acpbot/internal/host/internal/permission/policy"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
	"acpbot/internal/sys/proc"
)

// RunCommand runs a line of the user's beside the agent, confined as that is. It returns the last bytes of its output.
func (v *Supervisor) RunCommand(
	ctx context.Context, line string, rules *policy.Policy, lastBytes int, progress func(string),
) (string, proc.Exit, error) {
	p := v.current.Load()
	if p == nil {
		return "", proc.Exit{}, errors.New("the agent has ended, so the command was not run")
	}
	if p.Sandbox != nil {
		if err := p.Sandbox.Admit(model.Action{Kind: model.KindExecute, Command: line}, rules); err != nil {
			return "", proc.Exit{}, err
		}
	}
	return p.Launch().Run(ctx, line, lastBytes, progress)
}

// WithoutAgent gives use what it needs to run commands in the session, confined as its agent would be.
func (v *Supervisor) WithoutAgent(ctx context.Context, ceiling model.Mode, use func(acp.Launch) error) error {
	s, err := v.sessions.Find(v.name)
	if err != nil {
		return err
	}
	if err := v.tellOfFallback(s, ceiling); err != nil {
		return err
	}

	launch := v.launcher.ForCommands(s)
	p := &process{withdrawServers: func() {}, Confined: Confined{Level: v.confinementFor(s, ceiling)}}
	defer p.end(0)
	if err := v.confine(ctx, s, &launch, p); err != nil {
		return err
	}
	v.starting.Store(p)
	defer v.starting.Store(nil)
	return use(launch)
}

// ForCommands is what runs commands in a session's directory and environment, unconfined.
func (l *Launcher) ForCommands(s store.Session) acp.Launch {
	env, _ := l.Sessions.Envs.Of(s.Name)
	env = l.catalog().Environment("", env)
	return acp.Launch{Profile: profile.Named(""), Dir: s.Cwd, Spec: proc.Spec{Env: env}, TerminalEnv: env, Launcher: l.Unconfined(s.Name)}
}
