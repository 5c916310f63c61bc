package playbook

import (
	"path/filepath"
	"strings"
)

// InCollection returns the path that Ansible gives to namespace.collection.playbook, which need not exist.
// It is "" if name has another form, or the collection is not installed for a playbook in dir.
func (k *Linker) InCollection(name, dir string) string {
	root, rest := k.collection(name, dir)
	if root == "" {
		return ""
	}
	path := filepath.Join(root, "playbooks", strings.TrimSuffix(strings.TrimSuffix(rest, "/yml"), "/yaml"))
	if found := k.lib.withExtension(filepath.Dir(path), filepath.Base(path)); found != "" {
		return found
	}
	return path
}

// IsQualified reports whether name has the form of a collection's playbook, which may keep its extension.
func IsQualified(name string) bool {
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".yml"), ".yaml")
	return strings.Count(name, ".") >= 2 && !strings.ContainsAny(name, `/\`)
}
