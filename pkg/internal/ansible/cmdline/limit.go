package cmdline

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/release"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

var trimmedLine = memo.Regexp(`\S(?:[^\r\n]*\S)?`)

// LimitTerms returns the terms of a value of --limit, with each @FILE, taken from dir, replaced by its lines.
// Each line is one term, whatever it holds. With an error, the terms are those that could be read.
func LimitTerms(r release.Release, tree *source.Tree, dir string, limit Word) (terms []Term, err error) {
	for _, term := range limit.Terms(r) {
		name, isFile := strings.CutPrefix(term.Text, "@")
		if !isFile {
			terms = append(terms, term)
			continue
		}
		file, fault := tree.Read(source.Abs(dir, name))
		if fault != nil {
			err = fmt.Errorf("--limit: %q: %w", name, fault)
			continue
		}
		count, whole := len(terms), WordAt(file.Span(0, len(file.Text)))
		for _, at := range trimmedLine().FindAllStringIndex(file.Text, -1) {
			line := whole.Slice(at[0], at[1])
			term := pattern.ParseWhole(line.Text)
			terms = append(terms, Term{term, line.Slice(term.NameStart, term.NameStart+len(term.Name))})
		}
		if len(terms) == count {
			err = fmt.Errorf("--limit: %q names no host", name)
		}
	}
	return terms, err
}

// Pattern returns terms without their places. It is nil if there are none.
func Pattern(terms []Term) []pattern.Term {
	if len(terms) == 0 {
		return nil
	}
	return lists.Map(terms, func(t Term) pattern.Term { return t.Term })
}

// FindValue returns the place where the values of -e give a variable a text, or a list or pattern that holds it.
func FindValue(extraVars []Word, variable, text string) (Word, bool) {
	const edge = `[^\w.-]`
	form, err := regexp.Compile(`(?s)(?:^|` + edge + `)` + regexp.QuoteMeta(variable) +
		`["']?\s*[=:](?:.*?` + edge + `)??(` + regexp.QuoteMeta(text) + `)(?:$|` + edge + `)`)
	if err != nil { // They are not UTF-8.
		return Word{}, false
	}
	for _, word := range slices.Backward(extraVars) {
		if at := form.FindStringSubmatchIndex(word.Text); at != nil {
			return word.Slice(at[2], at[3]), true
		}
	}
	return Word{}, false
}
