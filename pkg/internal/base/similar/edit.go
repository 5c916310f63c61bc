package similar

import (
	"unicode"
	"unicode/utf8"
)

const (
	// An edit is evidence only if the longer of the two names has this many characters.
	shortestSwapped = 3
	shortestEdited  = 4
	shortestChanged = 5
	// longestEdited keeps the search cheap on text that is no name.
	longestEdited = 256
)

// editTable finds the folded names that are one edit from another.
type editTable struct {
	names map[string][]string
	// alphabet holds the characters that an edit may bring in.
	alphabet []rune
	ends     map[end]bool
}

// end is the first or the last two bytes of a name of some length in characters.
type end struct {
	text   string
	length int
}

// mayBeNear spares most names the search: one edit to five characters or more leaves two at one of the ends as they are.
func (t *editTable) mayBeNear(name string, length int) bool {
	const shortestWithAnEnd = 5
	if length < shortestWithAnEnd {
		return true
	}
	for n := length - 1; n <= length+1; n++ {
		if t.ends[end{name[:2], n}] || t.ends[end{name[len(name)-2:], n}] {
			return true
		}
	}
	return false
}

func newEditTable(names map[string][]string) *editTable {
	t := &editTable{names: names, ends: map[end]bool{}}
	seen := map[rune]bool{}
	for name := range names {
		if length := utf8.RuneCountInString(name); length >= 2 {
			t.ends[end{name[:2], length}], t.ends[end{name[len(name)-2:], length}] = true, true
		}
		for _, r := range name {
			if !isDigit(r) && !seen[r] {
				seen[r] = true
				t.alphabet = append(t.alphabet, r)
			}
		}
	}
	t.alphabet = append(t.alphabet, []rune(digits)...)
	return t
}

// near looks up every edit of name, so its cost does not grow with the number of names.
// An edit among digits alone makes another name, not a slip.
func (t *editTable) near(name string) []string {
	length := utf8.RuneCountInString(name)
	if length > longestEdited || !t.mayBeNear(name, length) {
		return nil
	}
	var found []string
	var buffer []byte
	try := func(before, after string, middle ...rune) {
		buffer = append(buffer[:0], before...)
		for _, r := range middle {
			buffer = utf8.AppendRune(buffer, r)
		}
		buffer = append(buffer, after...)
		if t.names[string(buffer)] != nil {
			found = append(found, string(buffer))
		}
	}
	add := func(at int) {
		for _, r := range t.alphabet {
			if length+1 >= shortestEdited && unicode.IsLetter(r) {
				try(name[:at], name[at:], r)
			}
		}
	}
	add(len(name))
	for at, here := range name {
		add(at)
		before, after := name[:at], name[at+utf8.RuneLen(here):]
		if length >= shortestEdited && unicode.IsLetter(here) {
			try(before, after)
		}
		if next, width := utf8.DecodeRuneInString(after); length >= shortestSwapped && width > 0 && (unicode.IsLetter(here) || unicode.IsLetter(next)) {
			try(before, after[width:], next, here)
		}
		for _, r := range t.alphabet {
			if length >= shortestChanged && (unicode.IsLetter(here) || unicode.IsLetter(r)) {
				try(before, after, r)
			}
		}
	}
	return found
}
