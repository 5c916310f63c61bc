package inventory

import (
	"errors"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

const pluginKey = "plugin"

type document struct {
	root *yamlsrc.Node
	err  *yamlsrc.Error
}

// parseYAML parses a file once, however many plugins try it.
func (l *loader) parseYAML(f *source.File) document {
	return l.documents.Get(f, func() document {
		root, err := yamlsrc.Parse(f)
		syntax, _ := errors.AsType[*yamlsrc.Error](err)
		return document{root, syntax}
	})
}

// topMapping returns the mapping that f holds. If it holds none, the source is refused and the result is nil.
func (l *loader) topMapping(f *source.File) *yamlsrc.Node {
	notMapping := func(at source.Span) *fault {
		return newFault(RuleSyntax, at, "", "a YAML inventory is a mapping of groups, and this file holds none")
	}
	if line := firstLine(f.Text); strings.HasPrefix(line.text, "[") { // Avoids parsing an INI file as YAML.
		l.refuse(notMapping(f.Span(line.start, line.start+1)))
		return nil
	}
	switch doc := l.parseYAML(f); {
	case doc.err != nil:
		l.refuse(newFault(RuleSyntax, doc.err.Span, "", "%s", doc.err.Message).detail("nothing in the file is loaded"))
		if doc.err.Limit && l.recovering { // Otherwise another plugin may still accept the file.
			l.openForOversized(f.Path)
		}
	case doc.root.IsNull():
		l.refuse(notMapping(f.Span(0, 0)).
			detail(`Ansible takes an empty file, but not one with only "---"; write "all:"`))
	case !doc.root.IsMap() || len(doc.root.Pairs) == 0:
		l.refuse(notMapping(doc.root.Span()).detail(`put the hosts under "all:" and "hosts:"`))
	default:
		return doc.root
	}
	return nil
}

func (l *loader) readYAML(f *source.File) {
	root := l.topMapping(f)
	if root == nil {
		return
	}
	if l.checkDuplicates(root); l.stopped {
		return
	}
	if plugin := root.Get(pluginKey); plugin != nil && value.IsTruthy(plugin.Value()) {
		l.refuse(newFault(RuleSyntax, keyNode(root, pluginKey).Span(), pluginKey,
			`a top-level key "plugin" makes Ansible take the file for a plugin's settings`).
			detail(`a group of that name must go under "all:" and "children:"`))
	}
	l.reserve(min(strings.Count(f.Text, "\n")/2, len(f.Text)/16))
	l.noteCommentedKeys(f)
	for _, pair := range root.Pairs {
		if l.stopped {
			return
		}
		l.yamlGroup(pair, nil)
	}
}

func keyNode(mapping *yamlsrc.Node, key string) *yamlsrc.Node {
	return mapping.Pairs[slices.IndexFunc(mapping.Pairs, func(p yamlsrc.Pair) bool { return p.Key.Text == key })].Key
}

// noteCommentedKeys notes lines such as "#cache:".
func (l *loader) noteCommentedKeys(f *source.File) {
	if !strings.Contains(f.Text, "#") {
		return
	}
	for line := range lines(f.Text, 0) {
		if line.text[0] != '#' {
			continue
		}
		rest := line.sub(len(line.text)-len(strings.TrimLeft(line.text, "# \t")), len(line.text))
		name := leadingName(rest)
		after, isKey := strings.CutPrefix(rest.text[len(name.text):], ":")
		if isKey && isBlankOrComment(after) && isPlainName(name.text) && !slices.Contains(groupKeys, name.text) {
			l.Commented = append(l.Commented, Mention{
				Name: name.text, Span: f.Span(name.start, name.end), Kind: Header,
			})
		}
	}
}

// yamlGroup reads a group and puts it under parent, unless that is nil.
func (l *loader) yamlGroup(pair yamlsrc.Pair, parent *Group) {
	key, body := pair.Key, pair.Value
	if l.isBlanked(key.Text) {
		l.addFamily(key.Text)
		return
	}
	if body != nil && l.isBlanked(body.Text) {
		body = nil
	}
	if !body.IsNull() && !body.IsMap() {
		l.notAGroup(pair, parent)
		return
	}
	if l.checkName(key, "group"); l.stopped || key.Text == "" {
		return
	}
	m := Mention{Name: key.Text, Span: key.Span(), Kind: Header}
	if parent != nil {
		m.Kind, m.Parent, m.Declares = Child, parent.Name, body.IsMap()
	}
	g := l.addGroup(m)
	if body.IsMap() {
		l.yamlBody(g, key, body)
	}
	if parent != nil && !l.stopped {
		l.addChild(parent, g, m.Span)
	}
}

func (l *loader) yamlBody(g *Group, key, body *yamlsrc.Node) {
	for _, section := range groupKeys {
		if l.checkSection(g, body, section); l.stopped {
			return
		}
	}
	l.checkStrayKeys(g, key, body)
	for _, section := range body.Pairs {
		switch section.Key.Text {
		case varsKey:
			l.checkNestedChildren(section.Value)
			if section.Value.IsString() { // Ansible takes text as the one key of a mapping.
				l.setGroupVars(g, Var{Name: section.Value.Text, Key: section.Value.Span()})
			} else if section.Value.IsMap() {
				l.setGroupVars(g, l.varsIn(section.Value)...)
			}
		case childrenKey:
			for _, child := range l.entries(section.Value) {
				if !l.stopped {
					l.yamlGroup(child, g)
				}
			}
		case hostsKey:
			for _, entry := range l.entries(section.Value) {
				if !l.stopped {
					l.yamlHost(g, entry)
				}
			}
		}
		if l.stopped {
			return
		}
	}
}

// entries returns the entries of hosts or children. A string is one key. A list is read only during error recovery.
func (l *loader) entries(section *yamlsrc.Node) []yamlsrc.Pair {
	switch {
	case section.IsMap():
		return section.Pairs
	case section.IsString():
		return []yamlsrc.Pair{{Key: section}}
	case section.IsList():
		var pairs []yamlsrc.Pair
		for _, item := range section.Items {
			pairs = append(pairs, l.entries(item)...)
		}
		return pairs
	}
	return nil
}

// checkSection refuses a group's hosts, children or vars unless it is a mapping, text or null.
func (l *loader) checkSection(g *Group, body *yamlsrc.Node, name string) {
	section := body.Get(name)
	if section.IsNull() || section.IsMap() || section.IsString() {
		return
	}
	f := newFault(RuleSyntax, keyNode(body, name).Span(), g.Name, "%q of group %s is not a mapping", name,
		quote(g.Name))
	if section.IsList() {
		f.Message += " but a list"
		f.detail(`write each entry as "name:", with no dash`)
		if name != varsKey {
			listToMapping(f, section)
		}
	}
	l.refuse(f.detail(stopsReading))
}

// listToMapping gives f a fix if every item of list is a plain name after a dash.
func listToMapping(f *fault, list *yamlsrc.Node) {
	for _, item := range list.Items {
		at := item.Span()
		if !item.IsString() || !isPlainName(item.Text) || !strings.HasSuffix(at.File.Text[:at.Start], "- ") {
			f.Fix = nil
			return
		}
		f.edit(at.File.Span(at.Start-len("- "), at.End), "  "+item.Text+":", true)
	}
}

// checkName refuses a name that YAML does not read as text.
func (l *loader) checkName(key *yamlsrc.Node, noun string) {
	if key.IsString() && key.Text != "" {
		return
	}
	f := newFault(RuleSyntax, key.Span(), key.Text, "a %s's name is empty", noun)
	if key.Text != "" {
		f.Message = "YAML does not read the " + noun + " name " + quote(key.Text) + " as text"
		f.detail("put it in quotes: unquoted, it is a number, a date, a boolean or null")
		if key.Style() == yamlsrc.Plain {
			f.suggest(`"`+key.Text+`"`, true)
		}
	}
	l.refuse(f.detail(stopsReading))
}

func (l *loader) yamlHost(g *Group, pair yamlsrc.Pair) {
	key, body := pair.Key, pair.Value
	if l.isBlanked(key.Text) {
		return
	}
	if l.checkName(key, "host"); l.stopped || key.Text == "" {
		return
	}
	entry := l.parseHostEntry(key.Text, key.Span())
	var vars varSource
	switch {
	case l.stopped:
	case body.IsMap():
		l.checkHostBody(g, pair)
		if vars = (yamlVars{body}); body.MayHaveUnsafeNonText() {
			vars = varList(l.varsIn(body))
		}
	case !body.IsNull() && value.IsTruthy(body.Value()):
		l.refuse(newFault(RuleSyntax, key.Span(), label(key.Text),
			"host %s has a value that is not a mapping of variables", quote(label(key.Text))).
			detail(`an address goes on a line of its own under the host, after "ansible_host:"`).detail(stopsReading))
	}
	if !l.stopped {
		l.addHosts(g, entry, vars)
	}
}

// notAGroup handles a group whose value is a scalar or a list. Ansible skips the value. For a child it still looks the
// name up, among groups and then among hosts.
func (l *loader) notAGroup(pair yamlsrc.Pair, parent *Group) {
	key, name := pair.Key, label(pair.Key.Text)
	f := newFault(RuleMisplacedKey, key.Span(), name, "Ansible skips %s, since a group is a mapping", quote(name)).
		detail(`hosts go under "hosts:", each as "name:", and variables under "vars:"`)
	g := l.groupByName[key.Text]
	h, isHost := l.hostByName[key.Text]
	switch {
	case name != key.Text && parent == nil:
		f.Message = "the file is read as YAML, since this line has a colon and a space, and its hosts are lost"
		f.Details = []string{"give the file the extension .ini"}
		l.report(diag.Certain, f)
	case parent == nil && !pair.Value.IsList():
		f.Cause = "variables as groups " + key.Span().Path() // A file of variables has many such keys.
		l.report(diag.Likely, f)
	case parent == nil:
		l.report(diag.Certain, f)
	case g != nil:
		l.report(diag.Certain, f)
		l.addChild(parent, l.addGroup(Mention{Name: key.Text, Span: key.Span(), Kind: Child, Parent: parent.Name}),
			key.Span())
	case isHost:
		l.report(diag.Likely, f)
		l.join(parent, h, l.place(key.Span()))
	default:
		f.Rule, f.Message = RuleSyntax, "child "+quote(name)+" of group "+quote(parent.Name)+" is not a mapping"
		if l.refuse(f.detail(stopsReading)); l.recovering && key.Text != "" && name == key.Text {
			l.yamlGroup(yamlsrc.Pair{Key: key}, parent)
			for _, entry := range l.entries(pair.Value) {
				l.yamlHost(l.groupByName[l.groupName(key.Text)], entry)
			}
		}
	}
}

// yamlVars is a mapping of variables.
type yamlVars struct{ mapping *yamlsrc.Node }

func (v yamlVars) appendTo(vars []Var) []Var {
	for _, pair := range v.mapping.Pairs {
		name := pair.Key.Text
		if !pair.Key.IsString() {
			name = keyText(pair.Key.Value())
		}
		vars = append(vars, Var{Name: name, Value: pair.Value.Value(), Key: pair.Key.Span(), Node: pair.Value})
	}
	return vars
}

// varsIn returns the variables of a mapping as the inventory's release reads them.
func (inv *Inventory) varsIn(mapping *yamlsrc.Node) []Var {
	vars := yamlVars{mapping}.appendTo(nil)
	for i := 0; i < len(vars) && inv.config.Release.UnsafeMakesText(); i++ {
		vars[i].Value = vars[i].Node.WithUnsafeText(vars[i].Value)
	}
	return vars
}
