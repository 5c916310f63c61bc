package reads

import (
	"slices"
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

const plays = `-- hosts.ini --
[web]
web1
-- group_vars/all.yml --
derived: "{{ base }}"
ansible_user: "{{ login }}"
-- site.yml --
- hosts: web
  name: "{{ title }}"
  roles: [app]
- import_playbook: ports.yml
- hosts: web
  roles: [not.installed]
-- ports.yml --
- hosts: web
  tasks:
    - debug: {msg: "{{ hostvars[item][kind ~ '_port'] }}"}
-- roles/app/defaults/main.yml --
unused: "{{ only_by_unused }}"
-- roles/app/tasks/main.yml --
- template: {src: app.j2, dest: /etc/app}
-- roles/app/templates/app.j2 --
{% for base in [1] %}{{ base }}{% endfor %}{{ derived }}
`

func TestByPlayAndPlaces(t *testing.T) {
	root := testtree.Write(t, plays)
	w, err := discover.Open(t.Context(), discover.Request{
		Tree: source.NewTree(source.Disk{}), Dir: root, Getenv: func(string) string { return "" },
		Sources: []string{"hosts.ini"}, Playbooks: []string{"site.yml"},
	})
	if err != nil {
		t.Fatal(err)
	}
	x, program := Of(w.Projects[0]), w.Projects[0].Programs[0]
	const all = "title derived base login only_by_unused tcp_port"
	for i, want := range []string{"title derived base login", "login tcp_port", all} {
		set := x.ByPlay(program, program.Plays[i])
		if got := strings.Join(lists.Keep(strings.Fields(all), set.Has), " "); got != want {
			t.Errorf("play %d reads %q, want %q", i+1, got, want)
		}
	}
	got := lists.Map(x.Places("base"), func(read Read) string { return read.Span.Place(root) })
	if want := []string{"group_vars/all.yml:1"}; !slices.Equal(got, want) {
		t.Errorf("base is read at %q, want %q", got, want)
	}
}
