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

// inventoriesIn returns the inventories that the files of one folder form. Each file is a separate inventory, unless
// the folder is meant for inventories and one file depends on another.
func (w *Workspace) inventoriesIn(l *layout, dir string, files []candidate) []*project.Inventory {
	var apart, parts []*project.Inventory
	isInventoryDir := w.isInventoryDir(l, dir)
	for _, c := range files {
		inv := w.newInventory([]string{c.path}, w.StartDir(dir), "found by its content")
		inv.Template = c.shape == inventory.Template
		if !isInventoryDir || inv.Template || convention.IsSampleName(filepath.Base(c.path)) {
			apart = append(apart, inv)
		} else {
			parts = append(parts, inv)
		}
	}
	sets := w.joinDependent(parts)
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

// joinDependent splits files into the smallest sets such that no file depends on a file in another set. It keeps their
// order.
func (w *Workspace) joinDependent(files []*project.Inventory) [][]*project.Inventory {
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

// needs yields index pairs (i, j) where file i needs the groups or hosts of file j.
func (w *Workspace) needs(files []*project.Inventory) iter.Seq2[int, int] {
	var all, dynamic []int
	declaring := map[string][]int{}
	for i, file := range files {
		if all = append(all, i); file.Open {
			dynamic = append(dynamic, i)
		}
		for _, g := range ownGroups(file) {
			if len(file.HostsOf(g.Name)) > 0 || !isUndeclared(g) {
				declaring[g.Name] = append(declaring[g.Name], i)
			}
		}
	}
	// The needs of a script or a plugin are unknown, so it joins its siblings, unless some of those are alternatives.
	hasAlternatives := false
	for _, holders := range declaring {
		hasAlternatives = hasAlternatives ||
			dynamic != nil && len(holders) > 1 && AreAlternatives(files[holders[0]], files[holders[1]])
	}
	return func(yield func(int, int) bool) {
		for i, file := range files {
			var needed []int
			// A file with only variables, or with rules for the constructed plugin, needs another file's hosts.
			_, mayAddHosts := file.MayAddHost("any.name")
			hasNoNames := file.HostCount() == 0 && len(ownGroups(file)) == 0 && len(file.AsRead.Errors()) == 0
			if hasNoNames && !mayAddHosts || file.Open && !hasAlternatives {
				needed = all
			}
			for _, g := range ownGroups(file) {
				if len(file.HostsOf(g.Name)) > 0 || !hasVarsOrParent(g) {
					continue
				}
				mayFill := func(j int) bool { _, ok := files[j].MayAddGroup(g.Name); return ok }
				completes := func(j int) bool {
					return (isUndeclared(g) || len(files[j].HostsOf(g.Name)) > 0) && !AreAlternatives(file, files[j])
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

// hasVarsOrParent reports whether a file gives a group variables, or a parent other than all.
func hasVarsOrParent(g *inventory.Group) bool {
	return g.HasVars() ||
		slices.ContainsFunc(g.Parents, func(parent *inventory.Group) bool { return parent.Name != inventory.All })
}

// isUndeclared reports whether an INI file names a group without declaring it. Ansible rejects such a file when it is
// read alone.
func isUndeclared(g *inventory.Group) bool {
	return !slices.ContainsFunc(g.Mentions, func(m inventory.Mention) bool {
		return m.Span.File != nil && (m.Kind == inventory.Header || m.Declares)
	})
}

// AreAlternatives reports whether two inventories put hosts in mostly the same groups, as two environments do.
func AreAlternatives(a, b *project.Inventory) bool {
	filled := func(inv *project.Inventory) []*inventory.Group {
		return lists.Keep(ownGroups(inv), func(g *inventory.Group) bool { return len(g.Direct()) > 0 })
	}
	ofA, ofB := filled(a), filled(b)
	common := lists.Keep(ofA, func(g *inventory.Group) bool { return len(b.HostsOf(g.Name)) > 0 })
	return convention.Suits(len(common), min(len(ofA), len(ofB)))
}
