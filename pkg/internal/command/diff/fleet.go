package diff

import (
	"maps"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/reads"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// fleetReads is what some code reads about the inventory, apart from the variables of its own host.
type fleetReads struct {
	// groups are those whose hosts it lists, and ownGroups those that it looks for in group_names.
	groups, ownGroups     []string
	anyGroup, anyOwnGroup bool
	// playHosts is set if it lists the hosts of the play.
	playHosts bool
	// hostvars is set if it uses hostvars at all, and otherHosts if it does so for another host.
	hostvars, otherHosts bool
	// hosts are the other hosts that it names. anyHost is set if it may read one that is in none of groups either.
	hosts   []string
	anyHost bool
	// keys are the attributes and strings beside a use of hostvars, and so the variables that it may take from there.
	keys []string
	// location is set if it reads the path of the inventory, and playName if it reads the name of the play.
	location, playName bool
	// delegates are the hosts to which it delegates by name. It may also delegate to a host of groups, or to any host.
	delegates                       []string
	delegatesToMembers, anyDelegate bool
}

// listsAny reports whether the code lists the hosts of one of groups, which must be sorted.
func (r *fleetReads) listsAny(groups []string) bool {
	return len(groups) > 0 && r.anyGroup || slices.ContainsFunc(r.groups, func(group string) bool {
		_, found := slices.BinarySearch(groups, group)
		return found
	})
}

func (r *fleetReads) add(other *fleetReads) {
	r.groups, r.ownGroups = append(r.groups, other.groups...), append(r.ownGroups, other.ownGroups...)
	r.hosts, r.keys = append(r.hosts, other.hosts...), append(r.keys, other.keys...)
	r.anyGroup, r.anyOwnGroup = r.anyGroup || other.anyGroup, r.anyOwnGroup || other.anyOwnGroup
	r.hostvars, r.otherHosts = r.hostvars || other.hostvars, r.otherHosts || other.otherHosts
	r.playHosts, r.anyHost = r.playHosts || other.playHosts, r.anyHost || other.anyHost
	r.location, r.playName = r.location || other.location, r.playName || other.playName
}

// everything is what code that cannot be read may read.
var everything = fleetReads{
	anyGroup: true, anyOwnGroup: true, playHosts: true, hostvars: true, otherHosts: true, anyHost: true, location: true,
	anyDelegate: true,
}

// fleetIndex has the texts of a project that read something about the inventory.
type fleetIndex struct {
	byFile     map[*source.File][]placedReads
	byVariable map[string]*fleetReads
	// variables has the keys of byVariable.
	variables *reads.Selection
	project   *project.Project
	values    memo.Map[string, []string]
}

type placedReads struct {
	*fleetReads
	offset int
}

func newFleetIndex(p *project.Project) *fleetIndex {
	x := &fleetIndex{byFile: map[*source.File][]placedReads{}, byVariable: map[string]*fleetReads{}, project: p}
	for _, file := range p.Files {
		found := map[*playbook.Text]*fleetReads{}
		for _, text := range file.Texts {
			if r := x.readsOf(text); r != nil {
				found[text], x.byFile[file.Source] = r, append(x.byFile[file.Source], placedReads{r, text.Span().Start})
			}
		}
		for _, v := range file.Defines {
			if v.Data == nil || len(found) == 0 {
				continue
			}
			for _, text := range v.Data.Texts {
				if found[text] == nil {
					continue
				}
				if x.byVariable[v.Name] == nil {
					x.byVariable[v.Name] = new(fleetReads)
				}
				x.byVariable[v.Name].add(found[text])
			}
		}
	}
	x.variables = reads.Of(p).Select(maps.Keys(x.byVariable))
	return x
}

// ofPlay returns what the text, the tasks and the templates of a play read.
func (x *fleetIndex) ofPlay(slot playbook.Slot, body *playbook.Body) *fleetReads {
	all := new(fleetReads)
	for _, play := range append(slices.Clip(slot.Imports), slot.Play) {
		own := spanAround(play)
		for _, r := range x.byFile[own.File] {
			if own.Start <= r.offset && r.offset < own.End {
				all.add(r.fleetReads)
			}
		}
	}
	for _, file := range codeOf(body) {
		for _, r := range x.byFile[file.Source] {
			all.add(r.fleetReads)
		}
	}
	for _, step := range body.Steps {
		x.addDelegate(all, step.Task.DelegateTo)
		all.anyGroup = all.anyGroup || step.Task.Loop != nil && step.Task.Loop.Plugin == "inventory_hostnames"
	}
	return all
}

// withVariables returns direct with what the variables read that a play reads.
func (x *fleetIndex) withVariables(direct *fleetReads, play *playReads) *fleetReads {
	all := *direct
	all.groups, all.ownGroups = slices.Clip(all.groups), slices.Clip(all.ownGroups)
	all.hosts, all.keys = slices.Clip(all.hosts), slices.Clip(all.keys)
	for _, name := range play.among(x.variables) {
		all.add(x.byVariable[name])
	}
	all.groups, all.ownGroups = union(all.groups, nil), union(all.ownGroups, nil)
	all.hosts, all.keys = union(all.hosts, nil), union(all.keys, nil)
	if all.otherHosts { // A variable that it takes from another host may test that host's groups.
		all.groups, all.anyGroup = union(all.groups, all.ownGroups), all.anyGroup || all.anyOwnGroup
	}
	return &all
}

// literalValues returns the values of a variable if all its definitions are plain strings, and otherwise nil.
func (x *fleetIndex) literalValues(name string) []string {
	return x.values.Get(name, func() (values []string) {
		for _, inv := range x.project.Inventories {
			for _, path := range inv.Files { // The variables of single hosts are not among the definitions.
				if file, err := x.project.Tree().Read(path); err != nil || strings.Contains(file.Text, name) {
					return nil
				}
			}
		}
		for _, v := range x.project.Index.Definitions(name) {
			text, ok := v.Data.Literal()
			if !ok || playbook.IsBuiltIn(name) {
				return nil
			}
			values = append(values, text.Source)
		}
		return values
	})
}

func (x *fleetIndex) addDelegate(to *fleetReads, delegate *playbook.Data) {
	if delegate == nil {
		return
	}
	if host, ok := delegate.Literal(); ok {
		to.delegates = append(to.delegates, host.Source)
		return
	}
	s, expr := &fleetScanner{index: x}, delegate.Text().SoleExpr()
	switch names := s.namesOf(expr); {
	case names != nil:
		to.delegates = append(to.delegates, names...)
	case s.listsMembers(expr):
		to.delegatesToMembers = true
	case !jinja.IsName(expr, "inventory_hostname"):
		to.anyDelegate = true
	}
}

// readsOf returns nil for a text that reads nothing about the inventory.
func (x *fleetIndex) readsOf(text *playbook.Text) *fleetReads {
	if !containsAny(text.Source, "group", "hostvars", "play_", "inventory_") {
		return nil
	}
	s := &fleetScanner{index: x, members: map[string]bool{}}
	jinja.Walk(text.Root(), s.visit)
	if !s.hostvars {
		s.keys = nil
	}
	if len(s.groups)+len(s.ownGroups) == 0 && !s.anyGroup && !s.anyOwnGroup && !s.playHosts && !s.hostvars &&
		!s.location && !s.playName {
		return nil
	}
	return &s.fleetReads
}
