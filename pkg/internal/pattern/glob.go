package pattern

import (
	"strings"
	"unicode/utf8"
)

// Glob tells whether name matches glob, as Python's fnmatchcase does.
func Glob(glob, name string) bool { return compileGlob(glob).match(name) }

// compiledGlob has its plain start and end set apart, since they rule out most names at once.
type compiledGlob struct {
	prefix, suffix string
	// steps are *, ?, a class with its brackets, or one character.
	steps []string
}

func compileGlob(glob string) compiledGlob {
	g := compiledGlob{prefix: literalPrefix(glob)}
	rest, kept := glob[len(g.prefix):], 0
	g.suffix = rest
	for lastClose := strings.LastIndexByte(rest, ']') - len(rest); rest != ""; {
		width := wildcardWidth(rest[:max(len(rest)+lastClose+1, 1)])
		if width > 0 {
			kept, g.suffix = len(g.steps)+1, rest[width:]
		} else {
			_, width = utf8.DecodeRuneInString(rest)
		}
		g.steps, rest = append(g.steps, rest[:width]), rest[width:]
	}
	g.steps = g.steps[:kept]
	return g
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
	step, afterStar, retry := 0, -1, ""
	for step < len(g.steps) || name != "" {
		r, width := utf8.DecodeRuneInString(name)
		switch {
		case step < len(g.steps) && g.steps[step] == "*":
			if step++; step == len(g.steps) {
				return true
			}
			afterStar, retry = step, name
		case step < len(g.steps) && name != "" && (g.steps[step] == "?" || g.steps[step] == name[:width] || inClass(g.steps[step], r)):
			step, name = step+1, name[width:]
		case retry == "":
			return false
		default:
			_, width = utf8.DecodeRuneInString(retry)
			retry = retry[width:]
			step, name = afterStar, retry
		}
	}
	return true
}

// inClass tells whether step is a class that takes r.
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
