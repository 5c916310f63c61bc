package cmdline

import (
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/release"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// Unknown is the placeholder in a Word for text that is not known, such as the value of $1.
// It is a private-use character, which the shell parser treats as a letter.
const Unknown = "\ue000"

// Word is text as a program gets it, with the place that each part of it came from.
// The zero Word is empty and has no place.
type Word struct {
	// Text holds Unknown for each part that is not literal.
	Text  string
	parts []part
}

// origin is text that can say where its bytes lie in a file.
type origin interface {
	SpanOf(start, end int) source.Span
}

// part is a piece of a Word that ends at offset end. It comes from the bytes [from, to) of an origin.
type part struct {
	end      int
	origin   origin
	from, to int
	// computed is set when the text is not a copy of those bytes.
	computed bool
	// isDefault is set when the text is a value that something else may override.
	isDefault bool
}

type wholeFile struct{ *source.File }

func (f wholeFile) SpanOf(start, end int) source.Span { return f.Span(start, end) }

// WordAt returns the text of a span as a word.
func WordAt(s source.Span) Word {
	return Word{s.Text(), []part{{end: s.End - s.Start, origin: wholeFile{s.File}, from: s.Start, to: s.End}}}
}

// WordOf returns the text of a YAML scalar as a word.
func WordOf(n *yamlsrc.Node) Word {
	if n.IsNull() {
		return Word{}
	}
	return Word{n.Text, []part{{end: len(n.Text), origin: n, to: len(n.Text)}}}
}

// Path returns the file that the word names for a command that starts in dir, if that is known.
func (w Word) Path(dir string) (path string, ok bool) {
	if w.Text == "" || !w.IsLiteral() || w.Text[0] == '~' || strings.ContainsAny(w.Text, "*?") {
		return "", false
	}
	return source.Abs(dir, filepath.FromSlash(strings.Map(unmask, w.Text))), true
}

// Texts returns the text of each word.
func Texts(words []Word) []string { return lists.Map(words, func(w Word) string { return w.Text }) }

// IsLiteral reports whether all of the word is known.
func (w Word) IsLiteral() bool { return !strings.Contains(w.Text, Unknown) }

// IsDefault reports whether part of the word is a value that something else may override, as with `?=` in a Makefile.
func (w Word) IsDefault() bool {
	return slices.ContainsFunc(w.parts, func(p part) bool { return p.isDefault })
}

// Span returns where the word is written, which for the value of a variable is its assignment.
// For a word that is made of several places it returns the first, so check that
// the span's text is what you expect before you edit it.
func (w Word) Span() source.Span {
	var span source.Span
	for i, p := range w.parts {
		next := p.origin.SpanOf(p.from, p.to)
		switch {
		case i == 0:
			span = next
		case next.File == span.File && next.Start >= span.End &&
			strings.Trim(span.File.Text[span.End:next.Start], `'"\`) == "":
			span.End = next.End
		default:
			return span
		}
	}
	return span
}

// SpanOf returns where Text[start:end] is written.
func (w Word) SpanOf(start, end int) source.Span { return w.Slice(start, end).Span() }

// Slice returns Text[start:end] as a word.
func (w Word) Slice(start, end int) Word {
	out := Word{Text: w.Text[start:end]}
	for i := sort.Search(len(w.parts), func(i int) bool { return w.parts[i].end > start }); i < len(w.parts); i++ {
		p, begin := w.parts[i], 0
		if i > 0 {
			begin = w.parts[i-1].end
		}
		if begin >= end {
			break
		}
		if !p.computed {
			p.from, p.to = p.from+max(start-begin, 0), p.to-max(p.end-end, 0)
		}
		p.end = min(p.end, end) - start
		out.parts = append(out.parts, p)
	}
	return out
}

func (w Word) from(start int) Word { return w.Slice(start, len(w.Text)) }

func (w Word) trim() Word {
	end := len(strings.TrimRight(w.Text, blanks))
	return w.Slice(end-len(strings.TrimLeft(w.Text[:end], blanks)), end)
}

// trimLeft removes white space and the given characters from the start of w.
func (w Word) trimLeft(marks string) Word {
	return w.from(len(w.Text) - len(strings.TrimLeft(w.Text, marks+blanks)))
}

const blanks = " \t\r\n"

// cut is strings.Cut.
func (w Word) cut(separator string) (before, after Word, found bool) {
	i := strings.Index(w.Text, separator)
	if i < 0 {
		return w, Word{}, false
	}
	return w.Slice(0, i), w.from(i + len(separator)), true
}

// Split is strings.Split.
func (w Word) Split(separator string) []Word {
	var words []Word
	start := 0
	for text := range strings.SplitSeq(w.Text, separator) {
		words = append(words, w.Slice(start, start+len(text)))
		start += len(text) + len(separator)
	}
	return words
}

// StandFor returns a word with the given text, and the place of w.
func (w Word) StandFor(text string) Word {
	if len(w.parts) == 0 {
		return Word{text, []part{{end: len(text), origin: Word{}, computed: true}}}
	}
	return Word{text, []part{{end: len(text), origin: w, to: len(w.Text), computed: true}}}
}

// masked is the first of the private-use characters that replace ASCII characters in a path.
const masked = 0xf000

// standForPath is StandFor for a path of this machine. It masks what a shell would act on, such as a space,
// since where a repository is checked out must not change what its commands mean. Path undoes that.
func (w Word) standForPath(path string) Word {
	return w.StandFor(strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/.:_-", r) {
			return masked + r
		}
		return r
	}, filepath.ToSlash(path)))
}

func unmask(r rune) rune {
	if masked <= r && r < masked+utf8.RuneSelf {
		return r - masked
	}
	return r
}

func (w Word) unknown() Word { return w.StandFor(Unknown) }

// defaultIf returns w, marked as a default if isDefault is true.
func (w Word) defaultIf(isDefault bool) Word {
	if isDefault {
		w.parts = slices.Clone(w.parts)
		for i := range w.parts {
			w.parts[i].isDefault = true
		}
	}
	return w
}

// certain returns w with Unknown in place of each default.
func (w Word) certain() Word {
	if !w.IsDefault() {
		return w
	}
	var b builder
	start := 0
	for _, p := range w.parts {
		piece := w.Slice(start, p.end)
		if start = p.end; p.isDefault {
			piece = piece.unknown()
		}
		b.add(piece)
	}
	return b.word()
}

// replace is like ReplaceAllStringFunc in package regexp.
func (w Word) replace(form *regexp.Regexp, with func(match Word) Word) Word {
	var b builder
	done := 0
	for _, at := range form.FindAllStringIndex(w.Text, -1) {
		b.add(w.Slice(done, at[0]), with(w.Slice(at[0], at[1])))
		done = at[1]
	}
	b.add(w.from(done))
	return b.word()
}

// builder joins words.
type builder struct {
	text  strings.Builder
	parts []part
}

func (b *builder) add(words ...Word) {
	for _, w := range words {
		for _, p := range w.parts {
			if p.end += b.text.Len(); w.Text != "" {
				b.parts = append(b.parts, p)
			}
		}
		b.text.WriteString(w.Text)
	}
}

func (b *builder) word() Word { return Word{b.text.String(), b.parts} }

func join(words ...Word) Word {
	var b builder
	b.add(words...)
	return b.word()
}

// Term is one term of a host pattern.
type Term struct {
	pattern.Term
	// Word is the term's name, without its operator and subscript.
	Word Word
}

// Terms splits the word as a host pattern. A term may be literal though the whole word is not.
func (w Word) Terms(r release.Release) []Term {
	var terms []Term
	for _, term := range pattern.ParseAs(r, w.Text) {
		terms = append(terms, Term{term, w.Slice(term.NameStart, term.NameStart+len(term.Name))})
	}
	return terms
}
