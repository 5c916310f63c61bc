package reads

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// tables recognises the expressions of one text that stand for all the variables of a host, as vars and hostvars[h] do.
// It gives the answer for the local variables that the text declares.
type tables map[string]bool

func tablesOf(text *playbook.Text) tables {
	t := tables{"vars": true}
	jinja.Walk(text.Root(), func(n jinja.Node) bool {
		switch n := n.(type) {
		case *jinja.Set:
			if n.Attr == "" && len(n.Targets) == 1 {
				t[n.Targets[0]] = t.has(n.X)
			}
		case *jinja.For:
			if len(n.Targets) > 0 {
				t[n.Targets[len(n.Targets)-1]] = isListOfTables(n.X)
			}
		}
		return true
	})
	return t
}

func (t tables) has(x jinja.Node) bool {
	switch x := x.(type) {
	case *jinja.Name:
		return t[x.Name]
	case *jinja.Index:
		return jinja.IsName(x.X, "hostvars")
	case *jinja.Attr:
		return jinja.IsName(x.X, "hostvars")
	case *jinja.Call:
		receiver, method := jinja.MemberOf(x.Func)
		return method == "get" && jinja.IsName(receiver, "hostvars")
	case *jinja.Filter:
		isExtracted := x.Name == "extract" && len(x.Args) == 1 && jinja.IsName(x.Args[0], "hostvars")
		return isExtracted || (x.Name == "default" || x.Name == "d" || x.Name == "combine") && t.has(x.X)
	}
	return false
}

// isListOfTables recognises hostvars.values(), hostvars.items() and map('extract', hostvars).
func isListOfTables(x jinja.Node) bool {
	switch x := x.(type) {
	case *jinja.Call:
		receiver, method := jinja.MemberOf(x.Func)
		return jinja.IsName(receiver, "hostvars") && (method == "values" || method == "items")
	case *jinja.Filter:
		if x.Name == "map" {
			args := extractArgs(x)
			return len(args) == 1 && jinja.IsName(args[0], "hostvars")
		}
		return isListOfTables(x.X)
	}
	return false
}

// keysRead returns the expressions whose values a node takes as names of variables.
func (t tables) keysRead(n jinja.Node) []jinja.Expr {
	switch n := n.(type) {
	case *jinja.Index:
		if t.has(n.X) {
			return []jinja.Expr{n.Key}
		}
	case *jinja.Call:
		if receiver, method := jinja.MemberOf(n.Func); method == "get" && t.has(receiver) && len(n.Args) > 0 {
			return n.Args[:1]
		}
		if plugin, args, _ := jinja.LookupOf(n); plugin == "vars" {
			return args
		}
	case *jinja.Filter:
		return t.keysOfFilter(n)
	}
	return nil
}

func (t tables) keysOfFilter(n *jinja.Filter) []jinja.Expr {
	args := extractArgs(n)
	switch {
	case len(args) > 0 && t.has(args[0]):
		return []jinja.Expr{n.X}
	case len(args) > 1 && jinja.IsName(args[0], "hostvars"):
		if path, ok := args[1].(*jinja.List); ok && len(path.Items) > 0 {
			return path.Items[:1]
		}
		return args[1:2]
	case n.Name == "attr" && t.has(n.X), (n.Name == "selectattr" || n.Name == "rejectattr") && isListOfTables(n.X):
		return n.Args[:min(1, len(n.Args))]
	case n.Name == "map" && isListOfTables(n.X):
		if i := slices.IndexFunc(n.Kwargs, func(arg jinja.Kwarg) bool { return arg.Name == "attribute" }); i >= 0 {
			return []jinja.Expr{n.Kwargs[i].Value}
		}
	}
	return nil
}

var (
	// wholeFilters and wholeMethods use every value of a mapping.
	wholeFilters = []string{"to_json", "to_nice_json", "to_yaml", "to_nice_yaml", "tojson", "dict2items", "dictsort",
		"items"}
	wholeMethods = []string{"items", "iteritems", "values"}
)

// readsAll reports whether a node uses all the variables of a host, as hostvars[h] | to_json does.
func (t tables) readsAll(n jinja.Node) bool {
	switch n := n.(type) {
	case *jinja.Filter:
		isWritten := n.Name != "dict2items" && n.Name != "dictsort" && n.Name != "items"
		return slices.Contains(wholeFilters, n.Name) &&
			(t.has(n.X) || isWritten && (jinja.IsName(n.X, "hostvars") || isListOfTables(n.X)))
	case *jinja.Call:
		receiver, method := jinja.MemberOf(n.Func)
		return slices.Contains(wholeMethods, method) && t.has(receiver)
	}
	return false
}

// extractArgs returns the arguments of the extract filter, whether it is applied directly or through map.
func extractArgs(n *jinja.Filter) []jinja.Expr {
	if n.Name == "extract" {
		return n.Args
	}
	if n.Name == "map" && len(n.Args) > 0 {
		if filter, _ := jinja.StringOf(n.Args[0]); jinja.ShortName(filter) == "extract" {
			return n.Args[1:]
		}
	}
	return nil
}

func isLookupFunction(name string) bool { return name == "lookup" || name == "query" || name == "q" }
