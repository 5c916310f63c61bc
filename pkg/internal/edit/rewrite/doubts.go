package rewrite

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Subject is the group or host that gets another name.
type Subject struct {
	Old, New string
	IsHost   bool
}

// Noun returns "group" or "host".
func (s Subject) Noun() string {
	if s.IsHost {
		return "host"
	}
	return "group"
}

// VarsFolder returns group_vars or host_vars.
func (s Subject) VarsFolder() string {
	if s.IsHost {
		return inventory.HostVarsDir
	}
	return inventory.GroupVarsDir
}

func (s Subject) kind() nameKind {
	if s.IsHost {
		return hostName
	}
	return groupName
}

// Fits reports whether a place can stand for the subject's kind of thing.
func (s Subject) Fits(place Place) bool { return s.IsHost && place.Host || !s.IsHost && place.Group }

// Doubt is something that depends on the old name, or may, and that no edit can follow.
type Doubt struct {
	diag.Related
	// Place is nil unless the doubt is about one of the name's places.
	Place *Place
}

// Review is all that the project has of a subject's old name. A rename is complete once every place that spells
// the name is edited, no word is Unknown, and there is no doubt.
type Review struct {
	// Places are those that affect the project, whoever owns them.
	Places []Place
	Words  []Word
	Doubts []Doubt
	// OtherFiles hold the name, and have nothing to do with Ansible, git or a command.
	OtherFiles []string
}

// Places returns the places of a subject's old name that affect the project. It costs far less than Review.
func (f *Found) Places(s Subject) (places []Place) {
	if s.IsHost {
		f.finder.inHostVariables(s)
	}
	for _, place := range f.Of(s.Old) {
		if s.Fits(place) && f.Affects(place) {
			if place.Kind == HeldPlace {
				place.SharedWith = f.finder.otherReadOf(s, place)
			}
			places = append(places, place)
		}
	}
	return places
}

// Review sorts out what a rename has to reckon with. The search must have been for both names.
func (f *Found) Review(s Subject) *Review {
	r := &Review{Places: f.Places(s)}
	r.Words, r.OtherFiles = f.finder.wordsOf(s)
	r.doubtPlaces(f, s)
	r.doubtDataUses(f.finder, s)
	r.doubtComputed(f.finder, s)
	r.doubtOtherEntries(f.finder, s)
	r.doubtHints(f.finder, s)
	r.doubtUnread(f.finder, s)
	return r
}

func (r *Review) doubt(at source.Span, place *Place, format string, args ...any) {
	r.Doubts = append(r.Doubts, Doubt{diag.Related{Span: at, Message: fmt.Sprintf(format, args...)}, place})
}

func (r *Review) doubtPlaces(f *Found, s Subject) {
	matches := func(name string) map[source.Span]bool {
		spans := map[source.Span]bool{}
		for _, place := range f.Of(name) {
			spans[place.Span] = spans[place.Span] || place.Kind == MatchPlace
		}
		return spans
	}
	matchesOld, matchesNew := matches(s.Old), matches(s.New)
	for i, place := range r.Places {
		switch {
		case place.Kind == BuiltPlace:
			r.doubt(place.Span, &r.Places[i], "this can build %q from parts", s.Old)
		case place.Kind == MatchPlace && !matchesNew[place.Span]:
			r.doubt(place.Span, &r.Places[i], "this pattern matches %q and not %q", s.Old, s.New)
		}
	}
	for _, place := range f.Of(s.New) {
		if place.Kind == MatchPlace && s.Fits(place) && !matchesOld[place.Span] && f.Affects(place) {
			r.doubt(place.Span, &place, "this pattern matches %q and not %q", s.New, s.Old)
		}
	}
}

func (r *Review) doubtDataUses(f *finder, s Subject) {
	isListed := slices.ContainsFunc(r.Places, func(place Place) bool { return place.Kind == HeldPlace })
	uses := f.groupDataUses
	if s.IsHost {
		uses = f.hostDataUses
	}
	for _, use := range uses() {
		if !f.mayMeet(use.span.Path(), s.Old) {
			continue
		}
		switch use.kind {
		case groupList, groupKeys:
			what := groupNamesVar
			if use.kind == groupKeys {
				what = "the keys of groups"
			}
			mayGetName := (use.accepts(s.Old) || use.accepts(s.New)) && (isListed || !use.onlyListed)
			if mayGetName && (len(use.variables) == 0 || !f.flowsOf(s).areOnlyNames(use.variables)) {
				r.doubt(use.span, nil, "this uses %s as data, so it may depend on the name %q", what, s.Old)
			}
		case groupText:
			isKnown := func(d Doubt) bool { return isOnSameLine(d.Span, use.span) }
			if use.accepts(s.Old) != use.accepts(s.New) && !slices.ContainsFunc(r.Doubts, isKnown) {
				r.doubt(use.span, nil, "this pattern matches only one of %q and %q", s.Old, s.New)
			}
		case hostText, shortHostText:
			isSame := len(use.filters) > 0 && use.accepts(s.Old) == use.accepts(s.New) ||
				use.kind == shortHostText && shortName(s.Old) == shortName(s.New)
			if !isSame {
				r.doubt(use.span, nil, "this depends on how the host's name is spelled")
			}
		case hostOrder:
			if f.changesOrder(s) {
				r.doubt(use.span, nil, "this sorts hosts by name, and %q comes at another place than %q", s.New, s.Old)
			}
		case hostValue:
			for _, path := range f.namedPaths[s.Old] {
				r.doubt(source.NameOf(path), nil, "code may find this through inventory_hostname, as at %s",
					use.span.Place(f.w.Dir))
			}
		}
	}
}

func isOnSameLine(a, b source.Span) bool { return a.File == b.File && a.From().Line == b.From().Line }

// doubtOtherEntries covers the files in group_vars or host_vars that have the name and an extension that Ansible does
// not load by itself, such as web.sops.yml. A vars plugin or a script may find them by the name.
func (r *Review) doubtOtherEntries(f *finder, s Subject) {
	for _, path := range f.dottedEntries[s.Old] {
		base := filepath.Base(path)
		isEntry := func(inv *project.Inventory) bool {
			return inv.Has(base) || inv.Has(strings.TrimSuffix(base, filepath.Ext(base)))
		}
		isPlace := func(place Place) bool { return place.Span.Path() == path }
		if filepath.Base(source.Dir(path)) == s.VarsFolder() && !convention.IsBackup(base) && f.affectsProject(path) &&
			!slices.ContainsFunc(r.Places, isPlace) && !slices.ContainsFunc(f.Inventories, isEntry) {
			r.doubt(source.NameOf(path), nil, "a plugin or a script may find this file by the name %q", s.Old)
		}
	}
}

// changesOrder reports whether another host's name lies between a host's old name and its new one.
func (f *finder) changesOrder(s Subject) bool {
	low, high := strings.ToLower(s.Old), strings.ToLower(s.New)
	low, high = min(low, high), max(low, high)
	return slices.ContainsFunc(f.Inventories, func(inv *project.Inventory) bool {
		return inv.HasHost(s.Old) && slices.ContainsFunc(inv.HostNames(), func(host string) bool {
			return low < strings.ToLower(host) && strings.ToLower(host) < high
		})
	})
}

func (f *finder) findDataUses(isHost bool) []dataUse {
	mayHaveOne := func(text string) bool {
		return strings.Contains(text, "group") || isHost && strings.Contains(text, "host")
	}
	var uses []dataUse
	hasValue := false
	for _, e := range f.allExpressions(mayHaveOne) {
		for _, use := range e.uses {
			// One use of the host's name as a value is as good as many.
			if use.kind >= hostText == isHost && (use.kind != hostValue || !hasValue) {
				uses, hasValue = append(uses, use), hasValue || use.kind == hostValue
			}
		}
	}
	return uses
}

// mayMeet reports whether the code in a file may run on an inventory that has a name.
func (f *finder) mayMeet(path, name string) bool {
	file := f.loaded()[f.w.Tree.Real(path)]
	if file == nil || len(file.projects) == 0 || len(f.w.Projects) == 1 {
		return true
	}
	return slices.ContainsFunc(file.projects, func(p *project.Project) bool {
		mayHave := func(inv *project.Inventory) bool { return inv.Has(name) || !inv.IsComplete() }
		return len(p.Inventories) == 0 || slices.ContainsFunc(p.Inventories, mayHave) ||
			slices.ContainsFunc(f.Of(name), func(place Place) bool { return place.Kind == MadePlace })
	})
}

// otherReadOf returns where the variable that holds a place is also read as something other than a name.
func (f *finder) otherReadOf(subject Subject, place Place) source.Span {
	var file *playbook.File
	if loaded := f.loaded()[f.w.Tree.Real(place.Span.Path())]; loaded != nil {
		file = loaded.File
	}
	holders := []slot{slot{}.of(variable{name: place.Variable})}
	if code := f.code(place.Span.File, file); code.outline != nil {
		holders = append(holders[:0], code.outline.at(place.Span)...)
	}
	for _, s := range holders {
		key := ""
		if s.key == place.Variable && s.key != s.variable.name {
			key = s.key
		}
		if at, ok := f.flowsOf(subject).otherRead(s.variable, key, map[variable]bool{}); ok && s.kind == valueSlot {
			return at
		}
	}
	return source.Span{}
}

// Suppliers returns the sources of an inventory that were not run, and from which a group must come, or may well.
func (r *Review) Suppliers(inv *project.Inventory, group string) []diag.Related {
	var c Change
	supply, ok := inv.MayAddGroup(group)
	if !ok || supply.Source.Path == "" {
		return nil
	}
	has := func(kind PlaceKind) bool {
		return slices.ContainsFunc(r.Places, func(p Place) bool { return p.Kind == kind })
	}
	hosts, _ := inv.GroupHosts(group)
	switch {
	case supply.Breadth > inventory.AnyName:
		c.block(supply.Span, "this source gives %q; change it, or the tags that it reads", group)
	case len(hosts) == 0 && !has(MadePlace) && (inv.Evidence > diag.Inactive || !has(DeclaredPlace)):
		c.block(supply.Span, "only this source can put hosts in %q; change it, or the tags that it reads", group)
	}
	return c.Blocked
}

// Readers returns the folders of the projects that may read a file, or the root if that is not known.
func (f *Found) Readers(path string) []string {
	if file := f.finder.loaded()[f.finder.w.Tree.Real(path)]; file != nil && len(file.projects) > 0 {
		return lists.Map(file.projects, func(p *project.Project) string { return p.Dir })
	}
	if p := f.finder.projectAround(path); p != nil {
		return []string{p.Dir}
	}
	return []string{f.finder.w.Root}
}

// IsInventoryData reports whether a file is a source of some inventory, or holds variables that come with one.
func (f *Found) IsInventoryData(path string) bool {
	tree := f.finder.w.Tree
	if f.finder.sources()[tree.Real(path)] != nil {
		return true
	}
	for ; path != source.Dir(path); path = source.Dir(path) {
		if isVarsFolder(filepath.Base(path)) {
			return f.finder.inventoryVarsFolders()[tree.Real(path)]
		}
	}
	return false
}

// findInventoryVarsFolders returns the resolved paths of the folders of variables that no playbook brings along.
func (f *finder) findInventoryVarsFolders() map[string]bool {
	folders := map[string]bool{}
	for _, inv := range f.Inventories {
		for _, dir := range inv.VarsDirs {
			folders[f.w.Tree.Real(source.Join(dir, inventory.GroupVarsDir))] = true
			folders[f.w.Tree.Real(source.Join(dir, inventory.HostVarsDir))] = true
		}
	}
	for _, p := range f.w.Projects {
		for _, folder := range p.VarsFolders {
			if folder.BesidePlaybook {
				delete(folders, f.w.Tree.Real(folder.Path))
			}
		}
	}
	return folders
}
