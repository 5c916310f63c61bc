package inventory

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
)

const (
	ini = "-- inv/hosts.ini --\n"
	yml = "-- inv/hosts.yml --\n"
)

func TestFindings(t *testing.T) {
	for name, c := range map[string]struct{ files, want string }{
		"every fault of a file": {ini + "[web]\nw1 x\nw[1-3]\n[a:chidren]\nweb\nnope\n[web:vars]\nno value\n",
			"2 error inventory-syntax w1|3 error invalid-range w[1-3]>w[1:3]|" +
				"4 error inventory-syntax chidren>children|8 error inventory-syntax web|6 error undeclared-group nope"},
		"a BOM alone":              {ini + "\ufeff[web]\nw1\n[a:children]\nweb\n", "1 error inventory-syntax"},
		"a BOM that Ansible takes": {ini + "\ufeff# note\nw1\n", "1 error inventory-syntax"},
		"a broken header declares": {
			ini + "[web servers]\nw1\n[ db ]\nd1\n[a:children]\ndb\n",
			"1 error inventory-syntax [web servers]>[web_servers]|3 error inventory-syntax [ db ]>[db]",
		},
		"a continued line":      {ini + "w1 a=1 \\\n b=2 \\\n c=3\nw2\n", "1 error inventory-syntax w1"},
		"a variable on a child": {ini + "[web]\nw1\n[a:children]\nweb on=false\n", "4 error inventory-syntax web"},
		"one name, named thrice": {
			ini + "[a:children]\nnope\n[b:children]\nnope\n[nope:vars]\nx=1\n", "2 error undeclared-group nope",
		},
		"a renamed child": {
			ini + "[control_plane]\nc1\n[a:children]\nmasters\n", "4 error undeclared-group masters>control_plane",
		},
		"a twin is not invalid too": {
			ini + "[web_eu]\nw1\n[a:children]\nweb-eu\n", "4 error undeclared-group web-eu>web_eu",
		},
		"vars for a plural": {
			ini + "[databases]\nd1\n[database:vars]\na=1\n", "3 error undeclared-group database>databases",
		},
		"a parent loads first": {
			"-- inv/a --\n[site:children]\nweb\n-- inv/b --\n[web]\nw1\n", "2 error undeclared-group web",
		},
		"no noise in a later file": {
			"-- inv/a.ini --\nx y\n[web]\nw1\n-- inv/b --\n[site:children]\nweb\n", "1 error inventory-syntax x",
		},
		"a cycle": {
			ini + "[a:children]\nb\n[b:children]\nc\n[c:children]\na\n", "6 error group-cycle a",
		},
		"all as a child":   {ini + "[a:children]\nall\n", "2 error group-cycle all"},
		"a reversed range": {ini + "w[09:01]\n", "1 error invalid-range w[09:01]>w[01:09]"},
		"a huge range":     {ini + "w[0:99999][0:99999]\n", "1 error invalid-range w[0:99999][0:99999]"},
		"children forgotten": {
			ini + "[web]\nw1\n[db]\nd1\n[site]\nweb\ndb\n", "5 error accidental-host site>site:children",
		},
		"a group among hosts": {ini + "[web]\nw1\n[site]\ns1\nweb\n", "5 warning accidental-host web"},
		"a variable among hosts": {
			ini + "[web]\nw1\nansible_user=deploy\n", "3 warning accidental-host ansible_user",
		},
		"a host among variables":    {ini + "[web]\n[web:vars]\nw1 ansible_host=a\n", "3 error misplaced-key w1"},
		"a namesake with variables": {ini + "[db]\ndb ansible_host=a\n", "2 warning host-group-clash db"},
		"a harmless namesake":       {ini + "[db]\ndb\n[backup]\ndb\n", "2 note host-group-clash db"},
		"two ports": {
			ini + "w1 ansible_port=1\nw1 ansible_port=2\n", "2 warning conflicting-address w1",
		},
		"a port that is dropped": {ini + "w1:1\n[web]\nw1:2\n", "3 warning conflicting-address w1"},
		"an invalid name": {
			ini + "[a-b]\n[a-b:vars]\n[1st]\n",
			"1 warning invalid-group-name a-b>a_b|3 warning invalid-group-name 1st>_1st",
		},
		"a rewritten name": {
			ini + "[a-b]\n-- ansible.cfg --\n[defaults]\nforce_valid_group_names=silently\n",
			"1 note invalid-group-name a-b>a_b",
		},
		"YAML named INI":  {ini + "web:\n  hosts:\n    w1:\n", "0 error unparsed-source hosts.ini>hosts.yml"},
		"YAML in a fence": {yml + "```yaml\nweb:\n  hosts:\n    w1:\n```\n", "1 error inventory-syntax"},
		"a saved listing": {
			"-- inv/hosts.json --\n{\"_meta\": {\"hostvars\": {}},\n \"web\": {\"hosts\": [\"w1\"]}}\n",
			"0 error unparsed-source hosts.json",
		},
		"a stray file": {
			ini + "w1\n-- inv/README --\nThese are our hosts.\nAsk before a change.\n",
			"0 error unparsed-source README",
		},
		"an ignored inventory":      {ini + "w1\n-- inv/more.txt --\n[web]\nw2\n", "0 warning ignored-source more.txt"},
		"an ignored copy":           {ini + "w1\n-- inv/more.txt --\n[web]\nw1\n", "0 note ignored-source more.txt"},
		"only an ignored inventory": {"-- inv/hosts.cfg --\n[web]\nw2\n", "0 error ignored-source hosts.cfg"},
		"a misspelt plugin":         {yml + "plugin: constucted\n", "1 error unparsed-source constucted>constructed"},
		"two lists": {
			yml + "web:\n  hosts:\n    - w1\ndb:\n  hosts: [d1]\n",
			"2 error inventory-syntax web|5 error inventory-syntax db",
		},
		"hosts without colons":     {yml + "web:\n  hosts:\n    w1\n    w2\n", "3 error accidental-host w1 w2"},
		"hosts without hosts":      {yml + "web:\n  w1:\n  w2: {ansible_host: a}\n", "2 error misplaced-key w1"},
		"a group without children": {yml + "all:\n  web:\n    hosts: w1\n", "2 error misplaced-key web"},
		"children at the top": {
			yml + "all:\nchildren:\n  web:\n    hosts: w1\n", "2 error misplaced-key children",
		},
		"children among hosts": {
			yml + "all:\n  hosts:\n    children:\n      web:\n", "3 error misplaced-key children",
		},
		"children among variables": {
			yml + "all:\n  vars:\n    children:\n      web:\n", "3 warning misplaced-key children",
		},
		"a misspelt key": {yml + "all:\n  childern:\n    web:\n", "2 error misplaced-key childern>children"},
		"a misspelt child": {
			yml + "workers:\n  hosts: w1\nsite:\n  children:\n    wokrers:\n", "5 error misspelt-child wokrers>workers",
		},
		"a key that loses hosts": {yml + "web:\n  hosts: w1\nweb:\n  hosts: w2\n", "3 error duplicate-key web"},
		"a variable twice":       {yml + "web:\n  vars:\n    a: 1\n    a: 2\n", "4 warning duplicate-key a"},
		"one fault behind an alias": {
			yml + "a:\n  hosts: &h\n    no:\nb:\n  hosts: *h\n", `3 error inventory-syntax no>"no"`,
		},
		"a TOML list of hosts": {
			"-- inv/hosts.toml --\n[a]\nchilren = []\n[web]\nhosts = [\"w1\"]\n",
			"2 error misplaced-key chilren>children|4 error inventory-syntax web",
		},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, "findings", summary(Load(t.Context(), []string{"inv"}, project(t, c.files))),
				strings.Split(c.want, "|"))
		})
	}
}

func TestLookAlikesThatAreFine(t *testing.T) {
	for name, files := range map[string]string{
		"a child declared later":    ini + "[a:children]\nweb\n[web:vars]\nx=1\n[web]\n",
		"the same port twice":       ini + "w1:22\n[web]\nw1:22 ansible_port=22\n",
		"one host of a range":       ini + "w[1:3] ansible_port=22\nw2 ansible_port=23\n",
		"IPv6 and users":            ini + "2001:db8::1\n[2001:db8::2]:22\ndeploy@box\nhôte\n",
		"a falling range":           ini + "w[5:1:-1]\n",
		"dashes that are allowed":   ini + "[a-b]\n-- ansible.cfg --\n[defaults]\nforce_valid_group_names=ignore\n",
		"backups and notes":         ini + "w1\n-- inv/hosts.bak --\n[web]\nw2\n-- inv/requirements.txt --\nboto3\n",
		"INI in a YAML file":        yml + "[web]\nw1\n",
		"an overridden merge":       yml + "web:\n  hosts:\n    w1: &w {a: 1}\n    w2: {<<: *w, a: 2}\n",
		"an empty child":            yml + "web:\n  hosts: w1\nsite:\n  children:\n    cache:\n",
		"an empty group under all":  yml + "all:\n  children:\n    worker:\n    workers:\n      hosts: w1\n",
		"siblings that look alike":  yml + "workers:\n  hosts: w1\nsite:\n  children:\n    worker:\n    workers:\n",
		"a variable named children": yml + "web:\n  vars:\n    children: {max: 5}\n",
		"a quoted name":             yml + "web:\n  hosts:\n    \"two words\":\n",
		"a plugin of the project":   yml + "plugin: mine\n-- inventory_plugins/mine.py --\n",
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, "findings", summary(Load(t.Context(), []string{"inv"}, project(t, files))), nil)
		})
	}
}

func TestFixes(t *testing.T) {
	for _, c := range []struct {
		name, wrong, right string
		safe               bool
	}{
		{"hosts.ini", "\ufeff[web]\n", "[web]\n", true},
		{"hosts.ini", "[a_b]\n[c:children]\na-b\n[A_b:vars]\n", "[a_b]\n[c:children]\na_b\n[a_b:vars]\n", true},
		{"hosts.ini", "[workers]\n[c:children]\nworker\n", "[workers]\n[c:children]\nworkers\n", false},
		{"hosts.ini", "[ web : Vars ]\n[web] ; front\nw1 ; old\n", "[web:vars]\n[web] # front\nw1 # old\n", true},
		{"hosts.ini", "[web]\nw1\n[site]\nweb\n", "[web]\nw1\n[site:children]\nweb\n", false},
		{"hosts.ini", "w[3:1]\n", "w[1:3]\n", false},
		{"hosts.yml", "web:\n  hosts:\n  - w1 # one\n  - w2\n", "web:\n  hosts:\n    w1: # one\n    w2:\n", true},
		{"hosts.yml", "no:\n  hosts: w1\n", "\"no\":\n  hosts: w1\n", true},
	} {
		var edits []diag.Edit
		for _, f := range loadFile(t, c.name, c.wrong).Findings {
			if f.Fix == nil || f.Fix.Safe != c.safe {
				t.Fatalf("%q: %s has the fix %v, want one with safe %v", c.wrong, f.Message, f.Fix, c.safe)
			}
			edits = append(edits, f.Fix.Edits...)
		}
		slices.SortFunc(edits, func(a, b diag.Edit) int { return b.Span.Compare(a.Span) })
		text := c.wrong
		for _, edit := range edits {
			text = text[:edit.Span.Start] + edit.Text + text[edit.Span.End:]
		}
		expect(t, "fixed", text, c.right)
		expect(t, "findings left in "+text, summary(loadFile(t, c.name, text)), nil)
	}
}

func TestFindingsHoldNoSecret(t *testing.T) {
	for _, files := range []string{
		ini + "w1 password=my s3cr3t\n", ini + "w1 token='s3cr3t\n", ini + "password=s3cr3t\n", ini +
			"password=s3cr3t[\n",
		ini + "password = s3cr3t\n", ini + "[web password=s3cr3t]\n", ini + "[a:children]\npassword=s3cr3t\n",
		ini + "[all:vars]\npassword: s3cr3t\n", ini + "w1 ansible_host=s3cr3t\nw1 ansible_host=b\n",
		yml + "web:\n  hosts: w1 password=s3cr3t\n", yml + "web:\n  hosts:\n    w1: s3cr3t\n", yml +
			"web:\n  password: s3cr3t\n",
		"-- inv/hosts.toml --\n[web.vars]\npassword = s3cr3t\n",
	} {
		findings := Load(t.Context(), []string{"inv"}, project(t, files)).Findings
		if len(findings) == 0 {
			t.Errorf("%q: no finding", files)
		}
		for _, f := range findings {
			if text := fmt.Sprint(f.Message, f.Name, f.Suggestion, f.Details); strings.Contains(text, "s3cr3t") {
				t.Errorf("%q: %s", files, text)
			}
		}
	}
}

func TestFindingsOfOneFileAreLimited(t *testing.T) {
	findings := loadFile(t, "hosts.ini", strings.Repeat("w1 oops\n", maxFindings+7)).Findings
	expect(t, "findings", len(findings), maxFindings)
	details := findings[maxFindings-1].Details
	expect(t, "last detail", details[len(details)-1],
		"7 more in this file are not shown, because of the limit of 100 for one rule")
}
