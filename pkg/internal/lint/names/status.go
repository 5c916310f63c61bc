package names

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

// Status is what a name is in a run.
type Status uint8

const (
	// Present is a host, or a group that has hosts or will get them from a source that was not read.
	Present Status = iota
	// Empty is a group that is declared with no host.
	Empty
	// Made is a name that a task of the run creates, or would create if a host reached it.
	Made
	// Optional is a group that the inventory need not have.
	Optional
	// Unread is a name that a source which was not read may supply.
	Unread
	// Misspelt is missing or empty because of a mismatch.
	Misspelt
	// Elsewhere is missing here, and defined in another inventory, a scenario or another playbook.
	Elsewhere
	// Nowhere is defined nowhere in the project.
	Nowhere
)

var statusNames = [...]string{"present", "empty", "made", "optional", "unread", "misspelt", "elsewhere", "nowhere"}

func (s Status) String() string { return statusNames[s] }

// Name is the status of a name in a run, with the reason.
type Name struct {
	Status Status
	// Why gives the reason for the status in a few words. It is "" for Present.
	Why string
	// Place is the task, for Made.
	Place source.Span
	// Mismatch is set for Misspelt.
	Mismatch *Mismatch
}

// In returns the status of a name in one of the project's runs.
func (p *Project) In(run *flow.Run, name string) Name {
	return p.scopes[run.Inventory].status(name, run)
}

// Status returns the status of a name in the inventory, whichever of its playbooks is run.
func (s *Scope) Status(name string) Name { return s.status(name, nil) }

// IsMisspelt reports whether a name is part of a mismatch in any inventory.
func (p *Project) IsMisspelt(name string) bool {
	return slices.ContainsFunc(p.Scopes, func(s *Scope) bool { return s.causes[name] != nil })
}

// IsMisspelt reports whether a name's status in the inventory is Misspelt.
func (s *Scope) IsMisspelt(name string) bool { return s.mismatchOf(name) != nil }

// mismatchOf returns the mismatch behind a name, or nil. A typo in the code that another inventory reveals counts too.
func (s *Scope) mismatchOf(name string) *Mismatch {
	if m := s.causes[name]; m != nil || s.Has(name) || inventory.IsLocalhost(name) || s.made[name] {
		return m
	}
	return s.project.misspelt[name]
}

// status returns the status of a name in a run. A nil run means any run on the inventory.
func (s *Scope) status(name string, run *flow.Run) Name {
	p := s.project
	if m := s.mismatchOf(name); m != nil {
		return Name{Status: Misspelt, Why: m.String(), Mismatch: m}
	}
	group := s.Group(name)
	isDeclared := group != nil || s.HasHost(name) || inventory.IsLocalhost(name)
	if !isDeclared {
		if why := s.unreadSource(name, run); why != "" {
			return Name{Status: Unread, Why: why}
		}
	}
	isEmpty := group != nil && len(s.HostsOf(name)) == 0
	switch maker := s.maker(name, run); {
	case maker != nil && (isEmpty || !isDeclared):
		return Name{Status: Made, Why: "a task of " + p.rel(maker.Path()) + " may create it", Place: *maker}
	case isEmpty && !s.Sample && !s.MayFill(group):
		return Name{Status: Empty, Why: "the group is empty"}
	case isDeclared:
		return Name{Status: Present}
	}
	n := p.absence(name)
	if n.Status == Nowhere && (run == nil || run.Evidence < diag.Named) {
		if why := s.unreadElsewhere(name); why != "" {
			return Name{Status: Unread, Why: why}
		}
	}
	return n
}

// maker returns the position of a task that may create a name in the run, or nil.
func (s *Scope) maker(name string, run *flow.Run) *source.Span {
	code := s.Code
	if run != nil {
		code = s.project.CodeOf(run.Program)
	}
	if use := code.Maker(name); use != nil {
		return &use.Span
	}
	if !s.made[name] {
		return nil
	}
	for _, run := range s.runsOr(run) {
		_, isHost := run.HostID(name)
		for _, join := range run.Joins {
			if join.Group == name || isHost && join.Task.Kind == playbook.AddHost {
				return &join.Task.Span
			}
		}
	}
	return nil
}

// runsOr returns run alone, or all runs on the inventory if run is nil.
func (s *Scope) runsOr(run *flow.Run) []*flow.Run {
	if run == nil {
		return s.Runs
	}
	return []*flow.Run{run}
}

// absence returns the status of a name that neither the inventory nor the run has. It alone decides what is optional.
func (p *Project) absence(name string) Name {
	if p.Profile.IsOperatorSupplied(name) {
		return Name{Status: Elsewhere, Why: operatorSupplied}
	}
	if p.Profile.IsOptional(name) {
		return Name{Status: Optional, Why: "the settings or a profile mark it as optional"}
	}
	switch definition := p.Lookup(name).Definition; {
	case definition.Kind == CommentedOut:
		return Name{Status: Optional, Why: p.describe(definition) + ", so it is optional"}
	case definition.Kind != 0 && p.Code.ExpectsAbsence(name):
		return Name{Status: Optional, Why: "the code tests for it, so it is optional"}
	case definition.Kind != 0:
		return Name{Status: Elsewhere, Why: p.describe(definition)}
	case strings.ContainsAny(name, "*?[~") && p.FitsSomeName(name):
		return Name{Status: Elsewhere, Why: "it matches a name in another inventory"}
	}
	return Name{Status: Nowhere, Why: "nothing in the project defines it"}
}
