package discover

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// configuredInventory returns the inventory that Ansible reads by default in dir, or nil if none of its sources exists.
func (w *Workspace) configuredInventory(l *layout, dir string, candidates []candidate) *project.Inventory {
	var sources, absent []string
	for _, path := range w.ConfigAt(dir).Inventory {
		if w.Tree.Entry(path).Kind != source.Missing {
			sources = append(sources, path)
			continue
		}
		l.absent[dir] = append(l.absent[dir], path)
		if l.misplaced[path] = !w.MayAppear(path) && !w.isGenerated(l, dir, path, candidates); !l.misplaced[path] {
			absent = append(absent, path)
		}
	}
	if sources == nil {
		return nil
	}
	inv := w.newInventory(sources, dir, "named by Ansible's settings")
	inv.Home, inv.Configured, inv.Absent = dir, true, absent
	return inv
}

// isGenerated reports whether something creates an inventory that the ansible.cfg in dir names. That is so if it has a
// sample or a template, or if a file other than documentation mentions it, except as the value of -i.
func (w *Workspace) isGenerated(l *layout, dir, path string, candidates []candidate) bool {
	name := filepath.Base(path)
	pattern := `(-i|--inventory(?:-file)?)?[\s"'=>]+(?:\S*/)?` + regexp.QuoteMeta(name) + `(?:["'\s]|$)`
	written := regexp.MustCompile(pattern)
	lacksFlag := func(match []string) bool { return match[1] == "" }
	hasName := func(path string) bool {
		file := w.readText(path)
		return file != nil && strings.Contains(file.Text, name) &&
			slices.ContainsFunc(written.FindAllStringSubmatch(file.Text, -1), lacksFlag)
	}
	stem := func(name string) string { first, _, _ := strings.Cut(name, "."); return first }
	return slices.ContainsFunc(candidates, func(c candidate) bool {
		switch own := filepath.Base(c.path); {
		case convention.IsSampleOf(source.Rel(dir, c.path), source.Rel(dir, path)):
			return true
		case c.shape == inventory.Template:
			return stem(own) == stem(name)
		case c.shape != inventory.NotInventory || convention.IsProse(own):
			return false
		}
		return hasName(c.path)
	}) || slices.ContainsFunc(l.playbooks, hasName)
}

// Misplaced reports whether an ansible.cfg names an inventory at path that does not exist and that nothing creates.
func (w *Workspace) Misplaced(path string) bool {
	return w.hasSearched && w.Tree.Entry(path).Kind == source.Missing && w.layout().misplaced[path]
}

// findSamplesOfAbsent finds the samples that users copy to the path that ansible.cfg names. Such a sample is checked in
// place of the missing inventory.
func findSamplesOfAbsent(l *layout, found []*project.Inventory) {
	for dir, absent := range l.absent {
		for _, inv := range found {
			if slices.ContainsFunc(absent, func(path string) bool { return isSampleOf(inv, dir, path) }) {
				inv.Home, inv.Origin = dir, "a sample of the inventory that Ansible's settings name"
				l.sampled[dir] = true
			}
		}
	}
}

// IgnoredOriginal returns the path or glob of an inventory that is kept out of git, if inv is checked in its place as
// its sample. Otherwise it returns "". That inventory may have names which its sample never got.
func (w *Workspace) IgnoredOriginal(inv *project.Inventory) string {
	if inv.Evidence != diag.Inactive || !w.hasSearched {
		return ""
	}
	for _, path := range w.layout().absent[inv.Home] {
		if isSampleOf(inv, inv.Home, path) && w.MayAppear(path) {
			return path
		}
	}
	if dir := w.ignoredSiblings(inv); dir != "" {
		return filepath.Join(dir, "*")
	}
	return ""
}

func isSampleOf(inv *project.Inventory, dir, path string) bool {
	return convention.IsSampleOf(source.Rel(dir, inv.Name), source.Rel(dir, path))
}
