package invcheck

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/lint/rules"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
	"github.com/invcheck/invcheck/pkg/internal/workspace/settings"
)

// Inventory is the groups and hosts that Ansible reads from some sources.
// It comes from [LoadInventory], and is safe for concurrent use.
type Inventory struct {
	graph     *inventory.Inventory
	unchecked []Unchecked
}

// LoadInventory reads sources as Ansible's -i does when started in dir, where "" is the working directory.
// With no source it reads those that ansible.cfg or ANSIBLE_INVENTORY names; it never falls back to a default.
// If Ansible would reject a source, the error lists each problem with its position.
func LoadInventory(ctx context.Context, dir string, sources ...string) (*Inventory, error) {
	r, err := newRequest(dir)
	if err != nil {
		return nil, err
	}
	r.RuleNames = rules.Names()
	var unread []diag.Unchecked
	loader, err := r.Loader()
	if fault, ok := errors.AsType[*settings.Error](err); ok {
		unread = append(unread, diag.Unchecked{Path: fault.Span.Path(), Reason: fault.Message, Kind: diag.Unreadable})
	}
	config, err := loader.Config(r.Dir)
	if fault, ok := errors.AsType[*ansiblecfg.Error](err); ok {
		return nil, errorAt(r.Dir, fault.Span, fault.Message)
	}
	for _, skipped := range config.Skipped() {
		if !skipped.Outranked {
			unread = append(unread, diag.Unchecked{Path: skipped.Path, Reason: skipped.Reason})
		}
	}
	r.Sources = sources
	if sources, err = r.ChosenSources(config); err != nil {
		return nil, err
	}
	if len(sources) == 0 {
		faults := []error{errors.New("no inventory is given or configured")}
		for _, file := range unread {
			faults = append(faults, errorAt(r.Dir, source.NameOf(file.Path), file.Reason))
		}
		return nil, errors.Join(faults...)
	}
	graph := inventory.Load(ctx, sources, inventory.Options{
		Tree: r.Tree, Config: config, Dir: r.Dir,
		Snapshot: loader.SnapshotFor(sources...), ExtraVars: new(value.Map),
		Overrides: func() jinja.Overrides { return playbook.InventoryOverrides(r.Tree, config) },
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if graph.Failed {
		faults := []error{errors.New("an inventory source does not parse")}
		for _, f := range graph.Errors() {
			faults = append(faults, errorAt(r.Dir, f.Span, f.Message))
		}
		return nil, errors.Join(faults...)
	}
	return &Inventory{graph, uncheckedOf(r.Dir, append(unread, graph.Unchecked...))}, nil
}

func errorAt(dir string, at source.Span, message string) error {
	if message = diag.MaskMessage(message); at.File == nil {
		return errors.New(message)
	}
	return fmt.Errorf("%s: %s", at.Label(dir), message)
}

// Groups returns the names of all groups in order of creation, "all" and "ungrouped" first.
func (inv *Inventory) Groups() []string { return inv.graph.GroupNames() }

// Unchecked returns what was not read or run. If it is not empty, hosts and groups may be missing.
func (inv *Inventory) Unchecked() []Unchecked { return slices.Clone(inv.unchecked) }

// Matches is what a host pattern resolves to.
type Matches struct {
	// Hosts are in Ansible's order, each once.
	Hosts []string
	// Unmatched are the names, globs and regular expressions in the pattern that match no group and no host.
	Unmatched []string
}

// Match resolves a host pattern, as `ansible PATTERN --list-hosts` does. A group name matches the group's hosts, and
// "all" matches every host. It fails for a term that cannot be resolved, such as a bad regular expression or a
// subscript past the end.
func (inv *Inventory) Match(hostPattern string) (Matches, error) {
	result, err := pattern.Match(inv.graph, pattern.ParseAs(inv.graph.Release(), hostPattern))
	if err != nil {
		return Matches{}, errors.New(err.Error()) // The error's type is not part of the API.
	}
	var matches Matches
	for _, h := range result.Hosts {
		matches.Hosts = append(matches.Hosts, inv.graph.HostName(h))
	}
	for _, term := range result.Unmatched {
		matches.Unmatched = append(matches.Unmatched, term.Name)
	}
	return matches, nil
}
