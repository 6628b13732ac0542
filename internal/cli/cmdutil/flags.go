package cmdutil

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"acpbot/internal/config"
	"acpbot/internal/model"
)

// ParsedFlag adds a flag that a function reads. Help shows kind as its type.
func ParsedFlag(cmd *cobra.Command, name, kind, usage string, parse func(string) error) {
	cmd.Flags().Func(name, usage, parse)
	flag := cmd.Flags().Lookup(name)
	flag.Value = typedValue{flag.Value, kind}
}

type typedValue struct {
	pflag.Value
	kind string
}

func (v typedValue) Type() string { return v.kind }

// DurationFlag takes what the config file takes, and a bare number as seconds.
func DurationFlag(cmd *cobra.Command, value *time.Duration, name, usage string) {
	ParsedFlag(cmd, name, "duration", usage, func(text string) (err error) {
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			text += "s"
		}
		*value, err = config.ParseDuration(text)
		return err
	})
}

// ChoiceFlag takes one of a few words, in any letter case.
func ChoiceFlag[T ~string](cmd *cobra.Command, value *T, name string, choices []string, usage string) {
	ParsedFlag(cmd, name, "string", usage, func(text string) error {
		choice, err := model.ParseChoice("value", text, choices)
		if err != nil {
			return hintOnly(err)
		}
		*value = T(choice)
		return nil
	})
	cmd.Flag(name).DefValue = string(*value)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

// hintOnly is for a flag's parser: pflag itself names the flag and the bad value.
func hintOnly(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(model.AsError(err).Hint)
}

// SessionFlag adds --session. Its help says what the command does with "the session with this name".
func SessionFlag(cmd *cobra.Command, name *string, usage string) {
	cmd.Flags().StringVarP(name, "session", "s", "", usage+" the session with this `name`")
}

// PlaceFlags adds --cwd, --repo and --session, of which one may say where a command applies.
func PlaceFlags(cmd *cobra.Command, spec *model.SessionSpec, sessionUsage string) {
	directoryFlags(cmd, spec)
	cmd.Flags().StringVarP(&spec.Name, "session", "s", "", sessionUsage)
	cmd.MarkFlagsMutuallyExclusive("session", "cwd", "repo")
}

// NewSessionFlags adds the flags that describe a session to be made.
func NewSessionFlags(cmd *cobra.Command, spec *model.SessionSpec) {
	cmd.Flags().StringVarP(&spec.Agent, "agent", "a", "", "the agent's `name` (default: default_agent in the config, else claude)")
	directoryFlags(cmd, spec)
	ModeFlag(cmd, &spec.Permissions)
	cmd.Flags().BoolVar(&spec.Worktree, "worktree", false, "work on a new branch, in a git worktree of the session's own")
	cmd.Flags().BoolVar(&spec.Sandbox, "sandbox", false, SandboxUsage)
}

// DirsFlag adds --add-dir.
func DirsFlag(cmd *cobra.Command, spec *model.SessionSpec) {
	ParsedFlag(cmd, "add-dir", "directory", "also work in this `directory`; may be repeated, and replaces those of an earlier command", func(text string) error {
		dir, err := Absolute(text)
		spec.Dirs = append(spec.Dirs, dir)
		return err
	})
}

// BaseFlag adds --base.
func BaseFlag(cmd *cobra.Command, spec *model.SessionSpec) {
	cmd.Flags().StringVar(&spec.Base, "base", "", "begin the worktree at this branch, tag or commit (`ref`); implies --worktree")
}

func directoryFlags(cmd *cobra.Command, spec *model.SessionSpec) {
	cmd.Flags().StringVar(&spec.Cwd, "cwd", "", "use this `directory` instead of the current one")
	cmd.Flags().StringVar(&spec.Repo, "repo", "", "use the configured repo with this `name`")
	cmd.MarkFlagsMutuallyExclusive("cwd", "repo")
}

// Within ends ctx with a timeout error after limit, unless that is zero.
func Within(ctx context.Context, limit time.Duration, what string) (context.Context, context.CancelFunc) {
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit, model.Errorf(model.CodeTimeout, "%s within %s", what, limit))
}

// Absolute reads a path as the user typed it; an empty one stays empty.
func Absolute(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	return filepath.Abs(config.ExpandHome(path))
}

// PathFor reads a path that was typed for a session. Another machine's is left for that one to read.
func PathFor(session, path string) (string, error) {
	if _, host := model.SplitHost(session); host != "" && !strings.EqualFold(host, model.LocalHost) {
		return path, nil
	}
	return Absolute(path)
}

// FromHere completes a spec with the caller's directory and environment.
func FromHere(spec *model.SessionSpec) (err error) {
	spec.CallerDir, _ = os.Getwd() // it may be gone, which matters only if it is used
	spec.Env = os.Environ()
	spec.Cwd, err = PathFor(spec.Name, spec.Cwd)
	return err
}

// MaxCostFlag adds --max-cost.
func MaxCostFlag(cmd *cobra.Command, limit **float64) {
	usage := "pause the session once it has cost this `amount`, as its agent counts; none takes the limit away"
	ParsedFlag(cmd, "max-cost", "amount", usage, func(text string) error {
		amount, err := model.ParseCost(text)
		*limit = &amount
		return hintOnly(err)
	})
}
