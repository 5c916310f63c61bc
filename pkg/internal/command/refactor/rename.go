package refactor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/edit/patch"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// RenameRequest says which group to rename.
type RenameRequest struct {
	Old, New string
	// Everywhere also changes the whole words that are not known to name the group.
	Everywhere bool
}

// Renamed is a rename that is ready to be written, and what it does to the project.
type Renamed struct {
	// Fix has the edits and moves of Plan. An edit may be there more than once.
	Fix  diag.Fix
	Plan *patch.Plan
	rewrite.Left
	// Runs counts the pairs of an inventory and a playbook that were followed before and after.
	Runs  int
	Plays []PlayChange
	Vars  []VarChange
	// Findings are the warnings and errors that are new, and Unchecked is what can no longer be checked.
	Findings  []diag.Finding
	Unchecked []diag.Unchecked
}

// renamer works out the edits and moves of one rename.
type renamer struct {
	RenameRequest
	rewrite.Change
	w     *discover.Workspace
	found *rewrite.Found
	// places are those of the old name that may mean a group.
	places []rewrite.Place
}

// Rename works out a rename in all the projects of w, and follows every run before and after it. It writes nothing.
// Its error says why the names will not do.
func Rename(ctx context.Context, w *discover.Workspace, request RenameRequest) (*Renamed, error) {
	r := &renamer{RenameRequest: request, w: w}
	renamed, err := r.change(ctx)
	if err != nil {
		return nil, err
	}
	outcome, err := check.Run(ctx, w)
	if err != nil {
		return nil, err
	}
	before := Unchanged(w, outcome)
	renamed.Plan = before.Plan.Next()
	if err := renamed.Plan.Add(&renamed.Fix); err != nil {
		return nil, fmt.Errorf("%w; nothing was changed", err)
	}
	after, err := Examine(ctx, w.Request, renamed.Plan, source.NewTree(renamed.Plan.FS()))
	if err != nil {
		return nil, fmt.Errorf("the project would no longer load: %w; nothing was changed", err)
	}
	// A finding's name may be a whole pattern or a file's name.
	newName := func(f diag.Finding) string { return strings.ReplaceAll(f.Name, request.Old, request.New) }
	renamed.Runs, renamed.Plays = len(before.Runs), after.PlaysSince(ctx, before)
	renamed.Vars = after.VarsSince(before, map[string]string{request.Old: request.New})
	renamed.Findings = after.NewSince(before, after.AtLeast(diag.Warning), newName)
	renamed.Unchecked = after.UncheckedSince(before)
	return renamed, ctx.Err()
}

func (r *renamer) change(ctx context.Context) (*Renamed, error) {
	if err := r.checkNames(); err != nil {
		return nil, err
	}
	if r.found = rewrite.Search(ctx, r.w, r.Old, r.New); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	r.places = lists.Keep(r.found.Of(r.Old), isGroup)
	if err := r.checkFree(); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(r.places, namesIt) {
		return nil, r.unknown()
	}
	r.EvenShared = r.Everywhere
	r.Add(lists.Keep(r.places, func(p rewrite.Place) bool { return !rewrite.IsOutside(r.w, p.Span) || !p.Kind.Spells() }), r.New)
	words := slices.DeleteFunc(slices.Clone(r.found.WordsOf(r.Old)), r.takeWord)
	blocked := slices.Concat(r.Blocked, rewrite.Doubts(r.w, isGroup, r.found, r.Old, r.New), r.unreadSources(), r.newMatches())
	return &Renamed{Fix: r.Fix, Left: rewrite.NewLeft(r.w, r.found, blocked, words)}, nil
}

func isGroup(p rewrite.Place) bool { return p.Group }

// namesIt tells whether a place shows that there is such a group, as a mere pattern or a setting does not.
func namesIt(p rewrite.Place) bool {
	return p.Kind == rewrite.SuppliedPlace || p.Kind.Spells() && p.Kind != rewrite.SettingPlace && p.Kind != rewrite.CommandPlace
}

// IsProved tells whether nothing is left that depends on the old name, and every run does the same as before.
func (r *Renamed) IsProved() bool {
	isError := func(f diag.Finding) bool { return f.Severity == diag.Error }
	return len(r.Blocked)+len(r.Plays)+len(r.Vars)+len(r.Unchecked) == 0 && !slices.ContainsFunc(r.Findings, isError)
}
