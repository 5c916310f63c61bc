package jinja

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

var conversionSyntax = memo.Regexp(`^[-0]?\d{0,2}(?:\.\d)?[sdif]`)

// printf is Python's format % args.
func (c *call) printf(format string, args []any) any {
	var t text
	for {
		plain, rest, found := strings.Cut(format, "%")
		t.add(plain)
		if !found {
			c.assume(len(args) == 0)
			return t.value()
		}
		if format, found = strings.CutPrefix(rest, "%"); found {
			t.add("%")
			continue
		}
		conversion := conversionSyntax().FindString(rest)
		if conversion == "" || len(args) == 0 {
			return Unknown{}
		}
		c.convert(&t, conversion, args[0])
		format, args = rest[len(conversion):], args[1:]
	}
}

func (c *call) convert(t *text, conversion string, v any) {
	flags, verb := conversion[:len(conversion)-1], conversion[len(conversion)-1]
	switch {
	case conversion == "s":
		c.write(t, v)
	case verb == 's':
		t.add(fmt.Sprintf("%"+strings.TrimLeft(flags, "0")+"s", c.str(v)))
	case verb == 'f':
		t.add(fmt.Sprintf("%"+conversion, c.number(v)))
	default:
		c.assume(!strings.Contains(flags, "."))
		t.add(fmt.Sprintf("%"+flags+"d", c.integer(v)))
	}
}

// format is Python's str.format, for fields that are empty, a number or a name.
func (c *call) format(format string) any {
	var t text
	for next := 0; ; {
		at := strings.IndexAny(format, "{}")
		if at < 0 {
			t.add(format)
			return t.value()
		}
		t.add(format[:at])
		brace, rest := format[at:at+1], format[at+1:]
		if strings.HasPrefix(rest, brace) {
			t.add(brace)
			format = rest[1:]
			continue
		}
		field, rest, closed := strings.Cut(rest, "}")
		if brace == "}" || !closed {
			return Unknown{}
		}
		place, err := strconv.Atoi(field)
		if field == "" {
			place, next = next, next+1
		} else if err != nil {
			place = byName
		}
		c.write(&t, c.required(place, field))
		format = rest
	}
}
