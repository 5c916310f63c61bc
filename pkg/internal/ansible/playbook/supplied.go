package playbook

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

var (
	// supplied are the names, beside the built-in variables, that Jinja, Ansible or one of its modules may define.
	supplied = strings.Fields(`caller cycler dict joiner kwargs lipsum lookup loop namespace now q query range self
		super undef varargs gather_subset module_setup packages pkg_mgr play_hosts role_uuid services _task`)
	suppliedPrefixes = strings.Fields("discovered_interpreter_ facter ohai getent_ template_")

	// builtinModules are those of ansible.builtin whose tasks are of kind Other.
	builtinModules = strings.Fields(`apt apt_key apt_repository assemble assert async_status blockinfile command copy
		cron deb822_repository debconf debug dnf dnf5 dpkg_selections expect fail fetch file find gather_facts get_url
		getent git group hostname iptables known_hosts lineinfile mount_facts package package_facts pause ping pip raw
		reboot replace rpm_key script service service_facts set_stats setup shell slurp stat subversion systemd
		systemd_service sysvinit tempfile unarchive uri user validate_argument_spec wait_for wait_for_connection yum
		yum_repository`)
)

// MayBeSupplied reports whether a name may have a value that no file of the project gives it.
func MayBeSupplied(name string) bool {
	return IsBuiltIn(name) || slices.Contains(supplied, name) ||
		slices.ContainsFunc(suppliedPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// IsUnknownModule reports whether a step runs a module that is neither Ansible's own nor in the project. Nothing then
// shows which facts it returns.
func (p *Plugins) IsUnknownModule(step *Step) bool {
	name := step.Task.Module
	return step.Task.Kind == Other && !slices.Contains(builtinModules, name) &&
		p.actions[name] == nil && p.modules[name] == nil
}

// VarsFileNames returns the last elements of the paths in a play's vars_files and include_vars.
func (b *Body) VarsFileNames() (names []string) {
	choices := slices.Clone(b.VarsFiles)
	for _, step := range b.Steps {
		if step.Loads != nil {
			choices = append(choices, *step.Loads)
		}
	}
	for _, choice := range choices {
		for _, file := range choice.Files {
			names = append(names, filepath.Base(file.Path))
		}
	}
	return names
}

// MayWrite reports whether a task runs a module and has one of the names in its text.
func (t *Task) MayWrite(names []string) bool {
	return (t.Kind == Other || t.Kind == Template) && namesAny(t.node, names)
}

func namesAny(n *yamlsrc.Node, words []string) bool {
	isInText := func(word string) bool { return strings.Contains(n.Text, word) }
	return n.IsString() && slices.ContainsFunc(words, isInText) ||
		slices.ContainsFunc(n.Children(), func(child *yamlsrc.Node) bool { return namesAny(child, words) })
}
