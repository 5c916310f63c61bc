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

// LooseWord is a word without an equals sign among name=value words.
type LooseWord struct {
	Text string
	// After is the name of the last variable before it, or "".
	After string
}

// LooseWords returns those of the name=value words that have no equals sign.
func LooseWords(words string) (loose []LooseWord) {
	last := ""
	for _, word := range splitWords(Snippet{Source: words}) {
		if name, _, isPair := strings.Cut(word.Source, "="); isPair {
			last = name
		} else {
			loose = append(loose, LooseWord{word.Source, last})
		}
	}
	return loose
}
