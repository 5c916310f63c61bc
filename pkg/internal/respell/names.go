package respell

import (
	"errors"
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
	"github.com/invcheck/invcheck/pkg/internal/similar"
	"github.com/invcheck/invcheck/pkg/internal/source"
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
	if err := checkWritable(r.New); err != nil {
		return fmt.Errorf("%q cannot name a group: %w", r.New, err)
	}
	for _, inv := range r.inventories {
		if name := inv.GroupName(r.New); name != r.New {
			return fmt.Errorf("%q cannot name a group: with force_valid_group_names, Ansible would turn it into %q", r.New, name)
		}
	}
	return nil
}

// checkFree refuses a new name that a group or a host has already.
func (r *renamer) checkFree() error {
	taken := func(kind string, at source.Span) error {
		return fmt.Errorf("there is a %s %q already, at %s", kind, r.New, at.Place(r.w.Dir))
	}
	for _, inv := range r.inventories {
		// Where Ansible rewrites the old name to the new one, the two are one group.
		if group := inv.Group(r.New); group != nil && inv.GroupName(r.Old) != r.New {
			return taken("group", group.Place())
		}
		if host, ok := inv.HostID(r.New); ok {
			return taken("host", inv.HostPlace(host))
		}
	}
	for _, p := range r.w.Projects {
		for _, place := range p.Scenarios().Groups {
			if place.Name == r.New {
				return taken("group", place.Span)
			}
		}
		for _, file := range p.Files {
			for _, use := range p.Index.Uses(file) {
				switch {
				case use.Name != r.New:
				case use.Kind == playbook.Made:
					return taken("group", use.Span)
				case use.Kind == playbook.HostMade:
					return taken("host", use.Span)
				}
			}
		}
	}
	return nil
}

// unknown is the error for an old name that names no group.
func (r *renamer) unknown() error {
	var groups []string
	for _, inv := range r.inventories {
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
