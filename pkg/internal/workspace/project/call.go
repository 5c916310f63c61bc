package project

import (
	"github.com/invcheck/invcheck/pkg/internal/ansible/cmdline"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Call is one start of Ansible as somebody wrote it down: a command, a run in the settings, or a Molecule scenario.
type Call struct {
	// Span is where it is written.
	Span     source.Span
	Evidence diag.Evidence
	// Inventory is nil if it cannot be told, or is not among those that are checked.
	Inventory *Inventory
	// Unsure is set when arguments or an environment that were not read may choose another inventory, or other playbooks.
	Unsure bool
	// Pattern is that of an ad hoc command. Both it and Limit hold only the terms that are literal.
	Pattern, Limit  []cmdline.Term
	HasUnknownTerms bool
	// ExtraVars are the values of -e as they are written.
	ExtraVars []cmdline.Word
	Misspelt  []MisspeltPath
	// StatedBy is the call whose pairs are its runs: itself, or an earlier one that states the same. It is nil if it has no run.
	StatedBy *Call
}

// MisspeltPath is an inventory or a playbook that a command names, which is not there although a look-alike is.
type MisspeltPath struct {
	Word       cmdline.Word
	IsPlaybook bool
	// Name is the path and Suggestion its look-alike, both from the command's folder.
	Name, Suggestion string
	// MayBeMade is set when another program runs first, which may make the file.
	MayBeMade bool
}
