package server

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/settings"
)

// These tests only decide whether to start a check. The check itself decides what each file is.
var (
	ansibleFiles   = []string{"ansible.cfg", settings.FileName}
	ansibleFolders = []string{inventory.GroupVarsDir, inventory.HostVarsDir, "inventory", "inventories", "playbooks",
		"roles", "molecule"}
	dataExtensions = []string{"", ".yml", ".yaml", ".ini", ".toml", ".j2"}
)

// isAnsibleFolder looks no further than the top level of dir.
func isAnsibleFolder(tree *source.Tree, dir string) bool {
	entries, _ := tree.List(dir)
	return slices.ContainsFunc(entries, func(entry source.Entry) bool {
		if entry.Kind == source.Folder {
			return slices.Contains(ansibleFolders, entry.Name)
		}
		return slices.Contains(ansibleFiles, entry.Name) ||
			slices.Contains(dataExtensions, filepath.Ext(entry.Name)) &&
				hasAnsibleContent(tree, filepath.Join(dir, entry.Name))
	})
}

// isAnsibleFile uses the path and the content, because editors assign no language to files such as group_vars/all.
func (s *session) isAnsibleFile(tree *source.Tree, path string) bool {
	folders := strings.Split(source.Rel(cmp.Or(s.folderOf(path), string(filepath.Separator)), filepath.Dir(path)), "/")
	isUnder := func(names ...string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return slices.Contains(names, folder) })
	}
	return slices.Contains(ansibleFiles, filepath.Base(path)) ||
		isUnder(inventory.GroupVarsDir, inventory.HostVarsDir) ||
		isUnder(ansibleFolders...) && slices.Contains(dataExtensions, filepath.Ext(path)) ||
		isUnder("tasks", "handlers") && isYAML(path) ||
		hasAnsibleContent(tree, path)
}

func hasAnsibleContent(tree *source.Tree, path string) bool {
	switch shape := inventory.Sniff(tree, path); shape {
	case inventory.NotInventory:
		return isYAML(path) && playbook.NewLibrary(tree).IsPlaybook(path)
	case inventory.HostList: // Any list of words has this shape.
		return strings.HasPrefix(filepath.Base(path), "hosts") || strings.HasPrefix(filepath.Base(path), "inventory")
	}
	return true
}

func isYAML(path string) bool { return filepath.Ext(path) == ".yml" || filepath.Ext(path) == ".yaml" }

// mayMatter reports whether an edit to a file in a known project may change the findings.
// Any YAML file may become a playbook, and a script may run Ansible.
func (s *session) mayMatter(tree *source.Tree, path string) bool {
	file, err := tree.Read(path)
	return isYAML(path) || err == nil && strings.Contains(file.Text, "ansible") || s.isAnsibleFile(tree, path)
}
