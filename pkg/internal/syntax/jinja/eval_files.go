package jinja

import "slices"

// This file evaluates the statements that bring in another template: include, import, from and extends.

// loaded is a template with the Scope in which it runs.
type loaded struct {
	*Template
	scope Scope
}

// load returns the template that a statement names. Its Template is nil if that is not known.
func (r *run) load(s *Include) (file loaded) {
	name := r.force(r.eval(s.X))
	r.failIfCaused(name)
	if name, ok := name.(string); ok && r.Include != nil {
		file.Template, file.scope = r.Include(name)
	}
	if !s.hasContext {
		file.scope = noContext{}
	} else if file.scope == nil {
		file.scope = r.scope
	}
	return file
}

// noContext is the Scope of a template that is imported without context. Ansible's variables are undefined there, but
// that is no fault of their values.
type noContext struct{}

func (noContext) Lookup(string) any { return Unknown{} }

func (r *run) execInclude(s *Include) exit {
	file := r.load(s)
	switch {
	case s.Keyword == "include":
		if r.execFile(s, file) == nil {
			r.forgetLocals()
			r.emit(Unknown{})
		}
	case s.Keyword != "extends":
		r.execImport(s, file)
	case file.Template == nil || r.region != r.heritage.region:
		r.emit(Unknown{}) // The parent decides which of the blocks below are used.
		return perhapsEarly
	default:
		r.heritage.parent, r.heritage.out = file, r.out
	}
	return atEnd
}

// execFile runs a template that is included or imported, and returns its variables, or nil if it cannot be followed.
func (r *run) execFile(s *Include, file loaded) (variables *frame) {
	if file.Template == nil {
		return nil
	}
	outer, around := r.scope, r.frame
	if r.scope = file.scope; !s.hasContext {
		around = nil
	}
	r.descend(file.Template, around, func() {
		r.execTemplate(file.Template)
		variables = r.frame
	})
	r.scope = outer
	return variables
}

func (r *run) execImport(s *Include, file loaded) {
	imported := &module{run: r}
	r.gather(true, func() { imported.variables = r.execFile(s, file) })
	if s.Keyword == "import" {
		r.bind(s.Names[0], imported)
	}
	for i, name := range s.exported {
		v, _ := imported.Index(name, s)
		r.bind(s.Names[i], v)
	}
}

// module is an imported template. Its variables are nil if it was not followed.
type module struct {
	run       *run
	variables *frame
}

func (*module) Force() any { return Unknown{} }

func (m *module) Index(key any, _ Node) (any, bool) {
	if name, ok := key.(string); ok && m.variables != nil {
		for b := m.variables.last; b != nil && m.run.spend(1); b = b.previous {
			if b.name == name {
				return m.run.asOf(b.epoch, b.v), true
			}
		}
	}
	return Unknown{}, true
}

// heritage is the state of the chain of templates that extend each other.
type heritage struct {
	// region is where the chain began.
	region int
	// context holds the variables that a block sees: those of the top level, or those around a scoped block.
	context *frame
	// parent is set once the current template has extended another. What it then writes to out is dropped.
	parent loaded
	out    *output
	// blocks gives the definitions of each block, the innermost child's first.
	blocks map[string][]definedBlock
}

type definedBlock struct {
	*Block
	scope Scope
}

// execTemplate runs a template, and then those that it extends.
func (r *run) execTemplate(t *Template) {
	outer, scope := r.heritage, r.scope
	r.heritage = heritage{region: r.region, context: r.frame}
	for r.exec(t.Body); r.heritage.parent.Template != nil; r.exec(t.Body) {
		if r.heritage.blocks == nil {
			r.heritage.blocks = map[string][]definedBlock{}
			r.defineBlocks(t)
		}
		t, r.scope, r.heritage.parent = r.heritage.parent.Template, r.heritage.parent.scope, loaded{}
		r.defineBlocks(t)
	}
	r.heritage, r.scope = outer, scope
}

func (r *run) defineBlocks(t *Template) {
	Walk(t, func(n Node) bool {
		if block, ok := n.(*Block); ok && block.Name != "" {
			r.heritage.blocks[block.Name] = append(r.heritage.blocks[block.Name], definedBlock{block, r.scope})
		}
		_, isExpr := n.(Expr)
		return !isExpr && r.spend(1)
	})
}

// isDropped reports whether a statement only writes text, in a template that has extended another.
func (r *run) isDropped(stmt Stmt) bool {
	if r.heritage.parent.Template == nil || r.out != r.heritage.out {
		return false
	}
	switch stmt.(type) {
	case *Text, *Output, *Block:
		return true
	}
	return false
}

// execBlock runs a block, or the one that a child has put in its place.
func (r *run) execBlock(s *Block) (how exit) {
	around := r.frame
	if s.Scoped {
		defer func(outer *frame) { r.heritage.context = outer }(r.heritage.context)
		r.heritage.context = around
	} else if s.Name != "" {
		around = r.heritage.context
	}
	definitions := r.heritage.blocks[s.Name]
	if definitions == nil {
		r.inFrame(around, func() { how = r.exec(s.Body) })
		return how
	}
	var super any = Unknown{}
	for _, block := range slices.Backward(definitions) {
		r.inFrame(around, func() {
			r.bind("super", super)
			super = &macro{&Macro{Name: "super", Body: block.Body}, r, r.frame, block.scope}
		})
	}
	r.emit(r.callMacro(super.(*macro), &call{run: r}))
	return atEnd
}
