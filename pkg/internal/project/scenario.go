package project

import (
	"regexp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/memo"
	"github.com/invcheck/invcheck/pkg/internal/source"
	"github.com/invcheck/invcheck/pkg/internal/yamlsrc"
)

// Scenarios are the names that Molecule scenarios and Vagrantfiles give to their machines.
type Scenarios struct{ Groups, Hosts []Place }

// Place is a name where it is written.
type Place struct {
	Name string
	Span source.Span
}

// ReadScenarios reads files of both kinds.
func (l *Loader) ReadScenarios(molecule, vagrant []string) Scenarios {
	var all Scenarios
	for _, s := range slices.Concat(memo.Parallel(molecule, l.readScenario), memo.Parallel(vagrant, l.readVagrantfile)) {
		all.Groups, all.Hosts = append(all.Groups, s.Groups...), append(all.Hosts, s.Hosts...)
	}
	return all
}

// envFallback is the name in ${VARIABLE:-name}.
var envFallback = regexp.MustCompile(`^\$\{\w+:?-([^}]+)\}$`)

func placeOf(n *yamlsrc.Node) []Place {
	if !n.IsString() {
		return nil
	}
	if at := envFallback.FindStringSubmatchIndex(n.Text); at != nil {
		return []Place{{n.Text[at[2]:at[3]], n.SpanOf(at[2], at[3])}}
	}
	return []Place{{n.Text, n.Span()}}
}

func (l *Loader) readScenario(path string) Scenarios {
	var s Scenarios
	file, err := l.Tree.Read(path)
	if err != nil {
		return s
	}
	root, _ := yamlsrc.Parse(file)
	for _, platform := range items(root.Get("platforms")) {
		s.Hosts = append(s.Hosts, placeOf(platform.Get("name"))...)
		for _, pair := range platform.Pairs {
			// A driver of the project's own may have another key for them, such as node_groups, but not the cloud's security_groups.
			if key := pair.Key.Text; key == "groups" || key == "children" || strings.HasSuffix(key, "_groups") && !strings.Contains(key, "security") {
				for _, group := range pair.Value.Items {
					s.Groups = append(s.Groups, placeOf(group)...)
				}
			}
		}
	}
	written := root.Get("provisioner").Get("inventory")
	s.addGroups(written.Get("hosts"))
	for _, pair := range pairs(written.Get(inventory.GroupVarsDir)) {
		s.Groups = append(s.Groups, placeOf(pair.Key)...)
	}
	return s
}

func (s *Scenarios) addGroups(groups *yamlsrc.Node) {
	for _, group := range pairs(groups) {
		s.Groups = append(s.Groups, placeOf(group.Key)...)
		for _, host := range pairs(group.Value.Get("hosts")) {
			s.Hosts = append(s.Hosts, placeOf(host.Key)...)
		}
		s.addGroups(group.Value.Get("children"))
	}
}

func items(n *yamlsrc.Node) []*yamlsrc.Node {
	if n == nil {
		return nil
	}
	return n.Items
}

func pairs(n *yamlsrc.Node) []yamlsrc.Pair {
	if n == nil {
		return nil
	}
	return n.Pairs
}

var (
	vagrantGroup    = regexp.MustCompile(`["']([\w.-]+)(?::children)?["']\s*=>\s*\[`)
	vagrantChildren = regexp.MustCompile(`:children["']\s*=>\s*\[([^\]]*)`)
	quotedName      = regexp.MustCompile(`["']([\w.-]+)["']`)
	vagrantHost     = regexp.MustCompile(`\.vm\.define\s*\(?\s*["':]([\w.-]+)`)
)

func (l *Loader) readVagrantfile(path string) Scenarios {
	file, err := l.Tree.Read(path)
	if err != nil {
		return Scenarios{}
	}
	find := func(name *regexp.Regexp, in source.Span) (places []Place) {
		for _, at := range name.FindAllStringSubmatchIndex(in.Text(), -1) {
			span := file.Span(in.Start+at[2], in.Start+at[3])
			places = append(places, Place{span.Text(), span})
		}
		return places
	}
	whole := file.Span(0, len(file.Text))
	s := Scenarios{Groups: find(vagrantGroup, whole), Hosts: find(vagrantHost, whole)}
	for _, list := range find(vagrantChildren, whole) {
		s.Groups = append(s.Groups, find(quotedName, list.Span)...)
	}
	return s
}
