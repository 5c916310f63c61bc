package cli

import (
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/lint/rules"
)

func (a *app) rulesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rules [NAME]",
		Short: "List the rules, or explain one",
		Example: `  invcheck rules
  invcheck rules group-mismatch`,
		Args:      argCount(0, 1, "one name at most"),
		ValidArgs: rules.Names(),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 1 {
				return a.explainRule(args[0])
			}
			table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
			for _, rule := range rules.All {
				fmt.Fprintf(table, "%s\t%s\n", rule.Name, rule.Doc.Summary)
			}
			return table.Flush()
		},
	}
}

func (a *app) explainRule(name string) error {
	if i := slices.Index(rules.Names(), name); i >= 0 {
		_, err := fmt.Fprintf(a.stdout, "%s\n\n%s", name, rules.All[i].Markdown())
		return err
	}
	if near, ok := similar.Closest(name, rules.Names()); ok {
		return fmt.Errorf("no rule is named %q; did you mean %q?", name, near)
	}
	return fmt.Errorf("no rule is named %q; invcheck rules lists them", name)
}
