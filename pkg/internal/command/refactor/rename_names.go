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

// checkNames refuses names that Ansible cannot use, or keeps for itself.
func (r *renamer) checkNames() error {
	for _, name := range []string{r.Old, r.New} {
		switch {
		case name == "":
			return errors.New("a group's name cannot be empty")
		case name == inventory.All || name == inventory.Ungrouped || inventory.IsLocalhost(name):
			return fmt.Errorf("%q is a name that Ansible gives a meaning of its own", name)
		}
	}
	if r.Old == r.New {
		return errors.New("the old name and the new one are the same")
	}
	if err := rewrite.CheckWritable(r.New); err != nil {
		return fmt.Errorf("%q cannot name a group: %w", r.New, err)
	}
	return nil
}

// checkFree refuses a new name that a group or a host has already, or that Ansible would change.
func (r *renamer) checkFree() error {
	for _, inv := range r.found.Inventories {
		if name := inv.GroupName(r.New); name != r.New {
			return fmt.Errorf("%q cannot name a group: with force_valid_group_names, Ansible would turn it into %q", r.New, name)
		}
	}
	for _, place := range r.found.Of(r.New) {
		inv, kind := place.Inventory, "group"
		if !place.Group {
			kind = "host"
		}
		switch {
		case !place.Kind.Defines():
		case place.Unreached && (inv == nil || inv.Group(r.Old) == nil): // Its names never meet the old one.
		case place.Group && inv != nil && inv.GroupName(r.Old) == r.New: // Ansible rewrites the old name to the new one.
		case place.Group && inv != nil:
			return fmt.Errorf("there is a group %q already, at %s", r.New, inv.Group(r.New).Place().Place(r.w.Dir))
		default:
			return fmt.Errorf("there is a %s %q already, at %s", kind, r.New, place.Span.Place(r.w.Dir))
		}
	}
	for _, place := range r.places {
		if at := place.Span.Path(); place.Kind == rewrite.VarsEntryPlace {
			if offer := rewrite.VarsEntry(place.Project, at, r.Old, r.New); offer.Fix == nil {
				return fmt.Errorf("cannot rename %q: %s", source.Rel(r.w.Root, at), offer.Obstacle.Message)
			}
		}
	}
	return nil
}

// unknown is the error for an old name that names no group.
func (r *renamer) unknown() error {
	var groups []string
	for _, inv := range r.found.Inventories {
		if _, isHost := inv.HostID(r.Old); isHost {
			return fmt.Errorf("%q is a host, not a group", r.Old)
		}
		groups = append(groups, inv.GroupNames()...)
	}
	slices.Sort(groups)
	if near, ok := similar.Closest(r.Old, slices.Compact(groups)); ok {
		return fmt.Errorf("nothing names a group %q; did you mean %q?", r.Old, near)
	}
	return fmt.Errorf("nothing names a group %q", r.Old)
}
