package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
	"github.com/invcheck/invcheck/pkg/internal/lint/rules"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
	"github.com/invcheck/invcheck/pkg/internal/workspace/settings"
)

// inventoryFlags select the inventory that a command reads.
type inventoryFlags struct {
	sources    []string
	snapshot   string
	runScripts bool
}

func (f *inventoryFlags) register(cmd *cobra.Command) {
	f.registerSources(cmd)
	f.registerDynamic(cmd)
}

// registerDynamic adds the flags for dynamic sources: scripts and plugins.
func (f *inventoryFlags) registerDynamic(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.snapshot, "snapshot", "",
		"for the sources that are not run, read the output of invcheck snapshot from `file` (- for standard input)")
	flags.BoolVar(&f.runScripts, "run-scripts", false, "let inventory scripts run")
}

func (f *inventoryFlags) registerSources(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&f.sources, "inventory", "i", nil,
		"inventory `source`: a file, a folder or a comma-separated host list (repeatable)")
}

// load reads the inventory that Ansible would use in the working directory, and prints what was skipped on standard
// error. If Ansible would not start, or a source does not parse, it prints why and returns errFindings.
func (f *inventoryFlags) load(ctx context.Context, a *app) (*inventory.Inventory, *ansiblecfg.Config, error) {
	request := discover.Request{
		Tree: a.tree, Dir: a.dir, Getenv: a.getenv, RuleNames: rules.Names(), Release: a.release.chosen,
	}
	loader, err := request.Loader()
	if err != nil {
		a.say("invcheck: the settings are ignored: %v", err)
	}
	config, err := a.ansibleConfig(loader)
	if err != nil {
		return nil, nil, err
	}
	sources, err := f.chooseSources(a, config, loader.Settings)
	if err != nil {
		return nil, nil, err
	}
	snapshot, err := f.readSnapshot(a)
	if err != nil {
		return nil, nil, err
	}
	if snapshot == nil && !f.runScripts {
		snapshot = loader.SnapshotFor(sources...)
	}
	inv := inventory.Load(ctx, sources, inventory.Options{
		Tree: a.tree, Config: config, Dir: a.dir,
		Snapshot: snapshot, RunScripts: f.runScripts, ExtraVars: new(value.Map),
		Overrides: func() jinja.Overrides { return playbook.InventoryOverrides(a.tree, config) },
	})
	if ctx.Err() != nil {
		return nil, nil, ctx.Err()
	}
	a.sayUnchecked(inv.Unchecked)
	if path, setting, stops := inv.StopsWithoutPassword(); stops && !inv.Failed {
		a.sayError(source.NameOf(path),
			"the source is encrypted, and without its password Ansible stops, since "+setting+" is on")
		return nil, nil, errFindings
	}
	return inv, config, a.refuseFailed(inv)
}

// refuseFailed prints why a source does not parse, and returns errFindings. It returns nil if all sources parse.
func (a *app) refuseFailed(inv *inventory.Inventory) error {
	if !inv.Failed {
		return nil
	}
	for _, finding := range inv.Errors() {
		a.sayError(finding.Span, finding.Message, finding.Details...)
	}
	return errFindings
}

// ansibleConfig returns the configuration that Ansible would use in the working directory.
func (a *app) ansibleConfig(loader *project.Loader) (*ansiblecfg.Config, error) {
	config, err := loader.Config(a.dir)
	for _, skipped := range config.Skipped() {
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

// chooseSources returns the sources of -i, or else those of the configuration, or else Ansible's default.
func (f *inventoryFlags) chooseSources(a *app, config *ansiblecfg.Config, own *settings.Settings) ([]string, error) {
	sources, err := discover.Request{Tree: a.tree, Dir: a.dir, Sources: f.sources}.ChosenSources(config)
	switch {
	case err != nil || len(sources) > 0 || f.snapshot != "":
		return sources, err
	case a.tree.Entry(source.Abs(a.dir, ansiblecfg.DefaultInventory)).Kind != source.Missing:
		a.say("invcheck: no inventory is given or configured, so Ansible's default is read: %s",
			ansiblecfg.DefaultInventory)
		return []string{ansiblecfg.DefaultInventory}, nil
	}
	if listed := a.listedChoices(own); listed != nil {
		return nil, fmt.Errorf("this command reads what Ansible would, and Ansible does not read %s; "+
			"set inventory in ansible.cfg, or pass:\n  %s",
			settings.FileName, strings.Join(listed, "\n  "))
	}
	return nil, errors.New("no inventory is given or configured; pass -i, or set inventory in ansible.cfg")
}

// listedChoices returns the flags for each inventory that the settings list, or nil.
func (a *app) listedChoices(own *settings.Settings) (choices []string) {
	inRuns := lists.Map(own.Runs, func(run settings.Run) settings.Inventory { return run.Inventory })
	for _, inv := range slices.Concat(own.Inventories, inRuns) {
		if flags := a.sourceFlags(inv.Sources); !slices.Contains(choices, flags) {
			choices = append(choices, flags)
		}
	}
	return choices
}

// sourceFlags returns the -i flags that name sources, ready to paste.
func (a *app) sourceFlags(sources []string) string {
	flag := func(src string) string { return "-i " + report.Safe(report.ShellWord(source.Rel(a.dir, src))) }
	return strings.Join(lists.Map(sources, flag), " ")
}
