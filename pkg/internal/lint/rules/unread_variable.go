package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/reads"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

var unreadVariable = &Rule{
	Name: "unread-variable",
	Doc: Doc{
		Summary: "An inventory sets a variable that nothing reads.",
		Why: "Ansible accepts any name, so a misspelt variable, or one that an upgrade has dropped, does nothing " +
			"and the default applies. It is a warning if the code reads a look-alike, or if the value overrides a " +
			"role's default that nothing reads any more. Otherwise it is a note.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1 max_clinets=200
-- site.yml --
- hosts: web
  tasks:
    - debug: {msg: "{{ max_clients | default(5) }}"}
`,
		Right: `-- inventory/hosts.ini --
[web]
web1 max_clients=200
-- site.yml --
- hosts: web
  tasks:
    - debug: {msg: "{{ max_clients | default(5) }}"}
`,
		Limits: "Nothing is reported while a role or a playbook is missing, if most of an inventory's variables are " +
			"unread, or for a name that a computed name such as `lookup('vars', x ~ '_port')` could match. A mention " +
			"in any nearby template, plugin or script counts as a read. A value that is the same in the project's " +
			"sample is a note. An encrypted file is listed as not checked, and does not count as a reader.",
	},
	run: func(p *pass) {
		for _, inv := range p.Inventories {
			p.checkUnread(inv)
		}
	},
}

func (p *pass) checkUnread(inv *project.Inventory) {
	index := p.reads()
	unread := lists.Keep(index.Unread(inv), func(s reads.Setting) bool {
		return convention.MeantConnectionVar(s.Name) == ""
	})
	if len(unread) == 0 || p.otherPlaybookLacksCode() {
		return
	}
	for _, s := range unread {
		f := diag.Finding{
			Grounds: diag.Grounds{Certainty: diag.Possible, Evidence: inv.Evidence},
			Span:    s.Key, Name: s.Name, Inventories: inventoryNames(inv),
			Message: fmt.Sprintf("nothing reads the variable %q", s.Name),
		}
		switch {
		case !index.IsFromSample(s):
			p.explainUnread(&f, inv, s)
		case index.IsSample(s.Key.Path()): // The user has filled in the sample itself, so the original is gone.
			p.suggestVariable(&f, inv, s)
		default:
			f.Details = lines("the project's sample has the same value")
		}
		f.Cause = fmt.Sprint(p.rule.Name, " ", p.Tree().Real(s.Key.Path()), " ", s.Name)
		if strings.Contains(s.Key.Path(), inventory.HostVarsDir) { // Many hosts may have a copy of one line.
			f.Cause = fmt.Sprint(p.rule.Name, " ", inv.Name, " ", s.Name)
		}
		p.report(f)
	}
}

// explainUnread makes a finding a warning if the files show that the value was meant to have an effect.
func (p *pass) explainUnread(f *diag.Finding, inv *project.Inventory, s reads.Setting) {
	p.suggestVariable(f, inv, s)
	defaults := p.reads().Defaults(s.Name)
	isSame := func(v *playbook.Var) bool { return !loses(inv, s.Value(), v.Data.Written()) }
	if len(defaults) > 0 && !slices.ContainsFunc(defaults, isSame) {
		f.Certainty = diag.Likely
		f.Details = append(f.Details, "a role still has a default for it, but no task or template uses the value")
		f.Related = append(f.Related, diag.Related{Span: defaults[0].Span(), Message: "the default"})
	}
}

// suggestVariable makes a finding a warning if the code reads a look-alike. The name is not a typo if a role's defaults
// have it, or if the file sets the look-alike too.
func (p *pass) suggestVariable(f *diag.Finding, inv *project.Inventory, s reads.Setting) {
	index := p.reads()
	if len(index.Defaults(s.Name)) > 0 {
		return
	}
	for _, name := range index.LookAlikes(s.Name) {
		if read, ok := index.FirstPlace(name); ok && !index.SetsBeside(inv, s, name) {
			f.Certainty = diag.Likely
			f.Suggestion = name
			f.Details = lines("did you mean %s?", name)
			f.Related = []diag.Related{{Span: read.Span, Message: name + " is read here"}}
			return
		}
	}
}

// otherPlaybookLacksCode reports whether a playbook beside the checked ones, which may be run on the same inventories,
// uses a role that is missing.
func (p *pass) otherPlaybookLacksCode() bool {
	return p.shared.othersLackCode.Get(struct{}{}, func() bool {
		checked, dirs := map[string]bool{}, map[string]bool{}
		for _, program := range p.Programs {
			dirs[source.Dir(program.Path)] = true
			for _, file := range program.Playbooks {
				checked[file.Path] = true
			}
		}
		w := p.Workspace
		for dir := range dirs {
			entries, _ := w.Tree.List(dir) // A folder that cannot be listed has nothing to run.
			for _, entry := range entries {
				path := source.Join(dir, entry.Name)
				if !checked[path] && convention.HasYAMLExtension(path) && w.Library.IsPlaybook(path) &&
					reads.LacksCode(w.Program(path)) {
					return true
				}
			}
		}
		return false
	})
}
