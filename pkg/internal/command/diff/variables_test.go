package diff

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// files are a project whose inventory is the folder inv.
type files map[string]string

func (f files) with(edits files) files {
	edited := maps.Clone(f)
	maps.Copy(edited, edits)
	maps.DeleteFunc(edited, func(_, text string) bool { return text == "" })
	return edited
}

func (f files) open(t *testing.T) *version {
	t.Helper()
	var archive strings.Builder
	for name, text := range f {
		fmt.Fprintf(&archive, "-- %s --\n%s\n", name, text)
	}
	e, err := openEnvironment(t.Context(), discover.Request{
		Tree:      source.NewTree(source.Disk{}),
		Dir:       testtree.Write(t, archive.String()),
		Getenv:    func(string) string { return "" },
		Sources:   []string{"inv"},
		Playbooks: []string{"site.yml"},
	})
	if err != nil {
		t.Fatal(err)
	}
	e.follow(t.Context())
	return e.version
}

// changedVariables returns lines of host, status and name. The two versions lie in different folders, so their plays
// match by position.
func changedVariables(t *testing.T, before, after *version) (lines []string) {
	c := &comparison{ctx: t.Context(), dir: after.StartDir}
	plays := flow.MatchPlays(before.runs[0].Plays, after.runs[0].Plays, flow.ByPosition)
	for _, folded := range c.compareVariables(before, after, plays).report() {
		for _, host := range folded.Hosts {
			for _, v := range folded.Changes {
				line := fmt.Sprintf("%s %s %s", host, v.Status, v.Name)
				if v.Maybe {
					line += "?"
				}
				lines = append(lines, line)
			}
		}
	}
	return union(lines, nil)
}

func TestVariables(t *testing.T) {
	const vault = "$ANSIBLE_VAULT;1.1;AES256\n"
	base := files{
		"inv/hosts": "[web]\nw1 port=1\nw2\n[db]\nd1",
		"site.yml": `- hosts: web
  tasks:
    - group_by: key=made
    - group_by: key=os_{{ ansible_facts.os_family }}
    - set_fact: {size: 0}
- hosts: all`,
		"inv/group_vars/all.yml":       "port: 2\nlimits: {a: 1, b: [.nan]}",
		"inv/group_vars/web.yml":       "size: 1",
		"inv/group_vars/made.yml":      "late: 1",
		"inv/group_vars/os_Debian.yml": "packager: apt",
		"inv/group_vars/db/plain.yml":  "pool: 1",
		"inv/group_vars/db/vault.yml":  vault + "01",
	}
	for name, c := range map[string]struct {
		edits files
		want  []string
	}{
		"another spelling": {files{"inv/group_vars/all.yml": "limits:\n  b: [.NaN]\n  a: 0x1\nport: 2"}, nil},
		"another type":     {files{"inv/group_vars/db/plain.yml": "pool: '1'"}, []string{"d1 changed pool"}},
		"an overridden value": {
			files{"inv/group_vars/all.yml": "port: 3\nlimits: {a: 1, b: [.nan]}"},
			[]string{"d1 changed port", "w2 changed port"},
		},
		"under a later set_fact": {
			files{"inv/group_vars/web.yml": "size: 2"}, []string{"w1 changed size", "w2 changed size"},
		},
		"moved beside the playbook": {files{"inv/group_vars/web.yml": "", "group_vars/web.yml": "size: 1"}, nil},
		"a renamed group with its files": {files{
			"inv/hosts":                   "[web]\nw1 port=1\nw2\n[store]\nd1",
			"inv/group_vars/db/plain.yml": "", "inv/group_vars/db/vault.yml": "",
			"inv/group_vars/store/plain.yml": "pool: 1", "inv/group_vars/store/vault.yml": vault + "01",
		}, nil},
		"a renamed group without them": {
			files{"inv/hosts": "[web]\nw1 port=1\nw2\n[store]\nd1"}, []string{"d1 removed ", "d1 removed pool"},
		},
		"a group that the run makes": {
			files{"inv/group_vars/made.yml": "late: 2"}, []string{"w1 changed late", "w2 changed late"},
		},
		"a group that it no longer makes": {
			files{"site.yml": strings.Replace(base["site.yml"], "key=made", "key=other", 1)},
			[]string{"w1 removed late", "w2 removed late"},
		},
		"a group that facts make": {
			files{"inv/group_vars/os_Debian.yml": "packager: nala"},
			[]string{"w1 changed packager?", "w2 changed packager?"},
		},
		"perhaps into a vault": {
			files{"inv/group_vars/db/plain.yml": "", "inv/group_vars/db/vault.yml": vault + "02"},
			[]string{"d1 added ", "d1 removed ", "d1 removed pool?"},
		},
		"a new host": {files{"inv/hosts": "[web]\nw0 port=5\nw1 port=1\nw2\n[db]\nd1"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, changedVariables(t, base.open(t), base.with(c.edits).open(t))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// randomPart returns some files of a project, of which any can stand in for the one of the same name.
func randomPart(r *rand.Rand) files {
	pick := func(words ...string) string { return words[r.IntN(len(words))] }
	vars := func() string {
		return pick("", "", "a: 1", "a: 2\nb: 1", "b: {x: 1}", "b: {y: 1}\nc: 1")
	}
	f := files{
		"ansible.cfg": "[defaults]\nhash_behaviour = " + pick("replace", "merge"),
		"site.yml":    "- hosts: " + pick("all", "g0", "nothing"),
	}
	f["inv/0"] = "[g0]\n[g1]\n[g2]\n[g3]"
	for g := range 4 {
		f[fmt.Sprintf("inv/hosts%d", g)] = fmt.Sprintf(
			"[g%d]\n%s\n%s %s\n[g%[1]d:vars]\n%[5]s\n[g%[1]d:children]\n%[6]s",
			g,
			pick(
				"h0", "h1", "h2",
			),
			pick("h2", "h3", "h4"),
			pick("", "", "a=3"),
			pick("", "c=4", "ansible_group_priority=5"),
			pick("", "", fmt.Sprint("g", g+1)),
		) + "\n[g4]"
	}
	for _, dir := range []string{"inv/", ""} {
		for _, name := range []string{
			"group_vars/all", "group_vars/g0", "group_vars/g1", "group_vars/g2", "group_vars/g3", "host_vars/h2",
		} {
			f[dir+name+".yml"] = vars()
		}
	}
	return f
}

// Only the variables that may have changed are looked up. That must find all that comparing every host's values finds.
func TestVariablesAgreeWithEveryHostsValues(t *testing.T) {
	r, found := rand.New(rand.NewPCG(1, 2)), 0
	for round := range 80 {
		project, edits := randomPart(r).with(nil), files{}
		other := randomPart(r)
		for range 1 + r.IntN(3) {
			name := slices.Sorted(maps.Keys(other))[r.IntN(len(other))]
			edits[name] = other[name]
		}
		before, after := project.open(t), project.with(edits).open(t)
		values := func(v *version, h inventory.HostID) map[string]any {
			all := map[string]any{}
			for _, variable := range v.Variables(v.StartDir).Of(h) {
				all[variable.Name] = variable.Value
			}
			return all
		}
		var want []string
		for h, host := range after.HostNames() {
			if old, stays := before.HostID(host); stays {
				was, is := values(before, old), values(after, inventory.HostID(h))
				for _, name := range union(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(is))) {
					if !value.Equal(was[name], is[name]) {
						want = append(
							want, fmt.Sprintf("%s %s %s", host, statusOf(was[name] != nil, is[name] != nil), name),
						)
					}
				}
			}
		}
		found += len(want)
		if diff := cmp.Diff(union(want, nil), changedVariables(t, before, after)); diff != "" {
			t.Fatalf("round %d, %q edited to %q:\n%s", round, project, edits, diff)
		}
	}
	if found < 50 {
		t.Errorf("only %d changes were tried", found)
	}
}
