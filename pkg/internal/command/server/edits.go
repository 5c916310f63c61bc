package server

import (
	"cmp"
	"maps"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
)

const moveKind = "rename"

func (c clientCapabilities) canMove() bool {
	return slices.Contains(c.Workspace.WorkspaceEdit.ResourceOperations, moveKind)
}

// takesDocumentChanges is true of Neovim too, which names its resource operations and not the list that holds them.
func (c clientCapabilities) takesDocumentChanges() bool {
	return c.Workspace.WorkspaceEdit.DocumentChanges || c.canMove()
}

// workspaceEdit returns edits and then moves, in the richest form that the client takes. There must be no moves if it
// cannot move.
func (q *query) workspaceEdit(a *analysis, edits []diag.Edit, moves []diag.Move) *workspaceEdit {
	changes := map[string]*documentChange{}
	for _, e := range edits {
		document := a.document(e.Span.Path())
		if changes[document.URI] == nil {
			changes[document.URI] = &documentChange{TextDocument: document}
		}
		changes[document.URI].Edits = append(changes[document.URI].Edits, textEdit{a.rangeOf(e.Span), e.Text})
	}
	all := &workspaceEdit{Changes: map[string][]textEdit{}}
	for _, uri := range slices.Sorted(maps.Keys(changes)) {
		change := changes[uri]
		slices.SortFunc(change.Edits, func(x, y textEdit) int {
			return cmp.Or(x.Range.Start.compare(y.Range.Start), x.Range.End.compare(y.Range.End))
		})
		// Several links or inventories may lead to one place.
		if change.Edits = slices.Compact(change.Edits); q.client.takesDocumentChanges() {
			all.DocumentChanges = append(all.DocumentChanges, *change)
		} else {
			all.Changes[uri] = change.Edits
		}
	}
	for _, m := range moves {
		all.DocumentChanges = append(all.DocumentChanges,
			documentChange{Kind: moveKind, OldURI: uriOf(a.underRoot(m.From)), NewURI: uriOf(a.underRoot(m.To))})
	}
	return all
}
