package playbook

import (
	"fmt"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/jinja"
	"github.com/invcheck/invcheck/pkg/internal/yamlsrc"
)

// maxRepeats limits the code that a file's aliases stand for, since each copy is read anew.
const maxRepeats = 50_000

// withinRepeats tells whether n may be read, and notes the problem if not. Of variables, only the templates count.
func (f *File) withinRepeats(n *yamlsrc.Node, kind fileKind) bool {
	if n == nil || f.Source == nil || !strings.Contains(f.Source.Text, "&") {
		return true
	}
	left := len(f.Source.Text) + maxRepeats // Without aliases, each part takes a byte or more.
	var count func(n *yamlsrc.Node)
	count = func(n *yamlsrc.Node) {
		if kind != varsFile || jinja.IsTemplated(n.Text) {
			left--
		}
		for i := 0; i < len(n.Items) && left >= 0; i++ {
			count(n.Items[i])
		}
		for i := 0; i < len(n.Pairs) && left >= 0; i++ {
			count(n.Pairs[i].Value)
		}
	}
	if count(n); left < 0 {
		f.Problem = fmt.Sprintf("has aliases that stand for more than the limit of %d pieces of code", maxRepeats)
		f.ProblemKind = diag.OverLimit
	}
	return left >= 0
}
