package names

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

// Checks reports whether a play was really checked in its run: it targets only localhost, or its inventory could have
// shown that a name is missing.
func (p *Project) Checks(play *flow.Play) bool {
	isRemote := func(term flow.Term) bool { return !inventory.IsLocalhost(term.Name) }
	if len(play.Terms) > 0 && !slices.ContainsFunc(play.Terms, isRemote) {
		return true
	}
	if len(play.Terms) == 0 || slices.ContainsFunc(play.Terms, func(term flow.Term) bool { return term.Vague }) {
		return false // Only the command line says which hosts it is for.
	}
	run := play.Run()
	inv := run.Inventory
	if _, mayHaveAny := inv.MayAddAnyGroup(); mayHaveAny || len(inv.Absent) > 0 || !inv.InactiveKind.ShowsNames() {
		return false
	}
	return !slices.ContainsFunc(play.Terms, func(term flow.Term) bool {
		return IsUnmatched(play, term) && p.In(run, term.Name).Status == Unread
	})
}
