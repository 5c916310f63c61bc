package discover

import (
	"iter"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// inventoriesIn returns the inventories that the files of one folder form. Each file is its own, unless the folder is a
// place for inventories and one file needs what another has.
func (w *Workspace) inventoriesIn(l *layout, dir string, files []candidate) []*project.Inventory {
	var apart, parts []*project.Inventory
	isDedicated := w.isDedicated(l, dir)
	for _, c := range files {
		inv := w.newInventory([]string{c.path}, w.StartDir(dir), "found by its content")
		inv.Template = c.shape == inventory.Template
		if !isDedicated || inv.Template || convention.IsSampleName(filepath.Base(c.path)) {
			apart = append(apart, inv)
		} else {
			parts = append(parts, inv)
		}
	}
	sets := w.joinNeeding(parts)
	for _, set := range sets {
		inv := set[0]
		if len(set) > 1 {
			sources := lists.Map(set, func(part *project.Inventory) string { return part.Name })
			inv = w.newInventory(sources, inv.StartDir, "one of its files needs another's groups")
		}
		if len(sets) == 1 {
			inv.Name = dir
		}
		apart = append(apart, inv)
	}
	return apart
}

// joinNeeding returns the smallest sets of files such that no file needs one of another set. It keeps their order.
func (w *Workspace) joinNeeding(files []*project.Inventory) [][]*project.Inventory {
	if len(files) > 1 {
		memo.Parallel(files, func(file *project.Inventory) bool { w.Load(w.ctx, file); return true })
	}
	leaders := make([]int, len(files))
	for i := range leaders {
		leaders[i] = i
	}
	leader := func(i int) int {
		for ; leaders[i] != i; i = leaders[i] {
			leaders[i] = leaders[leaders[i]]
		}
		return i
	}
	if len(files) > 1 {
		for i, j := range w.needs(files) {
			first, second := leader(i), leader(j)
			leaders[max(first, second)] = min(first, second)
		}
	}
	sets := make([][]*project.Inventory, len(files))
	for i, file := range files {
		sets[leader(i)] = append(sets[leader(i)], file)
	}
	return slices.DeleteFunc(sets, func(set []*project.Inventory) bool { return set == nil })
}

// needs yields the index of each file with that of another whose groups or hosts it needs.
func (w *Workspace) needs(files []*project.Inventory) iter.Seq2[int, int] {
	var all, dynamic []int
	declaring := map[string][]int{}
	for i, file := range files {
		if all = append(all, i); file.Open {
			dynamic = append(dynamic, i)
		}
		for _, g := range ownGroups(file) {
			if len(file.HostsOf(g.Name)) > 0 || !isOnlyReferred(g) {
				declaring[g.Name] = append(declaring[g.Name], i)
			}
		}
	}
	// What a script or a plugin needs is not known, so it joins its siblings, unless some of those are alternatives.
	hasAlternatives := false
	for _, holders := range declaring {
		hasAlternatives = hasAlternatives || dynamic != nil && len(holders) > 1 && AreAlternatives(files[holders[0]], files[holders[1]])
	}
	return func(yield func(int, int) bool) {
		for i, file := range files {
			var needed []int
			// Variables alone, or the rules of the constructed plugin, are of use only with another file's hosts.
			_, mayAddHosts := file.MayAddHost("any.name")
			hasNoNames := file.HostCount() == 0 && len(ownGroups(file)) == 0 && len(file.AsRead.Errors()) == 0
			if hasNoNames && !mayAddHosts || file.Open && !hasAlternatives {
				needed = all
			}
			for _, g := range ownGroups(file) {
				if len(file.HostsOf(g.Name)) > 0 || !isReferred(g) {
					continue
				}
				mayFill := func(j int) bool { _, ok := files[j].MayAddGroup(g.Name); return ok }
				completes := func(j int) bool {
					return (isOnlyReferred(g) || len(files[j].HostsOf(g.Name)) > 0) && !AreAlternatives(file, files[j])
				}
				needed = slices.Concat(needed, lists.Keep(declaring[g.Name], completes), lists.Keep(dynamic, mayFill))
			}
			for _, j := range needed {
				if !yield(i, j) {
					return
				}
			}
		}
	}
}

func ownGroups(inv *project.Inventory) []*inventory.Group {
	return lists.Keep(inv.Groups(), func(g *inventory.Group) bool { return isOwnName(g.Name) })
}

// isReferred reports whether a file gives a group variables, or a parent other than all.
func isReferred(g *inventory.Group) bool {
	return g.HasVars() || slices.ContainsFunc(g.Parents, func(parent *inventory.Group) bool { return parent.Name != inventory.All })
}

// isOnlyReferred reports whether an INI file names a group without declaring it, which Ansible refuses of that file alone.
func isOnlyReferred(g *inventory.Group) bool {
	return !slices.ContainsFunc(g.Mentions, func(m inventory.Mention) bool {
		return m.Span.File != nil && (m.Kind == inventory.Header || m.Declares)
	})
}

// AreAlternatives reports whether two inventories fill much the same groups, as two environments do.
func AreAlternatives(a, b *project.Inventory) bool {
	filled := func(inv *project.Inventory) []*inventory.Group {
		return lists.Keep(ownGroups(inv), func(g *inventory.Group) bool { return len(g.Direct()) > 0 })
	}
	ofA, ofB := filled(a), filled(b)
	common := lists.Keep(ofA, func(g *inventory.Group) bool { return len(b.HostsOf(g.Name)) > 0 })
	return convention.Suits(len(common), min(len(ofA), len(ofB)))
}
