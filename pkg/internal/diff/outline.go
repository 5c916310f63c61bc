package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/report"
)

// How much people are shown. The JSON format has all of it.
const (
	shownHosts = 8
	shownItems = 40
)

// item is a line and those under it. The text and Markdown formats differ only in how they quote and indent.
type item struct {
	text  string
	under []item
}

// outliner words a Diff. quote marks users' text as such.
type outliner struct{ quote func(string) string }

// sections returns one item for each inventory, and one for the findings that belong to none.
func (o outliner) sections(d *Diff) []item {
	var sections []item
	for _, inv := range d.Inventories {
		section := item{text: o.quote(inv.Name)}
		if inv.Status != changed {
			section.text += " (" + inv.Status + ")"
		}
		section.under = slices.Concat(o.hosts(inv.Hosts), each(inv.Groups, o.group), each(inv.FirstHosts, o.firstHost),
			o.plays(inv), o.findings(inv.Findings))
		sections = append(sections, section)
	}
	if len(d.Findings) > 0 {
		sections = append(sections, item{"Playbooks", o.findings(d.Findings)})
	}
	return sections
}

func (o outliner) summary(d *Diff) string {
	since := "since " + o.quote(d.Revision)
	switch {
	case !d.Differs():
		return fmt.Sprintf("No change in the hosts, groups or plays of %s %s", diag.Count(d.compared, "inventory"), since)
	case len(d.Inventories) == 0:
		return fmt.Sprintf("%s %s", diag.Count(len(d.Findings), "new finding"), since)
	case d.compared == 1:
		return "1 inventory changed " + since
	}
	return fmt.Sprintf("%d of %s changed %s", len(d.Inventories), diag.Count(d.compared, "inventory"), since)
}

func each[T any](things []T, word func(T) string) []item {
	var items []item
	for _, thing := range things[:min(len(things), shownItems)] {
		items = append(items, item{text: word(thing)})
	}
	if more := len(things) - shownItems; more > 0 {
		items = append(items, item{text: fmt.Sprintf("and %d more; --format json lists them all", more)})
	}
	return items
}

// phrases are the parts of a sentence about lists of names. A part whose list is empty is left out.
type phrases struct {
	outliner
	parts []string
}

func (p phrases) add(lead string, names []string) phrases {
	if len(names) > 0 {
		p.parts = append(p.parts, strings.TrimSpace(lead+" "+p.quote(report.FoldHosts(names, shownHosts))))
	}
	return p
}

func (p phrases) String() string { return strings.Join(p.parts, "; ") }

func (o outliner) phrases() phrases { return phrases{outliner: o} }

func (o outliner) hosts(hosts Names) []item {
	lead := func(names []string, status string) string { return diag.Count(len(names), "host") + " " + status + ":" }
	lines := o.phrases().add(lead(hosts.Added, added), hosts.Added).add(lead(hosts.Removed, removed), hosts.Removed)
	return each(lines.parts, func(line string) string { return line })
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

func (o outliner) firstHost(f FirstHost) string {
	return fmt.Sprintf("the first host of %s is now %s, not %s (read at %s)",
		o.quote(f.Group), o.quote(f.After), o.quote(f.Before), o.quote(fmt.Sprint(f.Place)))
}

// plays lists together the plays that gain and lose the same hosts. Of an inventory that comes or goes, all would be listed.
func (o outliner) plays(inv Inventory) []item {
	if inv.Status != changed {
		return nil
	}
	var sets [][]Play
	for _, play := range inv.Plays {
		if i := slices.IndexFunc(sets, func(set []Play) bool { return set[0].movesAlike(play) }); i >= 0 {
			sets[i] = append(sets[i], play)
		} else {
			sets = append(sets, []Play{play})
		}
	}
	items := each(sets, o.moves)
	for i := range min(len(sets), shownItems) {
		items[i].under = each(sets[i], o.play)
	}
	return items
}

func (o outliner) moves(set []Play) string {
	n, p := len(set), set[0]
	return fmt.Sprintf("%s %s:", diag.Count(n, "play"), o.phrases().add(diag.Agree(n, "loses", "lose"), p.Lost).
		add(diag.Agree(n, "gains", "gain"), p.Gained).add("may lose", p.MayLose).add("may gain", p.MayGain))
}

func (o outliner) play(p Play) string {
	where := o.quote(fmt.Sprint(p.Place))
	if p.Status != changed {
		where += ", " + p.Status
	}
	return fmt.Sprintf("%s (%s)", o.quote(cmp.Or(p.Name, "hosts: "+p.Pattern)), where)
}

func (o outliner) findings(findings []report.Brief) []item {
	if len(findings) == 0 {
		return nil
	}
	return []item{{diag.Count(len(findings), "new finding") + ":", each(findings, func(f report.Brief) string { return o.quote(f.String()) })}}
}
