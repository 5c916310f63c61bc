package reads

import (
	"regexp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// anyText is the regular expression for the part of a name that only a run knows.
const anyText = ".*"

// maxComputed limits the patterns that each name is matched against. In a project with more, any name fits.
const maxComputed = 500

// Computed is a read of a variable whose name is worked out in the run, as in lookup('vars', prefix ~ '_port').
type Computed struct {
	Span source.Span

	// names is nil if any name fits.
	names *regexp.Regexp
	file  *playbook.File
}

// Fits reports whether c may read a variable.
func (c Computed) Fits(name string) bool { return c.names == nil || c.names.MatchString(name) }

// ComputedRead returns a read of a computed name that may read a variable.
func (x *Index) ComputedRead(name string) (Computed, bool) {
	for _, c := range x.computed() {
		if c.Fits(name) {
			return c, true
		}
	}
	return Computed{}, false
}

func (x *Index) findComputed() []Computed {
	var found []Computed
	for _, file := range x.project.Files {
		found = append(found, x.computedIn(file)...)
	}
	if len(found) > maxComputed {
		for i := range found {
			found[i].names = nil
		}
	}
	return found
}

// computedIn returns one read for each distinct pattern of names in a file.
func (x *Index) computedIn(file *playbook.File) []Computed {
	var found []Computed
	seen := map[string]bool{}
	add := func(pattern string, at source.Span) {
		if seen[pattern] {
			return
		}
		c := Computed{Span: at, file: file}
		if seen[pattern] = true; pattern != anyText {
			c.names, _ = regexp.Compile(pattern) // If only Python can compile it, any name fits.
		}
		found = append(found, c)
	}
	var loops map[*playbook.Text]*playbook.Loop
	for _, text := range file.Texts {
		if !slices.ContainsFunc(text.Reads, leadsToVariables) {
			continue
		}
		if loops == nil {
			loops = loopsOf(file)
		}
		x.findPatterns(text, loops[text], add)
	}
	for _, task := range file.Routed {
		if task.Loop == nil || task.Loop.Plugin != "vars" && task.Loop.Plugin != "varnames" {
			continue
		}
		for _, item := range task.Loop.Items.Items() {
			if term, ok := item.Literal(); !ok {
				add(anyText, item.Span())
			} else if task.Loop.Plugin == "varnames" {
				add(term.Source, item.Span())
			}
		}
	}
	return found
}

func leadsToVariables(name string) bool {
	return name == "hostvars" || name == "vars" || isLookupFunction(name)
}

// findPatterns gives add a regular expression for each computed name in a text. The loop of its task may be nil.
func (x *Index) findPatterns(text *playbook.Text, loop *playbook.Loop, add func(pattern string, at source.Span)) {
	tables := tablesOf(text)
	jinja.Walk(text.Root(), func(n jinja.Node) bool {
		if tables.readsAll(n) || isPrinted(text, tables, n) {
			add(anyText, text.SpanOf(n.Pos()))
		}
		for _, search := range searchesOf(n) {
			add(search, text.SpanOf(n.Pos()))
		}
		for _, key := range tables.keysRead(n) {
			switch pattern := patternOf(key); {
			case isWrittenOut(key):
			case pattern != anyText:
				add("^(?:"+pattern+")$", text.SpanOf(n.Pos()))
			case !hasSearch(text) && !x.holdsKnownNames(key, text, loop):
				add(anyText, text.SpanOf(n.Pos()))
			}
		}
		return true
	})
}

// isPrinted reports whether a node writes all the variables of a host into a file.
func isPrinted(text *playbook.Text, tables tables, n jinja.Node) bool {
	output, ok := n.(*jinja.Output)
	return ok && text.Node() == nil && (tables.has(output.X) || jinja.IsName(output.X, "hostvars"))
}

// isWrittenOut reports whether x is a literal or a list of them. The search for mentions finds such names.
func isWrittenOut(x jinja.Expr) bool {
	if list, ok := x.(*jinja.List); ok {
		return !slices.ContainsFunc(list.Items, func(item jinja.Expr) bool { return !isWrittenOut(item) })
	}
	_, ok := x.(*jinja.Literal)
	return ok
}

var formatField = regexp.MustCompile(`%[-\d]*[sd]|\\\{\w*\\\}`)

// patternOf returns a regular expression for the strings that x may give.
func patternOf(x jinja.Expr) string {
	format := func(x jinja.Expr) string { return formatField.ReplaceAllString(patternOf(x), anyText) }
	switch x := x.(type) {
	case *jinja.Literal:
		if text, ok := jinja.StringOf(x); ok && !jinja.IsTemplated(text) {
			return regexp.QuoteMeta(text)
		}
	case *jinja.Binary:
		switch x.Op {
		case "~", "+":
			return strings.ReplaceAll(patternOf(x.X)+patternOf(x.Y), anyText+anyText, anyText)
		case "%":
			return format(x.X)
		}
	case *jinja.Cond:
		if first, second := patternOf(x.Then), patternOf(x.Else); first != anyText && second != anyText {
			return "(?:" + first + "|" + second + ")"
		}
	case *jinja.Filter:
		if x.Name == "format" {
			return format(x.X)
		}
	case *jinja.Call:
		if receiver, method := jinja.MemberOf(x.Func); method == "format" {
			return format(receiver)
		}
	}
	return anyText
}

// searchesOf returns the regular expressions with which a node looks for variables. The varnames lookup gives only
// names, so one whose expression is not known counts only where the names are then read.
func searchesOf(n jinja.Node) []string {
	call, ok := n.(*jinja.Call)
	if !ok {
		return nil
	}
	var searches []string
	plugin, terms, _ := jinja.LookupOf(call)
	for _, term := range terms {
		search, isKnown := jinja.StringOf(term)
		switch isMerge := strings.HasSuffix(plugin, "merge_variables"); {
		case isKnown && (isMerge || plugin == "varnames"):
			searches = append(searches, search)
		case isMerge:
			searches = append(searches, anyText)
		}
	}
	return searches
}

func hasSearch(text *playbook.Text) bool {
	found := false
	jinja.Walk(text.Root(), func(n jinja.Node) bool {
		found = found || len(searchesOf(n)) > 0
		return !found
	})
	return found
}

// holdsKnownNames reports whether key is a variable that holds only names which count as read anyway:
// names that are written out in the code, or that come from a search with a known expression.
func (x *Index) holdsKnownNames(key jinja.Expr, text *playbook.Text, loop *playbook.Loop) bool {
	switch outer := key.(type) {
	case *jinja.Attr:
		key = outer.X
	case *jinja.Unary: // The star of lookup('vars', *names).
		key = outer.X
	}
	variable, ok := key.(*jinja.Name)
	switch {
	case !ok:
		return false
	case loop != nil && loop.Items != nil && variable.Name == loop.Var:
		return slices.Contains([]string{"list", "items", "varnames"}, loop.Plugin) && hasKnownNames(loop.Items)
	}
	isLocal := !slices.ContainsFunc(x.readsIn(text), func(read Read) bool { return read.Name == variable.Name })
	definitions := x.project.Index.Definitions(variable.Name)
	return !isLocal && len(definitions) > 0 && !x.isInSources(variable.Name) &&
		!slices.ContainsFunc(definitions, func(v *playbook.Var) bool { return !hasKnownNames(v.Data) })
}

func hasKnownNames(data *playbook.Data) bool {
	return data != nil && !slices.ContainsFunc(data.Texts, func(text *playbook.Text) bool { return !hasSearch(text) })
}

// isInSources reports whether a source of an inventory may set a variable. Values there are not searched for names.
func (x *Index) isInSources(name string) bool {
	for path := range x.sources() {
		if file, err := x.project.Tree().Read(path); err == nil && strings.Contains(file.Text, name) {
			return true
		}
	}
	return false
}

func loopsOf(file *playbook.File) map[*playbook.Text]*playbook.Loop {
	loops := map[*playbook.Text]*playbook.Loop{}
	for _, task := range file.Routed {
		texts := textsOfTask(task)
		for _, v := range task.Vars {
			if v.Data != nil {
				texts = append(texts, v.Data.Texts...)
			}
		}
		for _, text := range texts {
			loops[text] = task.Loop
		}
	}
	return loops
}
