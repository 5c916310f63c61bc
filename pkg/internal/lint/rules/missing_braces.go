package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

var missingBraces = &Rule{
	Name: "missing-braces",
	Doc: Doc{
		Summary: "An expression in `hosts`, `delegate_to` or a loop lacks `{{ }}`.",
		Why: "Only conditions are evaluated without braces. `hosts: db | first` is three terms, so the play runs on " +
			"all of db. `delegate_to: groups['db'][0]` connects to a host with that literal name. These are errors. " +
			"`with_items: groups['db']` loops once, over that text; it worked in old releases and is a warning. So " +
			"is `delegate_to` on a module that makes no connection.",
		Wrong: `-- inventory/hosts.ini --
[db]
db[1:2]
-- site.yml --
- hosts: db | first
`,
		Right: `-- inventory/hosts.ini --
[db]
db[1:2]
-- site.yml --
- hosts: db[0]
`,
		Limits: "The bare name of one of your own variables looks the same as a host name, so this rule does not " +
			"report it.",
		Fix: "Writes `db[0]`, or adds the braces. This changes the hosts, so it needs `--unsafe-fixes`.",
	},
	run: func(p *pass) {
		for _, file := range p.Files {
			for _, play := range file.Plays {
				for _, item := range play.Hosts.Items() {
					if text, ok := item.Literal(); ok && names.IsExpression(text.Source) {
						p.report(bracelessPattern(text))
					}
				}
			}
			for _, task := range file.Routed {
				p.checkBraces(task)
			}
		}
	},
}

var hostOfGroup = memo.Regexp(`^(?:groups\[['"]([\w.-]+)['"]\]|groups\.(\w+)|([\w.-]+))` +
	`\s*(?:\|\s*(first|last)|(\[-?\d+\]))?$`)

// connectionless are the modules that run on the controller, whichever host they are delegated to.
var connectionless = strings.Fields("add_host assert debug fail group_by include_vars meta pause set_fact set_stats")

// listLoops are the with_ loops that take a list. Others take a path or a pattern.
var listLoops = strings.Fields("list items flattened indexed_items random_choice")

func bracelessPattern(text playbook.Snippet) diag.Finding {
	f := braceless(text, "hosts", "Ansible splits it into terms, so the play gets no host, or too many")
	match := hostOfGroup().FindStringSubmatch(text.Source)
	if match == nil {
		return f
	}
	subscript := map[string]string{"first": "[0]", "last": "[-1]"}[match[4]] + match[5]
	f.Suggestion = match[1] + match[2] + match[3] + subscript
	if match[3] != "" {
		f.Details = lines("Ansible reads three terms, so the play runs on all of %s", match[3])
	}
	f.Details = append(f.Details, "write "+f.Suggestion)
	f.Fix = &diag.Fix{Edits: []diag.Edit{{Span: f.Span, Text: f.Suggestion}}}
	return f
}

func (p *pass) checkBraces(task *playbook.Task) {
	text, isLiteral := task.DelegateTo.Literal()
	if isLiteral && (names.IsExpression(text.Source) || isBuiltInVariable(task, text.Source)) {
		f := braceless(text, "delegate_to", "Ansible tries to connect to a host with that literal name")
		if slices.Contains(connectionless, task.Module) {
			f.Certainty = diag.Likely
			f.Details = lines("%s makes no connection, so the task works, but not for the intended host", task.Module)
		}
		p.report(f)
	}
	if task.Loop != nil && slices.Contains(listLoops, task.Loop.Plugin) {
		for _, item := range task.Loop.Items.Items() {
			if text, ok := item.Literal(); ok && names.IsLookupText(text.Source) && len(task.Loop.Items.Items()) == 1 {
				f := braceless(text, "the loop", "since Ansible 2.2 the loop gets this text, and not the hosts")
				f.Certainty = diag.Likely
				p.reportName(f)
			}
		}
	}
}

// isBuiltInVariable reports whether Ansible itself defines name for a task.
func isBuiltInVariable(task *playbook.Task, name string) bool {
	return name == "inventory_hostname" || name == "ansible_host" || task.Loop != nil && name == "item" ||
		strings.HasPrefix(name, "ansible_play_hosts") || strings.HasPrefix(name, "play_hosts[")
}

func braceless(text playbook.Snippet, key, effect string) diag.Finding {
	f := diag.Finding{
		Grounds:    aboutCode(diag.Certain),
		Span:       text.Span(),
		Name:       text.Source,
		Suggestion: "{{ " + text.Source + " }}",
		Message:    fmt.Sprintf("%q in %s is not evaluated, because it lacks {{ }}", text.Source, key),
		Details:    []string{effect},
	}
	switch written := f.Span.Text(); {
	case text.Style() != yamlsrc.Plain:
		f.Fix = &diag.Fix{Edits: []diag.Edit{{Span: f.Span, Text: "{{ " + written + " }}"}}}
	case !strings.ContainsAny(written, "\"\\\n"):
		f.Fix = &diag.Fix{Edits: []diag.Edit{{Span: f.Span, Text: `"` + f.Suggestion + `"`}}}
	case !strings.ContainsAny(written, "'\n"):
		f.Fix = &diag.Fix{Edits: []diag.Edit{{Span: f.Span, Text: `'` + f.Suggestion + `'`}}}
	}
	return f
}
