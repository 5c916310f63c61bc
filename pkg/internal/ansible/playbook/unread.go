package playbook

import (
	"path/filepath"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// UnreadKind distinguishes the parts of a run that cannot be read.
type UnreadKind uint8

const (
	// UnreadRole is a role that is not installed, or whose name is known only at run time.
	UnreadRole UnreadKind = iota
	// UnreadTasks is an included file that is missing or encrypted, or whose name is known only at run time.
	UnreadTasks
	// UnreadPlaybook is an imported playbook that is not available.
	UnreadPlaybook
	// ActionPlugin is an action plugin of the project that may add hosts or groups.
	ActionPlugin
	// Refresh is meta: refresh_inventory, which reads the sources as the run has left them.
	Refresh
)

// Unread is a part of a run that cannot be read, and so may add any group or host.
type Unread struct {
	Kind UnreadKind
	// Name is the role or the file, and "" if it is known only at run time.
	Name string
	Span source.Span
}

func unread(kind UnreadKind, task *Task, name *Data) *Unread {
	if literal, ok := name.Literal(); ok {
		return &Unread{Kind: kind, Name: literal.Source, Span: literal.Span()}
	}
	return &Unread{Kind: kind, Span: task.Span}
}

// String names the part for a message, as in `the role "x"`.
func (u *Unread) String() string {
	if u.Kind == Refresh {
		return "meta: refresh_inventory"
	}
	noun := [...]string{
		UnreadRole: "role", UnreadTasks: "task file", UnreadPlaybook: "playbook", ActionPlugin: "action plugin",
	}[u.Kind]
	if u.Name == "" {
		return "a " + noun + " whose name is not known until the run"
	}
	return "the " + noun + ` "` + u.Name + `"`
}

// BrokenRole is a role that is given by a path that does not exist.
type BrokenRole struct {
	// Target is the path as it is written.
	Target Snippet
	// Path is where the role was looked for.
	Path string
	// Beside are the roles in the folder of Path, written in the same form as Target.
	Beside []string
	// Dynamic is set under an include, where Ansible fails only when a host reaches it.
	// Otherwise it refuses the playbook.
	Dynamic bool
}

// noteBrokenRole records a role that was not found, if a path names it.
func (b *bodyLinker) noteBrokenRole(step *Step, name *Data) {
	target, isLiteral := name.Literal()
	if !isLiteral || !strings.Contains(target.Source, "/") || strings.ContainsAny(target.Source, "~$:") {
		return
	}
	broken := BrokenRole{Target: target, Path: source.Abs(b.body.Dir, target.Source)}
	broken.Dynamic = step.IsUnderInclude()
	written := target.Source[:strings.LastIndexByte(strings.TrimRight(target.Source, "/"), '/')+1]
	for _, dir := range b.roleDirs(b.body.Dir, step.Role) {
		path := source.Abs(dir, target.Source)
		if b.lib.tree.IsDir(path) { // It may be a submodule that is not checked out.
			return
		}
		if broken.Beside != nil {
			continue
		}
		for _, other := range b.lib.expand(filepath.Dir(path), "*", source.Folder) {
			if b.isRole(other) {
				broken.Path = path
				broken.Beside = append(broken.Beside, written+filepath.Base(other))
			}
		}
	}
	b.body.BrokenRoles = append(b.body.BrokenRoles, broken)
}
