package refactor

import (
	"errors"
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
)

// isHostName reports whether the old name is a host's, and no group's. What defines a name outranks what uses it.
func (r *renamer) isHostName() bool {
	has := func(fits func(rewrite.Place) bool) bool { return slices.ContainsFunc(r.found.Of(r.Old), fits) }
	if has(func(p rewrite.Place) bool { return p.Kind.Defines() }) {
		return !has(func(p rewrite.Place) bool { return p.Kind.Defines() && p.Group })
	}
	return has(func(p rewrite.Place) bool { return p.Kind.Spells() && !p.Group }) &&
		!has(func(p rewrite.Place) bool { return p.Kind.Spells() && !p.Host })
}

// checkNames refuses names that Ansible cannot use, or keeps for itself.
func (r *renamer) checkNames() error {
	for _, name := range []string{r.Old, r.New} {
		if name == inventory.All || name == inventory.Ungrouped || inventory.IsLocalhost(name) {
			return fmt.Errorf("%q is a name that Ansible gives a meaning of its own", name)
		}
	}
	if r.Old == r.New {
		return errors.New("the old name and the new one are the same")
	}
	if err := rewrite.CheckWritable(r.New); err != nil {
		return fmt.Errorf("%q cannot name a %s: %w", r.New, r.Noun(), err)
	}
	return nil
}

// checkFree refuses a new name that a group or a host has already, or that Ansible would change.
func (r *renamer) checkFree() error {
	for _, inv := range r.found.Inventories {
		if name := inv.GroupName(r.New); name != r.New && !r.IsHost {
			return fmt.Errorf("%q cannot name a group: with force_valid_group_names, Ansible would turn it into %q",
				r.New, name)
		}
	}
	for _, place := range r.found.Of(r.New) {
		inv, kind := place.Inventory, "group"
		if !place.Group {
			kind = "host"
		}
		switch {
		case !place.Kind.Defines() || !r.found.Affects(place):
		case place.Unreached && (inv == nil || !inv.Has(r.Old)): // Its names never meet the old one.
		case place.Group && inv != nil && !r.IsHost && inv.GroupName(r.Old) == r.New: // Ansible rewrites the old name.
		case place.Group && inv != nil:
			return fmt.Errorf("there is a group %q already, at %s", r.New, inv.Group(r.New).Place().Place(r.w.Dir))
		default:
			return fmt.Errorf("there is a %s %q already, at %s", kind, r.New, place.Span.Place(r.w.Dir))
		}
	}
	for _, place := range r.Places {
		if at := place.Span.Path(); place.Kind == rewrite.VarsEntryPlace {
			if offer := rewrite.VarsEntry(place.Project, at, r.Old, r.New); offer.Fix == nil {
				return fmt.Errorf("cannot rename %q: %s", source.Rel(r.w.Root, at), offer.Obstacle.Message)
			}
		}
	}
	return nil
}

// checkKnown refuses an old name that only a pattern, a setting or a command has, or nothing at all.
func (r *renamer) checkKnown() error {
	if slices.ContainsFunc(r.Places, func(p rewrite.Place) bool {
		isSpelled := p.Kind.Spells() && p.Kind != rewrite.SettingPlace && p.Kind != rewrite.CommandPlace
		return isSpelled || p.Kind == rewrite.SuppliedPlace
	}) {
		return nil
	}
	for _, place := range r.found.Of(r.Old) {
		if reason := rewrite.ReadOnly(r.w, place.Span); place.Kind.Defines() && reason != "" {
			return refusal("%q is defined at %s, %s", r.Old, place.Span.Place(r.w.Dir), reason)
		}
	}
	var names []string
	what := "group or host"
	for _, inv := range r.found.Inventories {
		if names = append(names, inv.HostNames()...); r.IsHost {
			what = "host"
		} else {
			names = append(names, inv.GroupNames()...)
		}
	}
	slices.Sort(names)
	if near, ok := similar.Closest(r.Old, slices.Compact(names)); ok {
		return fmt.Errorf("nothing names a %s %q; did you mean %q?", what, r.Old, near)
	}
	return fmt.Errorf("nothing names a %s %q", what, r.Old)
}
