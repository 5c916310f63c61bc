package project

import (
	"regexp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/memo"
	"github.com/invcheck/invcheck/pkg/internal/pattern"
	"github.com/invcheck/invcheck/pkg/internal/source"
	"github.com/invcheck/invcheck/pkg/internal/yamlsrc"
)

// Names are the names that a project defines anywhere outside its playbooks.
type Names struct {
	// Scenarios are the places in Molecule scenarios and Vagrantfiles that name a group.
	Scenarios []Place

	inventories []*Inventory
	// others are the names of commented-out groups, and the groups and hosts of scenarios.
	others    map[string]bool
	commented map[string]bool
}

// Place is a name where it is written.
type Place struct {
	Name string
	Span source.Span
}

// Defines tells whether name is, or may be, a group or a host somewhere.
func (n *Names) Defines(name string) bool {
	return n.others[name] || n.Holder(name) != nil || slices.ContainsFunc(n.inventories, func(inv *Inventory) bool { return inv.MayMake(name) })
}

// Holder returns an inventory that has name, or nil.
func (n *Names) Holder(name string) *Inventory {
	if i := slices.IndexFunc(n.inventories, func(inv *Inventory) bool { return inv.Has(name) }); i >= 0 {
		return n.inventories[i]
	}
	return nil
}

// IsCommentedOut tells whether some inventory carries the group as a comment, which is how authors say "optional".
func (n *Names) IsCommentedOut(name string) bool { return n.commented[name] }

// MayMake tells whether a plugin that was not run, or a template's placeholder, may give a group of that name.
func (inv *Inventory) MayMake(name string) bool {
	return slices.ContainsFunc(inv.Families, func(glob string) bool { return glob != "*" && pattern.Glob(glob, name) })
}

// knownNames returns the inventory's groups, with those that the settings of a plugin spell out.
func (inv *Inventory) knownNames() []string {
	return slices.Concat(inv.GroupNames(), keep(inv.Families, func(glob string) bool { return !strings.Contains(glob, "*") && inv.Group(glob) == nil }))
}

// AllVarsFolders returns the workspace's folders that are named group_vars or host_vars, or nearly so, whether or not anything reads them.
func (p *Project) AllVarsFolders() []string { return p.workspace.layout().varsFolders }

func (p *Project) findNames() *Names {
	n := &Names{inventories: slices.Concat(p.Inventories, p.Siblings()), others: map[string]bool{}, commented: map[string]bool{}}
	for _, inv := range n.inventories {
		for _, mention := range inv.Commented {
			n.others[mention.Name], n.commented[mention.Name] = true, true
		}
	}
	w, l := p.workspace, p.workspace.layout()
	isOurs := func(path string) bool { return l.projectOf(path) == l.projectOf(p.anchor) }
	for _, found := range slices.Concat(memo.Parallel(keep(l.scenarios, isOurs), w.readScenario), memo.Parallel(keep(l.vagrantfiles, isOurs), w.readVagrantfile)) {
		n.Scenarios = append(n.Scenarios, found.groups...)
		for _, place := range slices.Concat(found.groups, found.hosts) {
			n.others[place.Name] = true
		}
	}
	return n
}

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
	for _, pair := range pairs(written.Get(groupVars)) {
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
