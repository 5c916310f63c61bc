package pattern

import (
	"strings"
	"unicode/utf8"
)

// Glob reports whether name matches glob, as Python's fnmatchcase does.
func Glob(glob, name string) bool {
	// Most names differ in the literal prefix.
	for i := 0; i < len(glob) && glob[i] != '*' && glob[i] != '?' && glob[i] != '['; i++ {
		if i == len(name) || name[i] != glob[i] {
			return false
		}
	}
	return compileGlob(glob).match(name)
}

// compiledGlob stores its literal prefix and suffix separately, since they quickly rule out most names.
type compiledGlob struct {
	prefix, middle, suffix string
	// lastClose is the offset of the last ] in middle, or -1.
	lastClose int
}

func compileGlob(glob string) compiledGlob {
	prefix := literalPrefix(glob)
	rest := glob[len(prefix):]
	end := strings.LastIndexAny(rest, "*?]") + 1
	return compiledGlob{
		prefix: prefix, middle: rest[:end], suffix: rest[end:], lastClose: strings.LastIndexByte(rest, ']'),
	}
}

// step returns the element at that offset of middle: *, ?, a class with its brackets, one character, or "" at the end.
func (g compiledGlob) step(at int) string {
	if at == len(g.middle) {
		return ""
	}
	width := wildcardWidth(g.middle[at : max(at, g.lastClose)+1])
	if width == 0 {
		_, width = utf8.DecodeRuneInString(g.middle[at:])
	}
	return g.middle[at : at+width]
}

// literalPrefix returns the text before the first wildcard.
func literalPrefix(glob string) string {
	lastClose := strings.LastIndexByte(glob, ']')
	for at := range len(glob) {
		if wildcardWidth(glob[at:max(at, lastClose)+1]) > 0 {
			return glob[:at]
		}
	}
	return glob
}

// wildcardWidth returns the length of the wildcard that glob starts with, or 0. A [ that is never closed is plain text.
func wildcardWidth(glob string) int {
	switch glob[0] {
	case '*', '?':
		return 1
	case '[':
		members := strings.TrimPrefix(strings.TrimPrefix(glob[1:], "!"), "]")
		if end := strings.IndexByte(members, ']'); end >= 0 {
			return len(glob) - len(members) + end + 1
		}
	}
	return 0
}

func (g compiledGlob) match(name string) bool {
	name, ok := strings.CutPrefix(name, g.prefix)
	if !ok {
		return false
	}
	if name, ok = strings.CutSuffix(name, g.suffix); !ok {
		return false
	}
	// After a mismatch it is enough to let the latest * take one more character.
	at, afterStar, retry := 0, -1, ""
	for at < len(g.middle) || name != "" {
		r, width := utf8.DecodeRuneInString(name)
		switch step := g.step(at); {
		case step == "*":
			if at++; at == len(g.middle) {
				return true
			}
			afterStar, retry = at, name
		case step != "" && name != "" && (step == "?" || step == name[:width] || inClass(step, r)):
			at, name = at+len(step), name[width:]
		case retry == "":
			return false
		default:
			_, width = utf8.DecodeRuneInString(retry)
			retry = retry[width:]
			at, name = afterStar, retry
		}
	}
	return true
}

// inClass reports whether step is a character class that contains r.
func inClass(step string, r rune) bool {
	if len(step) == 1 || step[0] != '[' {
		return false
	}
	members, negated := strings.CutPrefix(step[1:len(step)-1], "!")
	for members != "" {
		low, width := utf8.DecodeRuneInString(members)
		high := low
		if members = members[width:]; len(members) > 1 && members[0] == '-' {
			high, width = utf8.DecodeRuneInString(members[1:])
			members = members[1+width:]
		}
		if low <= r && r <= high {
			return !negated
		}
	}
	return negated
}
