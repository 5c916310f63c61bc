package names

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// findHostMismatches finds the undefined names that are similar to the name of a host.
func (s *Scope) findHostMismatches() {
	for _, name := range slices.Concat(s.Code.Hosts.Names, s.Code.Groups.Names) {
		isTerm := func(use *playbook.Use) bool { return use.Kind == playbook.Term }
		uses := slices.Concat(s.Code.Hosts.Of(name), lists.Keep(s.Code.Groups.Of(name), isTerm))
		if len(uses) == 0 || s.causes[name] != nil || !s.lacksHost(name) {
			continue
		}
		if s.project.holder(name, anyInventory) != nil {
			continue
		}
		alike, ok := s.HostLike(name)
		if matches := localhost().Find(name); len(matches) > 0 {
			alike, ok = matches[0], true
		}
		affected := lists.Keep(uses, func(use *playbook.Use) bool { return !appearsWith(use, alike.Name) })
		m := &Mismatch{Used: name, Alike: alike, IsHost: true, Uses: affected}
		if ok && len(m.Uses) > 0 && !s.project.IsDefined(name) {
			s.addMismatch(m)
			s.causes[name] = m
		}
	}
}

// IsUnknownHost reports whether a name that should be a host is defined nowhere in the project.
func (s *Scope) IsUnknownHost(name string) bool {
	return s.lacksHost(name) && !s.project.IsDefined(name)
}

func (s *Scope) lacksHost(name string) bool {
	return !s.Has(name) && !s.made[name] && !s.provides(name) && !IsExpression(name) &&
		!s.project.Profile.IsOptional(name)
}

// IsOnlyGroup reports whether a name is a group of the inventory or its runs, and cannot be a host.
func (s *Scope) IsOnlyGroup(name string) bool {
	if _, isMade := slices.BinarySearch(s.createdGroups, name); s.Group(name) == nil && !isMade {
		return false
	}
	_, mayBeHost := s.MayAddHost(name)
	isAdded := func(file *playbook.File) bool {
		return slices.ContainsFunc(file.Uses, func(use *playbook.Use) bool {
			return use.Kind == playbook.HostMade && use.Name == name
		})
	}
	isRunHost := func(run *flow.Run) bool { return slices.Contains(run.AddedHosts(), name) }
	return !mayBeHost && !inventory.IsLocalhost(name) && !s.project.IsHostSomewhere(name) &&
		!slices.ContainsFunc(s.Runs, isRunHost) && !slices.ContainsFunc(s.project.Files, isAdded)
}

// HostStatus is Status for a name that the inventory lacks, and that only a host can have.
func (s *Scope) HostStatus(name string) Name {
	if why := s.unreadHost(name); why != "" {
		return Name{Status: Unread, Why: why}
	}
	return s.project.absence(name)
}

// HostDoubt is UseDoubt for a host that the inventory lacks.
func (s *Scope) HostDoubt(name string) diag.Doubt {
	return s.project.doubtOf(name, s.HostStatus(name), false)
}

// unreadHost describes what may define a host that the inventory lacks, or returns "". An add_host with a computed name
// counts only if the host's name appears somewhere in the project's code.
func (s *Scope) unreadHost(name string) string {
	p := s.project
	if supply, ok := s.MayAddHost(name); ok {
		return p.rel(cmp.Or(supply.Source.Path, s.Name)) + ", which is not read, may define it"
	}
	switch {
	case len(s.Absent) > 0:
		return p.unreadSourceOf(s.Inventory, name)
	case s.Sample:
		return "the inventory is a sample"
	case s.Code.addsAnyHost && p.appearsAsValue(name):
		return "add_host may create it"
	}
	return cmp.Or(s.unreadOriginal(), s.unreadHostElsewhere(name))
}

// unreadHostElsewhere is unreadElsewhere for a host.
func (s *Scope) unreadHostElsewhere(name string) string {
	for _, other := range s.project.openInventories() {
		if supply, mayAdd := other.MayAddHost(name); mayAdd || len(other.Absent) > 0 {
			path := slices.Concat(other.Absent, []string{cmp.Or(supply.Source, new(inventory.Unread)).Path})[0]
			return s.project.rel(cmp.Or(path, other.Name)) + ", which is not read, may define it"
		}
	}
	return ""
}

// appearsAsValue reports whether a name appears in the code, other than in a host lookup or its own host_vars.
func (p *Project) appearsAsValue(name string) bool {
	if appears, isKnown := p.hostVarsAsValues()[name]; isKnown {
		return appears
	}
	return p.searchValues([]string{name})[name]
}

// findHostVarsAsValues answers appearsAsValue in one pass for the entries of host_vars that an inventory lacks.
func (p *Project) findHostVarsAsValues() map[string]bool {
	var names []string
	for _, folder := range p.VarsFolders {
		if !folder.ForHosts {
			continue
		}
		entries, _ := p.Tree().List(folder.Path)
		for _, entry := range entries {
			name := project.VarsName(p.Config, entry)
			if slices.ContainsFunc(folder.Inventories, func(inv *project.Inventory) bool { return !inv.Has(name) }) {
				names = append(names, name)
			}
		}
	}
	return p.searchValues(lists.Unique(names))
}

// searchValues returns the result of appearsAsValue for each of names.
func (p *Project) searchValues(names []string) map[string]bool {
	appears, finder := map[string]bool{}, source.NewWordFinder(names)
	for _, name := range names {
		appears[name] = false
	}
	for _, file := range p.Files {
		if file.Source == nil {
			continue
		}
		for _, at := range finder.In(file.Source.Span(0, len(file.Source.Text))) {
			name := at.Text()
			isHere := func(use *playbook.Use) bool { return use.Span == at }
			appears[name] = appears[name] ||
				!isHostVarsOf(file.Path, name) && !slices.ContainsFunc(p.Code.Hosts.Of(name), isHere)
		}
	}
	return appears
}

func isHostVarsOf(path, host string) bool {
	_, rest, isNamedSo := strings.Cut(path, inventory.HostVarsDir+"/"+host)
	return isNamedSo && (rest == "" || rest[0] == '.' || rest[0] == '/')
}

var localhost = sync.OnceValue(func() *similar.Index { return similar.NewIndex([]string{"localhost"}, nil) })

// HostLike returns the host that a name which the inventory lacks most likely refers to.
// There is none if a source that was not read may have the name.
func (s *Scope) HostLike(name string) (similar.Match, bool) {
	alike, ok := s.hostsLike().find(name)
	_, mayExist := s.MayAddHost(name)
	return alike, ok && !mayExist && (s.IsChosen() || s.unreadHostElsewhere(name) == "")
}

// hostIndex finds an inventory's hosts by similar names.
type hostIndex struct {
	inventory *project.Inventory
	alike     *similar.Index
	byShort   map[string]string
}

func newHostIndex(inv *project.Inventory) *hostIndex {
	x := &hostIndex{inventory: inv, byShort: map[string]string{}}
	names := inv.HostNames()
	for _, name := range slices.Backward(names) {
		if short := shortName(name); short != "" {
			x.byShort[short] = name
		}
	}
	x.alike = similar.NewIndex(names, nil)
	return x
}

// shortName returns the first label of a name with a domain, or "".
func shortName(name string) string {
	if short, _, ok := strings.Cut(name, "."); ok && strings.Trim(short, "0123456789") != "" {
		return short
	}
	return ""
}

// find treats a short name and its fully qualified form as one edit apart.
func (x *hostIndex) find(name string) (similar.Match, bool) {
	matches := x.alike.Find(name)
	switch {
	case len(matches) > 0 && matches[0].IsCertain():
		return matches[0], true
	case x.byShort[name] != "":
		return similar.Match{Name: x.byShort[name], Likeness: similar.OneEdit}, true
	case x.inventory.HasHost(shortName(name)):
		return similar.Match{Name: shortName(name), Likeness: similar.OneEdit}, true
	case len(matches) == 1: // Several matches, such as db-a and db-b, show a naming scheme and not a typo.
		return matches[0], true
	}
	return similar.Match{}, false
}
