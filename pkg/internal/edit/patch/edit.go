package patch

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

type edit struct {
	start, end int
	text       string
}

func compareEdits(a, b edit) int {
	return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end), cmp.Compare(a.text, b.text))
}

// overlaps is also true of two insertions at one place, since either could come first.
func (e edit) overlaps(other edit) bool {
	return e.start < other.end && other.start < e.end || e.start == other.start && e.end == other.end
}

// editedFile is a text and its edits, which are sorted and never overlap.
type editedFile struct {
	text  string
	edits []edit
}

// admits reports whether e is one of the edits, or clear of them all. A nil file has none.
func (f *editedFile) admits(e edit) bool {
	if f == nil {
		return true
	}
	i, found := slices.BinarySearchFunc(f.edits, e, compareEdits)
	return found || !slices.ContainsFunc(f.edits[max(i-1, 0):min(i+1, len(f.edits))], e.overlaps)
}

func (f *editedFile) insert(edits []edit) {
	for _, e := range edits {
		if i, found := slices.BinarySearchFunc(f.edits, e, compareEdits); !found {
			f.edits = slices.Insert(f.edits, i, e)
		}
	}
}

func (f *editedFile) result() string {
	var out strings.Builder
	done := 0
	for _, e := range f.edits {
		out.WriteString(f.text[done:e.start])
		out.WriteString(e.text)
		done = e.end
	}
	out.WriteString(f.text[done:])
	return out.String()
}

// checkEdits returns the edits of one fix by file, if they fit the files, each other and the plan.
func (p *Plan) checkEdits(edits []diag.Edit) (map[string]*editedFile, error) {
	files := map[string]*editedFile{}
	paths := map[*source.File]string{}
	for _, e := range edits {
		span := e.Span
		if span.File == nil || span.IsName() || span.End < span.Start || span.End > len(span.File.Text) {
			return nil, errors.New("an edit lies outside the text of any file")
		}
		path, ok := paths[span.File]
		if !ok {
			var err error
			if path, err = p.locate(span.File); err != nil {
				return nil, err
			}
			paths[span.File] = path
		}
		if files[path] == nil {
			files[path] = &editedFile{text: span.File.Text}
		}
		files[path].edits = append(files[path].edits, edit{span.Start, span.End, e.Text})
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if err := p.checkOverlaps(path, files[path]); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// locate returns the resolved path of a file that may be edited.
func (p *Plan) locate(file *source.File) (string, error) {
	path := p.tree.Real(file.Path)
	if err := p.confine(path, file.Path); err != nil {
		return "", err
	}
	now, err := p.tree.Read(path)
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot read %q: %w", p.name(path), err)
	case now.Text != file.Text:
		return "", fmt.Errorf("%q %w", p.name(path), errChanged)
	}
	return path, nil
}

func (p *Plan) checkOverlaps(path string, file *editedFile) error {
	slices.SortFunc(file.edits, compareEdits)
	file.edits = slices.Compact(file.edits)
	for i, e := range file.edits {
		if i > 0 && e.overlaps(file.edits[i-1]) || !p.edits[path].admits(e) {
			line := source.NewFile(path, file.text).Position(e.start).Line
			return fmt.Errorf("two edits overlap on line %d of %q", line, p.name(path))
		}
	}
	return nil
}
