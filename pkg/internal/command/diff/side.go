package diff

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// side is one version of the project. It may hold nothing.
type side struct {
	// where is "in the working tree" or "at HEAD".
	where       string
	inventories map[string]*version
	findings    []diag.Finding
	unchecked   []diag.Unchecked
	// paths are the sources and the code that were read.
	paths []string
}

// version is one version of an inventory. A nil *version is one that is not there.
type version struct {
	*project.Inventory
	project *project.Project
	// follower is for the runs that a check has not followed.
	follower *flow.Follower
	runs     []*flow.Run
	vars     memo.Map[string, *groupVars]
}

func openSides(ctx context.Context, now discover.Request, past *source.Revision, revision string) (before, after *side, err error) {
	then := now
	then.Tree = source.NewTree(past)
	before, after = &side{where: "at " + revision}, &side{where: "in the working tree"}
	errAfter := after.open(ctx, now, then.Tree)
	if errAfter != nil && !errors.Is(errAfter, discover.ErrNothingToCheck) {
		return nil, nil, errAfter
	}
	past.Expect(now.Tree.Asked())
	switch err := before.open(ctx, then, now.Tree); {
	case past.Err() != nil && ctx.Err() == nil:
		return nil, nil, fmt.Errorf("%s: %w", before.where, past.Err())
	case errors.Is(err, discover.ErrNothingToCheck):
		return before, after, errAfter
	case err != nil:
		return nil, nil, fmt.Errorf("%s: %w", before.where, err)
	}
	if len(now.Sources) > 0 { // An inventory is named after its last source, which one side may lack.
		before.rename(after)
	}
	return before, after, nil
}

// open loads r without the paths that only the other tree has.
func (s *side) open(ctx context.Context, r discover.Request, other *source.Tree) error {
	present := func(paths []string) []string {
		return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
			path = source.Abs(r.Dir, path)
			return r.Tree.Entry(path).Kind == source.Missing && other.Entry(path).Kind != source.Missing
		})
	}
	asked := r
	r.Sources, r.Playbooks = present(r.Sources), present(r.Playbooks)
	if len(r.Sources) == 0 && len(asked.Sources) > 0 {
		return discover.ErrNothingToCheck
	}
	w, err := discover.Open(ctx, r)
	if err != nil {
		return err
	}
	outcome, err := check.Run(ctx, w)
	if err != nil {
		return err
	}
	if len(r.Playbooks) == 0 && len(asked.Playbooks) > 0 { // The others were not asked for.
		outcome.Runs = nil
	}
	s.inventories, s.findings, s.unchecked = map[string]*version{}, outcome.AtLeast(diag.Warning), outcome.Unchecked
	runsOf := map[*project.Inventory][]*flow.Run{}
	for _, run := range outcome.Runs {
		runsOf[run.Inventory] = append(runsOf[run.Inventory], run)
	}
	for _, p := range w.Projects {
		s.add(p, runsOf)
	}
	return nil
}

func (s *side) add(p *project.Project, runsOf map[*project.Inventory][]*flow.Run) {
	follower := flow.NewFollower(p)
	for _, inv := range p.Inventories {
		s.inventories[inv.Name] = &version{Inventory: inv, project: p, follower: follower, runs: inUse(runsOf[inv])}
		s.paths = append(s.paths, inv.Files...)
	}
	for _, file := range p.Files {
		s.paths = append(s.paths, file.Path)
	}
}

// isAside tells whether v is an example, a template, test data or a Molecule scenario. One that is not there does not say otherwise.
func (v *version) isAside() bool { return v == nil || v.Evidence == diag.Aside || v.Generated != nil }

// rename gives the one inventory of s the name that it has on the other side.
func (s *side) rename(other *side) {
	for _, v := range s.inventories {
		for name := range other.inventories {
			s.inventories = map[string]*version{name: v}
			for i, f := range s.findings {
				if len(f.Inventories) > 0 {
					s.findings[i].Inventories = []string{name}
				}
			}
		}
	}
}

// uses tells whether a source or code was read from path, or from under it.
func (s *side) uses(path string) bool {
	return slices.ContainsFunc(s.paths, func(read string) bool { return source.Within(path, read) })
}
