package agent

import (
	"strings"

	"github.com/spf13/cobra"

	"acpbot/internal/acp/registry"
	"acpbot/internal/cli/cmdutil"
	"acpbot/internal/model"
)

// listing is an agent of the registry.
type listing struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Version     string `json:"version"`
	Description string `json:"description"`
	// BuiltIn is acpbot's own name for it, if it has a tested profile.
	BuiltIn string `json:"built_in,omitempty"`
}

var listings = cmdutil.Table[listing]{
	Header: "ID VERSION STATUS DESCRIPTION", Empty: "The registry has no such agent; `acpbot agent search` lists them all.",
	Row: func(l listing) []string {
		status := "untested"
		if l.BuiltIn != "" {
			status = "built in as " + l.BuiltIn
		}
		return []string{model.Head(l.ID, 64), model.Head(l.Version, 32), status, model.Head(l.Description, 100)}
	},
}

func registryFlag(cmd *cobra.Command, address *string) {
	cmd.Flags().StringVar(address, "registry", "", "read the list of agents at this `address`, in place of the public one")
}

func searchCommand(f *cmdutil.Factory) *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use: "search [WORD...]", Short: "Find agents in the ACP registry", Args: cmdutil.Takes(0, -1),
		Example: "  acpbot agent search\n  acpbot agent search open source", ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, words []string) error {
			index, err := registry.Fetch(cmd.Context(), address)
			if err != nil {
				return err
			}
			var found model.List[listing]
			for _, entry := range index.Search(strings.Join(words, " ")) {
				found = append(found, listing{entry.ID, entry.Name, entry.Version, entry.Description, entry.BuiltIn()})
			}
			return listings.Print(f, found)
		},
	}
	registryFlag(cmd, &address)
	return cmd
}
