package rewrite

import (
	"slices"
	"strings"
	"unicode"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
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
	inputs *inputs
}

// inputs are the texts that may go into an expression.
type inputs struct {
	texts                                     []string
	hasHosts, hasGroups, hasFacts, hasSources bool
	// isOpen is set if there are others, which only a run has.
	isOpen bool
	// hasUnknown is set if some of them pass through a filter whose result is unknown.
	hasUnknown bool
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
		c.inputs = new(inputs)
		if t.gather(c.inputs, e, n, map[tracedRead]bool{}); c.inputs.hasUnknown {
			t.untraced = append(t.untraced, c.span)
		}
	}
	t.computed = append(t.computed, c)
}

// gather adds the literals under n, and those of the variables that it reads.
func (t *tracer) gather(in *inputs, e *expression, n jinja.Node, seen map[tracedRead]bool) {
	jinja.Walk(n, func(n jinja.Node) bool {
		if text, ok := jinja.StringOf(n); ok {
			in.texts = append(in.texts, text)
		} else if text, ok := n.(*jinja.Text); ok {
			in.texts = append(in.texts, text.Value)
		} else if filter, ok := n.(*jinja.Filter); ok && hasUnknownResult(filter) {
			in.hasUnknown = true
		}
		name := jinja.VariableOf(n)
		plugin, _, _ := jinja.LookupOf(n)
		switch x, _ := jinja.MemberOf(n); {
		case isOpaqueRead(n), plugin == "env":
			in.isOpen = true
		case jinja.IsName(x, "groups"):
			in.hasHosts = true
		case name != "":
			t.gatherVariable(in, e, name, seen)
		default:
			return true
		}
		return false
	})
}

func (t *tracer) gatherVariable(in *inputs, e *expression, name string, seen map[tracedRead]bool) {
	read, locals, isLocal := e.readOf(name, route{})
	if seen[read] {
		return
	}
	seen[read] = true
	scalars := t.scalars[read.variable]
	switch {
	case name == "groups", name == groupNamesVar:
		in.hasGroups = true
	case hostsVariable().MatchString(name), isOneOf(name, "ansible_hostname ansible_fqdn ansible_nodename"):
		in.hasHosts = true
	case isOneOf(name, "inventory_dir inventory_file ansible_inventory_sources"):
		in.hasSources = true
	case isOneOf(name, namedByAuthor+" playbook_dir role_path") && name != "item",
		t.isRunTime[name], slices.Contains(locals, nil):
		in.isOpen = true
	case strings.HasPrefix(name, "ansible_"):
		in.hasFacts = true
	case !isLocal && len(scalars) == 0 && !t.isDefined[name] && !playbook.IsBuiltIn(name) && t.ofHosts(name) == nil:
		in.isOpen = in.isOpen || !isOneOf(name, "lookup query q range dict")
	}
	for _, v := range t.ofHosts(name) {
		text, _ := jinja.Str(v)
		in.texts = append(in.texts, text)
	}
	for _, x := range locals {
		if x != nil {
			t.gather(in, e, x, seen)
		}
	}
	for _, s := range scalars {
		if s.template == nil {
			in.texts, in.isOpen = append(in.texts, s.text), in.isOpen || strings.HasPrefix(s.text, "$ANSIBLE_VAULT")
		} else if s.template.root != nil {
			t.gather(in, s.template, s.template.root, seen)
		}
	}
}

// mayGive reports whether a computation is not known to differ from the subject's old name.
func (f *finder) mayGive(c computation, s Subject) bool {
	if !slices.Contains(f.matching(pattern.Term{Name: c.glob}), s.Old) {
		return false
	}
	if c.operation == filledIn || c.operation == rewritten && c.inputs.isOpen {
		return true
	}
	texts := slices.Clip(c.inputs.texts)
	for _, inv := range f.Inventories {
		// A host's name that is only sliced or joined is far more often an item of a list.
		if c.inputs.hasHosts && (!s.IsHost || c.operation == rewritten) {
			texts = append(texts, inv.HostNames()...)
		}
		if c.inputs.hasSources {
			texts = append(texts, source.RelAll(source.Dir(f.w.Root), inv.Files)...)
		}
		if c.inputs.hasGroups && c.operation != adjoined {
			texts = append(texts, inv.GroupNames()...)
		}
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
	for _, c := range f.traceOf(s.kind()).computed {
		isKnown := func(d Doubt) bool { return isOnSameLine(d.Span, c.span) }
		switch {
		case !f.mayGive(c, s) || slices.ContainsFunc(r.Doubts, isKnown) || !f.mayMeet(c.span.Path(), s.Old):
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
