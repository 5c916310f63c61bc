package flow

import (
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// mergesByItself reports whether an include_vars with hash_behaviour: merge loads the definition, in a run that does
// not merge anyway. The task then merges it into the value that it sees itself.
func (s scope) mergesByItself(d Definition) bool {
	if d.Origin != IncludeVars || d.play == nil || s.merges() || !d.code.Data.IsMapping() {
		return false
	}
	behaviour, _ := d.step.Task.Args.Get("hash_behaviour").Literal()
	return behaviour.Source == "merge"
}

// at returns the scope of the task that holds or loads a definition.
func (s scope) at(d Definition) scope {
	return scope{evaluation: s.evaluation, play: d.play, step: d.step, host: s.host}
}

// mergedByInclude returns the value of a definition for which mergesByItself holds.
func (s scope) mergedByInclude(d Definition) any {
	switch earlier := s.jinja.Force(s.at(d).variable(d.Name)).(type) {
	case jinja.Unknown:
		return earlier
	default:
		return value.Merge(earlier, s.whole(d.code.Data))
	}
}
