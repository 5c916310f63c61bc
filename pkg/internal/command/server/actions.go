package server

import (
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/command/refactor"
	"github.com/invcheck/invcheck/pkg/internal/edit/patch"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
)

// codeActions offers, for each finding on the lines of a range, its fix and a comment that suppresses it.
func (q *query) codeActions(params codeActionParams) ([]codeAction, error) {
	actions := []codeAction{}
	if only := params.Context.Only; len(only) > 0 && !slices.Contains(only, quickFix) {
		return actions, nil
	}
	a, file, err := q.document()
	if file == nil {
		return actions, err
	}
	var suppressions []codeAction
	judged := sync.OnceValue(func() []diag.Finding { return q.judgedFindings(a) })
	for _, f := range a.findings {
		if f.Rule == "" || !a.isSameFile(a.shownPath(f.Span), q.path) {
			continue
		}
		d := a.diagnostic(f)
		if d.Range.End.Line < params.Range.Start.Line || params.Range.End.Line < d.Range.Start.Line {
			continue
		}
		action := func(title string, edit *workspaceEdit) codeAction {
			return codeAction{Title: shown(title), Kind: quickFix, Diagnostics: []diagnostic{d}, Edit: edit}
		}
		if f.Fix != nil {
			f.Fix = nil
			if i, ok := slices.BinarySearchFunc(judged(), f, diag.Compare); ok {
				f.Fix = judged()[i].Fix
			}
		}
		if moves, ok := q.movesOf(a, f.Fix); ok {
			fix := action(a.titleOf(f), q.workspaceEdit(a, f.Fix.Edits, moves))
			fix.IsPreferred = f.Fix.Safe
			actions = append(actions, fix)
		}
		if comment, ok := check.SuppressionFor(a.tree, f); ok {
			title := fmt.Sprintf("Suppress %s here", f.Rule)
			if comment.IsForFile {
				title = fmt.Sprintf("Suppress %s in this file", f.Rule)
			}
			suppressions = append(suppressions, action(title, q.workspaceEdit(a, []diag.Edit{comment.Edit}, nil)))
		}
	}
	isSame := func(x, y codeAction) bool { return x.Title == y.Title && reflect.DeepEqual(x.Edit, y.Edit) }
	return slices.CompactFunc(append(actions, suppressions...), isSame), q.ctx.Err()
}

// judgedFindings returns the findings of a check with their fixes as lint --fix would treat them. That takes a dry run,
// so it is done only when the editor asks for a fix, and not after every edit.
func (q *query) judgedFindings(a *analysis) []diag.Finding {
	outcome, err := check.Run(q.ctx, a.workspace)
	if err == nil {
		outcome, err = refactor.Judge(q.ctx, a.workspace, outcome, refactor.FixOptions{Lowest: q.Lowest})
	}
	if err != nil {
		return nil
	}
	return outcome.Findings
}

// movesOf returns the moves of a fix, and whether the whole fix can be made: lint --fix would take it, and so can the
// editor.
func (q *query) movesOf(a *analysis, fix *diag.Fix) ([]diag.Move, bool) {
	if fix == nil || len(fix.Moves) > 0 && !q.client.canMove() {
		return nil, false
	}
	plan := patch.NewPlan(source.NewTree(a.view), a.root)
	if plan.Add(fix) != nil {
		return nil, false
	}
	return plan.Moves(), true
}

func (a *analysis) titleOf(f diag.Finding) string {
	title := "Fix " + f.Rule
	switch {
	case len(f.Fix.Edits) == 0 && len(f.Fix.Moves) == 1:
		title += ": " + a.describeMove(f.Fix.Moves[0])
	case f.Name != "" && f.Suggestion != "":
		title = fmt.Sprintf("Change %q to %q", f.Name, f.Suggestion)
	}
	if n := len(f.Fix.Edits) + len(f.Fix.Moves); n > 1 {
		title += fmt.Sprintf(" in %d places", n)
	}
	if !f.Fix.Safe {
		title += " (review it)"
	}
	return title
}
