package server

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// pathOf returns the absolute path that a URI names, if it names a file.
func pathOf(uri string) (string, bool) {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return "", false
	}
	path := parsed.Path
	if parsed.Host != "" && parsed.Host != "localhost" {
		path = "//" + parsed.Host + path
	} else if drive := filepath.VolumeName(strings.TrimPrefix(path, "/")); len(drive) == len("c:") {
		path = strings.ToUpper(drive) + path[len("/c:"):] // Editors differ in its case.
	}
	path = filepath.Clean(path)
	return path, filepath.IsAbs(path)
}

func pathsOf(documents []identifier) (paths []string) {
	for _, document := range documents {
		if path, ok := pathOf(document.URI); ok {
			paths = append(paths, path)
		}
	}
	return paths
}

func uriOf(path string) string {
	uri := url.URL{Scheme: "file", Path: filepath.ToSlash(path)}
	if share, ok := strings.CutPrefix(uri.Path, "//"); ok {
		uri.Host, uri.Path, _ = strings.Cut(share, "/")
	}
	uri.Path = "/" + strings.TrimPrefix(uri.Path, "/")
	return uri.String()
}

// offsetOf returns the byte at a position. A position past the end of a line or of the file means that end.
func offsetOf(file *source.File, at position) int {
	if at.Line < 0 {
		return 0
	}
	if at.Line >= file.LineCount() {
		return len(file.Text)
	}
	line, units := file.Line(at.Line+1), 0
	for i, r := range line.Text() {
		if units += utf16.RuneLen(r); units > at.Character {
			return line.Start + i
		}
	}
	return line.End
}

func (p position) compare(other position) int {
	return cmp.Or(cmp.Compare(p.Line, other.Line), cmp.Compare(p.Character, other.Character))
}

func positionOf(file *source.File, offset int) position {
	at := position{Line: file.Position(offset).Line - 1}
	for _, r := range file.Text[file.Line(at.Line+1).Start:offset] {
		at.Character += utf16.RuneLen(r)
	}
	return at
}

// rangeOf returns a span as the editor counts it. A span for a file's name becomes the start of the file.
func (v *view) rangeOf(span source.Span) textRange {
	if span.File == nil || span.IsName() {
		return textRange{}
	}
	// An editor drops the byte order mark when it opens a file. It counts the mark only if it has sent it.
	hidesMark := strings.HasPrefix(span.File.Text, source.BOM) && v.bufferAt(span.Path()) == nil
	at := func(offset int) position {
		p := positionOf(span.File, offset)
		if hidesMark && p.Line == 0 {
			p.Character = max(p.Character-1, 0)
		}
		return p
	}
	return textRange{at(span.Start), at(span.End)}
}

// document returns the name under which the editor knows the file at path.
func (a *analysis) document(path string) versionedIdentifier {
	if b := a.bufferAt(path); b != nil {
		return versionedIdentifier{b.uri, &b.version}
	}
	return versionedIdentifier{URI: uriOf(a.visible(path))}
}

// visible returns one path for a file however many links lead to it.
func (a *analysis) visible(path string) string { return a.underRoot(a.tree.Real(path)) }

// underRoot rewrites a resolved path to start with the root as the editor knows it, which may be a link.
func (a *analysis) underRoot(path string) string {
	if root := a.tree.Real(a.root); source.Within(root, path) {
		return filepath.Join(a.root, path[len(root):])
	}
	return path
}

func (a *analysis) isSameFile(x, y string) bool {
	return x == y || x != "" && a.tree.Real(x) == a.tree.Real(y)
}

// locationOf returns where to show a span. An editor cannot show a folder, so it gets the folder's first file.
func (a *analysis) locationOf(span source.Span) location {
	return location{a.document(a.shownPath(span)).URI, a.rangeOf(span)}
}

func (a *analysis) shownPath(span source.Span) string {
	path := span.Path()
	for span.IsName() && a.tree.IsDir(path) {
		entries, _ := a.tree.List(path)
		i := slices.IndexFunc(entries, func(e source.Entry) bool {
			return !strings.HasPrefix(e.Name, ".") && (e.Kind == source.Regular || e.Kind == source.Folder && !e.Link)
		})
		if i < 0 {
			break
		}
		path = filepath.Join(path, entries[i].Name)
	}
	return path
}
