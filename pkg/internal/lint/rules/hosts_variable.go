package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

var hostsVariable = &Rule{
	Name: "hosts-variable",
	Doc: Doc{
		Summary: "A play's `hosts` reads a variable that only the inventory sets.",
		Why: "Ansible evaluates `hosts` before it has a host, so it does not see the inventory's variables, not even " +
			"`group_vars/all`. The run stops, or silently uses the `default` if there is one.",
		Wrong: `-- inventory/hosts.ini --
[blue]
web1
-- inventory/group_vars/all.yml --
live_side: blue
-- site.yml --
- hosts: "{{ live_side }}"
`,
		Right: `-- inventory/hosts.ini --
[blue]
web1
-- rollout.yml --
live_side: blue
-- site.yml --
- hosts: "{{ live_side }}"
  vars_files: [rollout.yml]
`,
		Limits: "A `default` that equals the inventory's value is not reported. Neither is a variable that is meant " +
			"to be passed in: a known run passes it with `-e`, a comment in the playbook shows that option, or a " +
			"task in the playbook tests that it is not defined. It is a note if a file that invcheck does not " +
			"interpret, such as a Taskfile, names the playbook.",
	},
	run: func(p *pass) {
		for _, run := range p.Runs {
			for _, play := range run.Plays {
				if play.Play.Hosts == nil || len(play.Play.Hosts.Texts) == 0 {
					continue
				}
				if slices.ContainsFunc(play.Body.VarsFiles, hasUnknownContent) {
					continue
				}
				names, stops := play.UnsetInPattern()
				for _, name := range names {
					p.checkHostsVariable(run, play, name, stops)
				}
			}
		}
	},
}

func hasUnknownContent(choice playbook.VarsChoice) bool {
	hasProblem := func(file *playbook.File) bool { return file.Problem != "" }
	return len(choice.Files) == 0 || slices.ContainsFunc(choice.Files, hasProblem)
}

// isPassedTo reports whether any run of a playbook gets a variable from -e.
func (p *pass) isPassedTo(program *playbook.Program, name string) bool {
	return slices.ContainsFunc(p.RunsOf(program), func(run *flow.Run) bool { return run.ExtraVars[name] != nil })
}

// asksFor reports whether a playbook expects a variable to be passed in: it tests whether the variable is defined, or a
// comment or a message shows the option.
func (p *pass) asksFor(program *playbook.Program, name string) bool {
	return slices.ContainsFunc(program.Playbooks, func(file *playbook.File) bool {
		return file.Source != nil && p.shared.asked.Get(variableIn{file.Source, name}, func() bool {
			return strings.Contains(file.Source.Text, name) && requestFor(name).MatchString(file.Source.Text)
		})
	})
}

type variableIn struct {
	file *source.File
	name string
}

func requestFor(variable string) *regexp.Regexp {
	quoted := regexp.QuoteMeta(variable)
	testsIt := `\b` + quoted + `\s+is\s+(not\s+|un)defined`
	showsOption := `(\s-e|--extra-vars)[ =].*\b` + quoted + `["']?[=:]`
	return regexp.MustCompile(testsIt + "|" + showsOption)
}

func (p *pass) checkHostsVariable(run *flow.Run, play *flow.Play, name string, stops bool) {
	unseen := slices.DeleteFunc(play.InventoryDefinitions(name), func(d flow.Definition) bool {
		written, _ := d.Written()
		isTaken := func(term flow.Term) bool { return term.Name == inventory.ScalarText(written) }
		return !stops && slices.ContainsFunc(play.Terms, isTaken)
	})
	if len(unseen) == 0 || p.isPassedTo(run.Program, name) || p.asksFor(run.Program, name) {
		return
	}
	f := diag.Finding{
		Span: play.Play.Hosts.Span(), Name: name, Inventories: inventoryNames(run.Inventory),
		Message: fmt.Sprintf("hosts cannot see %q, which only the inventory sets", name),
		Details: []string{
			"the play uses its default instead",
			"set the variable in the play's vars or vars_files, or pass it with -e",
		},
		Related: []diag.Related{{Span: unseen[0].Span(), Message: "set here"}},
	}
	f.Grounds = diag.Grounds{Certainty: diag.Likely, Evidence: run.Evidence}
	if stops {
		f.Certainty = diag.CertainIfRun
		f.Details[0] = "Ansible stops at this play"
	} else if !slices.ContainsFunc(unseen, func(d flow.Definition) bool { return d.Owner == inventory.All }) {
		f.Doubt = diag.Harmless.Because("the inventory's value may be meant only for the tasks")
	}
	if !f.Doubt.Exists() {
		f.Doubt = p.LauncherDoubt(run)
	}
	p.reportName(f)
}
