package refactor

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// keepReachable gives the host its old name as ansible_host wherever Ansible connects to it by that name.
// It refuses a host that cannot be renamed by itself, or whose address would change.
func (r *renamer) keepReachable() error {
	projects := map[*project.Inventory]*project.Project{}
	for _, p := range r.w.Projects {
		for _, inv := range p.AllInventories() {
			projects[inv] = p
		}
	}
	for _, place := range r.Places {
		inv, at := place.Inventory, place.Span
		switch where := at.Place(r.w.Dir); {
		case place.Kind == rewrite.MadePlace:
			r.Blocked = append(r.Blocked, diag.Related{
				Span: at, Message: "add_host makes this host; check that it still gets the right ansible_host",
			})
		case inv == nil:
		case at.File == nil || at.IsName() || inv.Snapshot != nil && at.Path() == inv.Snapshot.Path:
			return refusal("the host %q comes from a script, a plugin or a snapshot, so it must be renamed there",
				r.Old)
		case at.Text() != r.Old && strings.Contains(at.Text(), "["):
			return refusal("the host %q is part of the range %s at %s; give it a line of its own first",
				r.Old, at.Text(), where)
		case place.Kind == rewrite.DeclaredPlace && projects[inv] != nil && inv.Generated == nil && !inv.Template:
			if err := r.keepAddress(projects[inv], inv, at); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *renamer) keepAddress(p *project.Project, inv *project.Inventory, declared source.Span) error {
	h, _ := inv.HostID(r.Old)
	needsAddress := false
	for _, dir := range varsDirs(p, inv) {
		address, connection := reachedBy(inv.Variables(dir).Of(h))
		if address != nil && strings.Contains(inventory.ScalarText(address.Value), "inventory_hostname") {
			return refusal("the address of %q is made from its name, at %s; give the host its own ansible_host first",
				r.Old, address.Key.Place(r.w.Dir))
		}
		needsAddress = needsAddress || address == nil && connection != "local"
	}
	if !needsAddress {
		return nil
	}
	edit, err := rewrite.SetAddress(declared, r.Old)
	if err != nil {
		return refusal("Ansible reaches %q by that name, so it needs an ansible_host at %s, and %w",
			r.Old, declared.Place(r.w.Dir), err)
	}
	r.Edits, r.addressed = append(r.Edits, edit), append(r.addressed, inv.Name)
	return nil
}

// reachedBy returns the variable that gives a host's address, if it has one, and its kind of connection.
func reachedBy(vars []inventory.Var) (address *inventory.Var, connection string) {
	for _, v := range vars {
		switch v.Name {
		case rewrite.AddressVar, "ansible_ssh_host":
			address = &v
		case "ansible_connection":
			connection = strings.TrimPrefix(inventory.ScalarText(v.Value), "ansible.builtin.")
		}
	}
	return address, connection
}

// checkHost makes sure that the host has its new name and its old address. It drops those from what has changed.
func (r *renamer) checkHost(renamed *Renamed, before, after *State) error {
	later := after.inventories()
	for name, inv := range before.inventories() {
		then := later[name]
		if then == nil || !inv.HasHost(r.Old) ||
			rewrite.ReadOnly(r.w, source.NameOf(inv.Name)) != "" && !then.HasHost(r.New) {
			continue
		}
		h, isRenamed := then.HostID(r.New)
		if !isRenamed || then.HasHost(r.Old) {
			return refusal("%s would still have the host %q, perhaps from a range", source.Rel(r.w.Dir, name), r.Old)
		}
		address, _ := reachedBy(then.Variables("").Of(h))
		if slices.Contains(r.addressed, name) && address == nil {
			return refusal("%q would have no address in %s; give it an ansible_host first",
				r.New, source.Rel(r.w.Dir, name))
		}
	}
	renamed.Vars = slices.DeleteFunc(renamed.Vars, func(c VarChange) bool {
		return c.Host == r.Old && c.Name == rewrite.AddressVar && c.From == nil
	})
	for i, c := range renamed.Plays {
		if slices.Contains(c.Lost, r.Old) && slices.Contains(c.Gained, r.New) {
			renamed.Plays[i].Lost = slices.DeleteFunc(c.Lost, func(host string) bool { return host == r.Old })
			renamed.Plays[i].Gained = slices.DeleteFunc(c.Gained, func(host string) bool { return host == r.New })
		}
	}
	renamed.Plays = slices.DeleteFunc(renamed.Plays, func(c PlayChange) bool { return len(c.Lost)+len(c.Gained) == 0 })
	return nil
}
