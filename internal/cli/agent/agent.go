// Package agent has the commands that find, add, try and sign in to agents.
package agent

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/spf13/cobra"

	"acpbot/internal/api"
	"acpbot/internal/cli/cmdutil"
	"acpbot/internal/cli/input"
	"acpbot/internal/config"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

// Command is `acpbot agent`.
func Command(f *cmdutil.Factory) *cobra.Command {
	list := &cobra.Command{
		Use: "list", Aliases: []string{"ls"}, Short: "Show which agents are installed, and what each can still do unasked",
		Example: "  acpbot agent list\n  acpbot agent list --json | jq '.[] | select(.installed)'",
		RunE:    f.Run(cmdutil.ValidConfig, table.Of(fetch)),
	}
	return cmdutil.Group("agent", "See, add and try the agents that acpbot can run, and sign in to them",
		"  acpbot agent list\n  acpbot agent search",
		list, searchCommand(f), addCommand(f), checkCommand(f), loginCommand(f), logoutCommand(f))
}

func fetch(ctx context.Context, c cmdutil.Call) (model.List[model.AgentInfo], error) {
	dir, _ := os.Getwd()
	return c.Fleet.Agents().List(ctx, api.Caller{Dir: dir, Env: os.Environ()})
}

var table = cmdutil.Table[model.AgentInfo]{
	Header: "AGENT INSTALLED UNASKED",
	Row: func(agent model.AgentInfo) []string {
		installed := map[string]string{"path": "yes", "built-in": "built in", "npx": "no (fetched with npm)", "missing": "no"}
		if agent.Default {
			agent.Name += " (default)"
		}
		return []string{agent.Name, installed[agent.Source], agent.Unasked}
	},
}

type loginOptions struct{ method string }

func loginCommand(f *cmdutil.Factory) *cobra.Command {
	var o loginOptions
	cmd := &cobra.Command{
		Use: "login AGENT", Short: "Sign in to an agent, by one of the methods that it offers",
		Example: "  acpbot agent login gemini --method oauth-personal",
		RunE:    f.Run(cmdutil.ValidConfig, o.run), ValidArgsFunction: cmdutil.FromConfig(f, (*config.Config).AgentNames),
	}
	cmd.Flags().StringVar(&o.method, "method", "", "the method's `id`, name or number")
	return cmd
}

func (o *loginOptions) run(ctx context.Context, c cmdutil.Call) error {
	where := model.SessionSpec{Agent: c.Args[0]}
	if err := cmdutil.FromHere(&where); err != nil {
		return err
	}
	methods, err := c.Fleet.Agents().LoginMethods(ctx, where)
	if err != nil {
		return err
	}
	chosen, err := o.choose(ctx, c, methods)
	if err != nil {
		return err
	}

	if len(chosen.Command) > 0 {
		err = runInTerminal(ctx, c.Factory, chosen)
	} else {
		show := func(text string) { fmt.Fprint(c.Err, view.Prose(text)) }
		err = c.Fleet.Agents().Login(ctx, api.LoginRequest{Where: where, Method: chosen.Value}, show)
	}
	if err != nil {
		return err
	}
	return c.Printf(chosen.Option, "signed in to %s with %s", c.Args[0], chosen.Label)
}

func (o *loginOptions) choose(ctx context.Context, c cmdutil.Call, methods []model.LoginMethod) (none model.LoginMethod, err error) {
	if len(methods) == 0 {
		return none, model.Errorf(model.CodeAgent, "%s offers no login through ACP", c.Args[0]).
			Fix("use its own command, or put its API key in the environment")
	}

	field := model.Field{Key: "method", Prompt: "How to sign in", Type: model.FieldOne, Required: true}
	for _, method := range methods {
		field.Options = append(field.Options, method.Option)
	}
	if o.method == "" && len(methods) > 1 {
		fmt.Fprint(c.Err, c.ErrStyle.Field(field))
		if !cmdutil.IsTerminal(c.In) {
			return none, model.Errorf(model.CodeUsage, "%s offers several ways to sign in", c.Args[0]).
				Fix("choose one with --method")
		}
		o.method, err = input.Line(ctx, c.Factory, "Method: ")
		if err != nil {
			return none, err
		}
	}

	values, err := field.Accept([]string{cmp.Or(o.method, "1")})
	if err != nil {
		return none, err
	}
	return methods[slices.IndexFunc(methods, func(m model.LoginMethod) bool { return m.Value == values[0] })], nil
}

// runInTerminal runs a method that needs the user's own terminal.
func runInTerminal(ctx context.Context, f *cmdutil.Factory, method model.LoginMethod) error {
	login := exec.CommandContext(ctx, method.Command[0], method.Command[1:]...)
	login.Env = append(config.WithoutSecrets(os.Environ()), method.Env...)
	login.Stdin, login.Stdout, login.Stderr = f.In, f.Err, f.Err
	if err := login.Run(); err != nil {
		return model.Errorf(model.CodeAuth, "the agent's login did not succeed: %v", err)
	}
	return nil
}
