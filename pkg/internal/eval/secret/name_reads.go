package secret

import (
	"cmp"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// read is a variable whose value goes into a text. With a key, only what is under that key does, at any depth.
type read struct{ variable, key string }

var (
	// outsideTags is the fixed text of a part of a template.
	outsideTags = memo.Regexp(`^[^{}]*\{[{%]|[}%]\}[^{]*`)
	word        = memo.Regexp(`[A-Za-z_]\w*`)
)

// parse parses a template or an expression.
func parse(text string) (jinja.Node, error) {
	if jinja.IsTemplated(text) {
		return jinja.ParseTemplate(text)
	}
	return jinja.ParseExpr(text)
}

// readsOf returns what goes into the result of a template or an expression. What only decides a condition does not.
func readsOf(text string) (reads []read) {
	root, err := parse(text)
	if err != nil { // The text starts or ends inside a tag.
		for _, name := range word().FindAllString(outsideTags().ReplaceAllLiteralString(text, " "), -1) {
			reads = append(reads, read{variable: name})
		}
		return reads
	}
	var method jinja.Node
	var visit func(n jinja.Node, key string)
	visit = func(n jinja.Node, key string) {
		x, member := memberOf(n)
		name, isName := n.(*jinja.Name)
		if call, ok := n.(*jinja.Call); ok && x == nil {
			method = call.Func
		}
		switch {
		case x != nil && n == method: // A method's name is no key.
			visit(x, key)
		case isName:
			reads = append(reads, read{name.Name, key})
		case x != nil && member != "" && holdsVariables(x):
			reads = append(reads, read{member, key})
		case x != nil:
			visit(x, cmp.Or(key, member))
		default:
			for child := range jinja.Children(n) {
				if !onlyDecides(child, n) {
					visit(child, key)
				}
			}
		}
	}
	visit(root, "")
	return reads
}

// memberOf splits x.key, x['key'], x.get('key') and lookup('vars', 'key'). The key is "" if it is computed.
func memberOf(n jinja.Node) (x jinja.Expr, key string) {
	textOf := func(x jinja.Expr) (text string) {
		if literal, ok := x.(*jinja.Literal); ok {
			text, _ = literal.Value.(string)
		}
		return text
	}
	switch n := n.(type) {
	case *jinja.Attr:
		return n.X, n.Name
	case *jinja.Index:
		return n.X, textOf(n.Key)
	case *jinja.Call:
		if method, ok := n.Func.(*jinja.Attr); ok && method.Name == "get" && len(n.Args) == 1 {
			return method.X, textOf(n.Args[0])
		}
		if len(n.Args) == 2 && jinja.ShortName(textOf(n.Args[0])) == "vars" {
			return &jinja.Name{Name: "vars"}, textOf(n.Args[1])
		}
	}
	return nil, ""
}

func holdsVariables(x jinja.Expr) bool {
	name, isName := x.(*jinja.Name)
	return isName && name.Name == "vars" || isOfHostVars(x) || isHostInHostVars(x)
}

func isHostInHostVars(x jinja.Expr) bool {
	attr, ok := x.(*jinja.Attr)
	return ok && isOfHostVars(&jinja.Index{X: attr.X})
}

// onlyDecides reports whether nothing but the truth of child matters to its parent.
func onlyDecides(child, parent jinja.Node) bool {
	switch p := parent.(type) {
	case *jinja.Cond:
		return child == p.If
	case *jinja.If:
		return child == p.Cond
	case *jinja.Test:
		return true
	case *jinja.Filter:
		return child == p.X && (p.Name == "ternary" || p.Name == "bool" || p.Name == "length")
	}
	return false
}

// isSetByAnsible reports whether no file can give a variable its value.
func isSetByAnsible(variable string) bool {
	return playbook.IsBuiltIn(variable) && !strings.HasPrefix(variable, "ansible_")
}
