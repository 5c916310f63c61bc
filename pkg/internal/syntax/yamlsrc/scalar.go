package yamlsrc

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// class is the type of a scalar under YAML 1.1.
type class uint8

const (
	classCollection class = iota
	classString
	classNull
	classBool
	classInt
	classFloat
	classTimestamp
	classVault
	// classMerge and classDefault are `<<` and `=`, which load only as keys.
	classMerge
	classDefault
)

var (
	intForm   = memo.Regexp(`^[-+]?(0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(:[0-5]?\d)*)$`)
	floatForm = memo.Regexp(`^(([-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)([eE][-+]\d+)?|` +
		`[-+]?\d[\d_]*(:[0-5]?\d)+\.[\d_]*|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)
	timestampForm = memo.Regexp(`^(\d{4})-(\d\d?)-(\d\d?)(?:(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?` +
		`(?:[ \t]*(Z|([-+])(\d\d?)(?::(\d\d))?))?)?$`)
)

// numberCharacters are all the characters that a number or a date may contain.
const numberCharacters = "0123456789_.:+- \tabcdefABCDEFxinINTtZ"

// classify returns the type of a scalar that has neither quotes nor a tag.
func classify(text string) class {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return classNull
	case "yes", "Yes", "YES", "no", "No", "NO", "true", "True", "TRUE", "false", "False", "FALSE",
		"on", "On", "ON", "off", "Off", "OFF":
		return classBool
	case "<<":
		return classMerge
	case "=":
		return classDefault
	}
	switch c := text[0]; {
	case c != '-' && c != '+' && c != '.' && !isDigit(c), strings.Count(text, ".") > 1:
		return classString
	case text == "0", c != '0' && skipDigits(text, 0) == len(text):
		return classInt
	// A quick test rules out IPv6 addresses and command-line options.
	case strings.Contains(text, "::"), strings.TrimLeft(text, numberCharacters) != "":
		return classString
	case intForm().MatchString(text):
		return classInt
	case floatForm().MatchString(text):
		return classFloat
	case len(text) >= len(time.DateOnly) && timestampForm().MatchString(text):
		return classTimestamp
	}
	return classString
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func skipDigits(text string, i int) int {
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return i
}

func (n *Node) scalar() (any, error) {
	switch n.class {
	case classNull:
		return nil, nil
	case classBool:
		return parseBool(n.Text)
	case classInt:
		return parseInt(n.Text)
	case classFloat:
		return parseFloat(n.Text)
	case classTimestamp:
		return parseTimestamp(n.Text)
	case classVault:
		return value.Vault(n.Text), nil
	case classMerge, classDefault:
		return nil, fmt.Errorf("a bare %s is not a value; put it in quotes", n.Text)
	}
	if n.IsUnsafe() {
		return value.Unsafe(n.Text), nil
	}
	return n.Text, nil
}

func parseBool(text string) (any, error) {
	switch strings.ToLower(text) {
	case "yes", "true", "on":
		return true, nil
	case "no", "false", "off":
		return false, nil
	}
	return nil, errors.New("this is not a valid boolean")
}

var errNumber = errors.New("this is read as a number but is not a valid one; put it in quotes")

// splitSign separates a number's sign from its digits, and removes the underscores that YAML allows.
func splitSign(text string) (digits string, negative bool) {
	digits, negative = strings.CutPrefix(strings.ReplaceAll(text, "_", ""), "-")
	return strings.TrimPrefix(digits, "+"), negative
}

func parseInt(text string) (any, error) {
	if small, err := strconv.ParseInt(text, 0, 64); err == nil {
		return small, nil
	}
	if len(text) > value.MaxDigits {
		return nil, fmt.Errorf("this number is longer than the limit of %d digits", value.MaxDigits)
	}
	digits, negative := splitSign(text)
	base := 0
	if strings.Contains(digits, ":") {
		base = 10
	}
	sum := new(big.Int)
	for part := range strings.SplitSeq(digits, ":") {
		digit, ok := new(big.Int).SetString(part, base)
		if !ok {
			return nil, errNumber
		}
		sum.Add(sum.Mul(sum, big.NewInt(60)), digit)
	}
	if negative {
		sum.Neg(sum)
	}
	if sum.IsInt64() {
		return sum.Int64(), nil
	}
	return sum, nil
}

func parseFloat(text string) (any, error) {
	digits, negative := splitSign(text)
	sum := 0.0
	switch strings.ToLower(digits) {
	case ".nan":
		return math.NaN(), nil
	case ".inf":
		digits = "inf"
	}
	for part := range strings.SplitSeq(digits, ":") {
		digit, err := strconv.ParseFloat(part, 64)
		if errors.Is(err, strconv.ErrSyntax) {
			return nil, errNumber
		}
		sum = sum*60 + digit
	}
	if negative {
		sum = -sum
	}
	return sum, nil
}

func parseTimestamp(text string) (any, error) {
	invalid := errors.New("this is read as a date but is not a valid one; put it in quotes")
	m := timestampForm().FindStringSubmatch(text)
	if m == nil {
		return nil, invalid
	}
	field := func(i int) int {
		n, _ := strconv.Atoi(m[i]) // An absent field is 0.
		return n
	}
	iso := fmt.Sprintf("%s-%02d-%02dT%02d:%02d:%02d", m[1], field(2), field(3), field(4), field(5), field(6))
	zone := field(10)*60 + field(11)
	if _, err := time.Parse("2006-01-02T15:04:05", iso); err != nil || field(1) == 0 || zone >= 24*60 {
		return nil, invalid
	}
	if m[4] == "" {
		return value.Timestamp(iso[:len(time.DateOnly)]), nil
	}
	if micro := (m[7] + "000000")[:6]; micro != "000000" {
		iso += "." + micro
	}
	switch {
	case zone != 0:
		iso += fmt.Sprintf("%s%02d:%02d", m[9], zone/60, zone%60)
	case m[8] != "":
		iso += "+00:00"
	}
	return value.Timestamp(iso), nil
}
