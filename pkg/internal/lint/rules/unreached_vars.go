package rules

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/eval/reads"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

var unreachedVars = &Rule{
	Name: "unreached-vars",
	Doc: Doc{
		Summary: "A playbook needs a variable from a `group_vars` folder that is next to another playbook.",
		Why: "Ansible reads `group_vars` beside the inventory and beside the playbook that holds the play, and " +
			"nowhere else. A playbook in another folder never loads them, and fails on the first task that needs one " +
			"of their variables.",
		Wrong: `-- inventory/hosts.ini --
[db]
db1
-- group_vars/all.yml --
backup_target: vault.example.com
-- site.yml --
- hosts: db
-- chores/backup.yml --
- hosts: db
  tasks:
    - debug: msg="{{ backup_target }}"
`,
		Right: `-- inventory/hosts.ini --
[db]
db1
-- inventory/group_vars/all.yml --
backup_target: vault.example.com
-- site.yml --
- hosts: db
-- chores/backup.yml --
- hosts: db
  tasks:
    - debug: msg="{{ backup_target }}"
`,
		Limits: "Only a task's arguments and templates are checked. The variable must have no `default`, and be " +
			"unset with every inventory that the playbook is paired with.",
	},
	run: func(p *pass) {
		for _, folder := range p.VarsFolders {
			if !folder.BesidePlaybook || folder.ForHosts {
				continue
			}
			for _, run := range p.Runs {
				if need, ok := p.firstUnmetNeed(run, folder); ok && p.isUnmetEverywhere(run, need) {
					p.reportPlace(need.finding(run, folder))
				}
			}
		}
	},
}

// unmetNeed is a text that fails because a variable is not set.
type unmetNeed struct {
	// play is an index into the run's plays.
	play int
	step *playbook.Step
	text *playbook.Text
	set  groupSetting
}

// firstUnmetNeed returns the first text of a run that fails, and would not if its play read the folder.
func (p *pass) firstUnmetNeed(run *flow.Run, folder *project.VarsFolder) (unmetNeed, bool) {
	dir := filepath.Dir(folder.Path)
	if !slices.Contains(folder.Inventories, run.Inventory) || slices.Contains(run.Inventory.VarsDirs, dir) {
		return unmetNeed{}, false
	}
	for i, play := range run.Plays {
		if play.Body.Dir == dir || play.Body.Opaque || play.Unread != nil || play.Hosts.Sure.Empty() {
			continue
		}
		there := p.groupSettings(run.Inventory, dir)
		here := p.groupSettings(run.Inventory, play.Body.Dir)
		missed := func(name string) bool {
			hasDefault := func(role playbook.PublicRole) bool { return role.Defaults()[name] != nil }
			return len(there.byName[name]) > 0 && len(here.byName[name]) == 0 &&
				!slices.ContainsFunc(play.Body.Public, hasDefault) && !p.isPassedTo(run.Program, name)
		}
		for _, step := range play.Body.Steps {
			for _, text := range reads.Rendered(step) {
				// Render a text once for each host, however many variables it reads.
				unsetOn := map[inventory.HostID]string{}
				for _, name := range text.Reads {
					if !missed(name) {
						continue
					}
					for _, set := range there.byName[name] {
						hosts := sampleHosts(run.Inventory, there.hostsOf(set.layer.Group).And(play.Hosts.Sure))
						if len(hosts) == 0 {
							continue
						}
						if _, isTried := unsetOn[hosts[0]]; !isTried {
							unsetOn[hosts[0]] = play.UnsetAt(step, text, hosts[0])
						}
						if unsetOn[hosts[0]] == name {
							return unmetNeed{i, step, text, set}, true
						}
					}
				}
			}
		}
	}
	return unmetNeed{}, false
}

// isUnmetEverywhere reports whether the variable is unset in every inventory that the playbook is paired with.
func (p *pass) isUnmetEverywhere(run *flow.Run, need unmetNeed) bool {
	return p.HoldsOnEveryInventory(run, func(other *flow.Run) bool {
		return need.play >= len(other.Plays) || len(other.Plays[need.play].InventoryDefinitions(need.set.Name)) == 0
	})
}

func (n unmetNeed) finding(run *flow.Run, folder *project.VarsFolder) diag.Finding {
	reader := source.Rel(filepath.Dir(folder.Path), run.Plays[n.play].Play.Span.Path())
	return diag.Finding{
		Grounds: diag.Grounds{Certainty: diag.Likely, Evidence: run.Evidence},
		Span:    source.NameOf(folder.Path), Name: inventory.GroupVarsDir, Inventories: inventoryNames(run.Inventory),
		Message: fmt.Sprintf("%s never loads this group_vars, and needs %q from it", reader, n.set.Name),
		Details: lines("Ansible reads group_vars beside the inventory and beside the play's own playbook; " +
			"move it beside the inventory, or link to it"),
		Related: []diag.Related{{Span: n.text.Span(), Message: "needed here"}, {Span: n.set.Key, Message: "set here"}},
	}
}
