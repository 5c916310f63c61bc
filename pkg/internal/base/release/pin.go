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

// form is a way to write a requirement. It captures the package and its version clauses.
type form = func() *regexp.Regexp

var requirementForms = []form{
	// A line of a requirements file, or a string in pyproject.toml.
	memo.Regexp(`(?im)(?:^\x{feff}?[ \t]*|["'])` + packagePattern +
		`(?:\[[^\]\n]*\])?[ \t(]*([<>=!~]=?=?[ \t]*\d[^"'#;\\)\r\n]*)`),
	// A key of Poetry or Pipenv.
	memo.Regexp(`(?im)^[ \t]*"?` + packagePattern +
		`"?[ \t]*=[ \t]*(?:\{[^}\n]*?version[ \t]*=[ \t]*)?["']` + clausesPattern),
}

var lockForms = []form{
	// A package in a TOML lock file.
	memo.Regexp(`(?m)^name = "` + packagePattern + `"[ \t\r\n]+version = "` + clausesPattern),
	// A package in Pipfile.lock.
	memo.Regexp(`"` + packagePattern + `"\s*:\s*\{[^{}]*?"version"\s*:\s*"` + clausesPattern),
}

// FindPin returns the newest release that a file of Python requirements allows, if the file sets an upper bound.
// A release older than Oldest counts as Oldest.
func FindPin(text string) (Pin, bool) { return find(requirementForms, text) }

// FindLocked returns the release in a lock file. It ignores the ranges that other locked packages ask for.
func FindLocked(text string) (Pin, bool) { return find(lockForms, text) }

func find(forms []form, text string) (Pin, bool) {
	if !strings.Contains(strings.ToLower(text), "ansible") {
		return Pin{}, false
	}
	type bound struct{ minor, start, end int }
	// Several requirements of one package are for different Python versions or purposes, so the highest counts.
	highest := map[bool]bound{}
	for _, form := range forms {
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
	if lowest.minor == unbounded {
		return Pin{}, false
	}
	return Pin{fromMinor(lowest.minor), lowest.start, lowest.end}, true
}

// isCommentedOut reports whether a # precedes offset at on its line. It looks back at most 200 bytes,
// so that one long line stays cheap.
func isCommentedOut(text string, at int) bool {
	before := text[max(0, at-200):at]
	return strings.Contains(before[strings.LastIndexByte(before, '\n')+1:], "#")
}

const (
	unbounded = math.MaxInt32
	// bundleOffset converts a major version of the ansible package to a minor one of ansible-core: 10 installs 2.17.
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
		case op == "", op == "==", op == "===", op == "<", op == "<=", op == "~",
			op == "~=" && len(finer) > 0, op == "^" && isBundle:
			limit = min(limit, minor)
		}
	}
	return limit
}
