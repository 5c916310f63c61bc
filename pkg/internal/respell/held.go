package respell

import (
	"regexp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/jinja"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
	"github.com/invcheck/invcheck/pkg/internal/project"
	"github.com/invcheck/invcheck/pkg/internal/yamlsrc"
)

// groupField is a key of a variable that says by its own name that it holds groups, as in download.groups.
var groupField = regexp.MustCompile(`^\w+(?:\.\w+)*\.(\w*group\w*)$`)

// loopedMapping is the variable in a loop over a mapping's entries.
var loopedMapping = regexp.MustCompile(`^\{\{\s*(\w+)\s*(\|\s*dict2items\s*)?\}\}$`)

// inHeldNames follows computed names further than the index does:
// to a template's own variables, to keys inside variables, and to alias tables.
func (r *renamer) inHeldNames(p *project.Project, files []*playbook.File) {
	fields, tables := map[string]bool{}, map[string]bool{}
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
			if field := groupField.FindStringSubmatch(use.Span.Text()); field != nil {
				fields[field[1]] = true
			} else if identifier.MatchString(use.Span.Text()) {
				r.inSetStatements(use.In, use.Span.Text())
			}
		}
	}
	for _, file := range files {
		if len(fields)+len(tables) == 0 || file.Source == nil || len(r.wordsIn(file.Source)) == 0 {
			continue
		}
		visitYAML(file.Source, func(n *yamlsrc.Node) {
			for _, pair := range n.Pairs {
				switch {
				case tables[pair.Key.Text]:
					r.inAliasTable(pair.Value)
				case fields[pair.Key.Text] && file.Vars != nil:
					r.inGroupList(p, pair.Value)
				}
			}
		})
	}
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
	if items := task.Loop.Items.Text(); items != nil && reads(task.Args.Get("key").Text(), "key") && slices.ContainsFunc(task.When, testsGroups) {
		if match := loopedMapping.FindStringSubmatch(items.Source); match != nil {
			return match[1]
		}
	}
	return ""
}

func (r *renamer) inAliasTable(table *yamlsrc.Node) {
	for _, entry := range table.Pairs {
		r.editName(entry.Key.Span())
		for _, item := range entry.Value.Items {
			r.editName(item.Span())
		}
	}
}

// inSetStatements renames the group in each {% set variable = 'name' %} of a text.
func (r *renamer) inSetStatements(text playbook.Snippet, variable string) {
	template, err := jinja.ParseTemplate(text.Source)
	if err != nil {
		return
	}
	jinja.Walk(template, func(n jinja.Node) bool {
		if set, ok := n.(*jinja.Set); ok && set.Attr == "" && slices.Equal(set.Targets, []string{variable}) {
			if literal, ok := set.X.(*jinja.Literal); ok && literal.Value == r.Old {
				start, end := literal.Pos()
				r.editName(text.SpanOf(start+1, end-1))
			}
		}
		return true
	})
}

// inGroupList renames the group in a value that holds nothing but groups of the project, unlike a list of a user's groups.
func (r *renamer) inGroupList(p *project.Project, value *yamlsrc.Node) {
	items := value.Items
	if value.IsString() {
		items = []*yamlsrc.Node{value}
	}
	if slices.ContainsFunc(items, func(item *yamlsrc.Node) bool { return !p.Elsewhere().Defines(item.Text) }) {
		return
	}
	for _, item := range items {
		r.editName(item.Span())
	}
}
