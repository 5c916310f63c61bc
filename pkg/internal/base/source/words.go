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
	// shapes has a bit for each length of the stems that start with a byte. It rules out most words without hashing.
	shapes *[256]uint64
}

// NewWordFinder returns a finder for those names.
func NewWordFinder(names []string) WordFinder {
	w := WordFinder{names, map[string][]string{}, new([256]uint64)}
	for _, name := range names {
		start, end := nextRun(name, 0)
		w.byStem[name[start:end]] = append(w.byStem[name[start:end]], name)
		if start < end {
			w.shapes[name[start]] |= 1 << ((end - start) % 64)
		}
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
		if from < to && w.shapes[text[from]]&(1<<((to-from)%64)) == 0 {
			continue
		}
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
	start = skip(text, from, false)
	return start, skip(text, start, true)
}

var isNameByte = func() (table [utf8.RuneSelf]bool) {
	for c := range table {
		table[c] = IsNameRune(rune(c))
	}
	return table
}()

// skip returns the offset of the first character from i on for which IsNameRune is not inName.
func skip(text string, i int, inName bool) int {
	for i < len(text) {
		if c := text[i]; c < utf8.RuneSelf {
			if isNameByte[c] != inName {
				break
			}
			i++
			continue
		}
		c, size := utf8.DecodeRuneInString(text[i:])
		if IsNameRune(c) != inName {
			break
		}
		i += size
	}
	return i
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
