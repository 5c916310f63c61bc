package rewrite

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

// codeFile is a file of code, split into what Ansible does with each part.
type codeFile struct {
	// outline is nil unless the file is YAML that parses.
	outline *outline
	// expressions are in the order of the file. bySlot has those of an outline.
	expressions []*expression
	bySlot      map[slot]*expression
	isTemplate  bool
}

// flows says which variables end up as the name of a group or a host. It ignores scope and order, and so errs towards
// yes.
type flows struct {
	// names are the variables whose values may be used as names.
	names map[variable]bool
	// direct are those of names that code uses just as they are, as in hostvars[x].
	direct map[variable]bool
	// isOpaque is set when a name may come from where it cannot be followed, such as a file or a command's output.
	isOpaque bool
	// into has the variables that each variable's value is passed to.
	into map[variable][]passage
	// otherReads has the reads of each variable whose value neither becomes a name nor goes to another variable.
	otherReads map[variable][]read
}

// read is one place that reads a variable.
type read struct {
	in   *expression
	node jinja.Node
}

// passage is a read whose value goes to a variable.
type passage struct {
	read
	to variable
}

// code returns a file's parts. file is nil for one that no project has loaded.
func (f *finder) code(text *source.File, file *playbook.File) *codeFile {
	return f.codeFiles.Get(f.w.Tree.Real(text.Path), func() *codeFile {
		c, name := &codeFile{bySlot: map[slot]*expression{}}, f.rel(text.Path)
		isData := isYAML(name) && !isUnder(name, isTemplateFolder)
		if file != nil && file.Template != nil || !isData && mayBeTemplate(name) {
			if file == nil {
				file = f.w.Library.TemplateFile(text.Path)
			}
			if c.isTemplate = true; file.Template != nil {
				c.expressions = []*expression{ofText(file.Template, slot{kind: argumentSlot})}
			}
			return c
		}
		root, err := yamlsrc.ParseOnce(text)
		if err != nil || !root.IsList() && !root.IsMap() && (root != nil || !isData) {
			return c
		}
		c.outline = newOutline(root, f.contentOf(text.Path, root, file))
		for _, s := range c.outline.slots {
			if e := parseSlot(s); e != nil {
				c.expressions, c.bySlot[s] = append(c.expressions, e), e
			}
		}
		return c
	})
}

func (f *finder) contentOf(path string, root *yamlsrc.Node, file *playbook.File) yamlContent {
	switch folder := filepath.Base(filepath.Dir(path)); {
	case root.IsList() &&
		(file != nil || f.w.Library.IsPlaybook(path) || isUnder(f.rel(path), convention.IsTaskFolder)):
		return taskContent
	case folder == "meta":
		return roleMetaContent
	case root.Get("plugin").IsString() && inventory.Sniff(f.w.Tree, path) == inventory.Plugin:
		return pluginContent
	case f.sources()[f.w.Tree.Real(path)] != nil:
		return inventoryContent
	}
	return variableContent
}

// expressionsOf returns the expressions of a file that a project has loaded.
func (f *finder) expressionsOf(file *playbook.File) []*expression {
	if c := f.code(file.Source, file); c.outline != nil || c.isTemplate {
		return c.expressions
	}
	// Each variable of an INI or TOML inventory is a file of its own.
	var found []*expression
	for _, v := range file.Defines {
		if v.Data != nil {
			for _, text := range v.Data.Texts {
				found = append(found, ofText(text, slot{}.of(variable{name: v.Name})))
			}
		}
	}
	return found
}

// allExpressions returns the expressions in the code that affects the project, from the files that pass a test.
func (f *finder) allExpressions(wanted func(text string) bool) []*expression {
	var files []*playbook.File
	passes, seen := map[*source.File]bool{}, map[*playbook.File]bool{}
	for _, file := range f.allCode {
		if file.Source == nil || seen[file] || !filepath.IsAbs(file.Source.Path) {
			continue
		}
		if _, ok := passes[file.Source]; !ok {
			passes[file.Source] = wanted(file.Source.Text) && f.affectsProject(file.Source.Path)
		}
		if seen[file] = true; passes[file.Source] {
			files = append(files, file)
		}
	}
	var all []*expression
	listed := map[*expression]bool{}
	for _, expressions := range append(memo.Parallel(files, f.expressionsOf), f.pluginExpressions()...) {
		if len(expressions) > 0 && !listed[expressions[0]] {
			listed[expressions[0]], all = true, append(all, expressions...)
		}
	}
	return all
}

// pluginExpressions returns the expressions in the settings of each inventory plugin.
func (f *finder) pluginExpressions() (found [][]*expression) {
	for _, path := range slices.Sorted(maps.Keys(f.sources())) {
		if inventory.Sniff(f.w.Tree, path) != inventory.Plugin || !f.affectsProject(path) {
			continue
		}
		if file, err := f.w.Tree.Read(path); err == nil {
			found = append(found, f.code(file, nil).expressions)
		}
	}
	return found
}

// flowsOf returns the flows into names of the subject's kind.
func (f *finder) flowsOf(s Subject) *flows {
	return f.flows.Get(s.kind(), func() *flows { return f.findFlows(s.kind()) })
}

func (f *finder) findFlows(kind nameKind) *flows {
	fl := &flows{
		names: map[variable]bool{}, direct: map[variable]bool{},
		into: map[variable][]passage{}, otherReads: map[variable][]read{},
	}
	var queue, opaque []variable
	from := map[variable][]variable{}
	for _, e := range f.allExpressions(func(string) bool { return true }) {
		fl.isOpaque = fl.isOpaque || e.isOpaque && kind == groupName
		jinja.Walk(e.root, func(n jinja.Node) bool {
			if macro, ok := n.(*jinja.Macro); ok {
				opaque = append(opaque, globals(macro.Params)...)
			}
			name := jinja.VariableOf(n)
			if name == "" && !isOpaqueRead(n) ||
				playbook.IsBuiltIn(name) && e.resolve(name) != e.loop && !isOneOf(name, namedByAuthor) {
				return true
			}
			v, fate := e.resolve(name), e.fateOf(n, kind)
			if name == "" {
				v = variable{name: "?"}
				opaque = append(opaque, v)
			}
			switch {
			case fate.isName:
				queue, fl.direct[v] = append(queue, v), fl.direct[v] || e.sinks[n] != 0
			case len(fate.variables) > 0:
				for _, to := range fate.variables {
					from[to], fl.into[v] = append(from[to], v), append(fl.into[v], passage{read{e, n}, to})
				}
			case !fate.isPrinted && !isOnlyChecked(e, n):
				fl.otherReads[v] = append(fl.otherReads[v], read{e, n})
			}
			return true
		})
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if v := queue[0]; !fl.names[v] {
			fl.names[v], queue = true, append(queue, from[v]...)
		}
	}
	for _, path := range f.codeFiles.Keys() {
		if c := f.codeFiles.Get(path, nil); c.outline != nil {
			opaque = append(opaque, globals(c.outline.registered)...)
		}
	}
	fl.isOpaque = fl.isOpaque || slices.ContainsFunc(opaque, func(v variable) bool { return fl.names[v] })
	return fl
}

// namedByAuthor are the variables of Ansible's whose values are written in the project's files.
const namedByAuthor = "item role_name ansible_role_name ansible_play_name"

// isOpaqueRead reports whether n gets a value from a file, a command, or a variable whose name is computed.
func isOpaqueRead(n jinja.Node) bool {
	if plugin, _, ok := jinja.LookupOf(n); ok {
		return !isOneOf(plugin, "env inventory_hostnames dict items list")
	}
	index, ok := n.(*jinja.Index)
	if !ok {
		return false
	}
	_, isLiteral := jinja.StringOf(index.Key)
	return !isLiteral && jinja.HoldsVariables(index.X)
}

// isOnlyChecked reports whether code asks only whether a value is there, or how long it is.
func isOnlyChecked(e *expression, n jinja.Node) bool {
	for {
		if x, _ := jinja.MemberOf(e.parents[n]); x != n || x == nil {
			break
		}
		n = e.parents[n]
	}
	filter, ok := e.parents[n].(*jinja.Filter)
	return e.isTested(n) || ok && filter.X == n && isOneOf(filter.Name, "length count")
}

// otherRead returns a place where a variable's value is used as something other than a name.
// If the name is under a key of the value, the reads of other keys do not count.
func (fl *flows) otherRead(v variable, key string, seen map[variable]bool) (source.Span, bool) {
	if seen[v] {
		return source.Span{}, false
	}
	seen[v] = true
	mayGetName := func(r read) bool {
		return key == "" || strings.Contains(r.in.source(r.in.operandAround(r.node)), key)
	}
	if i := slices.IndexFunc(fl.otherReads[v], mayGetName); i >= 0 {
		r := fl.otherReads[v][i]
		return r.in.span(r.node), true
	}
	for _, p := range fl.into[v] {
		if !fl.names[p.to] && mayGetName(p.read) {
			return p.in.span(p.node), true
		}
		if !fl.names[p.to] {
			continue
		}
		if at, ok := fl.otherRead(p.to, key, seen); ok {
			return at, true
		}
	}
	return source.Span{}, false
}

// areOnlyNames reports whether some variables are used as names, and as nothing else.
func (fl *flows) areOnlyNames(variables []variable) bool {
	return len(variables) > 0 && !slices.ContainsFunc(variables, func(v variable) bool {
		_, isRead := fl.otherRead(v, "", map[variable]bool{})
		return isRead || !fl.names[v]
	})
}

// readsName reports whether a part of an expression reads a variable that may hold a name.
func (fl *flows) readsName(e *expression, part jinja.Node) bool {
	found := false
	jinja.Walk(part, func(n jinja.Node) bool {
		name := jinja.VariableOf(n)
		found = found || name != "" && fl.names[e.resolve(name)]
		return !found
	})
	return found
}
