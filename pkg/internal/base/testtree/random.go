package testtree

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// Project maps paths to file contents.
type Project map[string]string

// Archive returns the project as a txtar archive for Write.
func (p Project) Archive() string {
	var archive strings.Builder
	for _, path := range slices.Sorted(maps.Keys(p)) {
		fmt.Fprintf(&archive, "-- %s --\n%s", path, p[path])
	}
	return archive.String()
}

// RandomGroups are the group names in a random project. No two of them look alike.
var RandomGroups = strings.Fields("front_door data_store mail_relay build_farm time_source log_sink")

// RandomProject returns inventories under inventory/, and playbooks named p0.yml, p1.yml and so on. Most names in the
// playbooks are correct. The others are misspelt, in another inventory, commented out or not defined.
func RandomProject(r *rand.Rand) Project {
	p := Project{}
	for i := range 1 + r.IntN(3) {
		var hosts strings.Builder
		for j, group := range RandomGroups {
			switch r.IntN(8) {
			case 0:
			case 1:
				fmt.Fprintf(&hosts, "[%s]\n", group)
			case 2:
				fmt.Fprintf(&hosts, "# [%s]\n", group)
			default:
				fmt.Fprintf(&hosts, "[%s]\nnode%d%d\n", group, i, j)
			}
		}
		p[fmt.Sprintf("inventory/env%d/hosts.ini", i)] = fmt.Sprintf("spare%d\n%s", i, &hosts)
	}
	if r.IntN(2) == 0 {
		p["ansible.cfg"] = "[defaults]\ninventory = inventory/env0/hosts.ini\n"
	}
	for i := range 1 + r.IntN(3) {
		for range 1 + r.IntN(4) {
			p[fmt.Sprintf("p%d.yml", i)] += RandomPlay(r, randomName(r), randomName(r))
		}
	}
	return p
}

func randomName(r *rand.Rand) string {
	name := RandomGroups[r.IntN(len(RandomGroups))]
	switch r.IntN(10) {
	case 0:
		return strings.ReplaceAll(name, "_", "-")
	case 1:
		return []string{"walnut", "quince", "medlar"}[r.IntN(3)]
	}
	return name
}

// RandomPlay returns a play that targets one group and refers to another in one of the usual ways.
func RandomPlay(r *rand.Rand, target, other string) string {
	forms := []string{"groups['%s']", "groups['%s'][0]", "groups.get('%s', [])", "'%s' in group_names"}
	use := fmt.Sprintf(forms[r.IntN(len(forms))], other)
	return fmt.Sprintf("- hosts: %s\n  tasks:\n    - debug: msg=\"{{ %s }}\"\n", target, use)
}

// Layouts are the usual places of a project's inventories, as formats for the number of an environment.
var Layouts = []string{"inventory/env%d/hosts.ini", "inventory/env%d.ini", "inventories/env%d", "env%d.ini"}

// InLayout returns a random project with its inventories moved to one of Layouts.
func (p Project) InLayout(layout string) Project {
	moved := Project{}
	for path, text := range p {
		var env int
		if _, err := fmt.Sscanf(path, Layouts[0], &env); err == nil {
			path = fmt.Sprintf(layout, env)
		}
		moved[path] = strings.ReplaceAll(text, fmt.Sprintf(Layouts[0], 0), fmt.Sprintf(layout, 0))
	}
	return moved
}
