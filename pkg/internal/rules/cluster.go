package rules

import (
	"slices"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/flow"
	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/lists"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
	"github.com/invcheck/invcheck/pkg/internal/project"
	"github.com/invcheck/invcheck/pkg/internal/similar"
)

// cluster is one inventory, with its runs and what is wrong between the two.
type cluster struct {
	*project.Inventory
	pass *pass
	runs []*flow.Run
	// code is what the runs' playbooks and the inventory's own variables name.
	code *code
	// made are the groups and hosts that some run makes.
	made         map[string]bool
	madeGroups   []string
	madeLike     func() *similar.Index
	unusedByWord func() map[string][]*inventory.Group
	hostsLike    func() *hostIndex

	// errors are those in the inventory's own sources.
	errors     []diag.Finding
	mismatches []*mismatch
	hostSlips  []hostSlip
	gaps       []*gap
	// explained are the names whose trouble has a known cause, which other rules leave alone.
	explained map[string]bool
}

func (p *pass) newCluster(inv *project.Inventory) *cluster {
	c := &cluster{Inventory: inv, pass: p, made: map[string]bool{}, explained: map[string]bool{}}
	c.runs = lists.Keep(p.runs, func(run *flow.Run) bool { return run.Inventory == inv })
	var files [][]*playbook.File
	for _, run := range c.runs {
		files, c.madeGroups = append(files, p.Reached(run.Program)), append(c.madeGroups, run.Made()...)
		for _, name := range slices.Concat(run.Made(), run.AddedHosts()) {
			c.made[name] = true
		}
	}
	c.madeGroups = slices.Compact(slices.Sorted(slices.Values(c.madeGroups)))
	c.code = p.readCode(append(files, p.VarsOf(inv))...)
	c.madeLike = sync.OnceValue(func() *similar.Index { return similar.NewIndex(c.madeGroups, p.Profile.Renames) })
	c.unusedByWord = sync.OnceValue(c.indexUnused)
	c.hostsLike = sync.OnceValue(func() *hostIndex { return newHostIndex(inv) })
	c.errors = lists.Keep(inv.AsRead.Findings, func(f diag.Finding) bool { return f.Severity == diag.Error })
	for _, f := range c.errors {
		c.explained[f.Name] = true
	}
	c.findMismatches()
	c.findHostSlips()
	c.findGaps()
	return c
}

// alone returns the value of Finding.Inventories for a finding about just this inventory.
func (c *cluster) alone() []string { return []string{c.Name} }

// isComplete tells whether all the inventory's groups and hosts are known.
func (c *cluster) isComplete() bool { return !c.Open && !c.Sample }

func (c *cluster) hostsOf(group string) []inventory.HostID {
	hosts, _ := c.GroupHosts(group)
	return hosts
}

func (c *cluster) hasHost(name string) bool {
	_, ok := c.HostID(name)
	return ok
}

// isOptional tells whether a play may go without the group in a run.
func (c *cluster) isOptional(group string, run *flow.Run) bool {
	p := c.pass
	return p.Profile.IsOptional(group) || p.Profile.IsOperatorSupplied(group) && run.Evidence < diag.Named || c.Group(group) != nil ||
		p.code.expectsAbsence(group) || p.Elsewhere().IsCommentedOut(group)
}

// isExplained tells whether the trouble with a name has a known cause in some inventory.
func (p *pass) isExplained(name string) bool {
	return slices.ContainsFunc(p.clusters, func(c *cluster) bool { return c.explained[name] })
}

// hostList names some hosts of a run, as the subject of a sentence, and says how many it stands for.
func hostList(run *flow.Run, hosts []inventory.HostID) (string, int) {
	if names := run.HostNames(hosts); len(names) > 0 {
		return diag.List(names), len(names)
	}
	return "its hosts", 2
}
