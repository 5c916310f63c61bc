package jinja

import "strings"

// IsTemplated reports whether text contains an expression or a statement.
func IsTemplated(text string) bool {
	brace := strings.IndexByte(text, '{')
	return brace >= 0 && (strings.Contains(text[brace:], "{{") || strings.Contains(text[brace:], "{%"))
}

// ShortName returns the name of a filter, a module or any other plugin without a built-in collection's prefix.
func ShortName(plugin string) string {
	return strings.TrimPrefix(strings.TrimPrefix(plugin, "ansible.builtin."), "ansible.legacy.")
}
