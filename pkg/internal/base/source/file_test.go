package source

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestPosition(t *testing.T) {
	for text, want := range map[string]Position{
		"X": {1, 1}, "ab\ncX": {2, 2}, "a\r\nb\r\nX": {3, 1}, "a\rX": {2, 1}, "é\t日X": {1, 4},
		BOM + "X": {1, 1}, "\n" + BOM + "X": {2, 2}, "\n\n\nX\n": {4, 1},
	} {
		if got := NewFile("f", text).Position(strings.Index(text, "X")); got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
	f := NewFile("f", "ab\n")
	if before, past := f.Position(-5), f.Position(99); before != (Position{1, 1}) || past != (Position{2, 1}) {
		t.Errorf("offsets out of range give %v and %v", before, past)
	}
}

func TestLines(t *testing.T) {
	for text, want := range map[string][]string{
		"": {""}, "a": {"a"}, "a\n": {"a", ""}, "a\r\n\r\nb": {"a", "", "b"}, "a\rb\n": {"a", "b", ""},
	} {
		f := NewFile("f", text)
		var got []string
		for n := range f.LineCount() {
			got = append(got, f.Line(n+1).Text())
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}

func TestSpan(t *testing.T) {
	type seen struct {
		Path, Text string
		From, To   Position
		IsName     bool
	}
	for span, want := range map[Span]seen{
		{}:                                  {},
		NameOf("dir"):                       {Path: "dir", IsName: true},
		NewFile("f", "ab\ncd\n").Span(1, 4): {"f", "b\nc", Position{1, 2}, Position{2, 2}, false},
	} {
		if diff := cmp.Diff(want, seen{span.Path(), span.Text(), span.From(), span.To(), span.IsName()}); diff != "" {
			t.Error(diff)
		}
	}
}

func TestSpansSortByPathThenPlace(t *testing.T) {
	a, b := NewFile("a", "text"), NewFile("b", "text")
	want := []Span{{}, NameOf("a"), a.Span(0, 1), a.Span(0, 3), a.Span(1, 2), b.Span(0, 0)}
	got := slices.Clone(want)
	slices.Reverse(got)
	if slices.SortFunc(got, Span.Compare); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRelAndAbs(t *testing.T) {
	root := t.TempDir()
	dir := filepath.Join(root, "project")
	for rel, abs := range map[string]string{".": dir, "a/b": filepath.Join(dir, "a", "b"),
		"../c": filepath.Join(root, "c")} {
		if Rel(dir, abs) != rel || Abs(dir, rel) != abs || Abs("elsewhere", abs+"/.") != abs {
			t.Errorf("%s and %s: got %s and %s", rel, abs, Rel(dir, abs), Abs(dir, rel))
		}
	}
	if got := Rel(dir, "--extra-vars"); got != "--extra-vars" {
		t.Errorf("text that is in no file is shown as %q", got)
	}
}

func TestWithin(t *testing.T) {
	for paths, want := range map[[2]string]bool{
		{"/a", "/a"}: true, {"/a", "/a/b/c"}: true, {"/", "/a"}: true, {"/", "/"}: true,
		{"/a", "/ab"}: false, {"/a/b", "/a"}: false,
	} {
		if got := Within(filepath.FromSlash(paths[0]), filepath.FromSlash(paths[1])); got != want {
			t.Errorf("Within%q = %t", paths, got)
		}
	}
}
