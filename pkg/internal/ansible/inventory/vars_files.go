package inventory

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// The folders of variables files.
const (
	GroupVarsDir = "group_vars"
	HostVarsDir  = "host_vars"
)

// sourceVarsFolders returns the group_vars or host_vars folders that belong to the sources, lowest precedence first.
func (inv *Inventory) sourceVarsFolders(name string) []string {
	folders := inv.varsFolders(name, inv.VarsDirs...)
	if linked := inv.LinkedVars[name]; linked != "" {
		return slices.Insert(folders, 0, linked)
	}
	if len(inv.generatedVars[name]) > 0 {
		return slices.Insert(folders, 0, name)
	}
	return folders
}

// varsFolders returns the group_vars or host_vars folders that exist in dirs.
func (inv *Inventory) varsFolders(name string, dirs ...string) []string {
	if !slices.ContainsFunc(inv.config.VarsPlugins,
		func(p string) bool { return pluginNamed(p) == "host_group_vars" }) {
		return nil
	}
	var folders []string
	for _, dir := range dirs {
		if dir != "" && inv.tree.IsDir(filepath.Join(dir, name)) {
			folders = append(folders, filepath.Join(dir, name))
		}
	}
	return folders
}

func (inv *Inventory) readVarsFile(path string) Layer {
	unreadable := Layer{Path: path, Unreadable: true}
	f, err := inv.tree.Read(path)
	if err != nil {
		unreadable.Err = &yamlsrc.Error{Span: source.NameOf(path), Message: err.Error()}
		return unreadable
	}
	if yamlsrc.IsVault(f) {
		return unreadable
	}
	switch root, err := yamlsrc.ParseOnce(f); {
	case err != nil:
		unreadable.Err, _ = errors.AsType[*yamlsrc.Error](err)
	case root.IsMap():
		return Layer{Path: path, Vars: inv.varsIn(root)}
	case root.IsNull() || !value.IsTruthy(root.Value()):
		return Layer{Path: path}
	default:
		unreadable.Err = &yamlsrc.Error{Span: root.Span(), Message: `a variables file is a mapping of "key: value"`}
	}
	return unreadable
}

// VarsFiles returns the files under dir, a group_vars or host_vars folder, that Ansible reads for name, in order.
func VarsFiles(tree *source.Tree, cfg *ansiblecfg.Config, dir, name string) []string {
	if strings.HasPrefix(name, "/") { // Such a host is a chroot.
		return nil
	}
	for _, ext := range slices.Concat([]string{""}, cfg.YAMLExtensions) {
		switch tree.In(dir, name+ext).Kind {
		case source.Regular:
			return []string{source.Join(dir, name+ext)}
		case source.Folder:
			return appendVarsFolder(nil, tree, cfg, source.Join(dir, name+ext), nil)
		}
	}
	return nil
}

func appendVarsFolder(paths []string, tree *source.Tree, cfg *ansiblecfg.Config, dir string, open []string) []string {
	real := tree.Real(dir)
	if slices.Contains(open, real) {
		return paths
	}
	entries, _ := tree.List(dir) // A folder that cannot be listed has nothing to read.
	for _, entry := range entries {
		path, ext := filepath.Join(dir, entry.Name), extension(entry.Name)
		switch {
		case entry.Name[0] == '.' || strings.HasSuffix(entry.Name, "~"):
		case entry.Kind == source.Folder && ext == "":
			paths = appendVarsFolder(paths, tree, cfg, path, append(open, real))
		case entry.Kind == source.Regular && (ext == "" || slices.Contains(cfg.YAMLExtensions, ext)):
			paths = append(paths, path)
		}
	}
	return paths
}
