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
		case x != nil && member != "" && jinja.HoldsVariables(x):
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
	if plugin, terms, _ := jinja.LookupOf(n); plugin == "vars" && len(terms) == 1 {
		key, _ = jinja.StringOf(terms[0])
		return &jinja.Name{Name: "vars"}, key
	}
	if call, ok := n.(*jinja.Call); ok && len(call.Args) == 1 {
		if x, method := jinja.MemberOf(call.Func); method == "get" {
			key, _ = jinja.StringOf(call.Args[0])
			return x, key
		}
	}
	return jinja.MemberOf(n)
}

// onlyDecides reports whether none of the text of child goes into the value of its parent.
func onlyDecides(child, parent jinja.Node) bool {
	_, isTest := parent.(*jinja.Test)
	filter, isFilter := parent.(*jinja.Filter)
	return isTest || isFilter && filter.Name == "length" || jinja.IsTested(child, parent)
}

// isSetByAnsible reports whether no file can give a variable its value.
func isSetByAnsible(variable string) bool {
	return playbook.IsBuiltIn(variable) && !strings.HasPrefix(variable, "ansible_")
}
