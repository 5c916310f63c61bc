package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
)

var undefinedGroupVariable = &Rule{
	Name: "undefined-group-variable",
	Doc: Doc{
		Summary: "A variable that should hold a group's name is defined nowhere in the project.",
		Why: "`groups[db_group]` then fails, and `db_group in group_names` fails or is never true. It is a note if " +
			"some variables cannot be read, if a script or the documentation mentions the variable, or if nothing " +
			"runs the code.",
		Wrong: `-- inventory/hosts.ini --
[db]
db1
-- site.yml --
- hosts: db
  vars: {db_group: db}
  tasks:
    - debug: msg="{{ groups[dbs_group] }}"
`,
		Right: `-- inventory/hosts.ini --
[db]
db1
-- site.yml --
- hosts: db
  vars: {db_group: db}
  tasks:
    - debug: msg="{{ groups[db_group] }}"
`,
		Limits: "A variable that the code tests with `is defined`, `default` or `mandatory` counts as one that you " +
			"pass in, unless it looks like another variable that holds a group name. Pass any others with `-e`, or " +
			"as `extra_vars` of a run in the settings.",
	},
	run: func(p *pass) {
		var byVariable []string
		uses := map[string][]*playbook.Use{}
		for _, file := range p.Files {
			for _, use := range file.Uses {
				name := use.Var
				if name != "" && use.Kind < playbook.Term && !p.Index.Defines(name) && !playbook.IsBuiltIn(name) {
					if uses[name] == nil {
						byVariable = append(byVariable, name)
					}
					uses[name] = append(uses[name], use)
				}
			}
		}
		for _, name := range byVariable {
			if !p.appearsBefore(name, `[:=][^=]`) {
				p.checkUndefinedVariable(name, uses[name])
			}
		}
	},
}

// testForValue matches the tests and filters that show that a variable may be passed in or missing.
const testForValue = `is\s+(not\s+)?(un)?defined|\|\s*(default|d|mandatory)\b`

// appearsBefore reports whether the code, a vars file or an inventory has variable followed by a match of the regular
// expression next.
func (p *pass) appearsBefore(variable, next string) bool {
	written := regexp.MustCompile(`\b` + regexp.QuoteMeta(variable) + `\s*(` + next + `)`)
	holds := func(text string) bool {
		first := strings.Index(text, variable)
		return first >= 0 && written.MatchString(text[max(first-1, 0):])
	}
	var paths []string
	for _, folder := range p.Workspace.AllVarsFolders() {
		paths = append(paths, p.varsFilesIn(folder)...)
	}
	for _, inv := range p.AllInventories() {
		paths = append(paths, inv.Files...)
	}
	for _, path := range paths {
		if file, err := p.Tree().Read(path); err == nil && holds(file.Text) {
			return true
		}
	}
	return slices.ContainsFunc(p.Files, func(file *playbook.File) bool {
		return file.Source != nil && holds(file.Source.Text)
	})
}

func (p *pass) checkUndefinedVariable(name string, uses []*playbook.Use) {
	f := diag.Finding{
		Grounds: aboutCode(diag.Likely), Span: uses[0].Span, Name: name, Related: placesOf(uses),
		Message: fmt.Sprintf("variable %q should hold a group's name, and is defined nowhere", name),
	}
	var known []string
	isHidden := slices.ContainsFunc(p.Scopes, func(s *names.Scope) bool { return s.Open }) || len(p.Scopes) == 0
	for _, file := range p.Files {
		isHidden = isHidden || file.Problem != ""
		for _, use := range file.Uses {
			if use.Var != "" && p.Index.Defines(use.Var) {
				known = append(known, use.Var)
			}
		}
	}
	near, hasNear := nearVariable(name, known)
	// A variable that is derived from this one is not its correct spelling.
	hasNear = hasNear && !p.appearsBefore(near, `[:=].*\b`+regexp.QuoteMeta(name)+`\b`)
	if hasNear {
		f.Suggestion = near
		f.Details = lines("did you mean %s?", near)
	} else if p.appearsBefore(name, testForValue) {
		return
	}
	switch {
	case !slices.ContainsFunc(uses, func(use *playbook.Use) bool { return p.IsInUse(use.Span.Path()) }):
		f.Doubt = diag.NotInUse.Because("no playbook that is in use loads this file")
	case isHidden && !hasNear:
		f.Doubt = diag.UnreadSource.Because("some of the project's variables cannot be read")
	default:
		f.Doubt = p.MentionDoubt(name, !hasNear)
	}
	p.report(f)
}

// nearVariable returns the known variable that name may be a typo for: a look-alike, or one with an extra inner word.
func nearVariable(name string, known []string) (string, bool) {
	if matches := similar.NewIndex(known, nil).Find(name); len(matches) > 0 {
		return matches[0].Name, true
	}
	for _, other := range known {
		for parts, i := similar.Words(other), 1; i < len(parts)-1; i++ {
			if slices.Equal(slices.Concat(parts[:i], parts[i+1:]), similar.Words(name)) {
				return other, true
			}
		}
	}
	return "", false
}
