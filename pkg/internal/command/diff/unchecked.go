package diff

import (
	"maps"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

const sameOnBothSides = "today's content stands on both sides"

var gapReasons = map[source.GapCause]string{
	source.Ignored:          "git ignores it, so it has no history and " + sameOnBothSides,
	source.Filtered:         "it may have changed, but git stores it through a filter; pass --run-filters to compare it",
	source.NotCheckedOut:    "it has changed, but the sparse checkout leaves it out",
	source.SubmoduleRefused: "git refuses to read this submodule, as it does one of another owner, so " + sameOnBothSides + "; `git status` in it says why",
	source.SubmoduleLost:    "this submodule lacks the commit that the revision records, so " + sameOnBothSides,
}

func uncheckedGap(gap source.Gap) diag.Unchecked {
	return diag.Unchecked{Path: gap.Path, Reason: gapReasons[gap.Cause]}
}

// failures returns the inventories that do not parse.
func (s *side) failures() (unchecked []diag.Unchecked) {
	for _, name := range slices.Sorted(maps.Keys(s.inventories)) {
		if v := s.inventories[name]; v.AsRead.Failed && !v.isAside() {
			reason := "Ansible cannot read it " + s.where + ", so it is compared as its author seems to have meant it"
			unchecked = append(unchecked, diag.Unchecked{Path: name, Reason: reason})
		}
	}
	return unchecked
}

// withoutAdvice returns what the check left out, without the advice to run or hand over a source, which a comparison cannot take.
func (s *side) withoutAdvice() []diag.Unchecked {
	causes := map[string]string{}
	for _, v := range s.inventories {
		for _, unread := range v.Unread {
			causes[unread.Path] = unread.Cause
		}
	}
	return lists.Map(s.unchecked, func(u diag.Unchecked) diag.Unchecked {
		if cause, ok := causes[u.Path]; ok {
			u.Reason = cause
		}
		return u
	})
}
