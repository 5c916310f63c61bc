package playbook

import (
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

func TestOnlyCodeCountsTowardsItsLimit(t *testing.T) {
	defer func(limit source.SizeLimit) { codeSize = limit }(codeSize)
	codeSize = source.LimitCount(3*smallestTemplate, "bytes")
	long := strings.Repeat("x", 100)
	for _, c := range []struct {
		kind fileKind
		text string
		fits bool
	}{
		{varsFile, "a: ['{{a}}', '{{b}}', '{{c}}']", true},
		{varsFile, "a: ['{{a}}', '{{b}}', '{{c}}', '{{d}}']", false},
		{varsFile, "a: " + long, true},
		{varsFile, "a: '{{" + long + "}}'", false},
		{tasksFile, "- {ping: , when: x}", true},
		{tasksFile, "- {ping: , when: " + long + "}", false},
	} {
		f := c.kind.read(source.NewFile("/f.yml", c.text))
		isRead := len(f.Vars)+len(f.taskList) > 0
		if isRead != c.fits || strings.Contains(f.Problem, "the limit of 96 bytes") == c.fits {
			t.Errorf("%s: read %v, problem %q", c.text, isRead, f.Problem)
		}
	}
}
