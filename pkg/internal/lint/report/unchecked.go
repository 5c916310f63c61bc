package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
)

// Skipped is something that was not checked, as people should see it.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`

	Kind diag.UncheckedKind `json:"-"`
	// Name stands for it in a list of its kind.
	Name string `json:"-"`
}

// SkippedOf returns unchecked as seen from dir. It is never nil.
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

// kindWords words the items of one kind.
type kindWords struct {
	// many follows their number.
	many string
	// mostApart is how many get a line each. It is more than one where the reason tells what to mend.
	mostApart int
}

var uncheckedKinds = map[diag.UncheckedKind]kindWords{
	diag.OtherKind:       {"other things", 5},
	diag.Unpaired:        {"inventories against playbooks, since none suits them", 1},
	diag.NotRun:          {"inventory scripts or plugins, which are not run", 1},
	diag.NotInstalled:    {"roles or collections that are not installed", 1},
	diag.NotThere:        {"things that are named but not there", 3},
	diag.Unreadable:      {"files that cannot be read or parsed", 3},
	diag.Excluded:        {"given paths that the settings exclude", 1},
	diag.OverLimit:       {"places that are over a limit", 3},
	diag.NamedAtRunTime:  {"includes or roles whose name is not known until the run", 1},
	diag.UnknownScenario: {"Molecule scenarios that cannot be worked out", 1},
	diag.MayBeWritten:    {"commands whose files another line may write", 3},
	diag.Encrypted:       {"encrypted files", 1},
}

// FoldSkipped returns a few lines for each kind at most, so that a flood of one kind buries no other.
// The last line that stands for several items ends with hint, which says how to see them all.
func FoldSkipped(skipped []Skipped, hint string) []string {
	byKind := map[diag.UncheckedKind][]Skipped{}
	for _, s := range skipped {
		byKind[s.Kind] = append(byKind[s.Kind], s)
	}
	var lines []string
	lastFolded := -1
	for _, kind := range slices.Sorted(slices.Values(distinct(skipped, func(s Skipped) diag.UncheckedKind { return s.Kind }))) {
		items, words := byKind[kind], uncheckedKinds[kind]
		if len(items) <= words.mostApart {
			lines = append(lines, lists.Map(items, Skipped.String)...)
			continue
		}
		if kind == diag.OtherKind { // They have nothing in common to say.
			lines = append(lines, lists.Map(items[:words.mostApart-1], Skipped.String)...)
			items = items[words.mostApart-1:]
		}
		names := distinct(items, func(s Skipped) string { return s.Name })
		line := fmt.Sprintf("%d %s", len(items), words.many)
		if len(names) < len(items) {
			line += ", in " + diag.Count(len(names), "file")
		}
		lastFolded, lines = len(lines), append(lines, line+": "+sentence(diag.List(names)))
	}
	if lastFolded >= 0 {
		lines[lastFolded] += "; " + hint
	}
	return lines
}
