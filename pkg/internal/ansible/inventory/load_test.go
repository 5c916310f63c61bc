package inventory

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/release"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

// project lays out a txtar archive, and returns the options of a run in it.
func project(t testing.TB, archive string) Options {
	t.Helper()
	dir, tree := testtree.Write(t, archive), source.NewTree(source.Disk{})
	cfg, err := ansiblecfg.Load(release.Newest, tree, dir, func(name string) string {
		return map[string]string{"HOME": dir}[name]
	})
	if err != nil {
		t.Fatal(err)
	}
	renames := func() []similar.Rename { return []similar.Rename{{Old: "masters", New: "control_plane"}} }
	return Options{Tree: tree, Config: cfg, Dir: dir, Renames: renames}
}

func loadFile(t testing.TB, name, text string) *Inventory {
	t.Helper()
	return Load(t.Context(), []string{name}, project(t, "-- "+name+" --\n"+text))
}

// members returns "group: host host" for each group.
func members(inv *Inventory) (lines []string) {
	for _, name := range inv.GroupNames() {
		hosts, _ := inv.GroupHosts(name)
		words := []string{name + ":"}
		for _, h := range hosts {
			words = append(words, inv.HostName(h))
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

// summary returns "line grade rule name>suggestion" for each finding.
func summary(inv *Inventory) (lines []string) {
	for _, f := range inv.Findings {
		line := fmt.Sprintf("%d %s %s %s>%s", f.Span.From().Line, grade(f), f.Rule, f.Name, f.Suggestion)
		lines = append(lines, strings.TrimSpace(strings.TrimSuffix(line, ">")))
	}
	return lines
}

// grade is the severity that a fault has in an inventory that is in use.
func grade(f diag.Finding) string {
	if f.Doubt.Exists() {
		return "note"
	}
	return map[diag.Certainty]string{diag.Certain: "error", diag.Likely: "warning", diag.Possible: "note"}[f.Certainty]
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func hostVars(t *testing.T, inv *Inventory, name string) string {
	t.Helper()
	h, _ := inv.HostID(name)
	var out, compact bytes.Buffer
	if _, err := inv.WriteHost(&out, "", h); err != nil {
		t.Fatal(err)
	}
	if err := json.Compact(&compact, out.Bytes()); err != nil {
		t.Fatal(err)
	}
	return compact.String()
}

func makeExecutable(t *testing.T, o Options, name string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no executable bit")
	}
	if err := os.Chmod(filepath.Join(o.Dir, name), 0o755); err != nil {
		t.Fatal(err)
	}
}

func TestFailedInventoryIsAnsiblesAndMendedIsTheAuthors(t *testing.T) {
	inv := loadFile(t, "hosts.ini",
		"[web]\nw1\nw2 oops\nw3\n[control_plane]\nc1\n[site:chidren]\nweb\nmasters\n[Web:vars]\na=1\n")
	expect(t, "failed", inv.Failed, true)
	expect(t, "graph", members(inv), []string{"all:", "ungrouped:", "web: w1"})
	recovered := inv.Recovered()
	expect(t, "recovered graph", members(recovered), []string{
		"all: w1 w2 w3 c1", "ungrouped:", "web: w1 w2 w3", "control_plane: c1", "site: w1 w2 w3 c1",
	})
	expect(t, "recovered variables", hostVars(t, recovered, "w3"), `{"a":1}`)
	if recovered.Failed || recovered.Recovered() != recovered {
		t.Error("the recovered inventory needs recovering")
	}
}

func TestPlaces(t *testing.T) {
	inv := loadFile(t, "hosts.ini", "[site:children]\r\n  web\r\n[web]\r\nw[1:2]:22\r\n[db]\r\n\tw1\r\n# [cache]\r\n")
	h, _ := inv.HostID("w1")
	for _, c := range []struct {
		at   source.Span
		want string
	}{
		{inv.Group("web").Place(), "3:2 web"},
		{inv.Group("web").Mentions[0].Span, "2:3 web"},
		{inv.HostPlace(h), "4:1 w[1:2]:22"},
		{inv.MemberPlace(inv.Group("db"), h), "6:2 w1"},
		{inv.MemberPlace(inv.Group("site"), h), "0:0 "},
		{inv.Commented[0].Span, "7:4 cache"},
	} {
		expect(t, "place", fmt.Sprintf("%d:%d %s", c.at.From().Line, c.at.From().Column, c.at.Text()), c.want)
	}
}

func TestCommentedYAMLKeys(t *testing.T) {
	inv := loadFile(t, "hosts.yml", "web:\n  hosts: w1\n# Note: see below\n#cache:\n#  hosts:\n")
	if len(inv.Commented) != 1 || inv.Commented[0].Span.Text() != "cache" {
		t.Errorf("commented = %v, want cache alone", inv.Commented)
	}
}

const cloud = `-- inv/1-cloud --
#!/bin/sh
: >ran
echo '{"tagged": {"hosts": ["t1"]}, "_meta": {"hostvars": {"t1": {"a": 1}}}}'
-- inv/2-hosts --
[web:children]
tagged
`

func TestScriptRunsOnlyWhenAsked(t *testing.T) {
	o := project(t, cloud)
	makeExecutable(t, o, "inv/1-cloud")
	inv := Load(t.Context(), []string{"inv"}, o)
	if _, err := os.Stat(filepath.Join(o.Dir, "ran")); err == nil {
		t.Fatal("the script ran")
	}
	if !inv.Open || inv.Failed || len(inv.Unchecked) != 1 || len(inv.Findings) != 0 {
		t.Errorf("open %v, failed %v, unchecked %v, findings %v", inv.Open, inv.Failed, inv.Unchecked, summary(inv))
	}
	o.RunScripts = true
	inv = Load(t.Context(), []string{"inv"}, o)
	expect(t, "open", inv.Open, false)
	expect(t, "graph", members(inv), []string{"all: t1", "ungrouped:", "tagged: t1", "web: t1"})
}

func TestFailingScriptRunsOnceAndKeepsItsOutput(t *testing.T) {
	o := project(t, "-- cloud --\n#!/bin/sh\necho once >>calls\necho s3cr3t\necho s3cr3t >&2\nexit 3\n")
	makeExecutable(t, o, "cloud")
	o.RunScripts = true
	inv := Load(t.Context(), []string{"cloud"}, o)
	expect(t, "findings", summary(inv), []string{"0 error unparsed-source cloud"})
	expect(t, "message", inv.Findings[0].Message, `"cloud" fails: exit status 3`)
	calls, _ := os.ReadFile(filepath.Join(o.Dir, "calls"))
	expect(t, "calls", string(calls), "once\n")
}

func TestScriptIsStoppedAtItsDeadline(t *testing.T) {
	o := project(t, "-- cloud --\n#!/bin/sh\nexec sleep 600\n")
	makeExecutable(t, o, "cloud")
	o.RunScripts = true
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	expect(t, "message", Load(ctx, []string{"cloud"}, o).Findings[0].Message,
		`"cloud" runs for longer than the limit of 2m0s`)
}

func TestSnapshotClosesTheInventory(t *testing.T) {
	o := project(t, cloud)
	makeExecutable(t, o, "inv/1-cloud")
	o.Snapshot = source.NewFile("-",
		`{"_meta": {"hostvars": {"s1": {"a": 2}}}, "all": {"children": ["ungrouped", "tagged"]}, `+
			`"tagged": {"hosts": ["s1"]}}`)
	inv := Load(t.Context(), []string{"inv"}, o)
	expect(t, "open", inv.Open || len(inv.Unchecked) > 0, false)
	expect(t, "graph", members(inv), []string{"all: s1", "ungrouped:", "tagged: s1", "web: s1"})
	expect(t, "variables", hostVars(t, inv, "s1"), `{"a":2}`)

	o.Snapshot = source.NewFile("-", `{"other": ["s1"]}`)
	expect(t, "findings", summary(Load(t.Context(), []string{"inv"}, o)), []string{"2 error undeclared-group tagged"})
	o.Snapshot = source.NewFile("-", `["s1"]`)
	expect(t, "failed", Load(t.Context(), nil, o).Failed, true)
}

func TestUnrunPluginGivesFamilies(t *testing.T) {
	inv := loadFile(t, "aws_ec2.yml", `plugin: amazon.aws.aws_ec2
groups: {front-end: "'web' in tags"}
keyed_groups:
  - {key: tags, prefix: tag, parent_group: tagged}
  - {key: region}
  - {key: zone, separator: ""}
`)
	expect(t, "open", inv.Open, true)
	expect(t, "families", inv.Families, []string{"front_end", "tag_*", "tagged", "_*", "aws_ec2"})
}

func TestConstructedAdmitsWhatItCannotEvaluate(t *testing.T) {
	o := project(t,
		"-- hosts --\nh1 a=1\n-- rules.yml --\nplugin: constructed\ngroups: {odd: a | my.own.filter, one: a == 1}\n")
	inv := Load(t.Context(), []string{"hosts", "rules.yml"}, o)
	expect(t, "graph", members(inv), []string{"all: h1", "ungrouped:", "one: h1"})
	expect(t, "open", inv.Open && len(inv.Unchecked) == 1 && slices.Contains(inv.Families, "odd"), true)
}

func TestEncryptedSourceIsUnchecked(t *testing.T) {
	inv := loadFile(t, "hosts", "$ANSIBLE_VAULT;1.1;AES256\n3030\n")
	expect(t, "open, not failed", inv.Open && !inv.Failed && len(inv.Unchecked) == 1, true)
}

func TestLoopingLinksEnd(t *testing.T) {
	o := project(t, "-- inv/hosts --\nh1\n-- inv/group_vars/all/a.yml --\na: 1\n")
	for _, link := range []string{"inv/loop", "inv/group_vars/all/loop"} {
		if err := os.Symlink(".", filepath.Join(o.Dir, link)); err != nil {
			t.Skip(err)
		}
	}
	inv := Load(t.Context(), []string{"inv"}, o)
	expect(t, "findings", summary(inv), []string{"0 error unparsed-source loop"})
	expect(t, "variables", hostVars(t, inv, "h1"), `{"a":1}`)
}

func TestLayersRiseInPrecedence(t *testing.T) {
	o := project(t, `-- inv/hosts --
[top:children]
deep
[deep]
h1 v=1
[deep:vars]
v=1
-- inv/group_vars/all.yml --
-- inv/group_vars/deep.yml --
$ANSIBLE_VAULT;1.1;AES256
-- inv/group_vars/made.yml --
-- inv/group_vars/top.yml --
-- inv/host_vars/h1.yml --
-- group_vars/all.yml --
-- group_vars/top.yml --
`)
	inv := Load(t.Context(), []string{"inv"}, o)
	var got []string
	for _, layer := range append(inv.GroupLayers(o.Dir, []string{"made"}), inv.HostLayers(o.Dir, 0)...) {
		got = append(got, fmt.Sprint(layer.Group, " ", source.Rel(o.Dir, layer.Path), " ", layer.Unreadable))
	}
	expect(t, "layers", got, []string{
		"deep inv/hosts false", "all inv/group_vars/all.yml false", "all group_vars/all.yml false",
		"made inv/group_vars/made.yml false", "top inv/group_vars/top.yml false", "deep inv/group_vars/deep.yml true",
		"top group_vars/top.yml false", " inv/hosts false", " inv/host_vars/h1.yml false",
	})
	skipped, _ := inv.WriteList(new(bytes.Buffer), o.Dir)
	expect(t, "files left out of the list", len(skipped), 1)
}

func TestListLayout(t *testing.T) {
	var out bytes.Buffer
	if _, err := loadFile(t, "hosts.ini", "[web]\nw\x1b a=1.0 b=[] c=caf\xe9\n").WriteList(&out, ""); err != nil {
		t.Fatal(err)
	}
	expect(t, "list", out.String(), `{
    "_meta": {
        "hostvars": {
            "w\u001b": {
                "a": 1.0,
                "b": [],
                "c": "caf?"
            }
        },
        "profile": "inventory_legacy"
    },
    "all": {
        "children": [
            "ungrouped",
            "web"
        ]
    },
    "web": {
        "hosts": [
            "w\u001b"
        ]
    }
}
`)
}

// The values are those of ansible-core 2.20.
func TestINIValues(t *testing.T) {
	for text, want := range map[string]string{
		`-(1)`: `-1`, `--1`: `"--1"`, `- 5`: `-5`, `-True`: `"-True"`, `0_0`: `0`, `09.5`: `9.5`, `1__0`: `"1__0"`,
		`0x_f`: `15`,
		`1.e2`: `100.0`, `1e100`: `1e+100`, `1e-7`: `1e-07`, `1.5-2.5j`: `"(1.5-2.5j)"`, `1,`: `[1]`, `()`: `[]`,
		`{3,1,2}`:             `[1,2,3]`,
		`[1,2j,b'a',...,{1}]`: `[1,"2j","a","...",[1]]`, `'a' b'c'`: `"'a' b'c'"`, `u'x'`: `"x"`, `#x`: `"#x"`,
		`Trueish`: `"Trueish"`, `settings`: `"settings"`, `{2:1,10:2}`: `{"10":2,"2":1}`, `{1:2,3}`: `"{1:2,3}"`,
	} {
		expect(t, text, hostVars(t, loadFile(t, "hosts.ini", "h\n[all:vars]\na="+text), "h"), `{"a":`+want+`}`)
	}
}

// The answers are those of ansible-core 2.20.
func TestConstructedCorners(t *testing.T) {
	o := project(t, `-- hosts --
192.0.2.1 a=1
-- rules.yml --
plugin: constructed
compose: {short: inventory_hostname_short, number: 5}
groups: {braces: "{{ a == 1 }}", filed: inventory_file is defined, empty: ""}
`)
	inv := Load(t.Context(), []string{"hosts", "rules.yml"}, o)
	expect(t, "groups", inv.GroupNames(), []string{All, Ungrouped, "braces", "filed"})
	expect(t, "variables", hostVars(t, inv, "192.0.2.1"), `{"a":1,"short":"192.0.2.1"}`)
}

// The answers are those of ansible-core 2.20.
func TestWhichSourcesFail(t *testing.T) {
	for _, c := range []struct {
		name, text string
		fails      bool
	}{
		{"a,b", "h1\n", true},
		{"hosts.yml", "a:\n  vars: {ansible_group_priority: [1]}\n", true},
		{"hosts.yml", "a:\n  vars: {ansible_group_priority: 2.7}\n", false},
		{"rules.yml", "plugin: constructed\ngroups: [a]\n", true},
		{"hosts.toml", "[plugin]\n[a.hosts]\nh = {}\n", false},
	} {
		inv := loadFile(t, c.name, c.text)
		expect(t, c.text, []bool{inv.Failed, len(inv.Findings) > 0}, []bool{c.fails, c.fails})
	}
}
