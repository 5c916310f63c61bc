package flow_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

type variablesCase struct {
	root     string
	follower *flow.Follower
	run      *flow.Run
}

func followForVariables(t *testing.T, archive string, extra ...string) variablesCase {
	t.Helper()
	c := variablesCase{root: testtree.Write(t, archive)}
	w, err := discover.Open(t.Context(), discover.Request{
		Tree: source.NewTree(source.Disk{}), Dir: c.root, Getenv: func(string) string { return "" },
		Sources: []string{"inv/hosts.ini"}, Playbooks: []string{"site.yml"}, ExtraVars: extra,
	})
	if err != nil {
		t.Fatal(err)
	}
	c.follower = flow.NewFollower(w.Projects[0])
	c.run = c.follower.Follow(t.Context(), *w.Projects[0].Pairs[0], flow.Options{})
	return c
}

func (c variablesCase) at(play int, host string) flow.Variables {
	h, _ := c.run.HostID(host)
	return c.run.Plays[play].Variables(h)
}

func (c variablesCase) expect(t *testing.T, definitions []flow.Definition, want ...string) {
	t.Helper()
	got := lists.Map(definitions, func(d flow.Definition) string {
		written, _ := d.Written()
		path := source.Rel(c.root, d.Span().Path())
		line := fmt.Sprintf("%v, %s, %s:%d", written, d.Source(), path, d.Span().From().Line)
		if d.Doubtful {
			line += "?"
		}
		return line
	})
	if diff := cmp.Diff(append([]string{}, want...), got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

const everywhere = `
-- inv/hosts.ini --
[web]
w1 x=inline-host
[db]
d1
[web:vars]
x=inline-group
-- inv/group_vars/all.yml --
x: all
-- inv/group_vars/db.yml --
x: db
-- group_vars/web.yml --
x: web
-- inv/host_vars/w1.yml --
x: host
-- roles/app/defaults/main.yml --
x: default
-- roles/app/vars/main.yml --
x: role
-- file.yml --
x: file
-- loaded.yml --
x: loaded
-- site.yml --
- hosts: web
  tasks:
    - set_fact: {x: fact}
    - include_vars: loaded.yml
    - set_fact: {x: perhaps}
      when: ansible_os_family == 'Debian'
    - add_host: {name: w1, x: added}
- hosts: all
  vars: {x: play}
  vars_files: [file.yml]
  roles: [app]
`

func TestDefinitionsComeStrongestFirst(t *testing.T) {
	c := followForVariables(t, everywhere, "x=extra")
	c.expect(t, c.at(1, "w1").Definitions("x")[1:],
		"perhaps, set_fact, site.yml:5?", "fact, set_fact, site.yml:3", "loaded, include_vars, loaded.yml:1",
		"role, vars of role app, roles/app/vars/main.yml:1", "file, vars_files, file.yml:1",
		"play, play vars, site.yml:9",
		"host, host, inv/host_vars/w1.yml:1", "added, add_host, site.yml:7", "inline-host, host, inv/hosts.ini:2",
		"web, group web, group_vars/web.yml:1", "all, group all, inv/group_vars/all.yml:1",
		"inline-group, group web, inv/hosts.ini:6",
		"default, defaults of role app, roles/app/defaults/main.yml:1")
	c.expect(t, c.at(1, "d1").Definitions("x")[1:5],
		"role, vars of role app, roles/app/vars/main.yml:1", "file, vars_files, file.yml:1",
		"play, play vars, site.yml:9",
		"db, group db, inv/group_vars/db.yml:1")
	if got, _, _ := c.at(1, "w1").Rendered("x"); got != "extra" {
		t.Errorf("evaluation gives %v", got)
	}
}

func TestAPlaySeesNothingOfItsOwnTasksAsItBegins(t *testing.T) {
	c := followForVariables(t, everywhere)
	c.expect(t, c.at(0, "w1").Definitions("x")[:2],
		"host, host, inv/host_vars/w1.yml:1", "inline-host, host, inv/hosts.ini:2")
	c.expect(t, c.at(0, "w1").Later(),
		"fact, set_fact, site.yml:3", "loaded, include_vars, loaded.yml:1", "perhaps, set_fact, site.yml:5?")
}

func TestWithoutAPlayOnlyTheInventoryCounts(t *testing.T) {
	c := followForVariables(t, everywhere)
	h, _ := c.run.HostID("d1")
	c.expect(t, c.follower.Idle(t.Context(), c.run.Inventory, nil).Variables("", h).Definitions("x"),
		"db, group db, inv/group_vars/db.yml:1", "all, group all, inv/group_vars/all.yml:1")
}

func TestWithoutAHostEveryPlaceIsListed(t *testing.T) {
	c := followForVariables(t, everywhere)
	got := lists.Map(c.follower.Definitions("x"), func(d flow.Definition) any {
		written, _ := d.Written()
		return written
	})
	want := []any{
		"perhaps", "fact", "loaded", "role", "file", "play", "host", "inline-host", "web", "db", "all",
		"inline-group", "default",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAParentFromGroupByMakesAGroupDeeper(t *testing.T) {
	c := followForVariables(t, `
-- inv/hosts.ini --
[zulu]
w1
-- group_vars/zulu.yml --
x: zulu
-- group_vars/alpha.yml --
x: alpha
-- site.yml --
- hosts: all
  tasks: [{group_by: {key: alpha, parents: [other]}}]
- hosts: all
`)
	c.expect(t, c.at(1, "w1").Definitions("x"),
		"alpha, group alpha, group_vars/alpha.yml:1", "zulu, group zulu, group_vars/zulu.yml:1")
}

func TestEvaluationMergesMappingsIfAnsibleDoes(t *testing.T) {
	const files = `
-- inv/hosts.ini --
w1
-- inv/group_vars/all.yml --
side: blue
app: {deep: {group: "{{ side }}"}}
-- site.yml --
- hosts: all
  vars: {app: {deep: {port: 1}}}
  tasks: [{group_by: {key: "{{ app.deep.group | default('none') }}"}}]
`
	for behaviour, want := range map[string]string{"merge": "blue", "replace": "none"} {
		c := followForVariables(t, files+"-- ansible.cfg --\n[defaults]\nhash_behaviour = "+behaviour+"\n")
		if level, _ := c.run.Group(want); level != flow.Sure {
			t.Errorf("%s: the run makes %v, want %s", behaviour, c.run.Made(), want)
		}
	}
}

func TestPrivateRoleVarsLeaveOnlyRolesThatAreAskedToBePublic(t *testing.T) {
	c := followForVariables(t, `
-- ansible.cfg --
[defaults]
private_role_vars = true
-- inv/hosts.ini --
w1
-- roles/kept/defaults/main.yml --
x: kept
-- roles/shown/defaults/main.yml --
x: shown
-- site.yml --
- hosts: all
  roles: [kept]
  tasks: [{import_role: {name: shown, public: true}}]
`)
	c.expect(t, c.at(0, "w1").Definitions("x"), "shown, defaults of role shown, roles/shown/defaults/main.yml:1")
}
