package cmdline

import (
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Unknown stands in a Word for text that cannot be told, such as the value of $1.
// It is a character for private use, which the shell's parser takes for a letter.
const Unknown = "\ue000"

// Word is text as a program gets it, with the place that each part of it came from.
// The zero Word is empty and nowhere.
type Word struct {
	// Text holds Unknown for each part that is not literal.
	Text  string
	parts []part
}

// origin is text that can say where its bytes lie in a file.
type origin interface {
	SpanOf(start, end int) source.Span
}

// part is a stretch of a Word that ends at offset end, and comes from the bytes from..to of an origin.
type part struct {
	end      int
	origin   origin
	from, to int
	// computed is set when the text is not a copy of those bytes.
	computed bool
	// isDefault is set when the text holds only until someone overrides it.
	isDefault bool
}

type wholeFile struct{ *source.File }

func (f wholeFile) SpanOf(start, end int) source.Span { return f.Span(start, end) }

// WordAt returns the text of a span as a word.
func WordAt(s source.Span) Word {
	return Word{s.Text(), []part{{end: s.End - s.Start, origin: wholeFile{s.File}, from: s.Start, to: s.End}}}
}

func wordFrom(o origin, text string) Word {
	return Word{text, []part{{end: len(text), origin: o, to: len(text)}}}
}

// Texts returns the text of each word.
func Texts(words []Word) []string { return lists.Map(words, func(w Word) string { return w.Text }) }

// IsLiteral tells whether all of the word is known.
func (w Word) IsLiteral() bool { return !strings.Contains(w.Text, Unknown) }

// IsDefault tells whether some of the word is a default that its user may override, as with `?=` or ${X:-text}.
func (w Word) IsDefault() bool {
	return slices.ContainsFunc(w.parts, func(p part) bool { return p.isDefault })
}

// Span returns where the word is written, which for the value of a variable is its assignment.
// Of a word that was put together from several places, it is the first of them.
// So check that the span's text is what you expect before you edit it.
func (w Word) Span() source.Span {
	var span source.Span
	for i, p := range w.parts {
		next := p.origin.SpanOf(p.from, p.to)
		switch {
		case i == 0:
			span = next
		case next.File == span.File && next.Start >= span.End && strings.Trim(span.File.Text[span.End:next.Start], `'"\`) == "":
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

// StandFor returns text that the whole of w is worked out to mean.
func (w Word) StandFor(text string) Word {
	if len(w.parts) == 0 {
		return Word{text, []part{{end: len(text), origin: Word{}, computed: true}}}
	}
	return Word{text, []part{{end: len(text), origin: w, to: len(w.Text), computed: true}}}
}

// masked is where the characters for private use start that stand for ASCII in a path.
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

func (w Word) asDefault() Word {
	w.parts = slices.Clone(w.parts)
	for i := range w.parts {
		w.parts[i].isDefault = true
	}
	return w
}

// builder joins words.
type builder struct {
	text  strings.Builder
	parts []part
}

func (b *builder) add(w Word) {
	if w.Text == "" {
		return
	}
	for _, p := range w.parts {
		p.end += b.text.Len()
		b.parts = append(b.parts, p)
	}
	b.text.WriteString(w.Text)
}

func (b *builder) word() Word { return Word{b.text.String(), b.parts} }

func join(words ...Word) Word {
	var b builder
	for _, w := range words {
		b.add(w)
	}
	return b.word()
}

// Term is one term of a host pattern.
type Term struct {
	pattern.Term
	// Word is the term's name, without its operator and subscript.
	Word Word
}

// Terms splits the word as a host pattern. A term may be literal though the whole word is not.
func (w Word) Terms() []Term {
	var terms []Term
	for _, term := range pattern.Parse(w.Text) {
		terms = append(terms, Term{term, w.Slice(term.NameStart, term.NameStart+len(term.Name))})
	}
	return terms
}
