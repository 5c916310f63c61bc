package plan

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// AssumedDefaults returns the variables that nothing sets and for which the play's pattern uses a default().
// A run that gives one of them with -e may have other hosts.
func AssumedDefaults(p *flow.Play) (names []string) {
	if p.Play.Hosts == nil {
		return nil
	}
	for _, text := range p.Play.Hosts.Texts {
		if text.Template == nil {
			continue
		}
		jinja.Walk(text.Template, func(n jinja.Node) bool {
			filter, isFilter := n.(*jinja.Filter)
			if !isFilter || filter.Name != "default" && filter.Name != "d" {
				return true
			}
			v, isName := filter.X.(*jinja.Name)
			if isName && !isSetForPattern(p, v.Name) && !slices.Contains(names, v.Name) {
				names = append(names, v.Name)
			}
			return true
		})
	}
	return names
}

// isSetForPattern ignores the variables of hosts and groups, which a pattern cannot read.
func isSetForPattern(p *flow.Play, name string) bool {
	return slices.ContainsFunc(p.Variables(flow.Anyone).Definitions(name), func(d flow.Definition) bool {
		return !slices.Contains([]flow.Origin{flow.OfGroup, flow.OfHost, flow.AddHost, flow.SetFact}, d.Origin)
	})
}

// Assuming returns the words that follow a statement about a play with these AssumedDefaults, or "" for none.
func Assuming(defaults []string) string {
	if len(defaults) == 0 {
		return ""
	}
	return ", assuming the " + diag.Agree(len(defaults), "default", "defaults") + " of " + diag.List(defaults)
}
