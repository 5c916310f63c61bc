package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// oneInventory is a workspace for the commands that show a single inventory.
type oneInventory struct {
	*discover.Workspace
	project   *project.Project
	inventory *project.Inventory
}

// openOne loads the inventory of -i, or else the configured one, or else the only one, with the playbooks of -p.
// If Ansible would reject any of them, it prints why and returns errFindings.
func (f *projectFlags) openOne(ctx context.Context, a *app) (*oneInventory, error) {
	request, err := f.request(a, nil)
	if err != nil {
		return nil, err
	}
	request.Choose = a.chooseInventory
	w, err := discover.Open(ctx, request)
	if err != nil {
		return nil, err
	}
	p := w.Projects[slices.IndexFunc(w.Projects, func(p *project.Project) bool { return len(p.Inventories) > 0 })]
	one := &oneInventory{w, p, p.Inventories[0]}
	if err := a.refuseFailed(one.inventory.AsRead); err != nil || len(f.playbooks) == 0 {
		return one, err
	}
	for _, pair := range p.Pairs {
		if pair.ListedVars != nil {
			a.say("invcheck: the extra_vars at %s apply", pair.ListedVars.Place(a.dir))
		}
	}
	return one, a.refuseBrokenPlaybooks(p)
}

func (a *app) chooseInventory(found []*project.Inventory) (*project.Inventory, error) {
	found = lists.Keep(found, func(inv *project.Inventory) bool { return !inv.Template })
	configured := lists.Keep(found, func(inv *project.Inventory) bool { return inv.Configured })
	if len(configured) == 1 {
		return configured[0], nil
	}
	switch len(found) {
	case 0:
		return nil, errors.New("no inventory is given, configured or found; pass -i")
	case 1:
		a.say("invcheck: no inventory is given or configured, so the only one found is used: %s",
			source.Rel(a.dir, found[0].Name))
		return found[0], nil
	}
	var choices strings.Builder
	for _, inv := range found {
		choices.WriteString("\n  " + a.sourceFlags(inv.Sources))
	}
	return nil, fmt.Errorf("there are %d inventories here; choose one:%s", len(found), &choices)
}

func (a *app) refuseBrokenPlaybooks(p *project.Project) (err error) {
	for _, program := range p.Programs {
		for _, file := range program.Playbooks {
			if file.Problem != "" && len(file.Plays) == 0 {
				a.sayError(source.NameOf(file.Path), "the playbook "+file.Problem)
				err = errFindings
			}
		}
		for _, broken := range program.Broken {
			fault := "does not exist"
			if broken.Cycle {
				fault = "imports itself"
			}
			a.sayError(broken.Target.Span(), fmt.Sprintf("the playbook %q %s", broken.Target.Source, fault))
			err = errFindings
		}
	}
	return err
}
