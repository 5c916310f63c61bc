// Package similar finds look-alike names, to suggest what a misspelt name was meant to be.
package similar

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// Likeness is how closely two names resemble each other. A greater value is closer.
type Likeness uint8

const (
	None Likeness = iota
	// OneEdit is one character added, removed or changed, or two adjacent characters swapped.
	OneEdit
	// Reordered is the same words in another order.
	Reordered
	Plural
	// Renamed is a known rename in either direction, ignoring case and separators.
	Renamed
	// Twin differs only in case or separators.
	Twin
)

// Rename is a name that a project has replaced by another.
type Rename struct{ Old, New string }

// Match is a look-alike.
type Match struct {
	Name     string
	Likeness Likeness
}

// IsCertain reports whether the two names surely mean the same thing.
func (m Match) IsCertain() bool { return m.Likeness >= Renamed }

// Index finds look-alikes among a set of names. It is safe for concurrent use.
type Index struct {
	renamed map[string][]string
	// twins maps each folded form to the names that have it.
	twins func() map[string][]string
	edits func() *editTable
	// byWords maps a sorted list of words to the folded names that consist of them.
	byWords func() map[string][]string
	found   memo.Map[string, []Match]
}

// NewIndex returns an index of names, which must not change afterwards. Its tables are built on first use.
func NewIndex(names []string, renames []Rename) *Index {
	x := &Index{renamed: map[string][]string{}}
	for _, r := range renames {
		before, after := fold(r.Old), fold(r.New)
		x.renamed[before] = append(x.renamed[before], after)
		x.renamed[after] = append(x.renamed[after], before)
	}
	x.twins = sync.OnceValue(func() map[string][]string {
		twins := make(map[string][]string, len(names))
		for _, name := range names {
			folded := fold(name)
			twins[folded] = append(twins[folded], name)
		}
		return twins
	})
	x.edits = sync.OnceValue(func() *editTable { return newEditTable(x.twins()) })
	x.byWords = sync.OnceValue(func() map[string][]string {
		byWords := map[string][]string{}
		for _, name := range names {
			if key := sortedWords(name); key != "" {
				byWords[key] = append(byWords[key], fold(name))
			}
		}
		return byWords
	})
	return x
}

// Find returns the look-alikes of name, strongest first and then by name. It never returns name itself.
// Callers must not change the result.
func (x *Index) Find(name string) []Match {
	return x.found.Get(name, func() []Match { return x.find(name) })
}

func (x *Index) find(name string) []Match {
	folded := fold(name)
	if folded == "" {
		return nil
	}
	var matches []Match
	seen := map[string]bool{name: true}
	add := func(likeness Likeness, forms ...string) {
		for _, form := range forms {
			for _, other := range x.twins()[form] {
				if !seen[other] {
					seen[other] = true
					matches = append(matches, Match{other, likeness})
				}
			}
		}
	}
	add(Twin, folded)
	add(Renamed, x.renamed[folded]...)
	add(Plural, pluralsAndSingulars(folded)...)
	if key := sortedWords(name); key != "" {
		add(Reordered, x.byWords()[key]...)
	}
	add(OneEdit, x.edits().near(folded)...)
	matches = slices.DeleteFunc(matches, func(m Match) bool {
		return m.Likeness == OneEdit && (withoutSeriesLetters(m.Name) == withoutSeriesLetters(name) ||
			isMemberOf(folded, fold(m.Name)) || isMemberOf(fold(m.Name), folded))
	})
	slices.SortFunc(matches, func(a, b Match) int {
		return cmp.Or(cmp.Compare(b.Likeness, a.Likeness), cmp.Compare(a.Name, b.Name))
	})
	return matches
}

// HasCertain reports whether Find would return a match that IsCertain. It is much cheaper.
func (x *Index) HasCertain(name string) bool {
	folded := fold(name)
	isOther := func(other string) bool { return other != name }
	hasOther := func(form string) bool { return slices.ContainsFunc(x.twins()[form], isOther) }
	return folded != "" && (hasOther(folded) || slices.ContainsFunc(x.renamed[folded], hasOther))
}

// Words returns the words of a name, in lower case.
func Words(name string) []string { return strings.FieldsFunc(strings.ToLower(name), isSeparator) }

// sortedWords returns the words of a name in sorted order. It returns "" if there is only one word, or if a word is a
// number, because order then matters: rack_1_2 is not rack_2_1.
func sortedWords(name string) string {
	words := Words(name)
	if len(words) < 2 || slices.ContainsFunc(words, func(word string) bool { return isDigit(rune(word[0])) }) {
		return ""
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

// isMemberOf reports whether a name numbers one of the things that a plural names, as server1 does of servers.
func isMemberOf(name, plural string) bool {
	stem := strings.TrimRight(name, digits)
	return stem != name && stem+"s" == plural
}

// withoutSeriesLetters folds a name and removes the letters that only number a series, as in zone_a, db_b2 and east_1c.
func withoutSeriesLetters(name string) string {
	words := Words(name)
	for i, word := range words {
		if last := len(word) - 1; last == 0 || isDigit(rune(word[1])) && strings.Trim(word[1:], digits) == "" {
			words[i] = strings.TrimLeftFunc(word, unicode.IsLetter)
		} else if isDigit(rune(word[last-1])) {
			words[i] = strings.TrimRight(word, "abcdef")
		}
	}
	return fold(strings.Join(words, "_"))
}

// fold converts a name to lower case and removes its separators. A separator between digits becomes `_`, because
// rack1_12 is not rack11_2.
func fold(name string) string {
	var folded strings.Builder
	folded.Grow(len(name))
	afterDigit, separated := false, false
	for _, r := range name {
		if isSeparator(r) {
			separated = true
			continue
		}
		if separated && afterDigit && isDigit(r) {
			folded.WriteByte('_')
		}
		folded.WriteRune(unicode.ToLower(r))
		afterDigit, separated = isDigit(r), false
	}
	return folded.String()
}

const digits = "0123456789"

func isSeparator(r rune) bool { return r == '-' || r == '_' || r == '.' || unicode.IsSpace(r) }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// pluralsAndSingulars returns the plural and singular forms that a folded name may have.
func pluralsAndSingulars(name string) []string {
	const minSingular = 2
	var forms []string
	for _, ending := range [...]struct{ one, many string }{
		{"", "s"}, {"y", "ies"}, {"s", "ses"}, {"x", "xes"}, {"ch", "ches"}, {"sh", "shes"},
	} {
		if stem, ok := strings.CutSuffix(name, ending.one); ok && len(name) >= minSingular {
			forms = append(forms, stem+ending.many)
		}
		if stem, ok := strings.CutSuffix(name, ending.many); ok && len(stem+ending.one) >= minSingular {
			forms = append(forms, stem+ending.one)
		}
	}
	return forms
}
