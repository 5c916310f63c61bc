package diff

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// environment is one of the two inventories.
type environment struct {
	*version
	// pairs has one run of each playbook, by its path.
	pairs map[string]project.Pair
	// variables has a definition of each name that some host gets, and hidden the files that may give more.
	variables map[string]flow.Definition
	hidden    map[string]bool
}

func openBoth(ctx context.Context, r, other discover.Request) (a, b *environment, err error) {
	if a, err = openEnvironment(ctx, r); err == nil {
		b, err = openEnvironment(ctx, other)
	}
	return a, b, err
}

func openEnvironment(ctx context.Context, r discover.Request) (*environment, error) {
	w, err := discover.Open(ctx, r)
	if err != nil {
		return nil, err
	}
	p := w.Projects[slices.IndexFunc(w.Projects, func(p *project.Project) bool { return len(p.Inventories) > 0 })]
	e := &environment{
		version: &version{Inventory: p.Inventories[0], project: p, follower: flow.NewFollower(p)},
		pairs:   map[string]project.Pair{},
	}
	for _, shared := range slices.Backward(p.Pairs) {
		pair := *shared
		if pair.Limit = nil; pair.Inventory == e.Inventory && pair.Evidence > diag.Inactive {
			e.pairs[pair.Program.Path] = pair
		}
	}
	return e, nil
}

func (e *environment) playbooks() []string { return slices.Sorted(maps.Keys(e.pairs)) }

func (e *environment) follow(ctx context.Context) {
	e.runs = memo.Parallel(
		e.playbooks(),
		func(path string) *flow.Run { return e.follower.Follow(ctx, e.pairs[path], flow.Options{}) },
	)
	var views []view
	for _, run := range e.runs {
		for _, play := range run.Plays {
			if v := e.viewOf(play); !slices.ContainsFunc(views, v.isLike) {
				views = append(views, v)
			}
		}
	}
	if len(views) == 0 {
		views = []view{e.idleView(ctx)}
	}
	e.variables, e.hidden = map[string]flow.Definition{}, map[string]bool{}
	for _, v := range views {
		e.gatherVariables(v)
	}
}

func (e *environment) gatherVariables(v view) {
	take := func(h inventory.HostID, layers []inventory.Layer) {
		for _, layer := range layers {
			if layer.Unreadable {
				e.hidden[layer.Path] = true
			}
			for _, variable := range layer.Vars {
				if _, isKnown := e.variables[variable.Name]; isKnown {
					continue
				}
				if s := v.setting(h, variable.Name); s.winner != nil {
					e.variables[variable.Name] = *s.winner
				} else if len(s.doubtful) > 0 {
					e.variables[variable.Name] = s.doubtful[0]
				}
			}
		}
	}
	for i, layer := range v.layers {
		_, hosts := v.run.Group(layer.Group)
		for h := range hosts.Possible.All() {
			take(h, v.layers[i:i+1])
			break
		}
	}
	for h := range inventory.HostID(e.HostCount()) {
		take(h, v.hostLayers(h))
	}
}

// missingFrom returns what e has and other lacks.
func (e *environment) missingFrom(dir string, other *environment) Only {
	only := Only{
		Name:      e.label(dir),
		Groups:    e.groupsMissingFrom(other),
		Plays:     e.playsMissingFrom(dir, other),
		Variables: []Variable{},
	}
	for name, d := range e.variables {
		if _, isShared := other.variables[name]; !isShared {
			only.Variables = append(
				only.Variables, variableOf(dir, d, added, d.Doubtful || other.Open || other.hidesMoreThan(e)),
			)
		}
	}
	slices.SortFunc(only.Variables, orderVariables)
	return only
}

// hidesMoreThan reports whether e gets a file that cannot be read, and that other does not get.
func (e *environment) hidesMoreThan(other *environment) bool {
	for path := range e.hidden {
		if !other.hidden[path] {
			return true
		}
	}
	return false
}

func (e *environment) label(dir string) string {
	if len(e.Sources) == 1 && !filepath.IsAbs(e.Sources[0]) { // A list of hosts.
		return e.Sources[0]
	}
	return source.Rel(dir, e.Name)
}

func (e *environment) groupsMissingFrom(other *environment) []OnlyGroup {
	groups := []OnlyGroup{}
	for _, name := range e.GroupNames() {
		own, _ := e.GroupHosts(name)
		theirs, exists := other.GroupHosts(name)
		if name == inventory.All || name == inventory.Ungrouped || len(theirs) > 0 || exists && len(own) == 0 {
			continue
		}
		made := flow.Never
		for _, run := range other.runs {
			_, hosts := run.Group(name)
			made = max(made, hosts.Best())
		}
		if made == flow.Sure {
			continue
		}
		g := OnlyGroup{
			name, lists.Map(own, e.HostName), missing, made == flow.Possible || other.Open && other.MayDefine(name),
		}
		if exists {
			g.Other = empty
		}
		groups = append(groups, g)
	}
	return groups
}

func (e *environment) playsMissingFrom(dir string, other *environment) []OnlyPlay {
	plays, listed, theirs := []OnlyPlay{}, map[report.Place]bool{}, runsOf(other.runs)
	for _, run := range runsOf(e.runs).all {
		for _, pair := range flow.MatchPlays(theirs.like(run).Plays, run.Plays, playKeys...) {
			p := pair.After
			if p == nil || pair.Before != nil && pair.Before.Hosts.Best() >= flow.Possible {
				continue
			}
			play := OnlyPlay{
				Name:     diag.MaskMessage(p.Play.Name),
				Place:    report.PlaceOf(dir, p.Play.Span),
				Pattern:  diag.Mask(p.Play.Pattern()),
				Hosts:    hostNames(p, p.Hosts.Sure),
				Possible: hostNames(p, p.Hosts.Possible.Without(p.Hosts.Sure)),
			}
			if len(play.Hosts)+len(play.Possible) > 0 && !listed[play.Place] {
				plays, listed[play.Place] = append(plays, play), true
			}
		}
	}
	return plays
}

func (e *environment) unchecked(dir string) []diag.Unchecked {
	unchecked := slices.Clone(e.project.Unchecked)
	for _, run := range e.runs {
		unchecked = append(unchecked, run.Unchecked()...)
	}
	var faults []diag.Unchecked
	if e.AsRead.Failed {
		for _, f := range e.AsRead.Errors() {
			f.Severity = diag.Error // No check has set it, and Ansible refuses the source.
			reason := "Ansible cannot read it, so it is compared as its author seems to have meant it: " +
				report.BriefOf(dir, f).String()
			faults = append(faults, diag.Unchecked{Path: e.Name, Reason: reason})
		}
	}
	return append(faults, withoutAdvice(unchecked, e.version)...)
}
