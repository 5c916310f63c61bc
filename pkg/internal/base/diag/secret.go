package diag

import (
	"regexp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Masked stands in for a secret, whatever its length.
const Masked = "***"

// maxTextLength is how many bytes of a name or message are kept. A "name" may be a whole stray line.
const maxTextLength = 4096

var (
	secretKey = memo.Regexp(`(?i)passw|passphrase|secret|token|credential|authorization|^vault_|` +
		`(pass|pwd|psk|salt|[_.-]pw|[_.-]auth|[a-z0-9][_.-]?key)([_.-]|\d*$)`)
	aboutSecret = memo.Regexp(`(?i)[_.-](files?|path|dir|name|user|length|enabled|checking|hosts|servers|nodes|group)$`)
	// assignment is a key, with its closing quote if it has one, and what parts it from its value.
	assignment = memo.Regexp(`([\w.-]+)(\\?["']\]?)?([ \t]*(?:=+|:)[ \t]*|[ \t]+)`)
	nextWord   = memo.Regexp(`^[ \t]+[\w.-]+=[^=\s]`)
	nextEntry  = memo.Regexp(`^,\s*["']?[\w.-]+["']?:`)
	operator   = memo.Regexp(`^((is|in|and|or|not|if|else)\b|[|~}%)]\S?(\s|["']|$))`)
	// The first group of each of these is a secret under any key.
	secretShapes = []func() *regexp.Regexp{
		memo.Regexp(`://[^\s/:@]*:(\S+)@`),
		memo.Regexp(`\b(?:Bearer|Basic) +([\w.~+/=-]{8,})`),
		memo.Regexp(`\bsshpass +-p *('[^']*|"[^"]*|\S+)`),
		memo.Regexp(`\b(?:mysql|mariadb)[\w-]* (?:.* )?-p('[^']*|"[^"]*|\S+)`),
		memo.Regexp(`PRIVATE KEY-----(.+)`),
		memo.Regexp(`\b((?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hvs\.|AKIA|eyJ)[\w.-]{16,})`),
		memo.Regexp(`(\$(?:[156y]|2[aby]|argon2\w*)\$[^\s"']{8,})`),
	}
	// Whatever secretKey or a shape matches holds one of these, in some case. Most texts hold none, and are spared the search.
	secretHints = strings.Fields(`pass secret token credential auth vault_ pw psk salt key :// bearer basic mysql mariadb $
		gh github_pat_ glpat- xox hvs. akia eyj`)
	quotedText = memo.Regexp(`"(?:[^"\\]|\\.)*"?`)
	yamlKey    = memo.Regexp(`^[\s-]*["']?([^\s"':=]+)["']?[ \t]*:(?:[ \t]+|$)(?:[&!]\S*[ \t]*)*`)
)

// Range is the bytes of a text from Start up to End.
type Range struct{ Start, End int }

// Mask returns a name or a piece of a file with all that looks like a secret masked.
func Mask(text string) string {
	text = bounded(text)
	return hide(text, secretsIn(text, false))
}

// MaskMessage is Mask for a sentence, in which a colon outside quotes introduces no value.
func MaskMessage(text string) string {
	if text = bounded(text); !hintsAtSecret(text) {
		return text
	}
	text = quotedText().ReplaceAllStringFunc(text, func(quoted string) string {
		inner, closed := strings.CutSuffix(quoted[1:], `"`)
		if closed {
			return `"` + Mask(inner) + `"`
		}
		return `"` + Mask(inner)
	})
	return hide(text, secretsIn(text, true))
}

func bounded(text string) string {
	if len(text) <= maxTextLength {
		return text
	}
	return strings.ToValidUTF8(text[:maxTextLength], "") + "..."
}

// Secrets returns, in order, the parts of line's text that look like secrets. line starts where a line
// of its file does; the lines above tell whether it lies inside the value of a secret YAML key.
func Secrets(line source.Span) []Range {
	text := line.Text()
	found := secretsIn(text, false)
	nested, scalar := underSecretKey(line)
	start := indentOf(text)
	if key := yamlKey().FindString(text); key != "" && !scalar {
		start = len(key)
	}
	if nested && start < len(text) {
		found = merged(append(found, Range{start, len(text)}))
	}
	return found
}

// underSecretKey tells whether a secret key encloses line, and whether as a scalar that runs over several lines.
func underSecretKey(line source.Span) (nested, scalar bool) {
	depth := indentOf(line.Text())
	for n := line.From().Line - 1; n > 0 && depth > 0; n-- {
		text := line.File.Line(n).Text()
		indent := indentOf(text)
		if indent >= depth || indent == len(text) || text[indent] == '#' {
			continue
		}
		depth = indent
		text = bounded(text)
		if key := yamlKey().FindStringSubmatch(text); key != nil && IsSecretKey(key[1]) {
			value := text[len(key[0]):]
			nested, scalar = true, scalar || value != "" && value[0] != '#'
		}
	}
	return nested, scalar
}

// indentOf counts the dashes of list items too, since YAML does.
func indentOf(text string) int {
	rest := strings.TrimLeft(text, " \t")
	for strings.HasPrefix(rest, "- ") {
		rest = strings.TrimLeft(rest[1:], " ")
	}
	return len(text) - len(rest)
}

// IsSecretKey tells whether the name of a variable or a key says that its value is a secret.
func IsSecretKey(key string) bool {
	return secretKey().MatchString(key) && !aboutSecret().MatchString(key)
}

func hintsAtSecret(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(secretHints, func(hint string) bool { return strings.Contains(text, hint) })
}

func secretsIn(text string, sentence bool) []Range {
	if !hintsAtSecret(text) {
		return nil
	}
	var found []Range
	for _, shape := range secretShapes {
		for _, at := range shape().FindAllStringSubmatchIndex(text, -1) {
			found = append(found, Range{at[2], at[3]})
		}
	}
	for _, at := range assignment().FindAllStringSubmatchIndex(text, -1) {
		p := pair{before: text[:at[0]], key: text[at[2]:at[3]], quoted: at[4] >= 0, separator: text[at[6]:at[7]], rest: text[at[1]:]}
		if p.rest == "" || !IsSecretKey(p.key) {
			continue
		}
		if length := p.valueLength(sentence); length > 0 {
			found = append(found, Range{at[1], at[1] + length})
		}
	}
	return merged(found)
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
		if p.quoted || operator().MatchString(p.rest) || !strings.HasPrefix(p.key, "--") && !strings.HasPrefix(p.key, "ansible_") {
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
