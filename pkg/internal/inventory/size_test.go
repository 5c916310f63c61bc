package inventory

import (
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/source"
)

func TestINILinesCountByTheirMemory(t *testing.T) {
	defer func(limit source.SizeLimit) { iniLines = limit }(iniLines)
	iniLines = source.LimitCount(12, "lines")
	for text, want := range map[string]bool{
		"[web]\n" + strings.Repeat("h a=1\n", 8): true,
		strings.Repeat("\n", 13):                 false,
		"[web]\n" + strings.Repeat("h\n", 9):     false,
		"[web:vars]\na=1\nb=2\n":                 true,
		"[web:vars]\na=1\nb=2\nc=3\n":            false,
		"[a]\n[b]\n[c]\n[d]":                     false,
	} {
		if got := iniFits(text, strings.Count(text, "\n")); got != want {
			t.Errorf("%q fits: %v", text, got)
		}
	}
}

func TestTooManyGroupsAreRefused(t *testing.T) {
	defer func(limit source.SizeLimit) { groupCount = limit }(groupCount)
	groupCount = source.LimitCount(4, "groups") // all and ungrouped count.
	if inv := loadFile(t, "hosts.yml", "a:\nb:\n"); len(inv.Findings) > 0 {
		t.Errorf("at the limit: %v", summary(inv))
	}
	inv := loadFile(t, "hosts.yml", "all:\n  children:\n    a:\n    b:\n    c:\n    d:\n")
	if len(inv.Findings) != 1 || !strings.Contains(inv.Findings[0].Message, "the limit of 4 groups") || inv.Mended().Group("d") != nil {
		t.Errorf("past the limit: %v, with groups %v", summary(inv), inv.Mended().GroupNames())
	}
}
