package diff

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/lists"
	"github.com/invcheck/invcheck/pkg/internal/report"
)

func (d *Diff) outline(o outliner) outline {
	return outline{lead: o.lead(d), rest: o.rest(d), unchecked: d.Unchecked, aside: o.aside(d), summary: o.summary(d)}
}

// rest returns what the lead leaves: a section for each inventory, and those for what inventories have in common.
func (o outliner) rest(d *Diff) []item {
	var sections []item
	for _, inv := range d.Inventories {
		switch under := o.hostChanges(inv.Hosts); inv.Status {
		case changed:
			under = slices.Concat(under, first(shownItems, inv.Groups, line(o.group)), o.moves(inv.Plays), o.variables(inv.Variables))
			sections = append(sections, section(o.quote(inv.Name), under)...)
		case added:
			sections = append(sections, item{o.quote(inv.Name) + " (added)", append(under, first(shownItems, inv.Groups, line(o.group))...)})
		case removed:
			sections = append(sections, item{o.quote(inv.Name) + " (removed)", under})
		}
	}
	kept := slices.DeleteFunc(editedPlays(d), editedPlay.dropsHosts)
	return slices.Concat(first(shownItems, sections, func(it item) item { return it }), section("Playbooks", o.edits(d, kept)), section("New warnings", o.findings(d, diag.Warning)))
}

func (o outliner) aside(d *Diff) string {
	if len(d.Aside) == 0 {
		return ""
	}
	return fmt.Sprintf("left out: changes to %s not in use, such as examples and templates; --format json lists them",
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
func (o outliner) moves(plays []Play) []item {
	var left []Play
	for _, p := range plays {
		if p.Lost = without(p.Lost, p.dropped); !p.isEdited() && p.moves() {
			left = append(left, p)
		}
	}
	sets := gather(left, func(p Play) string { return listKey(p.Gained, p.Lost, p.MayGain, p.MayLose) })
	return first(shownItems, sets, func(set []Play) item {
		return item{fmt.Sprintf("%s %s:", diag.Count(len(set), "play"), o.move(len(set), set[0])), first(shownPlays, set, line(o.play))}
	})
}

// move words what n plays like p gain and lose.
func (o outliner) move(n int, p Play) phrases {
	return o.phrases().add(diag.Agree(n, "loses", "lose"), p.Lost).add(diag.Agree(n, "gains", "gain"), p.Gained).
		add("may lose", p.MayLose).add("may gain", p.MayGain)
}

func (o outliner) play(p Play) string { return o.playAt(p.Name, p.Pattern, p.Place) }

var (
	variableVerbs = map[string][2]string{changed: {"change", "changes"}, added: {"appear", "appears"}, removed: {"go", "goes"}}
	fileVerbs     = map[string][2]string{changed: {"change for", "changes for"}, added: {"begin to apply to", "now applies to"}, removed: {"cease to apply to", "no longer applies to"}}
)

func (o outliner) variables(folded []Variables) []item {
	var sets []Variables
	for _, v := range folded {
		for _, set := range variableSets(v.Changes) {
			sets = append(sets, Variables{v.Hosts, set, v.isEveryHost})
		}
	}
	return first(shownItems, sets, line(func(set Variables) string {
		v, n := set.Changes[0], len(set.Changes)
		if v.Name == "" {
			verbs, kind := fileVerbs[v.Status], "unreadable"
			if v.Encrypted {
				kind = "encrypted"
			}
			return fmt.Sprintf("the %s file %s %s %s", kind, o.quote(v.File), verb(1, v.Maybe, verbs[0], verbs[1]),
				o.whose(set)+o.onlyWith(v.Playbooks))
		}
		verbs := variableVerbs[v.Status]
		return fmt.Sprintf("%s %s for %s%s: %s", diag.Count(n, "variable"), verb(n, v.Maybe, verbs[0], verbs[1]), o.whose(set),
			o.source(v)+o.onlyWith(v.Playbooks), o.variableNames(set.Changes))
	}))
}

// whose keeps many hosts short, since the names of the variables come after them.
func (o outliner) whose(set Variables) string {
	switch {
	case len(set.Hosts) <= shownHosts:
		return o.hosts(set.Hosts)
	case set.isEveryHost:
		return fmt.Sprintf("all %d hosts", len(set.Hosts))
	}
	return o.quote(report.FoldHosts(set.Hosts, 2))
}

func (o outliner) onlyWith(playbooks []string) string {
	if len(playbooks) == 0 {
		return ""
	}
	return " in runs of " + o.names(playbooks, 1)
}

func (o outliner) source(v Variable) string {
	if v.group == "" {
		return ""
	}
	return " (group " + o.quote(v.group) + ")"
}
