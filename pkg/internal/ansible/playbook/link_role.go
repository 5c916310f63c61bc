package playbook

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

func (b *bodyLinker) includeRole(step *Step) {
	name := step.Task.Args.Get("name", "role")
	collections := step.Keywords.collections
	if step.Role != nil { // A role's collections come before the play's, and after those of its tasks.
		beforePlay := len(collections) - len(b.body.Play.Keywords.collections)
		collections = slices.Insert(slices.Clone(collections), beforePlay, step.Role.meta.collections...)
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
		b.omit(diag.Unchecked{Path: step.Task.Span.Path(), Reason: reason, Kind: diag.NotInstalled, Name: globs[0]})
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

// role links a role that entry uses under step.
func (b *bodyLinker) role(role *Role, entry *Task, step *Step) {
	step.Role = role
	step.roles = b.rolePath(role.Dir, step.roles)
	step.Opens = []*Role{b.withVarsFrom(role, entry.Args)}
	if !slices.Contains(b.body.Roles, role) {
		b.body.Roles = append(b.body.Roles, role)
		b.handlers = append(b.handlers, func() { b.roleHandlers(role) })
	}
	b.entries[role] = append(b.entries[role], step)
	main := entry.Args.Get("tasks_from")
	if !b.isRepeat(role, entry, step) {
		b.within(role.Dir+"\x00"+fold(piecesOf(main)), step, func() {
			b.tasks(role.meta.taskList, step)
			for _, inner := range b.body.Steps[step.Index+1:] {
				if inner.Parent == step {
					step.Opens = slices.Concat(inner.Opens, step.Opens)
				}
			}
			b.validateArguments(role, entry, step)
			b.roleTasks(role, main, step)
		})
	}
	// Each entry applies the role's variables again, so its last position counts.
	if public, ok := publicAt(step); ok {
		others := slices.DeleteFunc(b.body.Public, func(other PublicRole) bool { return other == public })
		b.body.Public = append(others, public)
	}
}

// withVarsFrom returns the role with the variables that defaults_from and vars_from choose.
func (b *bodyLinker) withVarsFrom(role *Role, args Args) *Role {
	defaults, vars := args.literal("defaults_from"), args.literal("vars_from")
	anyDefaults, anyVars := args.Get("defaults_from").Text() != nil, args.Get("vars_from").Text() != nil
	if defaults == "" && vars == "" && !anyDefaults && !anyVars {
		return role
	}
	chosen := b.lib.roleWithVars(role.Dir, cmp.Or(defaults, "main"), cmp.Or(vars, "main"))
	if anyDefaults {
		chosen.Defaults = sync.OnceValue(func() Vars { return b.lib.unknownVars(role.Dir, "defaults") })
	}
	if anyVars {
		chosen.Vars = sync.OnceValue(func() Vars { return b.lib.unknownVars(role.Dir, "vars") })
	}
	return chosen
}

// unknownVars returns each variable that any file in a folder of a role sets, with no value.
func (l *Library) unknownVars(dir, folder string) Vars {
	vars := Vars{}
	for _, path := range l.yamlFilesUnder(filepath.Join(dir, folder)) {
		for name, v := range l.VarsFile(path).Vars {
			vars[name] = &Var{Name: name, key: v.key}
		}
	}
	return vars
}

// roleRun is what Role._get_hash_dict compares: a role, with the parameters, vars, conditions, tags and files
// of one entry.
type roleRun struct {
	role  *Role
	entry string
}

// roleCall is a step that uses a role, and the innermost step around it that some hosts may skip.
type roleCall struct{ step, guard *Step }

// runOf returns false for an entry that Ansible always runs, or whose variables are not plain enough to compare.
func runOf(role *Role, entry *Task) (roleRun, bool) {
	repeats := entry.Module != "" || role.meta.repeats
	if allows, isGiven := entry.Args.Get("allow_duplicates").scalar(); isGiven {
		repeats = keywordOfText(allows) != Off
	}
	if repeats {
		return roleRun{}, false
	}
	parts := []string{strconv.FormatBool(entry.Module == "")}
	for _, name := range slices.Sorted(maps.Keys(entry.Vars)) {
		text, ok := entry.Vars[name].Data.scalar()
		if !ok {
			return roleRun{}, false
		}
		parts = append(parts, name, text)
	}
	if entry.Module == "" {
		parts = append(append(parts, "tags"), tagsOf(entry.tags)...)
		for _, condition := range entry.When {
			parts = append(parts, "when", condition.Source)
		}
	}
	for _, name := range []string{"tasks_from", "vars_from", "defaults_from", "handlers_from"} {
		file := entry.Args.Get(name)
		if file.Text() != nil {
			return roleRun{}, false
		}
		parts = append(parts, entry.Args.literal(name))
	}
	return roleRun{role, strings.Join(parts, "\x00")}, true
}

// isRepeat reports whether Ansible skips a role entry because the role has run wherever this one would.
// If it has run for only some hosts, it sets step.Earlier.
func (b *bodyLinker) isRepeat(role *Role, entry *Task, step *Step) bool {
	run, ok := runOf(role, entry)
	if !ok {
		return false
	}
	earlier, ran := b.done[run]
	if ran && (earlier.guard == nil || earlier.guard.End == 0) && !b.maySkipAllTasks(earlier.step) {
		earlier.step.Repeats = append(earlier.step.Repeats, step)
		return true
	}
	guard := step
	for guard != nil && !mayBeSkipped(guard) {
		guard = guard.Parent
	}
	step.Earlier = earlier.step
	b.done[run] = roleCall{step, guard}
	return false
}

// maySkipAllTasks reports whether a host may skip every task of the role that a step uses. Ansible then does not count
// the role as run. A role with dependencies gets only one more turn, or those that share some would multiply.
func (b *bodyLinker) maySkipAllTasks(entry *Step) (hasTasks bool) {
	if entry.Earlier != nil && len(entry.Role.meta.taskList) > 0 {
		return false
	}
	for i := entry.Index + 1; i < entry.End; i++ {
		switch step := b.body.Steps[i]; {
		case step.Role != entry.Role:
			i = step.End - 1
		case mayBeSkipped(step):
			i, hasTasks = step.End-1, true
		case step.Task.Executes():
			return false
		}
	}
	return hasTasks
}

func mayBeSkipped(step *Step) bool {
	return len(step.Task.When) > 0 || step.Choice != nil || step.OnDemand ||
		step.Task.keywords != nil && step.Task.keywords.Never
}

// publicAt reports whether the play sees the variables of a step's role outside the role, and from which step on.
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
			public.From, public.Include = max(public.From, step.Index+1), cmp.Or(public.Include, step)
		}
	}
	return public, true
}

func (b *bodyLinker) roleTasks(role *Role, from *Data, step *Step) {
	if name, isLiteral := from.Literal(); from == nil || isLiteral {
		path := role.mainTasks
		if name.Source != "" {
			path = b.lib.roleFile(role.Dir, "tasks", name.Source)
		}
		if path != "" {
			b.taskFile(path, step)
		} else if name.Source != "" && step.Choice == nil { // A templated name may never choose this role.
			b.noteMissingEntry(role, from, step)
		}
		return
	}
	dir := source.Join(role.Dir, "tasks")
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

// noteMissingEntry records that a role lacks the file that tasks_from names.
func (b *bodyLinker) noteMissingEntry(role *Role, from *Data, step *Step) {
	dir := source.Join(role.Dir, "tasks")
	if step.Task.IsDynamic() || !b.lib.tree.IsDir(dir) || !b.noteMissing(step, []*Data{from}, []string{dir}) {
		b.skip(step.Task, diag.NotFound, "includes a file that is not there")
		return
	}
	missing := &b.body.Missing[len(b.body.Missing)-1]
	missing.Path = source.Abs(dir, missing.Target.Source)
}

func (b *bodyLinker) roleHandlers(role *Role) {
	if role.mainHandlers != "" {
		b.step(section, nil, func(step *Step) {
			step.makeHandlers()
			step.Role = role
			step.roles = b.rolePath(role.Dir, step.roles)
			step.Opens = []*Role{role}
			step.Notified = b.entries[role]
			b.taskFile(role.mainHandlers, step)
		})
	}
}
