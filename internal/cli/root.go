// Package cli is acpbot's command line. A command parses its arguments, calls the host and prints; it decides nothing.
// Each noun has a package below this one, and cmdutil holds what they share.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"acpbot/internal/cli/agent"
	"acpbot/internal/cli/approvals"
	"acpbot/internal/cli/bridge"
	"acpbot/internal/cli/cmdutil"
	"acpbot/internal/cli/disk"
	"acpbot/internal/cli/doctor"
	"acpbot/internal/cli/host"
	"acpbot/internal/cli/input"
	"acpbot/internal/cli/mcp"
	"acpbot/internal/cli/permissions"
	"acpbot/internal/cli/repo"
	"acpbot/internal/cli/run"
	"acpbot/internal/cli/schedule"
	"acpbot/internal/cli/service"
	"acpbot/internal/cli/session"
	"acpbot/internal/cli/setup"
	"acpbot/internal/cli/usage"
	"acpbot/internal/cli/workflow"
	"acpbot/internal/config"
	"acpbot/internal/model"
)

// exitCodes maps an error's code to the exit status; any other error is 1.
var exitCodes = map[model.Code]int{
	model.CodeUsage: 2, model.CodeConfirm: 2, model.CodeTimeout: 3,
	model.CodeNotFound: 4, model.CodeDenied: 5, model.CodeInterrupted: 130,
}

// Main runs the command that the process was started with, and returns its exit status.
func Main() int {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		select {
		case <-signals:
			cancel(model.Errorf(model.CodeInterrupted, "interrupted"))
		case <-ctx.Done():
		}
		signal.Stop(signals) // a second one ends the process at once
	}()

	f := cmdutil.NewFactory()
	root := newRoot(f)
	var accepted bool // an error before the command line is accepted is one of usage
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		err := cmp.Or(cmd.ValidateFlagGroups(), input.CheckEncoding(cmd, args))
		accepted = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}

	failure := model.AsError(err)
	if _, ours := errors.AsType[*model.Error](err); !ours && !accepted {
		failure.Code, failure.Hint = model.CodeUsage, fmt.Sprintf("see `%s --help`", cmd.CommandPath())
	}
	f.PrintError(failure)
	return max(1, exitCodes[failure.Code])
}

// Commands returns the tree of commands, for generating documentation.
func Commands() *cobra.Command { return newRoot(cmdutil.NewFactory()) }

func newRoot(f *cmdutil.Factory) *cobra.Command {
	f.AfterUpgrade = func(found cmdutil.Installation) string { return service.For(found).AfterUpgrade() }
	root := &cobra.Command{
		Use: "acpbot", Short: "Run coding agents behind one approval engine", Version: model.Version(),
		Long: `acpbot runs coding agents that speak the Agent Client Protocol, and makes them
ask before they change anything. What you approve is what runs.

Exit status: 0 done, 1 error, 2 usage, 3 timeout, 4 not found,
5 the turn ended with an action denied, 130 interrupted.`,
		Example: `  acpbot demo
  acpbot run --agent claude "fix the failing test"
  acpbot approvals list`,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !canShowTUI(f) {
				return cmd.Help()
			}
			return runTUI(cmd.Context(), f, "")
		},
	}
	flags := root.PersistentFlags()
	flags.StringVar(&f.ConfigFile, "config", "", "config `file` (default $XDG_CONFIG_HOME/acpbot/config.toml)")
	flags.BoolVar(&f.JSON, "json", false, "print JSON: an array for a list, an object for one thing, one object a line for a stream")

	addGroup(root, "Work with agents:",
		tuiCommand(f), editorCommand(f), run.Command(f), session.Command(f), schedule.Command(f), workflow.Command(f), run.DemoCommand(f), eventsCommand(f))
	addGroup(root, "Approve and review:", append(approvals.Commands(f), permissions.Command(f), usage.Command(f))...)
	addGroup(root, setUpGroup, setup.Command(f), doctor.Command(f), disk.GCCommand(f), agent.Command(f), repo.Command(f), mcp.Command(f),
		host.Command(f), bridge.Command(f), bridge.PairCommand(f), service.Command(f), versionCommand(f))
	root.AddCommand(append(host.HelperCommands(f), bridge.WorkerCommand(f))...)

	applyConventions(root, map[string]cobra.CompletionFunc{
		"session":    session.Complete(f),
		"agent":      cmdutil.FromConfig(f, (*config.Config).AgentNames),
		"from-agent": cmdutil.FromConfig(f, (*config.Config).AgentNames),
		"host":       cmdutil.FromConfig(f, (*config.Config).HostNames),
		"repo":       repo.Complete(f),
		"cwd":        cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	})
	addStandardCommands(root)
	return root
}

const setUpGroup = "Set up:"

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}

// applyConventions gives every command under parent what they all have in common: unless it says otherwise, it takes
// the arguments that its usage line shows; only the first is completed; and a flag completes by its name.
func applyConventions(parent *cobra.Command, flags map[string]cobra.CompletionFunc) {
	for _, cmd := range parent.Commands() {
		if cmd.Args == nil {
			most := strings.Count(cmd.Use, " ")
			cmd.Args = cmdutil.Takes(most-strings.Count(cmd.Use, "["), most)
		}
		if first := cmd.ValidArgsFunction; first != nil {
			cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
				if len(args) > 0 {
					return nil, cobra.ShellCompDirectiveNoFileComp
				}
				return first(cmd, args, typed)
			}
		}
		for name, complete := range flags {
			if cmd.Flags().Lookup(name) != nil {
				cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete))
			}
		}
		applyConventions(cmd, flags)
	}
}

// addStandardCommands gives cobra's own commands examples like the rest.
func addStandardCommands(root *cobra.Command) {
	root.SetHelpCommandGroupID(setUpGroup)
	root.SetCompletionCommandGroupID(setUpGroup)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "help":
			command.Example = "  acpbot help run"
		case "completion":
			command.Example = "  source <(acpbot completion bash)"
			for _, shell := range command.Commands() {
				shell.Example = "  acpbot completion " + shell.Name()
			}
		}
	}
}

func versionCommand(f *cmdutil.Factory) *cobra.Command {
	type result struct {
		Version string `json:"version"`
	}
	return &cobra.Command{
		Use: "version", Short: "Print acpbot's version", Example: "  acpbot version --json",
		RunE: func(*cobra.Command, []string) error {
			return f.Printf(result{model.Version()}, "acpbot %s", model.Version())
		},
	}
}
