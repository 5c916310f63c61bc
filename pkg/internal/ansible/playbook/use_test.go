package playbook_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

var kindNames = map[playbook.UseKind]string{
	playbook.Lookup: "lookup", playbook.Fallback: "fallback",
	playbook.Existence: "existence", playbook.Membership: "membership",
	playbook.Term: "term", playbook.Made: "made", playbook.HostLookup: "host lookup", playbook.HostTest: "host test",
	playbook.Delegate: "delegate", playbook.HostMade: "host made",
}

// In each text, « and » enclose the bytes that the uses must span.
func TestUsesHaveExactSpans(t *testing.T) {
	for _, c := range []struct{ play, want string }{
		{`hosts: «web»:&«db»:!«w1»`, "term web, term db, term w1"},
		{`hosts: ["«web»[0]", '«db»']`, "term web, term db"},
		{"hosts: >-\n    «web»:\n    «db»", "term web, term db"},
		{`- debug: {msg: "é\t{{ groups[\"«db»\"] }}"}`, "lookup db"},
		{`- debug: {msg: "{{ groups['«d\x62»'] }}"}`, "lookup db"},
		{`- debug: {msg: 'it''s {{ groups[''«db»''] }}'}`, "lookup db"},
		{"- debug:\n      msg: \"a\n        b \\\n        {{ groups.«db» }}\"", "lookup db"},
		{"- debug:\n      msg: >\n        one\n\n        {{ groups\n        ['«db»'] }}", "lookup db"},
		{
			"- debug:\n      msg: |2\n          {{ groups.«a» }}\n        {{ groups.«b» | default([]) }}",
			"lookup a, fallback b",
		},
		{"- when: x and\n      '«db»' in groups and '«web»' in group_names", "existence db, membership web"},
		{`- when: groups.«db» is defined and groups.get('«web»')`, "existence db, fallback web"},
		{`- debug: msg="{{ hostvars[groups.«db»[0]].x | default(1) }}"`, "lookup db"},
		{
			`- {debug: "msg={{ hostvars['«w1»'] }}", when: "inventory_hostname == '«w2»'"}`,
			"host test w2, host lookup w1",
		},
		{`- group_by: key=«a» parents="«b»"`, "made a, made b"},
		{`- add_host: x={{ 1 + 1 }} name=«n1» groups='«a», «b»'`, "made a, made b, host made n1"},
		{"- local_action: >\n      add_host\n      name=«n1»", "host made n1"},
		{`- {ping: ~, delegate_to: «d1»}`, "delegate d1"},
		{`- {ping: ~, with_inventory_hostnames: "«web»:!«db»"}`, "term web, term db"},
		{`- debug: {msg: !unsafe "{{ groups.db }}", a: "groups.db", b: "{# {{ groups.db }} #}{{ my.groups.db }}"}`, ""},
	} {
		marked := "- " + c.play + "\n"
		if strings.HasPrefix(c.play, "-") {
			marked = "- hosts:\n  tasks:\n  " + c.play + "\n"
		}
		for _, marked := range []string{marked, source.BOM + strings.ReplaceAll(marked, "\n", "\r\n")} {
			text := strings.NewReplacer("«", "", "»", "").Replace(marked)
			path := filepath.Join(testtree.Write(t, "-- site.yml --\n"+text), "site.yml")
			uses := slices.Clone(playbook.NewLibrary(source.NewTree(source.Disk{})).Playbook(path).Uses)
			var got []string
			for _, use := range uses {
				got = append(got, fmt.Sprintf("%s %s", kindNames[use.Kind], use.Name))
			}
			slices.SortFunc(uses, func(a, b *playbook.Use) int { return b.Span.Start - a.Span.Start })
			for _, use := range uses {
				text = text[:use.Span.Start] + "«" + use.Span.Text() + "»" + text[use.Span.End:]
			}
			if strings.Join(got, ", ") != c.want || text != marked {
				t.Errorf("got %q in %q, want %q in %q", got, text, c.want, marked)
			}
		}
	}
}

func TestListsUsedAsConditions(t *testing.T) {
	for condition, want := range map[string]string{
		"groups['web']":                       "web",
		"groups.web | default([])":            "web",
		"groups.get('web')":                   "web",
		"{{ groups.web }}":                    "web",
		"groups.web is defined and groups.db": "db",
		"groups.web or groups.db":             "web db",
		"groups.web and x == 1":               "",
		"groups.web | length > 0":             "",
		"not groups.web":                      "",
		"groups.web is truthy":                "",
		"inventory_hostname in groups.web":    "",
		"'web' in groups and 'db' in groups":  "",
	} {
		path := filepath.Join(testtree.Write(t, "-- t.yml --\n- when: \""+condition+"\"\n"), "t.yml")
		var got []string
		for _, use := range playbook.NewLibrary(source.NewTree(source.Disk{})).TasksFile(path).Uses {
			if use.AsCondition {
				got = append(got, use.Name)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", condition, got, want)
		}
	}
}

func TestARoleReadsATemplateWithItsDelimiters(t *testing.T) {
	root := testtree.Write(t, `-- tasks/main.yml --
- template: src=a.j2 dest=a variable_start_string=[[ variable_end_string=]]
-- templates/a.j2 --
{{ groups.text }} [[ groups.a ]] {% include 'part.j2' %}
-- templates/b.j2 --
{{ groups.b }} [[ groups.text ]]
-- templates/part.j2 --
{{ groups.text }} [[ groups.part ]]
`)
	var got []string
	for _, file := range playbook.NewLibrary(source.NewTree(source.Disk{})).Role(root).Files() {
		for _, use := range file.Uses {
			got = append(got, use.Name)
		}
	}
	if want := []string{"a", "b", "part"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
