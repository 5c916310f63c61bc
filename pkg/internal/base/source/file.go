// Package source holds files, places in them, and the one way to read them.
package source

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// BOM is the UTF-8 byte order mark.
const BOM = "\ufeff"

// File is the unchanged content of a file.
type File struct {
	// Path is absolute, except for text that is in no file, such as a flag's value.
	Path string
	Text string

	index      sync.Once
	lineStarts []int
	parsed     memo.Map[any, any]
}

// Parsed returns what parse makes of the file, and calls it once for each key, which has a type of the caller's own.
// The result lives as long as the file, perhaps through many checks: see Cache. So it must hang on nothing but
// the file and the key, and nobody may change it.
func Parsed[K comparable, T any](f *File, key K, parse func(*File) T) T {
	return f.parsed.Get(key, func() any { return parse(f) }).(T)
}

// NewFile returns a file that holds text.
func NewFile(path, text string) *File { return &File{Path: path, Text: text} }

// Span returns the bytes from start up to end.
func (f *File) Span(start, end int) Span { return Span{File: f, Start: start, End: end} }

// Position is a line and a column, both from 1. Columns count characters, and a BOM is none.
type Position struct{ Line, Column int }

// Position returns the place of a byte offset.
func (f *File) Position(offset int) Position {
	offset = min(max(offset, 0), len(f.Text))
	starts := f.lines()
	line, _ := slices.BinarySearch(starts, offset+1)
	before := f.Text[starts[line-1]:offset]
	if line == 1 {
		before = strings.TrimPrefix(before, BOM)
	}
	return Position{Line: line, Column: utf8.RuneCountInString(before) + 1}
}

// LineCount returns the number of lines. The text after the last line break is one, even if empty.
func (f *File) LineCount() int { return len(f.lines()) }

// Line returns line n, from 1, without its line break.
func (f *File) Line(n int) Span {
	starts := f.lines()
	start, end := starts[n-1], len(f.Text)
	if n < len(starts) {
		end = starts[n]
	}
	return f.Span(start, start+len(strings.TrimRight(f.Text[start:end], "\r\n")))
}

func (f *File) lines() []int {
	f.index.Do(func() {
		f.lineStarts = append(make([]int, 0, strings.Count(f.Text, "\n")+1), 0)
		for i := range len(f.Text) {
			if c := f.Text[i]; c == '\n' || c == '\r' && !strings.HasPrefix(f.Text[i+1:], "\n") {
				f.lineStarts = append(f.lineStarts, i+1)
			}
		}
	})
	return f.lineStarts
}

// Span is a stretch of a file in bytes, or a file's name. The zero Span is nowhere.
type Span struct {
	File *File
	// End is the offset just past the last byte. Both are -1 for a name.
	Start, End int
}

// ExtraVarsName is the name, in the working directory, of the file that stands for a value of -e.
const ExtraVarsName = "--extra-vars"

// NameOf returns the span that stands for the name of a file or folder. Its line is 0.
func NameOf(path string) Span { return Span{File: &File{Path: path}, Start: -1, End: -1} }

// IsName tells whether s is a file's name rather than a part of its content.
func (s Span) IsName() bool { return s.Start < 0 }

// Path returns the path of the file, or "" for the zero Span.
func (s Span) Path() string {
	if s.File == nil {
		return ""
	}
	return s.File.Path
}

// Text returns the bytes of s.
func (s Span) Text() string {
	if s.File == nil || s.IsName() {
		return ""
	}
	return s.File.Text[s.Start:s.End]
}

// From returns where s starts: line and column 0 for a name.
func (s Span) From() Position { return s.position(s.Start) }

// To returns the place just past the end of s.
func (s Span) To() Position { return s.position(s.End) }

func (s Span) position(offset int) Position {
	if s.File == nil || s.IsName() {
		return Position{}
	}
	return s.File.Position(offset)
}

// Place returns path:line as people should see it from dir, or the path alone for a name.
func (s Span) Place(dir string) string {
	if line := s.From().Line; line > 0 {
		return Rel(dir, s.Path()) + ":" + strconv.Itoa(line)
	}
	return Rel(dir, s.Path())
}

// Label returns path:line:column as seen from dir, or the path alone for a name.
func (s Span) Label(dir string) string {
	path, from := Rel(dir, s.Path()), s.From()
	if from.Line == 0 {
		return path
	}
	return fmt.Sprintf("%s:%d:%d", path, from.Line, from.Column)
}

// Compare orders spans by path, then by place.
func (s Span) Compare(other Span) int {
	return cmp.Or(cmp.Compare(s.Path(), other.Path()), cmp.Compare(s.Start, other.Start), cmp.Compare(s.End, other.End))
}
