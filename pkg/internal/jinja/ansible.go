package jinja

import "strings"

// IsTemplated tells whether text holds an expression or a statement.
func IsTemplated(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "{%")
}

// ShortName returns the name of a filter, a module or any other plugin without the collection that Ansible has built in.
func ShortName(plugin string) string {
	return strings.TrimPrefix(strings.TrimPrefix(plugin, "ansible.builtin."), "ansible.legacy.")
}
