package flow

import (
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// renderKey is all that a template's value depends on within one pass, except the items of loops.
type renderKey struct {
	text                         *playbook.Text
	play                         *Play
	step                         *playbook.Step
	host                         *class
	naming                       int
	hostOnly, textOnly, inLookup bool
}

// rendered is a template's value, and what it read on the way.
type rendered struct {
	value                     any
	variableReads, groupReads int
}

// cachedTemplate is template with a cache, for a variable that a loop or a template file reads many times.
func (s scope) cachedTemplate(text *playbook.Text) any {
	isWatched := s.trace != nil || s.absences != nil || s.ignoredGroup != ""
	if isWatched || s.play.run.follower.uncached || s.class == nil {
		return s.template(text)
	}
	key := renderKey{text, s.play, s.step, s.host, s.naming, s.hostOnly, s.class.textOnly, s.inLookup}
	if known, ok := s.rendered[key]; ok {
		s.variableReads, s.groupReads = s.variableReads+known.variableReads, s.groupReads+known.groupReads
		return known.value
	}
	variables, groups, items, risks := s.variableReads, s.groupReads, s.itemReads, len(s.jinja.Risks)
	v := s.template(text)
	if isScalar(v) && s.itemReads == items && len(s.jinja.Risks) == risks && s.jinja.Steps > 0 {
		if s.rendered == nil {
			s.rendered = map[renderKey]rendered{}
		}
		s.rendered[key] = rendered{v, min(s.variableReads-variables, 1), min(s.groupReads-groups, 1)}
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
