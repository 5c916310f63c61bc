package similar

import (
	"unicode"
	"unicode/utf8"
)

const (
	// An edit counts only if the longer of the two names has at least this many characters.
	minLengthToSwap        = 3
	minLengthToAddOrRemove = 4
	minLengthToChange      = 5
	// maxNameLength keeps the search cheap on text that is too long to be a name.
	maxNameLength = 256
)

// editTable finds the folded names that are one edit away from a given name.
type editTable struct {
	names map[string][]string
	// alphabet holds the characters that an edit may insert.
	alphabet []rune
	ends     map[end]bool
}

// end is the start or the end of a name, with the name's length in characters.
type end struct {
	text   string
	length int
}

// endsOf returns the two ends of a name, taken to have that length. An edit changes at most two adjacent characters, so
// it leaves one of them as it is.
func endsOf(name string, length int) (first, last end) {
	n := max(length-1, 0) / 2
	return end{name[:n], length}, end{name[len(name)-n:], length}
}

// mayBeNear is a quick test that rules out most names.
func (t *editTable) mayBeNear(name string, length int) bool {
	for n := length - 1; n <= length+1; n++ {
		if first, last := endsOf(name, n); t.ends[first] || t.ends[last] {
			return true
		}
	}
	return false
}

func newEditTable(names map[string][]string) *editTable {
	t := &editTable{names: names, ends: map[end]bool{}}
	seen := map[rune]bool{}
	for name := range names {
		first, last := endsOf(name, utf8.RuneCountInString(name))
		t.ends[first], t.ends[last] = true, true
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

// near returns the names one edit away. It looks up every possible edit, so its cost does not depend on the number of
// names. An edit that involves only digits gives a different name, not a typo.
func (t *editTable) near(name string) []string {
	length := utf8.RuneCountInString(name)
	if length > maxNameLength || !t.mayBeNear(name, length) {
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
			if length+1 >= minLengthToAddOrRemove && unicode.IsLetter(r) {
				try(name[:at], name[at:], r)
			}
		}
	}
	add(len(name))
	for at, here := range name {
		add(at)
		before, after := name[:at], name[at+utf8.RuneLen(here):]
		if length >= minLengthToAddOrRemove && unicode.IsLetter(here) {
			try(before, after)
		}
		if next, width := utf8.DecodeRuneInString(after); length >= minLengthToSwap && width > 0 &&
			(unicode.IsLetter(here) || unicode.IsLetter(next)) {
			try(before, after[width:], next, here)
		}
		for _, r := range t.alphabet {
			if length >= minLengthToChange && (unicode.IsLetter(here) || unicode.IsLetter(r)) {
				try(before, after, r)
			}
		}
	}
	return found
}
