package playbook

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// maxImportSteps limits the evaluation of the name of one import.
const maxImportSteps = 10_000

// importName returns the name that the last of imports gives, with a star for what is not known.
// isExact is set if the name is a template whose variables are all known.
func (p *Program) importName(play *Play, imports []*Play) (name string, isExact bool) {
	dir := filepath.Dir(play.Span.Path())
	isGiven := false
	if text := play.Import.Text(); text != nil {
		s := &importScope{program: p, imports: imports, dir: dir, jinja: jinja.Evaluator{Steps: maxImportSteps}}
		p.reads = append(p.reads, text.Reads...)
		switch v := s.jinja.Force(s.value(play.Import)).(type) {
		case string:
			return filepath.ToSlash(strings.TrimSpace(v)), true
		case jinja.Undefined:
			if slices.Contains(p.reads, v.Name) && s.find(v.Name) == nil {
				p.refuseImport(play, "the name of the import needs the variable "+v.Name+", which is not set")
			}
		}
		isGiven = slices.ContainsFunc(text.Reads, func(name string) bool { return s.find(name) != nil })
	}
	pieces := piecesOf(play.Import)
	for i := range pieces { // An unknown value, such as an environment variable, is most likely unset.
		pieces[i].hole = pieces[i].hole && (isGiven || !pieces[i].hasFallback || pieces[i].variable == "playbook_dir")
	}
	return pathGlob(pieces, dir, nil), false
}

func (p *Program) refuseImport(play *Play, message string) {
	p.RefusedImports = append(p.RefusedImports, Refusal{Span: play.Import.Span(), Message: message})
}

// importScope is what PlaybookInclude.load_data lets the name of an import see: the extra variables, and the
// vars of the imports.
type importScope struct {
	program *Program
	imports []*Play
	dir     string
	jinja   jinja.Evaluator
}

func (s *importScope) find(name string) *Var {
	if v := s.program.extraVars[name]; v != nil {
		return v
	}
	for _, play := range s.imports {
		if v := play.Vars[name]; v != nil {
			return v
		}
	}
	return nil
}

func (s *importScope) Lookup(name string) any {
	s.program.reads = append(s.program.reads, name)
	switch v := s.find(name); {
	case v != nil && v.all != nil && v.Data.IsMapping(): // Its keys depend on hash_behaviour.
		return jinja.Unknown{}
	case v != nil:
		return s.value(v.Data)
	case name == "playbook_dir":
		return s.dir
	case IsBuiltIn(name):
		return jinja.Unknown{}
	}
	return jinja.Undefined{Name: name}
}

func (s *importScope) value(d *Data) any {
	switch text := d.Text(); {
	case d == nil, text != nil && text.Template == nil:
		return jinja.Unknown{}
	case text != nil:
		return s.jinja.Template(text.Template, s)
	}
	return d.Value(s.value)
}
