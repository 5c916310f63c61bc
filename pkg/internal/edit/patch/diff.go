package patch

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Diff returns the plan as a patch that `git apply` and `patch -p1` take in dir, or "" if it changes nothing.
// Neither takes a path above dir, and inside a repository git reads the paths from its top, so dir should be that.
// A patch must hold the files' own bytes, so nothing in it is escaped. See MaskDiff.
func (p *Plan) Diff(dir string) string {
	all, tree := p.outcome(), p.start
	dir = tree.Real(dir)
	paths := slices.Collect(maps.Keys(all.rewrites))
	// A patch knows no folders, so each file in one is renamed.
	for _, moved := range all.moves.sources() {
		walk(tree, moved, func(path string, _ source.Entry) { paths = append(paths, path) })
	}
	slices.Sort(paths)

	var out strings.Builder
	for _, path := range slices.Compact(paths) {
		from, to := source.Rel(dir, path), source.Rel(dir, all.moves.destination(path))
		change, edited := all.rewrites[path]
		if from == to && !edited {
			continue
		}
		oldLabel, newLabel := quotePath("a/"+from), quotePath("b/"+to)
		fmt.Fprintf(&out, "diff --git %s %s\n", oldLabel, newLabel)
		if tree.Entry(path).Link { // patch refuses a link unless the mode says that it is one.
			out.WriteString("old mode 120000\nnew mode 120000\n")
		}
		if from != to {
			fmt.Fprintf(&out, "rename from %s\nrename to %s\n", quotePath(from), quotePath(to))
		}
		out.WriteString(udiff.Unified(oldLabel, newLabel, change.before, change.after))
	}
	return out.String()
}

// MaskDiff masks the secrets in the lines of a patch, and reports whether there were any. Such a patch does not apply.
// An added line is masked only after a removed line of its hunk was, so that no tool can write the mask into a file.
func MaskDiff(diff string) (masked string, isMasked bool) {
	var out strings.Builder
	inHunk, removesSecret := false, false
	for line := range strings.Lines(diff) {
		switch kind := line[0]; {
		case kind == 'd' || kind == '@':
			inHunk, removesSecret = kind == '@', false
		case inHunk && (kind == ' ' || kind == '-' || kind == '+' && removesSecret):
			text := strings.TrimRight(line[1:], "\r\n")
			if shown := diag.MaskLiterals(text); shown != text {
				line = line[:1] + shown + line[1+len(text):]
				isMasked, removesSecret = true, removesSecret || kind == '-'
			}
		}
		out.WriteString(line)
	}
	return out.String(), isMasked
}

// quotePath writes a path as git does. A space is quoted too, or patch cannot tell where the name ends.
func quotePath(path string) string {
	isOdd := func(c rune) bool { return c == '"' || c == '\\' || !unicode.IsPrint(c) }
	if !strings.ContainsFunc(path, isOdd) && !strings.Contains(path, " ") {
		return path
	}
	quoted := []byte{'"'}
	for _, c := range []byte(path) {
		if c > unicode.MaxASCII || isOdd(rune(c)) {
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(append(quoted, '"'))
}
