package names

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/invcheck/invcheck/pkg/internal/memo"
	"github.com/invcheck/invcheck/pkg/internal/project"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// Word is a name that stands as a whole word where it is not known to be a group or a host.
type Word struct {
	Span source.Span
	In   FileKind
	// InProse is set in a comment, and inside a task's name or message, where the name has no effect on a run.
	InProse bool
	// Problem is set in a file of code that is not understood, and says why, as in "does not parse".
	Problem string
}

// wordFinder finds any number of names in one pass.
type wordFinder struct {
	names []string
	// byStem has the names by their first run of a name's characters.
	byStem map[string][]string
}

func newWordFinder(names []string) wordFinder {
	w := wordFinder{names, map[string][]string{}}
	for _, name := range names {
		start, end := nextRun(name, 0)
		w.byStem[name[start:end]] = append(w.byStem[name[start:end]], name)
	}
	return w
}

// fewNames is how many names are quicker to look for one by one than to read a file word by word.
const fewNames = 16

func (w wordFinder) in(span source.Span) (words []source.Span) {
	if len(w.names) <= fewNames && !slices.ContainsFunc(w.names, func(name string) bool { return strings.Contains(span.Text(), name) }) {
		return nil
	}
	text := span.File.Text[:span.End]
	for start, end := nextRun(text, span.Start); start < len(text); start, end = nextRun(text, end) {
		from, to := withoutOperators(text, start, end)
		for _, name := range w.byStem[text[from:to]] {
			lead, _ := nextRun(name, 0)
			if at := from - lead; at >= span.Start && strings.HasPrefix(text[at:], name) && endsWord(text[at+len(name):]) {
				words = append(words, span.File.Span(at, at+len(name)))
			}
		}
	}
	return words
}

func isNameRune(c rune) bool {
	return c == '_' || c == '-' || unicode.IsLetter(c) || unicode.IsDigit(c)
}

// nextRun returns the next run of a name's characters. With none left, both ends are the end of the text.
func nextRun(text string, from int) (start, end int) {
	start = len(text) - len(strings.TrimLeftFunc(text[from:], func(c rune) bool { return !isNameRune(c) }))
	return start, len(text) - len(strings.TrimLeftFunc(text[start:], isNameRune))
}

// withoutOperators takes the hyphens of a shell's ${NAME:-word} and of Jinja's -%} and -}} off a run.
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
	return strings.HasPrefix(rest, "-%}") || strings.HasPrefix(rest, "-}}") || !isNameRune(next)
}

// keepOtherWords records the words that are no place.
func (f *finder) keepOtherWords(texts []*searched) {
	type end struct {
		path   string
		offset int
	}
	claimed := map[end]bool{}
	for _, places := range f.places {
		for _, place := range places {
			if place.Kind.Spells() && !place.Span.IsName() {
				claimed[end{f.w.Tree.Real(place.Span.Path()), place.Span.End}] = true
			}
		}
	}
	for _, text := range texts {
		real := f.w.Tree.Real(text.Path)
		for _, at := range text.words {
			if !claimed[end{real, at.End}] && !f.isInDottedName(at) {
				f.words[at.Text()] = append(f.words[at.Text()], Word{Span: at, In: text.kind, InProse: isInProse(at), Problem: text.problem})
			}
		}
	}
}

// maxReach is how far from a word its surroundings are read, so that one endless line costs no more than many short ones.
const maxReach = 400

// isInDottedName tells whether a word is one label of a host or of another group, as in web.example.com.
func (f *finder) isInDottedName(at source.Span) bool {
	inName := func(c rune) bool { return c == '.' || isNameRune(c) }
	before, after := at.File.Text[max(at.Start-maxReach, 0):at.Start], at.File.Text[at.End:min(at.End+maxReach, len(at.File.Text))]
	name := before[len(strings.TrimRightFunc(before, inName)):] + at.Text() + after[:len(after)-len(strings.TrimLeftFunc(after, inName))]
	return name != at.Text() && slices.ContainsFunc(f.Inventories, func(inv *project.Inventory) bool { return inv.Has(name) })
}

var proseBefore = memo.Regexp(`^\s*[#;]|\s#\s|^[\s-]*(name|msg):.*\w $`)

func isInProse(at source.Span) bool { return proseBefore().MatchString(lineBefore(at)) }

func lineBefore(at source.Span) string {
	before := at.File.Text[max(at.Start-maxReach, 0):at.Start]
	return strings.TrimPrefix(before[strings.LastIndexByte(before, '\n')+1:], source.BOM)
}
