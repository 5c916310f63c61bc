package rewrite

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Doubts returns what depends on a group's old name, or may, and that no edit can follow. found must be of both names.
// counts picks the places that bear on the change. While there is any doubt, no rename of the group is proved.
func Doubts(w *discover.Workspace, counts func(Place) bool, found *Found, old, new string) []diag.Related {
	var c Change
	matches := func(name string, at source.Span) bool {
		return slices.ContainsFunc(found.Of(name), func(p Place) bool { return p.Kind == MatchPlace && p.Span == at })
	}
	for _, place := range found.Of(old) {
		switch {
		case !counts(place):
		case place.Kind == BuiltPlace:
			c.block(place.Span, "this can build %q from parts", old)
		case place.Kind == MatchPlace && !matches(new, place.Span):
			c.block(place.Span, "this pattern matches %q and not %q", old, new)
		case place.Kind.Spells() && IsOutside(w, place.Span):
			c.block(place.Span, "this names %q, and is outside the project", old)
		}
	}
	for _, word := range found.WordsOf(old) {
		if word.Problem != "" && !word.InProse {
			c.block(word.Span, "this may name %q, in a file that %s", old, word.Problem)
		}
	}
	for _, file := range found.Unsearched {
		if file.Kind != diag.Encrypted || holdsTasks(w, file.Path) {
			c.Blocked = append(c.Blocked, diag.Related{Span: source.NameOf(file.Path), Message: fmt.Sprintf("this may name %q, and %s", old, file.Reason)})
		}
	}
	return c.Blocked
}

// IsOutside tells whether a place lies outside the project, where nothing is written.
func IsOutside(w *discover.Workspace, at source.Span) bool {
	path := at.Path()
	if at.IsName() { // A link is moved itself, wherever it leads.
		path = filepath.Dir(path)
	}
	return !source.Within(w.Tree.Real(w.Root), w.Tree.Real(path))
}

// holdsTasks tells an encrypted playbook or list of tasks from the usual encrypted file, which holds secrets and no group.
func holdsTasks(w *discover.Workspace, path string) bool {
	for _, p := range w.Projects {
		for _, program := range p.Programs {
			if slices.ContainsFunc(program.Playbooks, func(file *playbook.File) bool { return file.Path == path }) {
				return true
			}
		}
	}
	return convention.IsTaskFolder(filepath.Base(filepath.Dir(path)))
}

// Suppliers returns the sources of an inventory that were not run, and from which a group must come, or may well.
func Suppliers(inv *project.Inventory, found *Found, group string) []diag.Related {
	var c Change
	supply, ok := inv.MayAddGroup(group)
	if !ok || supply.Source.Path == "" {
		return nil
	}
	has := func(wanted ...PlaceKind) bool {
		return slices.ContainsFunc(found.Of(group), func(p Place) bool { return p.Group && slices.Contains(wanted, p.Kind) })
	}
	spelt := slices.IndexFunc(found.WordsOf(group), func(w Word) bool { return w.Span.Path() == supply.Source.Path && !w.InProse })
	hosts, _ := inv.GroupHosts(group)
	switch {
	case supply.Breadth > inventory.AnyName:
		c.block(supply.Span, "this source gives %q; change it, or the tags that it reads", group)
	case spelt >= 0 && supply.Source.Plugin == "":
		c.block(found.WordsOf(group)[spelt].Span, "this source was not run, and may give %q", group)
	case len(hosts) == 0 && !has(MadePlace) && (inv.Evidence > diag.Aside || !has(DeclaredPlace)):
		c.block(supply.Span, "only this source can put hosts in %q; change it, or the tags that it reads", group)
	}
	return c.Blocked
}
