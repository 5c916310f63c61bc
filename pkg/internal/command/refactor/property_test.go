package refactor_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
	"github.com/invcheck/invcheck/pkg/internal/command/refactor"
	"github.com/invcheck/invcheck/pkg/internal/edit/patch"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/lint/rules"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// In a sketch of a project, GROUP stands where a group is named, and DECOY where its first name means something else.
type sketch map[string]string

var (
	inventorySketches = []sketch{
		{"hosts.ini": "; DECOY é\n[GROUP]\nDECOY-1\n\n[broken_DECOY]\nb1\n" +
			"[top:children]\nGROUP\t# DECOY\n[GROUP:vars]\nlabel=DECOY\n"},
		{"hosts.yml": "all:\n  children:\n    \"GROUP\": # DECOY é\n      hosts:\n        DECOY-1:\n" +
			"    top: {children: {GROUP: }}\n"},
		{"hosts.json": `{"GROUP": {"hosts": {"DECOY-1": null}}, "top": {"children": {"GROUP": {}}}}` + "\n"},
		{"hosts.toml": "['GROUP'.hosts]\nDECOY-1 = {}\n[\"GROUP\".vars]\nlabel = \"DECOY\"\n" +
			"[top]\nchildren = [\"GROUP\"]\n"},
	}
	varsSketches = []sketch{
		{},
		{"group_vars/GROUP.yml": "size: 1\n"},
		{"group_vars/GROUP/DECOY.yml": "peers: \"{{ groups['GROUP'] }}\"\n"},
	}
	playSketches = []string{
		"- hosts: GROUP\n  tags: [DECOY]\n  tasks: [{ping: }]\n",
		"- hosts: 'top:&GROUP[0]'\n  tasks: [{ping: }]\n",
		"- hosts: [top, \"GROUP\"] # é DECOY\n  tasks: [{ping: }]\n",
		"- hosts: all\n  tasks:\n    - ping:\n      when: \"'GROUP' in group_names\"\n",
		"- hosts: all\n  tasks:\n    - debug:\n        msg: >-\n" +
			"          é DECOY\n          {{ groups[\"GROUP\"] | first }}\n",
		"- hosts: all\n  tasks:\n    - debug: {msg: 'é {{ groups[''GROUP''] }}'}\n",
		"- hosts: all\n  vars: {target: GROUP}\n  tasks:\n    - debug: msg=\"{{ groups[target] }}\"\n",
		"- hosts: &a GROUP\n  vars: {peers: *a}\n  tasks: [debug: {msg: '{{ groups[peers] }}'}]\n",
		"- hosts: \"{{ 'GROUP' if stage == 'DECOY' else 'top' }}\"\n  vars: {stage: x}\n",
		"- hosts: all\n  tasks:\n    - template: {src: peers.j2, dest: /etc/DECOY}\n",
	}
	groupNames = []string{"web_nodes", "web-nodes", "Web_Nodes", "WEB-NODES"}
)

func (s sketch) addInventory(r *rapid.T, dir, group string) {
	for _, part := range []sketch{
		rapid.SampledFrom(inventorySketches).Draw(r, "inventory"), rapid.SampledFrom(varsSketches).Draw(r, "vars"),
	} {
		for name, text := range part {
			s[dir+"/"+strings.ReplaceAll(name, "GROUP", group)] = strings.ReplaceAll(text, "GROUP", group)
		}
	}
}

func (s sketch) addPlays(r *rapid.T, group string) {
	for _, play := range rapid.SliceOfN(rapid.SampledFrom(playSketches), 1, 3).Draw(r, "plays") {
		anchor := fmt.Sprint("a", len(s["site.yml"]))
		s["site.yml"] += strings.NewReplacer("GROUP", group, "&a ", "&"+anchor+" ", "*a}", "*"+anchor+"}").Replace(play)
	}
	s["Makefile"] = "DECOY:\n\tansible-playbook -i inventory/prod site.yml --tags DECOY --limit 'top:&" + group + "'\n"
	s["templates/peers.j2"] = "{# DECOY #}{% for h in groups['" + group + "'] %}{{ h }}{% endfor %}\n"
}

// roughen saves each file as some editor might.
func (s sketch) roughen(r *rapid.T) {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if rapid.Bool().Draw(r, "no final newline") {
			s[name] = strings.TrimSuffix(s[name], "\n")
		}
		if rapid.Bool().Draw(r, "CRLF") {
			s[name] = strings.ReplaceAll(s[name], "\n", "\r\n")
		}
	}
}

func (s sketch) write(t *testing.T, group, decoy string) string {
	root, fill := testtree.Write(t, "-- ansible.cfg --\n"), strings.NewReplacer("GROUP", group, "DECOY", decoy)
	for name, text := range s {
		path := filepath.Join(root, fill.Replace(name))
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(fill.Replace(text)), 0o640))
	}
	return root
}

type failer interface {
	Helper()
	Fatal(args ...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, root string, paths ...string) *discover.Workspace {
	t.Helper()
	w, err := discover.Open(t.Context(), discover.Request{
		Tree: source.NewTree(source.Disk{}), Dir: root, Paths: paths, Getenv: func(string) string { return "" },
		RuleNames: rules.Names(),
	})
	must(t, err)
	return w
}

func onDisk(root string) map[string]string { return testtree.Describe(source.Disk{}, root) }

func wantOnDisk(t failer, want map[string]string, root string) {
	t.Helper()
	if diff := cmp.Diff(want, onDisk(root)); diff != "" {
		t.Fatal(diff)
	}
}

func checkProperty(t *testing.T, property func(*rapid.T)) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		must(t, flag.Set("rapid.seed", "1"))
	}
	rapid.Check(t, property)
}

func TestRenamingThereAndBackRestoresEveryByte(t *testing.T) {
	checkProperty(t, func(r *rapid.T) {
		old := rapid.SampledFrom(groupNames).Draw(r, "old")
		newNames := []string{"n", "front.eu", "größe", old + "2", strings.ToUpper(old[:2]) + "b" + old[3:]}
		new := rapid.SampledFrom(newNames).Draw(r, "new")
		s := sketch{}
		s.addInventory(r, "inventory/prod", "GROUP")
		s.addInventory(r, "inventory/test", "GROUP")
		s.addPlays(r, "GROUP")
		s.roughen(r)
		root := s.write(t, old, old)
		original := onDisk(root)
		step := func(from, to string) {
			renamed, err := renameIn(t, root, from, to)
			must(r, err)
			if renamed.Runs < 2 || !renamed.IsProved() {
				r.Fatalf("%d runs, with plays %v, variables %v and findings %v",
					renamed.Runs, renamed.Plays, renamed.Vars, renamed.Findings)
			}
			_, err = renamed.Plan.Apply(patch.Writer{})
			must(r, err)
		}
		step(old, new)
		wantOnDisk(r, onDisk(s.write(t, new, old)), root)
		step(new, old)
		wantOnDisk(r, original, root)
	})
}

// Each of these holds a place that no edit can follow. HEAD and TAIL are two halves of the group's name.
var unfollowable = []string{
	"- hosts: \"HEAD{{ env | default('other') }}\"\n",
	"- hosts: \"top:!{{ app | default('other') }}TAIL\"\n",
	"- hosts: all\n  tasks: [debug: {msg: \"{{ groups['HEAD' ~ env] | default([]) }}\"}]\n",
	"- hosts: all\n  vars: {t: 'HEAD{{ env }}'}\n  tasks: [{ping: , when: t in group_names}]\n",
	"- hosts: &shared DECOY\n  tags: [*shared]\n",
	"- hosts: all\n  vars: {dir: &shared DECOY, t: *shared}\n  tasks: [{ping: , when: t in group_names}]\n",
	"- hosts: all\n  vars: {t: &shared [top, DECOY], users: *shared}\n" +
		"  tasks: [{ping: , when: group_names | intersect(t)}]\n",
}

func TestWhatCannotBeFollowedIsLeftAndSaid(t *testing.T) {
	checkProperty(t, func(r *rapid.T) {
		old := rapid.SampledFrom(groupNames).Draw(r, "old")
		half := rapid.IntRange(1, len(old)-1).Draw(r, "half")
		place := rapid.SampledFrom(unfollowable).Draw(r, "place")
		s := sketch{"other.yml": strings.NewReplacer("HEAD", old[:half], "TAIL", old[half:]).Replace(place)}
		s.addInventory(r, "inventory/prod", "GROUP")
		s.addPlays(r, "GROUP")
		s.roughen(r)
		root := s.write(t, old, old)
		renamed, err := renameIn(t, root, old, "front")
		must(r, err)
		path := filepath.Join(root, "other.yml")
		isThere := func(left diag.Related) bool { return left.Span.Path() == path }
		isEdited := slices.Contains(renamed.Plan.Edited(), path)
		if renamed.IsProved() || len(renamed.Blocked) != 1 || !isThere(renamed.Blocked[0]) || isEdited {
			r.Fatalf("left %v, and edited %v", renamed.Blocked, renamed.Plan.Edited())
		}
	})
}

func TestASecondFixChangesNothing(t *testing.T) {
	withFixes := 0
	checkProperty(t, func(r *rapid.T) {
		spelling := rapid.SampledFrom(append([]string{"web_node", "wbe_nodes"}, groupNames...))
		s := sketch{}
		s.addInventory(r, "inventory/prod", spelling.Draw(r, "in prod"))
		s.addInventory(r, "inventory/test", spelling.Draw(r, "in test"))
		s.addPlays(r, spelling.Draw(r, "in some plays"))
		s.addPlays(r, spelling.Draw(r, "in other plays"))
		s["group_vars/"+spelling.Draw(r, "beside the playbook")+".yml"] = "size: 2\n"
		s.roughen(r)
		root := s.write(t, "", "web-nodes")
		paths := rapid.SampledFrom([][]string{nil, nil, {"inventory/prod"}}).Draw(r, "paths")
		options := refactor.FixOptions{Unsafe: rapid.Bool().Draw(r, "unsafe"), Lowest: diag.Warning}
		fixOnce := func() *refactor.Fixed {
			w := open(t, root, paths...)
			outcome, err := check.Run(t.Context(), w)
			must(r, err)
			fixed, err := refactor.Fix(t.Context(), w, outcome, options)
			must(r, err)
			_, err = fixed.Plan.Apply(patch.Writer{})
			must(r, err)
			return fixed
		}
		original, first := onDisk(root), fixOnce()
		once, second := onDisk(root), fixOnce()
		wantOnDisk(r, once, root)
		if len(second.Findings) > 0 || len(first.Remaining.Findings) != len(second.Remaining.Findings) {
			r.Fatalf("%d findings were to remain, but %d do and %d more were fixed",
				len(first.Remaining.Findings), len(second.Remaining.Findings), len(second.Findings))
		}
		for name, content := range original {
			if paths != nil && !strings.HasPrefix(name, paths[0]) && once[name] != content {
				r.Fatalf("%s changed, outside the given paths", name)
			}
		}
		if len(once) != len(original) {
			r.Fatalf("a file came or went:\n%s", cmp.Diff(original, once))
		}
		withFixes += min(len(first.Findings), 1)
	})
	if withFixes < 25 {
		t.Errorf("only %d projects had something to fix", withFixes)
	}
}
