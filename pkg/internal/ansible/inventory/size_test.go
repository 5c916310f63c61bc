package inventory

import (
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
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
	if len(inv.Findings) != 1 || !strings.Contains(inv.Findings[0].Message, "the limit of 4 groups") ||
		inv.Recovered().Group("d") != nil {
		t.Errorf("past the limit: %v, with groups %v", summary(inv), inv.Recovered().GroupNames())
	}
}

func TestASourcePastALimitMayHoldAnyGroup(t *testing.T) {
	defer func(groups, lines, size source.SizeLimit) {
		groupCount, iniLines, source.FileSize = groups, lines, size
	}(groupCount, iniLines, source.FileSize)
	groupCount, iniLines, source.FileSize = source.LimitCount(4, "groups"), source.LimitCount(12, "lines"),
		source.LimitCount(5000, "bytes")
	for _, c := range []struct {
		what, name, text string
		want             bool
	}{
		{"too many groups", "hosts.yml", "a:\nb:\nc:\nweb:\n", true},
		{"too many lines", "hosts.ini", strings.Repeat("h\n", 13) + "[web]\n", true},
		{"too many bytes", "hosts.ini", "#" + strings.Repeat("x", 5000) + "\n[web]\n", true},
		{
			"too deep", "hosts.yml", "web: {vars: {a: " + strings.Repeat("[", 1001) + strings.Repeat("]", 1001) + "}}",
			true,
		},
		{"YAML that Ansible refuses too", "hosts.yml", "web: [\n", false},
	} {
		inv := loadFile(t, c.name, c.text)
		if _, got := inv.Recovered().MayAddGroup("web"); got != c.want || len(inv.Errors()) != 1 {
			t.Errorf("%s: web may be there: %v, with %v", c.what, got, summary(inv))
		}
	}
}
