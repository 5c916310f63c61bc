package jinja

import (
	"strconv"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

const (
	// maxRegexTime limits an Evaluator's slow searches, alone and together. Reaching it uses up the step budget.
	maxRegexTime = time.Second
	slowSearch   = time.Millisecond
	// maxRegexLength is the longest pattern that is compiled.
	maxRegexLength = 4096
)

var regexes memo.Map[string, *regexp2.Regexp]

// compileRegex returns nil for an invalid pattern, or one that regexp2 interprets differently from Python.
func compileRegex(pattern string) *regexp2.Regexp {
	if strings.Contains(pattern, "{,") || strings.Contains(pattern, "[:") && strings.Contains(pattern, ":]]") {
		return nil
	}
	pattern = strings.NewReplacer(`\\`, `\\`, `\(`, `\(`, `\Z`, `\z`, `\_`, `_`, `(?P<`, `(?<`).Replace(pattern)
	re, err := regexp2.Compile(pattern, regexp2.OptionMaintainCaptureOrder())
	if err != nil {
		return nil
	}
	re.MatchTimeout = maxRegexTime
	return re
}

// regex compiles a pattern. Argument i is ignorecase, and the next is multiline.
func (c *call) regex(pattern string, i int) *regexp2.Regexp {
	if c.flag(i, "ignorecase", false) {
		pattern = "(?i)" + pattern
	}
	if i != byName {
		i++
	}
	if c.flag(i, "multiline", false) {
		pattern = "(?m)" + pattern
	}
	if c.unknown || !c.assume(len(pattern) <= maxRegexLength) {
		return nil
	}
	re := regexes.Get(pattern, func() *regexp2.Regexp { return compileRegex(pattern) })
	c.assume(re != nil)
	return re
}

// matches returns the first limit matches of re in s, or all of them if limit is 0.
func (c *call) matches(re *regexp2.Regexp, s string, limit int64) []*regexp2.Match {
	if c.unknown {
		return nil
	}
	var found []*regexp2.Match
	started := time.Now()
	m, err := re.FindStringMatch(s)
	for m != nil && c.spend(1) {
		if found = append(found, m); int64(len(found)) == limit {
			break
		}
		m, err = re.FindNextMatch(m)
	}
	if took := time.Since(started); took > slowSearch {
		c.searched += took
	}
	if err != nil || c.searched > maxRegexTime {
		c.Steps = 0
	}
	return found
}

func (c *call) regexTest() any {
	pattern, kind := c.text(c.arg(0, "pattern", "")), c.name
	if kind == "regex" {
		kind = c.text(c.arg(3, "match_type", "search"))
	}
	if !c.assume(kind == "search" || kind == "match") {
		return Unknown{}
	}
	found := c.matches(c.regex(pattern, 1), c.text(c.subject), 1)
	if len(found) == 0 {
		return false
	}
	start, _ := found[0].ByteRange()
	return kind == "search" || start == 0
}

func (c *call) regexSearch() any {
	re, references := c.regex(c.text(c.required(0, "regex")), byName), c.takeArgs(1)
	found := c.matches(re, c.str(c.subject), 1)
	switch {
	case len(found) == 0:
		return nil
	case len(references) == 0:
		return found[0].String()
	}
	return mapped(references, func(reference any) any {
		group, _ := groupAt(found[0], strings.TrimPrefix(c.text(reference), `\`))
		if !c.assume(group != nil) || len(group.Captures) == 0 {
			return nil
		}
		return group.String()
	})
}

func (c *call) regexFindAll() any {
	re := c.regex(c.text(c.required(0, "regex")), byName)
	return mapped(c.matches(re, c.str(c.subject), 0), func(m *regexp2.Match) any {
		groups := mapped(m.Groups(), func(g regexp2.Group) any {
			c.spendOnText(g.RuneLength)
			return g.String()
		})
		if len(groups) <= 2 {
			return groups[len(groups)-1]
		}
		return tuple(groups[1:])
	})
}

func (c *call) regexReplace() any {
	s, replacement := c.str(c.subject), c.text(c.arg(1, "replacement", ""))
	re, limit := c.regex(c.text(c.arg(0, "pattern", "")), 2), c.integer(c.arg(4, "count", int64(0)))
	c.assume(limit >= 0)
	var t text
	done := 0
	for _, m := range c.matches(re, s, limit) {
		start, length := m.ByteRange()
		t.add(s[done:start])
		c.expand(&t, replacement, m)
		done = start + length
	}
	t.add(s[done:])
	return t.value()
}

// expand writes a replacement with its references to groups filled in.
func (c *call) expand(t *text, replacement string, m *regexp2.Match) {
	for c.spend(1 + len(replacement)/bytesPerStep) {
		plain, escape, found := strings.Cut(replacement, `\`)
		if t.add(plain); !found || !c.assume(escape != "") {
			return
		}
		group, length := groupAt(m, escape)
		switch i := strings.IndexByte(`\nrt`, escape[0]); {
		case group != nil:
			c.write(t, group.String())
		case c.assume(i >= 0):
			t.add("\\\n\r\t"[i : i+1])
			length = 1
		default:
			return
		}
		replacement = escape[length:]
	}
}

var referenceSyntax = memo.Regexp(`^(?:[1-9]\d?|g<\w+>)`)

// groupAt returns the group that the text after a backslash refers to, or nil, and the length of the reference.
func groupAt(m *regexp2.Match, escape string) (*regexp2.Group, int) {
	reference := referenceSyntax().FindString(escape)
	name := strings.TrimSuffix(strings.TrimPrefix(reference, "g<"), ">")
	if number, err := strconv.Atoi(name); err == nil {
		return m.GroupByNumber(number), len(reference)
	}
	if name == "" {
		return nil, 0
	}
	return m.GroupByName(name), len(reference)
}
