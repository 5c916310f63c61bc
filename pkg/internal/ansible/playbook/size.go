package playbook

import (
	"fmt"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// maxRepeats limits the code that a file's aliases expand to, since each copy is read again.
const maxRepeats = 50_000

// codeSize limits the Jinja of one file, which takes about 40 times its size once it is parsed.
var codeSize = source.LimitMiB(16, "of templates and tasks in one file, where a template counts as 32 bytes or more")

const smallestTemplate = 32

// fits reports whether n is within the size limits, and records the problem if not. In variables, only templates count.
func (f *File) fits(n *yamlsrc.Node, kind fileKind) bool {
	if n == nil || f.Source == nil {
		return true
	}
	switch {
	case !f.withinRepeats(n, kind):
		f.Problem = fmt.Sprintf("has aliases that stand for more than the limit of %d pieces of code", maxRepeats)
	case !codeSize.Allows(smallestTemplate*len(f.Source.Text)) && !codeSize.Allows(sizeOfCode(n, kind)):
		f.Problem = "has more than " + codeSize.String()
	default:
		return true
	}
	f.ProblemKind = diag.OverLimit
	return false
}

// sizeOfCode counts the target of an alias each time, so n must be withinRepeats.
func sizeOfCode(n *yamlsrc.Node, kind fileKind) (size int) {
	if jinja.IsTemplated(n.Text) {
		return max(len(n.Text), smallestTemplate)
	}
	if kind != varsFile {
		size = len(n.Text)
	}
	for _, child := range n.Children() {
		size += sizeOfCode(child, kind)
	}
	return size
}

func (f *File) withinRepeats(n *yamlsrc.Node, kind fileKind) bool {
	if !n.FileHasAnchors() {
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
	count(n)
	return left >= 0
}
