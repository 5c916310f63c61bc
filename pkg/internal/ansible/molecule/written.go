package molecule

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

var (
	// plainExpression matches a template that is made only of names, filters and their arguments.
	plainExpression = memo.Regexp(`^\s*\{\{[\w\s|(),=.]*\}\}\s*$`)
	identifier      = memo.Regexp(`[A-Za-z_][\w.]*`)
	platformName    = memo.Regexp(`^\{\{\s*item\.name\s*\}\}$`)
	// mergeWords are the filters, with their arguments, that join or convert inventories and add no name to them.
	mergeWords = strings.Fields(`combine recursive true True
		from_yaml to_yaml to_nice_yaml to_json to_nice_json indent`)
)

// addWritten adds the hosts and groups of a value that is written to the inventory, and reports whether they are known.
// They are if the value is a YAML inventory, or only merges variables that are. Molecule's examples do that.
func (s *setup) addWritten(d definition) bool {
	switch n := d.node; {
	case n.IsMap():
		return fragment{s, d, (*yamlsrc.Node).Span}.addGroups(n, nil)
	case !n.IsString():
		return false
	case !plainExpression().MatchString(n.Text):
		inner, err := yamlsrc.Parse(source.NewFile("", n.Text))
		place := func(key *yamlsrc.Node) source.Span { return n.SpanOf(key.Span().Start, key.Span().End) }
		return err == nil && !strings.Contains(n.Text, "{%") && fragment{s, d, place}.addGroups(inner, nil)
	}
	for _, name := range identifier().FindAllString(d.node.Text, -1) {
		definitions, isDefined := s.vars[name]
		if !isDefined && !slices.Contains(mergeWords, jinja.ShortName(name)) {
			return false
		}
		s.vars[name] = nil // Each is added once, though it may refer to itself.
		if slices.ContainsFunc(definitions, func(d definition) bool { return !s.addWritten(d) }) {
			return false
		}
	}
	return true
}

// fragment is a part of an inventory that a playbook spells out.
type fragment struct {
	*setup
	definition
	place func(key *yamlsrc.Node) source.Span
}

// maxGroupDepth and maxMembers limit a fragment, in which aliases can stand for very many groups.
const (
	maxGroupDepth = 32
	maxMembers    = 10_000
)

// addGroups adds a mapping of groups as children of the last of parents, and reports whether all of it is known.
func (f fragment) addGroups(groups *yamlsrc.Node, parents []inventory.Written) bool {
	if !isMapping(groups) || len(parents) > maxGroupDepth {
		return false
	}
	for _, group := range groups.Entries() {
		path, body := parents, group.Value
		if group.Key.Text != inventory.All {
			path = append(slices.Clip(parents), inventory.Written{Name: group.Key.Text, Span: f.place(group.Key)})
		}
		f.Inventory.Members = append(f.Inventory.Members, inventory.Member{Groups: path})
		if jinja.IsTemplated(group.Key.Text) || !isMapping(body) || !onlyConnects(body.Get("vars")) ||
			!f.addHosts(body.Get("hosts"), path) || !f.addGroups(body.Get("children"), path) {
			return false
		}
	}
	return true
}

func (f fragment) addHosts(hosts *yamlsrc.Node, groups []inventory.Written) bool {
	for _, host := range hosts.Entries() {
		names := []inventory.Written{{Name: host.Key.Text, Span: f.place(host.Key)}}
		if f.forEachPlatform && platformName().MatchString(host.Key.Text) {
			names = f.platforms
		} else if jinja.IsTemplated(host.Key.Text) {
			return false
		}
		if !onlyConnects(host.Value) || len(f.Inventory.Members) > maxMembers {
			return false
		}
		for _, name := range names {
			f.Inventory.Members = append(f.Inventory.Members, inventory.Member{Host: name, Groups: groups})
		}
	}
	return isMapping(hosts) && len(f.Inventory.Members) <= maxMembers
}

func isMapping(n *yamlsrc.Node) bool { return n.IsNull() || n.IsMap() }

// onlyConnects reports whether variables only say how to connect, so that leaving them out changes no finding.
func onlyConnects(vars *yamlsrc.Node) bool {
	return isMapping(vars) && !slices.ContainsFunc(vars.Entries(), func(pair yamlsrc.Pair) bool {
		return !strings.HasPrefix(pair.Key.Text, "ansible_")
	})
}
