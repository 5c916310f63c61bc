package diff

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// Group is a group that is added or removed, or whose own hosts or children differ.
type Group struct {
	Name     string `json:"name"`
	Status   string `json:"status"`
	Hosts    Names  `json:"hosts"`
	Children Names  `json:"children"`
}

// FirstHost is a group whose first host differs, and the first place that reads it.
type FirstHost struct {
	Group  string `json:"group"`
	Before string `json:"before"`
	After  string `json:"after"`
	report.Place
}

func namesOf(before, after []string) Names {
	return Names{without(after, before), without(before, after)}
}

func (n Names) differs() bool { return len(n.Added)+len(n.Removed) > 0 }

func without(names, others []string) []string {
	if slices.Equal(names, others) {
		return []string{}
	}
	isOther := make(map[string]bool, len(others))
	for _, name := range others {
		isOther[name] = true
	}
	return slices.DeleteFunc(orEmpty(names), func(name string) bool { return isOther[name] })
}

func (v *version) hostNames() []string {
	if v == nil {
		return nil
	}
	return v.HostNames()
}

func (v *version) groupNames() []string {
	if v == nil {
		return nil
	}
	return v.GroupNames()
}

// content returns what a group lists itself, and whether it is there.
func (v *version) content(name string) (hosts, children []string, exists bool) {
	if v == nil || v.Group(name) == nil {
		return nil, nil, name == inventory.Ungrouped
	}
	for _, h := range v.Group(name).Direct() {
		hosts = append(hosts, v.HostName(h))
	}
	for _, child := range v.Group(name).Children {
		children = append(children, child.Name)
	}
	return hosts, children, true
}

// groups leaves out all, whose content follows from the others. The two names of a renamed group come close together.
func groups(before, after *version) []Group {
	differing := []Group{}
	for _, name := range append(after.groupNames(), without(before.groupNames(), after.groupNames())...) {
		oldHosts, oldChildren, wasThere := before.content(name)
		newHosts, newChildren, isThere := after.content(name)
		g := Group{name, statusOf(wasThere, isThere), namesOf(oldHosts, newHosts), namesOf(oldChildren, newChildren)}
		if name != inventory.All && (g.Status != changed || g.Hosts.differs() || g.Children.differs()) {
			differing = append(differing, g)
		}
	}
	order := []string{changed, added, removed}
	slices.SortStableFunc(
		differing,
		func(a, b Group) int { return slices.Index(order, a.Status) - slices.Index(order, b.Status) },
	)
	return differing
}

// firstHosts returns the groups whose first host the code reads, where that is another host than before.
func (c *comparison) firstHosts(after *version, oldRuns, newRuns runs) []FirstHost {
	differing := []FirstHost{}
	for _, run := range newRuns.all {
		oldRun, seen := oldRuns.like(run), map[string]bool{}
		if oldRun == nil {
			continue
		}
		after.firstReads(run.Run, func(group string, at source.Span) {
			if seen[group] || slices.ContainsFunc(differing, func(f FirstHost) bool { return f.Group == group }) {
				return
			}
			seen[group] = true
			was, wasKnown := oldRun.FirstHost(group)
			if is, isKnown := run.FirstHost(group); wasKnown && isKnown && was != is {
				differing = append(
					differing, FirstHost{group, report.MaskHost(was), report.MaskHost(is), report.PlaceOf(c.dir, at)},
				)
			}
		})
	}
	return differing
}

// firstReads calls read for each group[0] in a pattern, and each groups['group'][0] or the like.
func (v *version) firstReads(run *flow.Run, read func(group string, at source.Span)) {
	for _, file := range slices.Concat(v.project.Reached(run.Program), v.project.VarsOf(v.Inventory)) {
		for _, use := range file.Uses {
			index := use.Term.Subscript
			if use.Name != "" && (use.First || index != nil && index.From == 0 && index.To == 0) {
				read(use.Name, use.Span)
			}
		}
	}
}
