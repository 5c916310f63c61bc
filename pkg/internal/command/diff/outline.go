package diff

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
)

func (d *Diff) outline(o outliner) outline {
	return outline{lead: o.lead(d), rest: o.rest(d), unchecked: d.Unchecked, aside: o.aside(d), summary: o.summary(d)}
}

// rest returns what the lead leaves: a section for each inventory, and those for what inventories have in common.
func (o outliner) rest(d *Diff) []item {
	var sections []item
	ownVariables, sharedVariables := o.variables(d)
	for _, inv := range d.Inventories {
		switch under := o.hostChanges(inv.Hosts); inv.Status {
		case changed:
			under = slices.Concat(under, first(shownItems, inv.Groups, line(o.group)), o.moves(inv), ownVariables[inv.Name])
			sections = append(sections, section(o.quote(inv.Name), under)...)
		case added:
			sections = append(sections, item{o.quote(inv.Name) + " (added)", append(under, first(shownItems, inv.Groups, line(o.group))...)})
		case removed:
			sections = append(sections, item{o.quote(inv.Name) + " (removed)", under})
		}
	}
	kept := slices.DeleteFunc(editedPlays(d), editedPlay.dropsHosts)
	return slices.Concat(firstItems(sections),
		section("Variables of several inventories", sharedVariables), section("Playbooks", o.edits(d, kept)), section("New warnings", o.findings(d, diag.Warning)))
}

func (o outliner) aside(d *Diff) string {
	if len(d.Aside) == 0 {
		return ""
	}
	return fmt.Sprintf("left out: changes to %s not in use, such as examples and tests; --format json lists them",
		diag.Count(len(d.Aside), "inventory"))
}

func (o outliner) summary(d *Diff) string {
	since := "since " + o.quote(d.Revision)
	if d.isPartial {
		since += ", as far as git could show it"
	}
	switch {
	case !d.Differs():
		return fmt.Sprintf("No change in the hosts, groups, variables or plays of %s %s", diag.Count(d.compared, "inventory"), since)
	case len(d.Inventories) == 0:
		return fmt.Sprintf("%s %s", diag.Count(len(d.Findings), "new finding"), since)
	case d.compared == 1:
		return "1 inventory changed " + since
	}
	return fmt.Sprintf("%d of %s changed %s", len(d.Inventories), diag.Count(d.compared, "inventory"), since)
}

func (o outliner) hostChanges(hosts Names) []item {
	lead := func(names []string, status string) string { return diag.Count(len(names), "host") + " " + status + ":" }
	lines := o.phrases().add(lead(hosts.Added, added), hosts.Added).add(lead(hosts.Removed, removed), hosts.Removed)
	return lists.Map(lines.parts, func(text string) item { return item{text: text} })
}

func children(names []string) string { return diag.Agree(len(names), "child", "children") }

func (o outliner) group(g Group) string {
	text, hosts, groups := "group "+o.quote(g.Name)+" ", g.Hosts, g.Children
	if g.Status == changed {
		return text + o.phrases().add("gains", hosts.Added).add("loses", hosts.Removed).
			add("gains "+children(groups.Added), groups.Added).add("loses "+children(groups.Removed), groups.Removed).String()
	}
	own := slices.Concat(groups.Added, groups.Removed)
	if content := o.phrases().add("", slices.Concat(hosts.Added, hosts.Removed)).add(children(own), own); content.parts != nil {
		return text + g.Status + ", with " + content.String()
	}
	return text + g.Status
}

// moves lists together the unedited plays that gain and lose the same hosts, without the losses that the lead has told.
// Many plays that only follow hosts as they come and go are just counted.
func (o outliner) moves(inv Inventory) []item {
	var left []Play
	for _, p := range inv.Plays {
		if p.Lost = without(p.Lost, p.dropped); !p.isEdited() && p.moves() {
			left = append(left, p)
		}
	}
	sets := gather(left, func(p Play) string { return listKey(p.Gained, p.Lost, p.MayGain, p.MayLose) })
	return first(shownItems, sets, func(set []Play) item {
		p := set[0]
		text := fmt.Sprintf("%s %s", diag.Count(len(set), "play"), o.move(len(set), p))
		staying := without(slices.Concat(p.Gained, p.Lost, p.MayGain, p.MayLose), slices.Concat(inv.Hosts.Added, inv.Hosts.Removed))
		if len(staying) == 0 && len(set) > shownPlays {
			return item{text: text}
		}
		return item{text + ":", first(shownPlays, set, line(o.play))}
	})
}

// move words what n plays like p gain and lose.
func (o outliner) move(n int, p Play) phrases {
	return o.phrases().add(diag.Agree(n, "loses", "lose"), p.Lost).add(diag.Agree(n, "gains", "gain"), p.Gained).
		add("may lose", p.MayLose).add("may gain", p.MayGain)
}

func (o outliner) play(p Play) string { return o.playAt(p.Name, p.Pattern, p.Place) }
