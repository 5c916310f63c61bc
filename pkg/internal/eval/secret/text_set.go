package secret

import (
	"iter"
	"maps"
	"slices"
	"unicode"
)

// shortestCopy is the length below which a text may equal a secret by chance.
const shortestCopy = 6

// textSet finds its texts inside others, at a cost that does not grow with their number. A text shorter than
// shortestCopy is found only as a word: not where more letters, or more digits, follow or precede it.
type textSet struct {
	texts map[string]bool
	// lengths maps the first shortestCopy bytes of the texts to their lengths. It has the short texts under "".
	lengths map[string][]int
}

func newTextSet() textSet { return textSet{map[string]bool{}, map[string][]int{}} }

func (s textSet) add(text string) {
	start := ""
	if len(text) >= shortestCopy {
		start = text[:shortestCopy]
	}
	if s.texts[text] = true; !slices.Contains(s.lengths[start], len(text)) {
		s.lengths[start] = append(s.lengths[start], len(text))
	}
}

// missingFrom returns the set's texts that are not found in text.
func (s textSet) missingFrom(text string) []string {
	missing := maps.Clone(s.texts)
	for i := 0; len(missing) > 0 && i < len(text); i++ {
		for length := range s.lengthsAt(text, i) {
			delete(missing, text[i:i+length])
		}
	}
	return slices.Collect(maps.Keys(missing))
}

// foundIn reports whether one of the set's texts is found in text.
func (s textSet) foundIn(text string) bool {
	for i := 0; len(s.texts) > 0 && i < len(text); i++ {
		if s.longestAt(text, i) > 0 {
			return true
		}
	}
	return false
}

// isInside is like foundIn, but finds a short text inside a word too.
func (s textSet) isInside(text string) bool {
	for _, length := range s.lengths[""] {
		for end := length; end <= len(text); end++ {
			if s.texts[text[end-length:end]] {
				return true
			}
		}
	}
	return s.foundIn(text)
}

// longestAt returns the length of the longest of the set's texts that is found at an offset, or 0.
func (s textSet) longestAt(text string, at int) (longest int) {
	for length := range s.lengthsAt(text, at) {
		longest = max(longest, length)
	}
	return longest
}

// lengthsAt yields the length of each of the set's texts that is found at an offset.
func (s textSet) lengthsAt(text string, at int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, start := range [...]string{"", text[at:min(at+shortestCopy, len(text))]} {
			for _, length := range s.lengths[start] {
				end := at + length
				isFound := end <= len(text) && s.texts[text[at:end]] &&
					(start != "" || !isInWord(text, at) && !isInWord(text, end))
				if isFound && !yield(length) {
					return
				}
			}
		}
	}
}

// isInWord reports whether an offset lies between two letters or two digits.
func isInWord(text string, at int) bool {
	if at == 0 || at == len(text) {
		return false
	}
	a, b := rune(text[at-1]), rune(text[at])
	return unicode.IsLetter(a) && unicode.IsLetter(b) || unicode.IsDigit(a) && unicode.IsDigit(b)
}
