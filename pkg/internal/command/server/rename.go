package server

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/command/refactor"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// maxRemarks keeps the message after a rename to what an editor shows.
const maxRemarks = 5

// prepareRename gives null where there is no group or host, so that another server may take the request.
func (q *query) prepareRename(params positionParams) (*prepareRenameResult, error) {
	a, at, err := q.spot(params)
	if at.File == nil {
		return nil, err
	}
	if name, ok := a.nameAt(q.ctx, at); ok {
		return &prepareRenameResult{a.rangeOf(name.Span), name.Name}, nil
	}
	return nil, nil
}

func (q *query) rename(params renameParams) (*workspaceEdit, error) {
	// A rename looks through every file, also those whose edits start no check.
	q.checker.recheck()
	a, at, err := q.spot(params.positionParams)
	if at.File == nil {
		return nil, err
	}
	name, ok := a.nameAt(q.ctx, at)
	if !ok {
		return nil, errors.New("only a group or a host can be renamed, and none is named here")
	}
	subject := rewrite.Subject{Old: name.Name, New: params.NewName, IsHost: !name.Group}
	w := a.workspace
	if len(w.Given) > 0 { // The settings may narrow a check, but not a rename.
		whole := w.Request
		whole.Paths, whole.DefaultPaths = nil, false
		if w, err = discover.Open(q.ctx, whole); err != nil {
			return nil, err
		}
	}
	renamed, err := refactor.Rename(q.ctx, w, refactor.RenameRequest{Subject: subject})
	if err != nil {
		return nil, err
	}
	if q.session.isEditedSince(a.buffers) {
		return nil, errEdited
	}
	moves, remarks := renamed.Plan.Moves(), a.remarksOn(renamed)
	if !q.client.canMove() {
		remarks = slices.Concat(lists.Map(moves, func(m diag.Move) string {
			return "this editor cannot move files, so " + a.describeMove(m) + " yourself"
		}), remarks)
		moves = nil
	}
	if more := len(remarks) - maxRemarks; more > 0 {
		remarks = append(remarks[:maxRemarks], fmt.Sprintf("and %d more", more))
	}
	if len(remarks) > 0 {
		q.tell(
			severityWarning,
			fmt.Sprintf("after renaming %q to %q:\n%s",
				name.Name, params.NewName, a.secretNames().Mask(strings.Join(lists.Map(remarks, shown), ";\n"))),
		)
	}
	return q.workspaceEdit(a, renamed.Fix.Edits, moves), nil
}

func (a *analysis) describeMove(m diag.Move) string {
	return fmt.Sprintf("move %s to %s", source.Rel(a.root, a.underRoot(m.From)), source.Rel(a.root, a.underRoot(m.To)))
}

// remarksOn returns what a rename changes in the runs, and what it leaves to the user.
func (a *analysis) remarksOn(renamed *refactor.Renamed) (remarks []string) {
	say := func(format string, args ...any) { remarks = append(remarks, fmt.Sprintf(format, args...)) }
	for _, left := range renamed.Blocked {
		say("%s is left for you to check: %s", left.Span.Place(a.root), left.Message)
	}
	for _, at := range renamed.Untraced {
		say("%s takes a name that is not known before the run, and may be the old one", at.Place(a.root))
	}
	for _, change := range renamed.Plays {
		say("%s", change.Describe(a.root))
	}
	for _, change := range renamed.Vars {
		say("%s", change.Describe(a.root))
	}
	for _, f := range renamed.Findings {
		say("%s has a new %s: %s", f.Span.Place(a.root), f.Severity, f.Message)
	}
	for _, u := range renamed.Unchecked {
		say("%s is no longer checked: %s", source.Rel(a.root, u.Path), u.Reason)
	}
	return remarks
}
