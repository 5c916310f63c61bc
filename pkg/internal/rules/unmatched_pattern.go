package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/flow"
	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/lists"
	"github.com/invcheck/invcheck/pkg/internal/pattern"
	"github.com/invcheck/invcheck/pkg/internal/similar"
)

var unmatchedPattern = &Rule{
	Name: "unmatched-pattern",
	Doc: Doc{
		Summary: "A term of a play's `hosts` matches no group and no host.",
		Why: "Ansible warns, skips the term or the whole play, and exits 0. It is an error if the play gets no host in a run " +
			"that you named, and otherwise a warning. It is only a note if the group is optional: commented out in an inventory, " +
			"tested for in the code, made by a task of the run, or listed under `optional_groups`. A play that stands above the task that makes its group is a warning. Exclusions, `default()` " +
			"fallbacks, and groups of another inventory give notes too. A sample with no hosts gives a warning only for a " +
			"name that is defined nowhere, in a playbook that it otherwise suits.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1
-- site.yml --
- hosts: web:mail
`,
		Right: `-- inventory/hosts.ini --
[web]
web1
[mail]
-- site.yml --
- hosts: web:mail
`,
		Limits: "If the inventories lack more than ten of the targeted names, and most of them, or more than twenty in any case, the project counts as a framework, " +
			"and only a run that you name gives more than notes.",
	},
	run: func(p *pass) {
		for _, c := range p.clusters {
			for _, g := range c.gaps {
				if len(g.terms) > 0 && !g.breaksLookups() && !p.isMisspeltInCode(g.name) {
					p.reportName(c.unmatchedPattern(g))
				}
			}
		}
	},
}

func (c *cluster) unmatchedPattern(g *gap) diag.Finding {
	first := g.terms[0]
	f := diag.Finding{
		Severity: first.severity, Span: first.Span, Name: g.name, Inventories: c.alone(), Related: c.placesOf(g),
		Message: fmt.Sprintf("%q matches no group and no host", g.name), Details: []string{first.reason},
	}
	if first.reason == "" {
		f.Details[0] = c.skippedPlays(g)
	}
	if comesTooEarly(first.run, first.play, g.name) {
		f.Details = append(f.Details, "the playbook makes the group only once this play has its hosts")
	}
	c.hint(&f)
	return f
}

// comesTooEarly tells whether a play goes without hosts, for a group that its own file makes further down.
func comesTooEarly(run *flow.Run, play *flow.Play, group string) bool {
	at := play.Play.Span
	return play.Hosts.Best() == flow.Never && slices.ContainsFunc(run.Joins, func(j *flow.Join) bool {
		return j.Group == group && j.Play.Play.Span.File == at.File && j.Play.Play.Span.Start >= at.Start
	})
}

// skippedPlays says what a gap's terms do to the plays of one run.
func (c *cluster) skippedPlays(g *gap) string {
	run := g.terms[0].run
	terms := lists.Keep(g.terms, func(term idleTerm) bool { return term.run == run })
	idle := len(lists.Keep(terms, func(term idleTerm) bool { return term.play.Hosts.Best() == flow.Never }))
	if idle == 0 {
		return fmt.Sprintf("%s of %s %s the term, and %s on with the others", diag.Count(len(terms), "play"), c.pass.rel(run.Program.Path),
			diag.Agree(len(terms), "ignores", "ignore"), diag.Agree(len(terms), "goes", "go"))
	}
	return fmt.Sprintf("%s of %s %s no host, and Ansible exits 0", diag.Count(idle, "play"), c.pass.rel(run.Program.Path), diag.Agree(idle, "gets", "get"))
}

var hasFallback = regexp.MustCompile(`\|\s*(default|d)\s*\(`)

func (c *cluster) judgeTerm(run *flow.Run, play *flow.Play, term flow.Term) verdict {
	if reason := c.excuse(run, play, term); reason != "" {
		return verdict{diag.Note, reason}
	}
	switch {
	case term.Vague || term.Use != nil && term.Use.Default:
		return verdict{diag.Warning, "no group or host fits this term, whatever the variable holds"}
	case run.Evidence == diag.Named && !c.Sample && play.Hosts.Best() == flow.Never && play.Err == nil && !comesTooEarly(run, play, term.Name):
		return verdict{severity: diag.Error}
	}
	return verdict{severity: diag.Warning}
}

// fit returns how many more of the names that a run's plays are for the inventory has than it lacks.
func (c *cluster) fit(run *flow.Run) int {
	balance := 0
	for name, uses := range c.pass.codeOf(run.Program).groups.of {
		switch {
		case name == inventory.All || !slices.ContainsFunc(uses, isTarget):
		case c.Has(name):
			balance++
		case !c.made[name] && !inventory.IsLocalhost(name):
			balance--
		}
	}
	return balance
}

// excuse returns why a term may well match nothing, or "".
func (c *cluster) excuse(run *flow.Run, play *flow.Play, term flow.Term) string {
	p, name := c.pass, term.Name
	isFallback := term.Use != nil && term.Use.Default || term.Use == nil && hasFallback.MatchString(play.Play.Pattern())
	switch {
	case term.Op == pattern.Exclude:
		return "it is only excluded, which does no harm"
	case term.Wild:
		return "the run makes groups whose names are not known, and this may be one"
	case isFallback && (term.Use == nil || term.Use.Family == "" || p.fitsSomeName(term.Use.Family)):
		return "it is only what a variable falls back on"
	case term.Use != nil && slices.ContainsFunc(c.groupsLike(name), func(m similar.Match) bool { return isBeside(term.Use, m.Name) }):
		return "the pattern has the group under another spelling too"
	case c.isOptional(name, run) || p.codeOf(run.Program).mayMake(name) && !comesTooEarly(run, play, name):
		return "the group is optional"
	case c.Sample && (c.isStrayTemplate() || c.pass.isDefined(name) || c.fit(run) <= 0):
		return "the inventory is a sample"
	case strings.HasPrefix(name, "<") && strings.HasSuffix(name, ">"):
		return "it looks like a placeholder"
	case run.Evidence == diag.Named:
		return ""
	case p.Elsewhere().Defines(name) || !term.IsLiteral() && p.fitsSomeName(name):
		return "another inventory or a test scenario has it"
	case p.isPartial():
		return "the inventories lack most of the names that the plays target"
	}
	return ""
}
