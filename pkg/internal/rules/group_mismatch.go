package rules

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/pattern"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
	"github.com/invcheck/invcheck/pkg/internal/respell"
)

var groupMismatch = &Rule{
	Name: "group-mismatch",
	Doc: Doc{
		Summary: "Code names a group that the inventory lacks, and the inventory has a look-alike.",
		Why: "Ansible takes the wrong name for an empty group: it skips the play, or the test is false, and the run exits 0. " +
			"A look-alike differs in case or separators, or by a known rename. In an inventory with no script or plugin, a " +
			"plural or one edit counts too, if the name is defined nowhere else or no code uses the look-alike. The finding " +
			"stands on the side that is alone with its spelling, and gives the consequence by following the run again with " +
			"the name corrected. It is an error, also behind a guard or `!`, and when the playbooks translate the name only in " +
			"part. A misspelt group with no hosts is a warning.",
		Wrong: `-- inventory/hosts.ini --
[web_servers]
web1
-- site.yml --
- hosts: web-servers
`,
		Right: `-- inventory/hosts.ini --
[web_servers]
web1
-- site.yml --
- hosts: web_servers
`,
		Limits: "A pattern or condition that names both spellings is taken as deliberate. So are two spellings that each " +
			"have an inventory and playbooks of their own. Names that differ in digits alone, in a letter that counts off a series (`zone_a`, `zone_b`), or by two edits, are not compared.",
		Fix: "Corrects every place of the cause, `group_vars` included. A plural or a typo needs `--unsafe-fixes`.",
	},
	run: func(p *pass) {
		inCode := map[string]*codeMismatch{}
		var names []string
		for _, c := range p.clusters {
			for _, m := range c.mismatches {
				if m.trial == nil && inCode[m.used] == nil {
					inCode[m.used], names = &codeMismatch{mismatch: *m, first: c}, append(names, m.used)
				}
				switch {
				case m.trial == nil:
					inCode[m.used].add(c, m)
				case c.isHarmlessOldName(m):
				case c.isStrayTemplate():
					p.reportName(c.inventoryMismatch(m))
				default:
					p.report(c.inventoryMismatch(m))
				}
			}
		}
		for _, name := range names {
			p.report(inCode[name].finding())
		}
	},
}

// inventoryMismatch returns the finding for a group that the inventory spells wrongly.
func (c *cluster) inventoryMismatch(m *mismatch) diag.Finding {
	old := m.alike.Name
	f := c.renameFinding(old, m.used, isCertain(m.alike))
	f.Severity, f.Message = diag.Error, fmt.Sprintf("group %q should be %q", old, m.used)
	var affected []diag.Related
	if changes := m.trial.changes; len(changes) > 0 {
		f.Details, affected = changes[0].consequence(c.pass), changes[0].places()
	} else {
		f.Details = lines("the code names %s at %s, and none of them sees this group", m.used, diag.Count(len(m.uses), "place"))
	}
	if c.isOldName(m.used, old) {
		f.Details = append(f.Details, "these playbooks are from before the group got that name")
	}
	if c.isIdle(m) {
		f.Severity = diag.Warning
	}
	f.Related = slices.Concat(affected, placesOf(m.uses), f.Related)
	return f
}

// isIdle tells whether a misspelt group does no harm yet, as it has no hosts.
func (c *cluster) isIdle(m *mismatch) bool {
	return len(m.trial.changes) == 0 && c.isComplete() && len(c.hostsOf(m.alike.Name)) == 0
}

// renameFinding returns the part of a finding that says: call this group of the inventory by another name.
func (c *cluster) renameFinding(old, name string, safe bool) diag.Finding {
	g := c.Group(old)
	f := diag.Finding{Span: g.Place(), Name: old, Suggestion: name, Inventories: c.alone()}
	for _, mention := range g.Mentions {
		f.Related = append(f.Related, diag.Related{Span: mention.Span})
	}
	f.Take(respell.InInventory(c.pass.Project, c.Inventory, old, name), safe)
	return f
}

// codeMismatch is a name that the code spells wrongly, gathered over all inventories.
type codeMismatch struct {
	mismatch
	first       *cluster
	inventories []string
	// isAmbiguous is set when the inventories offer different look-alikes.
	isAmbiguous bool
}

func (g *codeMismatch) add(c *cluster, m *mismatch) {
	g.inventories, g.isAmbiguous = append(g.inventories, c.Name), g.isAmbiguous || m.alike != g.alike
	for _, use := range m.uses {
		if !slices.Contains(g.uses, use) {
			g.uses = append(slices.Clip(g.uses), use)
		}
	}
}

func (g *codeMismatch) finding() diag.Finding {
	c, right := g.first, g.alike.Name
	f := diag.Finding{
		Severity: diag.Error, Span: g.uses[0].Span, Name: g.used, Suggestion: right, Inventories: g.inventories,
		Message: fmt.Sprintf("group %q should be %q", g.used, right), Details: []string{effectOf(g.uses[0], right)},
		Related: placesOf(g.uses),
	}
	if declared := c.Group(right); declared != nil {
		f.Related = append(f.Related, diag.Related{Span: declared.Place(), Message: fmt.Sprintf("where %s is declared", right)})
	}
	f.Take(respell.InCode(g.uses, right), isCertain(g.alike) && !g.isAmbiguous && !c.pass.Elsewhere().Defines(g.used))
	return f
}

// effectOf says what Ansible does at a use of a name that is not there. missed is what was meant.
func effectOf(use *playbook.Use, missed string) string {
	switch {
	case use.Default && use.Kind == playbook.Term:
		return fmt.Sprintf("whenever this default applies, the pattern misses %s", missed)
	case use.Kind == playbook.Term && use.Term.Op == pattern.Exclude:
		return fmt.Sprintf("this excludes nothing, so the play also runs on %s", missed)
	case use.Kind == playbook.Term:
		return fmt.Sprintf("Ansible warns, skips %s, and exits 0", missed)
	case use.Kind == playbook.Fallback:
		return fmt.Sprintf("the lookup always falls back, and never sees %s", missed)
	case use.Kind == playbook.Delegate:
		return "Ansible takes the name for an address, and tries to connect to it"
	case use.Kind == playbook.Lookup || use.Kind == playbook.HostLookup:
		return "a task that evaluates this lookup fails on an undefined variable"
	}
	return fmt.Sprintf("the test never holds, not even for %s", missed)
}
