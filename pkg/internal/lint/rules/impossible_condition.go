package rules

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

var impossibleCondition = &Rule{
	Name: "impossible-condition",
	Doc: Doc{
		Summary: "A condition asks for a host that is in several groups at once, and no inventory has one.",
		Why: "The task is always skipped. Often `group_names` (the groups of this host) was written instead of " +
			"`groups` (those of the inventory). Or a list under `when` was meant as alternatives, but all of its " +
			"items must be true.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1
[db]
db1
-- site.yml --
- hosts: all
  tasks:
    - debug: msg="connect to the database"
      when: "'web' in group_names and 'db' in group_names"
`,
		Right: `-- inventory/hosts.ini --
[web]
web1
[db]
db1
-- site.yml --
- hosts: all
  tasks:
    - debug: msg="connect to the database"
      when: "'web' in group_names and 'db' in groups"
`,
		Limits: "Each of the groups must have hosts in one inventory. Nothing is reported if any inventory has a " +
			"script or plugin, or if a run may add hosts to one of the groups.",
	},
	run: func(p *pass) {
		seen := map[*playbook.Body]bool{}
		seenTemplate := map[*playbook.File]bool{}
		for _, run := range p.Runs {
			for _, play := range run.Plays {
				if seen[play.Body] {
					continue
				}
				seen[play.Body] = true
				for _, step := range play.Body.Steps {
					p.checkMemberships(run, conditionTests(step.Task.When))
					for _, file := range step.Templates {
						if !seenTemplate[file] && file.Template != nil && len(file.Template.Uses) > 1 {
							seenTemplate[file] = true
							p.checkTemplateConditions(run, file.Template)
						}
					}
				}
			}
		}
	},
}

func conditionTests(conditions []*playbook.Text) []*playbook.Use {
	var tests []*playbook.Use
	for _, text := range conditions {
		if len(text.Uses) > 0 {
			tests = appendTests(tests, text, text.Expr)
		}
	}
	return tests
}

func (p *pass) checkTemplateConditions(run *flow.Run, text *playbook.Text) {
	jinja.Walk(text.Template, func(n jinja.Node) bool {
		if branch, ok := n.(*jinja.If); ok {
			p.checkMemberships(run, appendTests(nil, text, branch.Cond))
		}
		return true
	})
}

// appendTests appends the groups that the host must be in for x to be true.
func appendTests(tests []*playbook.Use, text *playbook.Text, x jinja.Expr) []*playbook.Use {
	binary, ok := x.(*jinja.Binary)
	if !ok {
		return tests
	}
	isName := func(x jinja.Expr, name string) bool {
		variable, ok := x.(*jinja.Name)
		return ok && variable.Name == name
	}
	var use *playbook.Use
	switch {
	case binary.Op == "and":
		return appendTests(appendTests(tests, text, binary.X), text, binary.Y)
	case binary.Op != "in":
	case isName(binary.Y, "group_names"):
		use = membershipOf(text, binary.X)
	case isName(binary.X, "inventory_hostname"):
		hosts := binary.Y
		if filter, ok := hosts.(*jinja.Filter); ok && (filter.Name == "default" || filter.Name == "d") {
			hosts = filter.X
		}
		use = text.UseAt(hosts, "")
	}
	if use != nil && use.Name != "" && use.Var == "" && use.Kind.NeedsGroup() {
		tests = append(tests, use)
	}
	return tests
}

// membershipOf returns the use that looks for a literal name in group_names, or nil.
func membershipOf(text *playbook.Text, name jinja.Expr) *playbook.Use {
	literal, ok := name.(*jinja.Literal)
	for _, use := range text.Uses {
		if ok && use.Kind == playbook.Membership && literal.Value == use.Name {
			return use
		}
	}
	return nil
}

func (p *pass) checkMemberships(run *flow.Run, tests []*playbook.Use) {
	if len(tests) < 2 {
		return
	}
	groups := lists.Map(tests, func(use *playbook.Use) string { return use.Name })
	slices.Sort(groups)
	groups = slices.Compact(groups)
	hasAll := false
	mayHold := func(inv *project.Inventory) bool {
		each, together := haveHosts(inv, groups)
		hasAll = hasAll || each
		return together || inv.Open
	}
	if slices.ContainsFunc(p.Inventories, mayHold) || !hasAll || slices.ContainsFunc(p.Siblings(), mayHold) ||
		slices.ContainsFunc(p.Runs, func(run *flow.Run) bool { return mayFill(run, groups) }) {
		return
	}
	last := tests[len(tests)-1]
	p.reportPlace(diag.Finding{
		Grounds: diag.Grounds{Certainty: diag.Likely, Evidence: run.Evidence},
		Span:    last.Span, Name: last.Name,
		Message: fmt.Sprintf("this condition is never true: no host is in %s at once",
			diag.List(lists.Map(groups, strconv.Quote))),
		Details: lines("group_names has only the groups of this host; " +
			`to test whether a group exists, use "in groups", and for alternatives use "or"`),
	})
}

// haveHosts reports whether each group has hosts, and whether some host is in all of them.
func haveHosts(inv *project.Inventory, groups []string) (each, together bool) {
	var common flow.Hosts
	for i, group := range groups {
		hosts, _ := inv.GroupHosts(group)
		if len(hosts) == 0 {
			return false, false
		}
		if members := bitset.Of(hosts...); i == 0 {
			common = members
		} else {
			common = common.And(members)
		}
	}
	return true, !common.Empty()
}

// mayFill reports whether a run may put hosts into one of groups.
func mayFill(run *flow.Run, groups []string) bool {
	return run.MakesUnknown() || slices.ContainsFunc(groups, func(group string) bool {
		declared, _ := run.Inventory.GroupHosts(group)
		_, hosts := run.Group(group)
		return !hosts.Dormant.Without(bitset.Of(declared...)).Without(bitset.Of(flow.Anyone)).Empty()
	})
}
