package report

import (
	"fmt"
	"strings"
	"testing"
)

func numbered(format string, first, last int) []string {
	var names []string
	for n := first; n <= last; n++ {
		names = append(names, fmt.Sprintf(format, n))
	}
	return names
}

func TestFoldHosts(t *testing.T) {
	between := func(format string, first, last int) string {
		return strings.Join(numbered(format, first, last), " ") + " "
	}
	for _, c := range []struct {
		hosts string
		limit int
		want  string
	}{
		{"", 3, ""},
		{"web", 3, "web"},
		{"web1 web2", 3, "web1, web2"},
		{"a b c", 3, "a, b, c"},
		{"a b c d", 3, "a, b, c and 1 more"},
		{"a b", 0, "a and 1 more"},
		{between("web%02d", 1, 20) + "db1 " + between("n%d", 1, 300), 2, "web[01:20], db1 and 300 more"},
		{between("web%d", 0, 120), 3, "web[0:120]"},
		{between("web%02d", 7, 103), 3, "web[07:99], web[100:103]"},
		{between("dc1-web%d.eu2.example.com", 8, 11), 3, "dc1-web[8:11].eu2.example.com"},
		{between("10.0.%d.5", 1, 3), 3, "10.0.[1:3].5"},
		{"web1 web2 web3 web5 web6 web7", 3, "web[1:3], web[5:7]"},
		{"web3 web1 web2", 3, "web3, web1, web2"},
		{"web1 web02 web3", 3, "web1, web02, web3"},
		{"a1 b2 c3", 3, "a1, b2, c3"},
		{between("n9999999999999999999%d", 1, 3), 1, "n99999999999999999991 and 2 more"},
		{between("\x1b[é%d", 1, 3), 3, `\x1b[é[1:3]`},
	} {
		if got := FoldHosts(strings.Fields(c.hosts), c.limit); got != c.want {
			t.Errorf("%.40q: got %q, want %q", c.hosts, got, c.want)
		}
	}
}
