package jinja

import (
	"cmp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

var (
	versionPart = memo.Regexp(`\d+|[a-z]+|[^\da-z.]+`)
	// plainVersion matches numbers with dots between them, which every kind of version orders the same way.
	plainVersion = memo.Regexp(`^(0|[1-9]\d*)(\.(0|[1-9]\d*))*$`)
)

// version implements the version test.
func (c *call) version() any {
	a, b := c.str(c.subject), c.str(c.required(0, "version"))
	op := comparisonNamed(strings.TrimSpace(c.text(c.arg(1, "operator", "eq"))))
	kind := "loose"
	if c.flag(2, "strict", false) {
		kind = "strict"
	}
	kind = c.text(c.arg(3, "version_type", kind))
	if op == "" || !c.succeeded() {
		return Unknown{}
	}
	order := 0
	switch {
	case a == "" || b == "":
		c.refuse(BadVersion)
	case kind == "loose":
		order = c.compareLoosely(a, b)
	default:
		order = c.compareReleases(kind, a, b)
	}
	if op == "==" || op == "!=" {
		return (order == 0) == (op == "==")
	}
	return holds(op, order)
}

// compareLoosely compares part by part. Python refuses to order a number and a word, as in 1.2 and v1.2.
func (c *call) compareLoosely(a, b string) int {
	return slices.CompareFunc(
		versionPart().FindAllString(a, -1),
		versionPart().FindAllString(b, -1),
		func(x, y string) int {
			switch {
			case isDigits(x) != isDigits(y):
				c.refuse(BadVersion)
				return 1
			case isDigits(x):
				return compareDigits(x, y)
			}
			return strings.Compare(x, y)
		},
	)
}

// compareReleases compares strict, semantic and PEP 440 versions that have only numbers.
func (c *call) compareReleases(kind, a, b string) int {
	x, y := strings.Split(a, "."), strings.Split(b, ".")
	fewest, most := min(len(x), len(y)), max(len(x), len(y))
	c.assume(plainVersion().MatchString(a) && plainVersion().MatchString(b))
	switch kind {
	case "strict":
		c.assume(fewest >= 2 && most <= 3)
	case "semver", "semantic":
		c.assume(fewest == 3 && most == 3)
	default:
		c.assume(kind == "pep440")
	}
	pad := func(parts []string) []string { return append(parts, slices.Repeat([]string{"0"}, most-len(parts))...) }
	return slices.CompareFunc(pad(x), pad(y), compareDigits)
}

// compareDigits compares two numbers of any length.
func compareDigits(x, y string) int {
	x, y = strings.TrimLeft(x, "0"), strings.TrimLeft(y, "0")
	return cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y))
}
