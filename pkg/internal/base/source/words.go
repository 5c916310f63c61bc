package source

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// WordFinder finds any number of names as whole words, in one pass.
type WordFinder struct {
	names []string
	// byStem indexes the names by their first run of word characters.
	byStem map[string][]string
}

// NewWordFinder returns a finder for those names.
func NewWordFinder(names []string) WordFinder {
	w := WordFinder{names, map[string][]string{}}
	for _, name := range names {
		start, end := nextRun(name, 0)
		w.byStem[name[start:end]] = append(w.byStem[name[start:end]], name)
	}
	return w
}

// fewNames is the number of names up to which searching for each is faster than scanning word by word.
const fewNames = 16

// In returns the occurrences of the names in span.
func (w WordFinder) In(span Span) (words []Span) {
	occurs := func(name string) bool { return strings.Contains(span.Text(), name) }
	if len(w.names) <= fewNames && !slices.ContainsFunc(w.names, occurs) {
		return nil
	}
	text := span.File.Text[:span.End]
	for start, end := nextRun(text, span.Start); start < len(text); start, end = nextRun(text, end) {
		from, to := withoutOperators(text, start, end)
		for _, name := range w.byStem[text[from:to]] {
			lead, _ := nextRun(name, 0)
			at := from - lead
			if at >= span.Start && strings.HasPrefix(text[at:], name) && endsWord(text[at+len(name):]) {
				words = append(words, span.File.Span(at, at+len(name)))
			}
		}
	}
	return words
}

// IsNameRune reports whether c can be part of a word. A dot cannot, though it can be part of a name.
func IsNameRune(c rune) bool {
	return c == '_' || c == '-' || unicode.IsLetter(c) || unicode.IsDigit(c)
}

// nextRun returns the next run of word characters. If there is none, start and end are len(text).
func nextRun(text string, from int) (start, end int) {
	start = len(text) - len(strings.TrimLeftFunc(text[from:], func(c rune) bool { return !IsNameRune(c) }))
	return start, len(text) - len(strings.TrimLeftFunc(text[start:], IsNameRune))
}

// withoutOperators trims from a run the hyphens of a shell's ${NAME:-word} and of Jinja's -%} and -}}.
func withoutOperators(text string, start, end int) (from, to int) {
	if strings.HasSuffix(text[:start+1], ":-") {
		start++
	}
	if end > start && text[end-1] == '-' && endsWord(text[end-1:]) {
		end--
	}
	return start, end
}

func endsWord(rest string) bool {
	next, _ := utf8.DecodeRuneInString(rest)
	return strings.HasPrefix(rest, "-%}") || strings.HasPrefix(rest, "-}}") || !IsNameRune(next)
}
