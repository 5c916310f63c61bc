package refactor

import (
	"cmp"
	"context"
	"errors"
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

// RenameRequest says which group or host to rename.
type RenameRequest struct {
	// Subject need not set IsHost for a name that no group has.
	rewrite.Subject
	// Everywhere also changes the whole words that are not known to be the name.
	Everywhere bool
}

// Renamed is a rename that is ready to be written, and what it does to the project.
type Renamed struct {
	rewrite.Subject
	// Addressed is set if a host gets its old name as ansible_host, so that it stays reachable.
	Addressed bool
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
	*rewrite.Review
	// addressed are the inventories in which the host gets an ansible_host.
	addressed []string
}

// Rename works out a rename in all the projects of w, and follows every run before and after it. It writes nothing.
// Its error says why the rename is refused.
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
		return nil, refusal("%w", err)
	}
	if changes := renamed.Plan.GitChanges(ctx); len(changes) > 0 {
		return nil, refusal("%s", changes[0].Message)
	}
	after, err := before.After(ctx, renamed.Plan)
	if err != nil {
		return nil, refusal("the project would no longer load: %w", err)
	}
	names := renaming{groups: map[string]string{r.Old: r.New}}
	if r.IsHost {
		names = renaming{hosts: names.groups}
	}
	// A finding's name may be a whole pattern or a file's name.
	newName := func(f diag.Finding) string { return strings.ReplaceAll(f.Name, r.Old, r.New) }
	renamed.Runs, renamed.Plays = len(before.Runs), after.PlaysSince(ctx, before)
	renamed.Vars = after.VarsSince(before, names)
	renamed.Findings = after.NewSince(before, after.AtLeast(diag.Warning), newName)
	renamed.Blocked = append(renamed.Blocked, r.stillNamed(renamed, before, after)...)
	renamed.Unchecked = after.UncheckedSince(before)
	if r.IsHost {
		if err := r.checkHost(renamed, before, after); err != nil {
			return nil, err
		}
	}
	return renamed, ctx.Err()
}

// stillNamed returns where the dry run shows the old name, though the search found nothing to leave to the user.
func (r *renamer) stillNamed(renamed *Renamed, before, after *State) (places []diag.Related) {
	if len(renamed.Blocked) > 0 {
		return nil
	}
	seen := map[source.Span]bool{}
	add := func(at source.Span, verb string) {
		if !seen[at] {
			seen[at] = true
			places = append(places, diag.Related{Span: at, Message: fmt.Sprintf("this still %s %q", verb, r.Old)})
		}
	}
	aboutOld := lists.Keep(after.Findings, func(f diag.Finding) bool {
		return f.Name == r.Old && r.found.Affects(rewrite.Place{Span: f.Span})
	})
	for _, f := range after.NewSince(before, aboutOld, func(diag.Finding) string { return "" }) {
		add(f.Span, "needs")
	}
	for _, run := range after.Runs {
		for _, join := range run.Joins {
			if !r.IsHost && join.Group == r.Old && run.Inventory.Group(r.New) != nil {
				add(join.Task.Span, "makes the group")
			}
		}
	}
	return places
}

func refusal(format string, args ...any) error {
	return fmt.Errorf(format+"; nothing was changed", args...)
}

func (r *renamer) change(ctx context.Context) (*Renamed, error) {
	if r.Old == "" || r.New == "" {
		return nil, errors.New("a name cannot be empty")
	}
	if r.found = rewrite.SearchRepository(ctx, r.w, r.Old, r.New); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	r.IsHost = r.IsHost || r.isHostName()
	if err := r.checkNames(); err != nil {
		return nil, err
	}
	r.Review = r.found.Review(r.Subject)
	if err := cmp.Or(r.checkFree(), r.checkKnown(), r.checkOwnership()); err != nil {
		return nil, err
	}
	if r.IsHost {
		if err := r.keepReachable(); err != nil {
			return nil, err
		}
	}
	r.EvenShared = r.Everywhere
	r.Add(r.Places, r.New)
	words := slices.DeleteFunc(r.FollowPaths(r.w, r.Subject, r.Review), r.takeWord)
	blocked := append(r.unreadSources(), r.Blocked...)
	for _, doubt := range r.Doubts {
		blocked = append(blocked, doubt.Related)
	}
	left := r.found.Left(blocked, words, r.OtherFiles)
	return &Renamed{Subject: r.Subject, Addressed: len(r.addressed) > 0, Fix: r.Fix, Left: left}, nil
}

// checkOwnership refuses a rename that needs a change in a file which is not the project's.
func (r *renamer) checkOwnership() error {
	var places []string
	reason, isNeighbour := "", false
	for _, place := range r.Places {
		if !place.Kind.Spells() {
			continue
		}
		if why := rewrite.ReadOnly(r.w, place.Span); why != "" && (reason == "" || why == reason) {
			_, isForeign := r.w.Foreign(place.Span.Path())
			reason, isNeighbour, places = why, !isForeign, append(places, place.Span.Place(r.w.Dir))
		}
	}
	if places = lists.Unique(places); len(places) == 0 {
		return nil
	}
	if isNeighbour {
		reason += fmt.Sprintf("; to rename it there too, run this in %s", source.Rel(r.w.Dir, r.w.Top()))
	}
	return refusal("%q is also named at %s, %s", r.Old, diag.List(places), reason)
}

// takeWord changes a word for --everywhere, and reports whether it has dealt with it.
func (r *renamer) takeWord(word rewrite.Word) bool {
	switch at := word.Span; {
	case !r.Everywhere || !word.InOwnCode || word.IsAddress:
		return false
	case strings.HasSuffix(at.File.Text[:at.Start], "groups.") && !rewrite.FitsAfterDot(r.New):
		r.Blocked = append(r.Blocked, diag.Related{Span: at, Message: "the new name needs brackets and quotes here"})
	default:
		r.Edits = append(r.Edits, diag.Edit{Span: at, Text: r.New})
	}
	return true
}

// unreadSources returns the sources that were not run, and from which the name must come, or may well.
func (r *renamer) unreadSources() (sources []diag.Related) {
	isDeclared := slices.ContainsFunc(r.Places, func(p rewrite.Place) bool { return p.Kind.Defines() })
	for _, inv := range r.found.Inventories {
		if foreign, ok := r.w.Foreign(inv.Name); ok && foreign.Dir != "" {
			continue
		}
		if !r.IsHost {
			sources = append(sources, r.Suppliers(inv, r.Old)...)
		} else if supply, ok := inv.MayAddHost(r.Old); ok && !isDeclared && supply.Source.Path != "" {
			message := fmt.Sprintf("only this source can give the host %q; rename it there", r.Old)
			sources = append(sources, diag.Related{Span: source.NameOf(supply.Source.Path), Message: message})
		}
	}
	// --everywhere changes a name that a plugin's settings spell out.
	return slices.DeleteFunc(sources, func(s diag.Related) bool {
		return slices.ContainsFunc(r.Edits, func(e diag.Edit) bool { return e.Span == s.Span })
	})
}

// IsProved reports whether nothing is left that depends on the old name, and every run does the same as before.
func (r *Renamed) IsProved() bool {
	isError := func(f diag.Finding) bool { return f.Severity == diag.Error }
	return len(r.Blocked)+len(r.Plays)+len(r.Vars)+len(r.Unchecked) == 0 && !slices.ContainsFunc(r.Findings, isError)
}
