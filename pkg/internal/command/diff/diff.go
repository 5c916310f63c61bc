// Package diff reports what differs between two versions of a project, and which runs that affects.
// It also compares two inventories.
package diff

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/change"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// The status of an inventory, a group, a play, a variable or a file.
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
	// NotInUse are the examples, templates and tests in which something differs.
	NotInUse []Inventory `json:"aside"`
	// Findings are the new ones that hold whatever the inventory, and the errors of those that are not in use.
	Findings []report.Brief `json:"findings"`
	// Files are the changed files that a run may load.
	Files []File `json:"files"`
	// Affected are the runs whose result may differ, sorted by inventory and playbook. It may list too much.
	Affected  []Affected       `json:"affected"`
	Unchecked []report.Skipped `json:"unchecked"`

	failed bool
	// compared counts the inventories in use.
	compared int
	// isPartial is set when git could not show something that may have changed.
	isPartial bool
}

// Inventory is what differs for one inventory.
type Inventory struct {
	Name string `json:"name"`
	// OldName is set if the inventory was renamed.
	OldName    string      `json:"old_name"`
	Status     string      `json:"status"`
	Hosts      Names       `json:"hosts"`
	Groups     []Group     `json:"groups"`
	Plays      []Play      `json:"plays"`
	FirstHosts []FirstHost `json:"first_hosts"`
	Variables  []Variables `json:"variables"`
	// Unread are the variables that the inventory sets, and whose last reader the change removes.
	Unread   []Unread       `json:"unread"`
	Findings []report.Brief `json:"findings"`
}

// Unread is a variable that has lost its last reader. Its Place is where the inventory sets it.
type Unread struct {
	Name string `json:"name"`
	report.Place
	// WasRead is a place that read it at the revision.
	WasRead report.Place `json:"was_read"`
}

// Names are the names that a list gains and loses.
type Names struct {
	Added   report.Hosts `json:"added"`
	Removed report.Hosts `json:"removed"`
}

// Differs reports whether there is any change to report. What git could not show does not count.
func (d *Diff) Differs() bool {
	return len(d.Inventories)+len(d.Findings)+len(d.otherFiles()) > 0 || len(d.Affected) > 0 && !d.isPartial
}

// otherFiles returns the changed files whose effect the comparison of inventories does not show.
func (d *Diff) otherFiles() []File {
	return lists.Keep(d.Files, func(f File) bool { return f.Kind != fileKindNames[dataFile] })
}

// Fails reports whether an inventory that is in use in the working tree does not parse.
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
	c := &comparison{ctx: ctx, dir: r.Dir, change: compared, files: newChangedFiles(compared)}
	d := &Diff{
		Version: report.JSONVersion, Revision: revision, Commit: compared.Past.Commit,
		Inventories: []Inventory{}, NotInUse: []Inventory{}, Affected: []Affected{},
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
	files    *changedFiles

	bodyLayers  memo.Map[*playbook.Body, []playLayer]
	editedVars  memo.Map[varsPair, []string]
	playTargets memo.Map[*flow.Play, flow.Hosts]
	reads       memo.Map[playID, *playReads]
	fleets      memo.Map[*project.Project, *fleetIndex]
}

// fill compares each inventory. If none is in use, as in a collection with its tests, all count as in use.
func (c *comparison) fill(d *Diff, pairs []versionPair) {
	anyInUse := slices.ContainsFunc(pairs, versionPair.isInUse)
	findings, unread := c.newFindings(pairs)
	d.Findings = orEmpty(findings[""])
	for _, pair := range pairs {
		list, own := &d.NotInUse, orEmpty(findings[pair.name()])
		isInUse := pair.isInUse() || !anyInUse
		if isInUse {
			list = &d.Inventories
			d.compared++
			d.failed = d.failed || pair.after != nil && pair.after.AsRead.Failed
		} else { // An error fails lint wherever it is.
			d.Findings = append(d.Findings, lists.Keep(own, func(f report.Brief) bool {
				return f.Severity == diag.Error.String() && !slices.Contains(d.Findings, f)
			})...)
		}
		inv, affected := c.inventory(pair)
		if inv.Findings, inv.Unread = own, orEmpty(unread[pair.name()]); inv.differs() {
			*list = append(*list, inv)
		}
		if isInUse {
			d.Affected = append(d.Affected, affected()...)
		}
	}
	for _, pair := range unpaired(c.change) {
		_, affected := c.inventory(pair)
		d.Affected = append(d.Affected, affected()...)
	}
	slices.SortStableFunc(d.Affected, func(a, b Affected) int {
		return cmp.Or(cmp.Compare(a.Inventory, b.Inventory), cmp.Compare(a.Playbook, b.Playbook))
	})
	d.Files = c.files.list(c.dir)
}

// inventory compares one inventory, and returns a function for its affected runs.
func (c *comparison) inventory(pair versionPair) (Inventory, func() []Affected) {
	before, after, name := pair.before, pair.after, pair.name()
	oldRuns, newRuns := withVariants(c.ctx, pair, before.runsLike(c.ctx, after), after.runsLike(c.ctx, before))
	plays := c.matchPlays(oldRuns, newRuns)
	values := c.compareVariables(before, after, plays)
	inv := Inventory{
		Name: source.Rel(c.dir, name), Status: statusOf(before != nil, after != nil),
		Hosts:      namesOf(before.hostNames(), after.hostNames()),
		Groups:     groups(before, after),
		Plays:      c.plays(plays, after, oldRuns, newRuns),
		FirstHosts: c.firstHosts(after, oldRuns, newRuns),
		Variables:  values.report(),
	}
	if before != nil && before.Name != name {
		inv.OldName = source.Rel(c.dir, before.Name)
	}
	return inv, func() []Affected { return c.affected(values, plays, oldRuns, newRuns) }
}

func (inv Inventory) differs() bool {
	return inv.Status != changed || inv.OldName != "" || inv.Hosts.differs() ||
		len(inv.Groups)+len(inv.Plays)+len(inv.FirstHosts)+len(inv.Variables)+len(inv.Findings) > 0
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
