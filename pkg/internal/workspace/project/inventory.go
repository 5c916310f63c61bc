package project

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

// Inventory is one cluster or environment.
type Inventory struct {
	// Inventory is the graph to check code against. If a source is broken, it is the graph that the author intended.
	*inventory.Inventory
	// AsRead is the graph that Ansible would get. It holds the findings about the sources.
	AsRead *inventory.Inventory
	// Name is the absolute path of the folder or the file.
	Name    string
	Sources []string
	Config  *ansiblecfg.Config
	// StartDir is the folder whose Ansible settings apply, and Home the one that the inventory belongs to.
	StartDir, Home string
	// ConfigFile is the value of ANSIBLE_CONFIG in the commands that use the inventory, or "".
	ConfigFile string
	Evidence   diag.Evidence
	// Origin says why these sources form an inventory.
	Origin string
	// InactiveKind is why the inventory is inactive, or "" if it describes real machines.
	InactiveKind convention.InactiveKind
	// Configured is set when Ansible would use the inventory by default.
	Configured bool
	// Assembled is set when discovery guessed its sources.
	Assembled bool
	// Absent are the sources that ansible.cfg names, and that exist only where Ansible runs.
	Absent []string
	// Sample is set when the inventory has no hosts or is a Template. Its names are checked, but empty groups are not
	// reported.
	Sample, Template bool
	// Generated is set for a Molecule scenario, whose settings are its one source.
	Generated *inventory.Generated
	// Snapshot replaces the sources that are not run. RunScripts allows inventory scripts to run.
	Snapshot   *source.File
	RunScripts bool

	tree   *source.Tree
	loaded sync.Once
}

// Load reads an inventory's sources. Later calls do nothing.
func (l *Loader) Load(ctx context.Context, inv *Inventory) {
	inv.loaded.Do(func() {
		inv.tree, inv.Config = l.Tree, l.configOf(inv)
		if inv.Snapshot == nil && !inv.RunScripts && !inv.IsPlaceholder() {
			inv.Snapshot = l.SnapshotFor(append([]string{inv.Name}, inv.Sources...)...)
		}
		options := inventory.Options{
			Tree: l.Tree, Config: inv.Config, Dir: l.Dir, Snapshot: inv.Snapshot, RunScripts: inv.RunScripts,
			ExtraVars: l.extraValues(inv.Config.MergeHashes), MayAppear: l.MayAppear,
			Overrides: func() jinja.Overrides {
				return playbook.InventoryOverrides(l.Tree, inv.Config, l.PlaybookDirs()...)
			},
			// The active profiles depend on what is loaded, so use all of them. Here a rename only produces a
			// suggestion.
			Renames: func() []similar.Rename { return l.Settings.Profile(func(string) bool { return true }).Renames },
		}
		if file, err := l.Tree.Read(inv.Name); inv.Template && err == nil {
			inv.AsRead = inventory.LoadTemplate(file, options)
		} else if inv.Generated != nil {
			inv.AsRead = inventory.LoadGenerated(ctx, inv.Generated, options)
		} else {
			inv.AsRead = inventory.Load(ctx, inv.Sources, options)
		}
		inv.Inventory = inv.AsRead.Recovered()
		inv.Open = inv.Open || inv.IsPlaceholder()
		inv.Sample = inv.Template || inv.HostCount() == 0 && !inv.Open
	})
}

// VarsKey returns a key that is equal for playbook folders whose plays get the same variables from the inventory:
// all those without group_vars and host_vars share one.
func (inv *Inventory) VarsKey(playbookDir string) string {
	has := func(name string) bool { return inv.tree.In(playbookDir, name).Kind != source.Missing }
	if playbookDir == "" || has(inventory.GroupVarsDir) || has(inventory.HostVarsDir) {
		return playbookDir
	}
	return "none" // Other keys are absolute paths.
}

// SnapshotFor returns the snapshot that the settings name for one of the sources, or for something in one, or nil.
func (l *Loader) SnapshotFor(sources ...string) *source.File {
	for _, snapshot := range l.Settings.Snapshots {
		holdsSource := func(src string) bool { return source.Within(source.Abs(l.Dir, src), snapshot.Source) }
		if slices.ContainsFunc(sources, holdsSource) {
			return snapshot.File
		}
	}
	return nil
}

// extraValues returns the -e values for the constructed plugin. It is nil without -e, since a real run may then have
// any values.
func (l *Loader) extraValues(merges bool) *value.Map {
	if len(l.ExtraVars) == 0 ||
		slices.ContainsFunc(l.ExtraVars, func(f *playbook.File) bool { return f.Problem != "" }) {
		return nil
	}
	values := new(value.Map)
	for _, file := range l.ExtraVars {
		for _, v := range file.Vars {
			given := v.Data.Value(func(*playbook.Data) any { return jinja.Unknown{} })
			if earlier, isSet := values.Get(v.Name); isSet && merges {
				given = value.Merge(earlier, given)
			}
			values.Set(v.Name, given)
		}
	}
	return values
}

// IsPlaceholder reports whether this is an empty inventory for playbooks that have none. Any name may exist in it.
func (inv *Inventory) IsPlaceholder() bool { return inv.Name == "" }

// IsComplete reports whether all the inventory's groups and hosts are known.
func (inv *Inventory) IsComplete() bool { return !inv.Open && !inv.Sample }

// Holds reports whether path is one of the sources, or is inside one.
func (inv *Inventory) Holds(tree *source.Tree, path string) bool {
	return slices.ContainsFunc(inv.Sources, func(src string) bool {
		return source.Within(src, path) ||
			filepath.Base(src) == filepath.Base(path) && tree.Real(src) == tree.Real(path)
	})
}

// Has reports whether name is a group or a host.
func (inv *Inventory) Has(name string) bool { return inv.HasHost(name) || inv.Group(name) != nil }

// MayDefine reports whether the inventory has a name, or may get it from a plugin's settings or a template's
// placeholder. A pattern as broad as *_* does not count.
func (inv *Inventory) MayDefine(name string) bool {
	matches := func(glob string) bool { return playbook.IsSpecific(glob) && pattern.Glob(glob, name) }
	return inv.Has(name) || slices.ContainsFunc(inv.Families, matches)
}

// FitsPlaceholder reports whether the inventory is a template that may define a name once it is filled in.
func (inv *Inventory) FitsPlaceholder(name string) bool {
	matches := func(glob string) bool { return glob != "*" && pattern.Glob(glob, name) }
	return inv.Template && slices.ContainsFunc(inv.Families, matches)
}

// HasHost reports whether name is a declared host.
func (inv *Inventory) HasHost(name string) bool {
	_, isHost := inv.HostID(name)
	return isHost
}

// HostsOf returns the hosts of a group and of its children, or none if there is no such group.
func (inv *Inventory) HostsOf(group string) []inventory.HostID {
	hosts, _ := inv.GroupHosts(group)
	return hosts
}

// GroupName returns the name that Ansible uses for a group that group_by or add_host creates.
func (inv *Inventory) GroupName(name string) string {
	if inv.Config.GroupNames.Replaces() {
		return inventory.SafeName(name)
	}
	return name
}

// VarsOnlyGroups returns the names in group_vars that are not groups of the inventory. A run may still create them.
func (inv *Inventory) VarsOnlyGroups(playbookDir string) []string {
	var names []string
	for _, entry := range inv.GroupVarsEntries(playbookDir) {
		if name := VarsName(inv.Config, entry); inv.Group(name) == nil && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// VarsName returns the group or host for which Ansible would read an entry of group_vars or host_vars.
func VarsName(config *ansiblecfg.Config, entry source.Entry) string {
	for _, extension := range config.YAMLExtensions {
		if name, ok := strings.CutSuffix(entry.Name, extension); ok && extension != "" {
			return name
		}
	}
	return entry.Name
}

// Owns reports whether path is a source of the inventory or holds its variables.
func (inv *Inventory) Owns(path string) bool {
	return slices.Contains(inv.Files, path) || slices.ContainsFunc(inv.VarsDirs, func(dir string) bool {
		return source.Within(filepath.Join(dir, inventory.GroupVarsDir), path) ||
			source.Within(filepath.Join(dir, inventory.HostVarsDir), path)
	})
}

// HasOnlyLocalhost reports whether localhost is the inventory's one host.
func (inv *Inventory) HasOnlyLocalhost() bool {
	return inv.HostCount() == 1 && inventory.IsLocalhost(inv.HostName(0))
}
