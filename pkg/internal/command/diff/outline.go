package diff

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

func (d *Diff) outline(o outliner) outline {
	return outline{
		lead: o.lead(d), rest: o.rest(d), unchecked: d.Unchecked, leftOut: o.leftOut(d), summary: o.summary(d),
		commands: o.commands(d),
	}
}

// rest returns what follows the lead: a section for each inventory, and those for what inventories have in common.
func (o outliner) rest(d *Diff) []item {
	var sections []item
	ownVariables, sharedVariables := o.variables(d)
	for _, inv := range d.Inventories {
		switch under := o.hostChanges(inv.Hosts); inv.Status {
		case changed:
			under = slices.Concat(
				under, first(shownItems, inv.Groups, line(o.group)), o.moves(inv), ownVariables[inv.Name],
			)
			if inv.OldName != "" {
				under = slices.Insert(under, 0, item{text: "renamed from " + o.quote(inv.OldName)})
			}
			sections = append(sections, section(o.quote(inv.Name), under)...)
		case added:
			sections = append(
				sections,
				item{o.quote(inv.Name) + " (added)", append(under, first(shownItems, inv.Groups, line(o.group))...)},
			)
		case removed:
			sections = append(sections, item{o.quote(inv.Name) + " (removed)", under})
		}
	}
	kept := slices.DeleteFunc(editedPlays(d), editedPlay.dropsHosts)
	return slices.Concat(firstItems(sections),
		section("Variables of several inventories", sharedVariables), section("Playbooks", o.edits(d, kept)),
		section("Other files that runs may load", o.files(d)), section("New warnings", o.findings(d, diag.Warning)))
}

func (o outliner) leftOut(d *Diff) string {
	if len(d.NotInUse) == 0 {
		return ""
	}
	return fmt.Sprintf("left out: changes to %s not in use, such as examples and tests; --format json lists them",
		diag.Count(len(d.NotInUse), "inventory"))
}

func (o outliner) summary(d *Diff) string {
	since := "since " + o.quote(d.Revision)
	compared, files := diag.Count(d.compared, "inventory"), d.otherFiles()
	var summary string
	switch {
	case len(d.Inventories) > 0 && d.compared == 1:
		summary = "1 inventory changed " + since
	case len(d.Inventories) > 0:
		summary = fmt.Sprintf("%d of %s changed %s", len(d.Inventories), compared, since)
	case len(files) > 0:
		summary = fmt.Sprintf("%s changed %s", diag.Count(len(files), "file"), since)
	case len(d.Findings) > 0:
		summary = fmt.Sprintf("%s %s", diag.Count(len(d.Findings), "new finding"), since)
	case len(d.Files) > 0:
		names := lists.Map(d.Files, func(f File) string { return f.File })
		summary = fmt.Sprintf(
			"%s changed %s, and every host has the same groups, variables and plays", o.names(names, 3), since,
		)
	case d.isPartial:
		summary = fmt.Sprintf("The files that git could show are the same %s", since)
	default:
		summary = fmt.Sprintf("No change in the hosts, groups, variables or plays of %s %s", compared, since)
	}
	if d.isPartial {
		summary += "; others could not be compared"
	}
	return summary
}

func (o outliner) files(d *Diff) []item {
	isMaybe := func(f File) bool { return f.Maybe }
	files := append(slices.DeleteFunc(d.otherFiles(), isMaybe), lists.Keep(d.otherFiles(), isMaybe)...)
	return first(shownItems, files, line(func(f File) string {
		text := o.quote(f.File)
		if f.Status != changed {
			text += " (" + f.Status + ")"
		}
		if f.Kind == fileKindNames[unreadableFile] {
			text += ", whose content cannot be compared"
		}
		return text
	}))
}

// notes returns what someone must know before running a command.
func (o outliner) notes(c Command) (notes []string) {
	if c.hasNoLimit {
		notes = append(notes, "no limit, since not all of its hosts are known")
	}
	if n := len(c.DependsOn); n > 0 {
		const text = "its hosts depend on %s; set %s with -e"
		notes = append(notes, fmt.Sprintf(text, o.names(c.DependsOn, 3), diag.Agree(n, "it", "them")))
	}
	if len(c.FactsFrom) > 0 {
		const text = "it reads facts of %s, which the limit leaves out; add them unless the facts are cached"
		notes = append(notes, fmt.Sprintf(text, report.FoldHosts(c.FactsFrom, 3)))
	}
	return notes
}

// commands returns the commands of the affected runs, each with its notes as shell comments above it.
func (o outliner) commands(d *Diff) (lines []string) {
	plain := outliner{report.Safe}
	for i, a := range d.Affected {
		if i == shownRuns && len(d.Affected) > i+1 {
			return append(lines, fmt.Sprintf("# and %d more; --format json lists them all", len(d.Affected)-i))
		}
		for _, c := range a.Commands {
			for _, note := range plain.notes(c) {
				lines = append(lines, "# "+report.Safe(a.Playbook)+": "+note)
			}
			lines = append(lines, report.Safe(c.Line))
		}
	}
	return lines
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
			add(
				"gains "+children(groups.Added), groups.Added,
			).add("loses "+children(groups.Removed), groups.Removed).String()
	}
	own := slices.Concat(groups.Added, groups.Removed)
	if content := o.phrases().add(
		"", slices.Concat(hosts.Added, hosts.Removed),
	).add(
		children(own),
		own,
	); content.parts != nil {
		return text + g.Status + ", with " + content.String()
	}
	return text + g.Status
}

// moves lists together the unedited plays that gain and lose the same hosts, without the losses that are listed first.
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
		staying := without(
			slices.Concat(p.Gained, p.Lost, p.MayGain, p.MayLose), slices.Concat(inv.Hosts.Added, inv.Hosts.Removed),
		)
		if len(staying) == 0 && len(set) > shownPlays {
			return item{text: text}
		}
		return item{text + ":", first(shownPlays, set, line(o.play))}
	})
}

// move describes what n plays like p gain and lose.
func (o outliner) move(n int, p Play) phrases {
	return o.phrases().add(diag.Agree(n, "loses", "lose"), p.Lost).add(diag.Agree(n, "gains", "gain"), p.Gained).
		add("may lose", p.MayLose).add("may gain", p.MayGain)
}

func (o outliner) play(p Play) string { return o.playAt(p.Name, p.Pattern, p.Place) }
