package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

var indentedMarker = &Rule{
	Name: "indented-marker",
	Doc: Doc{
		Summary: "In a YAML template, an indented `{% ... %}` line is directly above `---`.",
		Why: "Ansible drops the line break after a tag and keeps the spaces before it. The spaces end up before " +
			"`---`, which is then no longer a document marker. This often shows only when an inventory enables the " +
			"branch.",
		Wrong: `-- site.yml --
- hosts: localhost
  tasks:
    - template: src=app.yml.j2 dest=/tmp/app.yml
-- templates/app.yml.j2 --
kind: Service
  {% if with_gateway %}
---
kind: Gateway
{% endif %}
`,
		Right: `-- site.yml --
- hosts: localhost
  tasks:
    - template: src=app.yml.j2 dest=/tmp/app.yml
-- templates/app.yml.j2 --
kind: Service
{% if with_gateway %}
---
kind: Gateway
{% endif %}
`,
		Limits: "Only templates with `.yml` or `.yaml` in their name are read. The rule is silent if the template, " +
			"or a task file that names it, sets `lstrip_blocks` or `trim_blocks`.",
		Fix: "With `--unsafe-fixes`, removes the indentation.",
	},
	run: func(p *pass) {
		for _, file := range p.Files {
			name := filepath.Base(file.Path)
			if file.Template != nil && (strings.Contains(name, ".yml") || strings.Contains(name, ".yaml")) {
				p.checkMarkers(file)
			}
		}
	},
}

// indentedTag is a line with one tag that keeps the spaces before it and drops the line break after it.
var indentedTag = memo.Regexp(`^([ \t]+)(\{%[^-].*[^+]%\})$`)

func (p *pass) checkMarkers(file *playbook.File) {
	text := file.Source.Text
	for end := 0; strings.Contains(text[end:], "%}"); {
		end += strings.Index(text[end:], "%}") + len("%}")
		if !strings.HasPrefix(strings.TrimPrefix(text[end:], "\r"), "\n---") {
			continue
		}
		start := strings.LastIndexByte(text[:end], '\n') + 1
		at := indentedTag().FindStringSubmatchIndex(text[start:end])
		if at == nil || p.setsTrimming(file) {
			continue
		}
		p.report(diag.Finding{
			Grounds: aboutCode(diag.Likely), Span: file.Source.Span(start+at[4], start+at[5]), Name: "---",
			Message: "the spaces before this tag end up before the --- below it",
			Details: lines("an indented --- does not start a document, so the rendered YAML is broken; " +
				"start the tag in column 1"),
			Fix: &diag.Fix{Edits: []diag.Edit{{Span: file.Source.Span(start+at[2], start+at[3])}}},
		})
	}
}

func (p *pass) setsTrimming(template *playbook.File) bool {
	return slices.ContainsFunc(p.Files, func(file *playbook.File) bool {
		if file.Source == nil {
			return false
		}
		if file != template && !strings.Contains(file.Source.Text, filepath.Base(template.Path)) {
			return false
		}
		return strings.Contains(file.Source.Text, "lstrip_blocks") || strings.Contains(file.Source.Text, "trim_blocks")
	})
}
