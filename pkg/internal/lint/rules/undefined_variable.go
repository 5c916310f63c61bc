package rules

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/eval/reads"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

var undefinedVariable = &Rule{
	Name: "undefined-variable",
	Doc: Doc{
		Summary: "A task needs a variable that some of its hosts lack, although it is defined nearby.",
		Why: "The task fails for those hosts. The variable is set for another group or host, or next to another " +
			"inventory, or under `all:` and `vars:` in a variables file, where those are ordinary keys.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1
[db]
db1
-- inventory/group_vars/web.yml --
ntp_server: time.example.com
-- site.yml --
- hosts: all
  tasks:
    - debug: msg="{{ ntp_server }}"
`,
		Right: `-- inventory/hosts.ini --
[web]
web1
[db]
db1
-- inventory/group_vars/all.yml --
ntp_server: time.example.com
-- site.yml --
- hosts: all
  tasks:
    - debug: msg="{{ ntp_server }}"
`,
		Limits: "Only tasks that a host is sure to reach are evaluated. Nothing is reported if a role has a default " +
			"for the variable, if a command passes it with `-e`, or if something that was not read may set it, such " +
			"as a module that returns facts. Reads through `hostvars` are not checked. Only `preflight`, which " +
			"knows all of `-e`, reports a variable that is defined nowhere.",
	},
	run: func(p *pass) {
		for _, failure := range p.failuresOf(flow.UnsetVariable) {
			mayBePassed := !p.Workspace.Request.AsTyped &&
				(p.isPassedAnywhere(failure.Name) || p.asksFor(failure.Play.Run().Program, failure.Name))
			if mayBePassed {
				continue
			}
			if f, ok := p.unsetVariable(failure); ok {
				p.report(f)
			}
		}
	},
}

// neverDefined returns the variables that the code reads and does not define, if all of the run's -e is known.
// Otherwise the operator may pass them.
func (p *pass) neverDefined() []string {
	if !p.Workspace.Request.AsTyped {
		return nil
	}
	return lists.Keep(reads.Of(p.Project.Project).Names(), p.isNeverDefined)
}

func (p *pass) isNeverDefined(name string) bool {
	return p.Workspace.Request.AsTyped && !p.Index.Defines(name) && !playbook.MayBeSupplied(name)
}

func (p *pass) unsetVariable(failure *flow.ValueFailure) (diag.Finding, bool) {
	run, name := failure.Play.Run(), failure.Name
	f := p.failureFinding(failure)
	f.Name = name
	f.Details = []string{p.stopsAt(failure)}
	isOwn := func(d nearbyDefinition) bool {
		isItsFile := func(file flow.Definition) bool {
			return p.Tree().Real(file.Span().Path()) == p.Tree().Real(d.at.Path())
		}
		return d.isWrapped && slices.ContainsFunc(failure.Play.Variables(failure.Hosts.Min()).Files(), isItsFile)
	}
	nearby := p.nearbyVariables().byName[name]
	// unloaded-vars reports the files for groups that do not exist.
	own := slices.DeleteFunc(failure.Play.InventoryDefinitions(name), func(d flow.Definition) bool {
		exists, _ := run.Group(d.Owner)
		return d.Origin == flow.OfGroup && exists < flow.Possible
	})
	if i := slices.IndexFunc(nearby, isOwn); i >= 0 {
		f.Span = nearby[i].at
		f.Certainty = diag.Certain
		f.Message = fmt.Sprintf("%s is not defined, because it is nested under vars: as in an inventory", name)
		f.Details = append(f.Details, "in a variables file, each variable is a top-level key")
		if run.Evidence == diag.Inactive || run.Inventory.Evidence == diag.Inactive {
			f.Certainty = diag.CertainIfRun
		}
		f.Cause = fmt.Sprint(p.rule.Name, " ", f.Span.Path(), " ", f.Span.Start)
		return f, true
	}
	nearby = slices.DeleteFunc(slices.Clone(nearby), func(d nearbyDefinition) bool {
		return d.isWrapped || run.Inventory.Owns(d.at.Path())
	})
	switch {
	case len(own) > 0:
		f.Span = own[0].Span()
		f.Message = fmt.Sprintf("%s is set for %s, and other hosts need it too", name, ownerOf(own[0]))
		f.Cause = fmt.Sprint(p.rule.Name, " ", f.Span.Path(), " ", f.Span.Start)
	case len(nearby) > 0 && run.Inventory.Generated == nil && run.Inventory.Evidence > diag.Inactive:
		f.Span = nearby[0].at
		f.Message = fmt.Sprintf("%s needs %s, and does not load this file", p.rel(run.Inventory.Name), name)
		const rule = "Ansible reads only the given inventory, and the group_vars beside it and beside the playbook"
		f.Details = append(f.Details, rule)
		f.Cause = fmt.Sprint(p.rule.Name, " ", f.Span.Path(), " ", run.Inventory.Name)
		if run.Evidence < diag.Stated && !p.belongsToInventory(f.Span.Path()) {
			doubt(&f, diag.GuessedRun.Because("the file may be a layer that a second -i adds"))
		}
	case p.isNeverDefined(name) && !run.Inventory.Config.CachesFacts &&
		failure.Play.UnreadSetterBefore(failure.Step) == nil:
		f.Span, f.Related = failure.At, f.Related[1:]
		f.Message = fmt.Sprintf("the variable %s is not defined; set it, or pass it with -e", name)
		f.Cause = p.rule.Name + " " + name
	default:
		return f, false
	}
	if !p.isIntended(run) && p.valueFailures().runs[run.Inventory] > 1 {
		doubt(&f, diag.GuessedRun.Because("nothing shows that this playbook is run for these hosts without -e"))
	}
	return f, true
}

// belongsToInventory reports whether a file belongs to one of the project's inventories.
func (p *pass) belongsToInventory(path string) bool {
	return slices.ContainsFunc(p.AllInventories(), func(inv *project.Inventory) bool { return inv.Owns(path) })
}

func ownerOf(d flow.Definition) string {
	if d.Origin == flow.OfHost {
		return "host " + d.Owner
	}
	return "group " + d.Owner
}

// isPassedAnywhere reports whether any run of the project gets a variable from -e.
func (p *pass) isPassedAnywhere(name string) bool {
	return p.shared.passedVariables.Get(struct{}{}, func() map[string]bool {
		passed := map[string]bool{}
		for _, run := range p.Runs {
			for name := range run.ExtraVars {
				passed[name] = true
			}
		}
		return passed
	})[name]
}
