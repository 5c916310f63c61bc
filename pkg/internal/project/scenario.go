package project

import (
	"regexp"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/source"
	"github.com/invcheck/invcheck/pkg/internal/yamlsrc"
)

// scenario is the names that a test set-up gives to its machines.
type scenario struct{ groups, hosts []Place }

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

func (w *Workspace) readScenario(path string) scenario {
	var s scenario
	file, err := w.Tree.Read(path)
	if err != nil {
		return s
	}
	root, _ := yamlsrc.Parse(file)
	for _, platform := range items(root.Get("platforms")) {
		s.hosts = append(s.hosts, placeOf(platform.Get("name"))...)
		for _, pair := range platform.Pairs {
			// A driver of the project's own may have another key for them, such as node_groups, but not the cloud's security_groups.
			if key := pair.Key.Text; key == "groups" || key == "children" || strings.HasSuffix(key, "_groups") && !strings.Contains(key, "security") {
				for _, group := range pair.Value.Items {
					s.groups = append(s.groups, placeOf(group)...)
				}
			}
		}
	}
	written := root.Get("provisioner").Get("inventory")
	s.addGroups(written.Get("hosts"))
	for _, pair := range pairs(written.Get(inventory.GroupVarsDir)) {
		s.groups = append(s.groups, placeOf(pair.Key)...)
	}
	return s
}

func (s *scenario) addGroups(groups *yamlsrc.Node) {
	for _, group := range pairs(groups) {
		s.groups = append(s.groups, placeOf(group.Key)...)
		for _, host := range pairs(group.Value.Get("hosts")) {
			s.hosts = append(s.hosts, placeOf(host.Key)...)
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

func (w *Workspace) readVagrantfile(path string) scenario {
	file, err := w.Tree.Read(path)
	if err != nil {
		return scenario{}
	}
	find := func(name *regexp.Regexp, in source.Span) (places []Place) {
		for _, at := range name.FindAllStringSubmatchIndex(in.Text(), -1) {
			span := file.Span(in.Start+at[2], in.Start+at[3])
			places = append(places, Place{span.Text(), span})
		}
		return places
	}
	whole := file.Span(0, len(file.Text))
	s := scenario{groups: find(vagrantGroup, whole), hosts: find(vagrantHost, whole)}
	for _, list := range find(vagrantChildren, whole) {
		s.groups = append(s.groups, find(quotedName, list.Span)...)
	}
	return s
}
