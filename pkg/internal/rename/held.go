package rename

import (
	"regexp"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/jinja"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
	"github.com/invcheck/invcheck/pkg/internal/project"
	"github.com/invcheck/invcheck/pkg/internal/yamlsrc"
)

// groupField is a key of a variable that says by its own name that it holds groups, as in download.groups.
var groupField = regexp.MustCompile(`^\w+(?:\.\w+)*\.(\w*group\w*)$`)

// inHeldNames follows computed names further than the index does: to a template's own variables, and to keys inside variables.
func (r *renamer) inHeldNames(p *project.Project, files []*playbook.File) {
	fields := map[string]bool{}
	for _, file := range files {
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
		if len(fields) > 0 && file.Vars != nil && file.Source != nil && len(r.wordsIn(file.Source)) > 0 {
			visitYAML(file.Source, func(n *yamlsrc.Node) {
				for _, pair := range n.Pairs {
					if fields[pair.Key.Text] {
						r.inGroupList(p, pair.Value)
					}
				}
			})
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
