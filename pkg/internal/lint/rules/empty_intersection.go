package rules

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

var emptyIntersection = &Rule{
	Name: "empty-intersection",
	Doc: Doc{
		Summary: "An `&` term removes every host of another term.",
		Why: "`&` applies to the whole pattern, wherever it is written: `web:db:&eu` is the hosts of web or db that are also in eu. " +
			"If web has none there, the play skips all of it without a warning. It is certain for the run if the play gets no host.",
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
		Limits: "Only groups of the inventory that have hosts are judged, and only in patterns without a template. Unless you name the run, " +
			"it must hold for every inventory that the playbook is paired with.",
	},
	run: func(p *pass) {
		for _, run := range p.Runs {
			for i, play := range run.Plays {
				for j, term := range play.Terms {
					by := p.removesTerm(play, term)
					if by == nil || !p.HoldsWhereverRun(run, func(other *flow.Run) bool { return isRemovedIn(other, i, j) }) {
						continue
					}
					hosts, _ := hostList(run, term.Hosts.Sure)
					f := aboutRun(run, ifIdle(play))
					f.Span, f.Name, f.Message = term.Span, term.Name, fmt.Sprintf("%q removes every host of %q", by.Text, term.Name)
					f.Details = lines("an intersection applies to the whole pattern, so the play skips %s", hosts)
					p.report(f)
				}
			}
		}
	},
}

// isRemovedIn tells whether a play of a run gets no host through one of its terms. Both are given by their index.
func isRemovedIn(run *flow.Run, play, term int) bool {
	return play >= len(run.Plays) || term >= len(run.Plays[play].Terms) || !run.Plays[play].Terms[term].Hosts.Dormant.Overlaps(run.Plays[play].Hosts.Dormant)
}

// removesTerm returns the intersection that leaves nothing of a term, or nil.
func (p *pass) removesTerm(play *flow.Play, term flow.Term) *flow.Term {
	inv := play.Run().Inventory
	if term.Op != pattern.Union || !inv.IsComplete() || len(play.Play.Hosts.Texts) > 0 {
		return nil
	}
	i := slices.IndexFunc(play.Terms, func(other flow.Term) bool {
		return other.Op == pattern.Intersect && len(inv.HostsOf(other.Name)) > 0 && !other.Hosts.Dormant.Overlaps(term.Hosts.Dormant)
	})
	s := p.Scope(inv)
	if i < 0 || term.Hosts.Sure.Empty() || s.IsMisspelt(term.Name) || s.IsMisspelt(play.Terms[i].Name) {
		return nil
	}
	return &play.Terms[i]
}
