package rewrite

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// maxSearched is the size above which a file of no known kind is taken for data, and not read.
const maxSearched = 1 << 20

// FileKind says what a file that holds a name is to the project.
type FileKind uint8

const (
	// OwnFile is the project's own YAML, JSON, INI, TOML or template.
	OwnFile FileKind = iota
	// SideFile is of those kinds, and is not read as the project's code: it is excluded, or belongs to CI.
	SideFile
	// OtherFile is a document or a script, or is not the project's to change.
	OtherFile
)

// searched is a file that holds a wanted name as a whole word.
type searched struct {
	*source.File
	kind  FileKind
	words []source.Span
	// problem says why a file of code is not understood, if it is not.
	problem string
}

// reader looks through files for the wanted names.
type reader struct {
	*finder
	wordFinder source.WordFinder
	// code and sources are what the projects consist of, by resolved path.
	code    map[string]*playbook.File
	sources map[string]bool
	seen    map[string]bool
}

func (f *finder) newReader() *reader {
	r := &reader{f, source.NewWordFinder(f.names), map[string]*playbook.File{}, map[string]bool{}, map[string]bool{}}
	for _, inv := range f.Inventories {
		for _, path := range inv.Files {
			r.sources[f.w.Tree.Real(path)] = !inv.Open || inventory.Sniff(f.w.Tree, path) != inventory.Script
		}
	}
	for _, p := range f.w.Projects {
		for _, file := range p.Files {
			if real := f.w.Tree.Real(file.Path); r.code[real] == nil || file.Problem != "" {
				r.code[real] = file
			}
		}
	}
	return r
}

// readAll returns the files that hold a name, and the folders of variables, whether or not anything reads them.
func (f *finder) readAll() (texts []*searched, varsFolders []string) {
	r, cache := f.newReader(), ""
	f.w.Walk(func(at string, entry source.Entry, own bool) {
		switch {
		case cache != "" && source.Within(cache, at):
		case entry.Kind == source.Folder && f.isCache(at):
			cache = at
		case entry.Kind == source.Folder && own && isVarsFolder(entry.Name):
			varsFolders = append(varsFolders, at)
		case entry.Kind == source.Regular && !entry.Link:
			texts = append(texts, r.read(at, own)...)
		}
	})
	for _, p := range f.w.Projects {
		for _, file := range p.Files {
			if (file.Source != nil || file.Problem == "") && !f.w.Tree.IsFile(file.Path) { // The text of -e.
				continue
			}
			for _, text := range r.read(file.Path, false) {
				text.kind, texts = OtherFile, append(texts, text)
			}
		}
	}
	return texts, varsFolders
}

func (f *finder) isCache(dir string) bool {
	return convention.IsCacheFolder(filepath.Base(dir)) || f.w.Tree.IsFile(filepath.Join(dir, "CACHEDIR.TAG"))
}

// read returns the file at a path if it holds a name and has not been read before.
func (r *reader) read(at string, own bool) []*searched {
	tree, name := r.w.Tree, r.rel(at)
	real := tree.Real(at)
	if r.seen[real] || !filepath.IsAbs(at) {
		return nil
	}
	r.seen[real] = true
	code := r.code[real]
	isKnown := code != nil || r.sources[real] || isYAML(name) || mayBeTemplate(name) || convention.IsININame(name) || path.Base(name) == "Vagrantfile"
	if !isKnown {
		if info, err := tree.FS().Stat(at); err != nil || info.Size() > maxSearched {
			return nil
		}
	}
	file, err := tree.Read(at)
	if err != nil || yamlsrc.IsVault(file) || strings.Contains(file.Text, "\x00") {
		if code != nil || own && (r.sources[real] || isYAML(name) && path.Ext(name) != ".json") {
			r.passOver(at, file, err)
		}
		return nil
	}
	text := &searched{File: file, words: r.wordFinder.In(file.Span(0, len(file.Text)))}
	switch {
	case len(text.words) == 0:
		return nil
	case !isKnown && (!isUnder(name, convention.IsTestFolder) || inventory.Sniff(tree, at) != inventory.Static), !own && code == nil && isUnder(name, convention.MayBeCacheFolder):
		text.kind = OtherFile
	case !own:
		text.kind = SideFile
	}
	if code != nil {
		text.problem = code.Problem
	}
	return []*searched{text}
}

func (r *reader) passOver(path string, file *source.File, err error) {
	item := diag.Unchecked{Path: path, Kind: diag.Unreadable}
	switch {
	case err != nil:
		item.Reason = "cannot be read: " + err.Error()
	case yamlsrc.IsVault(file):
		item.Kind, item.Reason = diag.Encrypted, "is encrypted"
	default: // Without its zero bytes, UTF-16 shows whether it holds a name.
		text := strings.ReplaceAll(file.Text, "\x00", "")
		if len(r.wordFinder.In(source.NewFile(path, text).Span(0, len(text)))) == 0 {
			return
		}
		item.Reason = "is not UTF-8 text"
	}
	r.Unsearched = append(r.Unsearched, item)
}

// readUnreached reads the files that hold a name and that no run reaches, such as those of Molecule and of roles' tests.
// It returns those that are code, and adds the inventories to f's.
func (f *finder) readUnreached(texts []*searched) map[*project.Project][]*playbook.File {
	code, known := map[*project.Project][]*playbook.File{}, map[string]bool{}
	for _, inv := range f.Inventories {
		for _, path := range inv.Files {
			known[f.w.Tree.Real(path)] = true
		}
	}
	reached := map[*playbook.File]bool{}
	for _, p := range f.w.Projects {
		for _, file := range p.Files {
			reached[file] = true
		}
	}
	for _, text := range texts {
		if text.kind != OwnFile || known[f.w.Tree.Real(text.Path)] || len(f.w.Projects) == 0 {
			continue
		}
		p := f.projectOf(text.Path)
		f.readAsInventory(p, text.File)
		files := f.readAsCode(text.Path)
		if slices.ContainsFunc(files, func(file *playbook.File) bool { return reached[file] }) {
			continue
		}
		code[p] = append(code[p], files...)
		if len(files) > 0 && text.problem == "" && (f.w.Library.IsPlaybook(text.Path) || files[0].Syntax != nil && isUnder(f.rel(text.Path), convention.IsCodeFolder)) {
			text.problem = files[0].Problem
		}
	}
	return code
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
		f.Inventories = append(f.Inventories, &project.Inventory{Inventory: inv.Mended(), AsRead: inv, Name: inv.Files[0], Config: p.Config})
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

func (f *finder) rel(path string) string { return source.Rel(f.w.Root, path) }

// isUnder tells whether a relative path passes through a folder whose name fits.
func isUnder(name string, fits func(folder string) bool) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), fits)
}

func isVarsFolder(name string) bool {
	return name == inventory.GroupVarsDir || name == inventory.HostVarsDir
}

func isYAML(name string) bool {
	return convention.HasYAMLExtension(name) || path.Ext(name) == "" && isUnder(name, isVarsFolder)
}

// mayBeTemplate is wider than convention.IsJinjaTemplate, since other tools' templates name groups too.
func mayBeTemplate(name string) bool {
	return inventory.HasTemplateExtension(name) || isUnder(name, func(folder string) bool { return folder == "templates" })
}
