package diff

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Affected is a run whose result may differ on some hosts.
type Affected struct {
	// Inventory is "" for a playbook that is paired with none.
	Inventory string       `json:"inventory"`
	Playbook  string       `json:"playbook"`
	Hosts     report.Hosts `json:"hosts"`
	// UnknownHosts is set if hosts that cannot be named may be affected too. Command then has no limit.
	UnknownHosts bool `json:"unknown_hosts"`
	// Command runs the playbook on Hosts. It is quoted for a POSIX shell.
	Command string `json:"command"`
	// FactsFrom are the hosts whose facts the run may read, and that the limit leaves out.
	FactsFrom report.Hosts `json:"facts_from"`
	// DependsOn are the variables that choose the hosts of a play, and that only -e sets.
	DependsOn []string `json:"depends_on"`
}

// affectedRun gathers the affected hosts of all runs of one playbook on one inventory. The hosts that a run adds are
// kept by name, since their numbers differ between runs.
type affectedRun struct {
	hosts, factsFrom flow.Hosts
	undeclared       map[string]bool
	dependsOn        []string
}

func newAffectedRun() *affectedRun { return &affectedRun{undeclared: map[string]bool{}} }

func (a *affectedRun) add(play *flow.Play, hosts, factsFrom flow.Hosts) {
	count := play.Run().Inventory.HostCount()
	for h := range hosts.Without(a.hosts).All() {
		if h == flow.Anyone || h >= 0 && int(h) < count {
			a.hosts.Add(h)
		} else {
			a.undeclared[play.Run().HostName(h)] = true
		}
	}
	for h := range factsFrom.Without(a.factsFrom).All() {
		if h != flow.Anyone && int(h) < count {
			a.factsFrom.Add(h)
		}
	}
	if pattern := play.Play.Hosts; pattern != nil && len(pattern.Texts) > 0 {
		unset, _ := play.UnsetInPattern()
		a.dependsOn = union(a.dependsOn, unset)
	}
}

func (a *affectedRun) describe(dir string, v *version, playbook string) Affected {
	declared, undeclared := a.hosts.Without(bitset.Of(flow.Anyone)), slices.Sorted(maps.Keys(a.undeclared))
	names := func(hosts flow.Hosts) []string { return lists.Map(slices.Collect(hosts.All()), v.HostName) }
	result := Affected{
		Playbook: source.Rel(dir, playbook), Hosts: append(names(declared), undeclared...),
		UnknownHosts: a.hosts.Has(flow.Anyone), DependsOn: orEmpty(a.dependsOn),
	}
	if !v.IsStandIn() {
		result.Inventory = source.Rel(dir, v.Name)
	}
	var limit []string
	if !result.UnknownHosts {
		limit = append(limitFor(v, declared), undeclared...)
	}
	if len(limit) > 0 {
		result.FactsFrom = names(a.factsFrom.Without(a.hosts))
	}
	result.Command = command(dir, v, playbook, limit)
	return result
}

// limitFor returns the terms that select exactly hosts: the largest groups that have no other host, then single hosts.
func limitFor(v *version, hosts flow.Hosts) (terms []string) {
	const mostTerms = 8
	fitting := lists.Keep(v.GroupNames(), func(group string) bool {
		members := v.HostsOf(group)
		return group != inventory.All && group != inventory.Ungrouped && isPlainTerm(group) && !v.HasHost(group) &&
			len(members) > 0 && !slices.ContainsFunc(members, func(h inventory.HostID) bool { return !hosts.Has(h) })
	})
	slices.SortStableFunc(fitting, func(a, b string) int { return cmp.Compare(len(v.HostsOf(b)), len(v.HostsOf(a))) })
	left := hosts
	for _, group := range fitting {
		if members := bitset.Of(v.HostsOf(group)...); members.Overlaps(left) {
			terms, left = append(terms, group), left.Without(members)
		}
	}
	for h := range left.All() {
		terms = append(terms, report.MaskHost(v.HostName(h)))
	}
	if len(terms) > mostTerms && hosts.Len() == v.HostCount() {
		return []string{inventory.All}
	}
	return terms
}

// isPlainTerm reports whether Ansible reads name in a pattern as just that name.
func isPlainTerm(name string) bool { return !strings.ContainsAny(name, ",:*?[]!&~@ \t") }

// command returns the command line, to be run in dir. Ansible must start in the folder that has its settings.
func command(dir string, v *version, playbook string, limit []string) string {
	start := dir
	if v.project.Tree().IsFile(source.Join(v.StartDir, project.ConfigName)) {
		start = v.StartDir
	}
	words := []string{"ansible-playbook"}
	for _, src := range v.Sources {
		words = append(words, "-i", pathWord(start, src))
	}
	words = append(words, pathWord(start, playbook))
	if terms := strings.Join(limit, ","); strings.HasPrefix(terms, "-") {
		words = append(words, "--limit="+report.ShellWord(terms))
	} else if terms != "" {
		words = append(words, "--limit", report.ShellWord(terms))
	}
	line := strings.Join(words, " ")
	if start != dir {
		return "(cd " + pathWord(dir, start) + " && " + line + ")"
	}
	return line
}

// pathWord returns a path from dir, or a list of hosts, as an argument that is not taken for an option.
func pathWord(dir, path string) string {
	if filepath.IsAbs(path) {
		path = source.Rel(dir, path)
	}
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return report.ShellWord(path)
}
