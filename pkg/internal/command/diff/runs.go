package diff

import (
	"context"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

// runKey identifies a run of an inventory on both sides. nth separates runs that differ only in their extra variables.
type runKey struct {
	playbook, limit string
	nth             int
	variant         variant
}

// runs are those of one version of an inventory.
type runs struct {
	all   []keyedRun
	byKey map[runKey]*flow.Run
}

type keyedRun struct {
	*flow.Run
	key runKey
}

func runsOf(list []*flow.Run) runs {
	r := runs{byKey: map[runKey]*flow.Run{}}
	for _, run := range list {
		limit := lists.Map(run.Limit, func(term pattern.Term) string { return term.Text })
		key := runKey{playbook: run.Program.Path, limit: strings.Join(limit, ",")}
		for r.byKey[key] != nil {
			key.nth++
		}
		r.add(key, run)
	}
	return r
}

func (r *runs) add(key runKey, run *flow.Run) {
	r.all, r.byKey[key] = append(r.all, keyedRun{run, key}), run
}

// like returns the counterpart of a run of the other side, or nil.
func (r runs) like(other keyedRun) *flow.Run { return r.byKey[other.key] }

// hasPlaybook reports whether there is a run of the same playbook as other.
func (r runs) hasPlaybook(other *flow.Run) bool {
	return slices.ContainsFunc(r.all, func(run keyedRun) bool { return run.key.playbook == other.Program.Path })
}

// plays returns the first play of each key.
func (r runs) plays() map[playKey]*flow.Play {
	plays := map[playKey]*flow.Play{}
	for _, run := range slices.Backward(r.all) {
		for _, p := range slices.Backward(run.Plays) {
			plays[keyOf(p)] = p
		}
	}
	return plays
}

// inUse leaves out the playbooks of tests and examples, unless there are no others.
func inUse(list []*flow.Run) []*flow.Run {
	if used := lists.Keep(list, func(run *flow.Run) bool { return run.Evidence > diag.Inactive }); len(used) > 0 {
		return used
	}
	return list
}

// runsLike adds the runs that only the other version has. Pairing is a guess, so another pairing is not a change.
func (v *version) runsLike(ctx context.Context, other *version) runs {
	if v == nil {
		return runs{}
	}
	own := runsOf(v.runs)
	if other == nil {
		return own
	}
	for _, theirs := range runsOf(other.runs).all {
		if own.like(theirs) != nil {
			continue
		}
		if i := slices.IndexFunc(
			v.project.Programs,
			func(p *playbook.Program) bool { return p.Path == theirs.key.playbook },
		); i >= 0 {
			pair := *theirs.Pair
			pair.Inventory, pair.Program = v.Inventory, v.project.Programs[i]
			own.add(theirs.key, v.follower.Follow(ctx, pair, flow.Options{}))
		}
	}
	return own
}
