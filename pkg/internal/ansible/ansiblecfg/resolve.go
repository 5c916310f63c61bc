package ansiblecfg

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// resolve fills in the Config. Each setting lists its possible origins, highest precedence first: environment
// variables, then keys as section.key. The last key is the setting's name.
func (l *loader) resolve() {
	if s := l.setting(DefaultInventory, "ANSIBLE_INVENTORY", "defaults.inventory"); s.Origin != FromDefault {
		l.Inventory = l.paths(s, splitList(s.Value))
		l.Mistake = l.findMisreadValue(s)
	} else {
		l.Mistake = l.findIgnoredLine()
	}
	home := l.setting("~/.ansible", "ANSIBLE_HOME", "defaults.home")
	ansibleHome := home.Value
	if home.Origin == FromFile {
		ansibleHome = l.paths(home, []string{home.Value})[0]
	}
	l.RolesPath = l.searchPath(l.setting(ansibleHome+"/roles:/usr/share/ansible/roles:/etc/ansible/roles",
		"ANSIBLE_ROLES_PATH", "defaults.roles_path"))
	collectionsPlaces := []string{"ANSIBLE_COLLECTIONS_PATH", "defaults.collections_path"}
	if l.Release.TakesPluralCollectionsPaths() {
		collectionsPlaces = []string{"ANSIBLE_COLLECTIONS_PATH", "ANSIBLE_COLLECTIONS_PATHS",
			"defaults.collections_path", "defaults.collections_paths"}
	}
	l.CollectionsPath = l.searchPath(l.namedSetting("collections_path",
		ansibleHome+"/collections:/usr/share/ansible/collections", collectionsPlaces...))
	if s := l.setting("", "ANSIBLE_PLAYBOOK_DIR", "defaults.playbook_dir"); s.Origin != FromDefault {
		l.PlaybookDir = l.paths(s, []string{s.Value})[0]
	}

	const yamlExtensions = ".yml, .yaml, .json"
	l.InventoryPlugins = list(l.setting("host_list, script, auto, yaml, ini, toml", "ANSIBLE_INVENTORY_ENABLED",
		"inventory.enable_plugins"))
	l.InventoryPluginPath = l.searchPath(l.setting(
		ansibleHome+"/plugins/inventory:/usr/share/ansible/plugins/inventory",
		"ANSIBLE_INVENTORY_PLUGINS", "defaults.inventory_plugins"))
	ignored := ".pyc, .pyo, .swp, .bak, ~, .rpm, .md, .txt, .rst, .orig, .cfg, .retry"
	if l.Release.SkipsINIInFolders() {
		ignored += ", .ini"
	}
	l.IgnoreExtensions = list(l.setting(ignored,
		"ANSIBLE_INVENTORY_IGNORE", "inventory.ignore_extensions", "defaults.inventory_ignore_extensions"))
	l.IgnorePatterns = list(l.setting("", "ANSIBLE_INVENTORY_IGNORE_REGEX", "inventory.ignore_patterns",
		"defaults.inventory_ignore_patterns"))
	l.YAMLExtensions = list(l.setting(yamlExtensions, "ANSIBLE_YAML_FILENAME_EXT", "defaults.yaml_valid_extensions"))
	inventoryExtensions := l.lookUp(yamlExtensions, "ANSIBLE_INVENTORY_PLUGIN_EXTS", "ANSIBLE_YAML_FILENAME_EXT",
		"inventory_plugin_yaml.yaml_valid_extensions", "defaults.yaml_valid_extensions")
	l.YAMLInventoryExtensions = list(inventoryExtensions)
	if !slices.Equal(l.YAMLInventoryExtensions, l.YAMLExtensions) {
		inventoryExtensions.Name = "inventory_plugin_yaml." + inventoryExtensions.Name
		l.settings = append(l.settings, inventoryExtensions)
	}
	l.UnparsedFails = l.boolean("ANSIBLE_INVENTORY_UNPARSED_FAILED", "inventory.unparsed_is_failed")
	l.AnyUnparsedFails = l.boolean("ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED", "inventory.any_unparsed_is_failed")

	names := []string{string(KeepAndWarn), string(KeepSilently), string(ReplaceAndWarn), string(ReplaceSilently)}
	l.GroupNames = GroupNames(names[l.choice(names, "ANSIBLE_TRANSFORM_INVALID_GROUP_CHARS",
		"defaults.force_valid_group_names")])
	l.DuplicateKeys = Reaction(l.choice([]string{Warn: "warn", Ignore: "ignore", Fail: "error"},
		"ANSIBLE_DUPLICATE_YAML_DICT_KEY", "defaults.duplicate_dict_key"))
	l.PatternMismatch = Reaction(l.choice([]string{Warn: "warning", Ignore: "ignore", Fail: "error"},
		"ANSIBLE_HOST_PATTERN_MISMATCH", "inventory.host_pattern_mismatch"))

	l.VarsPlugins = list(l.setting("host_group_vars", "ANSIBLE_VARS_ENABLED", "defaults.vars_plugins_enabled"))
	l.resolveVarsStage()
	l.Precedence = list(l.setting(
		"all_inventory, groups_inventory, all_plugins_inventory, all_plugins_play, groups_plugins_inventory, "+
			"groups_plugins_play",
		"ANSIBLE_PRECEDENCE", "defaults.precedence"))
	l.MergeHashes = l.choice([]string{"replace", "merge"}, "ANSIBLE_HASH_BEHAVIOUR", "defaults.hash_behaviour") == 1
	l.PrivateRoleVars = l.boolean("ANSIBLE_PRIVATE_ROLE_VARS", "defaults.private_role_vars")
	l.Strategy = unquote(l.setting("linear", "ANSIBLE_STRATEGY", "defaults.strategy").Value)
	if l.Release.ConvertsText() {
		l.Jinja2Native = l.boolean("ANSIBLE_JINJA2_NATIVE", "defaults.jinja2_native")
	}
	if l.Release.MayForgiveUndefined() {
		strict := l.rareSetting("true", "ANSIBLE_ERROR_ON_UNDEFINED_VARS", "defaults.error_on_undefined_vars")
		l.ForgivesUndefined = !IsTrue(strict.Value)
	}
	broken := l.rareSetting("false", "ANSIBLE_ALLOW_BROKEN_CONDITIONALS", "defaults.allow_broken_conditionals")
	l.TruthyConditions = l.Release.TakesTruthyConditions() || IsTrue(broken.Value)
	cache := l.setting("memory", "ANSIBLE_CACHE_PLUGIN", "defaults.fact_caching")
	l.CachesFacts = IsPersistentCache(unquote(cache.Value))
	l.resolvePluginPaths()
	l.UseExtraVars = l.boolean("ANSIBLE_INVENTORY_USE_EXTRA_VARS", "inventory_plugins.use_extra_vars")
	l.GeneratorUsesExtraVars = IsTrue(l.lookUp("false",
		"ANSIBLE_GENERATOR_USE_EXTRA_VARS", "ANSIBLE_INVENTORY_USE_EXTRA_VARS",
		"inventory_plugin_generator.use_extra_vars", "inventory_plugins.use_extra_vars").Value)
}

// IsPersistentCache reports whether a cache plugin keeps facts between runs.
func IsPersistentCache(plugin string) bool {
	return !slices.Contains([]string{"", "memory", "ansible.builtin.memory", "ansible.legacy.memory"}, plugin)
}

func (l *loader) resolvePluginPaths() {
	for _, folder := range []string{"library", "action_plugins", "filter_plugins", "test_plugins", "lookup_plugins"} {
		if s := l.lookUp("", "ANSIBLE_"+strings.ToUpper(folder), "defaults."+folder); s.Value != "" {
			if l.PluginPaths == nil {
				l.PluginPaths = map[string][]string{}
			}
			l.PluginPaths[folder] = l.searchPath(s)
		}
	}
}

// resolveVarsStage works out when the host_group_vars plugin runs. Its own stage overrides run_vars_plugins.
func (l *loader) resolveVarsStage() {
	l.VarsAtStart = l.choice([]string{"demand", "start"}, "ANSIBLE_RUN_VARS_PLUGINS", "defaults.run_vars_plugins") == 1
	if stage := l.lookUp("", "ANSIBLE_VARS_PLUGIN_STAGE", "vars_host_group_vars.stage"); stage.Value != "" {
		stage.Name = "vars_host_group_vars.stage"
		l.settings = append(l.settings, stage)
		l.VarsAtStart = unquote(stage.Value) == "inventory"
		l.ListsVarsAtStart = l.VarsAtStart
	}
}

// boolean reads a setting that is off by default. As in Ansible, a quoted or unknown word is false.
func (l *loader) boolean(places ...string) bool { return IsTrue(l.setting("false", places...).Value) }

// IsTrue reports whether Ansible reads the text of a setting or a plugin option as true.
func IsTrue(text string) bool {
	return slices.Contains([]string{"y", "yes", "on", "1", "true", "t"}, strings.ToLower(strings.TrimSpace(text)))
}

// namedSetting is like setting, for a setting whose last key is not its usual name.
func (l *loader) namedSetting(name, fallback string, places ...string) Setting {
	s := l.lookUp(fallback, places...)
	s.Name = name
	l.settings = append(l.settings, s)
	return s
}

// setting calls lookUp and records the result for Settings.
func (l *loader) setting(fallback string, places ...string) Setting {
	s := l.lookUp(fallback, places...)
	l.settings = append(l.settings, s)
	return s
}

// rareSetting is like setting, but records only one that is given.
func (l *loader) rareSetting(fallback string, places ...string) Setting {
	s := l.lookUp(fallback, places...)
	if s.Origin != FromDefault {
		l.settings = append(l.settings, s)
	}
	return s
}

func (l *loader) lookUp(fallback string, places ...string) Setting {
	var given []Setting
	var name string
	for _, place := range places {
		section, key, inFile := strings.Cut(place, ".")
		name = key
		if !inFile {
			if value := l.getenv(place); value != "" {
				given = append(given, Setting{Value: value, Origin: place})
			}
		} else if e := l.sections.get(section, key); e != nil {
			given = append(given, Setting{Value: e.value(), Origin: FromFile, Span: e.span})
		}
	}
	if len(given) == 0 {
		return Setting{Name: name, Value: fallback, Origin: FromDefault}
	}
	for i := range given {
		given[i].Name = name
	}
	s := given[0]
	s.Overridden = append(s.Overridden, given[1:]...)
	return s
}

// choice returns the index of a setting's value among choices. The first is the default.
func (l *loader) choice(choices []string, places ...string) int {
	s := l.setting(choices[0], places...)
	value, name := s.Value, s.Origin
	if s.Origin == FromFile {
		value, name = unquote(value), s.Name
	}
	i := slices.Index(choices, value)
	if i < 0 {
		l.fail(s.Span, fmt.Sprintf("%s must be one of %s", name, strings.Join(choices, ", ")))
	}
	return max(i, 0)
}

func (l *loader) searchPath(s Setting) []string { return l.paths(s, strings.Split(s.Value, ":")) }

// paths makes the parts of a setting absolute. Quotes are kept, and an empty part means the base folder.
func (l *loader) paths(s Setting, parts []string) []string {
	base := l.dir
	if s.Origin == FromFile {
		base = filepath.Dir(l.File.Path)
	}
	for i, part := range parts {
		parts[i] = l.path(part, base)
	}
	return parts
}

func splitList(text string) []string {
	items := strings.Split(text, ",")
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return items
}

func list(s Setting) []string {
	if s.Origin == FromDefault && s.Value == "" {
		return nil
	}
	items := splitList(s.Value)
	for i, item := range items {
		items[i] = unquote(item)
	}
	return items
}

func unquote(text string) string {
	last := len(text) - 1
	if last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') && text[last-1] != '\\' {
		return text[1:last]
	}
	return text
}
