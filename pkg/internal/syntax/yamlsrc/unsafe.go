package yamlsrc

import "github.com/invcheck/invcheck/pkg/internal/syntax/value"

// MayHaveUnsafeNonText reports whether n's file has a scalar such as `!unsafe 5`, which is tagged and is not text.
func (n *Node) MayHaveUnsafeNonText() bool { return n != nil && n.doc.hasUnsafeNonText }

// WithUnsafeText returns v, the value of n, with each such scalar as the text that is written. It keeps any part of v
// that the caller has replaced.
func (n *Node) WithUnsafeText(v any) any {
	if !n.MayHaveUnsafeNonText() {
		return v
	}
	if n.flags&isUnsafeNonText != 0 {
		return value.Unsafe(n.Text)
	}
	switch v := v.(type) {
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = n.Items[i].WithUnsafeText(item)
		}
		return items
	case *value.Map:
		m := v.WithValues(func(item any) any { return item })
		for _, p := range n.Pairs {
			if item, ok := v.Get(p.Key.Value()); ok {
				m.Set(p.Key.Value(), p.Value.WithUnsafeText(item))
			}
		}
		return m
	}
	return v
}
