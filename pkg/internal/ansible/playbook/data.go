package playbook

import (
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/release"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// Data is a value as written, with the templates in it parsed. A nil *Data is a value that is absent.
type Data struct {
	// Texts are all the templates in the value, at any depth.
	Texts []*Text

	// A string is str. A collection is node, with the parts that hold templates in parts.
	str   *Snippet
	node  *yamlsrc.Node
	parts map[*yamlsrc.Node]*Data
	// plain is the value, with a *Data instead of each of the parts.
	plain     any
	plainOnce sync.Once
}

func (f *File) data(n *yamlsrc.Node) *Data {
	if n == nil {
		return nil
	}
	if d := f.templatedData(n); d != nil {
		return d
	}
	return plainData(n)
}

func plainData(n *yamlsrc.Node) *Data {
	if n.IsString() {
		s := snippetOf(n)
		return &Data{str: &s, node: n}
	}
	return &Data{node: n}
}

// templatedData returns nil for a value that holds no template.
func (f *File) templatedData(n *yamlsrc.Node) *Data {
	if n.IsUnsafe() {
		return nil
	}
	if n.Kind == yamlsrc.Scalar {
		if !jinja.IsTemplated(n.Text) || !n.IsString() {
			return nil
		}
		return f.stringData(snippetOf(n))
	}
	var d *Data
	visit := func(child *yamlsrc.Node) {
		if part := f.templatedData(child); part != nil {
			if d == nil {
				d = &Data{node: n, parts: map[*yamlsrc.Node]*Data{}}
			}
			d.parts[child] = part
			d.Texts = append(d.Texts, part.Texts...)
		}
	}
	for _, item := range n.Items {
		visit(item)
	}
	for _, pair := range n.Pairs {
		visit(pair.Value)
	}
	return d
}

func (f *File) stringData(s Snippet) *Data {
	d := &Data{str: &s}
	if jinja.IsTemplated(s.Source) {
		d.Texts = []*Text{f.text(s)}
	}
	return d
}

// Value returns the data as a value of package value, which callers must not change.
// It replaces each template, and each part that holds one, with the result of wrap.
func (d *Data) Value(wrap func(*Data) any) any {
	switch {
	case d == nil:
		return nil
	case d.Text() != nil:
		return wrap(d)
	case d.str != nil:
		return d.str.Source
	}
	if d.plainOnce.Do(func() { d.plain = d.build() }); d.parts == nil {
		return d.plain
	}
	fill := func(v any) any {
		if part, ok := v.(*Data); ok {
			return wrap(part)
		}
		return v
	}
	if mapping, ok := d.plain.(*value.Map); ok {
		return mapping.WithValues(fill)
	}
	return lists.Map(d.plain.([]any), fill)
}

// ValueIn is Value as a release reads it.
func (d *Data) ValueIn(r release.Release, wrap func(*Data) any) any {
	if r.UnsafeMakesText() && d != nil && d.str == nil {
		return d.node.WithUnsafeText(d.Value(wrap))
	}
	return d.Value(wrap)
}

func (d *Data) build() any {
	if d.parts == nil {
		return d.node.Value()
	}
	if d.node.IsList() {
		items := make([]any, len(d.node.Items))
		for i, item := range d.node.Items {
			items[i] = d.partValue(item)
		}
		return items
	}
	mapping := new(value.Map)
	for _, pair := range d.node.Pairs {
		if pair.Key.Kind == yamlsrc.Scalar {
			mapping.Set(pair.Key.Value(), d.partValue(pair.Value))
		}
	}
	return mapping
}

func (d *Data) partValue(n *yamlsrc.Node) any {
	if part := d.parts[n]; part != nil {
		return part
	}
	return n.Value()
}

// IsMapping reports whether the value is written as a mapping.
func (d *Data) IsMapping() bool { return d != nil && d.node.IsMap() }

// Text returns the template if the whole value is one, or nil.
func (d *Data) Text() *Text {
	if d == nil || d.str == nil || len(d.Texts) == 0 {
		return nil
	}
	return d.Texts[0]
}

// Literal returns the value if it is a string with no template in it.
func (d *Data) Literal() (Snippet, bool) {
	if d == nil || d.str == nil || len(d.Texts) > 0 {
		return Snippet{}, false
	}
	return *d.str, true
}

// Span returns where the value starts.
func (d *Data) Span() source.Span {
	if d.str != nil {
		return d.str.Span()
	}
	return d.node.Span()
}

// Items returns the items of a list, or any other value as a list of one.
func (d *Data) Items() []*Data {
	switch {
	case d == nil:
		return nil
	case !d.node.IsList():
		return []*Data{d}
	}
	items := make([]*Data, len(d.node.Items))
	for i, item := range d.node.Items {
		items[i] = d.part(item)
	}
	return items
}

// get returns the value of a mapping's key, or nil.
func (d *Data) get(key string) *Data {
	if d == nil || d.node.Get(key) == nil {
		return nil
	}
	return d.part(d.node.Get(key))
}

func (d *Data) part(n *yamlsrc.Node) *Data {
	if part := d.parts[n]; part != nil {
		return part
	}
	return plainData(n)
}

func (d *Data) texts() []*Text {
	if d == nil {
		return nil
	}
	return d.Texts
}

// Var is one definition of a variable.
type Var struct {
	Name string
	// Data is nil for a value that only a real run has: a registered result or the answer to a prompt.
	Data *Data
	// Parameter is set for a parameter of a role's entry, which takes precedence over facts. The entry's vars do not.
	Parameter bool
	// Applied is set for the vars in an include's apply, which rank as those of a block.
	Applied bool

	// renderedOnce is set when a task evaluates the value, so that a lookup in it fails there and not in its readers.
	renderedOnce bool
	// ofTask is set for the vars of a task, a block or a role's entry, which only the steps under it see.
	ofTask bool
	key    *yamlsrc.Node
	// all is the result of All, and nil if the variable overrides no other.
	all []*Var
}

// Span returns the variable's key, or else its value. It is the zero Span if neither is known.
func (v *Var) Span() source.Span {
	switch {
	case v.key != nil:
		return v.key.Span()
	case v.Data != nil:
		return v.Data.Span()
	}
	return source.Span{}
}

// Vars are variables by name.
type Vars map[string]*Var

// vars reads a mapping of variables, or the old list of such mappings.
func (f *File) vars(n *yamlsrc.Node) Vars {
	var vars Vars
	for _, mapping := range itemsOf(n) {
		for _, pair := range mapping.Pairs {
			f.define(&vars, pair.Key.Text, f.data(pair.Value))
			vars[pair.Key.Text].key = pair.Key
		}
	}
	return vars
}

func (f *File) define(vars *Vars, name string, data *Data) {
	v := &Var{Name: name, Data: data}
	if *vars == nil {
		*vars = Vars{}
	}
	(*vars)[name] = v
	f.Defines = append(f.Defines, v)
}

// scalar returns a value that is neither a list nor a mapping, as it is written.
func (d *Data) scalar() (string, bool) {
	switch {
	case d == nil:
		return "", false
	case d.str != nil:
		return d.str.Source, true
	}
	return d.node.Text, d.node.Kind == yamlsrc.Scalar
}
