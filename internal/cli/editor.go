package cli

import (
	"os"

	"github.com/spf13/cobra"

	"acpbot/internal/acp/editor"
	"acpbot/internal/cli/cmdutil"
	"acpbot/internal/model"
)

func editorCommand(f *cmdutil.Factory) *cobra.Command {
	var spec model.SessionSpec
	cmd := &cobra.Command{
		Use: "acp", Short: "Be an ACP agent on stdio, for an editor such as Zed or Neovim",
		Long: `Name this command as an agent in your editor's settings. Each conversation there
is then an ordinary session, with the same policy, sandbox, audit and undo.
Its cards wait in the editor, the TUI and Telegram at once, and its work goes on
if the editor closes. The flags apply to new sessions.`,
		Example: "  acpbot acp --agent codex --permissions approve-sandboxed",
		RunE: func(cmd *cobra.Command, _ []string) error {
			fleet, err := f.Client(cmdutil.ValidConfig, "editor")
			if err != nil {
				return err
			}
			if cmdutil.IsTerminal(f.In) {
				f.Note("This command is for an editor to start, and now waits for ACP on stdin. Ctrl-C ends it.")
			}
			spec.Env = os.Environ()
			editor.Serve(cmd.Context(), editor.Options{Fleet: fleet, NewSession: spec, In: f.In, Out: f.Out})
			return nil
		},
	}

	cmd.Flags().StringVarP(&spec.Agent, "agent", "a", "", "the agent's `name` (default: default_agent in the config, else claude)")
	cmdutil.ModeFlag(cmd, &spec.Permissions)
	cmd.Flags().BoolVar(&spec.Sandbox, "sandbox", false, cmdutil.SandboxUsage)
	return cmd
}
