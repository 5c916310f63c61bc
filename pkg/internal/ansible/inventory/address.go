package inventory

import (
	"net/netip"
	"strconv"
	"strings"
	"unicode"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

var addressRange = memo.Regexp(`(?i)\[(?:[a-z]:[a-z]|[0-9]+:[0-9]+)(?::[0-9]+)?\]`)

// splitPort takes the port off name:22 or [address]:22, as Ansible's parse_address does.
// The port stays in a name that is not a valid host name or address. Port 0 is none.
func splitPort(text string, allowRanges bool) (name string, port int64) {
	name, digits := cutPort(text)
	if digits == "" {
		return text, 0
	}
	if inner, ok := strings.CutPrefix(name, "["); ok && strings.HasSuffix(inner, "]") &&
		isBalanced(inner[:len(inner)-1]) {
		name = inner[:len(inner)-1]
		if rest, innerPort := cutPort(name); innerPort != "" && !hasBareColon(rest) {
			name, digits = rest, innerPort
		}
	} else if hasBareColon(name) {
		return text, 0
	}
	plain, hasRange := name, strings.Contains(name, "[")
	if hasRange {
		plain = addressRange().ReplaceAllString(name, "0")
	}
	if hasRange && !allowRanges || !isHostName(plain) && !isIPv6(name) {
		return text, 0
	}
	port, _ = strconv.ParseInt(digits, 10, 64)
	return name, port
}

// WithoutPort returns the name that add_host gives to a host written as text.
func WithoutPort(text string) string {
	name, _ := splitPort(text, false)
	return name
}

// IsAddress reports whether text, which has a colon, is one address: with a port, or in IPv6. It may hold ranges.
func IsAddress(text string) bool {
	name, _ := splitPort(text, true)
	return name != text || isIPv6(text)
}

func cutPort(text string) (name, digits string) {
	if i := strings.LastIndexByte(text, ':'); i >= 0 && isDigits(text[i+1:]) {
		return text[:i], text[i+1:]
	}
	return text, ""
}

// isBalanced reports whether every "]" of text closes a "[".
func isBalanced(text string) bool {
	for {
		before, after, found := strings.Cut(text, "]")
		if found != strings.Contains(before, "[") {
			return false
		}
		if !found {
			return true
		}
		text = after
	}
}

// hasBareColon reports whether text has a colon outside brackets.
func hasBareColon(text string) bool {
	inside := false
	for _, c := range []byte(text) {
		if c == ':' && !inside {
			return true
		}
		inside = c == '[' || inside && c != ']'
	}
	return false
}

func isHostName(name string) bool {
	for label := range strings.SplitSeq(name, ".") {
		if label == "" || label[0] == '-' || strings.HasSuffix(label, "-") || strings.HasSuffix(label, "_") ||
			strings.ContainsFunc(label, func(r rune) bool { return r != '-' && !isWordChar(r) }) {
			return false
		}
	}
	return true
}

var (
	hexRange   = memo.Regexp(`(?i)\[[0-9a-f]+:[0-9a-f]+(?::[0-9]+)?\]`)
	hexGroups  = memo.Regexp(`(?i)^(?:[0-9a-f]{1,4}|\x00)?(?::(?:[0-9a-f]{1,4}|\x00)?)+$`)
	mappedIPv4 = memo.Regexp(`(?i)^(?:::|::ffff:|(?:0:){5}(?:0|ffff):)(?:(?:\d+|\x00)(?:\.|$)){4}$`)
)

// isIPv6 is stricter than the standard, like Ansible: an IPv4 ending needs one of the usual prefixes, and `::` at
// either end must replace at least two groups. A range, marked here by a NUL, may be a whole group.
func isIPv6(name string) bool {
	if strings.Count(name, ":") < 2 {
		return false
	}
	name = hexRange().ReplaceAllString(name, "\x00")
	if strings.Contains(name, ".") {
		return mappedIPv4().MatchString(name) && !strings.HasSuffix(name, ".")
	}
	_, err := netip.ParseAddr(strings.ReplaceAll(name, "\x00", "0"))
	return err == nil && strings.Count(name, ":") <= 7 && hexGroups().MatchString(name)
}

// isWordChar is Python's \w.
func isWordChar(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) }

// SafeName returns name as Ansible rewrites it: a leading digit, and each character other than a letter
// or a digit, becomes an underscore. A name that this changes is one that Ansible calls invalid.
func SafeName(name string) string {
	first := true
	return strings.Map(func(r rune) rune {
		if !isWordChar(r) || first && unicode.IsDigit(r) {
			r = '_'
		}
		first = false
		return r
	}, name)
}
