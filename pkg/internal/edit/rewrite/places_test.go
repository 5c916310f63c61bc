package rewrite_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

var placeKinds = map[rewrite.PlaceKind]string{
	rewrite.DeclaredPlace:  "declared",
	rewrite.ListedPlace:    "listed",
	rewrite.SuppliedPlace:  "supplied",
	rewrite.ScenarioPlace:  "scenario",
	rewrite.MadePlace:      "made",
	rewrite.UsedPlace:      "used",
	rewrite.HeldPlace:      "held",
	rewrite.VarsEntryPlace: "vars entry",
	rewrite.SettingPlace:   "setting",
	rewrite.CommandPlace:   "command",
	rewrite.BuiltPlace:     "built",
	rewrite.MatchPlace:     "match",
}

func openForPlaces(t *testing.T, archive string) *discover.Workspace {
	t.Helper()
	root := testtree.Write(t, "-- ansible.cfg --\n"+archive)
	w, err := discover.Open(t.Context(), discover.Request{
		Tree: source.NewTree(source.Disk{}), Dir: root, Getenv: func(string) string { return "" },
	})
	if err != nil {
		t.Fatal(err)
	}
	return w
}

const placesProject = `-- inventory/hosts.ini --
[web]
w1.example.com
[top:children]
web
[db]
w1.example.com
-- inventory/group_vars/web.yml --
target: web
-- inventory/host_vars/w1.example.com/main.yml --
-- roles/r/tasks/main.yml --
- debug: msg="{{ groups.web + groups[target] }} {{ hostvars['w1.example.com'] }}"
-- roles/r/molecule/default/molecule.yml --
platforms: [{name: i, groups: [web]}]
-- roles/r/molecule/default/converge.yml --
- hosts: web
-- site.yml --
- hosts: w*:web # web
  roles: [r]
  tags: [web]
  tasks:
    - group_by: key=web
-- README.md --
web
-- .terraform/modules/m/site.yml --
- hosts: web
`

func TestSearchFindsEachKindOfPlace(t *testing.T) {
	w := openForPlaces(t, placesProject)
	found := rewrite.Search(t.Context(), w, "web", "w1.example.com")
	var got []string
	for _, p := range slices.Concat(found.Of("web"), found.Of("w1.example.com")) {
		got = append(got, fmt.Sprintf("%s %s group=%v", p.Span.Place(w.Dir), placeKinds[p.Kind], p.Group))
	}
	want := `inventory/group_vars/web.yml vars entry group=true
inventory/group_vars/web.yml:1 held group=true
inventory/hosts.ini:1 declared group=true
inventory/hosts.ini:4 listed group=true
roles/r/molecule/default/converge.yml:1 used group=true
roles/r/molecule/default/molecule.yml:1 declared group=true
roles/r/molecule/default/molecule.yml:1 scenario group=true
roles/r/tasks/main.yml:1 used group=true
site.yml:1 match group=true
site.yml:1 used group=true
site.yml:5 made group=true
inventory/host_vars/w1.example.com vars entry group=false
inventory/hosts.ini:2 declared group=false
inventory/hosts.ini:6 listed group=false
roles/r/tasks/main.yml:1 used group=false
site.yml:1 match group=true`
	if diff := cmp.Diff(strings.Split(want, "\n"), slices.Compact(got)); diff != "" {
		t.Error(diff)
	}
}

func TestAtAgreesWithSearchAtEveryOffset(t *testing.T) {
	w := openForPlaces(t, placesProject)
	found := rewrite.Search(t.Context(), w, "web", "w1.example.com")
	places := slices.Concat(found.Of("web"), found.Of("w1.example.com"))
	for _, name := range []string{
		"inventory/hosts.ini", "inventory/group_vars/web.yml", "roles/r/tasks/main.yml",
		"roles/r/molecule/default/converge.yml", "site.yml",
	} {
		file, _ := w.Tree.Read(filepath.Join(w.Root, name))
		for offset := range len(file.Text) + 1 {
			var want source.Span
			for _, p := range places {
				if p.Kind.Spells() && p.Span.File == file && p.Span.Start <= offset && offset <= p.Span.End {
					want = p.Span
				}
			}
			got, _ := rewrite.At(t.Context(), w, file.Path, offset)
			if got.Span != want && !slices.Contains([]string{"top", "db", "w"}, got.Name) {
				t.Errorf("%s at %d: got %q, want %v", name, offset, got.Name, want)
			}
		}
	}
}

func TestSearchFindsWhatCanComeToAName(t *testing.T) {
	const lookup = "hosts: all\n  tasks:\n  - debug:\n      msg: "
	for play, want := range map[string]string{
		`hosts: "shop_{{ env | default('staging') }}"`:                     "built",
		`hosts: "all:&{{ app }}_{{ env }}"`:                                "built",
		`hosts: "{{ 'shop_' + env }}"`:                                     "built",
		`hosts: "{{ target | default('shop_' ~ env) }}"`:                   "built",
		`hosts: "{% if x %}shop_{{ env }}{% else %}db{% endif %}"`:         "built",
		"hosts: '{{ t }}'\n  vars: {t: '{{ u }}', u: 'db:shop_{{ env }}'}": "built",
		"hosts: '{{ t }}'\n  vars: {t: 'shop_prod:{{ more }}'}":            "built",
		lookup + `"{{ groups[env ~ '_prod'] }}"`:                           "built",
		lookup + `'{{ groups[''shop_%s'' % env] }}'`:                       "built",
		lookup + `"{{ groups['shop_{}'.format(env)] }}"`:                   "built",
		lookup + `"{{ groups.get('shop_%s' | format(env), []) }}"`:         "built",
		lookup + `"{{ groups[['shop', env] | join('_')] }}"`:               "built",
		lookup + `"{{ groups[('shop-' ~ env) | replace('-', '_')] }}"`:     "built",
		lookup + `"{{ groups['shop_' ~ 'prod'] }}"`:                        "built",
		lookup + `"{% set g = 'shop_' ~ env %}{{ groups[g] }}"`:            "built",
		lookup + "x\n    when: ('shop_' + env) in group_names":             "built",
		lookup + "x\n    when: \"'shop_{{ env }}' in group_names\"":        "built",
		lookup + "'{{ groups[item] }}'\n    loop: ['shop_{{ env }}']":      "built",
		"hosts: all\n  tasks: [group_by: {key: 'shop_{{ env }}'}]":         "built",
		`hosts: "{{ 'shop_prod' if env == 'shop_prod' else 'db' }}"`:       "held",
		`hosts: "{% if x %}db:shop_prod{% else %}db{% endif %}"`:           "held",
		lookup + `"{{ groups[x | ternary('shop_prod', 'db')] }}"`:          "held",
		`hosts: "{{ target | default('shop_prod') }}"`:                     "used",
		`hosts: shop_*`:            "match",
		`hosts: ~shop_(prod|test)`: "match",
		lookup + `"{{ group_names | select('search', '_prod$') | first }}"`: "match",

		`hosts: "web_{{ env }}"`:                                   "",
		`hosts: "{{ target }}"`:                                    "",
		`hosts: "{{ a }}:{{ b }}"`:                                 "",
		lookup + `"{{ groups[env ~ '_test'] }} shop_{{ env }}"`:    "",
		lookup + `"{{ hostvars['shop_' ~ env] }}"`:                 "",
		lookup + `"{{ groups[table['shop_' ~ env]] }}"`:            "",
		lookup + `"{{ group_names | select('match', '_prod$') }}"`: "",
	} {
		var got []string
		w := openForPlaces(t, "-- site.yml --\n- "+play+"\n")
		for _, p := range rewrite.Search(t.Context(), w, "shop_prod").Of("shop_prod") {
			if p.Group {
				got = append(got, placeKinds[p.Kind])
			}
		}
		if got := strings.Join(got, " "); got != want {
			t.Errorf("%s\ngot %q, want %q", play, got, want)
		}
	}
}

func TestSearchReadsTheInventoriesOfARolesTests(t *testing.T) {
	for _, folder := range []string{"tests", "spec"} {
		w := openForPlaces(t, "-- site.yml --\n- hosts: all\n-- roles/r/tasks/main.yml --\n"+
			"-- roles/r/"+folder+"/hosts.ini --\n[web]\nw1\n")
		places := rewrite.Search(t.Context(), w, "web").Of("web")
		if len(places) != 1 || places[0].Kind != rewrite.DeclaredPlace {
			t.Errorf("%s: got %v, want the declaration", folder, places)
		}
	}
}
