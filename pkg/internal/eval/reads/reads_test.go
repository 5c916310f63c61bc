package reads

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

func TestOccursInFindsWhatSplittingFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(length int, letters string) string {
		var b strings.Builder
		for range length {
			b.WriteByte(letters[random.IntN(len(letters))])
		}
		return b.String()
	}
	for range 5000 {
		names, in := []string{text(1+random.IntN(5), "ab"), text(3, "ab")}, text(random.IntN(30), "aabb ")
		want := slices.ContainsFunc(strings.Fields(in), func(word string) bool { return slices.Contains(names, word) })
		if got := newWordSet(names).occursIn(in); got != want {
			t.Fatalf("%q in %q: got %v, want %v", names, in, got, want)
		}
	}
}

func TestPatternOf(t *testing.T) {
	for _, c := range []struct{ expr, fits, other string }{
		{`kind ~ '_port'`, "tcp_port", "port_tcp"},
		{`'a.' + x + y`, "a.b", "axb"},
		{`'%s_to_%d' | format(x, y)`, "a_to_1", "a_from_1"},
		{`'{}_dir'.format(x)`, "home_dir", "home"},
		{`'ip_%s' % x`, "ip_4", "ipv4"},
		{`'one' if x else 'two_' ~ y`, "two_b", "three"},
	} {
		expr, err := jinja.ParseExpr(c.expr)
		if err != nil {
			t.Fatal(err)
		}
		pattern := regexp.MustCompile("^(?:" + patternOf(expr) + ")$")
		if !pattern.MatchString(c.fits) || pattern.MatchString(c.other) {
			t.Errorf("%s gives %s, which must fit %s and not %s", c.expr, pattern, c.fits, c.other)
		}
	}
}
