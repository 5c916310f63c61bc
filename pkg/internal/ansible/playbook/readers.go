package playbook

import (
	"iter"
	"maps"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Reader is a template in the value of a variable, or a template file.
type Reader struct {
	// Name is what Text.Reads calls the variable or the file.
	Name string
	Text *Text
	// Settled is set when a task renders the template once, as set_fact does, and not each reader of the variable.
	Settled bool
}

// Readers yields the templates in variables and template files that read a variable directly.
func (x *Index) Readers(variable string) iter.Seq[Reader] {
	return func(yield func(Reader) bool) {
		for _, d := range x.readers[variable] {
			if !yield(Reader{d.name, d.text, d.renderedOnce}) {
				return
			}
		}
	}
}

// Variables yields the name of each variable that a file defines, in no fixed order.
func (x *Index) Variables() iter.Seq[string] { return maps.Keys(x.defined) }

// VarsFile returns the file that name means in the play's vars_files, or nil if there is none.
func (b *Body) VarsFile(name string) *File {
	if strings.Contains(name, "*") {
		return nil
	}
	if paths := b.lib.find(b.searchDirs(nil, "vars"), name, source.Regular); len(paths) == 1 {
		return b.lib.VarsFile(paths[0])
	}
	return nil
}
