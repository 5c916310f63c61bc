// Package ansiblecfg finds the settings that Ansible would run with, and where each came from.
package ansiblecfg

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/release"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// DefaultInventory is what Ansible reads when nothing names an inventory.
const DefaultInventory = "/etc/ansible/hosts"

// Config holds the settings that change how inventories, variables, patterns and roles are read. Paths are absolute.
type Config struct {
	// Release is the release of ansible-core whose behaviour is followed.
	Release release.Release
	// File is the ansible.cfg that applies, or nil.
	File *source.File
	// Inventory is empty when only DefaultInventory would apply.
	Inventory                  []string
	RolesPath, CollectionsPath []string
	// Mistake is set when File tries to name an inventory that Ansible does not find because of how it is written.
	Mistake *Mistake
	// PlaybookDir is used as the playbook's folder when there is no playbook. It may be "".
	PlaybookDir string

	// InventoryPlugins are tried on each source in this order.
	InventoryPlugins []string
	// InventoryPluginPath lists the folders that hold inventory plugins outside collections.
	InventoryPluginPath []string
	// PluginPaths gives the folders that the settings add to each usual one: library, filter_plugins and so on.
	PluginPaths map[string][]string
	// UnparsedFails stops Ansible when no source can be parsed, and AnyUnparsedFails when any cannot.
	UnparsedFails, AnyUnparsedFails bool
	// IgnoreExtensions are suffixes, and IgnorePatterns Python regexes, of the file names that an inventory folder
	// skips.
	IgnoreExtensions, IgnorePatterns []string
	// YAMLExtensions are the extensions of variables files, and YAMLInventoryExtensions those that the yaml plugin
	// accepts.
	YAMLExtensions, YAMLInventoryExtensions []string

	GroupNames    GroupNames
	DuplicateKeys Reaction
	// PatternMismatch is host_pattern_mismatch: what happens when a term matches nothing.
	PatternMismatch Reaction

	VarsPlugins []string
	// VarsAtStart is set when group_vars and host_vars are read only while the inventory loads. Those beside a playbook
	// are then never read. ListsVarsAtStart is the same for ansible-inventory, which ignores run_vars_plugins.
	VarsAtStart, ListsVarsAtStart bool
	// Precedence orders the kinds of group variables, lowest first.
	Precedence []string
	// MergeHashes is hash_behaviour = merge.
	MergeHashes bool
	// PrivateRoleVars hides a role's vars and defaults from the rest of its play.
	PrivateRoleVars bool
	// Strategy is the default strategy of a play.
	Strategy string
	// Jinja2Native preserves the types of templates' results. It matters only before 2.19.
	Jinja2Native bool
	// TruthyConditions is set when a condition may have a value other than a boolean, because of the release or of
	// allow_broken_conditionals.
	TruthyConditions bool
	// ForgivesUndefined is set when a template that reads something undefined stays as it is written, and a condition
	// that does is false. A loop still fails.
	ForgivesUndefined bool
	// CachesFacts is set when facts persist between runs, so that the constructed plugin sees them.
	CachesFacts bool
	// UseExtraVars is the default of use_extra_vars in the constructed plugin, and GeneratorUsesExtraVars in the
	// generator plugin.
	UseExtraVars, GeneratorUsesExtraVars bool

	settings   []Setting
	passedOver []Skipped
}

// GroupNames is what Ansible does with characters that it calls invalid in a group's name.
type GroupNames string

const (
	KeepAndWarn     GroupNames = "never"
	KeepSilently    GroupNames = "ignore"
	ReplaceAndWarn  GroupNames = "always"
	ReplaceSilently GroupNames = "silently"
)

// Replaces reports whether such characters become underscores.
func (g GroupNames) Replaces() bool { return g == ReplaceAndWarn || g == ReplaceSilently }

// Reaction is what Ansible does about questionable input.
type Reaction uint8

const (
	Warn Reaction = iota
	Ignore
	Fail
)

// Setting is the effective value of one setting.
type Setting struct {
	// Name is the key in ansible.cfg, and Value is as written.
	Name, Value string
	// Origin is FromDefault, FromFile, or the name of an environment variable.
	Origin string
	// Span is the value in the file, if it came from there.
	Span source.Span
	// Overridden are the values of lower precedence that were also given, highest first.
	Overridden []Setting
}

// The origins of a setting other than an environment variable.
const (
	FromDefault = "default"
	FromFile    = "ansible.cfg"
)

// Skipped is a configuration file that Ansible does not read.
type Skipped struct {
	Path, Reason string
	// Outranked is set when the only reason is that another file comes first.
	Outranked bool
}

// Error is an error in the settings that keeps Ansible from starting. Span is zero if it is in the environment.
type Error struct {
	Span    source.Span
	Message string
}

func (e *Error) Error() string { return e.Message }

// Load returns the settings that release r uses when it starts in dir. An empty variable counts as unset. Any error is
// an *Error, and the Config then has defaults in place of what could not be read.
func Load(r release.Release, tree *source.Tree, dir string, getenv func(string) string) (*Config, error) {
	l := loader{Config: &Config{Release: r}, tree: tree, dir: dir, getenv: getenv}
	if path := l.find(); path != "" {
		l.read(path)
	}
	l.resolve()
	if l.err != nil {
		return l.Config, l.err
	}
	return l.Config, nil
}

// Settings returns every setting that Config holds, in a fixed order.
func (c *Config) Settings() []Setting { return c.settings }

// Setting returns the setting with this name, which must be among Settings.
func (c *Config) Setting(name string) Setting {
	return c.settings[slices.IndexFunc(c.settings, func(s Setting) bool { return s.Name == name })]
}

// Skipped returns the configuration files that Ansible ignores although a user may expect it to read them.
func (c *Config) Skipped() []Skipped { return c.passedOver }

type loader struct {
	*Config
	tree     *source.Tree
	dir      string
	getenv   func(string) string
	sections sections
	err      *Error
}

// fail records the first error only, because Ansible stops there.
func (l *loader) fail(at source.Span, message string) {
	if l.err == nil {
		l.err = &Error{Span: at, Message: message}
	}
}
