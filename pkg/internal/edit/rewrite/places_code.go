package rewrite

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

func (f *finder) inCode(p *project.Project, unreached []*playbook.File) {
	files, index := slices.Concat(p.Files, unreached), p.Index
	if len(unreached) > 0 {
		index = playbook.NewIndex(files)
	}
	for i, file := range files {
		for _, use := range index.Uses(file) {
			if !f.wanted[use.Name] {
				continue
			}
			place := OfUse(use)
			if place.Unreached = i >= len(p.Files); place.Group && place.Host {
				place.Group, place.Host = termMeaning(slices.Concat(p.Inventories, p.Siblings()), use.Name)
			}
			place.IsAlias = use.Play != nil && use.Play.IsCompatibilityPlay()
			f.add(place)
		}
	}
	f.inHeldNames(p, files)
	f.inBuiltNames(files, index)
}

// termMeaning reports whether a term of a pattern may be a group, and whether it may be a host.
func termMeaning(inventories []*project.Inventory, name string) (group, host bool) {
	for _, inv := range inventories {
		_, isHost := inv.HostID(name)
		group, host = group || inv.Group(name) != nil, host || isHost
	}
	return group || !host, host || !group
}

var (
	// groupField is a key of a variable that says by its own name that it holds groups, as in download.groups.
	groupField = memo.Regexp(`^\w+(?:\.\w+)*\.(\w*group\w*)$`)
	// loopedMapping is the variable in a loop over a mapping's entries.
	loopedMapping = memo.Regexp(`^\{\{\s*(\w+)\s*(\|\s*dict2items\s*)?\}\}$`)
	variableName  = memo.Regexp(`^[A-Za-z_]\w*$`)
)

// inHeldNames follows computed names further than the index does:
// to a template's own variables, to keys inside variables, and to alias tables.
func (f *finder) inHeldNames(p *project.Project, files []*playbook.File) {
	fields, tables, holdsName := map[string]bool{}, map[string]bool{}, f.holdsName
	for _, file := range files {
		for _, task := range file.Routed {
			if name := aliasTableOf(task); name != "" {
				tables[name] = true
			}
		}
		for _, use := range file.Uses {
			if use.Name != "" || use.Var != "" || !use.Kind.NeedsGroup() {
				continue
			}
			if field := groupField().FindStringSubmatch(use.Span.Text()); field != nil {
				fields[field[1]] = true
			} else if variableName().MatchString(use.Span.Text()) && holdsName[f.w.Tree.Real(file.Path)] {
				f.inSetStatements(use.In, use.Span.Text())
			}
		}
	}
	for _, file := range files {
		if len(fields)+len(tables) == 0 || file.Source == nil || !holdsName[f.w.Tree.Real(file.Path)] {
			continue
		}
		// Outside variables, group is a module's argument, and means a group of users.
		isVariable, isRoot := map[*yamlsrc.Node]bool{}, true
		yamlsrc.Visit(file.Source, func(n *yamlsrc.Node) {
			isVariable[n], isRoot = isVariable[n] || isRoot && n.IsMap() && file.Vars != nil, false
			vars := n.Get("vars")
			for _, child := range n.Children() {
				isVariable[child] = isVariable[n] || child == vars
			}
			for _, pair := range n.Pairs {
				switch {
				case tables[pair.Key.Text]:
					f.inAliasTable(pair)
				case fields[pair.Key.Text] && isVariable[n]:
					f.inGroupList(p, pair)
				}
			}
		})
	}
}

func (f *finder) addHeld(at source.Span, variable string) {
	f.add(Place{Name: at.Text(), Kind: HeldPlace, Span: at, Group: true, Variable: variable})
}

// aliasTableOf returns the variable whose keys a task makes groups of, for the hosts of the groups under each key.
func aliasTableOf(task *playbook.Task) string {
	if task.Kind != playbook.GroupBy || task.Loop == nil {
		return ""
	}
	reads := func(text *playbook.Text, part string) bool {
		return text != nil && strings.Contains(text.Source, task.Loop.Var+"."+part)
	}
	testsGroups := func(text *playbook.Text) bool {
		return reads(text, "value") && slices.Contains(text.Reads, "group_names")
	}
	items, key := task.Loop.Items.Text(), task.Args.Get("key").Text()
	if items != nil && reads(key, "key") && (testsGroups(key) || slices.ContainsFunc(task.When, testsGroups)) {
		if match := loopedMapping().FindStringSubmatch(items.Source); match != nil {
			return match[1]
		}
	}
	return ""
}

func (f *finder) inAliasTable(table yamlsrc.Pair) {
	for _, entry := range table.Value.Pairs {
		f.addHeld(entry.Key.Span(), table.Key.Text)
		for _, item := range entry.Value.Items {
			at := item.Span()
			f.add(
				Place{Name: at.Text(), Kind: HeldPlace, Span: at, Group: true, Variable: entry.Key.Text, IsAlias: true},
			)
		}
	}
}

// inSetStatements finds the name in each {% set variable = 'name' %} of a text.
func (f *finder) inSetStatements(text playbook.Snippet, variable string) {
	template, err := jinja.ParseTemplate(text.Source)
	if err != nil {
		return
	}
	for _, x := range valuesSetIn(template, variable) {
		if literal, ok := x.(*jinja.Literal); ok {
			if name, _ := literal.Value.(string); f.wanted[name] {
				start, end := literal.Pos()
				f.addHeld(text.SpanOf(start+1, end-1), variable)
			}
		}
	}
}

func valuesSetIn(root jinja.Node, variable string) (values []jinja.Expr) {
	jinja.Walk(root, func(n jinja.Node) bool {
		if set, ok := n.(*jinja.Set); ok && set.Attr == "" && slices.Equal(set.Targets, []string{variable}) {
			values = append(values, set.X)
		}
		return true
	})
	return values
}

// inGroupList finds the name in a value that holds nothing but groups of the project, unlike a list of a user's groups.
func (f *finder) inGroupList(p *project.Project, field yamlsrc.Pair) {
	items := field.Value.Items
	if field.Value.IsString() {
		items = []*yamlsrc.Node{field.Value}
	}
	if slices.ContainsFunc(items, func(item *yamlsrc.Node) bool {
		return !slices.ContainsFunc(p.AllInventories(),
			func(inv *project.Inventory) bool { return inv.MayDefine(item.Text) })
	}) {
		return
	}
	for _, item := range items {
		f.addHeld(item.Span(), field.Key.Text)
	}
}

// inHostVariables finds a host's name in the variables that code uses as hosts, or as tables of hosts.
func (f *finder) inHostVariables(s Subject) {
	known := map[source.Span]bool{}
	for _, place := range f.Of(s.Old) {
		known[place.Span] = true
	}
	for _, text := range f.textsByName()[s.Old] {
		loaded := f.loaded()[f.w.Tree.Real(text.Path)]
		if loaded == nil {
			continue
		}
		code := f.code(text.File, loaded.File)
		for _, at := range text.words {
			if code.outline == nil || known[at] {
				continue
			}
			if slots := code.outline.at(at); len(slots) == 1 {
				only := slots[0]
				isWhole := only.kind == valueSlot && only.node.Text == s.Old && only.key == only.variable.name
				if isWhole && f.flowsOf(s).direct[only.variable] {
					f.add(Place{Name: s.Old, Kind: HeldPlace, Span: at, Host: true, Variable: only.key})
				}
			}
		}
	}
}
