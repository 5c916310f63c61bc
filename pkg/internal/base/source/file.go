// Package source provides files, positions in them, and the Tree through which all files are read.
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
	// Path is absolute, except for text that does not come from a file, such as a flag's value.
	Path string
	Text string

	original   *File
	index      sync.Once
	lineStarts []int
	parsed     memo.Map[any, any]
}

// Parsed returns the result of parse, which it calls once for each key. Callers use a key type of their own. The result
// lives as long as the file, which may be many checks (see Cache). It must depend only on the file and the key, and
// must not be modified.
func Parsed[K comparable, T any](f *File, key K, parse func(*File) T) T {
	return f.parsed.Get(key, func() any { return parse(f) }).(T)
}

// NewFile returns a file that holds text.
func NewFile(path, text string) *File { return &File{Path: path, Text: text} }

// Original returns a file with the same text that was read earlier from another path, or nil.
func (f *File) Original() *File { return f.original }

// Span returns the span of the bytes in [start, end).
func (f *File) Span(start, end int) Span { return Span{File: f, Start: start, End: end} }

// Position is a line and a column, both starting at 1. Columns count characters, and a BOM does not count.
type Position struct{ Line, Column int }

// Position returns the line and column of a byte offset.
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

// LineCount returns the number of lines. The text after the last line break counts as a line, even if it is empty.
func (f *File) LineCount() int { return len(f.lines()) }

// Line returns line n, starting at 1, without its line break.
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

// Span is a range of bytes in a file, or the file's name. The zero Span has no location.
type Span struct {
	File *File
	// End is the offset just past the last byte. Both are -1 for a name.
	Start, End int
}

// ExtraVarsName is the file name, in the working directory, under which a value of -e is reported.
const ExtraVarsName = "--extra-vars"

// NameOf returns the span that refers to the name of a file or folder. Its line is 0.
func NameOf(path string) Span { return Span{File: &File{Path: path}, Start: -1, End: -1} }

// IsName reports whether s is a file's name rather than a part of its content.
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

// From returns the position at which s starts. For a name, the line and column are 0.
func (s Span) From() Position { return s.position(s.Start) }

// To returns the position just past the end of s.
func (s Span) To() Position { return s.position(s.End) }

func (s Span) position(offset int) Position {
	if s.File == nil || s.IsName() {
		return Position{}
	}
	return s.File.Position(offset)
}

// Place returns path:line with the path relative to dir, or only the path for a name.
func (s Span) Place(dir string) string {
	if line := s.From().Line; line > 0 {
		return Rel(dir, s.Path()) + ":" + strconv.Itoa(line)
	}
	return Rel(dir, s.Path())
}

// Label returns path:line:column with the path relative to dir, or only the path for a name.
func (s Span) Label(dir string) string {
	path, from := Rel(dir, s.Path()), s.From()
	if from.Line == 0 {
		return path
	}
	return fmt.Sprintf("%s:%d:%d", path, from.Line, from.Column)
}

// Compare orders spans by path, then by offsets.
func (s Span) Compare(other Span) int {
	return cmp.Or(cmp.Compare(s.Path(), other.Path()), cmp.Compare(s.Start, other.Start), cmp.Compare(s.End, other.End))
}
