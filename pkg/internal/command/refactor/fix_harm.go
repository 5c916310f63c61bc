package refactor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// harms returns what is worse after t than at start, in what was asked for or else in the rest of the repository.
func (f *fixer) harms(start, t *attempt, candidates []*candidate) []harm {
	harms := append(f.harmsBetween(start.State, t.State, t), f.leftBehind(start.State, t, candidates)...)
	var dirs []string
	if len(f.first.Given) > 0 || f.first.Request.Snapshot != nil {
		dirs = append(dirs, f.first.Root)
	}
	if f.isShared {
		dirs = append(dirs, f.first.Top())
	}
	for _, dir := range dirs {
		if len(harms) > 0 {
			break
		}
		before, err := f.loadWider(start, dir)
		if errors.Is(err, discover.ErrNothingToCheck) || err == nil && !reachesBeyond(t, start.State, before) {
			continue
		}
		if err == nil {
			err = before.check(f.ctx, nil)
		}
		if err != nil {
			return []harm{{reason: "the rest of the project cannot be checked: " + err.Error()}}
		}
		after, err := f.loadWider(t, dir)
		if err == nil {
			err = after.check(f.ctx, before)
		}
		if err != nil {
			return []harm{{reason: "the project would no longer load: " + err.Error()}}
		}
		harms = f.harmsBetween(before, after, t)
	}
	return harms
}

// loadWider loads everything under dir, with an attempt's fixes made.
func (f *fixer) loadWider(t *attempt, dir string) (*State, error) {
	if t.wider[dir] != nil {
		return t.wider[dir], nil
	}
	first := f.first.Request
	request := discover.Request{Dir: dir, Getenv: first.Getenv, RuleNames: first.RuleNames, Release: first.Release}
	s, err := load(f.ctx, request, t.Plan, t.Workspace.Tree)
	if err != nil {
		return nil, err
	}
	if t.wider == nil {
		t.wider = map[string]*State{}
	}
	t.wider[dir] = s
	return s, nil
}

// leftBehind returns the code and commands that still name a group which the fixes have renamed.
func (f *fixer) leftBehind(start *State, t *attempt, candidates []*candidate) (harms []harm) {
	for _, c := range candidates {
		needed := map[editedLine]int{}
		for _, at := range c.mustChange {
			line := lineOf(start, at)
			if needed[line]++; needed[line] > t.edited[line] {
				reason := fmt.Sprintf("%s would still name %q", at.Place(f.first.Dir), c.Name)
				harms = append(harms, harm{reason: reason, cause: c})
				break
			}
		}
	}
	return harms
}

func (f *fixer) harmsBetween(before, after *State, t *attempt) (harms []harm) {
	dir := f.first.Dir
	fresh := after.NewSince(before, after.AtLeast(diag.Warning), t.renamer())
	if len(t.corrected) > 0 {
		fresh = after.CausedSince(before, fresh, t.corrected)
	}
	slices.SortStableFunc(fresh, func(a, b diag.Finding) int { return int(b.Severity) - int(a.Severity) })
	for _, finding := range fresh {
		h := harm{
			reason: fmt.Sprintf("it would bring a new %s at %s: %s",
				finding.Severity, finding.Span.Place(dir), finding.Message),
			names: strings.FieldsFunc(finding.Name+" "+finding.Suggestion+" "+finding.Message, endsName),
		}
		if len(finding.Inventories) == 1 {
			h.inventory = finding.Inventories[0]
		}
		harms = append(harms, h)
	}
	for _, read := range after.UnreadSince(before) {
		harms = append(harms, harm{
			reason: fmt.Sprintf("with it, %s no longer reads %s",
				source.Rel(dir, read.Inventory), source.Rel(dir, read.Entry)),
			names:     []string{stem(read.Entry)},
			inventory: read.Inventory,
		})
	}
	inventories := before.inventories()
	for _, change := range after.PlaysSince(f.ctx, before) {
		// A host that joins a group is meant to leave the plays that exclude it, and the compatibility plays.
		change.Gained, change.Lost = nil, change.Dropped
		if len(change.Lost) > 0 && !change.Play.IsCompatibilityPlay() {
			groups := groupsOf(inventories[before.Plan.Origin(change.Inventory)], change.Lost[0])
			harms = append(harms,
				harm{reason: "with it, " + change.Describe(dir), names: groups, inventory: change.Inventory})
		}
	}
	changes := after.VarsSince(before, renaming{groups: t.groups})
	if len(changes) == 0 {
		return harms
	}
	certain := certainAmong(after, t.fixed)
	for _, change := range changes {
		if certain.explains(change) {
			continue
		}
		h := harm{reason: "with it, " + change.Describe(dir), inventory: change.Inventory.Name}
		for _, v := range []*inventory.Var{change.From, change.To} {
			if v != nil {
				h.names = append(h.names, cmp.Or(v.Group, change.Host))
			}
		}
		harms = append(harms, h)
	}
	return harms
}

// groupsOf returns the names of the groups that a host is in. inv may be nil.
func groupsOf(inv *project.Inventory, host string) []string {
	if inv == nil {
		return nil
	}
	h, ok := inv.HostID(host)
	if !ok {
		return nil
	}
	return lists.Map(inv.HostGroups(h), func(g *inventory.Group) string { return g.Name })
}
