package flow

import (
	"iter"
	"maps"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/pyre"
)

// variableNames is the lookup varnames. It is answered only where it finds a variable of the inventory or -e,
// since a search of all names is slow and nothing else is of use to a probe.
func (s scope) variableNames(terms []string) any {
	if s.probe == nil || s.host == nil {
		return jinja.Unknown{}
	}
	var found []any
	for _, term := range terms {
		re, err := pyre.Compile(term, pyre.Anywhere)
		if err != nil {
			return jinja.Unknown{}
		}
		matching := func(names iter.Seq[string]) []string {
			return lists.Keep(slices.Collect(names), func(name string) bool {
				matches, _ := re.Match(name) // A search that takes too long finds nothing, and so blames nothing.
				return matches
			})
		}
		given := matching(maps.Keys(s.probe.suspects.seeds))
		if len(given) == 0 || len(matching(slices.Values(ansibleNames))) > 0 {
			return jinja.Unknown{}
		}
		all := append(given, matching(s.play.run.follower.project.Index.Variables())...)
		for _, name := range slices.Compact(slices.Sorted(slices.Values(all))) {
			switch s.hasVariable(name) {
			case jinja.Maybe:
				return jinja.Unknown{}
			case jinja.True:
				found = append(found, name)
			}
		}
	}
	return append([]any{}, found...)
}

// ansibleNames stand for the variables that Ansible adds itself. What a pattern finds among those is not known.
var ansibleNames = []string{"ansible_facts", "ansible_hostname", "inventory_hostname", "groups", "role_name", "omit"}

// hasVariable returns whether a variable is defined, without rendering it.
func (s scope) hasVariable(name string) jinja.Truth {
	truth := jinja.False
	s.variableReads++
	s.definitions(name, func(d Definition) bool {
		if truth = jinja.Maybe; d.Doubtful {
			return true
		}
		if truth = jinja.True; s.trace != nil {
			s.trace.read = append(s.trace.read, d)
		}
		return false
	})
	return truth
}
