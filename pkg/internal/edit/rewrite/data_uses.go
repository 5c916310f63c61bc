package rewrite

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

const groupNamesVar = "group_names"

type dataKind uint8

const (
	// groupList is group_names, and groupKeys is the keys of groups.
	groupList dataKind = iota
	groupKeys
	// groupText tests how the names in one of those are spelled.
	groupText
	// hostText takes inventory_hostname apart, or tests its spelling.
	hostText
	// shortHostText does something like that with inventory_hostname_short.
	shortHostText
	// hostOrder sorts hosts by their names.
	hostOrder
	// hostValue passes inventory_hostname on as it is, perhaps into the name of a file.
	hostValue
)

// dataUse is a place where code gets a name from the inventory and does more than look up its hosts or variables.
// Such code can depend on how a name is spelled without holding the name.
type dataUse struct {
	span source.Span
	kind dataKind
	// filters must all accept a name for the code to get it. For a test of spelling, they give its result.
	filters []func(name string) bool
	// onlyListed is set when the code gets only the names that some variable lists.
	onlyListed bool
	// variables receive the names unchanged.
	variables []variable
}

func (u dataUse) accepts(name string) bool {
	return !slices.ContainsFunc(u.filters, func(accepts func(string) bool) bool { return !accepts(name) })
}

func isOneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

// findNames records the sinks and data uses that start at n.
func (e *expression) findNames(n jinja.Node) {
	_, attribute := jinja.MemberOf(n)
	switch name := jinja.VariableOf(n); {
	case name == groupNamesVar, attribute == groupNamesVar:
		e.followGroupList(n, dataUse{span: e.span(n), kind: groupList})
	case name == "groups":
		e.followGroups(n)
	case name == "hostvars":
		e.addKeySinks(hostName, n)
	case name == "inventory_hostname", name == "inventory_hostname_short":
		e.followHost(n, name != "inventory_hostname")
	}
	if plugin, terms, ok := jinja.LookupOf(n); ok && plugin == "inventory_hostnames" {
		e.addSinks(anyName, terms...)
	} else if ok && plugin == "vars" && stringArg(terms, 0) == "groups" {
		e.uses = append(e.uses, dataUse{span: e.span(n), kind: groupKeys})
	}
	if b, ok := n.(*jinja.Binary); ok && isMembership(b) && isHostList(b.Y) {
		e.addSinks(hostName, b.X)
	}
	if filter, ok := n.(*jinja.Filter); ok && givesHostNames(filter.X) {
		e.followHostList(filter)
	}
	if text, _ := jinja.StringOf(n); strings.Contains(text, groupNamesVar) {
		e.followGroupListByName(n)
	}
	switch n := n.(type) {
	case *jinja.Output:
		if start, _ := n.Pos(); e.kind != messageSlot {
			e.addEntrySink(strings.TrimRight(e.text[:start], "{- "), n.X)
		}
	case *jinja.Binary:
		if n.Op == "+" || n.Op == "~" {
			e.addEntrySink(strings.TrimRight(e.source(n.X), `'"`), n.Y)
		}
	}
}

// addEntrySink records an operand that completes the path of an entry of group_vars or host_vars.
func (e *expression) addEntrySink(before string, operand jinja.Expr) {
	switch {
	case strings.HasSuffix(before, inventory.GroupVarsDir+"/"):
		e.addSinks(groupName, operand)
	case strings.HasSuffix(before, inventory.HostVarsDir+"/"):
		e.addSinks(hostName, operand)
	}
}

func isMembership(b *jinja.Binary) bool { return b.Op == "in" || b.Op == "not in" }

func isHostList(n jinja.Node) bool {
	name := jinja.RootName(n)
	return isOneOf(name, "groups hostvars") || playbook.ListsPlayHosts(name)
}

// addKeySinks records the key with which a mapping is read. It reports whether n is only read by a key.
func (e *expression) addKeySinks(kind nameKind, n jinja.Node) bool {
	switch p := e.parents[n].(type) {
	case *jinja.Index:
		if p.X == n {
			e.addSinks(kind, p.Key)
		}
		return p.X == n
	case *jinja.Attr:
		if call, ok := e.parents[p].(*jinja.Call); ok && p.Name == "get" && len(call.Args) > 0 {
			e.addSinks(kind, call.Args[0])
		}
		return !isOneOf(p.Name, "keys items iteritems iterkeys copy")
	case *jinja.Filter:
		isExtract := p.X != n && (p.Name == "extract" || p.Name == "map" && stringArg(p.Args, 0) == "extract")
		if isExtract {
			e.addSinks(kind, p.X)
		}
		return isExtract
	}
	return false
}

func (e *expression) followGroups(n jinja.Node) {
	use := dataUse{span: e.span(n), kind: groupKeys}
	if e.addKeySinks(groupName, n) {
		return
	}
	if keys, ok := e.parents[n].(*jinja.Attr); ok && keys.Name == "keys" {
		n = e.parents[keys]
	}
	e.followGroupList(n, use)
}

// followGroupListByName handles 'group_names' as a string, as in selectattr('group_names', 'contains', x).
func (e *expression) followGroupListByName(n jinja.Node) {
	switch p := e.parents[n].(type) {
	case *jinja.Index:
		return
	case *jinja.Filter:
		if test := stringArg(p.Args, 1); isOneOf(p.Name, "selectattr rejectattr") && isOneOf(test, listTests) {
			e.addSinks(groupName, p.Args[2:]...)
			return
		}
	}
	if !e.fateOf(n, groupName).isPrinted {
		e.uses = append(e.uses, dataUse{span: e.span(n), kind: groupList})
	}
}

// listTests ask whether a list has certain items, and say nothing about its others.
const listTests = "contains subset superset issubset issuperset in defined undefined"

// followGroupList follows a list of group names outwards. It records a data use unless the list is only tested.
func (e *expression) followGroupList(n jinja.Node, use dataUse) {
	for ; !e.isTested(n); n = e.parents[n] {
		switch p := e.parents[n].(type) {
		case *jinja.Binary:
			if isMembership(p) && p.Y == n {
				e.addSinks(groupName, p.X)
				return
			}
			if list, ok := p.Y.(*jinja.List); ok && len(list.Items) == 0 && (p.Op == "==" || p.Op == "!=") {
				return
			}
			if isLogical(p) || p.Op == "+" {
				continue
			}
		case *jinja.Cond:
			continue
		case *jinja.Test:
			if isOneOf(p.Name, listTests) {
				e.addSinks(groupName, slices.DeleteFunc(append([]jinja.Expr{p.X}, p.Args...), is(n))...)
				return
			}
		case *jinja.Filter:
			switch e.throughFilter(p, n, &use) {
			case listEnds:
				return
			case listGoesOn:
				continue
			case listIsData:
			}
		case *jinja.Output:
			if e.kind == messageSlot {
				return
			}
			if start, _ := p.Pos(); strings.HasSuffix(e.text[:start], "contains(`") { // A membership test in JMESPath.
				e.isOpaque = true
				return
			}
			use.variables = e.fateOf(n, groupName).variables
		case *jinja.For, *jinja.Set:
			use.variables = e.fateOf(n, groupName).variables
		}
		e.uses = append(e.uses, use)
		return
	}
}

func is(n jinja.Node) func(jinja.Expr) bool { return func(x jinja.Expr) bool { return x == n } }

// listStep is what a filter does with a list of names.
type listStep uint8

const (
	// listEnds means that the result holds no names, and does not depend on their spelling.
	listEnds listStep = iota
	// listGoesOn means that the result holds some of the names, unchanged.
	listGoesOn
	listIsData
)

func (e *expression) throughFilter(f *jinja.Filter, n jinja.Node, use *dataUse) listStep {
	others := slices.DeleteFunc(append([]jinja.Expr{f.X}, f.Args...), is(n))
	test, isSubject := stringArg(f.Args, 0), f.X == n
	switch {
	case isOneOf(f.Name, "length count"):
		return listEnds
	case isOneOf(f.Name, "list unique sort flatten default d"):
		return listGoesOn
	case e.kind == messageSlot && isOneOf(f.Name, "join string to_json to_nice_json to_yaml to_nice_yaml"):
		if _, isPrinted := e.parents[f].(*jinja.Output); isPrinted {
			return listEnds
		}
	case f.Name == "intersect" && len(others) == 1, f.Name == "difference" && !isSubject:
		e.addSinks(groupName, others[0])
		use.keepOnly(others[0])
		return listGoesOn
	case f.Name == "difference", f.Name == "union":
		e.addSinks(groupName, others...)
		return listGoesOn
	case !isSubject && isOneOf(f.Name, "select reject selectattr rejectattr"):
		e.addSinks(groupName, f.X)
		if strings.HasSuffix(f.Name, "attr") {
			return listEnds
		}
		use.keepOnly(f.X)
		return listGoesOn
	case f.Name == "map" && test == "extract" && len(f.Args) > 1 && jinja.IsName(f.Args[1], "groups"):
		return listEnds
	case isOneOf(f.Name, "select reject") && len(f.Args) == 2 && isOneOf(test, "in eq equalto == ne !="):
		if e.addSinks(groupName, f.Args[1]); (f.Name == "select") != isOneOf(test, "ne !=") {
			use.keepOnly(f.Args[1])
		}
		return listGoesOn
	case isOneOf(f.Name, "select reject") && len(f.Kwargs) == 0:
		if matches := regexTest(test, f.Args[min(1, len(f.Args)):]); matches != nil {
			e.uses = append(e.uses, dataUse{span: e.span(f), kind: groupText, filters: []func(string) bool{matches}})
			use.filters = append(use.filters, func(name string) bool { return matches(name) == (f.Name == "select") })
			return listGoesOn
		}
	}
	return listIsData
}

// keepOnly narrows a use to the names that another list has.
func (u *dataUse) keepOnly(list jinja.Expr) {
	items := []jinja.Expr{list}
	if literal, ok := list.(*jinja.List); ok {
		items = literal.Items
	}
	var names []string
	for _, item := range items {
		name, ok := jinja.StringOf(item)
		if !ok {
			u.onlyListed = true
			return
		}
		names = append(names, name)
	}
	u.filters = append(u.filters, func(name string) bool { return slices.Contains(names, name) })
}

// regexTest returns Jinja's match, search or regex test for a literal pattern, or nil for any other test.
func regexTest(test string, args []jinja.Expr) func(name string) bool {
	regex := stringArg(args, 0)
	if len(args) != 1 || regex == "" || !isOneOf(test, "match search regex") {
		return nil
	}
	term := pattern.Term{Name: "~(?:" + regex + ")"}
	if test != "match" {
		term.Name = "~.*" + term.Name[1:]
	}
	return func(name string) bool {
		graph := &bareGroups{names: []string{name}, has: map[string]bool{name: true}}
		_, _, err := term.Select(graph)
		return err == nil && len(graph.asked) > 0
	}
}

func shortName(host string) string {
	short, _, _ := strings.Cut(host, ".")
	return short
}

// followHost records what an expression does with inventory_hostname, or with its part before the first dot.
func (e *expression) followHost(n jinja.Node, isShort bool) {
	use := dataUse{span: e.span(n), kind: hostText}
	test := func(accepts func(name string) bool) {
		if isShort {
			whole := accepts
			accepts = func(name string) bool { return whole(shortName(name)) }
		}
		use.filters = append(use.filters, accepts)
	}
	switch p := e.parents[n].(type) {
	case *jinja.Binary:
		other := p.X
		if other == n {
			other = p.Y
		}
		text, isLiteral := jinja.StringOf(other)
		switch {
		case isMembership(p) && p.Y == n && isLiteral:
			test(func(name string) bool { return strings.Contains(name, text) })
		case isMembership(p) && p.Y == n:
		case !isMembership(p) && p.Op != "==" && p.Op != "!=":
			use.kind = hostValue
		case !isShort:
			e.addSinks(hostName, other)
			return
		case isLiteral:
			test(func(name string) bool { return name == text })
		}
	case *jinja.Index:
		if p.Key == n && !isShort {
			if !jinja.IsName(p.X, "hostvars") {
				e.addSinks(hostName, p.X)
			}
			return
		}
	case *jinja.Test:
		if matches := regexTest(p.Name, p.Args); matches != nil && len(p.Kwargs) == 0 {
			test(matches)
		} else if !isShort && isOneOf(p.Name, "in eq ne equalto contains defined") {
			e.addSinks(hostName, slices.DeleteFunc(append([]jinja.Expr{p.X}, p.Args...), is(n))...)
			return
		}
	case *jinja.Attr:
		if call, ok := e.parents[p].(*jinja.Call); ok && stringArg(call.Args, 0) != "" {
			has := map[string]func(string, string) bool{"startswith": strings.HasPrefix, "endswith": strings.HasSuffix}
			if has := has[p.Name]; has != nil {
				test(func(name string) bool { return has(name, stringArg(call.Args, 0)) })
			}
		}
	case *jinja.Call:
		if table, method := jinja.MemberOf(p.Func); method == "get" && !isShort {
			e.addSinks(hostName, table)
			return
		}
		use.kind = hostValue
	case *jinja.Filter:
		isSeed := slices.ContainsFunc(p.Kwargs, func(k jinja.Kwarg) bool { return k.Value == n })
		if !isSeed && (p.X != n || isOneOf(p.Name, "default d string quote lower upper trim to_json")) {
			use.kind = hostValue
		}
	case *jinja.Slice:
	default:
		use.kind = hostValue
	}
	if use.kind == hostText && isShort && len(use.filters) == 0 {
		use.kind = shortHostText
	}
	if use.kind != hostValue || !e.fateOf(n, hostName).isName && !e.fateOf(n, hostName).isPrinted {
		e.uses = append(e.uses, use)
	}
}

// givesHostNames reports whether n is a list of hosts from the inventory, perhaps with some left out or added.
func givesHostNames(n jinja.Node) bool {
	switch n := n.(type) {
	case *jinja.Filter:
		return isOneOf(n.Name, "list unique sort reverse flatten default d select reject union difference intersect") &&
			givesHostNames(n.X)
	case *jinja.Binary:
		return n.Op == "+" && (givesHostNames(n.X) || givesHostNames(n.Y))
	case *jinja.Call:
		x, _ := jinja.MemberOf(n.Func)
		return jinja.IsName(x, "groups") || jinja.IsName(x, "hostvars")
	case *jinja.Name:
		return n.Name != "groups" && isHostList(n)
	}
	x, _ := jinja.MemberOf(n)
	return jinja.IsName(x, "groups")
}

// followHostList records a filter that depends on how the hosts in a list are spelled.
func (e *expression) followHostList(f *jinja.Filter) {
	use, test := dataUse{span: e.span(f), kind: hostText}, stringArg(f.Args, 0)
	switch {
	case isOneOf(f.Name, "sort min max"):
		use.kind = hostOrder
	case isOneOf(f.Name, "select reject") && isOneOf(test, "match search regex contains"):
		if matches := regexTest(test, f.Args[1:]); matches != nil && len(f.Kwargs) == 0 {
			use.filters = append(use.filters, matches)
		}
	case isOneOf(f.Name, "select reject") && len(f.Args) == 2:
		e.addSinks(hostName, f.Args[1])
		return
	case isOneOf(f.Name, "union difference intersect"):
		e.addSinks(hostName, f.Args...)
		return
	case f.Name != "map" || !isOneOf(test, "split replace regex_search regex_findall"):
		return
	}
	e.uses = append(e.uses, use)
}
