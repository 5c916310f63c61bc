package playbook

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

func (b *bodyLinker) includeRole(step *Step) {
	name := step.Task.Args.Get("name", "role")
	collections := b.body.Play.collections
	if step.Role != nil {
		collections = slices.Concat(step.Role.meta.collections, collections)
	}
	globs := b.globs(step, name)
	var dirs []string
	for _, glob := range globs {
		if strings.Trim(glob, "*/") != "" {
			dirs = append(dirs, b.findRoles(glob, b.body.Dir, step.Role, collections)...)
		}
	}
	certain := len(globs) == 1 && !strings.Contains(globs[0], "*")
	switch {
	case len(dirs) == 0 && certain:
		step.Unread = unread(UnreadRole, step.Task, name)
		b.noteBrokenRole(step, name)
		reason := fmt.Sprintf("uses the role %q, which is not installed", globs[0])
		b.omit(diag.Unchecked{Path: step.Task.Span.Path(), Reason: reason, Kind: diag.NotInstalled}, true)
	case len(dirs) == 0:
		step.Unread = unread(UnreadRole, step.Task, name)
		b.skip(step.Task, diag.NamedAtRunTime, "uses a role whose name is not known until the run")
	case certain:
		b.role(b.lib.Role(dirs[0]), step.Task, step)
	default:
		for _, dir := range dirs {
			b.step(section, step, func(option *Step) {
				option.Choice = &Choice{Name: name, Path: dir}
				b.role(b.lib.Role(dir), step.Task, option)
			})
		}
	}
}

// role links a role that entry calls for under step.
func (b *bodyLinker) role(role *Role, entry *Task, step *Step) {
	step.Role, step.Opens = role, []*Role{b.withVarsFrom(role, entry.Args)}
	if !slices.Contains(b.body.Roles, role) {
		b.body.Roles = append(b.body.Roles, role)
		b.handlers = append(b.handlers, func() { b.roleHandlers(role) })
	}
	b.entries[role] = append(b.entries[role], step)
	main := entry.Args.Get("tasks_from")
	if !b.isRepeat(role, entry, step) {
		b.within(role.Dir+"\x00"+fold(piecesOf(main)), func() {
			b.tasks(role.meta.taskList, step)
			for _, inner := range b.body.Steps[step.Index+1:] {
				if inner.Parent == step {
					step.Opens = slices.Concat(inner.Opens, step.Opens)
				}
			}
			b.roleTasks(role, main, step)
		})
	}
	if public, ok := publicAt(step); ok { // Each entry applies the role's variables again, so its last place counts.
		b.body.Public = append(slices.DeleteFunc(b.body.Public, func(other PublicRole) bool { return other == public }), public)
	}
}

// withVarsFrom returns the role with the variables that defaults_from and vars_from choose.
func (b *bodyLinker) withVarsFrom(role *Role, args Args) *Role {
	defaults, vars := args.literal("defaults_from"), args.literal("vars_from")
	if defaults == "" && vars == "" {
		return role
	}
	return &Role{
		Dir:      role.Dir,
		Defaults: b.lib.roleVars(role.Dir, "defaults", cmp.Or(defaults, "main")),
		Vars:     b.lib.roleVars(role.Dir, "vars", cmp.Or(vars, "main")),
	}
}

// roleRun is a role with the parameters of one entry.
type roleRun struct {
	role       *Role
	parameters string
}

// isRepeat tells whether Ansible skips a role entry because the role has run wherever this one would.
func (b *bodyLinker) isRepeat(role *Role, entry *Task, step *Step) bool {
	if entry.Module != "" || role.meta.repeats {
		return false
	}
	run := roleRun{role: role}
	for _, name := range slices.Sorted(maps.Keys(entry.Vars)) {
		text, ok := entry.Vars[name].Data.scalar()
		if !ok {
			return false
		}
		run.parameters += name + "\x00" + text + "\x00"
	}
	if around, ran := b.done[run]; ran && (around == nil || around.End == 0) {
		return true
	}
	for step != nil && len(step.Task.When) == 0 && step.Choice == nil && !step.OnDemand {
		step = step.Parent
	}
	b.done[run] = step
	return false
}

// publicAt tells whether the play sees the variables of a step's role outside the role, and from which step on.
func publicAt(step *Step) (PublicRole, bool) {
	public := PublicRole{Role: step.Opens[len(step.Opens)-1]}
	for ; step != nil; step = step.Parent {
		kind := step.Task.Kind
		if kind != IncludeRole && kind != ImportRole {
			continue
		}
		asked, isGiven := step.Task.Args.Get("public").scalar()
		if !isTrue(asked) && (isGiven || kind == IncludeRole) {
			return PublicRole{}, false
		}
		if public.Asked = public.Asked || isGiven; kind == IncludeRole {
			public.From = max(public.From, step.Index+1)
		}
	}
	return public, true
}

func (b *bodyLinker) roleTasks(role *Role, from *Data, step *Step) {
	dir := filepath.Join(role.Dir, "tasks")
	name, isLiteral := from.Literal()
	if from == nil || isLiteral {
		if path := b.lib.withExtension(filepath.Join(dir, cmp.Or(name.Source, "main"))); path != "" {
			b.taskFile(path, step)
		}
		return
	}
	var paths []string
	for _, glob := range b.globs(step, from) {
		for _, extension := range yamlExtensions {
			paths = append(paths, b.lib.expand(dir, glob+extension, source.Regular)...)
		}
	}
	slices.Sort(paths)
	if !isAmong(step, paths) {
		b.choices(step, from, slices.Compact(paths))
	}
}

func (b *bodyLinker) roleHandlers(role *Role) {
	if path := b.lib.withExtension(filepath.Join(role.Dir, "handlers", "main")); path != "" {
		b.step(section, nil, func(step *Step) {
			step.Role, step.Opens, step.OnDemand = role, []*Role{role}, true
			step.Notified = b.entries[role]
			b.taskFile(path, step)
		})
	}
}
