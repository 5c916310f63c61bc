package project

import (
	"regexp"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/molecule"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// Scenarios are the names that Molecule scenarios and Vagrantfiles give to their machines.
type Scenarios struct{ Groups, Hosts []Place }

// Place is a name with its position.
type Place struct {
	Name string
	Span source.Span
}

// ReadScenarios collects the names in Molecule scenarios and Vagrantfiles.
func (l *Loader) ReadScenarios(scenarios []*molecule.Scenario, vagrant []string) Scenarios {
	var all Scenarios
	for _, s := range slices.Concat(lists.Map(scenarios, namesIn), memo.Parallel(vagrant, l.readVagrantfile)) {
		all.Groups, all.Hosts = append(all.Groups, s.Groups...), append(all.Hosts, s.Hosts...)
	}
	return all
}

// namesIn returns a scenario's names. A key under group_vars alone does not count, because it creates no group.
func namesIn(scenario *molecule.Scenario) Scenarios {
	var s Scenarios
	seen := map[source.Span]bool{}
	add := func(places *[]Place, name inventory.Written) {
		if name.Name != "" && !seen[name.Span] {
			seen[name.Span] = true
			*places = append(*places, Place(name))
		}
	}
	for _, member := range scenario.Inventory.Members {
		add(&s.Hosts, member.Host)
		for _, group := range member.Groups {
			add(&s.Groups, group)
		}
	}
	var addGroups func(groups *yamlsrc.Node)
	addGroups = func(groups *yamlsrc.Node) {
		for _, group := range groups.Entries() {
			if seen[group.Key.Span()] {
				continue
			}
			add(&s.Groups, inventory.Written{Name: group.Key.Text, Span: group.Key.Span()})
			for _, host := range group.Value.Get("hosts").Entries() {
				add(&s.Hosts, inventory.Written{Name: host.Key.Text, Span: host.Key.Span()})
			}
			addGroups(group.Value.Get("children"))
		}
	}
	for _, groups := range scenario.Inventory.Groups {
		addGroups(groups)
	}
	for _, pair := range scenario.Inventory.GroupVars {
		isKey := func(group Place) bool { return group.Name == pair.Key.Text }
		if scenario.Problem != "" || slices.ContainsFunc(s.Groups, isKey) {
			add(&s.Groups, inventory.Written{Name: pair.Key.Text, Span: pair.Key.Span()})
		}
	}
	return s
}

var (
	vagrantGroup    = memo.Regexp(`["']([\w.-]+)(?::children)?["']\s*=>\s*\[`)
	vagrantChildren = memo.Regexp(`:children["']\s*=>\s*\[([^\]]*)`)
	quotedName      = memo.Regexp(`["']([\w.-]+)["']`)
	vagrantHost     = memo.Regexp(`\.vm\.define\s*\(?\s*["':]([\w.-]+)`)
)

func (l *Loader) readVagrantfile(path string) Scenarios {
	file, err := l.Tree.Read(path)
	if err != nil {
		return Scenarios{}
	}
	return source.Parsed(file, vagrantKey{}, vagrantNames)
}

type vagrantKey struct{}

func vagrantNames(file *source.File) Scenarios {
	find := func(name *regexp.Regexp, in source.Span) (places []Place) {
		for _, at := range name.FindAllStringSubmatchIndex(in.Text(), -1) {
			span := file.Span(in.Start+at[2], in.Start+at[3])
			places = append(places, Place{span.Text(), span})
		}
		return places
	}
	whole := file.Span(0, len(file.Text))
	s := Scenarios{Groups: find(vagrantGroup(), whole), Hosts: find(vagrantHost(), whole)}
	for _, list := range find(vagrantChildren(), whole) {
		s.Groups = append(s.Groups, find(quotedName(), list.Span)...)
	}
	return s
}
