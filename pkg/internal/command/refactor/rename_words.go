package refactor

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
)

// takeWord changes a word that is no known place of the group, if it should, and tells whether it dealt with it.
func (r *renamer) takeWord(word rewrite.Word) bool {
	switch at := word.Span; {
	case word.In == rewrite.OtherFile, !r.Everywhere && (word.In != rewrite.OwnFile || !r.isMovedPath(at)):
		return false
	case strings.HasSuffix(at.File.Text[:at.Start], "groups.") && !rewrite.FitsAfterDot(r.New):
		r.Blocked = append(r.Blocked, diag.Related{Span: at, Message: "the new name needs brackets and quotes here"})
	default:
		r.Edits = append(r.Edits, diag.Edit{Span: at, Text: r.New})
	}
	return true
}

// isMovedPath tells whether a word is in the path of a vars file that moves, as after vars_files or include_vars.
func (r *renamer) isMovedPath(at source.Span) bool {
	return strings.HasSuffix(at.File.Text[:at.Start], inventory.GroupVarsDir+"/") && slices.ContainsFunc(r.Moves, func(m diag.Move) bool {
		return strings.HasPrefix(at.File.Text[at.Start:], filepath.Base(m.From))
	})
}
