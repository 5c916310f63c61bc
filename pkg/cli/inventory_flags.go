package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/similar"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// inventoryFlags say which inventory a command reads.
type inventoryFlags struct {
	sources    []string
	snapshot   string
	runScripts bool
}

func (f *inventoryFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.sources, "inventory", "i", nil, "inventory `source`: a file, a folder or hosts with commas (repeatable)")
	flags.StringVar(&f.snapshot, "snapshot", "", "add the JSON of ansible-inventory --list or of a script from `file` (- for standard input)")
	flags.BoolVar(&f.runScripts, "run-scripts", false, "let inventory scripts run")
}

// load reads the one inventory that Ansible would use in the working directory, and says on standard error
// what was left out. Where Ansible would not start, or a source does not parse, it says why and returns errFindings.
func (f *inventoryFlags) load(ctx context.Context, a *app) (*inventory.Inventory, *ansiblecfg.Config, error) {
	config, err := a.ansibleConfig()
	if err != nil {
		return nil, nil, err
	}
	sources, err := f.chooseSources(a, config)
	if err != nil {
		return nil, nil, err
	}
	snapshot, err := f.readSnapshot(a)
	if err != nil {
		return nil, nil, err
	}
	inv := inventory.Load(ctx, sources, inventory.Options{Tree: a.tree, Config: config, Dir: a.dir, Snapshot: snapshot, RunScripts: f.runScripts})
	if ctx.Err() != nil {
		return nil, nil, ctx.Err()
	}
	a.sayUnchecked(inv.Unchecked)
	if !inv.Failed {
		return inv, config, nil
	}
	for _, finding := range slices.SortedFunc(slices.Values(inv.Findings), diag.Compare) {
		if finding.Severity == diag.Error {
			a.sayError(finding.Span, finding.Message, finding.Details...)
		}
	}
	return nil, nil, errFindings
}

// ansibleConfig returns the settings of an Ansible started in the working directory.
func (a *app) ansibleConfig() (*ansiblecfg.Config, error) {
	config, err := ansiblecfg.Load(a.tree, a.dir, a.getenv)
	for _, skipped := range config.PassedOver() {
		if !skipped.Outranked {
			a.say("%s: not read: %s", source.Rel(a.dir, skipped.Path), skipped.Reason)
		}
	}
	if fault, ok := errors.AsType[*ansiblecfg.Error](err); ok {
		a.sayError(fault.Span, fault.Message)
		return nil, errFindings
	}
	return config, nil
}

// chooseSources returns the sources of -i, or else those of the configuration. All of them exist.
func (f *inventoryFlags) chooseSources(a *app, config *ansiblecfg.Config) ([]string, error) {
	switch {
	case len(f.sources) > 0:
		return f.sources, f.checkSources(a)
	case len(config.Inventory) > 0:
		for _, path := range config.Inventory {
			if err := a.mustExist(path); err != nil {
				return nil, fmt.Errorf("the inventory that %s names: %w", config.Setting("inventory").Origin, err)
			}
		}
		return config.Inventory, nil
	case f.snapshot != "":
		return nil, nil
	case a.mustExist(ansiblecfg.DefaultInventory) == nil:
		a.say("invcheck: no inventory is given or configured, so Ansible's default is read: %s", ansiblecfg.DefaultInventory)
		return []string{ansiblecfg.DefaultInventory}, nil
	}
	return nil, errors.New("no inventory is given or configured; pass -i, or set inventory in ansible.cfg")
}

// checkSources fails for a value of -i that is neither a path that exists nor a list of hosts.
func (f *inventoryFlags) checkSources(a *app) error {
	for _, text := range f.sources {
		if text == "" {
			return errors.New("--inventory is empty")
		}
		if !strings.Contains(text, ",") {
			if err := a.mustExist(text); err != nil {
				return err
			}
		}
	}
	return nil
}

// readSnapshot returns nil without --snapshot.
func (f *inventoryFlags) readSnapshot(a *app) (*source.File, error) {
	switch f.snapshot {
	case "":
		return nil, nil
	case "-":
		data, err := io.ReadAll(io.LimitReader(a.stdin, source.MaxFileSize+1))
		if len(data) > source.MaxFileSize {
			err = fmt.Errorf("the snapshot is larger than the limit of %d MiB for one file", source.MaxFileSize>>20)
		}
		return source.NewFile("<stdin>", string(data)), err
	}
	if err := a.mustExist(f.snapshot); err != nil {
		return nil, err
	}
	file, err := a.tree.Read(source.Abs(a.dir, f.snapshot))
	if err != nil {
		return nil, fmt.Errorf("%q: %w", f.snapshot, err)
	}
	return file, nil
}

// mustExist fails for a missing path, and names a path near it that exists.
func (a *app) mustExist(path string) error {
	path = source.Abs(a.dir, path)
	if a.tree.Entry(path).Kind != source.Missing {
		return nil
	}
	if near := a.nearPath(path); near != "" {
		return fmt.Errorf("%q does not exist; did you mean %q?", source.Rel(a.dir, path), source.Rel(a.dir, near))
	}
	return fmt.Errorf("%q does not exist", source.Rel(a.dir, path))
}

// nearPath corrects each part of path that does not exist, or returns "".
func (a *app) nearPath(path string) string {
	if a.tree.Entry(path).Kind != source.Missing {
		return path
	}
	dir, name := filepath.Dir(path), filepath.Base(path)
	if dir == path {
		return ""
	}
	if dir = a.nearPath(dir); dir == "" {
		return ""
	}
	stem := func(name string) string { return cmp.Or(strings.TrimSuffix(name, filepath.Ext(name)), name) }
	entries, _ := a.tree.List(dir) // A folder that cannot be listed has no suggestions.
	var all, sameStem []string
	for _, entry := range entries {
		if entry.Name == name {
			return filepath.Join(dir, name)
		}
		if all = append(all, entry.Name); stem(entry.Name) == stem(name) {
			sameStem = append(sameStem, entry.Name)
		}
	}
	near, ok := similar.Closest(name, all)
	if len(sameStem) > 0 && !slices.Contains(sameStem, near) {
		near, ok = sameStem[0], true
	}
	if !ok {
		return ""
	}
	return filepath.Join(dir, near)
}
