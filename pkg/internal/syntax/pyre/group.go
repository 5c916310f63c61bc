package pyre

import (
	"fmt"
	"strings"
	"unicode"
)

// group reads what follows an opening parenthesis. Named groups become numbered ones, since regexp2 numbers them last.
func (t *translator) group() piece {
	if t.depth++; t.depth > maxDepth {
		t.stop(fmt.Errorf("a regex nested more deeply than the limit of %d levels is %w", maxDepth, ErrUnsupported))
	}
	defer func() { t.depth-- }()
	switch {
	case !t.accept("?"):
		return t.capture()
	case t.accept("P<"):
		name := t.until(">")
		if !isIdentifier(name) || t.names[name] != 0 {
			t.fail("a group's name is invalid or used twice")
		}
		t.names[name] = len(t.groups) + 1
		return t.capture()
	case t.accept("P="):
		return t.reference(t.names[t.until(")")])
	case t.accept("("):
		return t.conditional()
	case t.accept(">"):
		p := t.enclose("(?:", t.branches())
		p.text = atomicGroup(p.text)
		return p
	}
	for _, look := range []string{"=", "!", "<=", "<!"} {
		if t.accept(look) {
			p := t.enclose("(?"+look, t.branches())
			if look[0] == '<' && p.minimum != p.maximum {
				t.fail("a look-behind needs a fixed width")
			}
			return piece{text: p.text}
		}
	}
	return t.scopedFlags()
}

// atomicGroup returns an atomic group followed by a test that always passes. Without the test, regexp2 rewrites (?>a+)?
// as (?>a*), which cannot backtrack to the empty match.
func atomicGroup(text string) string { return `(?:(?>` + text + `)(?:\b|\B))` }

func (t *translator) enclose(opening string, branches []piece) piece {
	if !t.accept(")") {
		t.fail("a ( is never closed")
	}
	p := join(branches)
	p.text = opening + p.text + ")"
	return p
}

func (t *translator) capture() piece {
	index := len(t.groups)
	t.groups = append(t.groups, nil)
	p := t.enclose("(", t.branches())
	t.groups[index] = &p
	return p
}

func (t *translator) reference(group int) piece {
	if group < 1 || group > len(t.groups) || t.groups[group-1] == nil {
		t.fail("a backreference refers to a group that is missing or still open")
		return piece{}
	}
	p := *t.groups[group-1]
	p.text = fmt.Sprintf(`(?:\%d)`, group)
	return p
}

func (t *translator) conditional() piece {
	name := t.until(")")
	group := t.names[name]
	if strings.Trim(name, digits) == "" {
		group = number(name, 0)
	}
	t.conditions = append(t.conditions, group)
	branches := t.branches()
	if group == 0 || len(branches) > 2 {
		t.fail("a conditional needs a group and at most two branches")
	}
	if len(branches) == 1 {
		branches = append(branches, piece{})
	}
	return t.enclose(fmt.Sprintf("(?(%d)", group), branches)
}

func isIdentifier(name string) bool {
	for i, r := range name {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return name != ""
}

const flagLetters = "aimsux"

// leadingFlags reads flags for the whole expression, such as (?i), if they come next.
func (t *translator) leadingFlags() bool {
	start := t.rest
	if t.accept("(?") {
		if on := t.run(flagLetters, unbounded); on != "" && t.accept(")") {
			t.globalFlags += t.setFlags(on, "")
			return true
		}
	}
	t.rest = start
	return false
}

// scopedFlags reads a group such as (?:a) or (?i-s:a).
func (t *translator) scopedFlags() piece {
	on, off := t.run(flagLetters, unbounded), ""
	dash := t.accept("-")
	if dash {
		off = t.run("imsx", unbounded)
	}
	if !t.accept(":") || dash && off == "" || strings.ContainsAny(on, off) {
		t.fail("Python does not know this (? group, or accepts such flags only at the start")
	}
	defer func(ascii, verbose bool) { t.ascii, t.verbose = ascii, verbose }(t.ascii, t.verbose)
	opening := "(?" + t.setFlags(on, off) + ":"
	return t.enclose(opening, t.branches())
}

// setFlags applies the flags that the translator implements, and returns the others in regexp2's syntax.
func (t *translator) setFlags(on, off string) string {
	ascii, wide := strings.Contains(on, "a"), strings.Contains(on, "u")
	if ascii && wide {
		t.fail("the flags a and u cannot be combined")
	}
	t.ascii = ascii || t.ascii && !wide
	t.verbose = strings.Contains(on, "x") || t.verbose && !strings.Contains(off, "x")
	withoutOwn := strings.NewReplacer("a", "", "u", "", "x", "")
	return strings.TrimSuffix(withoutOwn.Replace(on)+"-"+withoutOwn.Replace(off), "-")
}
