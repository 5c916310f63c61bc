package diff

import (
	"fmt"
	"strconv"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// The plain and the singular form of a verb, by status.
var (
	variableVerbs = map[string][2]string{
		changed: {"change for", "changes for"}, added: {"appear for", "appears for"}, removed: {"go for", "goes for"},
	}
	fileVerbs = map[string][2]string{
		changed: {
			"change for", "changes for",
		},
		added:   {"now apply to", "now applies to"},
		removed: {"no longer apply to", "no longer applies to"},
	}
)

// hostsWidth is how long a list of hosts may be where the names of variables come after it.
const hostsWidth = 60

// variables returns the lines of each inventory, and those for a group's file that has the same change in several.
func (o outliner) variables(d *Diff) (own map[string][]item, shared []item) {
	sets := across(d, func(inv Inventory) (sets []Variables) {
		for _, v := range inv.Variables {
			for _, set := range variableSets(v.Changes) {
				sets = append(sets, Variables{v.Hosts, set, v.isEveryHost})
			}
		}
		return sets
	})
	own = map[string][]item{}
	for _, alike := range gather(sets, sharingKey) {
		if alike[0].inventory == alike[len(alike)-1].inventory {
			for _, set := range alike {
				own[set.inventory] = append(
					own[set.inventory], item{text: o.variableLine(set.thing.Changes, o.whose(set.thing), "")},
				)
			}
			continue
		}
		hosts := 0
		for _, set := range alike {
			hosts += len(set.thing.Hosts)
		}
		shared = append(
			shared, item{text: o.variableLine(alike[0].thing.Changes, diag.Count(hosts, "host"), in(o, d, alike))},
		)
	}
	for name, items := range own {
		own[name] = firstItems(items)
	}
	return own, firstItems(shared)
}

func sharingKey(set inInventory[Variables]) string {
	v, names := set.thing.Changes[0], lists.Map(set.thing.Changes, func(v Variable) string { return v.Name })
	if v.origin == flow.OfHost {
		return listKey([]string{set.inventory, v.File, v.Status}, names)
	}
	return listKey(
		[]string{v.Source, v.File, v.Status, strconv.FormatBool(v.Maybe), strconv.FormatBool(len(v.Playbooks) > 0)},
		names,
	)
}

func (o outliner) variableLine(set []Variable, hosts, inventories string) string {
	v, n := set[0], len(set)
	if v.Name == "" {
		kind := "unreadable"
		if v.Encrypted {
			kind = "encrypted"
		}
		return fmt.Sprintf(
			"the %s file %s %s %s",
			kind,
			o.quote(v.File),
			verb(1, v.Maybe, fileVerbs[v.Status]),
			hosts+inventories+o.onlyWith(v),
		)
	}
	return fmt.Sprintf("%s %s %s: %s", diag.Count(n, "variable"), verb(n, v.Maybe, variableVerbs[v.Status]),
		hosts+o.source(v)+inventories+o.onlyWith(v), o.variableNames(set))
}

// verb agrees with n subjects.
func verb(n int, maybe bool, forms [2]string) string {
	if maybe {
		return "may " + forms[0]
	}
	return diag.Agree(n, forms[1], forms[0])
}

func (o outliner) whose(set Variables) string {
	switch hosts := report.FoldHosts(set.Hosts, shownHosts); {
	case len(hosts) <= hostsWidth || len(set.Hosts) <= 2:
		return o.quote(hosts)
	case set.isEveryHost:
		return fmt.Sprintf("all %d hosts", len(set.Hosts))
	}
	return o.quote(report.FoldHosts(set.Hosts, 2))
}

func (o outliner) onlyWith(v Variable) string {
	switch n := len(v.Playbooks); {
	case n == 0:
		return ""
	case n > 2 && 2*n > v.allPlaybooks:
		return ", in runs of most playbooks"
	}
	return ", in runs of " + o.names(v.Playbooks, 1)
}

func (o outliner) source(v Variable) string {
	switch {
	case v.group != "":
		return " (group " + o.quote(v.group) + ")"
	case v.isFromPlayFile():
		return " (" + o.quote(v.File) + ")"
	case v.origin == flow.OfHost:
		return ""
	}
	return " (" + o.quote(v.Source) + ")"
}
