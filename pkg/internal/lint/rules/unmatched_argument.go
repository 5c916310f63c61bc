package rules

import (
	"errors"
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/cmdline"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

var unmatchedArgument = &Rule{
	Name: "unmatched-argument",
	Doc: Doc{
		Summary: "A term of `--limit`, an ad hoc pattern, or a host given with `-e` matches nothing " +
			"in the command's inventory.",
		Why: "Ansible warns and continues without the term, so a mistyped exclusion runs on the hosts that it was " +
			"meant to leave out. It is an error if the name has a look-alike and is defined nowhere, or if the limit " +
			"leaves no hosts. An exclusion is a note if the group is optional or another inventory has it.",
		Wrong: `-- hosts.ini --
[web]
web1
web2
[canary]
web1
-- site.yml --
- hosts: web
-- deploy.sh --
ansible-playbook -i hosts.ini site.yml --limit 'web:!canray'
`,
		Right: `-- hosts.ini --
[web]
web1
web2
[canary]
web1
-- site.yml --
- hosts: web
-- deploy.sh --
ansible-playbook -i hosts.ini site.yml --limit 'web:!canary'
`,
		Limits: "A word that is not literal is not checked. If other arguments may choose another inventory, " +
			"a name is reported only if it has a look-alike and is defined nowhere.",
		Fix: "With `--unsafe-fixes`, replaces the name with its look-alike.",
	},
	run: func(p *pass) {
		for _, run := range p.Runs {
			if isNamedByUser(run) {
				p.checkOwnExclusions(run)
			}
		}
		for _, call := range p.Calls {
			if call.Inventory != nil && !call.Inventory.Sample {
				p.checkCall(call, p.RunsOfCall(call))
			}
		}
	},
}

// isNamedByUser reports whether a run's extra variables come from invcheck's flags and settings,
// and not from a command in the repository.
func isNamedByUser(run *flow.Run) bool { return run.Evidence == diag.Named }

// argument is a pattern term on Ansible's command line.
type argument struct {
	pattern.Term
	// flag names the option that holds it, such as "--limit".
	flag string
	span source.Span
	// isUnsure is set when arguments that were not read may choose another inventory.
	isUnsure bool
	// leavesNoHost is set when the pattern that it belongs to selects no host.
	leavesNoHost bool
}

func (p *pass) checkCall(call *project.Call, runs []*flow.Run) {
	p.checkTerms(call, runs, limitFlag, call.Limit)
	p.checkTerms(call, runs, "the pattern", call.Pattern)
	for _, run := range runs {
		for _, given := range run.GivenTerms() {
			a := argument{Term: given.Term.Term, flag: "-e " + given.Var, span: given.Written, isUnsure: call.Unsure}
			if word, ok := cmdline.FindValue(call.ExtraVars, given.Var, given.Name); ok {
				a.span = word.Span()
			}
			if !isNamedByUser(run) && p.Tree().IsFile(a.span.Path()) {
				p.reportGiven(run, given, a)
			}
		}
	}
}

const limitFlag = "--limit"

func (p *pass) checkTerms(call *project.Call, runs []*flow.Run, flag string, terms []cmdline.Term) {
	for _, term := range terms {
		if slices.ContainsFunc(runs, func(run *flow.Run) bool { return p.Miss(run, term.Term) == nil }) {
			continue
		}
		a := argument{Term: term.Term, flag: flag, span: term.Word.Span(), isUnsure: call.Unsure}
		if result, err := pattern.Match(call.Inventory, cmdline.Pattern(terms)); err == nil && !call.HasUnknownTerms {
			a.leavesNoHost = len(result.Hosts) == 0
		}
		if f, ok := p.unmatchedArgument(runs[0], a); ok {
			p.reportPlace(f)
		}
	}
}

// checkOwnExclusions reports the exclusions in the extra variables of flags and settings.
// The rules for a play's pattern check their other terms.
func (p *pass) checkOwnExclusions(run *flow.Run) {
	for _, given := range run.GivenTerms() {
		a := argument{Term: given.Term.Term, flag: "-e " + given.Var, span: given.Written}
		if !p.Tree().IsFile(a.span.Path()) {
			a.span = given.Span
		}
		if given.Op == pattern.Exclude && !run.Inventory.Sample {
			p.reportGiven(run, given, a)
		}
	}
}

func (p *pass) reportGiven(run *flow.Run, given flow.GivenTerm, a argument) {
	if f, ok := p.unmatchedArgument(run, a); ok {
		f.Related = append(f.Related, playPlace(given.Play.Play))
		p.reportMissing(a.Name, weightFailure, f)
	}
}

var plainName = memo.Regexp(`^[\w.-]+$`)

func (p *pass) unmatchedArgument(run *flow.Run, a argument) (diag.Finding, bool) {
	miss := p.Miss(run, a.Term)
	if miss == nil || miss.Doubt != "" || errors.Is(miss.Err, pattern.ErrUnsupported) {
		return diag.Finding{}, false
	}
	if miss.Status == names.Misspelt && miss.Mismatch.DryRun != nil || a.isUnsure && !miss.IsTypo {
		return diag.Finding{}, false // The inventory has the wrong name, or the term is meant for another.
	}
	certainty := diag.CertainIfRun
	if a.isUnsure {
		certainty = diag.Likely
	} else if miss.IsTypo || miss.Err != nil || a.leavesNoHost && a.flag == limitFlag {
		certainty = diag.Certain
	}
	f := diag.Finding{
		Grounds: miss.Grounds(certainty), Inventories: inventoryNames(run.Inventory),
		Span: a.span, Name: a.Name, Suggestion: miss.Suggestion,
	}
	f.Message = fmt.Sprintf("%q in %s matches no group and no host", a.Name, a.flag)
	switch {
	case miss.Err != nil:
		f.Message = fmt.Sprintf("Ansible stops at %q in %s", a.Text, a.flag)
		f.Details = lines("%v", miss.Err)
	case a.Op == pattern.Exclude:
		f.Details = lines("it excludes nothing, and Ansible only warns")
	case a.leavesNoHost && a.flag == limitFlag:
		f.Details = lines("the limit leaves no host, so Ansible does not start")
	default:
		f.Details = lines("Ansible warns, and continues without it")
	}
	if f.Suggestion != "" {
		f.Message += fmt.Sprintf("; did you mean %q?", f.Suggestion)
	}
	if miss.IsTypo && a.span.Text() == a.Name && plainName().MatchString(f.Suggestion) {
		f.Fix = &diag.Fix{Edits: []diag.Edit{{Span: a.span, Text: f.Suggestion}}}
	}
	return f, true
}
