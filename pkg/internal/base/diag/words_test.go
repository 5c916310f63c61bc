package diag

import (
	"strings"
	"testing"
)

func TestWords(t *testing.T) {
	list := func(names string) string { return List(strings.Fields(names)) }
	for _, c := range [][2]string{
		{Count(0, "host"), "0 hosts"},
		{Count(1, "inventory"), "1 inventory"},
		{Count(2, "inventory"), "2 inventories"},
		{Count(6, "play"), "6 plays"},
		{Count(2, "key"), "2 keys"},
		{list(""), ""},
		{list("a"), "a"},
		{list("a b"), "a and b"},
		{list("a b c d"), "a, b, c and d"},
		{list("a b c d e"), "a, b, c and 2 more"},
		{Agree(0, "is", "are"), "are"},
		{Agree(1, "is", "are"), "is"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
