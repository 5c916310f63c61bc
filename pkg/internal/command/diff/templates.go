package diff

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// This file finds the templates that a play may render although none of its tasks names them.

// byComputedName takes the place of a variable's name for the templates that a computed name may lead to.
const byComputedName = "\x00template"

var (
	looksUpTemplate = memo.Regexp(`\(\s*['"](?:ansible\.\w+\.)?template['"]`)
	// computesTemplate matches a template lookup or an include whose name is more than one string.
	computesTemplate = memo.Regexp(
		`(?:\(\s*['"](?:ansible\.\w+\.)?template['"]\s*,|\{%[-+]?\s*(?:include|import|extends|from)\s)` +
			`\s*(?:[^'"\s]|['"][^'"]*(?:\{\{|['"]\s*(?:[~+|.]|%[^}]|if\b)))`,
	)
)

// unlinkedTemplates returns the text of the templates that each variable renders with a lookup, and under
// byComputedName that of all templates beside the playbooks and the inventory.
func (v *version) unlinkedTemplates() map[string][]string {
	dirs := slices.Clone(v.VarsDirs)
	for _, run := range v.runs {
		for _, file := range run.Program.Playbooks {
			dirs = append(dirs, source.Dir(file.Path))
		}
	}
	var nearby []string
	for _, dir := range lists.Unique(dirs) {
		nearby = append(nearby, filesUnder(v.project.Tree(), source.Join(dir, "templates"))...)
	}
	templates := map[string][]string{}
	if len(nearby) > 0 {
		templates[byComputedName] = lists.Map(nearby, v.text)
	}
	all := slices.Clone(nearby)
	for _, file := range v.project.Files {
		if file.Template != nil {
			all = append(all, file.Path)
		}
	}
	for _, file := range v.project.Files {
		for _, variable := range file.Defines {
			if variable.Data == nil {
				continue
			}
			for _, text := range variable.Data.Texts {
				if !strings.Contains(text.Source, "template") || !looksUpTemplate().MatchString(text.Source) {
					continue
				}
				isNamed := func(path string) bool { return strings.Contains(text.Source, filepath.Base(path)) }
				paths := lists.Keep(all, isNamed)
				if len(paths) == 0 {
					paths = nearby
				}
				templates[variable.Name] = append(templates[variable.Name], lists.Map(paths, v.text)...)
			}
		}
	}
	return templates
}

func filesUnder(tree *source.Tree, dir string) (paths []string) {
	if !tree.IsDir(dir) {
		return nil
	}
	entries, _ := tree.List(dir) // Ansible cannot read a folder that cannot be listed either.
	for _, entry := range entries {
		if path := source.Join(dir, entry.Name); entry.Kind == source.Regular {
			paths = append(paths, path)
		} else if !entry.Link {
			paths = append(paths, filesUnder(tree, path)...)
		}
	}
	return paths
}

type computesTemplateKey struct{}

// computesTemplateName reports whether a play renders a template whose name it works out in the run.
func computesTemplateName(body *playbook.Body) bool {
	return slices.ContainsFunc(body.Steps, func(step *playbook.Step) bool {
		return step.Task.Kind == playbook.Template && step.Arg("src").Text() != nil
	}) || computesTemplate().MatchString(textAround(body.Play)) ||
		slices.ContainsFunc(codeOf(body), func(file *playbook.File) bool {
			return source.Parsed(file.Source, computesTemplateKey{}, func(f *source.File) bool {
				return slices.ContainsFunc(file.Texts, func(text *playbook.Text) bool {
					// The words save running the regular expression on most texts.
					return containsAny(text.Source, "template", "include", "import", "extends") &&
						computesTemplate().MatchString(text.Source)
				})
			})
		})
}

// readsFleet reports whether a template that was not parsed may read something about the inventory.
func readsFleet(text string) bool {
	return containsAny(text, "groups", "group_names", "hostvars") || containsAny(text, playbook.PlayHostsVariables...)
}
