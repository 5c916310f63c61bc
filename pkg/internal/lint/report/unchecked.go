package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
)

// Skipped is something that was not checked, ready for display.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`

	Kind diag.UncheckedKind `json:"-"`
	// Name identifies the item in a list of its kind.
	Name string `json:"-"`
}

// SkippedOf returns unchecked with paths relative to dir. It is never nil.
func SkippedOf(dir string, unchecked []diag.Unchecked) []Skipped {
	return lists.Map(unchecked, func(u diag.Unchecked) Skipped {
		path := Options{Dir: dir}.rel(u.Path)
		return Skipped{path, diag.MaskMessage(u.Reason), u.Kind, cmp.Or(u.Name, path)}
	})
}

func (s Skipped) String() string {
	if s.Path == "." {
		return sentence(s.Reason)
	}
	return Safe(s.Path) + ": " + sentence(s.Reason)
}

// kindWords says how to report the items of one kind.
type kindWords struct {
	// many is the text that follows the count.
	many string
	// maxSeparate is the most items that get a line each. It is above one if the reason says what to fix.
	maxSeparate int
}

var uncheckedKinds = map[diag.UncheckedKind]kindWords{
	diag.OtherKind:       {"other things", 5},
	diag.Unpaired:        {"inventories against playbooks, since none suits them", 1},
	diag.NotRun:          {"inventory scripts or plugins, which are not run", 1},
	diag.NotInstalled:    {"roles or collections that are not installed", 1},
	diag.NotFound:        {"things that are named but not there", 3},
	diag.Unreadable:      {"files that cannot be read or parsed", 3},
	diag.Excluded:        {"given paths that the settings exclude", 1},
	diag.OverLimit:       {"places that are over a limit", 3},
	diag.NamedAtRunTime:  {"includes or roles whose name is not known until the run", 1},
	diag.UnknownScenario: {"Molecule scenarios that cannot be worked out", 1},
	diag.MayBeWritten:    {"commands whose files another line may write", 3},
	diag.Encrypted:       {"encrypted files", 1},
}

// FoldSkipped returns at most a few lines for each kind, so that many items of one kind do not bury the others.
// The last line that summarizes several items ends with hint, which says how to see them all.
func FoldSkipped(skipped []Skipped, hint string) []string {
	byKind := map[diag.UncheckedKind][]Skipped{}
	for _, s := range skipped {
		byKind[s.Kind] = append(byKind[s.Kind], s)
	}
	var lines []string
	lastFolded := -1
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		items, words := byKind[kind], uncheckedKinds[kind]
		if len(items) <= words.maxSeparate {
			lines = append(lines, lists.Map(items, Skipped.String)...)
			continue
		}
		if kind == diag.OtherKind { // They have no common reason.
			lines = append(lines, lists.Map(items[:words.maxSeparate-1], Skipped.String)...)
			items = items[words.maxSeparate-1:]
		}
		names := distinct(items, func(s Skipped) string { return s.Name })
		line := fmt.Sprintf("%d %s", len(items), words.many)
		if len(names) < len(items) {
			line += ", in " + diag.Count(len(names), "file")
		}
		lastFolded = len(lines)
		lines = append(lines, line+": "+sentence(diag.List(names)))
	}
	if lastFolded >= 0 {
		lines[lastFolded] += "; " + hint
	}
	return lines
}
