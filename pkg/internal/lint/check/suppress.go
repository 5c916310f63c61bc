package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

const (
	suppressionMarker = "invcheck:"
	suppressionRule   = "unused-suppression"
)

var (
	// suppressionComment captures how the comment opens, its form, and its rules if it has the brackets.
	suppressedRule    = memo.Regexp(`[^,\s]+`)
	blockScalarHeader = memo.Regexp(`(^|[:-][ \t]+)([&!]\S*[ \t]+)*[|>][-+\d]*([ \t]+#.*|[ \t]*)$`)
)

// suppression is one comment such as `# invcheck: ignore[rule, rule] reason`.
type suppression struct {
	span source.Span
	// opener is "#", ";" or "{#".
	opener string
	form   string
	rules  []source.Span
	// before is the text that precedes the comment on its line.
	before string
	line   int
	// last is the last line that the comment covers, starting from its own.
	last int
	used map[string]bool
}

// suppress drops the findings that comments in files cover, and adds a warning for each comment that is wrong or covers
// nothing. It needs findings of every severity, including those of disabled rules. If only a part of the project was
// checked, isChecked reports whether a file is in that part; otherwise it is nil.
func suppress(
	findings []diag.Finding, files []*source.File, ruleNames []string, isChecked func(path string) bool,
) []diag.Finding {
	comments := map[string][]*suppression{}
	var commented []*source.File
	files = lists.Unique(files)
	for i, found := range memo.Parallel(files, suppressionsIn) {
		if file := files[i]; found != nil && comments[file.Path] == nil {
			comments[file.Path] = found
			commented = append(commented, file)
		}
	}
	unsuppressed := slices.DeleteFunc(slices.Clone(findings), func(f diag.Finding) bool {
		covered := useSuppressions(comments[f.Span.Path()], f)
		// A folded fact of another rule with the same severity could have been reported instead, so its comments count
		// too.
		for _, fact := range f.Folded {
			isEquivalent := fact.Rule != f.Rule && fact.Severity == f.Severity
			covered = isEquivalent && useSuppressions(comments[fact.Span.Path()], fact) || covered
		}
		return covered
	})
	kept := slices.Clip(unsuppressed)
	for _, file := range commented {
		if isChecked != nil && !isChecked(file.Path) {
			continue
		}
		misread := misreadComments(file)
		for _, s := range comments[file.Path] {
			kept = append(kept, s.faults(ruleNames, misread(s), unsuppressed)...)
		}
	}
	return kept
}

// markerKey caches whether a file has the marker, from one check to the next.
type markerKey struct{}

// mayHaveMarker searches for the marker starting at its "v". A search stops at every byte that equals the first, and
// "i" is common.
func mayHaveMarker(file *source.File) bool {
	return strings.Contains(file.Text, suppressionMarker[strings.IndexByte(suppressionMarker, 'v'):])
}

func suppressionsIn(file *source.File) []*suppression {
	if !source.Parsed(file, markerKey{}, mayHaveMarker) {
		return nil
	}
	var found []*suppression
	for _, at := range diag.SuppressionComment().FindAllStringSubmatchIndex(file.Text, -1) {
		s := &suppression{span: file.Span(at[0], at[1]), form: file.Text[at[4]:at[5]], used: map[string]bool{}}
		if s.opener = file.Text[at[2] : at[2]+1]; s.opener == "{" {
			s.opener = "{#"
		}
		if at[6] >= 0 {
			for _, name := range suppressedRule().FindAllStringIndex(file.Text[at[6]:at[7]], -1) {
				s.rules = append(s.rules, file.Span(at[6]+name[0], at[6]+name[1]))
			}
		}
		s.line = s.span.From().Line
		s.before = strings.TrimPrefix(file.Text[file.Line(s.line).Start:at[0]], source.BOM)
		s.last = s.lastCovered()
		found = append(found, s)
	}
	return found
}

func (s *suppression) isTrailing() bool { return strings.TrimSpace(s.before) != "" }

// lastCovered returns the last line that the comment covers: its own if it follows code, or else the next line that is
// not a comment. If that line opens a YAML block scalar, which cannot contain comments, the whole scalar is covered.
func (s *suppression) lastCovered() int {
	file, n := s.span.File, s.line
	text := func(n int) string { return file.Line(n).Text() }
	if !s.isTrailing() {
		for n = min(n+1, file.LineCount()); n < file.LineCount() && isCommentLine(text(n)); {
			n++
		}
	}
	if blockScalarHeader().MatchString(text(n)) {
		depth := leadingWidth(text(n), " -")
		if strings.ContainsAny(text(n)[depth:depth+1], "|>") { // A list item is indented relative to its dash.
			depth = leadingWidth(text(n), " ")
		}
		for n < file.LineCount() && (strings.TrimSpace(text(n+1)) == "" || leadingWidth(text(n+1), " ") > depth) {
			n++
		}
	}
	return n
}

func isCommentLine(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "#") || strings.HasPrefix(text, ";") ||
		strings.HasPrefix(text, "{#") && strings.Index(text, "#}") == len(text)-2
}

func leadingWidth(text, chars string) int { return len(text) - len(strings.TrimLeft(text, chars)) }

// useSuppressions reports whether any of comments covers f, and marks each that does.
func useSuppressions(comments []*suppression, f diag.Finding) bool {
	if len(comments) == 0 {
		return false
	}
	line, covered := f.Span.From().Line, false
	for _, s := range comments {
		reaches := s.form == "ignore-file" || s.form == "ignore" && s.line <= line && line <= s.last
		if reaches && slices.ContainsFunc(s.rules, func(rule source.Span) bool { return rule.Text() == f.Rule }) {
			s.used[f.Rule], covered = true, true
		}
	}
	return covered
}

func (s *suppression) faults(ruleNames []string, misread misreading, unsuppressed []diag.Finding) []diag.Finding {
	warning := func(at source.Span, name, message string, details ...string) diag.Finding {
		return diag.Finding{
			Rule:     suppressionRule,
			Severity: severityOf(diag.Grounds{Certainty: diag.Likely}),
			Span:     at,
			Name:     name,
			Message:  message,
			Details:  details,
		}
	}
	if misread != (misreading{}) {
		message := "this suppression is not a comment to Ansible: " + misread.effect
		return []diag.Finding{warning(s.span, "", message, misread.advice)}
	}
	if len(s.rules) == 0 || s.form != "ignore" && s.form != "ignore-file" {
		message := "this suppression has no effect: write ignore[rule] or ignore-file[rule]"
		return []diag.Finding{warning(s.span, "", message)}
	}
	var found []diag.Finding
	for _, at := range s.rules {
		switch name := at.Text(); {
		case !slices.Contains(ruleNames, name):
			f := warning(at, name, fmt.Sprintf("no rule is named %q", name))
			if near, ok := similar.Closest(name, ruleNames); ok {
				f.Suggestion, f.Message = near, fmt.Sprintf("%s; did you mean %q?", f.Message, near)
			}
			found = append(found, f)
		case !s.used[name]:
			f := warning(at, name, fmt.Sprintf("there is no %q finding here to suppress", name))
			f.Related = s.nearMisses(name, unsuppressed)
			found = append(found, f)
		}
	}
	return found
}

// nearMisses returns the findings of rule that the comment may be meant for: those with a related position under it,
// and those on the next line, as when the comment is above a play's name and not above its hosts.
func (s *suppression) nearMisses(rule string, findings []diag.Finding) (near []diag.Related) {
	isNear := func(at source.Span) bool {
		return at.Path() == s.span.Path() && s.line <= at.From().Line && at.From().Line <= s.last+1
	}
	for _, f := range findings {
		isRelatedNear := func(r diag.Related) bool { return isNear(r.Span) }
		if f.Rule == rule && (isNear(f.Span) || slices.ContainsFunc(f.Related, isRelatedNear)) {
			near = append(near, diag.Related{Span: f.Span, Message: "the finding is here, so put the comment here"})
		}
	}
	slices.SortFunc(near, func(a, b diag.Related) int { return a.Span.Compare(b.Span) })
	return near
}
