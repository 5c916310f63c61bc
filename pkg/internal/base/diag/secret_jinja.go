package diag

import (
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// Jinja is scanned here and not parsed, because the text may be broken or only one line of an expression.
var (
	identifier = memo.Regexp(`[A-Za-z_]\w*`)
	tagStart   = memo.Regexp(`\{[{%]`)
	tagEnd     = memo.Regexp(`[}%]\}`)
	// literal also knows the two ways in which YAML escapes a quote.
	literal = memo.Regexp(`''[^'\s),][^']*''|\\"[^"]*"?|'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?|\b\d{4,}\b`)
	// A literal in one of these positions names a key, a plugin, a filter or a group.
	beforeName = memo.Regexp(`([\w\])]\[|\b(get|lookup|query|q|map|select|reject|selectattr|rejectattr)\(|` +
		`attribute=|'extract', *hostvars, *\[?|lookup\(.(env|vars)., *) *$`)
	afterName = memo.Regexp(`^ +(not +)?in +group(_names|s\b)`)
)

// expressionsIn returns the Jinja tags in text from an offset on. isOpen says that a tag is already open there.
func expressionsIn(text string, from int, isOpen bool) []Range {
	var found []Range
	for ; ; isOpen = false {
		if !isOpen {
			at := tagStart().FindStringIndex(text[from:])
			if at == nil {
				return found
			}
			from += at[0]
		}
		end := len(text)
		if at := tagEnd().FindStringIndex(text[from:]); at != nil {
			end = from + at[1]
		}
		found, from = append(found, Range{from, end}), end
	}
}

// literalsIn returns the strings, without their quotes, and the long numbers that are values in an expression.
func literalsIn(text string, expression Range) []Range {
	const lookBehind = 40
	var found []Range
	code := text[expression.Start:expression.End]
	for _, at := range literal().FindAllStringIndex(code, -1) {
		quoted := code[at[0]:at[1]]
		inner := strings.Trim(quoted, `\'"`)
		before, after := code[max(0, at[0]-lookBehind):at[0]], code[at[1]:]
		isName := beforeName().MatchString(before) || afterName().MatchString(after)
		if !isName && strings.Trim(inner, " ,.:;/-_") != "" {
			start := expression.Start + at[0] + strings.Index(quoted, inner)
			found = append(found, Range{start, start + len(inner)})
		}
	}
	return found
}
