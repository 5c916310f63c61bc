package playbook

import (
	"slices"
	"strings"
)

// IsBalanced reports whether all quotes and Jinja blocks in name=value words are closed, as Ansible requires.
func IsBalanced(words string) bool {
	var quote rune
	previous := ' '
	for _, r := range words {
		switch {
		case r != '"' && r != '\'' || previous == '\\':
		case quote == 0:
			quote = r
		case quote == r:
			quote = 0
		}
		previous = r
	}
	isOpen := func(pair [2]string) bool { return strings.Count(words, pair[0]) > strings.Count(words, pair[1]) }
	return quote == 0 && !slices.ContainsFunc([][2]string{{"{{", "}}"}, {"{%", "%}"}, {"{#", "#}"}}, isOpen)
}

// HasLooseWord reports whether any of the name=value words has no equals sign.
func HasLooseWord(words string) bool {
	return slices.ContainsFunc(splitWords(Snippet{Source: words}), func(word Snippet) bool {
		return !strings.Contains(word.Source, "=")
	})
}
