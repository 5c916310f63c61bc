package rewrite

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// doubtUnread covers what cannot be searched. Encrypted variables count only if the files show that a name may come
// from them.
func (r *Review) doubtUnread(f *finder, s Subject) {
	var vaults []string
	for _, file := range f.Unsearched {
		if file.Kind != diag.Encrypted || f.holdsNames(file.Path) {
			r.doubt(source.NameOf(file.Path), nil, "this may name %q, and %s", s.Old, file.Reason)
		} else if !mayBeTemplate(f.rel(file.Path)) {
			vaults = append(vaults, file.Path)
		}
	}
	for _, unread := range f.unreadPlaybooks() {
		r.doubt(unread.Span, nil, "this playbook is not installed, and may name %q", s.Old)
	}
	trace := f.traceOf(s.kind())
	for _, at := range trace.encrypted {
		r.doubt(at, nil, "this encrypted value is used as the name of a %s, and may be %q", s.Noun(), s.Old)
	}
	for _, read := range trace.undefined {
		visible := lists.Keep(vaults, func(vault string) bool { return f.mayShareRun(read.span.Path(), vault) })
		if read.pattern != nil && len(vaults) > 0 {
			visible = f.playVaults()[read.pattern.node.Span().File]
		}
		if len(visible) > 0 && f.mayMeet(read.span.Path(), s.Old) {
			r.doubt(read.span, nil, "no readable file sets %q, so %s may set it to %q",
				read.name, source.Rel(f.w.Dir, visible[0]), s.Old)
		}
	}
	r.doubtVarsPlugins(f, s)
}

// holdsNames reports whether an encrypted file is code or an inventory, and not the usual file of secrets.
func (f *finder) holdsNames(path string) bool {
	for _, p := range f.w.Projects {
		for _, program := range p.Programs {
			if slices.ContainsFunc(program.Playbooks, func(file *playbook.File) bool { return file.Path == path }) {
				return true
			}
		}
	}
	return convention.IsTaskFolder(filepath.Base(filepath.Dir(path))) || f.sources()[f.w.Tree.Real(path)] != nil
}

// mayShareRun reports whether two files may be loaded together. They cannot if only different playbooks reach them.
func (f *finder) mayShareRun(a, b string) bool {
	first, second := f.reachers()[a], f.reachers()[b]
	isShared := func(program *playbook.Program) bool { return slices.Contains(second, program) }
	return first == nil || second == nil || isUnder(f.rel(b), isVarsFolder) || slices.ContainsFunc(first, isShared)
}

// findReachers returns the playbooks that reach each file.
func (f *finder) findReachers() map[string][]*playbook.Program {
	reachers := map[string][]*playbook.Program{}
	for _, p := range f.w.Projects {
		for _, program := range p.Programs {
			for _, file := range p.Reached(program) {
				reachers[file.Path] = append(reachers[file.Path], program)
			}
		}
	}
	return reachers
}

// findPlayVaults returns, for each playbook, the encrypted files that its plays load or that -e gives to them.
func (f *finder) findPlayVaults() map[*source.File][]string {
	vaults := map[*source.File][]string{}
	for _, p := range f.w.Projects {
		for _, program := range p.Programs {
			for _, slot := range program.Plays {
				for _, choice := range program.Body(slot.Play).VarsFiles {
					for _, file := range choice.Files {
						if file.ProblemKind == diag.Encrypted {
							vaults[slot.Play.Span.File] = append(vaults[slot.Play.Span.File], file.Path)
						}
					}
				}
			}
		}
		for _, pair := range p.Pairs {
			for _, file := range pair.Program.Playbooks {
				if pair.UnreadVars != "" {
					vaults[file.Source] = append(vaults[file.Source], source.Abs(p.Dir, pair.UnreadVars))
				}
			}
		}
	}
	return vaults
}

// doubtVarsPlugins covers the enabled vars plugins whose code is not in the project. Ansible gives a vars plugin groups
// and hosts so that it can look up their names. Review knows the files of Ansible's own plugin and of sops.
func (r *Review) doubtVarsPlugins(f *finder, s Subject) {
	for _, p := range f.w.Projects {
		for _, plugin := range p.Config.VarsPlugins {
			isKnown := isOneOf(jinja.ShortName(plugin), "host_group_vars community.sops.sops") || f.varsPlugins[plugin]
			if !isKnown && p.Config.File != nil {
				r.doubt(source.NameOf(p.Config.File.Path), nil,
					"the vars plugin %s may find variables by the name %q", plugin, s.Old)
			}
		}
	}
}

// findUnreadPlaybooks returns the imports of playbooks that are not installed. Their plays must name some groups.
func (f *finder) findUnreadPlaybooks() []playbook.Unread {
	var imports []playbook.Unread
	for _, loaded := range f.loaded() {
		for _, play := range loaded.Plays {
			target, ok := play.Import.Literal()
			if !ok || !playbook.IsQualified(target.Source) || !f.affectsProject(loaded.Path) {
				continue
			}
			dir := filepath.Dir(loaded.Path)
			isFile := f.w.Tree.IsFile(source.Abs(dir, target.Source))
			if !isFile && f.w.Linker(f.w.StartDir(dir)).InCollection(target.Source, dir) == "" {
				imports = append(imports, playbook.Unread{Span: target.Span()})
			}
		}
	}
	slices.SortFunc(imports, func(a, b playbook.Unread) int { return a.Span.Compare(b.Span) })
	return imports
}

func (f *finder) findUnreadCode() bool {
	return slices.ContainsFunc(f.w.Projects, func(p *project.Project) bool {
		return slices.ContainsFunc(p.Unchecked, func(u diag.Unchecked) bool { return u.Kind == diag.NotInstalled })
	})
}

// unreadRoles is what the project may give to the roles that are not installed.
type unreadRoles struct {
	// handed are the variables that are set where such a role is used.
	handed map[string]bool
	// prefixes start the names of a role's own variables by convention, as nginx_ does for acme.nginx.
	prefixes []string
}

func (f *finder) findUnreadRoles() unreadRoles {
	roles := unreadRoles{handed: map[string]bool{}}
	for _, p := range f.w.Projects {
		for _, program := range p.Programs {
			for _, slot := range program.Plays {
				for _, step := range program.Body(slot.Play).Steps {
					if step.Unread == nil || step.Unread.Kind != playbook.UnreadRole || step.Unread.Name == "" {
						continue
					}
					for name := range step.Task.Vars {
						roles.handed[name] = true
					}
					short := step.Unread.Name[strings.LastIndexAny(step.Unread.Name, "./")+1:]
					roles.prefixes = append(roles.prefixes, strings.ReplaceAll(short, "-", "_")+"_")
				}
			}
		}
	}
	roles.prefixes = lists.Unique(roles.prefixes)
	return roles
}

// get reports whether a variable's value is meant for one of the roles. isWhole is set if the word in question is that
// value or one of its items. A word further inside counts only if the role is handed it.
func (roles unreadRoles) get(fl *flows, v variable, isWhole bool, seen map[variable]bool) bool {
	if seen[v] || playbook.IsBuiltIn(v.name) && v.name != "item" {
		return false
	}
	seen[v] = true
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(v.name, prefix) }
	return roles.handed[v.name] || isWhole && slices.ContainsFunc(roles.prefixes, hasPrefix) ||
		slices.ContainsFunc(fl.into[v], func(p passage) bool {
			return p.in.isOneTag() && roles.get(fl, p.to, isWhole && p.in.isAtTop(), seen)
		})
}

// isOneTag reports whether a template has one tag and no other text.
func (e *expression) isOneTag() bool {
	template, ok := e.root.(*jinja.Template)
	return ok && len(template.Body) == 1
}
