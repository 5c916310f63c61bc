package rules

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

// This file finds the sources of variables that the evaluation does not know of, and that may prevent a failure.

// maxHostsAsked limits the hosts of one failure about whose files git is asked.
const maxHostsAsked = 8

// unreadVariables names something that was not read and may give the hosts of a failure another value, or returns "".
func (p *pass) unreadVariables(failure *flow.ValueFailure) string {
	run := failure.Play.Run()
	if failure.Fault == flow.MissingFact {
		return ""
	}
	if run.UnreadVars != "" {
		return run.UnreadVars
	}
	if failure.Read != nil && !slices.ContainsFunc(failure.Read, isBelowExtraVars) {
		return ""
	}
	if file := unreadRoleVars(failure); file != "" {
		return p.rel(file)
	}
	if plugins := run.Inventory.UnrunVarsPlugins(failure.Play.Body.Dir); len(plugins) > 0 {
		if plugins[0].Name != "" {
			return "the vars plugin " + plugins[0].Name
		}
		return p.rel(plugins[0].Path)
	}
	dirs := append(slices.Clone(run.Inventory.VarsDirs), failure.Play.Body.Dir)
	file, asked := "", 0
	for h := range failure.Hosts.All() {
		if file = p.ignoredVarsOf(failure, h, dirs); file == "" {
			return ""
		}
		if asked++; asked == maxHostsAsked {
			break
		}
	}
	return p.rel(file) + ", which git ignores,"
}

func isBelowExtraVars(d flow.Definition) bool { return d.Origin != flow.ExtraVars }

// unreadRoleVars returns an unread file of a role's own variables that may prevent a failure, or "".
func unreadRoleVars(failure *flow.ValueFailure) string {
	for _, role := range failure.Play.Body.Roles {
		for _, file := range role.Files() {
			name := filepath.ToSlash(source.Rel(role.Dir, file.Path))
			if file.Problem != "" && len(file.Vars) == 0 && (strings.HasPrefix(name, "vars/main") ||
				strings.HasPrefix(name, "defaults/main") && failure.Fault == flow.UnsetVariable) {
				return file.Path
			}
		}
	}
	return ""
}

// ignoredVarsOf returns an absent variables file of a host that git ignores and that may prevent a failure, or "".
func (p *pass) ignoredVarsOf(failure *flow.ValueFailure, h inventory.HostID, dirs []string) string {
	run := failure.Play.Run()
	groups := []string{inventory.All}
	if h >= 0 && int(h) < run.Inventory.HostCount() {
		for _, g := range run.Inventory.HostGroups(h) {
			groups = append(groups, g.Name)
		}
	}
	var candidates []string
	for _, dir := range dirs {
		if h != flow.Anyone {
			candidates = append(candidates, p.absentVars(run, dir, inventory.HostVarsDir, run.HostName(h))...)
		}
		for _, group := range groups {
			if groupMayOverride(failure, group) {
				candidates = append(candidates, p.absentVars(run, dir, inventory.GroupVarsDir, group)...)
			}
		}
	}
	i := slices.IndexFunc(candidates, p.Workspace.MayAppear)
	// If a private file of the host is present, this is the machine that has the ignored files.
	isPrivate := func(d flow.Definition) bool { return p.Workspace.IsPrivate(d.Span().Path()) }
	if i < 0 || slices.ContainsFunc(failure.Play.Variables(h).Files(), isPrivate) {
		return ""
	}
	return candidates[i]
}

// groupMayOverride reports whether a file in group_vars may outrank something that a failure has read.
func groupMayOverride(failure *flow.ValueFailure, group string) bool {
	sources := failure.Play.Run().Inventory.Files
	return failure.Read == nil || slices.ContainsFunc(failure.Read, func(d flow.Definition) bool {
		isOutranked := group != inventory.All || d.Owner == inventory.All || slices.Contains(sources, d.Span().Path())
		return d.Origin == flow.RoleDefaults || d.Origin == flow.OfGroup && isOutranked
	})
}

// absentVars returns the missing files of a group or a host that a rule of git may be meant for.
// kind is the name of the folder of variables in dir.
func (p *pass) absentVars(run *flow.Run, dir, kind, owner string) (paths []string) {
	folder := filepath.Join(dir, kind)
	entry := filepath.Join(folder, owner)
	for _, rule := range p.ignoreRulesAt(entry) {
		isEmpty := len(inventory.VarsFiles(p.Tree(), run.Inventory.Config, folder, owner)) == 0
		for _, name := range []string{owner + ".yml", owner + ".yaml", owner} {
			if matches, _ := path.Match(rule.name, name); isEmpty && (matches || rule.name == kind) {
				paths = append(paths, filepath.Join(folder, name))
			}
		}
		name := rule.name
		if strings.HasSuffix(name, "*") {
			name = strings.TrimRight(name, ".*") + ".yml"
		}
		name = strings.ReplaceAll(name, "*", "vars")
		isVarsFile := name[0] != '.' && (convention.HasYAMLExtension(name) || rule.isForVars && path.Ext(name) == "")
		file := filepath.Join(entry, name)
		if isVarsFile && (p.Tree().IsDir(entry) || isEmpty && rule.isForVars) && !p.Tree().IsFile(file) {
			paths = append(paths, file)
		}
	}
	return paths
}

// ignoreRule is a line of a .gitignore that may be meant for variables. Git decides what it really matches.
type ignoreRule struct {
	// name is the last part of its pattern.
	name string
	// isForVars is set if it names group_vars or host_vars, or is written inside one. Otherwise it names secrets.
	isForVars bool
}

// ignoreRulesAt returns the rules of a folder, which need not exist, and of those above it in the repository.
func (p *pass) ignoreRulesAt(dir string) []ignoreRule {
	top := p.Workspace.Top()
	if !source.Within(top, dir) {
		return nil
	}
	var rules []ignoreRule
	if dir != top {
		rules = p.ignoreRulesAt(filepath.Dir(dir))
	}
	return slices.Concat(rules, p.shared.ignoreRules.Get(dir, func() (own []ignoreRule) {
		file, err := p.Tree().Read(filepath.Join(dir, ".gitignore"))
		if err != nil {
			return nil
		}
		for line := range strings.Lines(strings.TrimPrefix(file.Text, source.BOM)) {
			line = strings.TrimSpace(line)
			if line == "" || line[0] == '#' || line[0] == '!' {
				continue
			}
			whole, name := path.Join(source.Rel(top, dir), line), path.Base(line)
			isForVars := strings.Contains(whole, inventory.GroupVarsDir) ||
				strings.Contains(whole, inventory.HostVarsDir)
			if isForVars || strings.Contains(name, "vault") || strings.Contains(name, "secret") {
				own = append(own, ignoreRule{name, isForVars})
			}
		}
		return own
	}))
}
