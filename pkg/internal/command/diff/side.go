package diff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/change"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// version is one version of an inventory. A nil *version is one that does not exist.
type version struct {
	*project.Inventory
	project *project.Project
	// follower is for the runs that a check has not followed.
	follower *flow.Follower
	runs     []*flow.Run
	vars     memo.Map[string, *groupVars]
}

// versionPair is an inventory before and after the change.
type versionPair struct{ before, after *version }

func (p versionPair) name() string { return cmp.Or(p.after, p.before).Name }

func (p versionPair) isInUse() bool { return p.before.isInUse() || p.after.isInUse() }

func (v *version) isInUse() bool { return v != nil && change.IsInUse(v.Inventory) }

// compare checks the working tree, and then the revision that openPast returns.
func compare(
	ctx context.Context,
	r discover.Request,
	openPast func() (*source.Revision, error),
	revision string,
) (*change.Comparison, error) {
	openTree := sync.OnceValue(func() *source.Tree {
		if past, err := openPast(); err == nil {
			return past.Tree(r.Tree)
		}
		return r.Tree
	})
	after, errAfter := checkWorkingTree(ctx, r, openTree)
	if _, err := openPast(); err != nil {
		return nil, err
	}
	if errAfter != nil && !errors.Is(errAfter, discover.ErrNothingToCheck) {
		return nil, errAfter
	}
	c, err := change.Compare(ctx, r, after, openTree())
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, fmt.Errorf("at %s: %w", revision, err)
	case len(c.Before.Projects) == 0:
		return c, errAfter
	}
	return c, nil
}

// checkWorkingTree checks r without the paths that only the revision has.
func checkWorkingTree(ctx context.Context, r discover.Request, past func() *source.Tree) (*check.Outcome, error) {
	present := func(paths []string) []string {
		return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
			path = source.Abs(r.Dir, path)
			return r.Tree.Entry(path).Kind == source.Missing && past().Entry(path).Kind != source.Missing
		})
	}
	return change.CheckPart(ctx, r, func(part *discover.Request) {
		part.Sources, part.Playbooks = present(r.Sources), present(r.Playbooks)
	})
}

// versionPairs returns the inventories of both sides, sorted by name.
func versionPairs(c *change.Comparison) (pairs []versionPair) {
	before, after := versionsOf(c.Before), versionsOf(c.After)
	for _, pair := range c.Inventories() {
		pairs = append(pairs, versionPair{before(pair.Before), after(pair.After)})
	}
	slices.SortStableFunc(pairs, func(a, b versionPair) int { return cmp.Compare(a.name(), b.name()) })
	return pairs
}

// unpaired returns the placeholders on which the playbooks are followed that have no inventory now.
func unpaired(c *change.Comparison) (pairs []versionPair) {
	placeholders := func(side *change.Version) (all []*version) {
		versionOf := versionsOf(side)
		for _, p := range side.Projects {
			inventories := lists.Map(p.Pairs, func(pair *project.Pair) *project.Inventory { return pair.Inventory })
			for _, inv := range lists.Unique(inventories) {
				if inv.IsPlaceholder() {
					v := versionOf(&change.Inventory{Inventory: inv, Project: p})
					v.runs = lists.Keep(v.runs, func(run *flow.Run) bool { return run.Evidence > diag.Inactive })
					all = append(all, v)
				}
			}
		}
		return all
	}
	old := placeholders(c.Before)
	for _, v := range placeholders(c.After) {
		pair := versionPair{after: v}
		if i := slices.IndexFunc(
			old,
			func(o *version) bool { return o.project.Dir == v.project.Dir && o.StartDir == v.StartDir },
		); i >= 0 {
			pair.before = old[i]
		}
		pairs = append(pairs, pair)
	}
	return pairs
}

// versionsOf returns a function that adds its runs to an inventory of one side.
func versionsOf(side *change.Version) func(*change.Inventory) *version {
	runs := map[*project.Inventory][]*flow.Run{}
	for _, run := range side.Runs {
		runs[run.Inventory] = append(runs[run.Inventory], run)
	}
	return func(inv *change.Inventory) *version {
		if inv == nil {
			return nil
		}
		follower := side.NamesOf(inv.Project).Follower
		return &version{
			Inventory: inv.Inventory,
			project:   inv.Project,
			follower:  follower,
			runs:      inUse(runs[inv.Inventory]),
		}
	}
}
