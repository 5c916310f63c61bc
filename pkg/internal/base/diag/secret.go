package diag

import (
	"regexp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// This file and secret_*.go recognise secrets in text, by name and by shape. Package eval/secret applies them to the
// values of variables, and adds what it knows of a value's origin.

// Masked replaces a secret, whatever its length.
const Masked = "***"

// maxTextLength is how many bytes of a name or message are kept. A "name" may be a whole stray line.
const maxTextLength = 4096

// The basic patterns are part of a finding's Identity, which baselines store, so they must not change.
// New patterns belong in secret_patterns.go.
var (
	basicName = memo.Regexp(`(?i)passw|passphrase|secret|token|credential|authorization|^vault_|` +
		`(pass|pwd|psk|salt|[_.-]pw|[_.-]auth|[a-z0-9][_.-]?key)([_.-]|\d*$)`)
	// aboutSecret matches a name such as password_file, whose value only describes a secret.
	aboutSecret = memo.Regexp(`(?i)[_.-](files?|path|dir|name|user|length|enabled|checking|hosts|servers|nodes|group)$`)
	basicShapes = []shape{
		newShape("@", `://[^\s/:@]*:(\S+)@`),
		newShape("bearer basic", `\b(?:Bearer|Basic) +([\w.~+/=-]{8,})`),
		newShape("sshpass", `\bsshpass +-p *('[^']*|"[^"]*|\S+)`),
		newShape("mysql mariadb", `\b(?:mysql|mariadb)[\w-]* (?:.* )?-p('[^']*|"[^"]*|\S+)`),
		newShape("private", `PRIVATE KEY-----(.+)`),
		newShape("gh github_pat_ glpat- xox hvs. akia eyj",
			`\b((?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hvs\.|AKIA|eyJ)[\w.-]{16,})`),
		newShape("$", `(\$(?:[156y]|2[aby]|argon2\w*)\$[^\s"']{8,})`),
	}
)

// shape is the form of a secret that has no name. The first group of its pattern is the secret.
type shape struct {
	// Every match contains one of the hints, in some case. Most texts contain none and need no search.
	hints   []string
	pattern func() *regexp.Regexp
}

func newShape(hints, pattern string) shape { return shape{strings.Fields(hints), memo.Regexp(pattern)} }

var (
	// assignment is a key, its closing quote if it has one, and the separator before its value.
	assignment = memo.Regexp(`([\w.-]+)(\\?["']\]?)?([ \t]*(?:=+|:)[ \t]*|[ \t]+)`)
	nextWord   = memo.Regexp(`^[ \t]+[\w.-]+=[^=\s]`)
	nextEntry  = memo.Regexp(`^,\s*["']?[\w.-]+["']?:`)
	operator   = memo.Regexp(`^((is|in|and|or|not|if|else)\b|[|~}%)]\S?(\s|["']|$))`)
	quotedText = memo.Regexp(`"(?:[^"\\]|\\.)*"?`)
)

// Range is the bytes of a text from Start up to End.
type Range struct{ Start, End int }

// Mask returns a name or a line of text with everything that looks like a secret masked.
func Mask(text string) string {
	text = bounded(text)
	return hide(text, secretsIn(text))
}

// MaskLiterals is like Mask for a line of code. It leaves a value that a template or a variable supplies, unless that
// has a default, which may be the secret itself.
func MaskLiterals(text string) string {
	text = bounded(text)
	return hide(text, slices.DeleteFunc(secretsIn(text), func(r Range) bool {
		part := text[r.Start:r.End]
		hasAny := func(marks ...string) bool {
			return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(part, mark) })
		}
		return hasAny("{{", "${") && !hasAny("default(", " d(", "|d(", ":-")
	}))
}

// MaskMessage is like Mask for a sentence, in which a colon outside quotes introduces no value.
func MaskMessage(text string) string {
	text = quotedText().ReplaceAllStringFunc(bounded(text), func(quoted string) string {
		inner, closed := strings.CutSuffix(quoted[1:], `"`)
		if closed {
			return `"` + Mask(inner) + `"`
		}
		return `"` + Mask(inner)
	})
	return hide(text, merged(append(basicSecrets(text, true), extraSecrets(text, true)...)))
}

// maskIdentity masks a finding's name with the basic patterns only.
func maskIdentity(name string) string {
	name = bounded(name)
	return hide(name, merged(basicSecrets(name, false)))
}

func bounded(text string) string {
	if len(text) <= maxTextLength {
		return text
	}
	return strings.ToValidUTF8(text[:maxTextLength], "") + "..."
}

// secretsIn returns, in order, the parts of a line that look like secrets.
func secretsIn(text string) []Range {
	return merged(append(basicSecrets(text, false), extraSecrets(text, false)...))
}

func isBasicName(name string) bool {
	return containsAny(name, nameHints) && basicName().MatchString(name) && !aboutSecret().MatchString(name)
}

func basicSecrets(text string, sentence bool) []Range {
	found := matchShapes(text, basicShapes)
	if !containsAny(text, nameHints) {
		return found
	}
	return append(found, assignedValues(text, func(p pair) int {
		if !isBasicName(p.key) {
			return 0
		}
		return p.valueLength(sentence)
	})...)
}

// containsAny reports whether text contains one of the lower-case words, in any case.
func containsAny(text string, words []string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

func matchShapes(text string, shapes []shape) []Range {
	var found []Range
	for _, shape := range shapes {
		if !containsAny(text, shape.hints) {
			continue
		}
		for _, at := range shape.pattern().FindAllStringSubmatchIndex(text, -1) {
			found = append(found, Range{at[2], at[3]})
		}
	}
	return found
}

// assignedValues returns the values in text for which secretLength is not 0.
func assignedValues(text string, secretLength func(pair) int) []Range {
	var found []Range
	for _, at := range assignment().FindAllStringSubmatchIndex(text, -1) {
		p := pair{
			before: text[:at[0]], key: text[at[2]:at[3]], quoted: at[4] >= 0,
			separator: text[at[6]:at[7]], rest: text[at[1]:],
		}
		if p.rest == "" {
			continue
		}
		if length := secretLength(p); length > 0 {
			found = append(found, Range{at[1], at[1] + length})
		}
	}
	return found
}

// pair is a key and the text around it.
type pair struct {
	before, key, separator, rest string
	quoted                       bool
}

// valueLength returns how much of the rest is the key's value, if any. Lines are quoted because they are
// broken, so a value runs up to the next key: a stray word after a password may be a part of it.
func (p pair) valueLength(sentence bool) int {
	sign := strings.TrimSpace(p.separator)
	isWord := func(rest string) bool { return rest[0] == ' ' || rest[0] == '\t' }
	switch {
	case sentence:
		if p.separator != "=" || strings.HasPrefix(p.rest, Masked) {
			return 0
		}
		return lengthUntil(p.rest, isWord)
	case sign == "":
		takesValue := strings.HasPrefix(p.key, "--") || strings.HasPrefix(p.key, "ansible_")
		if p.quoted || operator().MatchString(p.rest) || !takesValue {
			return 0
		}
		return lengthUntil(p.rest, isWord)
	case p.separator == ":" && !p.quoted && (strings.HasSuffix(p.before, "[") || !strings.Contains(p.key, "_")):
		return 0 // A section header or a host pattern.
	case strings.Trim(p.before, " \t-\"'") == "" || p.rest[0] == '{' || p.rest[0] == '[':
		return len(p.rest)
	case sign != ":":
		return lengthUntil(p.rest, nextWord().MatchString)
	case strings.Contains(p.before, "{"):
		return len(strings.TrimRight(p.rest[:lengthUntil(p.rest, nextEntry().MatchString)], "}] "))
	}
	return len(p.rest)
}

// lengthUntil returns the first offset outside quotes at which ends holds, or the length of text.
func lengthUntil(text string, ends func(rest string) bool) int {
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case ends(text[i:]):
			return i
		}
	}
	return len(text)
}

func merged(ranges []Range) []Range {
	slices.SortFunc(ranges, func(a, b Range) int { return a.Start - b.Start })
	var out []Range
	for _, r := range ranges {
		if last := len(out) - 1; last >= 0 && r.Start <= out[last].End {
			out[last].End = max(out[last].End, r.End)
		} else {
			out = append(out, r)
		}
	}
	return out
}

func hide(text string, secrets []Range) string {
	for _, r := range slices.Backward(secrets) {
		text = text[:r.Start] + Masked + text[r.End:]
	}
	return text
}
