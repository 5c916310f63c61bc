package discover_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// write lays out files, given as NAME=TEXT or just NAME.
func write(t *testing.T, files ...string) string {
	var archive strings.Builder
	for _, file := range files {
		name, text, _ := strings.Cut(file, "=")
		fmt.Fprintf(&archive, "-- %s --\n%s\n", name, text)
	}
	return testtree.Write(t, archive.String())
}

func open(t *testing.T, dir string, r discover.Request) (*discover.Workspace, error) {
	r.Tree, r.Dir, r.Getenv = source.NewTree(source.Disk{}), dir, func(string) string { return "" }
	return discover.Open(t.Context(), r)
}

const (
	web, db         = "=[web]\nw1", "=[db]\nd1"
	webPlay, dbPlay = "=- {hosts: web, tasks: [ping: ]}", "=- {hosts: db, tasks: [ping: ]}"
)

func TestReleaseNotesAreNotOpened(t *testing.T) {
	root := write(t, "hosts.ini"+web, "changelogs/publish.yml"+webPlay,
		"changelogs/fragments/1.yml=bugfixes: [one]", "releasenotes/notes/two.yaml=fixes: [two]")
	w, err := open(t, root, discover.Request{})
	if err != nil {
		t.Fatal(err)
	}
	opened := slices.DeleteFunc(source.RelAll(root, w.Tree.Asked()), func(path string) bool {
		return !strings.HasPrefix(path, "changelogs/") && !strings.HasPrefix(path, "releasenotes/")
	})
	if diff := cmp.Diff([]string{"changelogs/publish.yml"}, opened); diff != "" {
		t.Error(diff)
	}
}

func TestRoot(t *testing.T) {
	const settings = "a/.invcheck.yml=version: 1"
	for _, c := range []struct{ marks, dir, path, want string }{
		{"README.md", "a/b", "", "a/b"},
		{".git/HEAD", "a/b", "", "."},
		{".git/HEAD,a/ansible.cfg", "a/b", "", "a"},
		{"ansible.cfg," + settings, "a/b", "", "a"},
		{".git/HEAD,a/ansible.cfg", ".", "a/b", "."},
		{".git/HEAD," + settings, ".", "a/b", "a"},
		{"a/.git/HEAD,c/.git/HEAD", "c", "../a/b", "a"},
	} {
		root := write(t, append(strings.Split(c.marks, ","), "a/b/hosts.ini"+web)...)
		w, err := open(t, filepath.Join(root, c.dir), discover.Request{Paths: strings.Fields(c.path)})
		if err != nil {
			t.Fatal(err)
		}
		if got := source.Rel(root, w.Root); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestDiscoveryAndPairing(t *testing.T) {
	clusters := []string{"inventory/a/hosts.ini" + web, "inventory/b/hosts.ini" + db, "web.yml" + webPlay}
	// Each line of want is an inventory, its hosts and its playbooks. A ! marks a named run.
	for name, c := range map[string]struct {
		files   []string
		request discover.Request
		want    []string
	}{
		"the files of one folder are inventories of their own": {
			files: []string{"inventory/one.ini" + web, "inventory/two.ini" + db, "site.yml" + webPlay},
			want:  []string{"inventory/one.ini [w1] [site.yml]", "inventory/two.ini [d1] []"},
		},
		"files are merged if one needs another's groups": {
			files: []string{
				"inventory/one.ini" + web, "inventory/two.ini" + db + "\n[site:children]\nweb\n", "site.yml" + webPlay,
			},
			want: []string{"inventory [d1 w1] [site.yml]"},
		},
		"clusters are never merged": {
			files: clusters, request: discover.Request{Paths: []string{"inventory"}},
			want: []string{"inventory/a [w1] [web.yml]", "inventory/b [d1] []"},
		},
		"-i merges as Ansible does": {
			files: clusters, request: discover.Request{Sources: []string{"inventory"}},
			want: []string{"inventory [w1 d1] [web.yml]"},
		},
		"ansible.cfg merges as Ansible does": {
			files: append([]string{"ansible.cfg=[defaults]\ninventory = inventory"}, clusters...),
			want:  []string{"inventory [w1 d1] [web.yml]"},
		},
		"playbooks go with the inventories that hold their names, or else with all": {
			files: append([]string{"db.yml" + dbPlay, "any.yml=- {hosts: all, tasks: [ping: ]}"}, clusters...),
			want:  []string{"inventory/a [w1] [any.yml web.yml]", "inventory/b [d1] [any.yml db.yml]"},
		},
		"a look-alike counts as the name": {
			files: append([]string{"inventory/c/hosts.ini=[Web]\nw2"}, clusters...),
			want:  []string{"inventory/a [w1] [web.yml]", "inventory/b [d1] []", "inventory/c [w2] [web.yml]"},
		},
		"two paths are a named run": {
			files: clusters, request: discover.Request{Paths: []string{"inventory/b", "web.yml"}},
			want: []string{"inventory/b [d1] [web.yml!]"},
		},
		"an imported playbook is not an entry point": {
			files: []string{"hosts" + web, "site.yml=- import_playbook: web.yml", "web.yml" + webPlay},
			want:  []string{"hosts [w1] [site.yml]"},
		},
		"names do not mix between projects": {
			files: []string{"a/hosts" + web, "a/site.yml" + dbPlay, "b/hosts" + db, "b/site.yml" + webPlay},
			want:  []string{"a/hosts [w1] [a/site.yml]", "b/hosts [d1] [b/site.yml]"},
		},
		"content decides, and backups and other people's code are skipped": {
			files: []string{
				"production" + web, "production.bak" + db, "node_modules/x/hosts" + db, "hosts=127.0.0.1 localhost",
				"site.yml" + webPlay, "list.yml=- hosts",
			},
			want: []string{"production [w1] [site.yml]"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			root := write(t, c.files...)
			w, err := open(t, root, c.request)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, p := range w.Projects {
				for _, inv := range p.Inventories {
					got = append(got, describe(root, p, inv))
				}
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func describe(root string, p *project.Project, inv *project.Inventory) string {
	var hosts, playbooks []string
	all, _ := inv.GroupHosts("all")
	for _, h := range all {
		hosts = append(hosts, inv.HostName(h))
	}
	for _, pair := range p.Pairs {
		if name := source.Rel(root, pair.Program.Path); pair.Inventory == inv && pair.Evidence == diag.Named {
			playbooks = append(playbooks, name+"!")
		} else if pair.Inventory == inv {
			playbooks = append(playbooks, name)
		}
	}
	return fmt.Sprint(source.Rel(root, inv.Name), " ", hosts, playbooks)
}

func TestMissingPathSuggestsSimilarPath(t *testing.T) {
	root := write(t, "inventory/prod/hosts.ini"+web, "site.yml"+webPlay)
	for path, want := range map[string]string{
		"site.yaml": `"site.yaml" does not exist; did you mean "site.yml"?`,
		"inventroy/prod/hosts.yml": `"inventroy/prod/hosts.yml" does not exist; ` +
			`did you mean "inventory/prod/hosts.ini"?`,
		"unrelated": `"unrelated" does not exist`,
		"":          "a path is empty",
	} {
		if _, err := open(t, root, discover.Request{Paths: []string{path}}); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestNothingToCheck(t *testing.T) {
	for path, files := range map[string][]string{
		"":     {"README.md=# Notes", "compose.yml=services: {}"},
		"docs": {"hosts" + web, "site.yml" + webPlay, "docs/README.md"},
	} {
		w, err := open(t, write(t, files...), discover.Request{Paths: strings.Fields(path)})
		if !errors.Is(err, discover.ErrNothingToCheck) || len(w.Projects) > 0 {
			t.Errorf("%q in %q: got %v", path, files, err)
		}
	}
}
