package report

import (
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

func TestQuote(t *testing.T) {
	x := func(n int) string { return strings.Repeat("x", n) }
	for _, c := range []struct {
		line, marked string
		want         quotation
	}{
		{"\ta:\tweb\r\n", "web", quotation{1, "    a:    web", 10, 3}},
		{source.BOM + "[web]", "web", quotation{1, "[web]", 1, 3}},
		{source.BOM + "[web]", source.BOM, quotation{1, "[web]", 0, 1}},
		{"hosts: 東京 e\u0301 大阪", "大阪", quotation{1, "hosts: 東京 e\u0301 大阪", 14, 4}},
		{"\x1b: a\u202eb", "a\u202eb", quotation{1, `\x1b: a\u202eb`, 6, 8}},
		{"\nweb\ndb\n", "eb\nd", quotation{2, "web", 1, 2}},
		{"[web\r\n", "\r\n", quotation{1, "[web", 4, 1}},
		{"h db_pass=long-secret port=x", "port", quotation{1, "h db_pass=*** port=***", 14, 4}},
		{"h db_pass=long-secret", "secret", quotation{1, "h db_pass=***", 10, 3}},
		{x(500) + "web" + x(500), "web", quotation{1, "..." + x(40) + "web" + x(67) + "...", 43, 3}},
		{"h token=" + x(500) + " a=web", "web", quotation{1, "h token=*** a=web", 14, 3}},
		{x(5000) + "web", "web", quotation{}},
		{"\n", "\n", quotation{}},
	} {
		if got, _ := quote(spanOf(source.NewFile("/f", c.line), c.marked), c.marked); got != c.want {
			t.Errorf("%.40q: got %+v, want %+v", c.line, got, c.want)
		}
	}
}
