package diff

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// fleetScanner finds what one text reads about the inventory.
type fleetScanner struct {
	fleetReads
	index *fleetIndex
	// members has the template's own variables, and whether each only ever holds a host of a group or of the play.
	members map[string]bool
}

// visit returns false for a node whose use of groups, group_names or hostvars it has understood.
func (s *fleetScanner) visit(n jinja.Node) bool {
	switch n := n.(type) {
	case *jinja.For:
		s.declare(n.Targets, n.X)
	case *jinja.Set:
		s.declare(n.Targets, n.X)
	case *jinja.Macro:
		s.declare(n.Params, nil)
	case *jinja.Name:
		s.name(n.Name)
	case *jinja.Literal:
		if text, ok := n.Value.(string); ok {
			s.key(text)
		}
	case *jinja.Attr:
		if s.key(n.Name); jinja.IsName(n.X, "groups") &&
			!slices.Contains([]string{"get", "keys", "values", "items"}, n.Name) {
			s.groups = append(s.groups, n.Name)
			return false
		}
	case *jinja.Index:
		return s.subscript(n)
	case *jinja.Call:
		if method, ok := n.Func.(*jinja.Attr); ok && method.Name == "get" && len(n.Args) > 0 &&
			s.isNamedIn(method.X, n.Args[0]) {
			s.walk(n.Args[1:]...)
			return false
		}
	case *jinja.Binary:
		return n.Op != "in" && n.Op != "not in" || !s.isNamedIn(n.Y, n.X)
	case *jinja.Filter:
		if n.Name == "map" && len(n.Args) > 1 && jinja.IsName(n.Args[1], "hostvars") && s.listsMembers(n.X) {
			s.hostvars, s.otherHosts = true, true
			s.walk(append([]jinja.Expr{n.X}, n.Args[2:]...)...)
			return false
		}
	}
	return true
}

func (s *fleetScanner) walk(nodes ...jinja.Expr) {
	for _, n := range nodes {
		jinja.Walk(n, s.visit)
	}
}

func (s *fleetScanner) declare(names []string, from jinja.Expr) {
	for _, name := range names {
		wasMember, isDeclared := s.members[name]
		s.members[name] = (wasMember || !isDeclared) && s.listsMembers(from)
	}
}

func (s *fleetScanner) name(name string) {
	switch {
	case name == "groups":
		s.anyGroup = true
	case name == "group_names":
		s.anyOwnGroup = true
	case name == "hostvars":
		s.hostvars, s.otherHosts, s.anyHost = true, true, true
	case name == "inventory_dir" || name == "inventory_file" || name == "ansible_inventory_sources":
		s.location = true
	case name == "ansible_play_name":
		s.playName = true
	case playbook.ListsPlayHosts(name):
		s.playHosts = true
	}
}

// key notes an attribute or a string, which may name a variable in hostvars or in a lookup.
func (s *fleetScanner) key(key string) {
	s.keys = append(s.keys, key)
	if s.name(key); key == "group_names" || strings.HasSuffix(key, "inventory_hostnames") {
		s.anyGroup = true
	}
}

func (s *fleetScanner) subscript(n *jinja.Index) bool {
	if !jinja.IsName(n.X, "hostvars") {
		return !s.isNamedIn(n.X, n.Key)
	}
	s.hostvars, s.otherHosts = true, s.otherHosts || !jinja.IsName(n.Key, "inventory_hostname")
	if hosts := s.namesOf(n.Key); hosts != nil {
		s.hosts = append(s.hosts, hosts...)
	} else if !jinja.IsName(n.Key, "inventory_hostname") && !s.listsMembers(n.Key) {
		s.anyHost = true
	}
	s.walk(n.Key)
	return false
}

// namesOf returns the strings that x may give, or nil if they are not known.
func (s *fleetScanner) namesOf(x jinja.Expr) []string {
	if name, ok := jinja.StringOf(x); ok {
		return []string{name}
	}
	if variable, ok := x.(*jinja.Name); ok {
		if _, isLocal := s.members[variable.Name]; !isLocal {
			return s.index.literalValues(variable.Name)
		}
	}
	return nil
}

// isNamedIn notes key as a group, if its value is known and table is groups or group_names.
func (s *fleetScanner) isNamedIn(table, key jinja.Expr) bool {
	var names []string
	switch {
	case jinja.IsName(table, "groups"):
		names = s.namesOf(key)
		s.groups = append(s.groups, names...)
	case jinja.IsName(table, "group_names"):
		names = s.namesOf(key)
		s.ownGroups = append(s.ownGroups, names...)
	}
	return names != nil
}

// listsMembers reports whether x gives only hosts of groups or of the play: a list of them, or one from such a list.
func (s *fleetScanner) listsMembers(x jinja.Expr) bool {
	switch x := x.(type) {
	case *jinja.Name:
		return x.Name == "groups" || s.members[x.Name] || playbook.ListsPlayHosts(x.Name)
	case *jinja.Attr:
		return jinja.IsName(x.X, "groups")
	case *jinja.Index:
		return s.listsMembers(x.X)
	case *jinja.Slice:
		return s.listsMembers(x.X)
	case *jinja.Binary:
		return x.Op == "+" && s.listsMembers(x.X) && s.listsMembers(x.Y)
	case *jinja.List:
		return len(x.Items) == 0
	case *jinja.Filter:
		if x.Name == "default" || x.Name == "d" || x.Name == "union" {
			return s.listsMembers(x.X) && len(x.Args) > 0 && s.listsMembers(x.Args[0])
		}
		return slices.Contains(selectingFilters, x.Name) && s.listsMembers(x.X)
	}
	return false
}

var selectingFilters = strings.Fields(
	"first last list sort unique reverse random shuffle select reject difference intersect",
)
