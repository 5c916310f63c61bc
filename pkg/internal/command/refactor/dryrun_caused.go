package refactor

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

// CausedSince returns those of the new findings that the correction of some names may have caused. corrected has both
// spellings of each. It leaves out the faults that were there before, and that the wrong names only hid.
func (s *State) CausedSince(before *State, fresh []diag.Finding, corrected []string) []diag.Finding {
	var shifts memo.Map[string, shift]
	// byFirstWord avoids comparing each finding with every name.
	byFirstWord := map[string][]string{}
	for _, name := range corrected {
		words := strings.FieldsFunc(name, endsName)
		if len(words) > 0 &&
			!slices.Contains(byFirstWord[words[0]], name) {
			byFirstWord[words[0]] = append(byFirstWord[words[0]], name)
		}
	}
	isCaused := func(f diag.Finding) bool {
		// A glob or a regex may be about any name.
		if f.Name == "" || strings.ContainsAny(f.Name, "*?~") {
			return true
		}
		text := f.Name + " " + f.Suggestion + " " + f.Message
		isCorrected := func(word string) bool {
			return slices.ContainsFunc(byFirstWord[word], func(name string) bool { return hasWord(text, name) })
		}
		if slices.ContainsFunc(strings.FieldsFunc(text, endsName), isCorrected) ||
			!f.IsMissingGroup() && s.isData(f.Span.Path()) {
			return true
		}
		return slices.ContainsFunc(append(strings.FieldsFunc(text, endsName), f.Name), func(name string) bool {
			change := shifts.Get(name, func() shift { return shiftOf(before.members(name), s.members(name)) })
			// More hosts in a group cannot make it lack any.
			return change.lost || change.gained && !f.IsMissingGroup()
		})
	}
	return slices.DeleteFunc(slices.Clone(fresh), func(f diag.Finding) bool { return !isCaused(f) })
}

// isData reports whether a file gives hosts their groups or variables. Its faults show whether or not a play has hosts.
func (s *State) isData(path string) bool {
	for _, p := range s.Workspace.Projects {
		for _, inv := range p.Inventories {
			if inv.Holds(s.Workspace.Tree, path) {
				return true
			}
		}
	}
	parts := strings.Split(filepath.ToSlash(source.Rel(s.Workspace.Root, path)), "/")
	return slices.ContainsFunc(parts, func(part string) bool { return convention.MeantVarsFolder(part) != "" })
}

// member is a host of a group. playbook is set if a task adds it. A member with no host records that the group exists.
type member struct {
	inventory, playbook, host string
	isSure                    bool
}

func (s *State) members(group string) map[member]bool {
	members := map[member]bool{}
	for _, p := range s.Workspace.Projects {
		for _, inv := range p.Inventories {
			if inv.Group(group) == nil {
				continue
			}
			origin := s.Plan.Origin(inv.Name)
			members[member{inventory: origin}] = true
			for _, h := range inv.HostsOf(group) {
				members[member{inventory: origin, host: inv.HostName(h)}] = true
			}
		}
	}
	for _, run := range s.Runs {
		for _, join := range run.Joins {
			if join.Group != group {
				continue
			}
			origin, playbook := s.Plan.Origin(run.Inventory.Name), s.Plan.Origin(run.Program.Path)
			for _, host := range sortedNames(run, join.Hosts.Possible) {
				members[member{origin, playbook, host, false}] = true
			}
			for _, host := range sortedNames(run, join.Hosts.Sure) {
				members[member{origin, playbook, host, true}] = true
			}
		}
	}
	return members
}

// shift says how a group's members differ.
type shift struct{ lost, gained bool }

func shiftOf(before, after map[member]bool) shift {
	kept := 0
	for m := range before {
		if after[m] {
			kept++
		}
	}
	return shift{lost: kept < len(before), gained: kept < len(after)}
}

func endsName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
}

// hasWord reports whether name stands in text other than as a part of a longer name.
func hasWord(text, name string) bool {
	spaced := func(s string) string { return " " + strings.Join(strings.FieldsFunc(s, endsName), " ") + " " }
	return strings.Contains(spaced(text), spaced(name))
}
