package settings

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// version is that of the settings file and of profiles.
const version = "1"

// Error is an error in the settings or in a profile.
type Error struct {
	Span    source.Span
	Message string
}

func (e *Error) Error() string { return e.Message }

// reader turns YAML into settings. It keeps the first error, and gives zero values for whatever is wrong.
type reader struct {
	tree      *source.Tree
	root      string
	ruleNames []string
	getenv    func(string) string
	// groups are the entries of all lists of groups so far.
	groups []source.Span
	err    error
}

// fields maps each key of a mapping to what reads its value.
type fields map[string]func(*yamlsrc.Node)

func (r *reader) failf(at source.Span, format string, args ...any) {
	if r.err != nil {
		return
	}
	place := source.Rel(r.root, at.Path())
	if from := at.From(); from.Line > 0 {
		place = fmt.Sprintf("%s:%d:%d", place, from.Line, from.Column)
	}
	r.err = fmt.Errorf("%s: %w", place, &Error{at, fmt.Sprintf(format, args...)})
}

func (r *reader) open(path string) *source.File {
	file, err := r.tree.Read(path)
	if err != nil {
		r.failf(source.NameOf(path), "%v", err)
	}
	return file
}

// document reads a whole file. The version comes first, since a later one may have keys that this one lacks.
func (r *reader) document(file *source.File, known fields) {
	top, err := yamlsrc.Parse(file)
	if syntax, ok := errors.AsType[*yamlsrc.Error](err); ok {
		r.failf(syntax.Span, "%s", syntax.Message)
	}
	switch stated := top.Get("version"); {
	case stated == nil:
		r.failf(file.Span(0, 0), `missing key "version": start the file with "version: %s"`, version)
	case r.text(stated) != version:
		r.failf(stated.Span(), "version %q is not supported: this invcheck reads version %s", stated.Text, version)
	default:
		known["version"] = func(*yamlsrc.Node) {}
		r.mapping(top, known)
	}
}

func (r *reader) mapping(n *yamlsrc.Node, known fields, required ...string) {
	keys := slices.Sorted(maps.Keys(known))
	for _, pair := range r.pairs(n) {
		if read := known[r.choice(pair.Key, "key", keys)]; read != nil {
			read(pair.Value)
		}
	}
	for _, key := range required {
		if n.Get(key).IsNull() {
			r.failf(n.Span(), "missing key %q", key)
		}
	}
}

// pairs returns the entries of a mapping. Null has none, as when all of them are commented out.
func (r *reader) pairs(n *yamlsrc.Node) []yamlsrc.Pair {
	if !n.IsMap() && !n.IsNull() {
		r.failf(n.Span(), "expected a mapping of keys to values")
	}
	for _, twice := range n.Duplicates() {
		if !twice.Merged {
			r.failf(twice.Later.Key.Span(), "key %q is already on line %d",
				twice.Later.Key.Text, twice.Earlier.Key.Span().From().Line)
		}
	}
	return n.Pairs
}

// each reads the items of a list. Null has none.
func each[T any](r *reader, n *yamlsrc.Node, read func(*yamlsrc.Node) T) []T {
	if !n.IsList() && !n.IsNull() {
		r.failf(n.Span(), "expected a list, such as [a, b]")
	}
	var items []T
	for _, item := range n.Items {
		items = append(items, read(item))
	}
	return items
}

// some is each for a list that must not be empty.
func some[T any](r *reader, n *yamlsrc.Node, read func(*yamlsrc.Node) T) []T {
	items := each(r, n, read)
	if len(items) == 0 {
		r.failf(n.Span(), "expected a list of one item or more")
	}
	return items
}

// text returns a scalar as it is written, so `off` and `no` stay words.
func (r *reader) text(n *yamlsrc.Node) string {
	if n.Kind != yamlsrc.Scalar || n.IsNull() || n.Text == "" {
		r.failf(n.Span(), "expected a single value")
	}
	return n.Text
}

func (r *reader) boolean(n *yamlsrc.Node) bool {
	value, ok := n.Value().(bool)
	if !ok {
		r.failf(n.Span(), "expected true or false")
	}
	return value
}

func (r *reader) choice(n *yamlsrc.Node, noun string, choices []string) string {
	const maxListed = 5
	word := r.text(n)
	if slices.Contains(choices, word) {
		return word
	}
	hint := didYouMean(word, choices)
	if hint == "" && len(choices) <= maxListed {
		hint = "; the choices are " + strings.Join(choices, ", ")
	}
	r.failf(n.Span(), "unknown %s %q%s", noun, word, hint)
	return ""
}

func didYouMean(word string, choices []string) string {
	if near, ok := similar.Closest(word, choices); ok {
		return fmt.Sprintf("; did you mean %q?", near)
	}
	return ""
}

var environmentVariable = memo.Regexp(`\$\w+|\$\{\w+\}`)

// path fills in environment variables, unless a file has the name as it is written.
func (r *reader) path(n *yamlsrc.Node) string {
	if written := source.Abs(r.root, r.text(n)); r.tree.Entry(written).Kind != source.Missing {
		return written
	}
	return source.Abs(r.root, environmentVariable().ReplaceAllStringFunc(n.Text, func(written string) string {
		name := strings.Trim(written, "${}")
		value := r.getenv(name)
		if value == "" {
			r.failf(n.Span(), "%q needs the environment variable %s, which is not set", n.Text, name)
		}
		return value
	}))
}

func (r *reader) existingPath(n *yamlsrc.Node) string {
	absolute := r.path(n)
	if r.tree.Entry(absolute).Kind == source.Missing {
		entries, _ := r.tree.List(filepath.Dir(absolute)) // Without them there is just no hint.
		var names []string
		for _, entry := range entries {
			names = append(names, entry.Name)
		}
		r.failf(n.Span(), "%q does not exist%s", n.Text, didYouMean(filepath.Base(absolute), names))
	}
	return absolute
}

func (r *reader) existingFile(n *yamlsrc.Node) string {
	absolute := r.existingPath(n)
	if r.tree.IsDir(absolute) {
		r.failf(n.Span(), "%q is a folder, and a file is needed here", n.Text)
	}
	return absolute
}

// pathGlob also takes the ways in which people write a folder: ./contrib, /contrib and contrib/.
func (r *reader) pathGlob(n *yamlsrc.Node) string {
	glob := strings.TrimPrefix(path.Clean(r.text(n)), "/")
	if !doublestar.ValidatePattern(glob) {
		r.failf(n.Span(), "%q is not a valid glob", n.Text)
	}
	if glob == "." || glob == "" {
		return "**"
	}
	return glob
}

func (r *reader) group(n *yamlsrc.Node) string {
	r.groups = append(r.groups, n.Span())
	return r.text(n)
}

func (r *reader) groupGlob(n *yamlsrc.Node) string {
	if _, err := path.Match(r.group(n), ""); err != nil {
		r.failf(n.Span(), "%q is not a valid glob", n.Text)
	}
	return n.Text
}
