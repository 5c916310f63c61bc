package rewrite

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/closure"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// operation is what an expression does to the texts from which it computes a name.
type operation uint8

const (
	// filledIn puts them into fixed text, as in shop_{{ env }}.
	filledIn operation = iota
	// adjoined puts whole texts next to each other.
	adjoined
	// trimmed takes a part of a text, or changes its case.
	trimmed
	// rewritten may cut and join them in any way, as regex_replace and a filter of the project do.
	rewritten
)

// computation is an expression that computes a name.
type computation struct {
	span source.Span
	operation
	// glob matches all that a filledIn computation gives. The others have inputs.
	glob   string
	inputs closure.Set[input]
}

func endsTerm(c rune) bool { return !source.IsNameRune(c) && !strings.ContainsRune(".*"+hole, c) }

// globsOf returns a glob for each name in some shapes that has a hole, or that e does not spell.
func globsOf(e *expression, shapes []string) (globs []string) {
	for _, shape := range shapes {
		for term := range strings.FieldsFuncSeq(shape, endsTerm) {
			if strings.Contains(term, hole) || !strings.Contains(e.text, term) {
				globs = append(globs, strings.ReplaceAll(term, hole, "*"))
			}
		}
	}
	return globs
}

// concatenate records the names that n puts together. It reports whether one of n's operands may be a whole name.
func (t *tracer) concatenate(e *expression, n jinja.Node, shapes []string, r route) (hasWhole bool) {
	for _, glob := range globsOf(e, shapes) {
		switch {
		case glob == "*":
			hasWhole = true
		case strings.Trim(glob, "*") == "": // These may be lists.
			hasWhole = true
			t.record(e, n, adjoined, glob, r)
		default:
			t.record(e, n, rewritten, glob, r)
		}
	}
	return hasWhole
}

// compute records the names that a filter, a method or a slice gives. It reports whether they may be any at all.
func (t *tracer) compute(e *expression, n jinja.Node, op operation, r route) (isAny bool) {
	for _, glob := range globsOf(e, shapesOf(n, nil)) {
		isAny = isAny || !playbook.IsSpecific(glob)
		t.record(e, n, op, glob, r)
	}
	return isAny
}

func (t *tracer) record(e *expression, n jinja.Node, op operation, glob string, r route) {
	c := computation{span: e.span(n), operation: op, glob: glob}
	switch {
	case r.key != "" && r.key != anyKey: // Text has no keys.
		return
	case playbook.IsSpecific(glob):
		c.operation = filledIn
	default:
		if c.inputs = t.inputsOf(e, n); c.inputs.Has(unknownFilter) {
			t.untraced = append(t.untraced, c.span)
		}
	}
	t.computed = append(t.computed, c)
}

// ingredients are the texts that may help to make the old name of a subject, by where they come from.
type ingredients struct {
	ofCode                 closure.Set[input]
	hosts, sources, groups []string
}

func (f *finder) ingredientsOf(s Subject) ingredients {
	name := strings.ToLower(s.Old)
	nameRuns := runsOf(name)
	mayHelp := func(text string) bool {
		text = strings.ToLower(text)
		return strings.Contains(name, text) ||
			slices.ContainsFunc(nameRuns, func(run string) bool { return strings.Contains(text, run) }) ||
			slices.ContainsFunc(runsOf(text), func(run string) bool { return strings.Contains(name, run) })
	}
	isHelpful := func(in input) bool { return in.kind == writtenText && mayHelp(in.text) }
	found := ingredients{ofCode: f.traceOf(s.kind()).inputs.Where(isHelpful)}
	for _, inv := range f.Inventories {
		found.hosts = append(found.hosts, lists.Keep(inv.HostNames(), mayHelp)...)
		found.sources = append(found.sources, source.RelAll(source.Dir(f.w.Root), inv.Files)...)
		found.groups = append(found.groups, lists.Keep(inv.GroupNames(), mayHelp)...)
	}
	return found
}

// mayGive reports whether a computation is not known to differ from the subject's old name.
func (f *finder) mayGive(c computation, s Subject, from func() ingredients) bool {
	if !slices.Contains(f.matching(pattern.Term{Name: c.glob}), s.Old) {
		return false
	}
	if c.operation == filledIn || c.operation == rewritten && c.inputs.Has(runTimeText) {
		return true
	}
	texts := lists.Map(c.inputs.And(from().ofCode).Items(), func(in input) string { return in.text })
	// A host's name that is only sliced or joined is far more often an item of a list.
	if c.inputs.Has(hostNames) && (!s.IsHost || c.operation == rewritten) {
		texts = append(texts, from().hosts...)
	}
	if c.inputs.Has(sourcePaths) {
		texts = append(texts, from().sources...)
	}
	if c.inputs.Has(groupNames) && c.operation != adjoined {
		texts = append(texts, from().groups...)
	}
	if c.operation == adjoined {
		return isSequenceOf(s.Old, lists.Keep(texts, func(text string) bool { return text != s.Old }))
	}
	return hasPartsIn(s.Old, texts)
}

// isSequenceOf reports whether a name is some of the texts, one after the other.
func isSequenceOf(name string, texts []string) bool {
	reached := make([]bool, len(name)+1)
	reached[0] = true
	for i := range len(name) {
		for _, text := range texts {
			if reached[i] && strings.HasPrefix(name[i:], text) {
				reached[i+len(text)] = true
			}
		}
	}
	return reached[len(name)]
}

// hasPartsIn reports whether cutting and joining some texts may give a name, in any case and with any separators:
// each run of letters or digits in the name occurs in a text, or is a sequence of such runs.
func hasPartsIn(name string, texts []string) bool {
	all := strings.ToLower(strings.Join(texts, " "))
	runs := runsOf(all)
	return !slices.ContainsFunc(runsOf(strings.ToLower(name)), func(run string) bool {
		return !strings.Contains(all, run) && !isSequenceOf(run, runs)
	})
}

// runsOf returns the runs of letters and the runs of digits in a text.
func runsOf(text string) []string {
	return append(strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) }),
		strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsDigit(c) })...)
}

// doubtComputed covers the computed names for which the search has no place.
func (r *Review) doubtComputed(f *finder, s Subject) {
	from := sync.OnceValue(func() ingredients { return f.ingredientsOf(s) })
	for _, c := range f.traceOf(s.kind()).computed {
		isKnown := func(d Doubt) bool { return isOnSameLine(d.Span, c.span) }
		switch {
		case !f.mayGive(c, s, from) || slices.ContainsFunc(r.Doubts, isKnown) || !f.mayMeet(c.span.Path(), s.Old):
		case c.operation == filledIn:
			r.doubt(c.span, nil, "this can build %q from parts", s.Old)
		default:
			r.doubt(c.span, nil, "this computes the name of a %s, which may be %q", s.Noun(), s.Old)
		}
	}
	// A fact is taken to be the name only if nothing else explains where the group's hosts come from.
	hasHosts := func(inv *project.Inventory) bool { return inv.Group(s.Old) != nil && len(inv.HostsOf(s.Old)) > 0 }
	isMade := func(p Place) bool { return p.Kind == MadePlace }
	for _, c := range f.traceOf(s.kind()).fromFacts {
		if pattern.Glob(c.glob, s.Old) && !slices.ContainsFunc(f.Inventories, hasHosts) &&
			!slices.ContainsFunc(r.Places, isMade) && f.mayMeet(c.span.Path(), s.Old) {
			r.doubt(c.span, nil, "no inventory puts hosts in %q, so this task may make it from a fact", s.Old)
		}
	}
}
