package inventory

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// The rules that are checked during loading. Their names are part of the public interface.
const (
	RuleUnparsedSource     = "unparsed-source"
	RuleIgnoredSource      = "ignored-source"
	RuleSyntax             = "inventory-syntax"
	RuleUndeclaredGroup    = "undeclared-group"
	RuleMisspeltChild      = "misspelt-child"
	RuleGroupCycle         = "group-cycle"
	RuleInvalidRange       = "invalid-range"
	RuleMisplacedKey       = "misplaced-key"
	RuleDuplicateKey       = "duplicate-key"
	RuleAccidentalHost     = "accidental-host"
	RuleConflictingAddress = "conflicting-address"
	RuleHostGroupClash     = "host-group-clash"
	RuleInvalidGroupName   = "invalid-group-name"
	RuleStaleSnapshot      = "stale-snapshot"
)

const (
	// maxFindings is the most findings of one rule in a file. maxRelated is the most related places in a finding.
	maxFindings = 100
	maxRelated  = 20
	// maxQuoted is the most bytes of a name that a finding repeats.
	maxQuoted = 200
)

// fault builds a finding.
type fault diag.Finding

func newFault(rule string, at source.Span, name, format string, args ...any) *fault {
	return &fault{Rule: rule, Span: at, Name: clip(name), Message: fmt.Sprintf(format, args...)}
}

func (f *fault) detail(format string, args ...any) *fault {
	f.Details = append(f.Details, fmt.Sprintf(format, args...))
	return f
}

func (f *fault) relate(at source.Span, format string, args ...any) *fault {
	if at.File != nil && len(f.Related) < maxRelated {
		f.Related = append(f.Related, diag.Related{Span: at, Message: fmt.Sprintf(format, args...)})
	}
	return f
}

// suggest sets the correct spelling of the name. It adds a fix if the fault's span is exactly that name.
func (f *fault) suggest(right string, safe bool) *fault {
	f.Suggestion = right
	if f.Span.Text() == f.Name {
		f.edit(f.Span, right, safe)
	}
	return f
}

func (f *fault) edit(at source.Span, text string, safe bool) *fault {
	if f.Fix == nil {
		f.Fix = &diag.Fix{Safe: safe}
	}
	f.Fix.Edits = append(f.Fix.Edits, diag.Edit{Span: at, Text: text})
	return f
}

// report records a fault. A fault that is reached twice through a YAML alias is recorded once.
func (l *loader) report(certainty diag.Certainty, f *fault) {
	f.Certainty = certainty
	place := findingPlace{f.Span, f.Rule, f.Message}
	kind := findingKind{f.Span.Path(), f.Rule, certainty}
	if l.reported[place] {
		return
	}
	if l.counts[kind]++; l.counts[kind] > maxFindings {
		return
	}
	l.reported[place] = true
	l.Findings = append(l.Findings, diag.Finding(*f))
}

func isError(f diag.Finding) bool { return f.Certainty == diag.Certain && !f.Doubt.Exists() }

type findingPlace struct {
	span          source.Span
	rule, message string
}

type findingKind struct {
	path, rule string
	certainty  diag.Certainty
}

// noteOmitted adds the number of omitted findings to the last finding of each kind.
func (l *loader) noteOmitted() {
	for i := range slices.Backward(l.Findings) {
		f := (*fault)(&l.Findings[i])
		kind := findingKind{f.Span.Path(), f.Rule, f.Certainty}
		if more := l.counts[kind] - maxFindings; more > 0 {
			f.detail("%d more in this file are not shown, because of the limit of %d for one rule", more, maxFindings)
			delete(l.counts, kind)
		}
	}
}

// refuse records a fault that makes Ansible reject a source. Reading stops, except during error recovery.
func (l *loader) refuse(f *fault) {
	l.stopped = !l.recovering
	l.report(diag.Certain, f)
}

func (l *loader) skip(path string, kind diag.UncheckedKind, reason string) {
	l.Unchecked = append(l.Unchecked, diag.Unchecked{Path: path, Reason: reason, Kind: kind})
}

func clip(name string) string {
	if len(name) > maxQuoted {
		return strings.ToValidUTF8(name[:maxQuoted], "") + "..."
	}
	return name
}

func quote(name string) string { return strconv.Quote(clip(name)) }

func quoteAll(names []string) string { return diag.List(lists.Map(names, quote)) }

// label returns text up to its first equals sign, since the rest may be a secret.
func label(text string) string {
	name, _, _ := strings.Cut(text, "=")
	return name
}
