package discover

import (
	"fmt"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
	"github.com/invcheck/invcheck/pkg/internal/workspace/settings"
)

// ChosenSources returns the inventory sources that Ansible would read, with no discovery: those of the request,
// or else those that config names. All of them exist. There are none where only Ansible's default would apply.
func (r Request) ChosenSources(config *ansiblecfg.Config) ([]string, error) {
	for _, src := range r.Sources {
		if _, err := project.Locate(r.Tree, r.Dir, src); err != nil && !r.isHostList(src) {
			return nil, err
		}
	}
	if len(r.Sources) > 0 {
		return r.Sources, nil
	}
	for _, path := range config.Inventory {
		if _, err := project.Locate(r.Tree, r.Dir, source.Rel(r.Dir, path)); err != nil {
			return nil, fmt.Errorf("the inventory that %s names: %w", config.Setting("inventory").Origin, err)
		}
	}
	return config.Inventory, nil
}

// Loader returns a loader for the working directory's project, with no discovery. With an error, it has no settings.
func (r Request) Loader() (*project.Loader, error) {
	w := &Workspace{Loader: r.newLoader(), Request: r}
	w.Root = w.findRoot()
	var err error
	if w.Settings, err = settings.Load(r.Tree, w.Root, r.RuleNames, r.Getenv); err != nil {
		w.Settings = new(settings.Settings)
	}
	return w.Loader, err
}
