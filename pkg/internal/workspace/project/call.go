package project

import (
	"cmp"
	"maps"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/ansible/cmdline"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Call is an invocation of Ansible that is written down: a command, a run in the settings, or a Molecule scenario.
type Call struct {
	// Span is where it is written.
	Span     source.Span
	Evidence diag.Evidence
	// Inventory is nil if it is unknown, or is not among those that are checked.
	Inventory *Inventory
	// Unsure is set when unknown arguments or environment variables may change the inventory or the run.
	Unsure bool
	// CachesFacts is set when its own environment may turn on a persistent fact cache.
	CachesFacts bool
	// Pattern is that of an ad hoc command. Both it and Limit hold only the terms that are literal.
	Pattern, Limit  []cmdline.Term
	HasUnknownTerms bool
	// ExtraVars are the values of -e as they are written.
	ExtraVars []cmdline.Word
	Misspelt  []MisspeltPath
	// StatedBy is the call that owns this call's runs: itself, or an earlier one with the same arguments. It is nil if
	// the call has no run.
	StatedBy *Call
}

// MisspeltPath is an inventory or playbook path in a command that does not exist, although a similar path does.
type MisspeltPath struct {
	Word       cmdline.Word
	IsPlaybook bool
	// Name is the path and Suggestion the similar one, both relative to the command's folder.
	Name, Suggestion string
	// MayBeMade is set when another program runs first, which may create the file.
	MayBeMade bool
}

// configOf returns the Ansible settings with which an inventory is read.
func (l *Loader) configOf(inv *Inventory) *ansiblecfg.Config {
	usual := l.ConfigAt(inv.StartDir)
	environment := map[string]string{}
	if inv.Generated != nil {
		maps.Copy(environment, inv.Generated.Environment)
	}
	if inv.ConfigFile != "" {
		environment["ANSIBLE_CONFIG"] = inv.ConfigFile
	}
	if len(environment) == 0 {
		return usual
	}
	// On error, use the settings that could be read. They are closer than those of another file.
	config, _ := ansiblecfg.Load(usual.Release, l.Tree, inv.StartDir, func(name string) string {
		return cmp.Or(environment[name], l.Getenv(name))
	})
	return config
}
