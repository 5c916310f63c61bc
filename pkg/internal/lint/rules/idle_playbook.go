package rules

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
)

var idlePlaybook = &Rule{
	Name: "idle-playbook",
	Doc: Doc{
		Summary: "No play of a playbook gets a host.",
		Why: "One play for an empty group is normal, but a playbook with no other plays does nothing and still exits " +
			"0. Unless you name the run, this must be true for every inventory that the playbook is paired with.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1
[db]
# db1
-- site.yml --
- hosts: db
`,
		Right: `-- inventory/hosts.ini --
[web]
web1
[db]
db1
-- site.yml --
- hosts: db
`,
		Limits: "Templated patterns are not checked. A playbook that you do not name, other than a main one such as " +
			"`site.yml`, gets a note if its group is optional or in another inventory, or if nothing says that it is " +
			"run with this inventory. Any playbook that you do not name gets a note if a file that invcheck does " +
			"not interpret, such as Terraform, has the name of its empty group, or if the inventory is an example.",
	},
	run: func(p *pass) {
		getsNoHosts := func(run *flow.Run) bool { return !getsHosts(run) }
		for _, run := range p.Runs {
			if p.isIdleRun(run) && p.HoldsOnEveryInventory(run, getsNoHosts) {
				p.reportIdle(run)
			}
		}
	},
}

func getsHosts(run *flow.Run) bool {
	return slices.ContainsFunc(run.Plays, func(play *flow.Play) bool { return play.Hosts.Best() != flow.Never })
}

// isIdleRun reports whether a run is sure to get no hosts, although its first pattern is valid and has no typo.
func (p *pass) isIdleRun(run *flow.Run) bool {
	s := p.Scope(run.Inventory)
	isFullyKnown := s.IsComplete() && !s.HasFaults() && len(run.Program.Unchecked)+len(run.Program.Broken) == 0
	if !isFullyKnown || run.Limit != nil || len(run.Plays) == 0 || getsHosts(run) {
		return false
	}
	isUnclear := func(play *flow.Play) bool {
		return play.Err != nil || len(play.Terms) == 0 || len(play.Play.Hosts.Texts) > 0
	}
	first := firstRealPlay(run)
	hasMistake := func(term flow.Term) bool {
		return isMisread(term) || p.removesTerm(first, term) != nil || s.IsMisspelt(term.Name)
	}
	return !slices.ContainsFunc(run.Plays, isUnclear) && !names.LacksBraces(first.Play) &&
		!slices.ContainsFunc(first.Terms, hasMistake)
}

// firstRealPlay returns the first play that is not a compatibility play.
func firstRealPlay(run *flow.Run) *flow.Play {
	isReal := func(play *flow.Play) bool { return !play.Play.IsCompatibilityPlay() }
	return run.Plays[max(slices.IndexFunc(run.Plays, isReal), 0)]
}

func (p *pass) reportIdle(run *flow.Run) {
	s := p.Scope(run.Inventory)
	first := firstRealPlay(run)
	f := aboutRun(run, diag.Likely)
	f.Span = first.Play.Hosts.Span()
	f.Name = first.Play.Pattern()
	f.Doubt = p.IdleDoubt(run)
	f.Message = fmt.Sprintf("no play of %s gets a host", filepath.Base(run.Program.Path))
	f.Details = lines("Ansible does nothing, and exits 0")
	for _, play := range run.Plays {
		f.Related = append(f.Related, playPlace(play.Play))
		for _, term := range play.Terms {
			if g := s.Group(term.Name); g != nil && len(s.HostsOf(g.Name)) == 0 {
				message := fmt.Sprintf("where %s is declared with no host", g.Name)
				f.Related = append(f.Related, diag.Related{Span: g.Place(), Message: message})
			}
		}
	}
	p.reportMissing(first.Terms[0].Name, weightUnused, f)
}
