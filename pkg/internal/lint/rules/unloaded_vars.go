package rules

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

var unloadedVars = &Rule{
	Name: "unloaded-vars",
	Doc: Doc{
		Summary: "Ansible never loads a file or folder in `group_vars` or `host_vars`.",
		Why: "Ansible does not warn, and the defaults apply instead. It is an error if the entry is named for a " +
			"look-alike of a group, or for a host in another case or without its domain, or if the file has " +
			"`name=value` lines. These are warnings: a name that the project defines nowhere, any other look-alike " +
			"of a host, a sample under a group's old name, a group under `host_vars` or a host under `group_vars`, a " +
			"file hidden by a folder or file of the same name, an extension that Ansible does not read, a broken " +
			"link, and a whole folder that is misspelt, or is above the inventory and not next to a playbook. A " +
			"group that is optional or in another inventory is a note. So is one that only an example has variables " +
			"for, if any other text has its name.",
		Wrong: `-- inventory/hosts.ini --
[web_servers]
web1
-- inventory/group_vars/web-servers.yml --
port: 8080
`,
		Right: `-- inventory/hosts.ini --
[web_servers]
web1
-- inventory/group_vars/web_servers.yml --
port: 8080
`,
		Limits: "Files that the code loads by path or that a link points to are not reported. Neither are files for " +
			"names that a run creates or a plugin may supply, nor backups, documents, keys and `.sops` files.",
		Fix: "Renames a look-alike. A plural, a typo, a short name and a host that may be another machine need " +
			"`--unsafe-fixes`.",
	},
	run: func(p *pass) {
		paths := newPathLoads(p)
		for _, folder := range p.VarsFolders {
			v := varsFolder{VarsFolder: folder, pass: p, paths: paths}
			v.scopes = lists.Map(folder.Inventories, p.Scope)
			v.check()
		}
		p.checkStrayFolders(paths)
		p.checkScenarioVars()
	},
}

// varsFolder is a group_vars or host_vars folder with the inventories that read it.
type varsFolder struct {
	*project.VarsFolder
	pass   *pass
	scopes []*names.Scope
	paths  *pathLoads
}

func (v varsFolder) check() {
	tree := v.pass.Tree()
	if tree.Entry(v.Path).Kind == source.Dangling {
		v.deadLink(v.Path)
	}
	entries, _ := tree.List(v.Path)
	for _, entry := range entries {
		path := filepath.Join(v.Path, entry.Name)
		name := project.VarsName(v.pass.Config, entry)
		switch {
		case convention.IsSideFile(entry.Name) && !v.isFor(name):
			v.checkSample(path)
		case entry.Kind == source.Dangling:
			v.deadLink(path)
		case v.isFor(name):
			v.checkRead(path, name)
		case !v.paths.covers(path):
			v.checkName(path, name)
		}
	}
}

// isFor reports whether some inventory or run has, or may have, the group or host.
func (v varsFolder) isFor(name string) bool {
	return v.inAny(func(s *names.Scope) bool {
		if v.ForHosts {
			return inventory.IsLocalhost(name) || s.HasHost(name) || s.Group(name) == nil && s.Makes(name)
		}
		supply, mayAdd := s.MayAddGroup(name)
		isSupplied := mayAdd && supply.Breadth > inventory.AnyName
		_, isMadeUpstream := v.pass.ProfileUses(s.Inventory, name)
		return s.Group(name) != nil || isSupplied || isMadeUpstream || s.Makes(name)
	})
}

// checkRead reports the parts of a correctly named entry that Ansible does not read.
func (v varsFolder) checkRead(path, name string) {
	tree, config := v.pass.Tree(), v.pass.Config
	for _, extension := range slices.Concat([]string{""}, config.YAMLExtensions) {
		first := filepath.Join(v.Path, name+extension)
		if first == path {
			break
		}
		if kind := tree.Entry(first).Kind; kind == source.Regular || kind == source.Folder {
			if !v.paths.covers(path) {
				cause := fmt.Sprintf("is hidden by %q", name+extension)
				v.warn(path, cause, "Ansible reads only the first file or folder of a name")
			}
			return
		}
	}
	read := inventory.VarsFiles(tree, config, v.Path, name)
	if tree.IsDir(path) {
		v.checkContent(path, read)
	}
	for _, file := range read {
		v.checkMapping(file)
	}
}

// checkMapping reports a file that is a list, or that has INI-style name=value lines.
func (v varsFolder) checkMapping(path string) {
	file := v.pass.Workspace.Library.VarsFile(path)
	if len(file.Vars) > 0 || file.Problem != "" {
		return
	}
	root, _ := yamlsrc.ParseOnce(file.Source)
	if root.IsList() && len(root.Items) > 0 || root.IsString() && strings.Contains(root.Text, "=") {
		f := v.finding(path, "is not a YAML mapping")
		f.Certainty = diag.Certain
		f.Details = lines(`Ansible stops at this file; write each variable as "name: value"`)
		v.pass.report(f)
	}
}

func (v varsFolder) checkContent(dir string, read []string) {
	entries, _ := v.pass.Tree().List(dir)
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name); {
		case convention.IsSideFile(entry.Name) || slices.Contains(read, path):
		case entry.Kind == source.Dangling:
			v.deadLink(path)
		case entry.Kind == source.Folder && filepath.Ext(path) == "":
			if !entry.Link {
				v.checkContent(path, read)
			}
		case v.holdsVariables(path) && !v.paths.covers(path):
			v.unreadExtension(path)
		}
	}
}

func (v varsFolder) holdsVariables(path string) bool {
	return v.pass.Tree().IsDir(path) || filepath.Ext(path) == ".ini" ||
		len(v.pass.Workspace.Library.VarsFile(path).Vars) > 0
}

func (v varsFolder) unreadExtension(path string) {
	if v.pass.Workspace.IsCompanion(path) {
		return
	}
	extensions := slices.Concat(v.pass.Config.YAMLExtensions, []string{"no extension"})
	v.warn(path, "has an extension that Ansible does not read", "it reads "+diag.List(extensions))
}

func (v varsFolder) deadLink(path string) {
	f := v.finding(path, "is a broken link")
	if v.pass.Workspace.MayAppear(path) {
		f.Doubt = diag.UnreadSource.Because("its target may exist where Ansible runs")
	}
	if target, err := v.pass.Tree().FS().Readlink(path); err == nil {
		// Git and code review show a link as a file of one line.
		at := source.NewFile(path, target).Span(0, len(target))
		f.Related = []diag.Related{{Span: at, Message: "which points to " + target}}
	}
	v.pass.report(f)
}

func (v varsFolder) title(path string) string { return source.Rel(filepath.Dir(v.Path), path) }

func (v varsFolder) finding(path, cause string) diag.Finding {
	f := diag.Finding{
		Grounds: aboutCode(diag.Likely), Span: source.NameOf(path), Name: filepath.Base(path),
		Message: fmt.Sprintf("%s is never loaded: it %s", v.title(path), cause),
	}
	for _, s := range v.scopes {
		f.Inventories = append(f.Inventories, inventoryNames(s.Inventory)...)
		f.Evidence = max(f.Evidence, s.SampleEvidence())
	}
	return f
}

func (v varsFolder) warn(path, cause string, details ...string) {
	f := v.finding(path, cause)
	f.Details = details
	v.pass.report(f)
}
