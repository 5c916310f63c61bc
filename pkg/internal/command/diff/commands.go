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
	// UnknownHosts is set if hosts that cannot be named may be affected too.
	UnknownHosts bool `json:"unknown_hosts"`
	// Commands run the playbook on Hosts. There are several if an extra variable chooses the group of a play.
	Commands []Command `json:"commands"`
}

// Command is one call of ansible-playbook.
type Command struct {
	// Line is quoted for a POSIX shell.
	Line string `json:"line"`
	// FactsFrom are the hosts whose facts the run may read, and that the limit leaves out.
	FactsFrom report.Hosts `json:"facts_from"`
	// DependsOn are the variables that choose the hosts of a play, and that neither the project nor Line sets.
	DependsOn []string `json:"depends_on"`

	hasNoLimit bool
}

// affectedRuns has the affected runs of one inventory, by playbook.
type affectedRuns map[string][]*affectedRun

// affectedRun gathers the affected hosts of all runs of one playbook and variant. The hosts that a run adds are
// kept by name, since their numbers differ between runs.
type affectedRun struct {
	variant          variant
	hosts, factsFrom flow.Hosts
	undeclared       map[string]bool
	dependsOn        []string
}

func (all affectedRuns) of(playbook string, v variant) *affectedRun {
	if i := slices.IndexFunc(all[playbook], func(a *affectedRun) bool { return a.variant == v }); i >= 0 {
		return all[playbook][i]
	}
	a := &affectedRun{variant: v, undeclared: map[string]bool{}}
	all[playbook] = append(all[playbook], a)
	return a
}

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
		if selector, _, isRequired := selectorOf(play); selector == "" || isRequired {
			a.dependsOn = union(a.dependsOn, unset)
		}
	}
}

func (all affectedRuns) describe(dir string, v *version) (list []Affected) {
	for _, playbook := range slices.Sorted(maps.Keys(all)) {
		result := Affected{Playbook: source.Rel(dir, playbook)}
		if !v.IsPlaceholder() {
			result.Inventory = source.Rel(dir, v.Name)
		}
		var hosts flow.Hosts
		var undeclared []string
		for _, a := range all[playbook] {
			hosts, undeclared = hosts.Or(a.hosts), union(undeclared, slices.Collect(maps.Keys(a.undeclared)))
			result.Commands = append(result.Commands, a.command(dir, v, playbook))
		}
		result.Hosts, result.UnknownHosts = append(v.namesOf(hosts), undeclared...), hosts.Has(flow.Anyone)
		list = append(list, result)
	}
	return list
}

func (v *version) namesOf(hosts flow.Hosts) []string {
	return lists.Map(slices.Collect(hosts.Without(bitset.Of(flow.Anyone)).All()), v.HostName)
}

func (a *affectedRun) command(dir string, v *version, playbook string) Command {
	c := Command{DependsOn: orEmpty(a.dependsOn), hasNoLimit: a.hosts.Has(flow.Anyone)}
	var limit []string
	if !c.hasNoLimit && !a.hosts.Empty() { // Ansible refuses a limit that has no host of the inventory.
		limit = append(limitFor(v, a.hosts), slices.Sorted(maps.Keys(a.undeclared))...)
		c.FactsFrom = v.namesOf(a.factsFrom.Without(a.hosts))
	}
	c.Line = commandLine(dir, v, playbook, a.variant, limit)
	return c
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

// commandLine returns the command line, to be run in dir. Ansible must start in the folder that has its settings.
func commandLine(dir string, v *version, playbook string, extra variant, limit []string) string {
	start := dir
	if v.project.Tree().IsFile(source.Join(v.StartDir, project.ConfigName)) {
		start = v.StartDir
	}
	words := []string{"ansible-playbook"}
	for _, src := range v.Sources {
		words = append(words, "-i", pathWord(start, src))
	}
	words = append(words, pathWord(start, playbook))
	if extra.name != "" {
		words = append(words, "-e", extra.name+"="+report.ShellWord(extra.value))
	}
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
