package source_test

import (
	"math"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

func TestTheFactorRaisesALimit(t *testing.T) {
	limit := source.LimitCount(10, "hosts")
	for _, c := range []struct {
		factor string
		max    int
		words  string
	}{
		{"", 10, "the limit of 10 hosts (INVCHECK_SIZE_FACTOR=2 doubles it)"},
		{"3", 30, "the limit of 30 hosts (INVCHECK_SIZE_FACTOR=6 doubles it)"},
		{"1.5", 10, "the limit of 10 hosts (INVCHECK_SIZE_FACTOR takes a whole number, such as 2)"},
		{"0", 10, "the limit of 10 hosts (INVCHECK_SIZE_FACTOR takes a whole number, such as 2)"},
	} {
		t.Setenv(source.FactorVariable, c.factor)
		if !limit.Allows(c.max) || limit.Allows(c.max+1) || limit.String() != c.words {
			t.Errorf("factor %q gives %d, %s", c.factor, limit.Max(), limit)
		}
	}
	t.Setenv(source.FactorVariable, "1000")
	if got := source.FileSize.Max(); got != math.MaxInt32 {
		t.Errorf("a file may have %d bytes, which its offsets cannot hold", got)
	}
}
