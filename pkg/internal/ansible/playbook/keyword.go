package playbook

import (
	"cmp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// Keyword is the value of a keyword that is on or off, such as run_once.
type Keyword uint8

const (
	// Inherited is a keyword that is not given.
	Inherited Keyword = iota
	Off
	// Templated may be either.
	Templated
	On
)

func keywordOf(n *yamlsrc.Node) Keyword {
	if n.IsNull() {
		return Inherited
	}
	return keywordOfText(n.Text)
}

func keywordOfText(text string) Keyword {
	switch {
	case jinja.IsTemplated(text):
		return Templated
	case isTrue(text):
		return On
	}
	return Off
}

func isTrue(text string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1", "y", "t"}, strings.ToLower(text))
}

// Keywords are those that a task inherits from the play, the roles, the imports and the blocks around it.
// They are shared, and must not be changed.
type Keywords struct {
	// Never and Always are set by the tags of those names. In Taggable.evaluate_tags, always wins.
	Never, Always bool
	// Connection is nil if the keyword is not given.
	Connection *Data
	// Rendered are the keywords with templates in them, which Task.post_validate renders for a task that is not
	// skipped.
	Rendered []Var
	// ModuleDefaults has a task with the arguments for each module that is named, innermost first.
	ModuleDefaults []*Task

	collections []string
	// given are the keywords that are set here, which override those in an outer Rendered.
	given []string
}

var noKeywords = &Keywords{}

var renderedKeywords = strings.Fields(`any_errors_fatal async become become_exe become_flags become_method become_user
	check_mode connection delay diff environment ignore_errors ignore_unreachable no_log notify poll port remote_user
	retries run_once throttle timeout`)

// keywords reads the keywords of a play, a task or an include's apply. It returns nil for none.
func (f *File) keywords(n *yamlsrc.Node) *Keywords {
	var k Keywords
	isGiven := false
	for _, pair := range n.Pairs {
		switch key, v := pair.Key.Text, pair.Value; {
		case key == "tags":
			tags := tagsOf(v)
			k.Never, k.Always = slices.Contains(tags, "never"), slices.Contains(tags, "always")
			if !k.Never && !k.Always {
				continue
			}
		case key == "collections":
			k.collections = textsOf(v)
		case key == "module_defaults":
			k.ModuleDefaults = f.moduleDefaults(v)
		case slices.Contains(renderedKeywords, key):
			k.read(key, f.templatedData(v), v)
		default:
			continue
		}
		isGiven = true
	}
	if !isGiven {
		return nil
	}
	return new(k)
}

func (k *Keywords) read(key string, templated *Data, n *yamlsrc.Node) {
	if key != "environment" { // Its values are merged.
		k.given = append(k.given, key)
	}
	if templated != nil {
		k.Rendered = append(k.Rendered, Var{Name: key, Data: templated})
	}
	if key == "connection" {
		k.Connection = cmp.Or(templated, plainData(n))
	}
}

// tagsOf reads the keyword tags. Ansible splits a string at commas, and takes the items of a list whole.
func tagsOf(n *yamlsrc.Node) []string {
	if n.IsString() && !jinja.IsTemplated(n.Text) {
		return splitTags([]string{n.Text})
	}
	var tags []string
	for _, item := range itemsOf(n) {
		if item.IsList() {
			tags = append(tags, textsOf(item)...)
		} else {
			tags = append(tags, item.Text)
		}
	}
	return tags
}

func (f *File) moduleDefaults(n *yamlsrc.Node) []*Task {
	var defaults []*Task
	for _, mapping := range slices.Backward(itemsOf(n)) {
		for _, pair := range mapping.Pairs {
			t := &Task{Span: pair.Key.Span()}
			t.setModule(pair.Key.Text)
			first := len(f.Uses)
			f.args(t, pair.Value)
			f.finishTask(t, first)
			defaults = append(defaults, t)
		}
	}
	return defaults
}

// with returns the keywords that apply when own, which may be nil, are set inside k.
func (k *Keywords) with(own *Keywords) *Keywords {
	if own == nil {
		return k
	}
	isHidden := func(v Var) bool { return slices.Contains(own.given, v.Name) }
	adds := own.Never || own.Always || own.Connection != nil ||
		len(own.Rendered)+len(own.ModuleDefaults)+len(own.collections) > 0
	if !adds && !slices.ContainsFunc(k.Rendered, isHidden) {
		return k
	}
	return &Keywords{
		Never: k.Never || own.Never, Always: k.Always || own.Always,
		Connection:     cmp.Or(own.Connection, k.Connection),
		Rendered:       append(slices.DeleteFunc(slices.Clone(k.Rendered), isHidden), own.Rendered...),
		ModuleDefaults: slices.Concat(own.ModuleDefaults, k.ModuleDefaults),
		collections:    slices.Concat(own.collections, k.collections),
	}
}

// Defaults returns the arguments that module_defaults gives the step's task.
// An inner entry completely replaces an outer one.
func (s *Step) Defaults() Args {
	for _, defaults := range s.Keywords.ModuleDefaults {
		if defaults.Module == s.Task.Module {
			return defaults.Args
		}
	}
	return nil
}

// Arg returns the first of the named arguments that the step's task or its module_defaults give, or nil.
func (s *Step) Arg(names ...string) *Data {
	return cmp.Or(s.Task.Args.Get(names...), s.Defaults().Get(names...))
}

// inherit sets the step's keywords, and those for the steps under it. An include passes on its apply, not its own.
func (s *Step) inherit(outer *Keywords) {
	s.Keywords = outer.with(s.Task.keywords)
	if s.inherited = s.Keywords; s.Task.IsDynamic() {
		s.inherited = outer.with(s.Task.applied)
	}
	if s.Task.keywords != nil && s.Task.keywords.Always {
		for around := s.Parent; around != nil; around = around.Parent {
			if around.HoldsAlways || around.Task.IsDynamic() {
				break
			}
			around.HoldsAlways = true
		}
	}
}

// makeHandlers marks a step that holds handlers, which run when they are notified, whatever their tags.
func (s *Step) makeHandlers() {
	s.OnDemand = true
	s.Keywords = s.Keywords.with(&Keywords{Always: true})
	s.inherited = s.Keywords
}

// appliedKeywords reads an include's apply. Its templates are rendered with the include's other arguments.
func appliedKeywords(n *yamlsrc.Node) *Keywords {
	k := new(File).keywords(n)
	if k != nil {
		k.Rendered = nil
	}
	return k
}

// passOnDelegate passes the delegate_to of a block, an import or a role to its tasks, unless they have their own.
func (t *Task) passOnDelegate() {
	if t.DelegateTo == nil {
		return
	}
	t.keywords = cmp.Or(t.keywords, &Keywords{})
	t.keywords.given = append(t.keywords.given, "delegate_to")
	if !t.Executes() && t.DelegateTo.Text() != nil {
		t.keywords.Rendered = append(t.keywords.Rendered, Var{Name: "delegate_to", Data: t.DelegateTo})
	}
}
