package discover_test

import (
	"path/filepath"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

func TestForeign(t *testing.T) {
	const collections = "repo/collections/ansible_collections/acme/"
	top := write(t,
		"repo/.git/HEAD", "repo/.gitignore=inventory\ncollections",
		"repo/site.yml"+webPlay, "repo/inventory/a/hosts"+web,
		"repo/.gitmodules=[submodule \"x\"]\n\tpath = upstream", "repo/upstream/site.yml",
		"repo/clone/.git/HEAD", "repo/mine/.git/HEAD", "repo/mine/hosts"+web,
		"repo/wt/b/.git=gitdir: /repo/.git/worktrees/b",
		"repo/requirements.yml=roles: [a.listed, {src: 'https://example.com/x.git', name: renamed}]\n"+
			"collections: [acme.listed]",
		"repo/roles/a.listed/tasks/main.yml", "repo/roles/renamed/tasks/main.yml", "repo/roles/x/tasks/main.yml",
		"repo/roles/acme.web/tasks/main.yml", "repo/roles/marked/meta/.galaxy_install_info",
		"repo/roles/vendor/v/tasks/main.yml", "repo/inventory/external/hosts"+web,
		"repo/roles/x/templates/chart/Chart.yaml", "repo/helm/Chart.yaml", "repo/node_modules/m/hosts",
		collections+"built/MANIFEST.json", collections+"listed/galaxy.yml", collections+"local/galaxy.yml",
		"other/site.yml"+webPlay, "other/hosts"+web, "other/group_vars/web.yml",
	)
	testtree.Link(t, top, "repo/linked", "../other")
	sources := []string{"../other/hosts", "mine/hosts"}
	w, err := open(t, filepath.Join(top, "repo"), discover.Request{Sources: sources})
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]discover.ForeignReason{
		"repo/site.yml":                            0,
		"repo/new/file.yml":                        0,
		"repo/inventory/a/hosts":                   0,
		"repo/inventory/external/hosts":            0,
		"repo/roles/acme.web/tasks/main.yml":       0,
		"repo/roles/x/templates/chart/values.yaml": 0,
		collections + "local/roles/r/a.yml":        0,
		"repo/mine/hosts":                          0,
		"other/hosts":                              0,
		"other/group_vars/web.yml":                 0,
		"other/site.yml":                           discover.OutsideProject,
		"repo/linked/site.yml":                     discover.OutsideProject,
		"repo/upstream":                            discover.InSubmodule,
		"repo/upstream/roles/r/a.yml":              discover.InSubmodule,
		"repo/clone/site.yml":                      discover.InRepository,
		"repo/wt/b/site.yml":                       discover.InWorkTree,
		"repo/roles/a.listed/tasks/main.yml":       discover.InRole,
		"repo/roles/renamed/tasks/main.yml":        discover.InRole,
		"repo/roles/marked/tasks/main.yml":         discover.InRole,
		"repo/roles/vendor/v/tasks/main.yml":       discover.InRole,
		collections + "built/playbooks/a.yml":      discover.InCollection,
		collections + "listed/playbooks/a.yml":     discover.InCollection,
		"repo/helm/values.yaml":                    discover.InHelmChart,
		"repo/node_modules/m/hosts":                discover.InToolTree,
	} {
		got, isForeign := w.Foreign(filepath.Join(top, path))
		if got.Reason != want || isForeign != (want != 0) {
			t.Errorf("%s is %v, want %v", path, got.Reason, want)
		}
	}
}
