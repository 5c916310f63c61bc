package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// editedPlay is a play that was added, removed or given another pattern, with its change in each inventory that stays.
type editedPlay []inInventory[Play]

func editedPlays(d *Diff) []editedPlay {
	type key struct {
		report.Place
		status string
	}
	edited := across(d, func(inv Inventory) []Play {
		return lists.Keep(inv.Plays, func(p Play) bool { return inv.Status == changed && p.isEdited() })
	})
	sets := gather(edited, func(p inInventory[Play]) key { return key{p.thing.Place, p.thing.Status} })
	return lists.Map(sets, func(set []inInventory[Play]) editedPlay { return set })
}

func (e editedPlay) dropsHosts() bool {
	return slices.ContainsFunc(e, func(p inInventory[Play]) bool { return len(p.thing.dropped) > 0 })
}

// edits lists together the plays that were edited in the same way.
func (o outliner) edits(d *Diff, plays []editedPlay) []item {
	return first(shownItems, gather(plays, o.edit), func(set []editedPlay) item {
		return item{
			fmt.Sprintf("%s %s:", diag.Count(len(set), "play"), o.edit(set[0])),
			first(
				shownPlays,
				set,
				line(func(e editedPlay) string { return o.play(e[0].thing) + " " + o.effect(e) + in(o, d, e) }),
			),
		}
	})
}

func (o outliner) edit(e editedPlay) string {
	switch p := e[0].thing; {
	case p.Status == changed:
		return "now for " + o.quote(p.Pattern)
	case p.withPlaybook && p.Status == added:
		return "in new playbooks"
	case p.withPlaybook:
		return "in playbooks that are gone"
	case p.Status == added:
		return "added to " + o.names(p.Playbooks, 1)
	default:
		return "removed from " + o.names(p.Playbooks, 1)
	}
}

// effect names the hosts that a play gains and loses if they are the same in all its inventories, and otherwise counts
// them.
func (o outliner) effect(e editedPlay) string {
	var parts []string
	add := func(verb string, of func(Play) []string) {
		all := lists.Keep(
			lists.Map(e, func(p inInventory[Play]) []string { return of(p.thing) }),
			func(hosts []string) bool { return len(hosts) > 0 },
		)
		switch all = slices.CompactFunc(all, slices.Equal); {
		case len(all) == 1:
			parts = append(parts, verb+" "+o.hosts(all[0]))
		case len(all) > 1:
			parts = append(parts, verb+" "+diag.Count(len(union(slices.Concat(all...), nil)), "host"))
		}
	}
	add("loses", func(p Play) []string { return p.Lost })
	add("gains", func(p Play) []string { return p.Gained })
	add("may lose", func(p Play) []string { return p.MayLose })
	add("may gain", func(p Play) []string { return p.MayGain })
	return strings.Join(parts, "; ")
}
