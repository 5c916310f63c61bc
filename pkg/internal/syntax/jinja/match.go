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
