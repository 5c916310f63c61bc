package playbook

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// add records a use whose name is the value of key.
func (s *scanner) add(use Use, key jinja.Expr) {
	if s.addLiteral(use, key) {
		return
	}
	subject, fallback := splitDefault(key)
	if name, ok := subject.(*jinja.Name); ok {
		list, isLocal := s.locals[name.Name]
		if isLocal && isList(list) {
			s.addEach(use, list)
			return
		}
		if !isLocal {
			use.Var = name.Name
		}
	}
	use.In, use.Span = s.text.Snippet, s.text.SpanOf(key.Pos())
	computed := use
	s.text.Uses = append(s.text.Uses, &computed)
	use.Default = true
	s.addLiteral(use, fallback)
}

// addEach records a use for each name of a list.
func (s *scanner) addEach(use Use, list jinja.Expr) {
	written, ok := list.(*jinja.List)
	if !ok {
		s.add(use, list)
		return
	}
	for _, item := range written.Items {
		if variable, ok := item.(*jinja.Name); ok && use.Kind.NeedsGroup() {
			computed := use
			computed.Var, computed.In, computed.Span = variable.Name, s.text.Snippet, s.text.SpanOf(item.Pos())
			s.text.Uses = append(s.text.Uses, &computed)
		}
		s.addLiteral(use, item)
	}
}

func (s *scanner) addLiteral(use Use, key jinja.Expr) bool {
	name, ok := s.literal(key)
	if ok && name.Source != "" && !jinja.IsTemplated(name.Source) {
		s.addName(use, name)
	}
	return ok
}

func (s *scanner) addName(use Use, name Snippet) {
	use.Name, use.Span, use.In = name.Source, name.Span(), s.text.Snippet
	s.text.Uses = append(s.text.Uses, &use)
}

func (s *scanner) literal(x jinja.Expr) (Snippet, bool) { return s.text.literal(x) }

// literal returns the inside of a string literal that is written without escapes.
func (t *Text) literal(x jinja.Expr) (Snippet, bool) {
	literal, ok := x.(*jinja.Literal)
	if !ok {
		return Snippet{}, false
	}
	text, ok := literal.Value.(string)
	start, end := literal.Pos()
	if !ok || end-start < 2 || t.Source[start+1:end-1] != text {
		return Snippet{}, false
	}
	return t.slice(start+1, end-1), true
}

func (s *scanner) isWord(x jinja.Expr, words ...string) bool {
	word, ok := s.literal(x)
	return ok && slices.Contains(words, jinja.ShortName(word.Source))
}

// isMagic reports whether x is one of Ansible's own variables, read directly or through hostvars.
func (s *scanner) isMagic(x jinja.Expr, name string) bool {
	var owner jinja.Expr
	switch x := x.(type) {
	case *jinja.Name:
		_, isLocal := s.locals[name]
		return x.Name == name && !isLocal
	case *jinja.Attr:
		if x.Name == name {
			owner = x.X
		}
	case *jinja.Index:
		if s.isWord(x.Key, name) {
			owner = x.X
		}
	}
	host, ok := owner.(*jinja.Index)
	return ok && s.isMagic(host.X, "hostvars")
}

// isGroup reports whether x is the hosts of a group.
func (s *scanner) isGroup(x jinja.Expr) bool {
	switch x := x.(type) {
	case *jinja.Attr:
		return s.isMagic(x.X, "groups")
	case *jinja.Index:
		return s.isMagic(x.X, "groups")
	}
	return false
}

// keysOf strips `.keys()` and `| list`, which change nothing for "in".
func keysOf(x jinja.Expr) jinja.Expr {
	if filter, ok := x.(*jinja.Filter); ok && filter.Name == "list" {
		x = filter.X
	}
	if call, ok := x.(*jinja.Call); ok {
		if method, ok := call.Func.(*jinja.Attr); ok && method.Name == "keys" {
			return method.X
		}
	}
	return x
}

// splitDefault splits `subject | default(fallback)`. Any other x is its own subject.
func splitDefault(x jinja.Expr) (subject, fallback jinja.Expr) {
	if filter, ok := x.(*jinja.Filter); ok && (filter.Name == "default" || filter.Name == "d") && len(filter.Args) > 0 {
		return filter.X, filter.Args[0]
	}
	return x, nil
}

func isList(x jinja.Expr) bool {
	_, ok := x.(*jinja.List)
	return ok
}
