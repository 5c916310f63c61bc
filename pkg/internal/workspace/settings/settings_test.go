package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

var ruleNames = []string{"group-mismatch", "unused-suppression"}

func load(root string) (*Settings, error) {
	return Load(source.NewTree(source.Disk{}), root, ruleNames, os.Getenv)
}

func mustLoad(t *testing.T, root string) *Settings {
	t.Helper()
	s, err := load(root)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func project(t *testing.T, text string) string {
	return testtree.Write(t, "-- hosts.ini --\n-- site.yml --\n-- .invcheck.yml --\n"+text)
}

func versionOne(t *testing.T) string {
	t.Helper()
	archive, err := os.ReadFile("../../../../fixtures/formats/settings-v1.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return testtree.Write(t, string(archive))
}

func named(groups ...string) func(string) bool {
	return func(group string) bool { return slices.Contains(groups, group) }
}

func check[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestKeysAddedToVersionOne(t *testing.T) {
	archive, err := os.ReadFile("../../../../fixtures/formats/settings-v1-added.txtar")
	if err != nil {
		t.Fatal(err)
	}
	root := testtree.Write(t, string(archive))
	s := mustLoad(t, root)
	check(t, "release", fmt.Sprint(s.Release), "2.17")
	check(t, "limit", s.Runs[0].Limit.Text, "web:!canary")
	check(t, "snapshot", s.Snapshots[0].File.Path, filepath.Join(root, "snapshot.json"))
	check(t, "exclusive groups", s.Profile(named()).Exclusive[0].Groups, []string{"primary", "replica"})
	check(t, "paths", s.Paths, []string{filepath.Join(root, "inventory")})
	check(t, "fail on unchecked", s.FailOnUnchecked, true)
}

func TestVersionOne(t *testing.T) {
	root := versionOne(t)
	at := func(path string) string { return filepath.Join(root, path) }
	s := mustLoad(t, root)
	check(t, "sources", s.Inventories[1].Sources, []string{at("inventory/common.ini"), at("inventory/staging.ini")})
	run := s.Runs[0]
	check(t, "run", slices.Concat(run.Inventory.Sources, run.Playbooks), []string{at("inventory/prod"), at("site.yml")})
	check(t, "extra var", run.ExtraVars.Get("target").Text, "web")
	check(t, "baseline", s.Baseline, at(".invcheck-baseline.json"))
	for path, want := range map[string]bool{
		"contrib": true, "contrib/a/b": true, "a/b.bak": true, "contribute": false, "a/contrib": false, ".": false,
	} {
		check(t, "excluded "+path, s.Excluded(at(path)), want)
	}
	for _, c := range []struct {
		rule, path string
		want       diag.Severity
	}{
		{"other", "site.yml", diag.Error},
		{"group-mismatch", "site.yml", diag.Warning},
		{"group-mismatch", "playbooks/a/b.yml", off},
		{"group-mismatch", "playbooks/ours-1.yml", diag.Note},
		{"unused-suppression", "site.yml", off},
		{"unused-suppression", "playbooks/ours-1.yml", diag.Error},
	} {
		if got, on := s.Severity(c.rule, at(c.path), diag.Error); got != c.want || on != (c.want != off) {
			t.Errorf("%s in %s: got %d, %t, want %d", c.rule, c.path, got, on, c.want)
		}
	}
}

func TestVersionOneProfile(t *testing.T) {
	s := mustLoad(t, versionOne(t))
	check(t, "without the marker", s.Profile(named()).Names, []string{"kubespray"})
	p := s.Profile(named("team_core"))
	check(t, "with the marker", p.Names, []string{"kubespray", "team.yml"})
	check(t, "rename", p.Renames[0], similar.Rename{Old: "www", New: "web"})
	check(t, "odd", []string{p.OddSized[0].Name, p.OddSized[1].Name}, []string{"etcd", "zookeeper"})
	for group, want := range map[string]bool{
		"canary": true, "tmp_1": true, "team_extra": true, "bastion": true, "web": false, "to_drain": false,
	} {
		check(t, "optional "+group, p.IsOptional(group), want)
	}
	for group, want := range map[string]bool{"to_drain": true, "broken_etcd": true, "canary": false} {
		check(t, "operator "+group, p.IsOperatorSupplied(group), want)
	}
	for host, want := range map[string]bool{"web1": true, "edge": true, "web1x": false, "xedge": false} {
		check(t, "host "+host, p.HostNames[0].Pattern.MatchString(host), want)
	}
}

func TestBuiltInProfileFollowsItsMarkers(t *testing.T) {
	s := mustLoad(t, t.TempDir())
	check(t, "no marker", s.Profile(named("etcd")).Names, nil)
	p := s.Profile(named("kube-master"))
	check(t, "marker", p.Names, []string{"kubespray"})
	for host, want := range map[string]bool{
		"node-1.example.com": true, "10.0.0.1": true, "Node1": false, "node_1": false, "node-": false,
	} {
		check(t, host, p.HostNames[0].Pattern.MatchString(host), want)
	}
	check(t, "turned off", mustLoad(t, project(t, "version: 1\nprofiles: []")).Profile(named("kube-master")).Names, nil)
}

// mistakes are wrong settings with their errors. The schema rejects those whose fault is one of shape.
var mistakes = []struct {
	text, want string
	shape      bool
}{
	{"", `1:1: missing key "version": start the file with "version: 1"`, true},
	{"future: x\nversion: 2", `2:10: version "2" is not supported: this invcheck reads version 1`, true},
	{"version: 1\noptional-groups: [a]", `2:1: unknown key "optional-groups"; did you mean "optional_groups"?`, true},
	{"version: 1\nexclude: contrib", `2:10: expected a list, such as [a, b]`, true},
	{"version: 1\nexclude: [[a]]", `2:11: expected a single value`, true},
	{"version: 1\nfail_on_unchecked: always", `2:20: expected true or false`, true},
	{"version: 1\nprofile_releases: {kubespray: latest}", `2:31: expected a release, such as 2.26 or v2.26.1`, true},
	{
		"version: 1\nprofile_releases: {kubspray: 2.26}",
		`2:20: unknown profile "kubspray"; did you mean "kubespray"?`, false,
	},
	{"version: 1\nexpected_groups: [{required: true}]", `2:19: missing key "name"`, true},
	{"version: 1\nexpected_groups: [{name: a, from: 2.30, until: 2.4}]", `2:19: "from" is later than "until"`, false},
	{"version: 1\npaths: hosts.ini", `2:8: expected a list, such as [a, b]`, true},
	{"version: 1\npaths: [host.ini]", `2:9: "host.ini" does not exist; did you mean "hosts.ini"?`, false},
	{"version: 1\nrenames: [a]", `2:10: expected a mapping of keys to values`, true},
	{"version: 1\nbaseline: ~", `2:11: expected a single value`, true},
	{
		"version: 1\nrules: {group-mismatch: fatal}",
		`2:25: unknown level "fatal"; the choices are error, warning, note, off`, true,
	},
	{"version: 1\nruns:\n  - inventory: hosts.ini", `3:5: missing key "playbooks"`, true},
	{
		"version: 1\nruns: [{inventory: hosts.ini, playbook: []}]",
		`2:31: unknown key "playbook"; did you mean "playbooks"?`, true,
	},
	{"version: 1\ninventories: [[]]", `2:15: expected a list of one item or more`, true},
	{"version: 1\nprofiles: [kubspray]", `2:12: unknown profile "kubspray"; did you mean "kubespray"?`, true},
	{
		"version: 1\nrules: {group-mismach: off}",
		`2:9: unknown rule "group-mismach"; did you mean "group-mismatch"?`, false,
	},
	{"version: 1\ninventories: [host.ini]", `2:15: "host.ini" does not exist; did you mean "hosts.ini"?`, false},
	{
		"version: 1\nruns: [{inventory: hosts.ini, playbooks: [.]}]",
		`2:43: "." is a folder, and a file is needed here`, false,
	},
	{
		"version: 1\nruns: [{inventory: hosts.ini, playbooks: [a.b.c], limit: [web]}]",
		`2:58: expected a single value`, true,
	},
	{
		"version: 1\nruns: [{inventory: hosts.ini, playbooks: [a.b.c], limit: '@x'}]",
		`2:59: a limit here is a host pattern, and takes no @FILE`, false,
	},
	{
		"version: 1\ninventories: [$NOBODY_SETS_THIS/hosts]",
		`2:15: "$NOBODY_SETS_THIS/hosts" needs the environment variable NOBODY_SETS_THIS, which is not set`, false,
	},
	{"version: 1\nprofiles: [ours/team.yml]", `2:12: "ours/team.yml" does not exist`, false},
	{"version: 1\nexclude: ['a[']", `2:12: "a[" is not a valid glob`, false},
	{"version: 1\noptional_groups: ['a[']", `2:20: "a[" is not a valid glob`, false},
	{"version: 1\nexclude: []\nexclude: []", `3:1: key "exclude" is already on line 2`, false},
	{
		"version: 1\nhost_names: [{groups: [a], reason: b, pattern: '*'}]",
		"2:49: error parsing regexp: missing argument to repetition operator: `*`", false,
	},
	{"version: 1\nexclusive_groups: [{groups: [a], reason: b}]", "2:29: exclusive groups are two or more", true},
}

func TestMistakes(t *testing.T) {
	for _, c := range mistakes {
		if _, err := load(project(t, c.text)); err == nil || err.Error() != FileName+":"+c.want {
			t.Errorf("%q: got %v, want %s", c.text, err, c.want)
		}
	}
	_, err := load(project(t, "version: 1\na: b: c"))
	if err == nil || !strings.HasPrefix(err.Error(), FileName+":2:") {
		t.Errorf("broken YAML: got %v", err)
	}
}

func TestSettingsUnderTheOtherExtensionAreNotPassedOver(t *testing.T) {
	_, err := load(testtree.Write(t, "-- .invcheck.yaml --\nversion: 1\n"))
	want := ".invcheck.yaml: settings are read only from .invcheck.yml; rename the file"
	if err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestPathsAndFailOnUnchecked(t *testing.T) {
	root := project(t, source.BOM+"version: 1\r\npaths: [hosts.ini, .]\r\nfail_on_unchecked: true\r\n")
	s := mustLoad(t, root)
	check(t, "paths", s.Paths, []string{filepath.Join(root, "hosts.ini"), root})
	check(t, "on", s.FailOnUnchecked, true)
	check(t, "off", mustLoad(t, project(t, "version: 1\nfail_on_unchecked: false")).FailOnUnchecked, false)
	check(t, "default", mustLoad(t, project(t, Starter)).FailOnUnchecked, false)
}
