package rules

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/flow"
	"github.com/invcheck/invcheck/pkg/internal/pattern"
)

var emptyIntersection = &Rule{
	Name: "empty-intersection",
	Doc: Doc{
		Summary: "An `&` term removes every host of another term.",
		Why: "`&` applies to the whole pattern, wherever it is written: `web:db:&eu` is the hosts of web or db that are also in " +
			"eu. If web has none there, the play skips all of it without a warning. It is an error if the play gets no host " +
			"in a run that you named, and otherwise a warning.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1
[db]
db1
db2
[eu]
db1
-- site.yml --
- hosts: web:db:&eu
`,
		Right: `-- inventory/hosts.ini --
[web]
web1
[db]
db1
db2
[eu]
db1
-- site.yml --
- hosts: web
- hosts: db:&eu
`,
		Limits: "Only groups of the inventory that have hosts are judged, and only in patterns without a template. In a survey " +
			"it must hold for every inventory that the playbook is paired with.",
	},
	run: func(p *pass) {
		for _, c := range p.clusters {
			for _, run := range c.runs {
				for i, play := range run.Plays {
					for j, term := range play.Terms {
						by := c.removesTerm(play, term)
						isRemoved := func(other *flow.Run) bool { return isRemovedIn(other, i, j) }
						if by != nil && (run.Evidence == diag.Named || p.holdsForAll(run, isRemoved)) {
							p.report(c.emptyIntersection(run, play, term, by))
						}
					}
				}
			}
		}
	},
}

func isRemovedIn(run *flow.Run, play, term int) bool {
	return play >= len(run.Plays) || !run.Plays[play].Terms[term].Hosts.Dormant.Overlaps(run.Plays[play].Hosts.Dormant)
}

// removesTerm returns the intersection that leaves nothing of a term, or nil.
func (c *cluster) removesTerm(play *flow.Play, term flow.Term) *flow.Term {
	if term.Op != pattern.Union || term.Hosts.Sure.Empty() {
		return nil
	}
	i := slices.IndexFunc(play.Terms, func(other flow.Term) bool {
		return other.Op == pattern.Intersect && len(c.hostsOf(other.Name)) > 0 && !other.Hosts.Dormant.Overlaps(term.Hosts.Dormant)
	})
	isFullyKnown := c.isComplete() && len(play.Play.Hosts.Texts) == 0
	if i < 0 || !isFullyKnown || c.explained[term.Name] || c.explained[play.Terms[i].Name] {
		return nil
	}
	return &play.Terms[i]
}

func (c *cluster) emptyIntersection(run *flow.Run, play *flow.Play, term flow.Term, by *flow.Term) diag.Finding {
	hosts, _ := hostList(run, slices.Collect(term.Hosts.Sure.All()))
	f := diag.Finding{
		Severity: diag.Warning, Span: term.Span, Name: term.Name, Inventories: c.alone(),
		Message: fmt.Sprintf("%q removes every host of %q", by.Text, term.Name),
		Details: lines("an intersection applies to the whole pattern, so the play skips %s", hosts),
	}
	if run.Evidence == diag.Named && play.Hosts.Best() == flow.Never {
		f.Severity = diag.Error
	}
	return f
}
