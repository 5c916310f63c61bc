package change

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// A removed name is reported under the rule that a plain check would use at the same place,
// so that one suppression comment or setting serves for both.
const (
	rulePattern = "unmatched-pattern"
	ruleGroup   = "undefined-group"
	ruleHost    = "host-mismatch"
	ruleVars    = "unloaded-vars"
)

// likely are the grounds of a finding that the change proves, but that may do no harm.
var likely = diag.Grounds{Certainty: diag.Likely}

// judgeRemoval returns the finding for one name, given each place from which the change removes it.
func (p *projectChange) judgeRemoval(removals []removal) (diag.Finding, bool) {
	slices.SortStableFunc(removals, func(a, b removal) int { return cmp.Compare(p.rank(b), p.rank(a)) })
	for _, r := range removals {
		if f, ok := p.judgeRename(r); ok {
			return f, true
		}
	}
	r := removals[0]
	broken := slices.Concat(p.usesOf(r), p.varsEntriesOf(removals))
	if len(broken) == 0 || p.made().has(r.name) && r.from.Before != nil && !p.isRemovedForGood(r) {
		return diag.Finding{}, false
	}
	limit, reason := p.strongestClaim(r)
	if limit == 0 { // Another inventory has the name, so only the files of the edited ones are out of date.
		broken = lists.Keep(broken, func(b breakage) bool {
			return b.rule == ruleVars ||
				slices.ContainsFunc(removals, func(r removal) bool { return p.belongsTo(r, b.span) })
		})
		if limit = diag.Likely; len(broken) == 0 {
			return diag.Finding{}, false
		}
	}
	f := p.finding(r, broken)
	if f.Certainty > limit {
		f.Certainty, f.Details = limit, append(f.Details, reason)
	}
	for _, other := range removals[1:] {
		f.Related = append(f.Related, removedAt(other))
		f.Inventories = lists.Unique(append(f.Inventories, inventoriesOf(other)...))
	}
	return f, true
}

// rank puts first the removals from the inventories that are in use.
func (p *projectChange) rank(r removal) int {
	if r.from.Before == nil || p.counts(r.from.Before.Inventory) {
		return 1
	}
	return 0
}

func (p *projectChange) counts(inv *project.Inventory) bool { return isInUseIn(p.before, inv) }

// isRemovedForGood reports whether the runs on the edited inventory leave a removed group without hosts, although
// a task could make it. A play that only maps a group's old name to its new one is such a task.
func (p *projectChange) isRemovedForGood(r removal) bool {
	runs := p.runsOn(r.from.After)
	return !r.isHost && len(runs) > 0 && !slices.ContainsFunc(p.runs(), func(run *flow.Run) bool {
		exists, _ := run.Group(r.name)
		return exists > flow.Never && run.Inventory.Group(r.name) == nil || run.MakesUnknown()
	})
}

func (p *projectChange) runsOn(inv *Inventory) []*flow.Run {
	return lists.Keep(p.runs(), func(run *flow.Run) bool { return inv != nil && run.Inventory == inv.Inventory })
}

// judgeRename reports a group whose hosts are now in a new group that nothing uses, while code still uses the old name.
func (p *projectChange) judgeRename(r removal) (diag.Finding, bool) {
	if r.successor == nil || p.isNamed(r.successor.Name) {
		return diag.Finding{}, false
	}
	if slices.ContainsFunc(p.runsOn(r.from.After), func(run *flow.Run) bool {
		_, hosts := run.Group(r.name)
		return hosts.Best() >= flow.Possible
	}) {
		return diag.Finding{}, false
	}
	playbooks := p.playbooksOf(r.from)
	broken := lists.Keep(p.usesOf(r), func(b breakage) bool {
		reaching := p.uses().playbooks[b.span.Path()]
		return p.belongsTo(r, b.span) ||
			slices.ContainsFunc(reaching, func(path string) bool { return playbooks[path] })
	})
	if len(broken) == 0 {
		return diag.Finding{}, false
	}
	broken = append(broken, p.varsEntriesOf([]removal{r})...)
	f := p.finding(r, broken)
	if f.Certainty = diag.Certain; p.rank(r) == 0 {
		f.Certainty, f.Details = diag.Likely, append(f.Details, p.notInUse(r.from.Before.Inventory))
	}
	if !slices.ContainsFunc(p.remaining(), func(inv *project.Inventory) bool { return inv.Has(r.name) }) {
		f.Take(finishRename(r, broken), false)
	}
	return f, true
}

// isNamed reports whether code names a group.
func (p *projectChange) isNamed(group string) bool { return len(p.uses().byName[group]) > 0 }

// finishRename offers to give the remaining uses of a renamed group its new name.
func finishRename(r removal, broken []breakage) diag.Offer {
	var uses []*playbook.Use
	var moves []diag.Move
	for _, b := range broken {
		switch {
		case b.rule == ruleVars:
			offer := rewrite.VarsEntry(r.from.After.Project, b.span.Path(), r.name, r.successor.Name)
			if offer.Fix == nil {
				return diag.Offer{}
			}
			moves = append(moves, offer.Fix.Moves...)
		case b.use != nil:
			uses = append(uses, b.use)
		}
	}
	fix := rewrite.InCode(uses, r.successor.Name).Fix
	if fix != nil {
		fix.Moves = moves
	}
	return diag.Offer{Fix: fix}
}

// strongestClaim returns how certain a finding about a missing name may be, and what keeps it from being certain.
// The limit is 0 if the name is optional, or an inventory in use still has it.
func (p *projectChange) strongestClaim(r removal) (limit diag.Certainty, reason string) {
	remaining := p.remaining()
	isOptional := func(later *project.Project) bool {
		return later.Profile.IsOptional(r.name) || later.Profile.IsOperatorSupplied(r.name)
	}
	hasName := func(inv *project.Inventory) bool { return inv.MayDefine(r.name) || inv.FitsPlaceholder(r.name) }
	if slices.ContainsFunc(p.after, isOptional) || slices.ContainsFunc(remaining, func(inv *project.Inventory) bool {
		return hasName(inv) &&
			(IsInUse(inv) && inv.InactiveKind == "" || inv.Configured || p.rank(r) == 0 || !p.hasRealInventory())
	}) {
		return 0, ""
	}
	if path := p.unreadSupplier(r); path != "" {
		return diag.Possible, fmt.Sprintf("%s was not read, and may supply it", p.rel(path))
	}
	for _, inv := range remaining {
		if i := slices.IndexFunc(inv.Commented, func(m inventory.Mention) bool { return m.Name == r.name }); i >= 0 {
			return diag.Possible, p.rel(inv.Commented[i].Span.Path()) + " has it commented out, so it is optional"
		}
	}
	if i := slices.IndexFunc(remaining, hasName); i >= 0 {
		return diag.Likely, fmt.Sprintf("%s still has it, but is not in use", p.rel(remaining[i].Name))
	}
	for _, later := range p.after {
		places := slices.Concat(later.Scenarios().Groups, later.Scenarios().Hosts)
		if i := slices.IndexFunc(places, func(at project.Place) bool { return at.Name == r.name }); i >= 0 {
			if p.rank(r) == 0 {
				return 0, ""
			}
			return diag.Likely, fmt.Sprintf("%s still has it, but only for tests", p.rel(places[i].Span.Path()))
		}
	}
	if p.rank(r) == 0 {
		return diag.Likely, p.notInUse(r.from.Before.Inventory)
	}
	if r.from.Before != nil && r.from.After == nil && slices.ContainsFunc(remaining, func(inv *project.Inventory) bool {
		return IsInUse(inv) && discover.AreAlternatives(r.from.Before.Inventory, inv)
	}) {
		return diag.Likely, "the change removes a whole environment, so no run on the remaining ones changes"
	}
	return diag.Certain, ""
}

func (p *projectChange) hasRealInventory() bool {
	return slices.ContainsFunc(p.before.AllInventories(), func(inv *project.Inventory) bool {
		return IsInUse(inv) && inv.InactiveKind == ""
	})
}

func (p *projectChange) notInUse(inv *project.Inventory) string {
	return p.rel(inv.Name) + " is an example or a test, so this is not an error"
}

// unreadSupplier returns the path of a source that was not read and may supply a removed name, or "".
// It must be part of the inventory that lost the name, or be new, as when hosts move to a cloud plugin.
func (p *projectChange) unreadSupplier(r removal) string {
	inventories := slices.Clone(p.remaining())
	for _, run := range p.runs() {
		inventories = append(inventories, run.Inventory)
	}
	for _, inv := range lists.Unique(inventories) {
		if len(inv.Absent) > 0 {
			return inv.Absent[0]
		}
		if inv.IsPlaceholder() {
			continue
		}
		mayAdd := inv.MayAddGroup
		if r.isHost {
			mayAdd = inv.MayAddHost
		}
		supply, ok := mayAdd(r.name)
		if !ok {
			continue
		}
		path := cmp.Or(supply.Source.Path, inv.Name)
		if r.from.After == nil || inv == r.from.After.Inventory || p.isAdded(path) {
			return path
		}
	}
	return ""
}

// belongsTo reports whether a place is in the files of the inventory that lost a name, and of no other that has it.
func (p *projectChange) belongsTo(r removal, at source.Span) bool {
	return r.from.After != nil && r.from.After.Owns(at.Path()) &&
		!slices.ContainsFunc(p.remaining(), func(inv *project.Inventory) bool {
			return inv.Has(r.name) && inv.Owns(at.Path())
		})
}

// finding reports the place that suffers most from a removal, and lists the others.
func (p *projectChange) finding(r removal, broken []breakage) diag.Finding {
	weight := func(b breakage) int {
		switch {
		case b.isNeeded && b.rule == rulePattern:
			return 3
		case b.isNeeded:
			return 2
		case b.rule != ruleVars:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(
		broken,
		func(a, b breakage) int { return cmp.Or(cmp.Compare(weight(b), weight(a)), a.span.Compare(b.span)) },
	)
	first, kind := broken[0], "group"
	if r.isHost {
		kind = "host"
	}
	f := diag.Finding{
		Rule: first.rule, Grounds: likely, Span: first.span, Name: r.name, Inventories: inventoriesOf(r),
		Message: fmt.Sprintf("the change removes %s %q, which is still in use", kind, r.name),
		Details: []string{first.effect}, Related: []diag.Related{removedAt(r)},
	}
	if first.isNeeded {
		f.Certainty = diag.Certain
	}
	if r.successor != nil {
		f.Suggestion = r.successor.Name
		f.Message = fmt.Sprintf(
			"the change renames group %q to %q, and the old name is still in use", r.name, f.Suggestion,
		)
		f.Related[0] = diag.Related{Span: r.successor.Place(), Message: "where the change renames it"}
	}
	for _, b := range broken {
		if b.span != first.span {
			f.Related = append(f.Related, diag.Related{Span: b.span})
		}
		if b.rule != first.rule && b.isNeeded { // A plain check may report the name here, so a comment here counts too.
			f.Folded = append(f.Folded, diag.Finding{Rule: b.rule, Grounds: f.Grounds, Name: r.name, Span: b.span})
		}
	}
	return f
}

func removedAt(r removal) diag.Related {
	return diag.Related{Span: r.at, Message: "where it was defined before the change"}
}

func inventoriesOf(r removal) []string {
	if inv := cmp.Or(r.from.After, r.from.Before); inv != nil {
		return []string{inv.Name}
	}
	return nil
}

func (c *Comparison) rel(path string) string { return source.Rel(c.request.Dir, path) }
