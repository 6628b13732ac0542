package agent

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"acpbot/internal/acp/project"
	"acpbot/internal/acp/registry"
	"acpbot/internal/cli/cmdutil"
	"acpbot/internal/cli/input"
	"acpbot/internal/config"
	"acpbot/internal/model"
	"acpbot/internal/sys/shellwords"
	"acpbot/internal/view"
)

type addOptions struct {
	*cmdutil.Factory
	registry, name string
	yes            bool
}

// added is an agent that has been installed.
type added struct {
	registry.Plan
	Name    string   `json:"name"`
	Command []string `json:"command"`
	Tested  bool     `json:"tested"`
}

func addCommand(f *cmdutil.Factory) *cobra.Command {
	o := addOptions{Factory: f}
	cmd := &cobra.Command{
		Use: "add ID", Short: "Install an agent from the ACP registry, and name it in the config file",
		Long: `Show what would be installed, and ask. The agent stays at that version, in a
folder of acpbot's. It is untested: it chooses for itself when to ask.`,
		Example: "  acpbot agent add goose\n  acpbot agent add goose --name goose2 --yes", ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args[0]) },
	}
	registryFlag(cmd, &o.registry)
	cmd.Flags().StringVar(&o.name, "name", "", "the agent's `name` in acpbot (default: its id)")
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "install without asking")
	return cmd
}

func (o *addOptions) run(ctx context.Context, id string) error {
	found, err := o.Locate()
	if err := cmp.Or(err, found.ConfigErr); err != nil {
		return err
	}
	plan, err := o.plan(ctx, id)
	if err != nil {
		return err
	}
	agent := added{Plan: plan, Name: cmp.Or(strings.TrimSpace(o.name), plan.ID)}
	if err := found.Config.CheckNewAgent(agent.Name); err != nil {
		return err
	}

	here, _ := os.Getwd()
	installer := registry.Installer{
		Dir:    filepath.Join(found.Paths.Beside("launch"), "registry", plan.Folder()),
		Env:    project.WithoutRepoPath(project.WithoutRelativePath(config.WithoutSecrets(os.Environ())), here),
		Output: o.Err,
	}
	o.show(plan, installer.Dir)
	if !o.yes {
		unconfirmed := model.Errorf(model.CodeConfirm, "this would install %s, which runs with all your access", plan.ID).
			Fix("add --yes to go ahead")
		if err := input.Confirm(ctx, o.Factory, unconfirmed, "Install it?"); err != nil {
			return err
		}
	}

	err = installer.Install(ctx, plan, func(command []string) error {
		agent.Command = command
		return config.AddAgent(found.Paths.Config, agent.Name, command, plan.Env)
	})
	if err != nil {
		return err
	}
	return o.Printf(agent, "added %s %s, untested; to see what it asks for, run: acpbot agent check %[1]s", agent.Name, plan.Version)
}

func (o *addOptions) plan(ctx context.Context, id string) (none registry.Plan, err error) {
	index, err := registry.Fetch(ctx, o.registry)
	if err != nil {
		return none, err
	}
	entry, err := index.Find(id)
	if err != nil {
		return none, err
	}
	if name := entry.BuiltIn(); name != "" { // a second copy would lack the profile that makes it ask
		return none, model.Errorf(model.CodeConflict, "%s is built in, as %s", entry.ID, name).
			Fix("there is nothing to add: run `acpbot run --agent %s`", name)
	}
	return entry.Plan()
}

func (o *addOptions) show(plan registry.Plan, dir string) {
	line := func(label, text string) { o.Note("  %-9s %s", label, view.Line(text)) }
	o.Note("%s", view.Line(plan.ID+" "+plan.Version))

	if plan.Source == registry.Binary {
		line("download", plan.From)
		line("sha256", cmp.Or(plan.SHA256, "the registry gives none, so the download cannot be verified"))
	} else {
		line("package", plan.From+", with "+string(plan.Source)+", which may run its install scripts")
	}
	line("into", config.ShortenHome(dir))
	if len(plan.Args) > 0 {
		line("arguments", shellwords.Join(plan.Args))
	}
	for _, name := range slices.Sorted(maps.Keys(plan.Env)) {
		line("variable", name+"="+plan.Env[name])
	}
	line("untested", "acpbot has no profile that makes it ask")
}
