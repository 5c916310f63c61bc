package rewrite

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// PlaceKind says what a place does with a name.
type PlaceKind uint8

const (
	// DeclaredPlace is where an inventory or its template declares a group, or first names a host.
	DeclaredPlace PlaceKind = iota
	// ListedPlace is any other mention in an inventory: as a child, as a member, or in [name:vars].
	ListedPlace
	// SuppliedPlace is the plugin, script or snapshot that gave the name. Its text is not the name.
	SuppliedPlace
	// ScenarioPlace is in a Molecule scenario or a Vagrantfile.
	ScenarioPlace
	// MadePlace is in group_by or add_host.
	MadePlace
	// UsedPlace is a term of a pattern, a lookup, a test or a delegate_to.
	UsedPlace
	// HeldPlace is a value that code reads as the name.
	HeldPlace
	// VarsEntryPlace is the name of a file or folder in group_vars or host_vars.
	VarsEntryPlace
	// SettingPlace is in a list of groups in the settings.
	SettingPlace
	// CommandPlace is a term of the --limit or the pattern of a command, in a script, a Makefile or CI.
	CommandPlace
	// BuiltPlace can put the name together from parts, as shop_{{ env }} can.
	BuiltPlace
	// MatchPlace is a glob or a regular expression that matches the name.
	MatchPlace
)

// Defines reports whether a place of this kind defines the name.
func (k PlaceKind) Defines() bool { return k <= MadePlace }

// Spells reports whether a place of this kind holds the name as literal text.
func (k PlaceKind) Spells() bool { return k != SuppliedPlace && k < BuiltPlace }

// Place is one place of a group's or a host's name.
type Place struct {
	Name string
	Kind PlaceKind
	Span source.Span
	// Group and Host say what the name stands for here. A term of a pattern may be either, and then both are set.
	Group, Host bool
	// Unreached is set in what is not checked, such as a role's tests.
	Unreached bool
	// Inventory is set for a place in an inventory's sources, Project for a VarsEntryPlace, and Use for what package
	// playbook found.
	Inventory *project.Inventory
	Project   *project.Project
	Use       *playbook.Use
	// Variable is the variable, or the key inside one, whose value a HeldPlace is.
	Variable string
	// SharedWith is where the variable that holds the name is also read as something else, such as a part of a path.
	SharedWith source.Span
	// IsAlias is set where a compatibility mapping gives the name's hosts to another group.
	IsAlias bool
	// RunsOn is the inventory of a command, if that is known.
	RunsOn *project.Inventory
}

// Found is all that a workspace holds of some names.
type Found struct {
	// Inventories are all that were looked through, with those that only tests use.
	Inventories []*project.Inventory
	// Unsearched are the files of Ansible's kinds that could not be looked through.
	Unsearched []diag.Unchecked

	// IsShared is set when another project of the repository runs with a file that holds one of the names.
	IsShared bool

	places map[string][]Place
	finder *finder
}

// Of returns the places of one of the names, in order. One that several inventories or uses lead to is there for each.
// Callers must not change the slice.
func (f *Found) Of(name string) []Place { return f.places[name] }

// finder works out one Found, and what Review asks of it later.
type finder struct {
	Found
	ctx        context.Context
	w          *discover.Workspace
	names      []string
	wanted     map[string]bool
	wordFinder source.WordFinder
	hooksDir   string
	// byShortName has the names by their part before the first dot.
	byShortName map[string][]string
	// checked counts the Inventories that are checked, which come first.
	checked int
	// groupVariables are those that code reads as groups.
	groupVariables map[string]bool
	// matches are the names that each glob or regex matches.
	matches map[string][]string
	// keeps, if set, filters the places that are added.
	keeps func(Place) bool

	// texts are the related files that hold a name, and unrelated the paths of the others, by name.
	texts     []*searched
	unrelated map[string][]string
	// holdsName and seen are sets of resolved paths.
	holdsName, seen map[string]bool
	// namedPaths are the files and folders that are named after each name.
	namedPaths map[string][]string
	// dottedEntries are the entries of group_vars and host_vars that start with each name and a dot.
	dottedEntries map[string][]string
	hints         []hint
	// untraced are the commands that take a whole name from an argument or from another program.
	untraced []source.Span
	// varsPlugins are the names of the project's own vars plugins.
	varsPlugins map[string]bool
	// looseCode are the paths of the templates and tasks that use groups, and that no run is seen to reach.
	looseCode []string
	// mentioned are the names of files that scripts and lookups mention. A folder's name ends in a slash.
	mentioned map[string]bool
	// allCode is the code that the projects load, and the other code that holds a name.
	allCode     []*playbook.File
	projectDirs map[string]*project.Project

	codeFiles   memo.Map[string, *codeFile]
	flows       memo.Map[nameKind, *flows]
	traces      memo.Map[nameKind, *trace]
	dottedNames memo.Map[string, bool]
	// Each of these does its work on the first call.
	loaded                      func() map[string]*loadedFile
	sourceNames                 func() map[string]bool
	sources                     func() map[string][]*project.Inventory
	inventoryVarsFolders        func() map[string]bool
	inOwnRuns                   func() map[string]bool
	textsByName                 func() map[string][]*searched
	groupDataUses, hostDataUses func() []dataUse
	unreadPlaybooks             func() []playbook.Unread
	values                      func() *variableValues
	unreadRoles                 func() unreadRoles
	playVaults                  func() map[*source.File][]string
	hasUnreadCode               func() bool
	reachers                    func() map[string][]*playbook.Program
	noteLookups                 func()
}

func newFinder(ctx context.Context, w *discover.Workspace, names []string) *finder {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	f := &finder{
		ctx: ctx, w: w, names: names, wordFinder: source.NewWordFinder(names),
		wanted: map[string]bool{}, byShortName: map[string][]string{},
		groupVariables: map[string]bool{}, matches: map[string][]string{},
		unrelated: map[string][]string{}, holdsName: map[string]bool{}, seen: map[string]bool{},
		dottedEntries: map[string][]string{}, varsPlugins: map[string]bool{},
		namedPaths: map[string][]string{}, mentioned: map[string]bool{}, projectDirs: map[string]*project.Project{},
	}
	f.hooksDir = findHooksDir(w.Tree, w.Top())
	f.places, f.finder = map[string][]Place{}, f
	f.loaded, f.sources = sync.OnceValue(f.findLoaded), sync.OnceValue(f.findSources)
	f.sourceNames = sync.OnceValue(f.findSourceNames)
	f.inOwnRuns, f.textsByName = sync.OnceValue(f.findOwnRunFiles), sync.OnceValue(f.findTextsByName)
	f.unreadPlaybooks = sync.OnceValue(f.findUnreadPlaybooks)
	f.inventoryVarsFolders = sync.OnceValue(f.findInventoryVarsFolders)
	f.values, f.unreadRoles = sync.OnceValue(f.findValues), sync.OnceValue(f.findUnreadRoles)
	f.playVaults, f.reachers = sync.OnceValue(f.findPlayVaults), sync.OnceValue(f.findReachers)
	f.groupDataUses = sync.OnceValue(func() []dataUse { return f.findDataUses(false) })
	f.hostDataUses = sync.OnceValue(func() []dataUse { return f.findDataUses(true) })
	f.hasUnreadCode, f.noteLookups = sync.OnceValue(f.findUnreadCode), sync.OnceFunc(f.findLookups)
	for _, name := range names {
		f.wanted[name] = true
		f.byShortName[shortName(name)] = append(f.byShortName[shortName(name)], name)
	}
	for _, p := range w.Projects {
		f.Inventories, f.projectDirs[p.Dir] = append(f.Inventories, p.Inventories...), p
	}
	f.checked = len(f.Inventories)
	for _, p := range w.Projects {
		f.Inventories = append(f.Inventories, p.Siblings()...)
	}
	return f
}

// Search finds the places of some names in all of a workspace, and in the code outside it that its runs reach.
// It reads every file, so it is far cheaper to ask once for many names than for each in turn.
func Search(ctx context.Context, w *discover.Workspace, names ...string) *Found {
	f := newFinder(ctx, w, names)
	return f.search(f.readAll(), false)
}

// SearchRepository is Search for a change. It also looks in the repository's other projects that share files with w.
func SearchRepository(ctx context.Context, w *discover.Workspace, names ...string) *Found {
	f := newFinder(ctx, w, names)
	return f.search(f.readAll(), true)
}

// SearchEdits is SearchRepository for edits that no other place must follow. It keeps only the places at them, so the
// result serves Places and not Review.
func SearchEdits(ctx context.Context, w *discover.Workspace, edits []source.Span, names ...string) *Found {
	f, isEdited, isSearched := newFinder(ctx, w, names), map[source.Span]bool{}, map[string]bool{}
	for _, at := range edits {
		if isEdited[at] = true; !isSearched[w.Tree.Real(at.Path())] {
			isSearched[w.Tree.Real(at.Path())] = true
			f.read(at.Path(), false)
		}
	}
	f.keeps = func(place Place) bool { return isSearched[w.Tree.Real(place.Span.Path())] }
	found := f.search(nil, true)
	for name, places := range f.places {
		f.places[name] = slices.DeleteFunc(places, func(place Place) bool { return !isEdited[place.Span] })
		// Any file may read the variable that holds a name.
		if slices.ContainsFunc(f.places[name], func(place Place) bool { return place.Kind == HeldPlace }) {
			return SearchRepository(ctx, w, names...)
		}
	}
	return found
}

func (f *finder) search(varsFolders []string, withNeighbours bool) *Found {
	f.findPlaces()
	if f.inVarsFolders(varsFolders); withNeighbours {
		f.inNeighbours()
	}
	for _, places := range f.places {
		slices.SortStableFunc(places, func(a, b Place) int {
			return cmp.Or(a.Span.Compare(b.Span), cmp.Compare(a.Kind, b.Kind))
		})
	}
	return &f.Found
}

// At returns the place that spells a name at an offset of a file, or just before it. It searches no other file.
func At(ctx context.Context, w *discover.Workspace, path string, offset int) (Place, bool) {
	file, err := w.Tree.Read(path)
	if err != nil || offset < 0 || offset > len(file.Text) {
		return Place{}, false
	}
	f := newFinder(ctx, w, namesAround(file.Text, offset))
	f.read(path, false)
	f.findPlaces()
	real := w.Tree.Real(path)
	for _, name := range f.names {
		for _, p := range f.Of(name) {
			if p.Kind.Spells() && p.Span.Start <= offset && offset <= p.Span.End && w.Tree.Real(p.Span.Path()) == real {
				return p, true
			}
		}
	}
	return Place{}, false
}

// maxLabels is the most parts, between dots, that At takes a name to have on either side of the offset.
const maxLabels = 8

// namesAround returns each name that text may have at an offset, since a dot may or may not end one.
func namesAround(text string, offset int) []string {
	inName := func(c rune) bool { return c == '.' || source.IsNameRune(c) }
	before := strings.Split(text[len(strings.TrimRightFunc(text[:offset], inName)):offset], ".")
	after := strings.Split(text[offset:len(text)-len(strings.TrimLeftFunc(text[offset:], inName))], ".")
	var names []string
	for i := range min(len(before), maxLabels) {
		for j := range min(len(after), maxLabels) {
			name := strings.Join(before[len(before)-1-i:], ".") + strings.Join(after[:j+1], ".")
			names = append(names, name, strings.Trim(name, "-"))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func (f *finder) findPlaces() {
	unreached := f.readUnreached()
	for i, inv := range f.Inventories {
		for _, name := range f.names {
			for _, place := range InSources(inv, name) {
				place.Unreached = i >= f.checked
				f.add(place)
			}
		}
	}
	for _, p := range f.w.Projects {
		for _, place := range p.Scenarios().Groups {
			f.add(Place{Name: place.Name, Kind: ScenarioPlace, Span: place.Span, Group: true})
		}
		f.allCode = append(append(f.allCode, p.Files...), unreached[p]...)
		f.inCode(p, unreached[p])
	}
	f.allCode = append(f.allCode, f.readLooseCode()...)
	f.inRepeatedHosts()
	f.inCommands()
	for _, at := range f.w.Settings.Groups {
		f.add(Place{Name: at.Text(), Kind: SettingPlace, Span: at, Group: true})
	}
}

func (f *finder) add(place Place) {
	if !f.wanted[place.Name] || f.keeps != nil && !f.keeps(place) {
		return
	}
	// The text of -e is in no file. It counts in the command that gives it.
	if path := place.Span.Path(); place.Kind == SuppliedPlace || filepath.IsAbs(path) && f.w.Tree.IsFile(path) {
		f.places[place.Name] = append(f.places[place.Name], place)
	}
}
