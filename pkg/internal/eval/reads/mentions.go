package reads

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

// mentions passes on each word of a file that may read a variable. Keys, comments and plain text do not.
type mentions struct {
	visit func(word string)
	// isCode is set for a file that the project loads. There a value that is just a name counts too,
	// since a loop may hand it to the vars lookup.
	isCode bool
	// only, if set, says which texts are worth parsing.
	only func(text string) bool
	seen map[visit]bool
}

// visit is a node that has been walked. Aliases may lead to it very many times.
type visit struct {
	node         *yamlsrc.Node
	isExpression bool
}

func (m *mentions) inCode(file *playbook.File) {
	switch {
	case file.Source == nil:
	case file.Template != nil:
		m.inJinja(file.Template.Root(), file.Source.Text)
	case isYAMLCode(file):
		m.inYAML(file.Source)
	}
}

// isYAMLCode is false for a template without Jinja, and for a variable that stands in an inventory source.
func isYAMLCode(file *playbook.File) bool {
	return len(file.Texts)+len(file.Plays)+len(file.Defines) > 0 || file.Problem != "" || isYAML(file.Path)
}

func (m *mentions) inYAML(file *source.File) {
	if !m.isCode && !mayHoldExpression(file.Text) {
		return
	}
	root, err := yamlsrc.ParseOnce(file)
	if err != nil {
		eachWord(file.Text, m.visit)
		return
	}
	m.inNode(root, root.Get("plugin") != nil) // The options of inventory plugins hold bare expressions.
}

var expressionKeys = []string{"when", "that", "until", "failed_when", "changed_when", "break_when", "var"}

func mayHoldExpression(yaml string) bool {
	has := func(text string) bool { return strings.Contains(yaml, text) }
	return jinja.IsTemplated(yaml) || has("with_") || has("plugin") || slices.ContainsFunc(expressionKeys, has)
}

func (m *mentions) inNode(n *yamlsrc.Node, isExpression bool) {
	if n == nil {
		return
	}
	if n.Kind == yamlsrc.Scalar {
		m.inScalar(n.Text, isExpression)
		return
	}
	if n.FileHasAnchors() {
		if m.seen == nil {
			m.seen = map[visit]bool{}
		}
		if m.seen[visit{n, isExpression}] {
			return
		}
		m.seen[visit{n, isExpression}] = true
	}
	for _, item := range n.Items {
		m.inNode(item, isExpression)
	}
	for _, pair := range n.Pairs {
		key := pair.Key.Text
		m.inTemplate(key)
		isBareLoop := strings.HasPrefix(key, "with_") && pair.Value.IsString() && !jinja.IsTemplated(pair.Value.Text)
		m.inNode(pair.Value, isExpression || isBareLoop || slices.Contains(expressionKeys, key))
	}
}

func (m *mentions) inScalar(text string, isExpression bool) {
	switch {
	case isExpression || strings.Contains(text, "var=") || strings.Contains(text, "that="):
		eachWord(text, m.visit)
	case jinja.IsTemplated(text):
		m.inTemplate(text)
	case m.isCode && !strings.Contains(text, " "):
		m.visit(text)
	}
}

func (m *mentions) inTemplate(text string) {
	if !jinja.IsTemplated(text) || m.only != nil && !m.only(text) {
		return
	}
	if template, err := jinja.ParseTemplate(text); err == nil {
		m.inJinja(template, text)
	} else {
		m.inJinja(nil, text)
	}
}

// inJinja takes every word of a text that does not parse.
func (m *mentions) inJinja(root jinja.Node, text string) {
	if root == nil {
		eachWord(text, m.visit)
	}
	jinja.Walk(root, func(n jinja.Node) bool {
		switch n := n.(type) {
		case *jinja.Name:
			m.visit(n.Name)
		case *jinja.Attr:
			m.visit(n.Name)
		case *jinja.Literal:
			literal, _ := jinja.StringOf(n)
			eachWord(literal, m.visit)
		}
		return true
	})
}

// inProgram takes every word but the name in name=value, with which a script sets a variable.
func (m *mentions) inProgram(text string) {
	for start, end := range words(text) {
		if rest := text[end:]; !strings.HasPrefix(rest, "=") || strings.HasPrefix(rest, "==") {
			m.visit(text[start:end])
		}
	}
}

// inSource searches a source of an inventory.
func (m *mentions) inSource(file *source.File) {
	switch {
	case !jinja.IsTemplated(file.Text) && !strings.Contains(file.Text, "plugin"):
	case convention.HasYAMLExtension(file.Path):
		m.inYAML(file)
	default:
		for line := range strings.Lines(file.Text) {
			if _, template, ok := strings.Cut(line, "{"); ok {
				m.inProgram(template)
			}
		}
	}
}
