package diff

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

const sameOnBothSides = "today's content is used on both sides"

var gapReasons = map[source.GapCause]string{
	source.Ignored: "git ignores it, so it has no history and " + sameOnBothSides,
	source.Filtered: "it may have changed, but git stores it through a filter; " +
		"pass --run-filters to compare it",
	source.NotCheckedOut: "it has changed, but the sparse checkout leaves it out",
	source.SubmoduleRefused: "git refuses to read this submodule, as it does when another user owns it, so " +
		sameOnBothSides + "; `git status` in it says why",
	source.SubmoduleLost: "this submodule lacks the commit that the revision records, so " + sameOnBothSides,
}

func uncheckedGap(gap source.Gap) diag.Unchecked {
	return diag.Unchecked{Path: gap.Path, Reason: gapReasons[gap.Cause]}
}

// addUnchecked lists what could not be compared, and what the check left out in the files that changed.
func (c *comparison) addUnchecked(d *Diff, pairs []versionPair) {
	var unchecked []diag.Unchecked
	for _, gap := range c.change.Past.Gaps() {
		holdsSource := func(pair versionPair) bool {
			return pair.after != nil && slices.ContainsFunc(pair.after.Files, func(path string) bool {
				return source.Within(gap.Path, c.change.After.Tree.Real(path))
			})
		}
		if gap.Cause != source.Ignored || slices.ContainsFunc(pairs, holdsSource) {
			unchecked = append(unchecked, uncheckedGap(gap))
		}
		d.isPartial = d.isPartial || gap.Cause != source.Ignored
	}
	var versions []*version
	for _, pair := range pairs {
		unchecked = slices.Concat(
			unchecked, pair.before.failure("at "+d.Revision), pair.after.failure("in the working tree"),
		)
		if pair.after != nil {
			versions = append(versions, pair.after)
		}
	}
	touched := lists.Keep(c.change.After.Unchecked, func(u diag.Unchecked) bool { return c.change.Touches(u.Path) })
	d.Unchecked = report.SkippedOf(c.dir, append(unchecked, withoutAdvice(touched, versions...)...))
}

// failure returns an item if the inventory is in use and does not parse.
func (v *version) failure(where string) []diag.Unchecked {
	if !v.isInUse() || !v.AsRead.Failed {
		return nil
	}
	reason := "Ansible cannot read it " + where + ", so it is compared as its author seems to have meant it"
	return []diag.Unchecked{{Path: v.Name, Reason: reason}}
}

// withoutAdvice drops the advice to run a script or to give a snapshot, since diff has no flags for those.
func withoutAdvice(unchecked []diag.Unchecked, versions ...*version) []diag.Unchecked {
	causes := map[string]string{}
	for _, v := range versions {
		for _, unread := range v.Unread {
			causes[unread.Path] = unread.Cause
		}
	}
	return lists.Map(unchecked, func(u diag.Unchecked) diag.Unchecked {
		if cause, ok := causes[u.Path]; ok {
			u.Reason = cause
		}
		return u
	})
}
