package cmdline

import "path/filepath"

// buildFile holds the variables of a Makefile or a justfile.
type buildFile struct {
	*reader
	dirs       []string
	vars       map[string]Word
	exported   map[string]bool
	exportsAll bool
	// isOpen is set when the file includes another or is included, so that any variable may be set there.
	isOpen bool
}

type recipe struct {
	// header is the line that starts the recipe, with any attributes before it.
	header string
	lines  []Word
	// needsOthers is set when other recipes run first.
	needsOthers bool
}

func (r *reader) newBuildFile(includedExtension string, isOpen bool) *buildFile {
	b := &buildFile{reader: r, dirs: []string{r.dir}, isOpen: isOpen}
	b.vars, b.exported = map[string]Word{}, map[string]bool{}
	if filepath.Ext(r.file.Path) == includedExtension {
		b.dirs, b.isOpen = r.callers(), true
	}
	return b
}

// define records a variable. One with two values is unknown, and so is an empty one, which the user is to fill in.
func (b *buildFile) define(name string, value Word, isDefault bool) {
	if _, isSet := b.vars[name]; isSet || value.Text == "" {
		value = value.unknown()
	}
	b.vars[name] = value.defaultIf(isDefault || b.isOpen || b.assignments(name) > 1)
}

// runRecipe reads lines in a shell each, or all in one. expand resolves the references in a variable's value.
func (b *buildFile) runRecipe(r recipe, dirs []string, oneShell bool, expand func(Word) Word) {
	if oneShell {
		var script builder
		for _, line := range r.lines {
			script.add(line, Word{}.StandFor("\n"))
		}
		r.lines = []Word{script.word()}
	}
	for _, line := range r.lines {
		sh := b.newShell(dirs, func(name string) (Word, bool) {
			if value, ok := b.vars[name]; ok && (b.exportsAll || b.exported[name]) {
				return expand(value), true
			}
			return Word{}, false
		}, b.isOpen)
		sh.afterOthers = r.needsOthers
		sh.run(line)
		r.needsOthers = sh.afterOthers
	}
}
