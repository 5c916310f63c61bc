package jinja

// IsName reports whether n is the variable with that name.
func IsName(n Node, name string) bool {
	variable, ok := n.(*Name)
	return ok && variable.Name == name
}

// StringOf returns the value of a string literal.
func StringOf(n Node) (text string, ok bool) {
	if literal, isLiteral := n.(*Literal); isLiteral {
		text, ok = literal.Value.(string)
	}
	return text, ok
}

// MemberOf splits x.name and x['name']. The name is "" if it is computed, and x is nil for any other node.
func MemberOf(n Node) (x Expr, name string) {
	switch n := n.(type) {
	case *Attr:
		return n.X, n.Name
	case *Index:
		name, _ = StringOf(n.Key)
		return n.X, name
	}
	return nil, ""
}

// LookupOf returns the plugin and the terms of lookup(...), query(...) or q(...). The plugin is "" if it is computed.
func LookupOf(n Node) (plugin string, terms []Expr, ok bool) {
	call, ok := n.(*Call)
	if !ok || len(call.Args) == 0 ||
		!IsName(call.Func, "lookup") && !IsName(call.Func, "query") && !IsName(call.Func, "q") {
		return "", nil, false
	}
	plugin, _ = StringOf(call.Args[0])
	return ShortName(plugin), call.Args[1:], true
}

// RootName returns the variable at the start of a chain such as a.b[c], or "".
func RootName(n Node) string {
	for {
		if name, ok := n.(*Name); ok {
			return name.Name
		}
		x, _ := MemberOf(n)
		if x == nil {
			return ""
		}
		n = x
	}
}

// HoldsVariables reports whether n is vars or one host's entry in hostvars, whose members are variables.
func HoldsVariables(n Node) bool {
	outer, _ := MemberOf(n)
	return IsName(n, "vars") || IsName(outer, "hostvars")
}

// VariableOf returns the variable that n reads by its name or as a member of what HoldsVariables, or "".
func VariableOf(n Node) string {
	if name, ok := n.(*Name); ok {
		return name.Name
	}
	if x, name := MemberOf(n); HoldsVariables(x) {
		return name
	}
	return ""
}

// IsTested reports whether only the truth of n, or whether it is defined, matters to its parent.
func IsTested(n, parent Node) bool {
	switch p := parent.(type) {
	case *Cond:
		return p.If == n
	case *If:
		return p.Cond == n
	case *For:
		return p.Filter == n
	case *Unary:
		return p.Op == "not"
	case *Filter:
		return p.X == n && (p.Name == "ternary" || p.Name == "bool")
	case *Test:
		return p.X == n && (p.Name == "defined" || p.Name == "undefined")
	}
	return false
}

// Assignments returns, for each of a template's own variables, what is assigned or added to it, and what it loops over.
// A macro's parameter has a nil beside the arguments of the calls, since other templates may call it too.
func Assignments(root Node) map[string][]Expr {
	assigned, parameters := map[string][]Expr{}, map[string][]string{}
	assign := func(x Expr, targets ...string) {
		for _, target := range targets {
			assigned[target] = append(assigned[target], x)
		}
	}
	Walk(root, func(n Node) bool {
		switch n := n.(type) {
		case *Set:
			assign(n.X, n.Targets...)
		case *For:
			assign(n.X, n.Targets...)
		case *Macro:
			assign(nil, n.Params...)
			parameters[n.Name] = n.Params
		case *Call:
			for i, name := range parameters[RootName(n.Func)] {
				if i < len(n.Args) {
					assign(n.Args[i], name)
				}
			}
			if x, method := MemberOf(n.Func); (method == "append" || method == "extend") && len(n.Args) == 1 {
				assign(n.Args[0], RootName(x))
			}
		}
		return true
	})
	return assigned
}

// SoleExpr returns x for the template {{ x }}, and nil for any other or for none.
func (t *Template) SoleExpr() Expr {
	if t != nil && len(t.Body) == 1 {
		if output, ok := t.Body[0].(*Output); ok {
			return output.X
		}
	}
	return nil
}
