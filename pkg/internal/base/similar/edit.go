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

// end is the first or last two bytes of a name, with the name's length in characters.
type end struct {
	text   string
	length int
}

// mayBeNear is a quick test that rules out most names. One edit to a name of five or more characters leaves its first
// two or its last two unchanged.
func (t *editTable) mayBeNear(name string, length int) bool {
	const minLength = 5
	if length < minLength {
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
