package rewrite

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/edit/patch"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// maxSearched is the size above which a file of no known kind is taken for data, and not read.
const maxSearched = 1 << 20

// fileKind says who reads a file.
type fileKind uint8

const (
	// unrelatedFile is a document, or a file that shows no connection with Ansible.
	unrelatedFile fileKind = iota
	// ansibleFile is YAML, JSON, a template or an inventory.
	ansibleFile
	// scriptFile is anything else that may start Ansible or give it input: a script, CI, Terraform, a plugin.
	scriptFile
	// ruleFile is a list of globs, such as a .gitignore, a .gitattributes or a .dockerignore.
	ruleFile
)

// searched is a file that holds a wanted name as a whole word.
type searched struct {
	*source.File
	kind  fileKind
	words []source.Span
	// isOwnCode is set for the project's own Ansible files that the settings do not exclude.
	isOwnCode bool
	// problem says why a file of code is not understood, if it is not.
	problem string
}

// loadedFile is a file of code, and the projects that load it.
type loadedFile struct {
	*playbook.File
	projects []*project.Project
}

// findLoaded returns the projects' code by its resolved path.
func (f *finder) findLoaded() map[string]*loadedFile {
	loaded := map[string]*loadedFile{}
	for _, p := range f.w.Projects {
		for _, file := range p.Files {
			real := f.w.Tree.Real(file.Path)
			if loaded[real] == nil {
				loaded[real] = &loadedFile{File: file}
			}
			l := loaded[real]
			if file.Problem != "" {
				l.File = file
			}
			if n := len(l.projects); n == 0 || l.projects[n-1] != p {
				l.projects = append(l.projects, p)
			}
		}
	}
	return loaded
}

// findSources returns the inventories that read each source file, by its resolved path.
func (f *finder) findSources() map[string][]*project.Inventory {
	sources := map[string][]*project.Inventory{}
	for _, inv := range f.Inventories {
		for _, path := range inv.Files {
			real := f.w.Tree.Real(path)
			sources[real] = append(sources[real], inv)
		}
	}
	return sources
}

// readAll reads the files under the root and the code that the projects load. It returns the folders of variables.
func (f *finder) readAll() (varsFolders []string) {
	var walk func(dir string, isExcluded bool)
	walk = func(dir string, isExcluded bool) {
		entries, _ := f.w.Tree.List(dir)
		for _, entry := range entries {
			path := source.Join(dir, entry.Name)
			isExcluded := isExcluded || f.w.Settings.Excluded(path)
			f.notePath(path, entry)
			switch {
			case f.ctx.Err() != nil, entry.Name == ".git", entry.Name == patch.JournalName:
			case entry.Kind == source.Regular && !entry.Link:
				f.read(path, isExcluded)
			case entry.Kind != source.Folder || !f.isSearched(path):
			default:
				if !isExcluded && isVarsFolder(entry.Name) {
					varsFolders = append(varsFolders, path)
				}
				if !entry.Link {
					walk(path, isExcluded || f.isToolFolder(path))
				}
			}
		}
	}
	walk(f.w.Root, false)
	hooks, _ := f.w.Tree.List(f.hooksDir)
	for _, hook := range hooks {
		if hook.Kind == source.Regular && !strings.HasSuffix(hook.Name, ".sample") {
			f.read(source.Join(f.hooksDir, hook.Name), false)
		}
	}
	for _, p := range f.w.Projects {
		for _, file := range p.Files {
			// The text of -e is in no file.
			if file.Source == nil && file.Problem != "" || f.w.Tree.IsFile(file.Path) {
				f.read(file.Path, true)
			}
		}
	}
	return varsFolders
}

// findHooksDir returns the folder of git's hooks, which all the work trees of a repository share.
func findHooksDir(tree *source.Tree, top string) string {
	dir := source.Join(top, ".git")
	if file, err := tree.Read(dir); err == nil {
		dir = source.Abs(top, strings.TrimSpace(strings.TrimPrefix(file.Text, "gitdir:")))
	}
	if file, err := tree.Read(source.Join(dir, "commondir")); err == nil {
		dir = source.Abs(dir, strings.TrimSpace(file.Text))
	}
	return source.Join(dir, "hooks")
}

// isSearched reports whether to enter a folder. Of what is installed, only the code that is loaded matters.
func (f *finder) isSearched(dir string) bool {
	foreign, isForeign := f.w.Foreign(dir)
	if isForeign && foreign.Reason != discover.InSubmodule && foreign.Reason != discover.InRepository {
		return false
	}
	return !f.w.Holds(dir, "CACHEDIR.TAG")
}

// isToolFolder reports whether a hidden folder may hold another tool's state.
func (f *finder) isToolFolder(dir string) bool {
	return convention.MayBeCacheFolder(filepath.Base(dir)) && !f.w.Holds(dir, project.ConfigName, "inventory")
}

// notePath records a file or folder that is named after a wanted name, or after its part before the first dot.
func (f *finder) notePath(path string, entry source.Entry) {
	if isVarsFolder(filepath.Base(source.Dir(path))) {
		short, _, _ := strings.Cut(entry.Name, ".")
		for _, name := range f.byShortName[short] {
			if strings.HasPrefix(entry.Name, name+".") {
				f.dottedEntries[name] = append(f.dottedEntries[name], path)
			}
		}
		return
	}
	words := strings.FieldsFunc(entry.Name, func(c rune) bool { return c == '.' })
	for _, word := range words {
		for _, name := range f.byShortName[word] {
			f.namedPaths[name] = append(f.namedPaths[name], path)
		}
	}
	if len(f.names) > 2 { // Only the rename of one host asks for these, and they cost a test for each name.
		return
	}
	for _, name := range f.names { // As in app1_key.pem, but not app10.pem.
		before, after, ok := strings.Cut(entry.Name, shortName(name))
		if ok && !slices.Contains(words, shortName(name)) &&
			!endsInWord().MatchString(before) &&
			!startsWithWord().MatchString(after) {
			f.namedPaths[name] = append(f.namedPaths[name], path)
		}
	}
}

var (
	endsInWord     = memo.Regexp(`[\pL\pN]$`)
	startsWithWord = memo.Regexp(`^[\pL\pN]`)
)

// read looks for the wanted names in a file that has not been read before.
func (f *finder) read(at string, isExcluded bool) {
	tree, name := f.w.Tree, f.rel(at)
	real := at
	if !source.Within(f.w.Root, at) || tree.Real(source.Dir(at)) != source.Dir(at) || tree.Entry(at).Link {
		real = tree.Real(at)
	}
	loaded, isSource := f.loaded()[real], f.sources()[real] != nil
	if f.seen[real] || !filepath.IsAbs(at) {
		return
	}
	var file *source.File
	var err error
	if loaded != nil || isSource {
		f.seen[real] = true
		file, err = tree.Read(at)
	} else if file, err = f.readUncached(at, name); file == nil && err == nil {
		return
	}
	if err != nil || yamlsrc.IsVault(file) || strings.Contains(file.Text, "\x00") {
		if (loaded != nil || !isExcluded && (isSource || isYAML(name) && path.Ext(name) != ".json")) &&
			f.affectsProject(at) {
			f.noteUnsearched(at, file, err)
		}
		return
	}
	if isScript(name, file.Text) {
		f.noteMentionedFiles(file.Text)
	}
	if !isExcluded || loaded != nil {
		f.noteHints(file, name)
	}
	if !isExcluded && loaded == nil && !isSource && isLooseCode(name, file.Text) {
		f.looseCode = append(f.looseCode, at)
	}
	words := f.wordFinder.In(file.Span(0, len(file.Text)))
	if len(words) == 0 {
		return
	}
	text := &searched{kind: ansibleFile}
	if loaded != nil {
		text.problem = loaded.Problem
	} else if text.kind = f.kindOf(file, name, isSource); text.kind == unrelatedFile {
		for _, word := range lists.Unique(lists.Map(words, source.Span.Text)) {
			f.unrelated[word] = append(f.unrelated[word], at)
		}
		return
	}
	if text.File, err = tree.Read(at); err == nil {
		text.words = f.wordFinder.In(text.Span(0, len(text.Text)))
		text.isOwnCode = text.kind == ansibleFile && !isExcluded
		f.texts, f.holdsName[real] = append(f.texts, text), true
	}
}

// readUncached reads a file that no project loads, without keeping it in memory. It returns nil for large data.
func (f *finder) readUncached(at, name string) (*source.File, error) {
	fsys := f.w.Tree.FS()
	if !isYAML(name) && !mayBeTemplate(name) && !convention.IsININame(name) {
		if info, err := fsys.Stat(at); err != nil || info.Size() > maxSearched {
			return nil, nil //nolint:nilerr // Ansible has no use for such a file.
		}
	}
	data, err := fsys.ReadFile(at)
	if err != nil {
		return nil, source.Reason(err)
	}
	return source.NewFile(at, unsafe.String(unsafe.SliceData(data), len(data))), nil
}

func (f *finder) noteUnsearched(path string, file *source.File, err error) {
	item := diag.Unchecked{Path: path, Kind: diag.Unreadable}
	switch {
	case err != nil:
		item.Reason = "cannot be read: " + err.Error()
	case yamlsrc.IsVault(file):
		item.Kind, item.Reason = diag.Encrypted, "is encrypted"
	default: // Without its zero bytes, UTF-16 shows whether it holds a name.
		text := strings.ReplaceAll(file.Text, "\x00", "")
		if len(f.wordFinder.In(source.NewFile(path, text).Span(0, len(text)))) == 0 {
			return
		}
		item.Reason = "is not UTF-8 text"
	}
	f.Unsearched = append(f.Unsearched, item)
}

// readUnreached reads the files that hold a name and that no run reaches, such as those of Molecule and of roles'
// tests. It returns those that are code, and adds the inventories to f's.
func (f *finder) readUnreached() map[*project.Project][]*playbook.File {
	code := map[*project.Project][]*playbook.File{}
	for _, text := range f.texts {
		real := f.w.Tree.Real(text.Path)
		if !text.isOwnCode || f.sources()[real] != nil || f.loaded()[real] != nil || len(f.w.Projects) == 0 {
			continue
		}
		p := f.projectOf(text.Path)
		f.readAsInventory(p, text.File)
		files := f.readAsCode(text.Path)
		code[p] = append(code[p], files...)
		if len(files) == 0 {
			continue
		}
		isBroken := files[0].Syntax != nil && isUnder(f.rel(text.Path), convention.IsCodeFolder)
		if isBroken || f.w.Library.IsPlaybook(text.Path) {
			text.problem = files[0].Problem
		}
	}
	return code
}

// readOfGroups is group_names, or groups as Jinja would have it.
var readOfGroups = memo.Regexp(`group(_names|s\s*[|.\[)}%-])`)

// isLooseCode reports whether a file that no project loads uses groups. A task whose src or file is not known until
// the run may reach it.
func isLooseCode(name, text string) bool {
	return (jinja.IsTemplated(text) || strings.Contains(text, "when:")) && !isUnder(name, convention.IsTestFolder) &&
		readOfGroups().MatchString(text) && !convention.IsBackup(path.Base(name)) &&
		!documentName().MatchString(strings.TrimSuffix(name, ".html")) &&
		!programName().MatchString(name) && !ciName().MatchString(name)
}

func (f *finder) readLooseCode() (files []*playbook.File) {
	for _, path := range f.looseCode {
		if code := f.readAsCode(path); code != nil {
			files = append(files, code...)
		} else {
			files = append(files, f.w.Library.TemplateFile(path))
		}
	}
	return files
}

func (f *finder) readAsInventory(p *project.Project, file *source.File) {
	options := inventory.Options{Tree: f.w.Tree, Config: p.Config, Dir: f.w.Dir}
	var inv *inventory.Inventory
	switch shape := inventory.Sniff(f.w.Tree, file.Path); {
	case shape == inventory.Template:
		inv = inventory.LoadTemplate(file, options)
	case shape == inventory.Static && isUnder(f.rel(file.Path), convention.IsTestFolder):
		inv = inventory.Load(f.ctx, []string{file.Path}, options)
	}
	if inv != nil && len(inv.Files) > 0 {
		found := &project.Inventory{Inventory: inv.Recovered(), AsRead: inv, Name: inv.Files[0], Config: p.Config}
		f.Inventories, f.sources()[f.w.Tree.Real(file.Path)] = append(f.Inventories, found), []*project.Inventory{found}
	}
}

func (f *finder) readAsCode(path string) []*playbook.File {
	switch library := f.w.Library; {
	case mayBeTemplate(f.rel(path)):
		return []*playbook.File{library.TemplateFile(path)}
	case library.IsPlaybook(path):
		return []*playbook.File{library.Playbook(path)}
	case isYAML(f.rel(path)):
		return []*playbook.File{library.TasksFile(path), library.VarsFile(path)}
	}
	return nil
}

func (f *finder) rel(path string) string {
	if rest, ok := strings.CutPrefix(path, f.w.Root+string(filepath.Separator)); ok {
		return filepath.ToSlash(rest)
	}
	return source.Rel(f.w.Root, path)
}

// isUnder reports whether a relative path passes through a folder whose name fits.
func isUnder(name string, fits func(folder string) bool) bool {
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		if fits(folder) {
			return true
		}
	}
	return false
}

func isVarsFolder(name string) bool {
	return name == inventory.GroupVarsDir || name == inventory.HostVarsDir
}

func isTemplateFolder(name string) bool { return name == "templates" }

func isYAML(name string) bool {
	return convention.HasYAMLExtension(name) || path.Ext(name) == "" && isUnder(name, isVarsFolder)
}

// mayBeTemplate is wider than convention.IsJinjaTemplate, since other tools' templates name groups too.
func mayBeTemplate(name string) bool {
	return inventory.HasTemplateExtension(name) || isUnder(name, isTemplateFolder)
}
