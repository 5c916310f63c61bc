package rewrite

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// builder finds the code that can produce or match a name without containing it.
type builder struct {
	*finder
	// values are what each variable is given, with the items of a loop for its variable.
	values map[string][]*playbook.Data
	// followed are the variables that have been followed, as groups, hosts or patterns.
	followed map[followedVariable]bool
	parsed   map[playbook.Snippet]parsedText
}

type followedVariable struct {
	name        string
	group, host bool
}

// parsedText is a template or an expression, with its outermost node at each place.
type parsedText struct {
	root  jinja.Node
	nodes map[source.Span]jinja.Node
}

func (f *finder) inBuiltNames(files []*playbook.File, index *playbook.Index) {
	b := &builder{f, map[string][]*playbook.Data{}, map[followedVariable]bool{}, map[playbook.Snippet]parsedText{}}
	for _, file := range files {
		for _, v := range file.Defines {
			b.values[v.Name] = append(b.values[v.Name], v.Data)
		}
	}
	for _, file := range files {
		for _, use := range index.Uses(file) {
			b.inUse(file, use)
		}
		if file.Source != nil && strings.Contains(file.Source.Text, "group") {
			b.inSelections(file.Source)
			b.inTemplatedTests(file.Source)
		}
	}
}

func (b *builder) inUse(file *playbook.File, use *playbook.Use) {
	switch {
	case use.Family != "":
		b.addShape(strings.ReplaceAll(use.Family, "*", hole), use.Span, use)
	case use.Kind == playbook.Term && use.Name != "" && !use.Term.IsLiteral():
		b.addMatches(use.Term, use.Span, use)
	case use.Name == "":
		text := b.parse(use.In)
		if node := text.nodes[use.Span]; node != nil {
			b.inExpression(node, text.root, use.In, use)
		}
	}
	if use.Var != "" {
		b.inVariable(use.Var, use)
	}
	for _, task := range file.Routed {
		if task.Loop != nil && use.Name == "" && task.Loop.Var == use.Span.Text() && holdsUse(task, use) {
			b.inValue(task.Loop.Items, use)
		}
	}
}

func holdsUse(task *playbook.Task, use *playbook.Use) bool {
	has := func(text *playbook.Text) bool {
		return text != nil &&
			slices.ContainsFunc(text.Uses, func(own *playbook.Use) bool { return own.Span == use.Span })
	}
	return slices.ContainsFunc(task.Texts, has) || slices.ContainsFunc(task.When, has) || has(task.DelegateTo.Text())
}

func (b *builder) parse(text playbook.Snippet) parsedText {
	parsed, ok := b.parsed[text]
	if ok {
		return parsed
	}
	if template, err := jinja.ParseTemplate(text.Source); err == nil && jinja.IsTemplated(text.Source) {
		parsed.root = template
	}
	// A condition may have a template inside one of its strings.
	if expr, err := jinja.ParseExpr(text.Source); err == nil && !strings.HasPrefix(text.Source, "{") {
		parsed.root = expr
	}
	if parsed.nodes = map[source.Span]jinja.Node{}; parsed.root != nil {
		jinja.Walk(parsed.root, func(n jinja.Node) bool {
			if at := text.SpanOf(n.Pos()); parsed.nodes[at] == nil {
				parsed.nodes[at] = n
			}
			return true
		})
	}
	b.parsed[text] = parsed
	return parsed
}

// inExpression looks at the node of a text that gives use its name. root is the whole text, which may set variables of
// its own.
func (b *builder) inExpression(n, root jinja.Node, text playbook.Snippet, use *playbook.Use) {
	whole := func(n jinja.Node) (shapes []string) {
		if variable, ok := n.(*jinja.Name); ok {
			b.inVariable(variable.Name, use)
			for _, x := range valuesSetIn(root, variable.Name) {
				shapes = append(shapes, shapesOf(x, nil)...)
			}
			return shapes
		}
		b.inLiteral(n, text, use)
		return nil
	}
	for _, shape := range shapesOf(n, whole) {
		b.addShape(shape, text.SpanOf(n.Pos()), use)
	}
}

// inLiteral finds the names in one alternative, as in 'web' if x else 'db'.
func (b *builder) inLiteral(n jinja.Node, text playbook.Snippet, use *playbook.Use) {
	start, end := n.Pos()
	if _, isQuoted := n.(*jinja.Literal); isQuoted {
		start, end = start+1, end-1
	}
	terms := []pattern.Term{{Name: text.Source[start:end]}}
	if use.Kind == playbook.Term {
		terms = pattern.Parse(text.Source[start:end])
	}
	for _, term := range terms {
		at := text.SpanOf(start+term.NameStart, start+term.NameStart+len(term.Name))
		if b.wanted[term.Name] && !b.isSpelledIn(at, term.Name) {
			kind := OfUse(use)
			b.add(
				Place{
					Name:     term.Name,
					Kind:     HeldPlace,
					Span:     at,
					Group:    kind.Group,
					Host:     kind.Host,
					Variable: use.Var,
				},
			)
		}
	}
}

func (b *builder) isSpelledIn(at source.Span, name string) bool {
	return slices.ContainsFunc(b.Of(name), func(p Place) bool {
		return p.Kind.Spells() && p.Span.File == at.File && at.Start <= p.Span.Start && p.Span.End <= at.End
	})
}

func (b *builder) inVariable(name string, use *playbook.Use) {
	if key := (followedVariable{name, OfUse(use).Group, OfUse(use).Host}); !b.followed[key] {
		b.followed[key], b.groupVariables[name] = true, true
		for _, value := range b.values[name] {
			b.inValue(value, use)
		}
	}
}

func (b *builder) inValue(value *playbook.Data, use *playbook.Use) {
	for _, item := range value.Items() {
		if text := item.Text(); text != nil && text.Template != nil {
			b.inExpression(text.Template, text.Template, text.Snippet, use)
		}
	}
}

// addShape adds a place for each name that a shape can give. One that is all hole says nothing of any name.
func (b *builder) addShape(shape string, at source.Span, use *playbook.Use) {
	shape, isAssembled := strings.CutSuffix(shape, assembled)
	globs, kind := []string{strings.TrimSpace(shape)}, Place{Group: true}
	if use != nil {
		kind = OfUse(use)
	}
	if use != nil && use.Kind == playbook.Term {
		globs = nil
		for _, term := range pattern.Parse(shape) {
			globs = append(globs, term.Name)
		}
	}
	for _, glob := range globs {
		if strings.Trim(glob, hole+"*") == "" || !isAssembled && !strings.Contains(glob, hole) {
			continue
		}
		for _, name := range b.matching(pattern.Term{Name: strings.ReplaceAll(glob, hole, "*")}) {
			if strings.Contains(glob, hole) || !b.isSpelledIn(at, name) {
				b.add(Place{Name: name, Kind: BuiltPlace, Span: at, Group: kind.Group, Host: kind.Host, Use: use})
			}
		}
	}
}

func (b *builder) addMatches(term pattern.Term, at source.Span, use *playbook.Use) {
	for _, name := range b.matching(pattern.Term{Name: term.Name}) {
		b.add(Place{Name: name, Kind: MatchPlace, Span: at, Group: true, Host: use != nil, Use: use})
	}
}

// matching returns the wanted names that a term matches.
func (f *finder) matching(term pattern.Term) []string {
	matches, ok := f.matches[term.Name]
	if !ok {
		graph := &bareGroups{names: f.names, has: f.wanted}
		_, _, _ = term.Select(graph) // A term that fails matches nothing.
		matches, f.matches[term.Name] = graph.asked, graph.asked
	}
	return matches
}

// bareGroups is a graph of groups without hosts, which notes those that a term selects.
type bareGroups struct {
	names, asked []string
	has          map[string]bool
}

func (g *bareGroups) GroupNames() []string                    { return g.names }
func (*bareGroups) HostCount() int                            { return 0 }
func (*bareGroups) HostName(inventory.HostID) string          { return "" }
func (*bareGroups) HostID(string) (inventory.HostID, bool)    { return 0, false }
func (*bareGroups) Localhost(string) (inventory.HostID, bool) { return 0, false }

func (g *bareGroups) GroupHosts(name string) ([]inventory.HostID, bool) {
	if g.has[name] {
		g.asked = append(g.asked, name)
	}
	return nil, g.has[name]
}

// selection is a choice among the names of groups by a regular expression, as in group_names | select('match',
// '^shop_').
var selection = memo.Regexp(`\b(?:group_names|groups(?:\.keys\(\))?)(?:\s*\|\s*(?:list|sort))*` +
	`\s*\|\s*(?:select|reject)` +
	`\(\s*\\?['"]+(match|search|regex)\\?['"]+\s*,\s*\\?['"]+([^'"]*[^'"\\])`)

// These start with fixed text, so they rule out a file far faster than the whole patterns do.
var (
	partOfSelection     = memo.Regexp(`ct\(\s*\\?['"]+(match|search|regex)`)
	partOfTemplatedTest = memo.Regexp(`\}\}[\w.-]*\\?['"]+\s+(not\s+)?in\s+group`)
)

func (b *builder) inSelections(file *source.File) {
	if !partOfSelection().MatchString(file.Text) {
		return
	}
	for _, at := range selection().FindAllStringSubmatchIndex(file.Text, -1) {
		regex := file.Span(at[4], at[5])
		term := pattern.Term{Name: "~(?:" + regex.Text() + ")"}
		if file.Text[at[2]:at[3]] != "match" {
			term.Name = "~.*" + term.Name[1:]
		}
		b.addMatches(term, regex, nil)
	}
}

// templatedTest is a test whose name has a template inside its quotes, as in 'shop_{{ env }}' in group_names.
var templatedTest = memo.Regexp(`['"]([\w.-]*(?:\{\{[^{}\n]*\}\}[\w.-]*)+)\\?['"]+` +
	`\s+(?:not\s+)?in\s+(?:group_names|groups)\b[^.\[]`)

func (b *builder) inTemplatedTests(file *source.File) {
	if !partOfTemplatedTest().MatchString(file.Text) {
		return
	}
	for _, at := range templatedTest().FindAllStringSubmatchIndex(file.Text, -1) {
		name := file.Span(at[2], at[3])
		for _, shape := range literalShapes(name.Text()) {
			b.addShape(shape, name, nil)
		}
	}
}
