// Package pattern parses Ansible's host patterns and matches them against a graph of groups.
package pattern

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/release"
	"github.com/invcheck/invcheck/pkg/internal/syntax/pyre"
)

// Op is how a term changes the selected hosts. Ansible applies terms in this order, wherever they are written.
type Op uint8

const (
	Union Op = iota
	Intersect
	Exclude
)

// Term is one part of a pattern.
type Term struct {
	Op Op
	// Text is as written, and Name is that without its operator and subscript. A regex keeps its ~.
	Text, Name string
	// Start and NameStart are the offsets of Text and Name in the pattern.
	Start, NameStart int
	Subscript        *Subscript
}

// Subscript selects some of the hosts that a name matches.
type Subscript struct {
	// From counts back from the end if it is negative.
	From int
	// To is the last index of a slice, or ToEnd. It is 0 for a single index, and Ansible reads [n:0] as one too.
	To int
}

// ToEnd is the end of a slice such as [1:].
const ToEnd = math.MaxInt32

// IsRegex reports whether the name is a regular expression.
func (t Term) IsRegex() bool { return strings.HasPrefix(t.Name, "~") }

// IsLiteral reports whether the name is neither a glob nor a regex.
func (t Term) IsLiteral() bool { return !t.IsRegex() && literalPrefix(t.Name) == t.Name }

// Parse splits a pattern as Ansible's split_host_pattern does. The terms are in written order.
func Parse(text string) []Term {
	var terms []Term
	add := func(start, end int) {
		end = start + len(strings.TrimRightFunc(text[start:end], pyre.IsSpace))
		start = end - len(strings.TrimLeftFunc(text[start:end], pyre.IsSpace))
		if start < end {
			terms = append(terms, parseTerm(text[start:end], start))
		}
	}
	if strings.Contains(text, ",") || strings.Contains(text, ":") && inventory.IsAddress(text) {
		start := 0
		for part := range strings.SplitSeq(text, ",") {
			add(start, start+len(part))
			start += len(part) + 1
		}
		return terms
	}
	start, lastClose := 0, strings.LastIndexByte(text, ']')
	for at := 0; at < len(text); {
		r, width := utf8.DecodeRuneInString(text[at:])
		if r == '[' && at < lastClose {
			width = strings.IndexByte(text[at:], ']') + 1
		} else if r == ':' || r == '[' || r == ']' || pyre.IsSpace(r) {
			add(start, at)
			start = at + width
		}
		at += width
	}
	add(start, len(text))
	return terms
}

// ipv6Prefix matches the start of an IPv6 address, up to its double colon.
var ipv6Prefix = memo.Regexp(`^\[?(?i:[\da-f]{1,4}(:[\da-f]{1,4}){0,5})?::`)

// ParseAs is Parse for any release.
func ParseAs(r release.Release, text string) []Term {
	if r.KeepsIPv6PrefixWhole() && strings.Contains(text, "::") && !strings.Contains(text, ",") &&
		ipv6Prefix().MatchString(text) {
		return []Term{ParseWhole(strings.TrimRightFunc(text, pyre.IsSpace))}
	}
	return Parse(text)
}

func parseTerm(text string, start int) Term {
	t := Term{Op: Op(strings.IndexByte("&!", text[0]) + 1), Text: text, Name: text, Start: start, NameStart: start}
	if t.Op != Union {
		t.Name, t.NameStart = text[1:], start+1
	}
	open := strings.LastIndexByte(t.Name, '[')
	if open > 0 && strings.HasSuffix(t.Name, "]") && !t.IsRegex() && !strings.Contains(t.Name, "\n") {
		if t.Subscript = parseSubscript(t.Name[open+1 : len(t.Name)-1]); t.Subscript != nil {
			t.Name = t.Name[:open]
		}
	}
	return t
}

// parseSubscript reads n, -n, a:b, a:, a-b or a-. Anything else is a glob's class, and gives nil.
func parseSubscript(text string) *Subscript {
	if index, ok := parseIndex(text); ok {
		return &Subscript{From: index}
	}
	split := strings.IndexAny(text, ":-")
	if split < 0 {
		return nil
	}
	from, hasFrom := parseIndex(text[:split])
	to, hasTo := parseIndex(text[split+1:])
	switch {
	case hasFrom && hasTo:
		return &Subscript{From: from, To: to}
	case hasFrom && split == len(text)-1:
		return &Subscript{From: from, To: ToEnd}
	case hasTo && split == 0 && text[0] == '-':
		return &Subscript{From: -to}
	}
	return nil
}

func parseIndex(text string) (int, bool) {
	index, _ := strconv.ParseInt(text, 10, 32) // Out of range gives the largest value, which no group reaches either.
	return int(index), text != "" && strings.Trim(text, "0123456789") == ""
}
