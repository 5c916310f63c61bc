package playbook

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// Plugins are the plugins and modules that a project brings along. They are never run: the words in their source
// say what they may do. It is safe for concurrent use.
type Plugins struct {
	// Overrides are the names of the filters, tests and lookups, which win over Ansible's own.
	Overrides jinja.Overrides

	linker *Linker
	// actions and modules give the files of each name.
	actions, modules map[string][]string
	effects          memo.Map[moduleSearch, *Effects]
}

// Effects are what a task may do that its arguments do not show.
type Effects struct {
	// AddsGroups is set for an action plugin that may add hosts or groups. Ansible does not let a module do that.
	AddsGroups bool
	// SetsFacts is set if it may return facts of any name.
	SetsFacts bool
	// Facts are the names that its facts are likely to have.
	Facts map[string]bool
}

// NewPlugins finds the plugins beside the playbooks and in the roles of some programs, and those in configured.
// That gives further folders for each usual one, such as filter_plugins.
func NewPlugins(programs []*Program, configured map[string][]string) *Plugins {
	if len(programs) == 0 {
		return &Plugins{}
	}
	var owners []string
	for _, program := range programs {
		for _, file := range program.Playbooks {
			owners = append(owners, source.Dir(file.Path))
		}
		for _, slot := range program.Plays {
			for _, role := range program.Body(slot.Play).Roles {
				owners = append(owners, role.Dir)
			}
		}
	}
	return findPlugins(programs[len(programs)-1].linker, owners, configured)
}

// InventoryOverrides returns the filters, tests and lookups that win over Ansible's while it reads an inventory: those
// that the settings add, and those in the folders of the playbooks that it is about to run.
func InventoryOverrides(tree *source.Tree, config *ansiblecfg.Config, playbookDirs ...string) jinja.Overrides {
	if config.PlaybookDir != "" {
		playbookDirs = append(slices.Clip(playbookDirs), config.PlaybookDir)
	}
	return findPlugins(NewLinker(NewLibrary(tree), Search{}), playbookDirs, config.PluginPaths).Overrides
}

func findPlugins(linker *Linker, owners []string, configured map[string][]string) *Plugins {
	p := &Plugins{linker: linker, actions: map[string][]string{}, modules: map[string][]string{}}
	for _, dir := range lists.Unique(owners) {
		entries, _ := linker.lib.tree.List(dir)
		for _, entry := range entries {
			if entry.Name == "library" || strings.HasSuffix(entry.Name, "_plugins") {
				p.addFolder(entry.Name, source.Join(dir, entry.Name))
			}
		}
	}
	for kind, dirs := range configured {
		for _, dir := range dirs {
			p.addFolder(kind, dir)
		}
	}
	return p
}

func (p *Plugins) addFolder(kind, dir string) {
	for _, path := range p.linker.lib.filesUnder(dir, map[string]bool{}) {
		name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		switch {
		case kind == "library":
			p.modules[name] = append(p.modules[name], path)
		case filepath.Ext(path) != ".py":
		case kind == "action_plugins":
			p.actions[name] = append(p.actions[name], path)
		case kind == "lookup_plugins":
			addNames(&p.Overrides.Lookups, name)
		case kind == "filter_plugins":
			addNames(&p.Overrides.Filters, exportedNames(p.textOf(path), "filters")...)
		case kind == "test_plugins":
			addNames(&p.Overrides.Tests, exportedNames(p.textOf(path), "tests")...)
		}
	}
}

func addNames(set *map[string]bool, names ...string) {
	if *set == nil {
		*set = map[string]bool{}
	}
	for _, name := range names {
		(*set)[name] = true
	}
}

// textOf joins the text of those files that can be read.
func (p *Plugins) textOf(paths ...string) (text string) {
	for _, path := range paths {
		if !p.linker.lib.tree.IsFile(path) {
			continue
		}
		if file, err := p.linker.lib.tree.Read(path); err == nil {
			text += file.Text + "\n"
		}
	}
	return text
}

var (
	// pythonKey matches the key in 'name': x, ['name'] = x and dict(name=x).
	pythonKey = memo.Regexp(`["'](\w+)["']\s*(?::|\]\s*=)|[(,]\s*(\w+)\s*=[^=]`)
	// pythonName matches such a key if it is quoted, and the name of a function.
	pythonName = memo.Regexp(`["'](\w+)["']\s*(?::|\]\s*=)|def (\w+)`)
	nextDef    = memo.Regexp(`\n\s*(?:def|class) `)
	word       = memo.Regexp(`\w+`)
)

// exportedNames returns the keys of the dictionary that a method of a Python file returns.
// If the method does not spell them out, any key or function in the file may be one.
func exportedNames(python, method string) (names []string) {
	_, body, hasMethod := strings.Cut(python, "def "+method+"(")
	if !hasMethod {
		return nil
	}
	matches := pythonKey().FindAllStringSubmatch(nextDef().Split(body, 2)[0], -1)
	if matches == nil {
		matches = pythonName().FindAllStringSubmatch(python, -1)
	}
	for _, match := range matches {
		names = append(names, match[1]+match[2])
	}
	return names
}

// moduleSearch is all that the search for a task's module depends on.
type moduleSearch struct{ name, dir, collections string }

// EffectsOf returns the hidden effects of a step's task in a play, or nil if it has none.
func (p *Plugins) EffectsOf(body *Body, step *Step) *Effects {
	name, collections := step.Task.Module, step.Keywords.collections
	if step.Loads != nil && step.Loads.isUnread() {
		return &Effects{SetsFacts: true}
	}
	if step.Task.Kind != Other || p.linker == nil {
		return nil
	}
	if step.Role != nil && step.Role.collections != nil {
		collections = slices.Concat(collections, step.Role.collections)
	}
	if p.actions[name] == nil && p.modules[name] == nil && len(collections) == 0 && !strings.Contains(name, ".") {
		return effectsByName(name)
	}
	return p.effects.Get(moduleSearch{name, body.Dir, strings.Join(collections, " ")}, func() *Effects {
		return p.findEffects(name, body.Dir, collections)
	})
}

func (p *Plugins) findEffects(name, dir string, collections []string) *Effects {
	action, module := p.textOf(p.actions[name]...), p.textOf(p.modules[name]...)
	for _, collection := range append([]string{""}, collections...) {
		if root, rest := p.linker.collection(strings.TrimPrefix(collection+"."+name, "."), dir); root != "" {
			action += p.textOf(filepath.Join(root, "plugins", "action", rest+".py"))
			module += p.textOf(filepath.Join(root, "plugins", "modules", rest+".py"))
		}
	}
	if action+module == "" {
		return effectsByName(name)
	}
	effects := &Effects{AddsGroups: addsGroups().MatchString(action)}
	if effects.SetsFacts = strings.Contains(action+module, "ansible_facts"); effects.SetsFacts {
		addNames(&effects.Facts, word().FindAllString(action+module, -1)...)
	} else if !effects.AddsGroups {
		return nil
	}
	return effects
}

var addsGroups = memo.Regexp(`\b(add_host|add_group|group_by)\b`)

// effectsByName returns the effects of a module whose source is not here. By Ansible's convention, the name of one
// that returns facts ends in _facts, or in _vars if it loads a file as include_vars does.
func effectsByName(module string) *Effects {
	switch module {
	case "package_facts":
		return &Effects{Facts: map[string]bool{"packages": true}}
	case "service_facts":
		return &Effects{Facts: map[string]bool{"services": true}}
	case "getent":
		return &Effects{Facts: map[string]bool{"getent_passwd": true, "getent_group": true, "getent_shadow": true}}
	case "gather_facts":
		return nil
	}
	if strings.HasSuffix(module, "_facts") || strings.HasSuffix(module, "_vars") {
		return &Effects{SetsFacts: true}
	}
	return nil
}
