package reads

import (
	"iter"
	"strings"
)

var isWordByte = func() (table [256]bool) {
	for c := range table {
		table[c] = 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c >= 0x80
	}
	return table
}()

// words yields the start and the end of each run of letters, digits and underscores.
func words(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for i := 0; i < len(text); i++ {
			start := i
			for i < len(text) && isWordByte[text[i]] {
				i++
			}
			if i > start && !yield(start, i) {
				return
			}
		}
	}
}

func eachWord(text string, visit func(string)) {
	for start, end := range words(text) {
		visit(text[start:end])
	}
}

// isWord reports whether Jinja could read name as a variable.
func isWord(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool { return r < 0x80 && !isWordByte[r] })
}

// wordSet is the words that a search has not found yet.
type wordSet struct {
	has map[string]bool
	// shapes has a bit for each length of the words that start with a byte. It rules out most words without hashing.
	shapes   [256]uint64
	shortest int
}

func newWordSet(names []string) *wordSet {
	s := &wordSet{has: make(map[string]bool, len(names))}
	for i, name := range names {
		s.has[name] = true
		s.shapes[name[0]] |= 1 << (len(name) % 64)
		if i == 0 || len(name) < s.shortest {
			s.shortest = len(name)
		}
	}
	return s
}

func (s *wordSet) remove(word string) { delete(s.has, word) }

// occursIn reports whether text has one of the words.
func (s *wordSet) occursIn(text string) bool { return s.find(text, false) }

// isKey reports whether a word is the key that starts a line of YAML.
func isKey(text string, start, end int) bool {
	for start > 0 && text[start-1] == ' ' {
		start--
	}
	return (start == 0 || text[start-1] == '\n') && end+1 < len(text) && text[end] == ':' && text[end+1] <= ' '
}

// find is occursIn. With skipsKeys, a large file of variables need not be parsed just because it sets a word.
// It looks at one byte in each stretch of the shortest word's length, since no word fits between two such bytes.
func (s *wordSet) find(text string, skipsKeys bool) bool {
	if len(s.has) == 0 {
		return false
	}
	for i := s.shortest - 1; i < len(text); i += s.shortest {
		if !isWordByte[text[i]] {
			continue
		}
		start := i
		for start > 0 && isWordByte[text[start-1]] {
			start--
		}
		for i < len(text) && isWordByte[text[i]] {
			i++
		}
		if s.shapes[text[start]]&(1<<((i-start)%64)) != 0 &&
			(!skipsKeys || !isKey(text, start, i)) && s.has[text[start:i]] {
			return true
		}
	}
	return false
}
