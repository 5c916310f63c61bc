package rules

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/flow"
)

var idlePlaybook = &Rule{
	Name: "idle-playbook",
	Doc: Doc{
		Summary: "No play of a playbook gets a host.",
		Why: "An empty group excuses one play, but a playbook with nothing else in it does nothing at all, and still exits 0. " +
			"This is a warning. In a survey it must hold for every inventory that the playbook is paired with, and it is a note " +
			"for one of several playbooks on an inventory that nothing names.",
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
		Limits: "Templated patterns are left alone. So is, unless you name it, one of several playbooks if it is for a group that the inventory does not " +
			"declare or that is listed under `optional_groups`.",
	},
	run: func(p *pass) {
		for _, c := range p.clusters {
			for _, run := range c.runs {
				if c.isIdleRun(run) && (run.Evidence == diag.Named || p.holdsForAll(run, func(other *flow.Run) bool { return !getsHosts(other) })) {
					p.reportName(c.idlePlaybook(run))
				}
			}
		}
	},
}

// holdsForAll tells whether something holds for run's playbook on every inventory that it is paired with.
func (p *pass) holdsForAll(run *flow.Run, holds func(*flow.Run) bool) bool {
	return !slices.ContainsFunc(p.runs, func(other *flow.Run) bool {
		return other.Program == run.Program && !other.Inventory.Sample && !holds(other)
	})
}

func getsHosts(run *flow.Run) bool {
	return slices.ContainsFunc(run.Plays, func(play *flow.Play) bool { return play.Hosts.Best() != flow.Never })
}

// isIdleRun tells whether a run gets no host, for no reason that is reported or that excuses it.
func (c *cluster) isIdleRun(run *flow.Run) bool {
	isFullyKnown := c.isComplete() && len(c.errors)+len(run.Program.Unchecked)+len(run.Program.Broken) == 0
	if !isFullyKnown || len(run.Plays) == 0 || getsHosts(run) {
		return false
	}
	for _, play := range run.Plays {
		if play.Err != nil || len(play.Terms) == 0 || len(play.Play.Hosts.Texts) > 0 || lacksBraces(play.Play) {
			return false
		}
		for _, term := range play.Terms {
			isExpected := run.Evidence < diag.Named && len(c.runs) > 1 && (term.Names == flow.Never || c.pass.Profile.IsOptional(term.Name))
			if !play.Play.IsBridge() && (c.isReported(run, play, term) || isExpected) {
				return false
			}
		}
	}
	return true
}

// isReported tells whether another rule says why a term gives no host.
func (c *cluster) isReported(run *flow.Run, play *flow.Play, term flow.Term) bool {
	isMiswritten := misreading(term.Term) != nil || c.removesTerm(play, term) != nil
	isMissing := isUnmatched(play, term) && c.excuse(run, play, term) == ""
	return c.explained[term.Name] || c.warnsOf(term.Name) || isMiswritten || isMissing
}

func (c *cluster) idlePlaybook(run *flow.Run) diag.Finding {
	first := run.Plays[max(slices.IndexFunc(run.Plays, func(play *flow.Play) bool { return !play.Play.IsBridge() }), 0)]
	f := diag.Finding{
		Severity: diag.Warning, Span: first.Play.Hosts.Span(), Name: first.Play.Pattern(), Inventories: c.alone(),
		Message: fmt.Sprintf("no play of %s gets a host", filepath.Base(run.Program.Path)),
		Details: lines("Ansible does nothing, and exits 0"),
	}
	if c.Assembled && c.Evidence < diag.Named && len(c.runs) > 1 {
		f.Severity = diag.Note
	}
	for _, play := range run.Plays {
		f.Related = append(f.Related, playPlace(play.Play))
		for _, term := range play.Terms {
			if g := c.Group(term.Name); g != nil && len(c.hostsOf(g.Name)) == 0 {
				f.Related = append(f.Related, diag.Related{Span: g.Place(), Message: fmt.Sprintf("where %s is declared with no host", g.Name)})
			}
		}
	}
	return f
}
