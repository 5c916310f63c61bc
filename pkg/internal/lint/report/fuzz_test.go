package report

import (
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

func FuzzQuote(f *testing.F) {
	f.Add("\ufeffa:\r\n  - {token: 'b\\", uint16(9), uint16(30))
	f.Add("web1 db_pass=a\tb \xff東 u=x://a:b@c", uint16(0), uint16(0))
	f.Fuzz(func(t *testing.T, text string, from, length uint16) {
		start := min(int(from), len(text))
		span := source.NewFile("/f", text).Span(start, min(start+int(length), len(text)))
		q, ok := quote(span, span.Text())
		if ok && (Safe(q.text) != q.text || q.indent+q.width > columns(q.text)+1) {
			t.Errorf("quoted as %+v", q)
		}
		if shown := sentence(text); strings.ContainsAny(shown, "\x1b\r\n") {
			t.Errorf("shown as %q", shown)
		}
	})
}
