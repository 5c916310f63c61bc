package pyre

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// piece is a part of an expression in regexp2's syntax, with the fewest and most characters that it matches.
type piece struct {
	text        string
	least, most int
	kind        pieceKind
}

type pieceKind uint8

const (
	ordinary pieceKind = iota
	// position is an anchor such as ^, which cannot be repeated.
	position
	repeated
)

// unbounded caps widths and counts.
const unbounded = math.MaxInt32

func capped(n int64) int { return int(min(n, unbounded)) }

// translator reads Python's syntax. After a fault it has no input left, so every loop ends.
type translator struct {
	rest string
	err  error
	// ascii and verbose are the flags a and x, which regexp2 does not know or reads differently.
	ascii, verbose bool
	// globalFlags are those of i, m and s that hold for the whole expression.
	globalFlags string
	depth       int
	// groups holds the capturing groups so far; one that is still open is nil.
	groups []*piece
	names  map[string]int
	// conditions are the groups that conditionals ask about, which may come later.
	conditions []int
}

func translate(expr string) (string, error) {
	if len(expr) > maxLength {
		return "", fmt.Errorf("a regex longer than the limit of %d bytes is %w", maxLength, ErrUnsupported)
	}
	t := translator{rest: expr, names: map[string]int{}}
	whole := join(t.branches())
	if t.rest != "" {
		t.fail("a ) closes nothing")
	}
	if len(t.conditions) > 0 && slices.Max(t.conditions) > len(t.groups) {
		t.fail("a condition names no group")
	}
	if t.globalFlags != "" {
		whole.text = "(?" + t.globalFlags + ":" + whole.text + ")"
	}
	return whole.text, t.err
}

func (t *translator) fail(reason string) { t.stop(errors.New(reason)) }

func (t *translator) stop(err error) {
	if t.err == nil {
		t.err = err
	}
	t.rest = ""
}

func (t *translator) accept(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) next() rune {
	r, width := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[width:]
	return r
}

// run takes up to limit characters of a set.
func (t *translator) run(set string, limit int) string {
	end := min(len(t.rest)-len(strings.TrimLeft(t.rest, set)), limit)
	taken := t.rest[:end]
	t.rest = t.rest[end:]
	return taken
}

// until takes the text before the next closer, and the closer.
func (t *translator) until(closer string) string {
	text, rest, found := strings.Cut(t.rest, closer)
	if t.rest = rest; !found {
		t.fail("a " + closer + " is missing")
	}
	return text
}

func (t *translator) branches() []piece {
	branches := []piece{t.sequence(t.depth == 0)}
	for t.accept("|") {
		branches = append(branches, t.sequence(false))
	}
	return branches
}

func join(branches []piece) piece {
	joined := piece{least: unbounded}
	texts := make([]string, len(branches))
	for i, b := range branches {
		texts[i], joined.least, joined.most = b.text, min(joined.least, b.least), max(joined.most, b.most)
	}
	joined.text = strings.Join(texts, "|")
	return joined
}

// sequence reads one branch. Flags for the whole expression may stand only at the start of the first.
func (t *translator) sequence(first bool) piece {
	var pieces []piece
	for t.rest != "" && t.rest[0] != '|' && t.rest[0] != ')' {
		if t.skipComment() || first && len(pieces) == 0 && t.leadingFlags() {
			continue
		}
		if least, most, ok := t.count(); !ok {
			pieces = append(pieces, t.atom())
		} else if last := len(pieces) - 1; last < 0 || pieces[last].kind != ordinary {
			t.fail("there is nothing to repeat; in a regex, write .* where a glob has *")
		} else {
			pieces[last] = t.repeat(pieces[last], least, most)
		}
	}
	var whole piece
	var text strings.Builder
	for _, p := range pieces {
		text.WriteString(p.text)
		whole.least, whole.most = capped(int64(whole.least)+int64(p.least)), capped(int64(whole.most)+int64(p.most))
	}
	whole.text = text.String()
	return whole
}

func (t *translator) skipComment() bool {
	switch {
	case t.accept("(?#"):
		t.until(")")
	case t.verbose && t.accept("#"):
		_, t.rest, _ = strings.Cut(t.rest, "\n")
	default:
		return t.verbose && t.run(" \t\n\r\v\f", unbounded) != ""
	}
	return true
}

const digits = "0123456789"

// count reads a quantifier, if one comes next. Braces that hold no count are plain text.
func (t *translator) count() (least, most int, ok bool) {
	start := t.rest
	switch {
	case t.accept("*"):
		return 0, unbounded, true
	case t.accept("+"):
		return 1, unbounded, true
	case t.accept("?"):
		return 0, 1, true
	case strings.HasPrefix(start, "{}") || !t.accept("{"):
		return 0, 0, false
	}
	low := t.run(digits, unbounded)
	high := low
	if t.accept(",") {
		high = t.run(digits, unbounded)
	}
	if !t.accept("}") {
		t.rest = start
		return 0, 0, false
	}
	if least, most = number(low, 0), number(high, unbounded); least > most {
		t.fail("a repeat's least count is above its most")
	}
	return least, most, true
}

func number(text string, otherwise int) int {
	if text == "" {
		return otherwise
	}
	n, _ := strconv.ParseInt(text, 10, 32) // Out of range gives the largest value.
	return int(n)
}

func (t *translator) repeat(p piece, least, most int) piece {
	limit := ""
	if most < unbounded {
		limit = strconv.Itoa(most)
	}
	text := fmt.Sprintf("(?:%s){%d,%s}", p.text, least, limit)
	if t.accept("?") {
		text += "?"
	} else if t.accept("+") {
		text = atomicGroup(text)
	}
	return piece{text, capped(int64(p.least) * int64(least)), capped(int64(p.most) * int64(most)), repeated}
}

func (t *translator) atom() piece {
	switch r := t.next(); r {
	case '(':
		return t.group()
	case '[':
		return single(t.class())
	case '\\':
		return t.escape()
	case '^', '$':
		return piece{text: string(r), kind: position}
	case '.':
		return single(".")
	default:
		return single(literal(r))
	}
}

func single(text string) piece { return piece{text: text, least: 1, most: 1} }
