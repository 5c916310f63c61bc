package rules

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

var missingVarsFile = &Rule{
	Name: "missing-vars-file",
	Doc: Doc{
		Summary: "`vars_files` names a file that does not exist.",
		Why:     "The play runs without those variables, or stops, depending on the release of Ansible.",
		Wrong: `-- inventory/hosts.ini --
web1
-- vars/app.yml --
port: 80
-- site.yml --
- hosts: all
  vars_files: [vars/gone.yml]
`,
		Right: `-- inventory/hosts.ini --
web1
-- vars/app.yml --
port: 80
-- site.yml --
- hosts: all
  vars_files: [vars/app.yml]
`,
		Limits: "A path is not checked if it is templated, ignored by git, or in a submodule that is not checked " +
			"out. It is a note if the file has a sample, or if a script or the documentation mentions it.",
	},
	run: func(p *pass) {
		for program, missing := range p.missingFiles {
			if missing.Step != nil {
				continue
			}
			f := diag.Finding{
				Grounds: diag.Grounds{
					Certainty: diag.Likely, Evidence: p.EvidenceOf(program), Doubt: p.varsFileDoubt(missing.Path),
				},
				Span: missing.Target.Span(), Name: missing.Target.Source,
				Message: fmt.Sprintf("the variables file %q does not exist", missing.Target.Source),
				Details: lines("the play does not get these variables"),
			}
			if !f.Doubt.Exists() {
				p.suggestPath(&f, missing.Path)
			}
			p.reportName(f)
		}
	},
}

// varsFileDoubt returns a doubt if users or a script may create the file before a run.
func (p *pass) varsFileDoubt(path string) diag.Doubt {
	name := filepath.Base(path)
	entries, _ := p.Tree().List(filepath.Dir(path))
	for _, entry := range entries {
		if convention.IsSampleOf(entry.Name, name) {
			sample := filepath.Join(filepath.Dir(path), entry.Name)
			return diag.Optional.Because("%s is a sample of it", p.rel(sample))
		}
	}
	writes := regexp.MustCompile(`\b(dest|path|creates)[:=].*` + regexp.QuoteMeta(name))
	for _, file := range p.Files {
		if file.Source != nil && strings.Contains(file.Source.Text, name) && writes.MatchString(file.Source.Text) {
			return diag.UnreadSource.Because("a task of %s may write it", p.rel(file.Path))
		}
	}
	m := p.Workspace.Mentions(name)
	if at := cmp.Or(m.Word, m.InPath, m.InManual); at.File != nil {
		return diag.Mentioned.Because("%s mentions the file, so it may be created before a run", p.rel(at.Path()))
	}
	return p.folderDoubt(path)
}
