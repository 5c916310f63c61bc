package release

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// Pin is a requirement that decides which release is installed.
type Pin struct {
	Release Release
	// Start and End are its offsets in the text.
	Start, End int
}

const (
	packagePattern = `(ansible(?:[-_.](?:core|base))?)`
	clausePattern  = `(?:[<>=!~]=?=?|\^)?[ \t]*\d[\w.*+]*`
	clausesPattern = `(` + clausePattern + `(?:[ \t]*,[ \t]*` + clausePattern + `)*)`
)

// requirementForms each capture the package and its clauses.
var requirementForms = []func() *regexp.Regexp{
	// A line of a requirements file, or a string in pyproject.toml.
	memo.Regexp(`(?im)(?:^\x{feff}?[ \t]*|["'])` + packagePattern + `(?:\[[^\]\n]*\])?[ \t(]*([<>=!~]=?=?[ \t]*\d[^"'#;\\)\r\n]*)`),
	// A key of Poetry or Pipenv.
	memo.Regexp(`(?im)^[ \t]*"?` + packagePattern + `"?[ \t]*=[ \t]*(?:\{[^}\n]*?version[ \t]*=[ \t]*)?["']` + clausesPattern),
	// An entry of uv.lock or poetry.lock.
	memo.Regexp(`(?m)^name = "` + packagePattern + `"\r?\nversion = "` + clausesPattern),
}

// FindPin returns the newest release that a file of Python requirements allows, if it allows no later one than it names.
// An older one counts as Oldest, and a newer one as Newest.
func FindPin(text string) (Pin, bool) {
	if !strings.Contains(strings.ToLower(text), "ansible") {
		return Pin{}, false
	}
	type bound struct{ minor, start, end int }
	// Several requirements of one package are for different Pythons or tasks, so the highest counts.
	highest := map[bool]bound{}
	for _, form := range requirementForms {
		for _, m := range form().FindAllStringSubmatchIndex(text, -1) {
			isBundle := m[3]-m[2] == len("ansible")
			minor := ceiling(text[m[4]:m[5]], isBundle)
			if old, seen := highest[isBundle]; !isCommentedOut(text, m[2]) && (!seen || minor > old.minor) {
				highest[isBundle] = bound{minor, m[2], m[4] + len(strings.TrimSpace(text[m[4]:m[5]]))}
			}
		}
	}
	lowest := bound{minor: unbounded}
	for _, isBundle := range []bool{false, true} {
		if b, seen := highest[isBundle]; seen && b.minor < lowest.minor {
			lowest = b
		}
	}
	return Pin{nearest(lowest.minor), lowest.start, lowest.end}, lowest.minor != unbounded
}

// isCommentedOut looks only a little way back, so that one long line stays cheap.
func isCommentedOut(text string, at int) bool {
	before := text[max(0, at-200):at]
	return strings.Contains(before[strings.LastIndexByte(before, '\n')+1:], "#")
}

const (
	unbounded = math.MaxInt32
	// bundleOffset leads from the ansible package's major version to its ansible-core: 10 brings 2.17.
	bundleOffset = 7
)

var clauseParts = memo.Regexp(`^\s*([<>=!~^]*)\s*(\d+(?:\.\d+)*)`)

// ceiling returns the highest minor version of ansible-core 2 that clauses such as ">=2.15,<2.17" allow.
func ceiling(clauses string, isBundle bool) int {
	// place is the index of the number that picks the release.
	place, offset := 1, 0
	if isBundle {
		place, offset = 0, bundleOffset
	}
	limit := unbounded
	for clause := range strings.SplitSeq(clauses, ",") {
		m := clauseParts().FindStringSubmatch(clause)
		if m == nil {
			continue
		}
		numbers := strings.Split(m[2], ".")
		if len(numbers) <= place || !isBundle && numbers[0] != "2" {
			continue
		}
		n, err := strconv.ParseInt(numbers[place], 10, 16)
		if err != nil {
			continue
		}
		minor, finer := int(n)+offset, numbers[place+1:]
		switch op := m[1]; {
		case op == "<" && strings.Trim(strings.Join(finer, ""), "0") == "":
			limit = min(limit, minor-1)
		case op == "", op == "==", op == "===", op == "<", op == "<=", op == "~", op == "~=" && len(finer) > 0, op == "^" && isBundle:
			limit = min(limit, minor)
		}
	}
	return limit
}
