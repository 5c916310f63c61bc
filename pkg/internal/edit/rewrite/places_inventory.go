package rewrite

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// InSources returns the places of a name in the sources of one inventory.
// Where Ansible rewrites the names of groups, they include the other spellings that it takes for the same group.
func InSources(inv *project.Inventory, name string) []Place {
	var places []Place
	if group := inv.Group(inv.GroupName(name)); group != nil {
		for _, m := range group.Mentions {
			kind := ListedPlace
			switch {
			case m.Kind == inventory.Computed:
				kind = SuppliedPlace
			case m.Kind == inventory.Header || m.Declares:
				kind = DeclaredPlace
			}
			places = append(places, Place{Name: name, Kind: kind, Span: m.Span, Group: true, Inventory: inv})
		}
	}
	if h, ok := inv.HostID(name); ok {
		first := inv.HostPlace(h)
		places = append(places,
			Place{Name: name, Kind: DeclaredPlace, Span: withoutPort(first, name), Host: true, Inventory: inv})
		for _, group := range inv.DirectGroups(h) {
			if at := inv.MemberPlace(group, h); at.File != nil && at != first {
				places = append(places,
					Place{Name: name, Kind: ListedPlace, Span: withoutPort(at, name), Host: true, Inventory: inv})
			}
		}
	}
	return places
}

func withoutPort(at source.Span, host string) source.Span {
	if at.File != nil && !at.IsName() && strings.HasPrefix(at.Text(), host+":") {
		at.End = at.Start + len(host)
	}
	return at
}

// inRepeatedHosts finds the further entries of a host in its inventory's sources. The inventory keeps one for each
// group.
func (f *finder) inRepeatedHosts() {
	known := map[source.Span]bool{}
	for _, places := range f.places {
		for _, place := range places {
			known[place.Span] = true
		}
	}
	for _, text := range f.texts {
		for _, inv := range f.sources()[f.w.Tree.Real(text.Path)] {
			for _, at := range text.words {
				name := at.Text()
				if !known[at] && text.kind == ansibleFile && inv.HasHost(name) && inv.Group(name) == nil &&
					f.isHostEntry(at) {
					f.add(Place{Name: name, Kind: ListedPlace, Span: at, Host: true, Inventory: inv})
				}
			}
		}
	}
}

var afterINIHost = memo.Regexp(`^(:\d+)?(\s*$|\s+[^=\s])`)

func (f *finder) isHostEntry(at source.Span) bool {
	if code := f.code(at.File, nil); code.outline != nil {
		return slices.ContainsFunc(code.outline.at(at), func(s slot) bool {
			return s.kind == targetSlot && s.key == "hosts" && s.node.Text == at.Text()
		})
	}
	return strings.TrimSpace(lineBefore(at)) == "" && afterINIHost().MatchString(lineAfter(at))
}

// Inventories offers fixes in the inventories of one project. It is safe for concurrent use.
type Inventories struct {
	project *project.Project
	// uses includes the tasks that create a name, and the files that the settings exclude.
	uses func() map[string][]*playbook.Use
}

// InventoriesOf returns the Inventories of a project.
func InventoriesOf(p *project.Project) *Inventories {
	return &Inventories{project: p, uses: sync.OnceValue(func() map[string][]*playbook.Use {
		uses := map[string][]*playbook.Use{}
		for _, file := range p.Files {
			for _, use := range p.Index.Uses(file) {
				uses[use.Name] = append(uses[use.Name], use)
			}
		}
		return uses
	})}
}

// placesIn returns the places of a group that belong to an inventory: in its sources, its group_vars, and its own
// variables.
func (i *Inventories) placesIn(inv *project.Inventory, group string) []Place {
	places := slices.DeleteFunc(InSources(inv, group), func(place Place) bool { return !place.Group })
	for _, dir := range inv.VarsDirs {
		places = append(places, VarsEntries(i.project, filepath.Join(dir, inventory.GroupVarsDir), group)...)
	}
	for _, use := range i.uses()[group] {
		if place := OfUse(use); place.Group && inv.Owns(use.Span.Path()) {
			places = append(places, place)
		}
	}
	return places
}

// OfUse returns a use as a place.
func OfUse(use *playbook.Use) Place {
	place := Place{Name: use.Name, Kind: UsedPlace, Span: use.Span, Use: use}
	place.Group = use.Kind.NeedsGroup() || use.Kind == playbook.Made
	place.Host = !place.Group || use.Kind == playbook.Term
	if use.Via.File != nil {
		place.Kind, place.Variable = HeldPlace, use.Var
	}
	if use.Kind == playbook.Made || use.Kind == playbook.HostMade {
		place.Kind = MadePlace
	}
	return place
}

// VarsEntries returns the files and folders of a group_vars or host_vars folder that are named for name.
func VarsEntries(p *project.Project, dir, name string) []Place {
	return entriesNamed(p,
		dir, name, func(entry source.Entry) bool { return project.VarsName(p.Config, entry) == name })
}

// sampleEntries returns the entries that are there to be copied to one of VarsEntries, as web.yml.sample is.
func sampleEntries(p *project.Project, dir, name string) []Place {
	return entriesNamed(p, dir, name, func(entry source.Entry) bool {
		extension := filepath.Ext(entry.Name)
		copied := source.Entry{Name: strings.TrimSuffix(entry.Name, extension)}
		return convention.IsSampleName(extension) && copied.Name != name && project.VarsName(p.Config, copied) == name
	})
}

func entriesNamed(p *project.Project, dir, name string, isWanted func(source.Entry) bool) []Place {
	var places []Place
	entries, _ := p.Tree().List(dir)
	forHosts := filepath.Base(dir) == inventory.HostVarsDir
	i, _ := slices.BinarySearchFunc(entries,
		name, func(e source.Entry, name string) int { return strings.Compare(e.Name, name) })
	for ; i < len(entries) && strings.HasPrefix(entries[i].Name, name); i++ {
		if isWanted(entries[i]) {
			at := source.NameOf(filepath.Join(dir, entries[i].Name))
			places = append(places,
				Place{Name: name, Kind: VarsEntryPlace, Span: at, Group: !forHosts, Host: forHosts, Project: p})
		}
	}
	return places
}

// inVarsFolders looks in the folders that the projects read, and in dirs.
func (f *finder) inVarsFolders(dirs []string) {
	for _, p := range f.w.Projects {
		for _, folder := range p.VarsFolders {
			dirs = append(dirs, folder.Path)
		}
	}
	seen := map[string]bool{}
	for _, dir := range dirs {
		if real := f.w.Tree.Real(dir); !seen[real] && len(f.w.Projects) > 0 {
			seen[real] = true
			p := f.projectOf(dir)
			for _, name := range f.names {
				f.places[name] = append(
					f.places[name],
					append(VarsEntries(p, dir, name), sampleEntries(p, dir, name)...)...)
			}
		}
	}
}

// projectOf returns the innermost project around path, or else the first.
func (f *finder) projectOf(path string) *project.Project {
	return cmp.Or(f.projectAround(path), f.w.Projects[0])
}

// projectAround returns the innermost project around path, or nil.
func (f *finder) projectAround(path string) *project.Project {
	for ; f.projectDirs[path] == nil && path != source.Dir(path); path = source.Dir(path) {
	}
	return f.projectDirs[path]
}
