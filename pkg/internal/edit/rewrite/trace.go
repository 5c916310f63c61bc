package rewrite

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/closure"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// This file follows each operand that is used as a name back to where its text comes from. A name that is written out
// there is a word like any other. The trace finds the names that are not: computed ones and encrypted ones.

// trace is where the names of one kind may come from, other than text that spells them.
type trace struct {
	computed []computation
	// fromFacts are the groups that a task makes from facts.
	fromFacts []computation
	// encrypted are the inline vault values that become names.
	encrypted []source.Span
	// untraced are where a name comes from a task, a lookup or a filter whose result is unknown.
	untraced []source.Span
	// undefined are the reads of variables that become names, and that no readable file defines.
	undefined []undefinedRead
	// inputs has those of all the computations.
	inputs *closure.Graph[inputRead, input]
}

type undefinedRead struct {
	span    source.Span
	name    string
	pattern *expression
}

// anyKey stands for every key of a mapping.
const anyKey = "*"

// route is how a value gets to be used as a name.
type route struct {
	// key is the key of the value under which the name is, or "" if the value or its items are the name.
	key        string
	hasDefault bool
	// pattern is set on the way to a play's hosts, which cannot see the inventory's variables.
	pattern *expression
}

func (r route) under(key string) route {
	if r.key == "" {
		r.key = key
	}
	return r
}

type tracer struct {
	trace
	*variableValues
	kind nameKind
	seen map[tracedRead]bool
}

// tracedRead is a variable, or with in set, a variable that a template sets for itself.
type tracedRead struct {
	variable
	route
	in *expression
}

func (f *finder) traceOf(kind nameKind) *trace {
	return f.traces.Get(kind, func() *trace {
		t := &tracer{variableValues: f.values(), kind: kind, seen: map[tracedRead]bool{}}
		t.inputs = closure.New(t.expandInput)
		for _, e := range f.allExpressions(func(string) bool { return true }) {
			for n, kinds := range e.sinks {
				if kinds&kind != 0 {
					t.followSink(e, n)
				}
			}
		}
		slices.SortFunc(t.computed, func(a, b computation) int { return a.span.Compare(b.span) })
		slices.SortFunc(t.fromFacts, func(a, b computation) int { return a.span.Compare(b.span) })
		slices.SortFunc(t.encrypted, source.Span.Compare)
		slices.SortFunc(t.undefined, func(a, b undefinedRead) int { return a.span.Compare(b.span) })
		return &t.trace
	})
}

// isTarget reports whether all that an expression gives is names, unlike a command line or most arguments of AWX.
func (e *expression) isTarget() bool {
	return e.kind == targetSlot && (isAddHostName(e.key) || targetArgument().MatchString(e.key) ||
		isOneOf(e.key, "hosts delegate_to add_host group_by key parents with_inventory_hostnames"))
}

func (t *tracer) followSink(e *expression, n jinja.Node) {
	switch {
	case n == e.root && !e.isTarget():
		for child := range jinja.Children(n) {
			if start, _ := child.Pos(); beforeTerm().MatchString(e.text[max(start-maxReach, 0):start]) {
				t.follow(e, child, route{hasDefault: true})
			}
		}
		return
	case n == e.root && e.key == "hosts":
		t.follow(e, n, route{pattern: e})
		return
	case n == e.root && t.kind == groupName && !isOneOf(e.key, "with_inventory_hostnames limit host_pattern"):
		made := computation{span: e.span(n), inputs: t.inputsOf(e, n)}
		if made.inputs.Has(facts) {
			for _, made.glob = range globsOf(e, shapesOf(n, nil)) {
				t.fromFacts = append(t.fromFacts, made)
			}
		}
	}
	t.follow(e, n, route{})
}

// follow traces the value of n.
func (t *tracer) follow(e *expression, n jinja.Node, r route) {
	if name := jinja.VariableOf(n); name != "" {
		if _, isBare := n.(*jinja.Name); !isBare {
			r.pattern = nil
		}
		t.followVariable(e, n, name, r)
		return
	}
	switch n := n.(type) {
	case *jinja.Template:
		t.followBody(e, n, n.Body, r)
	case *jinja.Capture:
		t.followBody(e, n, n.Body, r)
	case *jinja.If:
		t.followBody(e, n, n.Then, r)
		t.followBody(e, n, n.Else, r)
	case *jinja.For:
		t.followBody(e, n, n.Body, r)
	case *jinja.Output:
		t.follow(e, n.X, r)
	case *jinja.List:
		t.followEach(e, n.Items, r)
	case *jinja.Dict:
		t.followEach(e, slices.Concat(n.Keys, n.Values), route{hasDefault: r.hasDefault, pattern: r.pattern})
	case *jinja.Cond:
		r.hasDefault = true
		t.followEach(e, []jinja.Expr{n.Then, n.Else}, r)
	case *jinja.Attr, *jinja.Index:
		x, key := jinja.MemberOf(n)
		t.follow(e, x, r.under(keyOfMember(n, key)))
	case *jinja.Slice:
		t.follow(e, n.X, r)
		t.compute(e, n, trimmed, r)
	case *jinja.Binary:
		t.followBinary(e, n, r)
	case *jinja.Filter:
		t.followFilter(e, n, r)
	case *jinja.Call:
		t.followCall(e, n, r)
	}
}

// keyOfMember returns the key that x.key or x[key] reads. An item of a list, like the key of an entry, is under none.
func keyOfMember(n jinja.Node, key string) string {
	if index, ok := n.(*jinja.Index); ok && key == "" {
		if _, isNumber := index.Key.(*jinja.Literal); !isNumber {
			return anyKey
		}
	}
	switch key {
	case "key":
		return ""
	case "value":
		return anyKey
	}
	return key
}

func (t *tracer) followEach(e *expression, operands []jinja.Expr, r route) {
	for _, x := range operands {
		if x != nil {
			t.follow(e, x, r)
		}
	}
}

func (t *tracer) followBody(e *expression, n jinja.Node, body []jinja.Stmt, r route) {
	if len(body) == 1 || t.concatenate(e, n, bodyShapes(body, nil), r) {
		for _, stmt := range body {
			t.follow(e, stmt, r)
		}
	}
}

func (t *tracer) followBinary(e *expression, n *jinja.Binary, r route) {
	switch n.Op {
	case "or", "and":
	case "+", "~", "%":
		if !t.concatenate(e, n, shapesOf(n, nil), r) {
			return
		}
	default:
		return
	}
	t.followEach(e, []jinja.Expr{n.X, n.Y}, r)
}

const (
	// choosingFilters give their input, or some of its items. They may take others from their arguments.
	choosingFilters = "default d ternary union combine zip zip_longest product"
	// keepingFilters give their input, or some of its items, or no text at all.
	keepingFilters = `list unique sort reverse shuffle flatten first last random min max select reject selectattr
		rejectattr difference intersect symmetric_difference mandatory string trim quote batch slice dict2items
		items2dict dictsort subelements from_json from_yaml to_json to_yaml int bool length count`
	caseFilters = "lower upper capitalize title"
	// cuttingFilters give pieces of their input and their arguments. With any filter in no list, the result is unknown.
	cuttingFilters = `replace regex_replace regex_search regex_findall split join format truncate basename dirname
		splitext map extract json_query`
	// knownLookups give names of the inventory or of variables, or numbers.
	knownLookups = "inventory_hostnames sequence varnames"
)

// appliedBy returns the filter that f applies to its input, or with map to each item, and that filter's arguments.
func appliedBy(f *jinja.Filter) (name string, args []jinja.Expr) {
	if f.Name == "map" && len(f.Args) > 0 {
		return jinja.ShortName(stringArg(f.Args, 0)), f.Args[1:]
	}
	return f.Name, f.Args
}

// hasUnknownResult reports whether a filter may give text that is not in its input, as b64decode does.
func hasUnknownResult(f *jinja.Filter) bool {
	name, _ := appliedBy(f)
	return !isOneOf(name, choosingFilters+" "+keepingFilters+" "+caseFilters+" "+cuttingFilters)
}

func (t *tracer) followFilter(e *expression, f *jinja.Filter, r route) {
	if hasUnknownResult(f) {
		t.untraced = append(t.untraced, e.span(f))
	}
	switch name, args := appliedBy(f); {
	case name == "map" && len(f.Kwargs) > 0:
		attribute, _ := jinja.StringOf(f.Kwargs[0].Value)
		t.follow(e, f.X, r.under(keyOfMember(f, attribute[strings.LastIndexByte(attribute, '.')+1:])))
	case name == "extract" && len(args) > 0:
		t.follow(e, args[0], r.under(anyKey))
	case isOneOf(name, choosingFilters):
		if t.followEach(e, args, r); name != "ternary" {
			r.hasDefault = r.hasDefault || name == "default" || name == "d"
			t.follow(e, f.X, r)
		}
	case isOneOf(name, keepingFilters), isOneOf(name, "join split") && separatesNames(args, name == "split"):
		t.follow(e, f.X, r)
	case isOneOf(name, "json_query"):
		t.follow(e, f.X, r.under(anyKey))
	case isOneOf(name, caseFilters):
		if t.compute(e, f, trimmed, r) {
			t.follow(e, f.X, r)
		}
	default:
		t.compute(e, f, rewritten, r)
	}
}

func (t *tracer) followCall(e *expression, call *jinja.Call, r route) {
	x, method := jinja.MemberOf(call.Func)
	switch plugin, terms, _ := jinja.LookupOf(call); {
	case plugin == "vars" && stringArg(terms, 0) != "":
		r.hasDefault = r.hasDefault || len(call.Kwargs) > 0
		t.followVariable(e, call, stringArg(terms, 0), r)
	case isOneOf(plugin, "items list flattened dict nested together subelements random_choice"):
		t.followEach(e, terms, r)
	case x == nil: // The text of a macro is searched where it is written.
		if plugin != "" && !isOneOf(plugin, knownLookups) {
			t.untraced = append(t.untraced, e.span(call))
		}
	case method == "get" && len(call.Args) > 0:
		key, _ := jinja.StringOf(call.Args[0])
		t.followEach(e, call.Args[1:], r)
		if r.hasDefault = true; key == "" {
			key = anyKey
		}
		t.follow(e, x, r.under(key))
	case isOneOf(method, "values items"):
		t.follow(e, x, r.under(anyKey))
	case isOneOf(method, "keys copy splitlines"), method == "strip" && len(call.Args) == 0,
		method == "split" && separatesNames(call.Args, true):
		t.follow(e, x, r)
	case method == "join" && separatesNames([]jinja.Expr{x}, false):
		t.followEach(e, call.Args, r)
	case isOneOf(method, caseFilters):
		if t.compute(e, call, trimmed, r) {
			t.follow(e, x, r)
		}
	default:
		t.compute(e, call, rewritten, r)
	}
}

// separatesNames reports whether the separator of a join or a split cannot be part of a name.
func separatesNames(args []jinja.Expr, byDefault bool) bool {
	if len(args) == 0 {
		return byDefault
	}
	return strings.ContainsFunc(stringArg(args, 0), endsTerm)
}

func (t *tracer) followVariable(e *expression, n jinja.Node, name string, r route) {
	read, locals, isLocal := e.readOf(name, r)
	isItem := read.variable == e.loop || name == "item"
	if t.seen[read] || playbook.IsBuiltIn(name) && !isItem && !isLocal {
		return
	}
	t.seen[read] = true
	t.followEach(e, locals, r)
	if t.isRunTime[name] && !isLocal && !isItem {
		t.untraced = append(t.untraced, e.span(n))
	}
	scalars := t.scalars[read.variable]
	if len(scalars) == 0 && !t.isDefined[name] && !isLocal && !isItem && !r.hasDefault && t.ofHosts(name) == nil {
		delete(t.seen, read) // Each such read is reported, whatever the order of the search.
		t.undefined = append(t.undefined, undefinedRead{e.span(n), name, r.pattern})
	}
	for _, s := range scalars {
		inner, isAtTop := r, s.isAtTop()
		switch {
		case r.key == anyKey && !isAtTop, r.key == s.key && r.key != "":
			inner.key = ""
		case r.key == "" && !isAtTop:
			continue
		}
		if format := sequenceFormat(s); playbook.IsSpecific(format) {
			t.computed = append(t.computed, computation{span: s.span, operation: filledIn, glob: format})
		} else if s.template != nil {
			t.follow(s.template, s.template.root, inner)
		} else if s.node != nil && (inner.key == "" || isAtTop) {
			if _, isVault := s.node.Value().(value.Vault); isVault {
				t.encrypted = append(t.encrypted, s.span)
			}
		}
	}
}
