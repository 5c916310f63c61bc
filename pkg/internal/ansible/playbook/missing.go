package playbook

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// MissingFile is a file that is named by a literal path, does not exist, and cannot appear at run time.
type MissingFile struct {
	Target Snippet
	// Path is where it was looked for first.
	Path string
	// Step is the import_tasks or import_role, or nil for an entry of vars_files.
	Step *Step
}

// IsUnderInclude reports whether Ansible reads the step only when a host reaches it.
func (s *Step) IsUnderInclude() bool {
	return s != nil && (s.Task.IsDynamic() || s.Parent.IsUnderInclude())
}

// noteMissing records that none of names was found in dirs, and reports whether that is proved.
func (b *bodyLinker) noteMissing(step *Step, names []*Data, dirs []string) bool {
	var first MissingFile
	for _, name := range slices.Backward(names) {
		target, isLiteral := name.Literal()
		if !isLiteral || strings.ContainsAny(target.Source, "~$") {
			return false
		}
		if slices.ContainsFunc(dirs, func(dir string) bool {
			return b.lib.tree.IsDir(dir) && b.lib.MayAppear(source.Abs(dir, target.Source))
		}) {
			return false
		}
		path := source.Abs(source.Dir(target.Span().Path()), target.Source)
		first = MissingFile{Target: target, Path: path, Step: step}
	}
	if first.Path != "" {
		b.body.Missing = append(b.body.Missing, first)
	}
	return first.Path != ""
}

// HoldsTasks reports whether the file is a list of tasks.
func (f *File) HoldsTasks() bool { return len(f.taskList) > 0 }
