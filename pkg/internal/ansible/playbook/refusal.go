package playbook

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// Refusal is a part of a playbook, or a role or a file that it needs, that Ansible cannot load.
type Refusal struct {
	// Step is the one that loads it. It is nil for what is loaded with the play.
	Step    *Step
	Span    source.Span
	Message string
	// IsEncrypted is set, and Message is not, for a file that Ansible loads once it is decrypted.
	IsEncrypted bool
}

// Refusals returns the roles of a play that are not installed, and its files that are missing, encrypted or not valid
// YAML. Names that are templates are skipped, and so are roles that may be in a collection.
func (b *Body) Refusals() []Refusal {
	var found []Refusal
	add := func(step *Step, at source.Span, message string) {
		found = append(found, Refusal{Step: step, Span: at, Message: message})
	}
	addUnreadable := func(step *Step, file *File) {
		if file.Source != nil && (yamlsrc.IsVault(file.Source) || yamlsrc.IsGitCrypt(file.Source)) {
			found = append(found, Refusal{Step: step, Span: source.NameOf(file.Path), IsEncrypted: true})
		} else if file.Syntax != nil && file.Syntax.IsCertain() {
			add(step, file.Syntax.Span, "the file does not parse: "+file.Syntax.Message)
		}
	}
	for _, choice := range b.VarsFiles {
		for _, file := range choice.Files {
			if choice.Certain {
				addUnreadable(nil, file)
			}
		}
	}
	for _, step := range b.Steps {
		if fault := step.Task.actionFault(); fault != "" {
			add(step.Parent, step.Task.Span, fault)
		}
		if step.Loads != nil && step.Loads.Certain && step.mustSucceed() {
			for _, file := range step.Loads.Files {
				addUnreadable(step, file)
			}
		}
		switch part := step.Unread; {
		case part != nil && part.Kind == UnreadTasks && step.Task.IsDynamic() && b.isMissingInclude(step):
			add(step, part.Span, fmt.Sprintf("the included file %q does not exist", part.Name))
		case part != nil && part.Kind == UnreadRole && part.Name != "" && !b.mayBeInCollection(step):
			add(step, part.Span, fmt.Sprintf("the role %q is not installed", part.Name))
		case step.Task.Kind == ImportRole || step.Task.Kind == IncludeRole:
			for _, file := range b.mainFiles(step) {
				addUnreadable(step, file)
			}
		case step.Task.Kind == IncludeTasks && step.End == step.Index+1:
			if file := b.includedFile(step); file != nil {
				addUnreadable(step, file)
			}
		}
	}
	return found
}

// mustSucceed reports whether a step runs for every host that gets to it, and its failure is not ignored.
func (s *Step) mustSucceed() bool {
	return s == nil || len(s.Task.When) == 0 && !s.Looped && !s.OnDemand && !s.IgnoresErrors && !s.Keywords.Never &&
		s.Parent.mustSucceed()
}

// isMissingInclude reports whether the file of an include_tasks does not exist, and no other task names it and so may
// write it first.
func (b *Body) isMissingInclude(step *Step) bool {
	name := step.Unread.Name
	if name == "" || filepath.IsAbs(name) || strings.ContainsAny(name, "~$") {
		return false
	}
	isNotThere := func(u diag.Unchecked) bool { return u.Kind == diag.NotFound && u.Path == step.Task.Span.Path() }
	return slices.ContainsFunc(b.Unchecked, isNotThere) &&
		strings.Count(step.Task.Span.File.Text, filepath.Base(name)) == 1
}

// mayBeInCollection reports whether a missing role may come from a collection, which may also be on Python's path.
func (b *Body) mayBeInCollection(step *Step) bool {
	return IsQualified(step.Unread.Name) || len(step.Keywords.collections) > 0 ||
		step.Role != nil && len(step.Role.meta.collections) > 0 ||
		strings.Contains(step.Task.Span.Path(), "ansible_collections")
}

// mainFiles returns the files that Ansible reads for the role of a step.
func (b *Body) mainFiles(step *Step) []*File {
	if len(step.Opens) == 0 {
		return nil
	}
	files := []*File{step.Role.meta}
	isTemplated := func(arg string) bool { return step.Task.Args.Get(arg).Text() != nil }
	if role := step.Opens[len(step.Opens)-1]; !isTemplated("defaults_from") && !isTemplated("vars_from") {
		files = slices.Concat(files, role.DefaultsFiles(), role.VarsFiles())
	}
	for _, folder := range []string{"tasks", "handlers"} {
		path := b.lib.roleFile(step.Role.Dir, folder, "main")
		if path != "" && step.Task.Args.Get(folder+"_from") == nil {
			files = append(files, b.lib.TasksFile(path))
		}
	}
	return files
}

// includedFile returns the file of tasks that a step names without a template, or nil.
func (b *Body) includedFile(step *Step) *File {
	name := step.Task.Args.literal(freeForm, "file")
	files := b.Files
	if step.Role != nil {
		files = slices.Concat(step.Role.Files(), files)
	}
	path := source.Abs(filepath.Dir(step.Task.Span.Path()), name)
	if i := slices.IndexFunc(files, func(file *File) bool { return file.Path == path }); i >= 0 && name != "" {
		return files[i]
	}
	return nil
}

// FileArg returns the name of the file that an include takes, or nil.
func (t *Task) FileArg() *Data { return t.Args.Get(freeForm, "file") }
