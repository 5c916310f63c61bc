package inventory

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// shortPlugins are the plugins of collections that Ansible also finds by their short names.
var shortPlugins = strings.Fields(`aws_ec2 aws_rds azure_rm cloudscale docker_machine docker_swarm foreman
	gcp_compute gitlab_runners hcloud k8s kubevirt linode netbox nmap online openshift openstack scaleway tower
	virtualbox vmware_vm_inventory vultr`)

func isKnownPlugin(p plugin) bool {
	return p == constructedPlugin || p == generatorPlugin || slices.Contains(shortPlugins, string(p))
}

// isOwnPlugin reports whether p is a project's own plugin. Such a plugin may read files of any format.
func isOwnPlugin(p plugin) bool {
	builtIn := []plugin{autoPlugin, iniPlugin, scriptPlugin, tomlPlugin, yamlPlugin, hostListPlugin, rangeListPlugin}
	return !strings.Contains(string(p), ".") && !isKnownPlugin(p) && !slices.Contains(builtIn, p)
}

// readPluginFile reads a plugin's settings, for auto or for a plugin that is enabled by name.
func (l *loader) readPluginFile(enabled plugin, f *source.File) {
	if !strings.Contains(f.Text, pluginKey) {
		l.refuse(sourceFault(f.Path, "names no plugin"))
		return
	}
	root := l.topMapping(f)
	if root == nil {
		return
	}
	name := root.Get(pluginKey)
	if !name.IsString() || enabled != autoPlugin && withoutCollection(name.Text) != withoutCollection(string(enabled)) {
		l.refuse(sourceFault(f.Path, "names no plugin that is enabled"))
		return
	}
	switch p := pluginNamed(name.Text); {
	case p == constructedPlugin:
		l.readConstructed(f, root)
	case p == generatorPlugin:
		l.readGenerator(f, root)
	case l.findsOwnPlugin(name.Text, f):
		l.readCloudFile(otherPlugin, f, root)
	case isKnownPlugin(p) || strings.Contains(string(p), ".") || enabled != autoPlugin || l.hasPluginPath():
		l.readCloudFile(cloudPluginNamed(p), f, root)
	default:
		fault := newFault(RuleUnparsedSource, name.Span(), name.Text, "there is no inventory plugin %s",
			quote(name.Text)).
			detail("use the full name of a collection's plugin, or add your own plugin's folder to inventory_plugins")
		known := slices.Concat([]string{string(constructedPlugin), string(generatorPlugin)}, shortPlugins)
		if right, ok := similar.Closest(name.Text, known); ok {
			fault.suggest(right, false)
		} else if l.recovering {
			fault.Doubt = diag.UnreadSource.Because("the plugin may be installed where Ansible runs")
			l.skip(f.Path, diag.NotRun, "settings for the plugin "+quote(name.Text)+", which was not found")
		}
		l.refuse(fault)
		l.openForFailed(f.Path)
	}
}

func withoutCollection(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// hasPluginPath reports whether the settings name a plugin folder, which may have more plugins where Ansible runs.
func (l *loader) hasPluginPath() bool {
	return l.config.Setting("inventory_plugins").Origin != ansiblecfg.FromDefault
}

// findsOwnPlugin reports whether a plugin of that name is on the plugin path, or near the settings that name it.
func (l *loader) findsOwnPlugin(name string, settings *source.File) bool {
	folders := slices.Clone(l.config.InventoryPluginPath)
	for _, dir := range []string{l.Dir, filepath.Dir(settings.Path), filepath.Dir(filepath.Dir(settings.Path))} {
		for _, usual := range []string{"inventory_plugins", "playbooks/inventory_plugins", "plugins/inventory"} {
			folders = append(folders, filepath.Join(dir, usual))
		}
	}
	return slices.ContainsFunc(folders, func(dir string) bool { return l.Tree.IsFile(filepath.Join(dir, name+".py")) })
}

// keyedGroup is an item of keyed_groups.
type keyedGroup struct {
	settings *yamlsrc.Node
	// start is what each name starts with: the prefix and the separator.
	start, separator string
}

func keyedGroups(settings *yamlsrc.Node) []keyedGroup {
	var groups []keyedGroup
	for _, item := range namesIn(settings.Get("keyed_groups")) {
		k := keyedGroup{
			settings: item, start: textOr(item.Get("prefix"), ""), separator: textOr(item.Get("separator"), "_"),
		}
		if k.start != "" || isOn(settings.Get("leading_separator"), true) {
			k.start += k.separator
		}
		groups = append(groups, k)
	}
	return groups
}

func textOr(n *yamlsrc.Node, otherwise string) string {
	if n.IsNull() {
		return otherwise
	}
	return n.Text
}

// isOn reads a boolean option as Ansible does.
func isOn(n *yamlsrc.Node, otherwise bool) bool {
	if n.IsNull() {
		return otherwise
	}
	return ansiblecfg.IsTrue(n.Text) || n.Text == "1.0"
}
