package playbook

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// scanner finds the names that one text uses.
type scanner struct {
	text *Text
	// locals are the template's own variables, each with the list that it loops over, if any.
	locals map[string]jinja.Expr
}

// around describes how the enclosing expression uses a node's value.
type around struct {
	// kind is what a lookup becomes: Fallback under default, Existence under "is defined".
	kind     UseKind
	minHosts int
	// orEmpty is set when an empty list replaces a missing group, and a host is then taken from it.
	orEmpty bool
	first   bool
	// filtered is as in Use.
	filtered bool
}

func scan(t *Text) {
	s := scanner{text: t}
	if t.Template != nil {
		s.node(t.Template, around{})
	} else {
		s.site(t.Expr)
	}
}

// TemplateKey is the name under which a template file counts as a variable that others read.
func TemplateKey(file string) string { return "/" + path.Base(file) }

// site scans one whole expression and returns its uses.
func (s *scanner) site(x jinja.Expr) []*Use {
	uses := s.collect(x, around{})
	if len(uses) > 1 {
		join(uses)
	}
	return uses
}

func (s *scanner) collect(n jinja.Node, a around) []*Use {
	before := len(s.text.Uses)
	s.node(n, a)
	return slices.Clip(s.text.Uses[before:])
}

func (s *scanner) node(n jinja.Node, a around) {
	switch n := n.(type) {
	case nil, *jinja.Text, *jinja.Literal:
	case *jinja.Name:
		s.read(n.Name)
	case *jinja.Output:
		s.site(n.X)
	case *jinja.If:
		tests, before := s.site(n.Cond), len(s.text.Uses)
		for _, stmt := range slices.Concat(n.Then, n.Else) {
			s.node(stmt, around{})
		}
		guard(s.text.Uses[before:], tests)
	case *jinja.Cond:
		tests := s.collect(n.If, around{})
		guard(s.collect(n.Then, a), tests)
		if n.Else != nil {
			guard(s.collect(n.Else, a), tests)
		}
	case *jinja.Binary:
		s.binary(n)
	case *jinja.Attr:
		s.attribute(n, a)
	case *jinja.Index:
		s.index(n, a)
	case *jinja.Filter:
		s.filter(n, a)
	case *jinja.Test:
		s.test(n)
	case *jinja.Call:
		s.call(n, a)
	case *jinja.Block:
		s.block(n)
	default:
		s.declare(n)
		s.children(n, nil)
	}
}

func (s *scanner) children(n, except jinja.Node) {
	for child := range jinja.Children(n) {
		if child != except {
			s.node(child, around{})
		}
	}
}

// block hides the variables of the loops around a block that does not see them.
func (s *scanner) block(n *jinja.Block) {
	if n.Name != "" && !n.Scoped {
		defer func(outer map[string]jinja.Expr) { s.locals = outer }(maps.Clone(s.locals))
		maps.DeleteFunc(s.locals, func(_ string, list jinja.Expr) bool { return list != nil })
	}
	s.children(n, nil)
}

func (s *scanner) declare(n jinja.Node) {
	var names []string
	var list jinja.Expr
	switch n := n.(type) {
	case *jinja.For:
		names, list = n.Targets, n.X
	case *jinja.Set:
		names = n.Targets
	case *jinja.Macro:
		names = n.Params
	case *jinja.Include:
		names = n.Names
		s.renders(&s.text.includes, n.X)
	}
	for _, name := range names {
		if s.locals == nil {
			s.locals = map[string]jinja.Expr{}
		}
		s.locals[name] = list
	}
}

func (s *scanner) read(name string) {
	if !slices.Contains(s.text.Reads, name) {
		s.text.Reads = append(s.text.Reads, name)
	}
}

// readOfHost records that the text reads a variable, if owner is hostvars[h] or hostvars.h.
func (s *scanner) readOfHost(owner jinja.Expr, name string) {
	hostvars, _ := jinja.MemberOf(owner)
	if hostvars != nil && s.isMagic(hostvars, "hostvars") && !slices.Contains(s.text.HostReads, name) {
		s.text.HostReads = append(s.text.HostReads, name)
	}
}

func (s *scanner) renders(names *[]string, file jinja.Expr) {
	if name, ok := s.literal(file); ok {
		s.read(TemplateKey(name.Source))
		*names = append(*names, name.Source)
	}
}

var (
	hyphenated  = memo.Regexp(`^(-\w+)*-[A-Za-z]\w*(-\w+)*`)
	dictMethods = []string{
		"get", "keys", "values", "items", "iteritems", "iterkeys", "itervalues", "has_key", "copy", "update", "pop",
	}
)

func (s *scanner) attribute(n *jinja.Attr, a around) {
	start, end := n.NameStart, n.NameStart+len(n.Name)
	s.readOfHost(n.X, n.Name)
	switch {
	case slices.Contains(dictMethods, n.Name):
	case s.isMagic(n.X, "groups"):
		end += len(hyphenated().FindString(s.text.Source[end:]))
		use := Use{
			Kind: a.kind, MinHosts: a.minHosts, First: a.first, OrEmpty: a.orEmpty,
			Attribute: true, filtered: a.filtered, node: n,
		}
		s.addName(use, s.text.slice(start, end))
	case s.isMagic(n.X, "hostvars"):
		end += len(hyphenated().FindString(s.text.Source[end:]))
		s.addName(Use{Kind: HostLookup, Guarded: a.kind != Lookup, Attribute: true, node: n}, s.text.slice(start, end))
	}
	s.node(n.X, around{kind: a.kind, filtered: a.filtered})
}

func (s *scanner) index(n *jinja.Index, a around) {
	if key, ok := n.Key.(*jinja.Literal); ok {
		name, _ := key.Value.(string)
		s.readOfHost(n.X, name)
	}
	switch {
	case s.isMagic(n.X, "groups"):
		s.add(Use{
			Kind: a.kind, MinHosts: a.minHosts, First: a.first, OrEmpty: a.orEmpty, filtered: a.filtered, node: n,
		}, n.Key)
	case s.isMagic(n.X, "hostvars"):
		s.addLiteral(Use{Kind: HostLookup, Guarded: a.kind != Lookup, node: n}, n.Key)
	}
	s.node(n.X, around{kind: a.kind, minHosts: hostsNeeded(n.Key), first: isZero(n.Key), filtered: a.filtered})
	s.node(n.Key, around{}) // An undefined key fails before any default.
	if s.isMagic(n.X, "hostvars") {
		s.text.markAsHost(n.Key)
	}
}

// withFallback returns the context of a lookup whose fallback is the first of args.
func (a around) withFallback(args []jinja.Expr) around {
	if a.kind == Lookup && a.minHosts > 0 && len(args) > 0 {
		if list, ok := args[0].(*jinja.List); ok && len(list.Items) == 0 {
			return around{kind: Fallback, minHosts: a.minHosts, orEmpty: true}
		}
	}
	return around{kind: Fallback}
}

func isZero(index jinja.Expr) bool {
	_, isSigned := index.(*jinja.Unary)
	return !isSigned && hostsNeeded(index) == 1
}

// hostsNeeded returns how long a list must be to have that index.
func hostsNeeded(index jinja.Expr) int {
	switch n := index.(type) {
	case *jinja.Unary:
		return max(hostsNeeded(n.X)-1, 0)
	case *jinja.Literal:
		if i, ok := n.Value.(int64); ok {
			return int(i) + 1
		}
	}
	return 0
}

func (s *scanner) binary(n *jinja.Binary) {
	switch n.Op {
	case "in", "not in":
		s.containment(n.X, n.Y)
		if s.isMagic(n.X, "inventory_hostname") && isList(n.Y) {
			s.addEach(Use{Kind: HostTest}, n.Y)
		}
	case "==", "!=":
		if s.isMagic(n.X, "inventory_hostname") {
			s.addLiteral(Use{Kind: HostTest}, n.Y)
		} else if s.isMagic(n.Y, "inventory_hostname") {
			s.addLiteral(Use{Kind: HostTest}, n.X)
		}
	}
	left, right := s.collect(n.X, around{}), s.collect(n.Y, around{})
	if n.Op == "and" || n.Op == "or" {
		guard(right, left)
	} else if (n.Op == "==" || n.Op == "!=") && s.isMagic(n.X, "inventory_hostname") {
		s.text.markAsHost(n.Y)
	}
}

func (s *scanner) containment(item, container jinja.Expr) {
	container = keysOf(container)
	switch {
	case s.isMagic(container, "groups"):
		s.add(Use{Kind: Existence}, item)
	case s.isMagic(container, "group_names"):
		s.add(Use{Kind: Membership}, item)
	case s.isMagic(container, "hostvars"), s.isMagic(container, "ansible_play_hosts"), s.isGroup(container):
		s.addLiteral(Use{Kind: HostTest, Guarded: true}, item)
	}
}

func (s *scanner) filter(n *jinja.Filter, a around) {
	inner, args := around{kind: a.kind}, n.Args
	switch n.Name {
	case "default", "d":
		inner = a.withFallback(args)
	case "first", "last", "random":
		inner.minHosts, inner.first = 1, n.Name == "first"
	case "list", "sort", "unique":
		inner = a
		inner.first = a.first && n.Name != "sort"
	case "intersect", "difference":
		s.overlap(n.X, args)
	case "extract":
		if len(args) > 0 && s.isMagic(args[0], "groups") {
			s.add(Use{Kind: a.kind, node: n}, n.X)
		}
	case "map":
		if len(args) > 1 && s.isWord(args[0], "extract") && s.isMagic(args[1], "groups") {
			s.addEach(Use{Kind: a.kind, node: n}, n.X)
		}
	case "select", "reject":
		s.selection(n.X, args)
		if len(args) == 1 && s.isWord(args[0], "defined", "undefined") {
			inner.kind = Fallback
		}
	case "selectattr", "rejectattr":
		if len(args) == 3 && s.isWord(args[0], "group_names") && s.isWord(args[1], "contains") {
			s.add(Use{Kind: Membership}, args[2])
		}
	}
	inner.filtered = a.kind != Lookup && n.Name != "default" && n.Name != "d"
	s.node(n.X, inner)
	s.children(n, n.X)
}

func (s *scanner) selection(list jinja.Expr, args []jinja.Expr) {
	switch {
	case len(args) != 2:
	case s.isWord(args[0], "in"):
		s.overlap(list, args[1:])
	case s.isMagic(list, "group_names") && s.isWord(args[0], "eq", "equalto", "=="):
		s.add(Use{Kind: Membership}, args[1])
	}
}

// overlap handles a list of names that is compared with group_names or groups, on either side.
func (s *scanner) overlap(x jinja.Expr, args []jinja.Expr) {
	if len(args) != 1 {
		return
	}
	for _, sides := range [][2]jinja.Expr{{x, args[0]}, {args[0], x}} {
		if s.isMagic(sides[0], "group_names") {
			s.addEach(Use{Kind: Membership}, sides[1])
		} else if s.isMagic(keysOf(sides[0]), "groups") {
			s.addEach(Use{Kind: Existence}, sides[1])
		}
	}
}

func (s *scanner) test(n *jinja.Test) {
	var inner around
	switch {
	case n.Name == "defined" || n.Name == "undefined":
		inner.kind = Existence
	case len(n.Args) != 1:
	case n.Name == "in":
		s.containment(n.X, n.Args[0])
	case n.Name == "contains":
		s.containment(n.Args[0], n.X)
	case strings.HasSuffix(n.Name, "subset") || strings.HasSuffix(n.Name, "superset"):
		s.overlap(n.X, n.Args)
	}
	s.node(n.X, inner)
	s.children(n, n.X)
}

func (s *scanner) call(n *jinja.Call, a around) {
	switch callee := n.Func.(type) {
	case *jinja.Attr:
		if len(n.Args) > 0 && (callee.Name == "get" || callee.Name == "has_key") && s.isMagic(callee.X, "groups") {
			inner := a.withFallback(n.Args[1:])
			s.add(Use{Kind: inner.kind, MinHosts: inner.minHosts, OrEmpty: inner.orEmpty, node: n}, n.Args[0])
		}
	case *jinja.Name:
		if len(n.Args) > 1 && (callee.Name == "lookup" || callee.Name == "query" || callee.Name == "q") {
			s.plugin(n.Args[0], n.Args[1:])
		}
	}
	s.node(n.Func, around{kind: a.kind, filtered: a.kind != Lookup})
	s.children(n, n.Func)
}

func (s *scanner) plugin(name jinja.Expr, args []jinja.Expr) {
	plugin, _ := s.literal(name)
	for _, arg := range args {
		text, ok := s.literal(arg)
		if !ok {
			continue
		}
		switch jinja.ShortName(plugin.Source) {
		case "inventory_hostnames":
			s.text.Uses = append(s.text.Uses, termUses([]piece{{text: text}})...)
		case "template":
			s.renders(&s.text.looksUp, arg)
		case "vars":
			s.read(text.Source)
		}
	}
}
