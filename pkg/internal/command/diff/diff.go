// Package diff tells what differs between two versions of a project: in groups, in the hosts of plays, in variables and in findings.
// It also sets two inventories side by side.
package diff

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/change"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// What became of an inventory, a group or a play.
const (
	added   = "added"
	removed = "removed"
	changed = "changed"
)

// Diff is what the working tree changes. It holds no variable's value.
type Diff struct {
	Version  int    `json:"version"`
	Revision string `json:"revision"`
	Commit   string `json:"commit"`
	// Inventories are those in use in which something differs.
	Inventories []Inventory `json:"inventories"`
	// Aside are the examples, templates and tests in which something differs.
	Aside []Inventory `json:"aside"`
	// Findings are the new ones that hold whatever the inventory, and the errors of those that are aside.
	Findings  []report.Brief   `json:"findings"`
	Unchecked []report.Skipped `json:"unchecked"`

	failed bool
	// compared counts the inventories in use.
	compared int
	// isPartial is set when git could not show something that may have changed.
	isPartial bool
}

// Inventory is what differs for one inventory.
type Inventory struct {
	Name       string         `json:"name"`
	Status     string         `json:"status"`
	Hosts      Names          `json:"hosts"`
	Groups     []Group        `json:"groups"`
	Plays      []Play         `json:"plays"`
	FirstHosts []FirstHost    `json:"first_hosts"`
	Variables  []Variables    `json:"variables"`
	Findings   []report.Brief `json:"findings"`
}

// Names are the names that a list gains and loses.
type Names struct {
	Added   report.Hosts `json:"added"`
	Removed report.Hosts `json:"removed"`
}

// Differs tells whether there is any change to report.
func (d *Diff) Differs() bool { return len(d.Inventories)+len(d.Findings) > 0 }

// Fails tells whether an inventory that is in use in the working tree does not parse.
func (d *Diff) Fails() bool { return d.failed }

// Run compares what r means in the working tree with what it means at a git revision.
func Run(ctx context.Context, r discover.Request, revision string, runFilters bool) (*Diff, error) {
	openPast := sync.OnceValues(func() (*source.Revision, error) {
		return source.OpenRevision(ctx, r.Dir, revision, runFilters)
	})
	go openPast() //nolint:errcheck // Git works while the working tree is checked. The next call returns the error.
	defer func() {
		if past, err := openPast(); err == nil {
			past.Close()
		}
	}()
	compared, err := compare(ctx, r, openPast, revision)
	if err != nil {
		return nil, err
	}
	c := &comparison{ctx: ctx, dir: r.Dir, change: compared}
	d := &Diff{
		Version: report.JSONVersion, Revision: revision, Commit: compared.Past.Commit,
		Inventories: []Inventory{}, Aside: []Inventory{},
	}
	pairs := versionPairs(compared)
	c.fill(d, pairs)
	c.addUnchecked(d, pairs)
	if err := compared.Past.Err(); err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("at %s: %w", revision, err)
	}
	return d, ctx.Err()
}

type comparison struct {
	ctx      context.Context
	dir      string
	change   *change.Comparison
	comparer flow.Comparer
}

// fill compares each inventory. If none is in use, as in a collection with its tests, all count as in use.
func (c *comparison) fill(d *Diff, pairs []versionPair) {
	anyInUse, findings := slices.ContainsFunc(pairs, versionPair.isInUse), c.newFindings(pairs)
	d.Findings = orEmpty(findings[""])
	for _, pair := range pairs {
		list, own := &d.Aside, orEmpty(findings[pair.name()])
		if pair.isInUse() || !anyInUse {
			list = &d.Inventories
			d.compared++
			d.failed = d.failed || pair.after != nil && pair.after.AsRead.Failed
		} else { // An error fails lint wherever it is.
			d.Findings = append(d.Findings, lists.Keep(own, func(f report.Brief) bool {
				return f.Severity == diag.Error.String() && !slices.Contains(d.Findings, f)
			})...)
		}
		if inv := c.inventory(pair, own); inv.differs() {
			*list = append(*list, inv)
		}
	}
}

func (c *comparison) inventory(pair versionPair, findings []report.Brief) Inventory {
	before, after, name := pair.before, pair.after, pair.name()
	oldRuns, newRuns := before.runsLike(c.ctx, after), after.runsLike(c.ctx, before)
	plays := matchPlays(oldRuns, newRuns)
	return Inventory{
		Name: source.Rel(c.dir, name), Status: statusOf(before != nil, after != nil),
		Hosts:      namesOf(before.hostNames(), after.hostNames()),
		Groups:     groups(before, after),
		Plays:      c.plays(plays, after, oldRuns, newRuns),
		FirstHosts: c.firstHosts(after, oldRuns, newRuns),
		Variables:  c.variables(before, after, plays),
		Findings:   findings,
	}
}

func (inv Inventory) differs() bool {
	return inv.Status != changed || inv.Hosts.differs() || len(inv.Groups)+len(inv.Plays)+len(inv.FirstHosts)+len(inv.Variables)+len(inv.Findings) > 0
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

// orEmpty keeps null out of JSON.
func orEmpty[T any](items []T) []T { return append([]T{}, items...) }
