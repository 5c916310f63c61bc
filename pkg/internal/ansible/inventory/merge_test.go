package inventory

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// deepGraph has a host in each group, and variables drawn from so many names.
func deepGraph(random *rand.Rand, names int) string {
	const groups = 4 * maxLineage
	var text strings.Builder
	for g := range groups {
		fmt.Fprintf(&text, "[g%d]\nh%[1]d\nh%d\n[g%[1]d:vars]\nansible_group_priority=%[3]d\n", g, random.IntN(groups),
			random.IntN(3))
		if name := random.IntN(names); random.IntN(8) == 0 {
			fmt.Fprintf(&text, "v%d=%d\n", name, g)
		} else {
			fmt.Fprintf(&text, "v%d={'k%d': %d}\n", name, random.IntN(20), g)
		}
		if g < groups-1 {
			fmt.Fprintf(&text, "[g%d:children]\ng%d\ng%d\n", g, g+1+random.IntN(min(2, groups-1-g)),
				g+1+random.IntN(groups-1-g))
		}
	}
	return text.String()
}

func TestDeepGraphsGiveTheVariablesOfEveryLayerInTurn(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, behaviour := range []string{"replace", "merge"} {
		o := project(t, bothFormats+"-- ansible.cfg --\n[defaults]\nhash_behaviour="+behaviour+"\n")
		for _, names := range []int{1, 10, 1000} {
			inv := loadText(t, o, "hosts.ini", deepGraph(random, names))
			if inv.Failed || inv.config.MergeHashes != (behaviour == "merge") {
				t.Fatalf("not loaded as meant: %v", inv.Findings)
			}
			m := inv.Variables("")
			for h := range HostID(inv.HostCount()) {
				var all []Var
				groups := inv.HostGroups(h)
				for _, layer := range m.layers {
					if slices.Contains(groups, inv.Group(layer.Group)) {
						all = append(all, layer.Vars...)
					}
				}
				if got, want := asJSON(m.Of(h)), asJSON(inv.mergeVars(all)); got != want {
					t.Fatalf("%s, %d names: %s has %s, want %s", behaviour, names, inv.HostName(h), got, want)
				}
			}
		}
	}
}

func asJSON(vars []Var) string {
	var out jsonWriter
	writeVars(&out, vars)
	return string(out.buf)
}
