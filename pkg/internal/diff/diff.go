// Package diff tells what differs between two versions of a project: in groups, in the hosts of plays, and in findings.
package diff

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/discover"
	"github.com/invcheck/invcheck/pkg/internal/report"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// What became of an inventory, a group or a play.
const (
	added   = "added"
	removed = "removed"
	changed = "changed"
)

// Diff is what the working tree changes. It holds no variable.
type Diff struct {
	Version  int    `json:"version"`
	Revision string `json:"revision"`
	Commit   string `json:"commit"`
	// Inventories are those in which something differs.
	Inventories []Inventory `json:"inventories"`
	// Findings are the new ones that hold whatever the inventory.
	Findings  []report.Brief   `json:"findings"`
	Unchecked []report.Skipped `json:"unchecked"`
	// Failed is set when a source in the working tree does not parse.
	Failed bool `json:"-"`

	compared int
}

// Inventory is what differs for one inventory.
type Inventory struct {
	Name       string         `json:"name"`
	Status     string         `json:"status"`
	Hosts      Names          `json:"hosts"`
	Groups     []Group        `json:"groups"`
	Plays      []Play         `json:"plays"`
	FirstHosts []FirstHost    `json:"first_hosts"`
	Findings   []report.Brief `json:"findings"`
}

// Names are the names that a list gains and loses.
type Names struct {
	Added   report.Hosts `json:"added"`
	Removed report.Hosts `json:"removed"`
}

// Differs tells whether there is any change to report.
func (d *Diff) Differs() bool { return len(d.Inventories)+len(d.Findings) > 0 }

// Run compares what r means in the working tree with what it means at a git revision.
func Run(ctx context.Context, r discover.Request, revision string, runFilters bool) (*Diff, error) {
	past, err := source.OpenRevision(ctx, r.Dir, revision, runFilters)
	if err != nil {
		return nil, err
	}
	defer past.Close()
	before, after, err := openSides(ctx, r, past, revision)
	if err != nil {
		return nil, err
	}
	c := comparison{ctx, r.Dir, before, after}
	findings := c.newFindings()
	d := &Diff{Version: report.JSONVersion, Revision: revision, Commit: past.Commit, Inventories: []Inventory{}, Findings: orEmpty(findings[""])}
	names := slices.AppendSeq(slices.Collect(maps.Keys(before.inventories)), maps.Keys(after.inventories))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		d.compared++
		d.Failed = d.Failed || after.inventories[name] != nil && after.inventories[name].AsRead.Failed
		if inv := c.inventory(name, orEmpty(findings[name])); inv.differs() {
			d.Inventories = append(d.Inventories, inv)
		}
	}
	d.Unchecked = report.SkippedOf(r.Dir, c.unchecked(past))
	if err := past.Err(); err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("%s: %w", before.where, err)
	}
	return d, ctx.Err()
}

type comparison struct {
	ctx           context.Context
	dir           string
	before, after *side
}

func (c comparison) inventory(name string, findings []report.Brief) Inventory {
	before, after := c.before.inventories[name], c.after.inventories[name]
	oldRuns, newRuns := c.runs(before, after)
	return Inventory{
		Name: source.Rel(c.dir, name), Status: statusOf(before != nil, after != nil),
		Hosts:      namesOf(before.hostNames(), after.hostNames()),
		Groups:     groups(before, after),
		Plays:      c.plays(oldRuns, newRuns),
		FirstHosts: c.firstHosts(after, oldRuns, newRuns),
		Findings:   findings,
	}
}

func (inv Inventory) differs() bool {
	return inv.Status != changed || inv.Hosts.differs() || len(inv.Groups)+len(inv.Plays)+len(inv.FirstHosts)+len(inv.Findings) > 0
}

func statusOf(wasThere, isThere bool) string {
	switch {
	case !wasThere:
		return added
	case !isThere:
		return removed
	}
	return changed
}

// newFindings returns, by inventory, the errors and warnings that the revision lacks. The key "" is for those of no inventory.
func (c comparison) newFindings() map[string][]report.Brief {
	type key struct {
		diag.Identity
		inventory string
		severity  diag.Severity
	}
	keys := func(f diag.Finding) (keys []key) {
		inventories := f.Inventories
		if len(inventories) == 0 {
			inventories = []string{""}
		}
		for _, inv := range inventories {
			keys = append(keys, key{diag.Identify(c.dir, f), inv, f.Severity})
		}
		return keys
	}
	known := map[key]int{}
	for _, f := range c.before.findings {
		for _, k := range keys(f) {
			for ; k.severity >= diag.Warning; k.severity-- { // An error that has become a warning is not new.
				known[k]++
			}
		}
	}
	fresh := map[string][]report.Brief{}
	for _, f := range c.after.findings {
		for _, k := range keys(f) {
			if known[k]--; known[k] >= 0 {
				continue
			}
			if c.after.inventories[k.inventory] == nil {
				k.inventory = ""
			}
			fresh[k.inventory] = append(fresh[k.inventory], report.BriefOf(c.dir, f))
		}
	}
	return fresh
}

var gapReasons = map[source.GapCause]string{
	source.Ignored:          "git ignores it, so it has no history and today's content stands on both sides",
	source.Filtered:         "it may have changed, but git stores it through a filter; pass --run-filters to compare it",
	source.NotCheckedOut:    "it has changed, but the sparse checkout leaves it out",
	source.SubmoduleRefused: "git refuses to read this submodule, as it does one of another owner, so today's content stands on both sides; `git status` in it says why",
	source.SubmoduleLost:    "this submodule lacks the commit that the revision records, so today's content stands on both sides",
}

// unchecked returns what may hide a change, with the limits of the comparison itself first.
func (c comparison) unchecked(past *source.Revision) []diag.Unchecked {
	var unchecked []diag.Unchecked
	note := func(path, reason string) { unchecked = append(unchecked, diag.Unchecked{Path: path, Reason: reason}) }
	for _, gap := range past.Gaps() {
		if gap.Cause != source.Ignored || c.after.uses(gap.Path) {
			note(gap.Path, gapReasons[gap.Cause])
		}
	}
	for _, s := range []*side{c.before, c.after} {
		for _, name := range slices.Sorted(maps.Keys(s.inventories)) {
			if s.inventories[name].AsRead.Failed {
				note(name, "Ansible cannot read it "+s.where+", so it is compared as its author seems to have meant it")
			}
		}
	}
	for _, u := range c.after.unchecked {
		cause, advice, _ := strings.Cut(u.Reason, "; ")
		if strings.Contains(advice, "--snapshot") { // A comparison takes none.
			u.Reason = cause
		}
		unchecked = append(unchecked, u)
	}
	return unchecked
}

// orEmpty keeps null out of JSON.
func orEmpty[T any](items []T) []T { return append([]T{}, items...) }
