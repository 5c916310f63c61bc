package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/lint/rules"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// projectFlags select the inventories and playbooks that a command works on.
type projectFlags struct {
	// defaultPaths is set by the commands that use the "paths" setting.
	defaultPaths bool
	inventoryFlags
	playbooks, extraVars []string
	limit                []pattern.Term
}

func (f *projectFlags) register(cmd *cobra.Command) {
	f.inventoryFlags.register(cmd)
	f.registerExtraVars(cmd)
}

func (f *projectFlags) registerExtraVars(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&f.extraVars, "extra-vars", "e", nil,
		"extra `variables`: name=value words, JSON, YAML or @FILE (repeatable)")
}

func (f *projectFlags) registerPlaybooks(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&f.playbooks, "playbook", "p", nil,
		"a `playbook` that runs on the inventory (repeatable)")
}

// request returns what the flags and paths ask for. It reads the snapshot, so call it once.
func (f *projectFlags) request(a *app, paths []string) (discover.Request, error) {
	snapshot, err := f.readSnapshot(a)
	return discover.Request{
		Tree: a.tree, Dir: a.dir, Getenv: a.getenv, RuleNames: rules.Names(),
		Paths: paths, Sources: f.sources, Playbooks: f.playbooks, ExtraVars: f.extraVars, Limit: f.limit,
		Snapshot: snapshot, RunScripts: f.runScripts, Release: a.release.chosen, DefaultPaths: f.defaultPaths,
		Opened: a.mask.learn,
	}, err
}

// open loads what the flags and paths ask for.
func (f *projectFlags) open(ctx context.Context, a *app, paths []string) (*discover.Workspace, error) {
	request, err := f.request(a, paths)
	if err != nil {
		return nil, err
	}
	return discover.Open(ctx, request)
}

// openWhole loads the whole project, for the commands that have no flags to name a part of it.
func (a *app) openWhole(ctx context.Context) (*discover.Workspace, error) {
	w, err := new(projectFlags).open(ctx, a, nil)
	if errors.Is(err, discover.ErrNothingToCheck) {
		return nil, errors.New("no inventory and no playbook found here; run this in the project's folder")
	}
	return w, err
}
