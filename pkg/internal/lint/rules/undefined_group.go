package rules

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

var undefinedGroup = &Rule{
	Name: "undefined-group",
	Doc: Doc{
		Summary: "Code looks up or tests a group that neither the inventory nor the run defines.",
		Why: "A lookup such as `groups['db']` fails on an undefined variable, often late in the run. `default`, `is " +
			"defined`, `'db' in groups` and the play's own pattern count as guards, as Ansible evaluates them; a " +
			"bare `when: groups['db']` does not. A `fail` or an `assert` that the missing group triggers counts as a " +
			"lookup. It is an error if you name the run and hosts are sure to reach the lookup. It is also an error " +
			"if you name the inventory, plays target the group, and more than one playbook fails without it. A name " +
			"that passes the four tests for a missing name is a warning even if nothing fails: under a guard, in a " +
			"test of `group_names`, or in a variable that nothing reads.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1
-- site.yml --
- hosts: web
  tasks:
    - debug: msg="{{ groups['cache'] | join(',') }}"
`,
		Right: `-- inventory/hosts.ini --
[web]
web1
# [cache]
-- site.yml --
- hosts: web
  tasks:
    - debug: msg="{{ groups['cache'] | default([]) | join(',') }}"
`,
		Limits: "A source that was not read may supply the group; use `--snapshot` to check it. A name that is " +
			"computed from facts is not checked. Tags other than `never` count only in a command that selects them.",
	},
	run: func(p *pass) {
		for _, s := range p.Scopes {
			p.checkFailures(s)
		}
		for _, name := range p.Code.Groups.Names {
			p.checkDefinedNowhere(name)
		}
	},
}

// checkFailures reports the lookups that fail on a missing group.
func (p *pass) checkFailures(s *names.Scope) {
	isListed := map[string]bool{}
	for _, run := range s.Runs {
		for _, failure := range run.Failures {
			f, ok := p.failure(run, failure)
			if !ok || failure.MinHosts > 0 {
				continue
			}
			f.Message = fmt.Sprintf("group %q is not in the inventory", f.Name)
			if p.In(run, f.Name).Status == names.Made {
				f.Message += ", and the run has not created it yet"
			}
			if !isListed[f.Name] && !f.Doubt.Exists() {
				isListed[f.Name] = true
				lookups := lists.Keep(s.Code.Groups.Of(f.Name), names.IsPlainLookup)
				f.Related = slices.Concat(f.Related, unusedGroupsOf(s), placesOf(lookups))
			}
			if p.MayLack(run, f.Name) {
				f.Inventories = nil
				f.Details = append(f.Details, p.whichLack(f.Name)...)
			}
			weight := weightFailure
			if failure.Level == flow.Dormant {
				weight = weightSwitchedOff
			} else if evidence, ok := s.Essential(run, f.Name); ok {
				f.Certainty = diag.CertainIfRun
				f.Evidence = evidence
			}
			p.reportMissing(f.Name, weight, f)
		}
	}
}

// whichLack names the inventories on which a lookup of a group fails, if there are several that it could be about.
func (p *pass) whichLack(group string) []string {
	if len(p.Scopes) == 1 {
		return nil
	}
	return p.shared.lacking.Get(group, func() []string {
		isAbout := func(f *flow.Failure) bool { return f.Group == group }
		fails := func(run *flow.Run) bool { return slices.ContainsFunc(run.Failures, isAbout) }
		var lacking []string
		for _, s := range p.Scopes {
			if !s.IsPlaceholder() && !s.Has(group) && slices.ContainsFunc(s.Runs, fails) {
				lacking = append(lacking, p.rel(s.Name))
			}
		}
		if len(lacking) == 0 {
			return nil
		}
		return lines("it is missing from %s", diag.List(lacking))
	})
}

var failureOutcomes = map[flow.Level]string{
	flow.Sure:     "",
	flow.Possible: " if a host gets that far",
	flow.Dormant:  " once the variables switch this code on",
}

// failure returns a finding, without a message, for a task that fails because a group is missing or too small. It
// returns false if the group is misspelt or the file is excluded.
func (p *pass) failure(run *flow.Run, failure *flow.Failure) (diag.Finding, bool) {
	if p.Scope(run.Inventory).IsMisspelt(failure.Group) || p.Workspace.Settings.Excluded(failure.Span.Path()) {
		return diag.Finding{}, false
	}
	f := aboutRun(run, diag.Likely)
	f.Span = failure.Span
	f.Name = failure.Group
	f.Evidence = p.EvidenceOfFailure(run, failure)
	doubtOf := p.FailureDoubt
	switch failure.Level {
	case flow.Sure:
		f.Certainty = diag.CertainIfRun
	case flow.Possible:
		if run.Inventory.Generated != nil && p.In(run, f.Name).Status != names.Nowhere {
			doubtOf = p.DormantDoubt // A scenario need not have the groups of a feature that it may not switch on.
		}
	case flow.Dormant:
		doubtOf = p.DormantDoubt
		if failure.MinHosts > 0 {
			f.Certainty = diag.Possible
		}
	}
	f.Doubt = doubtOf(run, f.Name)
	how := "fails at this lookup"
	if failure.Stop != nil {
		how = "stops at its own check of the group"
		f.Related = []diag.Related{{Span: failure.Stop.Span}}
	}
	f.Details = lines("%s %s%s", p.rel(run.Program.Path), how, failureOutcomes[failure.Level])
	if failure.Unread != nil {
		f.Details = append(f.Details, "this is not certain: "+failure.Unread.String()+" may add it")
	}
	return f, true
}

// checkDefinedNowhere reports a name that nothing defines and that is used outside the patterns of plays. Such code may
// never fail, so the mistake can go unnoticed.
func (p *pass) checkDefinedNowhere(name string) {
	uses := lists.Keep(p.Code.Groups.Of(name), func(use *playbook.Use) bool {
		return use.Play == nil && (use.Via.File == nil || !p.Index.Redefines(use.Var)) &&
			!convention.IsProse(filepath.Base(use.Span.Path()))
	})
	isBuiltIn := name == inventory.All || name == inventory.Ungrouped || inventory.IsLocalhost(name)
	isMade := func(s *names.Scope) bool { return s.Makes(name) }
	if len(uses) == 0 || isBuiltIn || p.Profile.IsOptional(name) || p.Profile.IsOperatorSupplied(name) ||
		slices.ContainsFunc(p.Scopes, isMade) || p.IsDefined(name) || p.IsMisspelt(name) {
		return
	}
	isSecondSpelling := func(use *playbook.Use) bool {
		return slices.ContainsFunc(p.Scopes, func(s *names.Scope) bool { return s.HasAlternativeSpelling(use) })
	}
	if uses = slices.DeleteFunc(uses, isSecondSpelling); len(uses) == 0 {
		return
	}
	// Prefer a use that is in the project's own files and in use.
	weight := func(use *playbook.Use) diag.Evidence {
		if _, isForeign := p.Workspace.Foreign(use.Span.Path()); isForeign {
			return 0
		}
		return p.EvidenceAt(use.Span.Path())
	}
	first := slices.MaxFunc(uses, func(a, b *playbook.Use) int { return cmp.Compare(weight(a), weight(b)) })
	p.reportMissing(name, weightUnevaluated, diag.Finding{
		Grounds: diag.Grounds{Certainty: diag.Likely, Doubt: p.UseDoubt(name, uses)},
		Span:    first.Span, Name: name, Related: placesOf(uses),
		Message: fmt.Sprintf("group %q is defined nowhere", name),
		Details: []string{effectOf(first, "the intended group")},
	})
}
