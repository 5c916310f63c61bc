package pyre

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const octalDigits = "01234567"

// literal escapes r so that it matches itself, inside or outside a class.
func literal(r rune) string {
	if r > 0xffff || unicode.IsLetter(r) {
		return string(r)
	}
	return fmt.Sprintf(`\u%04x`, r)
}

// members returns the characters of \d, \s or \w, for use inside a class.
func (t *translator) members(letter byte) string {
	sets := map[byte]string{'d': `\p{Nd}`, 's': `\s\x1c-\x1f`, 'w': `\p{L}\p{N}_`}
	if t.ascii {
		sets = map[byte]string{'d': `0-9`, 's': `\t-\r `, 'w': `a-zA-Z0-9_`}
	}
	return sets[letter]
}

// category reads the letter of \d, \s, \w or their opposites, if one comes next, and returns its class.
func (t *translator) category() (string, bool) {
	if letter := t.run("dsw", 1); letter != "" {
		return "[" + t.members(letter[0]) + "]", true
	}
	if letter := t.run("DSW", 1); letter != "" {
		return "[^" + t.members(strings.ToLower(letter)[0]) + "]", true
	}
	return "", false
}

// escape reads what follows a backslash outside a class.
func (t *translator) escape() piece {
	if class, ok := t.category(); ok {
		return single(class)
	}
	word := "[" + t.members('w') + "]"
	switch {
	case t.accept("A"):
		return piece{text: `\A`, kind: position}
	case t.accept("Z"), t.accept("z"):
		return piece{text: `\z`, kind: position}
	case t.accept("b"):
		return piece{text: fmt.Sprintf(`(?:(?<=%s)(?!%[1]s)|(?<!%[1]s)(?=%[1]s))`, word), kind: position}
	case t.accept("B"):
		return piece{text: fmt.Sprintf(`(?:(?<=%s)(?=%[1]s)|(?<!%[1]s)(?!%[1]s))`, word), kind: position}
	}
	// Digits refer to a group, unless they start with 0 or are three octal digits.
	if octal := len(t.rest) - len(strings.TrimLeft(t.rest, octalDigits)); octal < 3 && !strings.HasPrefix(t.rest, "0") {
		if group := t.run(digits, 2); group != "" {
			return t.reference(number(group, 0))
		}
	}
	return single(literal(t.escapedCharacter()))
}

func (t *translator) escapedCharacter() rune {
	if octal := t.run(octalDigits, 3); octal != "" {
		return t.code(octal, 8, 0o377)
	}
	if t.rest == "" {
		t.fail("it ends in a backslash")
	}
	r := t.next()
	if i := strings.IndexRune("abfnrtv", r); i >= 0 {
		return rune("\a\b\f\n\r\t\v"[i])
	}
	if i := strings.IndexRune("xuU", r); i >= 0 {
		length := 2 << i
		hex := t.run(digits+"abcdefABCDEF", length)
		if len(hex) < length {
			t.fail(fmt.Sprintf(`\%c needs %d hex digits`, r, length))
		}
		return t.code(hex, 16, unicode.MaxRune)
	}
	if r == 'N' && t.accept("{") {
		t.stop(fmt.Errorf(`\N{...} in a regex is %w`, ErrUnsupported))
	} else if r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
		t.fail(fmt.Sprintf(`Python has no escape \%c`, r))
	}
	return r
}

func (t *translator) code(text string, base int, largest int64) rune {
	code, err := strconv.ParseInt(text, base, 32)
	if err != nil || code > largest {
		t.fail("a character code is out of range")
		return 0
	}
	return rune(code)
}

// class reads what follows an opening bracket. A negated category cannot be nested in a class, so each category becomes
// an alternative.
func (t *translator) class() string {
	negated := t.accept("^")
	var members strings.Builder
	var branches []string
	for first := true; t.err == nil && (first || !t.accept("]")); first = false {
		low, category := t.classMember()
		switch {
		case !strings.HasPrefix(t.rest, "-]") && t.accept("-"):
			high, other := t.classMember()
			if category != "" || other != "" || high < low {
				t.fail("a range of characters is reversed or invalid")
			}
			members.WriteString(literal(low) + "-" + literal(high))
		case category != "":
			branches = append(branches, category)
		default:
			members.WriteString(literal(low))
		}
	}
	if members.Len() > 0 {
		branches = append(branches, "["+members.String()+"]")
	}
	if negated {
		return "(?!" + strings.Join(branches, "|") + ")(?s:.)"
	}
	return "(?>" + strings.Join(branches, "|") + ")"
}

func (t *translator) classMember() (r rune, category string) {
	if t.rest == "" {
		t.fail("a [ is never closed")
	}
	if !t.accept(`\`) {
		return t.next(), ""
	}
	if category, ok := t.category(); ok {
		return 0, category
	}
	return t.escapedCharacter(), ""
}
