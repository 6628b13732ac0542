package permissions

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"acpbot/internal/api"
	"acpbot/internal/cli/cmdutil"
	"acpbot/internal/model"
)

func rulesCommand(f *cmdutil.Factory) *cobra.Command {
	list := &cobra.Command{
		Use: "list", Aliases: []string{"ls"}, Short: "List the remembered rules", Example: "  acpbot permissions rules list",
		RunE: f.Run(cmdutil.AnyHost, ruleTable.Of(fetchRules)),
	}
	remove := &cobra.Command{
		Use: "rm ID", Short: "Forget a rule", Example: "  acpbot permissions rules rm k3m9xa",
		RunE:              f.Run(cmdutil.AnyHost, runRemove),
		ValidArgsFunction: cmdutil.FromHost(f, fetchRules, func(r model.Rule) (string, string) { return r.ID, r.Covers() }),
	}
	return cmdutil.Group("rules", "Manage remembered rules", "  acpbot permissions rules list", list, addCommand(f), remove,
		importCommand(f), suggestCommand(f))
}

func fetchRules(ctx context.Context, c cmdutil.Call) (model.List[model.Rule], error) {
	return c.Fleet.Permissions().Rules(ctx)
}

var ruleTable = cmdutil.Table[model.Rule]{
	Header: "ID ALLOWS IN BY", Empty: "Nothing is remembered.",
	Row: func(r model.Rule) []string { return []string{r.ID, r.Covers(), ruleReach(r), string(r.By)} },
}

func ruleReach(rule model.Rule) string {
	if rule.Turn != 0 {
		return "this turn of session " + rule.Session
	}
	if rule.Session != "" {
		return "session " + rule.Session
	}
	return rule.Repo
}

type addOptions struct {
	api.RuleRequest
	what actionFlags
}

func addCommand(f *cmdutil.Factory) *cobra.Command {
	var o addOptions
	cmd := &cobra.Command{
		Use:     "add PREFIX | --read DIR | --write DIR | --connect HOST | --tool NAME",
		Short:   "Allow something without asking, in this repo or in one session",
		Example: "  acpbot permissions rules add \"go test\"\n  acpbot permissions rules add --write docs --session fix",
		Args:    cobra.ArbitraryArgs, RunE: f.Run(cmdutil.AnyHost, o.run),
	}
	o.what.addTo(cmd)
	cmd.Flag("connect").Usage = "connections from the sandbox to a `HOST` or *.HOST, with or without :PORT"
	cmdutil.PlaceFlags(cmd, &o.Where, "only in the session with this `name`")
	cmd.Flags().BoolVar(&o.Rule.Exact, "exact", false, "allow the command only with no further words")
	return cmd
}

func (o *addOptions) run(ctx context.Context, c cmdutil.Call) (err error) {
	if len(c.Args) > 0 && o.what != (actionFlags{}) {
		return model.Errorf(model.CodeUsage, "unexpected argument %q", c.Args[0]).Fix("quote a prefix that has spaces")
	}
	o.what.exec += strings.Join(c.Args, " ")
	o.Rule.Kind, o.Rule.Pattern, err = o.what.parse()
	err = cmp.Or(err, cmdutil.FromHere(&o.Where))
	if err != nil {
		return err
	}

	rule, err := c.Fleet.Permissions().AddRule(ctx, o.RuleRequest)
	return printRule(c, "added", rule, err)
}

func runRemove(ctx context.Context, c cmdutil.Call) error {
	rule, err := c.Fleet.Permissions().RemoveRule(ctx, c.Args[0])
	return printRule(c, "removed", rule, err)
}

func printRule(c cmdutil.Call, done string, rule model.Rule, err error) error {
	if err != nil {
		return err
	}
	where := "in " + ruleReach(rule)
	if rule.Pattern == ruleReach(rule) {
		where = "for the sessions there"
	}
	return c.Printf(rule, "%s rule %s: %s, %s", done, rule.ID, rule.Covers(), where)
}
