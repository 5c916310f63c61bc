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
		Why: "`&` applies to the whole pattern, wherever it is written: `web:db:&eu` means the hosts of web or db " +
			"that are also in eu. If no web host is in eu, the play silently skips them all. It is a warning, or an " +
			"error if you name the run and the play gets no hosts.",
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
		Limits: "Only inventory groups that have hosts are checked, and only in patterns without a template. Unless " +
			"you name the run, the problem must occur with every inventory that the playbook is paired with.",
	},
	run: func(p *pass) {
		for _, run := range p.Runs {
			for i, play := range run.Plays {
				for j, term := range play.Terms {
					by := p.removesTerm(play, term)
					isRemoved := func(other *flow.Run) bool { return isRemovedIn(other, i, j) }
					if by == nil || !p.HoldsOnEveryInventory(run, isRemoved) {
						continue
					}
					hosts, _ := hostList(run, term.Hosts.Sure)
					f := aboutRun(run, patternCertainty(play))
					f.Span = term.Span
					f.Name = term.Name
					f.Message = fmt.Sprintf("%q removes every host of %q", by.Text, term.Name)
					f.Details = lines("an intersection applies to the whole pattern, so the play skips %s", hosts)
					p.report(f)
				}
			}
		}
	},
}

// isRemovedIn reports whether a play gets no hosts from one of its terms. play and term are indexes.
func isRemovedIn(run *flow.Run, play, term int) bool {
	if play >= len(run.Plays) || term >= len(run.Plays[play].Terms) {
		return true
	}
	return !run.Plays[play].Terms[term].Hosts.Dormant.Overlaps(run.Plays[play].Hosts.Dormant)
}

// removesTerm returns the intersection that removes every host of a term, or nil.
func (p *pass) removesTerm(play *flow.Play, term flow.Term) *flow.Term {
	inv := play.Run().Inventory
	if term.Op != pattern.Union || !inv.IsComplete() || len(play.Play.Hosts.Texts) > 0 {
		return nil
	}
	i := slices.IndexFunc(play.Terms, func(other flow.Term) bool {
		return other.Op == pattern.Intersect && len(inv.HostsOf(other.Name)) > 0 &&
			!other.Hosts.Dormant.Overlaps(term.Hosts.Dormant)
	})
	s := p.Scope(inv)
	if i < 0 || term.Hosts.Sure.Empty() || s.IsMisspelt(term.Name) || s.IsMisspelt(play.Terms[i].Name) {
		return nil
	}
	return &play.Terms[i]
}
