package flow

import (
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// renderContext is all that a template's value depends on within one pass, except the items of loops.
type renderContext struct {
	play                         *Play
	step                         *playbook.Step
	host                         *class
	naming                       int
	hostOnly, textOnly, inLookup bool
}

// rendered is the latest value of a template, and what it read on the way.
type rendered struct {
	renderContext
	value any
	// items are those that it was rendered for. They matter if it read one, or if parts of it are still to be rendered.
	items *binding
	// The counts are 0 or 1, so that they cannot grow exponentially through nested templates.
	variableReads, groupReads, itemReads int
}

// cachedTemplate is template with a cache, for a variable that a loop or a template file reads many times.
func (s scope) cachedTemplate(text *playbook.Text) any {
	isWatched := s.trace != nil || s.absences != nil || s.ignoredGroup != ""
	if isWatched || s.play.run.follower.uncached || s.class == nil {
		return s.template(text)
	}
	context := renderContext{s.play, s.step, s.host, s.naming, s.hostOnly, s.class.textOnly, s.inLookup}
	known := s.rendered[text]
	if known != nil && known.renderContext == context &&
		(known.items == s.items || known.itemReads == 0 && isScalar(known.value)) {
		s.variableReads += known.variableReads
		s.groupReads += known.groupReads
		s.itemReads += known.itemReads
		return known.value
	}
	variables, groups, items, risks := s.variableReads, s.groupReads, s.itemReads, len(s.jinja.Risks)
	v := s.template(text)
	if _, failed := v.(jinja.Undefined); !failed && len(s.jinja.Risks) == risks && s.jinja.Steps > 0 {
		if s.rendered == nil {
			s.rendered = map[*playbook.Text]*rendered{}
		}
		s.rendered[text] = &rendered{
			context, v, s.items,
			min(s.variableReads-variables, 1), min(s.groupReads-groups, 1), min(s.itemReads-items, 1),
		}
	}
	return v
}

// isScalar reports whether v has no parts that are still to be rendered.
func isScalar(v any) bool {
	switch v.(type) {
	case nil, bool, int64, float64, string, jinja.Unknown:
		return true
	}
	return false
}
