package diff

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
)

func (c *Contrast) outline(o outliner) outline {
	a, b := o.quote(c.Inventory.Name), o.quote(c.Against.Name)
	summary := fmt.Sprintf("%s and %s have the same groups and variables", a, b)
	switch {
	case c.Differs():
		summary = fmt.Sprintf("%s and %s differ in %s", a, b, diag.List(c.counts()))
	case c.playbooks > 0:
		summary += ", and hosts for the same plays of " + diag.Count(c.playbooks, "playbook")
	}
	sections := slices.Concat(
		section("Only in "+a, o.only(c.Inventory, b)), section("Only in "+b, o.only(c.Against, a)),
	)
	return outline{rest: sections, unchecked: c.Unchecked, summary: summary}
}

func (c *Contrast) counts() (counts []string) {
	count := func(noun string, a, b int) {
		if a+b > 0 {
			counts = append(counts, diag.Count(a+b, noun))
		}
	}
	count("play", len(c.Inventory.Plays), len(c.Against.Plays))
	count("group", len(c.Inventory.Groups), len(c.Against.Groups))
	count("variable", len(c.Inventory.Variables), len(c.Against.Variables))
	return counts
}

func (o outliner) only(only Only, other string) []item {
	n := len(only.Plays)
	plays := section(fmt.Sprintf("%s no host in %s:", diag.Count(n, "play")+" "+diag.Agree(n, "gets", "get"), other),
		first(shownItems, only.Plays, line(func(p OnlyPlay) string {
			return fmt.Sprintf(
				"%s: %s", o.playAt(p.Name, p.Pattern, p.Place), o.phrases().add("", p.Hosts).add("maybe", p.Possible),
			)
		})))
	groups := first(shownItems, only.Groups, line(func(g OnlyGroup) string {
		text := "group " + o.quote(g.Name)
		if len(g.Hosts) > 0 {
			text += ", with " + o.hosts(g.Hosts)
		}
		switch {
		case g.Maybe:
			text += "; only a real run reports whether " + other + " has hosts in it"
		case g.Other == empty:
			text += "; it is empty in " + other
		}
		return text
	}))
	variables := first(shownItems, variableSets(only.Variables), line(func(set []Variable) string {
		count := diag.Count(len(set), "variable")
		if set[0].Maybe {
			count = "maybe " + count
		}
		return fmt.Sprintf("%s%s: %s", count, o.source(set[0]), o.variableNames(set))
	}))
	return slices.Concat(plays, groups, variables)
}
