package rules

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

var hostsVariable = &Rule{
	Name: "hosts-variable",
	Doc: Doc{
		Summary: "A play's `hosts` reads a variable that only the inventory sets.",
		Why: "Ansible fills in `hosts` before it has a host, so it does not look at the inventory's variables, not even at " +
			"`group_vars/all`. The run stops, or with a `default` it silently takes that.",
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
		Limits: "A `default` that equals the inventory's value is fine, and so is a variable that is meant to be passed in: " +
			"a known run has it under `-e`, a comment in the playbook shows that, or a task there tests that it is not defined.",
	},
	run: func(p *pass) {
		for _, run := range p.Runs {
			for _, play := range run.Plays {
				if play.Play.Hosts == nil || len(play.Play.Hosts.Texts) == 0 || slices.ContainsFunc(play.Body.VarsFiles, mayHoldAnything) {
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

func mayHoldAnything(choice playbook.VarsChoice) bool {
	return len(choice.Files) == 0 || slices.ContainsFunc(choice.Files, func(file *playbook.File) bool { return file.Problem != "" })
}

// isPassedTo tells whether any run of a playbook has a variable among its extra ones.
func (p *pass) isPassedTo(program *playbook.Program, name string) bool {
	return slices.ContainsFunc(p.RunsOf(program), func(run *flow.Run) bool { return run.ExtraVars[name] != nil })
}

// asksFor tells whether a playbook shows that a variable is to be passed in: it tests for it, or a comment or a message shows the option.
func (p *pass) asksFor(program *playbook.Program, name string) bool {
	quoted := regexp.QuoteMeta(name)
	asking := regexp.MustCompile(`\b` + quoted + `\s+is\s+(not\s+|un)defined|(\s-e|--extra-vars)[ =].*\b` + quoted + `["']?[=:]`)
	return slices.ContainsFunc(program.Playbooks, func(file *playbook.File) bool { return file.Source != nil && asking.MatchString(file.Source.Text) })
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
		Span: play.Play.Hosts.Span(), Name: name, Inventories: namesOf(run.Inventory),
		Message: fmt.Sprintf("hosts cannot see %q, which only the inventory sets", name),
		Details: []string{"the play takes its default instead", "set the variable in the play's vars or vars_files, or pass it with -e"},
		Related: []diag.Related{{Span: unseen[0].Span(), Message: "set here"}},
	}
	f.Grounds = diag.Grounds{Certainty: diag.Likely, Evidence: run.Evidence}
	if stops {
		f.Certainty, f.Details[0] = diag.CertainIfRun, "Ansible stops at this play"
	} else if !slices.ContainsFunc(unseen, func(d flow.Definition) bool { return d.Owner == inventory.All }) {
		f.Doubt = diag.Harmless.Because("the inventory's value may be for the tasks alone")
	}
	p.reportName(f)
}
