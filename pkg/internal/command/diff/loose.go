package diff

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/lint/change"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

// looseFiles are the changed files that a task may use although no play is known to load them, such as the source of a
// copy. A play may use one if its text, or a variable that it reads, names the file or a folder above it.
type looseFiles struct {
	tree         *source.Tree
	playbookDirs map[string]bool
	// isKnown has the files that are not loose: inventories, variables and playbooks. known has those that changed.
	isKnown map[string]bool
	known   *fileSet
	// all is for a path that may be any. It leaves the known files their kind in the report.
	all *fileSet
	// outsideRoles are the files that are in no role and are no documentation.
	outsideRoles *fileSet
	// inRoles are those that are in a role and are not for people.
	inRoles *fileSet
	// plugins are Ansible's plugins and lists of requirements, which any play may depend on.
	plugins []string
	// byText has the files that each piece of text may name, and words finds those pieces.
	byText fileSets[string]
	words  source.WordFinder
	// nearby has those of outsideRoles that are in the search path of the playbooks in a folder.
	nearby fileSets[string]
	// byTail has all changed files by each end of their paths, and byFolder by each end of a folder above them.
	// looseByFolder has only the loose ones.
	byTail, byFolder, looseByFolder fileSets[string]
	inFile                          memo.Map[*source.File, *fileSet]
	// byVariable has the files that the value of each variable may name.
	byVariable fileSets[string]
}

func newLooseFiles(f *changedFiles) *looseFiles {
	l := &looseFiles{
		tree: f.After.Tree, playbookDirs: map[string]bool{}, isKnown: map[string]bool{},
		known: setOf(), all: setOf(), outsideRoles: setOf(), inRoles: setOf(),
		byText: fileSets[string]{}, nearby: fileSets[string]{}, byVariable: fileSets[string]{},
		byTail: fileSets[string]{}, byFolder: fileSets[string]{}, looseByFolder: fileSets[string]{},
	}
	for _, p := range f.After.Projects {
		l.playbookDirs[l.tree.Real(p.Dir)] = true
		for _, program := range p.Programs {
			l.playbookDirs[l.tree.Real(source.Dir(program.Path))] = true
		}
	}
	markKnown(f.Before, l.isKnown)
	markKnown(f.After, l.isKnown)
	for _, path := range f.Files().All() {
		if l.addTails(f.Past.Top(), path); l.isKnown[path] {
			l.known.add(path)
		} else {
			l.add(f.Past.Top(), path)
		}
	}
	l.all.mark(l.known.traits)
	wordOf := func(key string) string { return strings.TrimPrefix(key, folderMark) }
	l.words = source.NewWordFinder(lists.Map(slices.Collect(maps.Keys(l.byText)), wordOf))
	for dir := range l.playbookDirs {
		l.addNamedByPlugins(dir)
	}
	for _, p := range f.After.Projects {
		for _, file := range p.Files {
			if !l.namedIn(file.Source).has(hasFiles) {
				continue
			}
			for _, v := range file.Defines {
				if named := l.namedInText(textOf(v.Data.Written())); named.has(hasFiles) {
					l.byVariable[v.Name] = setOf(l.byVariable[v.Name], named)
				}
			}
		}
	}
	return l
}

// addNamedByPlugins counts a file as a part of the plugins in dir if one of them names it.
func (l *looseFiles) addNamedByPlugins(dir string) {
	folders, _ := l.tree.List(dir) // A folder that cannot be listed has no plugins to run.
	for _, folder := range folders {
		if len(l.byText) == 0 || !strings.HasSuffix(folder.Name, "_plugins") {
			continue
		}
		plugins, _ := l.tree.List(source.Join(dir, folder.Name))
		for _, plugin := range lists.Keep(plugins, func(e source.Entry) bool { return filepath.Ext(e.Name) == ".py" }) {
			file, _ := l.tree.Read(filepath.Join(dir, folder.Name, plugin.Name))
			for _, named := range l.namedIn(file).parts {
				l.plugins = append(l.plugins, named.paths...)
			}
		}
	}
}

func (l *looseFiles) addTails(top, path string) {
	l.byTail.add(path, path)
	parts := strings.Split(source.Rel(top, path), "/")
	for start := range parts {
		l.byTail.add(strings.Join(parts[start:], "/"), path)
		// Documentation has folders of all names, so only those count that Ansible finds by their name alone.
		isLoose := !l.isKnown[path] && (!isDocument(path) ||
			l.playbookDirs[filepath.Join(top, filepath.Join(parts[:start]...))] ||
			start > 0 && (parts[start-1] == "files" || parts[start-1] == "templates"))
		for end := start + 1; end < len(parts); end++ {
			folder := strings.Join(parts[start:end], "/")
			if l.byFolder.add(folder, path); isLoose {
				l.looseByFolder.add(folder, path)
			}
		}
	}
}

// markKnown marks the inventories, variables and playbooks of one side, whose meaning is compared.
func markKnown(side *change.Version, isKnown map[string]bool) {
	marked := map[string]bool{}
	mark := func(path string) {
		if !marked[path] {
			marked[path], isKnown[side.Tree.Real(path)] = true, true
		}
	}
	for _, p := range side.Projects {
		for _, inv := range p.Inventories {
			for _, path := range inv.Files {
				mark(path)
			}
		}
		for _, file := range p.Files[:len(p.Files)-len(p.Unused)] {
			isEncryptedYAML := file.ProblemKind == diag.Encrypted && convention.HasYAMLExtension(file.Path)
			if file.Vars != nil || len(file.Plays) > 0 || isEncryptedYAML {
				mark(file.Path)
			}
		}
	}
}

// Folders with these names are so common that a path through one says nothing about which is meant.
var commonFolders = strings.Fields(
	"files templates tasks handlers vars defaults meta roles playbooks group_vars host_vars",
)

func (l *looseFiles) add(top, path string) {
	parts := strings.Split(source.Rel(top, path), "/")
	name, folders := parts[len(parts)-1], parts[:len(parts)-1]
	isForTests := slices.ContainsFunc(folders, func(folder string) bool {
		return strings.HasPrefix(folder, ".") || folder == "molecule" || convention.IsTestFolder(folder)
	})
	isForPeople := isForTests || strings.HasPrefix(name, ".") || isDocument(name)
	l.all.add(path)
	role := l.roleAround(top, path)
	switch {
	case !isForPeople && isPlugin(folders, name):
		l.plugins = append(l.plugins, path)
		return
	case role != "": // Only a path through the role's own folder reaches it from outside.
		if !isForPeople {
			l.inRoles.add(path)
		}
		folder, _, _ := strings.Cut(source.Rel(role, path), "/")
		l.byText.add(filepath.Base(role)+"/"+folder, path)
		return
	}
	texts := []string{name}
	if isForTests && len(folders) > 0 {
		texts[0] = folders[len(folders)-1] + "/" + name
	}
	if !isForPeople || slices.Contains(folders, "files") || slices.Contains(folders, "templates") {
		l.outsideRoles.add(path)
		for _, folder := range without(folders, commonFolders) {
			texts = append(texts, folderMark+folder)
		}
	}
	for _, text := range texts {
		l.byText.add(text, path)
	}
}

// folderMark starts a key of byText that is the name of a folder.
const folderMark = "/"

func (l *looseFiles) roleAround(top, path string) string {
	for dir := source.Dir(path); len(dir) > len(top); dir = source.Dir(dir) {
		if strings.HasSuffix(filepath.Base(source.Dir(dir)), convention.RolesFolder) {
			return dir
		}
	}
	return ""
}

func isPlugin(folders []string, name string) bool {
	if name == "requirements.yml" || name == "requirements.yaml" {
		return true
	}
	return slices.ContainsFunc(folders, func(folder string) bool {
		isForCode := folder == "library" || folder == "plugins" || folder == "module_utils"
		return strings.HasSuffix(folder, "_plugins") || // That may also be a plugin's data.
			isForCode && slices.Contains([]string{".py", ".ps1", ".psm1", ".sh", ""}, filepath.Ext(name))
	})
}

// isDocument is false for a plain text file, which a task is as likely to copy.
func isDocument(path string) bool {
	name := filepath.Base(path)
	return convention.IsProse(name) && filepath.Ext(name) != ".txt" ||
		strings.HasPrefix(name, "LICENSE") || strings.HasPrefix(name, "CHANGELOG")
}
