package yamlsrc

import (
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// searchBudget is how many bytes may be parsed again to find the line of an error.
const searchBudget = 4 << 20

// lineZero is prepended to each text, because yaml.v3 reports errors on its line 0 differently.
const lineZero = "\n"

// lineFeeder gives yaml.v3 one line at a time, so that taken shows how far the parser has read.
type lineFeeder struct {
	text    string
	taken   int
	started bool
}

func (r *lineFeeder) Read(p []byte) (int, error) {
	if !r.started {
		r.started = true
		return copy(p, lineZero), nil
	}
	rest := r.text[r.taken:]
	if rest == "" {
		return 0, io.EOF
	}
	rest = rest[:min(len(rest), len(p))]
	if i := strings.IndexByte(rest, '\n'); i >= 0 {
		rest = rest[:i+1]
	}
	r.taken += len(rest)
	return copy(p, rest), nil
}

// attempt is the outcome of one run of yaml.v3.
type attempt struct {
	root *yaml.Node
	// second is a further document, which Ansible rejects.
	second *yaml.Node
	err    error
	taken  int
}

// try is like tryFrom, but slower, and also records how far yaml.v3 read.
func try(text string) attempt {
	feeder := lineFeeder{text: text}
	a := tryFrom(&feeder)
	a.taken = feeder.taken
	return a
}

func tryFrom(r io.Reader) attempt {
	decoder := yaml.NewDecoder(r)
	var a attempt
	var first, second yaml.Node
	if a.err = decoder.Decode(&first); a.err == nil {
		a.root = first.Content[0]
		if a.err = decoder.Decode(&second); a.err == nil {
			a.second = &second
		}
	}
	if errors.Is(a.err, io.EOF) {
		a.err = nil
	}
	return a
}

// decode runs yaml.v3 on a file. The root is nil if there is no document. If masked is true, the caller must pass the
// scalars to unmask.
func decode(f *source.File) (root *yaml.Node, masked bool, err *Error) {
	if IsUTF16(f) {
		return nil, false, &Error{Span: f.Span(0, 0), Message: "the file is UTF-16, and Ansible reads only UTF-8"}
	}
	if at := firstInvalid(f.Text); at >= 0 {
		return nil, false, &Error{Span: f.Span(at, at+1), Message: "the file is not valid UTF-8"}
	}
	text := asVersion11(strings.TrimPrefix(f.Text, source.BOM))
	a := tryFrom(io.MultiReader(strings.NewReader(lineZero), strings.NewReader(text)))
	if a.err != nil || a.second != nil {
		a = try(text) // Parse again to locate the error.
	}
	if a.err != nil {
		if hidden := mask(text); hidden != text {
			text, masked = hidden, true
			a = try(text)
		}
	}
	switch {
	case a.err != nil:
		return nil, false, explain(a.err, trimmedLine(f, errorLine(text, a)))
	case a.second != nil:
		at := newCursor(f.Text)
		second := restOfLine(f, at.offset(a.second.Line, 1))
		const message = "a second document starts here, and Ansible reads files with only one"
		return nil, false, &Error{Span: second, Message: message}
	}
	return a.root, masked, nil
}

var version12 = memo.Regexp(`\A(?:[ \t]*(?:[#%][^\r\n]*)?[\r\n])*?%YAML[ \t]+1\.2\b`)

// asVersion11 rewrites a %YAML 1.2 directive, which yaml.v3 rejects. libyaml accepts it and applies the rules of 1.1.
func asVersion11(text string) string {
	if !strings.Contains(text, "%YAML") {
		return text
	}
	if end := len(version12().FindString(text)); end > 0 {
		return text[:end-1] + "1" + text[end:]
	}
	return text
}

// firstInvalid returns the offset of the first byte that is not UTF-8, or -1.
func firstInvalid(text string) int {
	if utf8.ValidString(text) {
		return -1
	}
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			return i
		}
	}
	return -1
}

// errorLine returns the smallest number of leading lines that fail with the same error as the whole text. The line that
// yaml.v3 reports is often that of the enclosing block. The error is usually just before the point where the parser
// stopped, so the search starts there.
func errorLine(text string, failed attempt) int {
	lines := source.NewFile("", text)
	passes, fails := 0, lines.Position(max(failed.taken-1, 0)).Line
	for step, budget := 1, searchBudget; fails-passes > 1 && budget > 0; step *= 2 {
		line := max(fails-step, (passes+fails)/2)
		head := text[:lines.Line(line+1).Start]
		budget -= len(head)
		if err := try(head).err; err != nil && err.Error() == failed.err.Error() {
			fails = line
		} else {
			passes = line
		}
		step = min(step, fails)
	}
	return fails
}

// explanations replace libyaml's most common messages with ones that name the likely cause.
var explanations = []struct{ problem, message string }{
	{"unknown anchor", "this alias refers to an anchor that is not defined; text that starts with * needs quotes"},
	{"did not find expected key", "expected a key here; check the indentation and the quotes"},
	{"did not find expected '-' indicator", "expected a list item here; check the indentation and the quotes"},
	{"mapping values are not allowed",
		"a colon is not allowed here; check the indentation, the colon on the line before, and the quotes"},
	{"found unexpected end of stream", "this quote is never closed"},
	{"found character that cannot start any token", "found a tab or another character that cannot start a value"},
}

func explain(err error, at source.Span) *Error {
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.HasPrefix(problem, "line ") {
		_, problem, _ = strings.Cut(problem, ": ")
	}
	if strings.HasPrefix(problem, "exceeded max depth") {
		return tooDeep(at)
	}
	for _, e := range explanations {
		if strings.Contains(problem, e.problem) {
			return &Error{Span: at, Message: e.message}
		}
	}
	return &Error{Span: at, Message: problem}
}

// yaml.v3 rejects `\/` in double quotes and `?` in a plain scalar inside brackets, but PyYAML accepts both. Each such
// character is replaced by one Unicode noncharacter before parsing, so that columns stay the same.
const (
	maskedSlash    = "\ufdd0\ufdd1"
	maskedQuestion = "\ufdd2"
)

func mask(text string) string {
	text = strings.NewReplacer(`\\`, `\\`, `\/`, maskedSlash).Replace(text)
	var masked strings.Builder
	for piece := range strings.SplitAfterSeq(text, "?") {
		before, found := strings.CutSuffix(piece, "?")
		word := strings.TrimRight(before, " \t")
		if found && word != "" && !strings.ContainsAny(word[len(word)-1:], "\r\n[{,-:") {
			piece = before + maskedQuestion
		}
		masked.WriteString(piece)
	}
	return masked.String()
}

func unmask(text string, style Style) string {
	slash := `\/`
	if style == DoubleQuoted {
		slash = "/"
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, maskedSlash, slash), maskedQuestion, "?")
}
