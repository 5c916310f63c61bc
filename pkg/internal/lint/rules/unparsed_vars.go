package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

var unparsedVars = &Rule{
	Name: "unparsed-vars",
	Doc: Doc{
		Summary: "A file in `group_vars` or `host_vars` is not valid YAML.",
		Why: "Ansible stops as soon as it needs the variables of a host that the file applies to. It is an error, or " +
			"a warning if the group has no hosts yet.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1
-- inventory/group_vars/web.yml --
ports: [80, 443
`,
		Right: `-- inventory/hosts.ini --
[web]
web1
-- inventory/group_vars/web.yml --
ports: [80, 443]
`,
		Limits: "`unloaded-vars` reports a file that matches no group or host. A file that is encrypted with Ansible " +
			"Vault or git-crypt, or exceeds a size limit, is listed as not checked.",
	},
	run: func(p *pass) {
		for _, inv := range p.Inventories {
			if !slices.ContainsFunc(inv.Config.VarsPlugins, isHostGroupVars) {
				continue
			}
			for _, file := range p.VarsOf(inv) {
				if slices.Contains(inv.Files, file.Path) { // It is a variable inside the inventory.
					continue
				}
				if fault, certainty := varsFileFault(file); fault != nil {
					p.reportUnparsedVars(inv, file.Path, fault, certainty)
				}
			}
		}
	},
}

func isHostGroupVars(plugin string) bool { return strings.HasSuffix(plugin, "host_group_vars") }

// varsFileFault returns why Ansible rejects a variables file, or nil.
func varsFileFault(file *playbook.File) (*yamlsrc.Error, diag.Certainty) {
	switch {
	case file.Source == nil || yamlsrc.IsGitCrypt(file.Source):
		return nil, 0
	case file.Syntax != nil && file.Syntax.IsCertain():
		return file.Syntax, diag.Certain
	case file.Problem != "":
		return nil, 0
	}
	// The rule unloaded-vars reports other lists, and name=value lines.
	// Other text may be a pointer that a checkout replaces.
	root, _ := yamlsrc.ParseOnce(file.Source)
	switch {
	case root.IsList() && len(file.Vars) > 0:
		return &yamlsrc.Error{Span: root.Span(), Message: "it is a list, and not a mapping"}, diag.Certain
	case !root.IsString() || root.Text == "" || strings.Contains(root.Text, "="):
		return nil, 0
	case keyWithoutSpace().MatchString(root.Text):
		return &yamlsrc.Error{Span: root.Span(), Message: "a colon needs a space after it"}, diag.Certain
	}
	return &yamlsrc.Error{Span: root.Span(), Message: "it is plain text, and not a mapping"}, diag.CertainIfRun
}

var keyWithoutSpace = memo.Regexp(`^\w+:`)

func (p *pass) reportUnparsedVars(inv *project.Inventory, path string, fault *yamlsrc.Error, certainty diag.Certainty) {
	i := slices.IndexFunc(p.VarsFolders, func(f *project.VarsFolder) bool { return source.Within(f.Path, path) })
	if i < 0 {
		return
	}
	folder := p.VarsFolders[i]
	entry, _, _ := strings.Cut(source.Rel(folder.Path, path), "/")
	exists, hasHosts := p.varsOwner(inv, folder, project.VarsName(inv.Config, source.Entry{Name: entry}))
	if !exists {
		return
	}
	f := diag.Finding{
		Grounds:     diag.Grounds{Certainty: certainty, Evidence: inv.Evidence},
		Inventories: inventoryNames(inv),
		Span:        fault.Span, Name: filepath.Base(path),
		Message: source.Rel(filepath.Dir(folder.Path), path) + " does not parse: " + fault.Message,
		Details: []string{"Ansible stops when it loads this file"},
	}
	if _, isForeign := p.Workspace.Foreign(path); isForeign {
		f.Certainty = diag.CertainIfRun
	}
	if !hasHosts {
		f.Certainty = diag.Likely
		f.Details = []string{"Ansible stops at this file once the group has a host"}
	}
	p.reportPlace(f)
}

// varsOwner reports whether the host or group that an entry of folder is named for exists, and whether it has hosts.
func (p *pass) varsOwner(inv *project.Inventory, folder *project.VarsFolder, name string) (exists, hasHosts bool) {
	if folder.ForHosts {
		exists = inv.HasHost(name) || inventory.IsLocalhost(name)
		return exists, exists
	}
	exists = inv.Group(name) != nil
	hasHosts = name == inventory.All || len(inv.HostsOf(name)) > 0
	for _, run := range p.Scope(inv).Runs {
		level, hosts := run.Group(name)
		exists = exists || level >= flow.Possible
		hasHosts = hasHosts || hosts.Best() == flow.Sure
	}
	if _, isMade := p.ProfileUses(inv, name); isMade {
		return true, !inv.Sample
	}
	return exists, hasHosts
}
