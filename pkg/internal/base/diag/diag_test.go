package diag

import (
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

func TestParseSeverity(t *testing.T) {
	for name, want := range map[string]Severity{"note": Note, "warning": Warning, "error": Error} {
		if got, err := ParseSeverity(name); got != want || err != nil || got.String() != name {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
	for _, name := range []string{"", "Error", "warn"} {
		if _, err := ParseSeverity(name); err == nil {
			t.Errorf("%q is accepted", name)
		}
	}
}

func TestCompareOrdersEveryPair(t *testing.T) {
	early, late := source.NameOf("a"), source.NameOf("b")
	ordered := []Finding{
		{Span: early, Rule: "z"},
		{Span: late, Rule: "a", Name: "z"},
		{Span: late, Rule: "b", Name: "a", Severity: Note},
		{Span: late, Rule: "b", Name: "b", Severity: Error, Message: "z"},
		{Span: late, Rule: "b", Name: "b", Severity: Note, Message: "a", Inventories: []string{"z"}},
		{Span: late, Rule: "b", Name: "b", Severity: Note, Message: "b", Inventories: []string{"a"}},
		{Span: late, Rule: "b", Name: "b", Severity: Note, Message: "b", Inventories: []string{"b"}},
	}
	for i, a := range ordered {
		for j, b := range ordered {
			if got := Compare(a, b); got < 0 != (i < j) || got > 0 != (i > j) {
				t.Errorf("Compare(%d, %d) = %d", i, j, got)
			}
		}
	}
}
