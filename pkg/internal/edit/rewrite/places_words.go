package rewrite

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Word is a name that stands as a whole word where it is not known to be a group or a host.
type Word struct {
	Span source.Span
	In   FileKind
	// InProse is set in a comment, and inside a task's name or message, where the name has no effect on a run.
	InProse bool
	// Problem is set in a file of code that is not understood, and says why, as in "does not parse".
	Problem string
}

// keepOtherWords records the words that are no place.
func (f *finder) keepOtherWords(texts []*searched) {
	type end struct {
		path   string
		offset int
	}
	claimed := map[end]bool{}
	for _, places := range f.places {
		for _, place := range places {
			if place.Kind.Spells() && !place.Span.IsName() {
				claimed[end{f.w.Tree.Real(place.Span.Path()), place.Span.End}] = true
			}
		}
	}
	for _, text := range texts {
		real := f.w.Tree.Real(text.Path)
		for _, at := range text.words {
			if !claimed[end{real, at.End}] && !f.isInDottedName(at) {
				f.words[at.Text()] = append(f.words[at.Text()], Word{Span: at, In: text.kind, InProse: isInProse(at), Problem: text.problem})
			}
		}
	}
}

// maxReach is how far from a word its surroundings are read, so that one endless line costs no more than many short ones.
const maxReach = 400

// isInDottedName tells whether a word is one label of a host or of another group, as in web.example.com.
func (f *finder) isInDottedName(at source.Span) bool {
	inName := func(c rune) bool { return c == '.' || source.IsNameRune(c) }
	before, after := at.File.Text[max(at.Start-maxReach, 0):at.Start], at.File.Text[at.End:min(at.End+maxReach, len(at.File.Text))]
	name := before[len(strings.TrimRightFunc(before, inName)):] + at.Text() + after[:len(after)-len(strings.TrimLeftFunc(after, inName))]
	return name != at.Text() && slices.ContainsFunc(f.Inventories, func(inv *project.Inventory) bool { return inv.Has(name) })
}

var proseBefore = memo.Regexp(`^\s*[#;]|\s#\s|^[\s-]*(name|msg):.*\w $`)

func isInProse(at source.Span) bool { return proseBefore().MatchString(lineBefore(at)) }

func lineBefore(at source.Span) string {
	before := at.File.Text[max(at.Start-maxReach, 0):at.Start]
	return strings.TrimPrefix(before[strings.LastIndexByte(before, '\n')+1:], source.BOM)
}
