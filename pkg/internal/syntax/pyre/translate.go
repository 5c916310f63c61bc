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

// piece is part of an expression in regexp2's syntax, with the minimum and maximum number of characters that it
// matches.
type piece struct {
	text             string
	minimum, maximum int
	kind             pieceKind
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

// translator converts Python's syntax to regexp2's. An error discards the remaining input, so that every loop ends.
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
	// conditions are the groups that conditionals test, which may be defined later.
	conditions []int
}

func translate(expr string) (string, error) {
	if len(expr) > maxLength {
		return "", fmt.Errorf("a regex longer than the limit of %d bytes is %w", maxLength, ErrUnsupported)
	}
	t := translator{rest: expr, names: map[string]int{}}
	whole := join(t.branches())
	if t.rest != "" {
		t.fail("a ) has no matching (")
	}
	if len(t.conditions) > 0 && slices.Max(t.conditions) > len(t.groups) {
		t.fail("a conditional refers to a group that does not exist")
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

// run consumes up to limit characters that are in set.
func (t *translator) run(set string, limit int) string {
	end := min(len(t.rest)-len(strings.TrimLeft(t.rest, set)), limit)
	taken := t.rest[:end]
	t.rest = t.rest[end:]
	return taken
}

// until consumes the input up to and including closer, and returns the text before it.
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
	joined := piece{minimum: unbounded}
	texts := make([]string, len(branches))
	for i, b := range branches {
		texts[i] = b.text
		joined.minimum, joined.maximum = min(joined.minimum, b.minimum), max(joined.maximum, b.maximum)
	}
	joined.text = strings.Join(texts, "|")
	return joined
}

// sequence reads one branch. Flags for the whole expression are allowed only at the start of the first.
func (t *translator) sequence(first bool) piece {
	var pieces []piece
	for t.rest != "" && t.rest[0] != '|' && t.rest[0] != ')' {
		if t.skipComment() || first && len(pieces) == 0 && t.leadingFlags() {
			continue
		}
		if minimum, maximum, ok := t.count(); !ok {
			pieces = append(pieces, t.atom())
		} else if last := len(pieces) - 1; last < 0 || pieces[last].kind != ordinary {
			t.fail("there is nothing to repeat; in a regex, write .* where a glob has *")
		} else {
			pieces[last] = t.repeat(pieces[last], minimum, maximum)
		}
	}
	var whole piece
	var text strings.Builder
	for _, p := range pieces {
		text.WriteString(p.text)
		whole.minimum = capped(int64(whole.minimum) + int64(p.minimum))
		whole.maximum = capped(int64(whole.maximum) + int64(p.maximum))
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

// count reads a quantifier, if one comes next. Braces without a count are literal text.
func (t *translator) count() (minimum, maximum int, ok bool) {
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
	if minimum, maximum = number(low, 0), number(high, unbounded); minimum > maximum {
		t.fail("a quantifier's minimum is greater than its maximum")
	}
	return minimum, maximum, true
}

func number(text string, otherwise int) int {
	if text == "" {
		return otherwise
	}
	n, _ := strconv.ParseInt(text, 10, 32) // Out of range gives the largest value.
	return int(n)
}

func (t *translator) repeat(p piece, minimum, maximum int) piece {
	limit := ""
	if maximum < unbounded {
		limit = strconv.Itoa(maximum)
	}
	text := fmt.Sprintf("(?:%s){%d,%s}", p.text, minimum, limit)
	if t.accept("?") {
		text += "?"
	} else if t.accept("+") {
		text = atomicGroup(text)
	}
	return piece{text, capped(int64(p.minimum) * int64(minimum)), capped(int64(p.maximum) * int64(maximum)), repeated}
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

func single(text string) piece { return piece{text: text, minimum: 1, maximum: 1} }
