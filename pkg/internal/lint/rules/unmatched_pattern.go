package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

var unmatchedPattern = &Rule{
	Name: "unmatched-pattern",
	Doc: Doc{
		Summary: "A term of a play's `hosts` matches no group and no host.",
		Why: "Ansible warns, skips the term or the whole play, and continues. It is a warning if the name passes the " +
			"four tests for a missing name. It is an error if you name the run, and the play gets no hosts or " +
			"`host_pattern_mismatch = error` stops it. An exclusion or a `default()` fallback is a note. A play that " +
			"comes before the task that creates its group is a warning.",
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
		Limits: "A source that was not read may supply the name, and most plugins may supply a host of any name.",
	},
	run: func(p *pass) {
		p.forRuns(func(p *pass, run *flow.Run) {
			byName := map[string][]unmatchedTerm{}
			var missing []string
			for _, play := range run.Plays {
				for _, term := range play.Terms {
					if !names.IsUnmatched(play, term) || isMisread(term) {
						continue
					}
					if p.Workspace.Settings.Excluded(term.Span.Path()) {
						continue
					}
					if byName[term.Name] == nil {
						missing = append(missing, term.Name)
					}
					byName[term.Name] = append(byName[term.Name], unmatchedTerm{term, play})
				}
			}
			for _, name := range missing {
				if !p.Scope(run.Inventory).IsMisspelt(name) {
					p.reportUnmatched(run, byName[name])
				}
			}
		})
	},
}

type unmatchedTerm struct {
	flow.Term
	play *flow.Play
}

// reportUnmatched reports the terms of one run that have the same name.
func (p *pass) reportUnmatched(run *flow.Run, terms []unmatchedTerm) {
	s, skipped := p.Scope(run.Inventory), p.skippedPlays(run, terms)
	for _, term := range terms {
		f := aboutRun(run, patternCertainty(term.play))
		f.Span = term.Span
		f.Name = term.Name
		f.Doubt = p.doubtFromTerm(s, term)
		f.Message = fmt.Sprintf("%q matches no group and no host", term.Name)
		f.Details = []string{skipped}
		f.Related = []diag.Related{{Span: term.Span, Message: playPlace(term.play.Play).Message, Lead: diag.AlsoAt}}
		doubtOf := p.SkipDoubt
		switch {
		case s.Config.PatternMismatch == ansiblecfg.Fail && !term.Vague && !term.Wild:
			doubtOf = p.FailureDoubt
			f.Doubt = diag.Doubt{}
			f.Details = lines("Ansible stops at this play, since host_pattern_mismatch is error")
			if term.play.Unread == nil {
				f.Certainty = diag.CertainIfRun
			}
		case term.Vague || isFallback(term):
			f.Certainty = diag.Likely
			f.Details = lines("no group or host fits this term, whatever the variable holds")
		case comesTooEarly(run, term):
			doubtOf = p.FailureDoubt
			f.Certainty = diag.Likely
			f.Details = append(f.Details, "the playbook creates the group only after this play selects its hosts")
		case s.Sample || p.Code.ExpectsAbsence(term.Name) || term.play.Err != nil:
			f.Certainty = diag.Likely
		case term.play.Unread != nil:
			f.Details = append(f.Details, "this is not certain: "+term.play.Unread.String()+" may add it")
		}
		if !f.Doubt.Exists() { // This may search the whole repository.
			f.Doubt = doubtOf(run, term.Name)
			f.Evidence = p.EvidenceAbout(run, term.Name)
		}
		if !f.Doubt.Exists() {
			f.Related = slices.Concat(unusedGroupsOf(s), f.Related)
		}
		p.reportMissing(term.Name, weightSkipped, f)
	}
}

// skippedPlays describes how unmatched terms affect the plays of their run.
func (p *pass) skippedPlays(run *flow.Run, terms []unmatchedTerm) string {
	program := p.rel(run.Program.Path)
	idle := len(lists.Keep(terms, func(term unmatchedTerm) bool { return term.play.Hosts.Best() == flow.Never }))
	if n := len(terms); idle == 0 {
		return fmt.Sprintf("%s of %s %s the term, and %s on with the others",
			diag.Count(n, "play"), program, diag.Agree(n, "ignores", "ignore"), diag.Agree(n, "goes", "go"))
	}
	return fmt.Sprintf("%s of %s %s no host, and %s skipped",
		diag.Count(idle, "play"), program, diag.Agree(idle, "gets", "get"), diag.Agree(idle, "is", "are"))
}

// comesTooEarly reports whether a play gets no hosts because its own file creates the group further down.
func comesTooEarly(run *flow.Run, term unmatchedTerm) bool {
	at := term.play.Play.Span
	return term.play.Hosts.Best() == flow.Never && slices.ContainsFunc(run.Joins, func(j *flow.Join) bool {
		return j.Group == term.Name && j.Play.Play.Span.File == at.File && j.Play.Play.Span.Start >= at.Start
	})
}

var hasFallback = memo.Regexp(`\|\s*(default|d)\s*\(`)

// isFallback reports whether a term comes from a default() in the pattern, and not from a value that someone set.
func isFallback(term unmatchedTerm) bool {
	if term.Use != nil {
		return term.Use.Default && term.Use.Name == term.Name
	}
	written := term.play.Play.Pattern()
	return hasFallback().MatchString(written) && strings.Contains(written, term.Name)
}

// doubtFromTerm returns why a term may be meant to match nothing, regardless of its name.
func (p *pass) doubtFromTerm(s *names.Scope, term unmatchedTerm) diag.Doubt {
	switch {
	case term.Op == pattern.Exclude:
		return diag.Harmless.Because("it is only excluded, which does no harm")
	case term.Wild:
		return diag.UnreadSource.Because("the run creates groups whose names are not known, and this may be one")
	case isFallback(term) && (term.Use == nil || term.Use.Family == "" || p.FitsSomeName(term.Use.Family)):
		return diag.Optional.Because("it is only a variable's fallback value")
	case term.Use != nil && s.HasAlternativeSpelling(term.Use):
		return diag.Harmless.Because("the pattern has the group under another spelling too")
	case convention.HasPlaceholder(term.Name):
		return diag.NotInUse.Because("it looks like a placeholder")
	}
	return diag.Doubt{}
}
