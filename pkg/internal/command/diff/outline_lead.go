package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/lint/change"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// lead returns the sections that come first: what a reviewer must know, over all inventories.
func (o outliner) lead(d *Diff) []item {
	return slices.Concat(
		section("New errors", o.findings(d, diag.Error)),
		section("Variables that lost their last reader", o.unread(d)),
		section("Hosts that lose plays", o.losses(d)),
		section("New first hosts", o.firstHosts(d)),
	)
}

// inInventory is a thing with the inventory for which it holds.
type inInventory[T any] struct {
	inventory string
	thing     T
}

func across[T any](d *Diff, of func(Inventory) []T) (all []inInventory[T]) {
	for _, inv := range d.Inventories {
		for _, thing := range of(inv) {
			all = append(all, inInventory[T]{inv.Name, thing})
		}
	}
	return all
}

// in returns " in" and the inventories of a set, or "" if the project has only one.
func in[T any](o outliner, d *Diff, set []inInventory[T]) string {
	names := slices.Compact(lists.Map(set, func(x inInventory[T]) string { return x.inventory }))
	switch {
	case d.compared == 1:
		return ""
	case len(names) > 2:
		return " in " + diag.Count(len(names), "inventory")
	}
	return " in " + diag.List(lists.Map(names, o.quote))
}

// findings lists each new finding of one severity once, those of an inventory first.
func (o outliner) findings(d *Diff, severity diag.Severity) []item {
	isListed := map[report.Place]bool{}
	for _, v := range across(d, func(inv Inventory) []Unread { return inv.Unread }) {
		isListed[v.thing.Place] = true
	}
	isWanted := func(f report.Brief) bool {
		return f.Severity == severity.String() && (f.Rule != change.RuleUnread || !isListed[f.Place])
	}
	own := across(d, func(inv Inventory) []report.Brief { return lists.Keep(inv.Findings, isWanted) })
	lines := lists.Map(
		gather(own, func(f inInventory[report.Brief]) report.Brief { return f.thing }),
		func(set []inInventory[report.Brief]) string {
			f := set[0].thing
			if len(set) == 1 && strings.HasPrefix(f.File+"/", set[0].inventory+"/") {
				return o.quote(f.String())
			}
			return o.quote(f.String()) + in(o, d, set)
		},
	)
	for _, f := range lists.Keep(d.Findings, isWanted) {
		lines = append(lines, o.quote(f.String()))
	}
	return first(shownItems, lines, func(text string) item { return item{text: text} })
}

func (o outliner) unread(d *Diff) []item {
	variables := lists.Map(
		across(d, func(inv Inventory) []Unread { return inv.Unread }),
		func(v inInventory[Unread]) Unread { return v.thing },
	)
	return first(shownItems, lists.Unique(variables), line(func(v Unread) string {
		return fmt.Sprintf(
			"%s, set at %s, was read at %s", o.quote(v.Name), o.quote(v.String()), o.quote(v.WasRead.String()),
		)
	}))
}

// losses lists by hosts the plays that lose them through a change elsewhere, which nobody sees in the edit.
// Then it lists, once for all inventories, the plays that were edited or taken out.
func (o outliner) losses(d *Diff) []item {
	var indirect [][]inInventory[Play]
	for _, inv := range d.Inventories {
		plays := lists.Keep(inv.Plays, func(p Play) bool { return len(p.dropped) > 0 && !p.isEdited() })
		sets := gather(lists.Map(plays, func(p Play) inInventory[Play] { return inInventory[Play]{inv.Name, p} }),
			func(p inInventory[Play]) string { return listKey(p.thing.dropped) })
		indirect = append(indirect, sets...)
	}
	items := first(shownItems, indirect, func(set []inInventory[Play]) item {
		hosts := set[0].thing.dropped
		return item{
			fmt.Sprintf(
				"%s%s %s %s:",
				o.hosts(hosts),
				in(o, d, set),
				diag.Agree(len(hosts), "loses", "lose"),
				diag.Count(len(set), "play"),
			),
			first(shownPlays, set, line(func(p inInventory[Play]) string { return o.play(p.thing) })),
		}
	})
	return append(items, o.edits(d, lists.Keep(editedPlays(d), editedPlay.dropsHosts))...)
}

func (o outliner) firstHosts(d *Diff) []item {
	return first(
		shownItems,
		across(d, func(inv Inventory) []FirstHost { return inv.FirstHosts }),
		line(func(x inInventory[FirstHost]) string {
			f := x.thing
			return fmt.Sprintf(
				"the first host of %s%s is now %s, not %s (read at %s)",
				o.quote(f.Group),
				in(o, d, []inInventory[FirstHost]{x}),
				o.quote(f.After),
				o.quote(f.Before),
				o.quote(f.String()),
			)
		}),
	)
}
