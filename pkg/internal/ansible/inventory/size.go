package inventory

import (
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

var (
	rangeHosts = source.LimitCount(2_000_000, "hosts from ranges")
	groupCount = source.LimitCount(750_000, "groups in one inventory")
	iniLines   = source.LimitCount(2_500_000, "lines in one INI file, where a header or a group's variable counts as 4")
)

// openForOversized marks the recovered inventory as open for a source over a size limit, since Ansible would load it.
func (l *loader) openForOversized(path string) {
	if isSecondPass := l.toRecover != nil; isSecondPass {
		l.openFor(unknownSource(path, diag.OverLimit, "a source that is over a size limit"))
	}
}

// heavyLine is the memory cost, in host lines, of one group or one group variable.
const heavyLine = 4

// iniFits reports whether an INI file of so many line breaks is within iniLines.
func iniFits(text string, breaks int) bool {
	if iniLines.Allows(heavyLine * (breaks + 1)) {
		return true
	}
	if !iniLines.Allows(breaks) {
		return false
	}
	total, inVars := 0, false
	for line := range lines(text, 0) {
		isHeader := line.text[0] == '['
		if isHeader {
			inVars = strings.Contains(line.text, ":"+varsKey+"]")
		}
		if total++; isHeader || inVars {
			total += heavyLine - 1
		}
	}
	return iniLines.Allows(total)
}
