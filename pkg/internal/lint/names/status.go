package names

import (
	"cmp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Status is what a name is in a run.
type Status uint8

const (
	// Present is a host, or a group that has hosts or will get them from a source that was not read.
	Present Status = iota
	// Empty is a group that is declared with no host.
	Empty
	// Made is a name that a task of the run makes, or would make if a host got there.
	Made
	// Optional is a group that the inventory may go without.
	Optional
	// Unread is a name that a source which was not read may give.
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

// isThere tells whether the inventory has the name, or the run makes it.
func (s Status) isThere() bool { return s == Present || s == Empty || s == Made }

// Name is the answer to what a name is.
type Name struct {
	Status Status
	// Why gives the reason for the status in a few words. It is "" for Present.
	Why string
	// IsExpected is set when the code is written for the group to be missing.
	IsExpected bool
	// Place is the task, for Made.
	Place source.Span
	// Mismatch is set for Misspelt.
	Mismatch *Mismatch
	// Evidence is what a finding about the name's absence rests on.
	Evidence diag.Evidence

	doubt                                                    string
	isNamedRun, isNamedInventory, isScenario, hasCounterpart bool
}

// Harm says what comes of a name's absence at a place.
type Harm uint8

const (
	// Skips is a play, a test or a file of variables that does nothing.
	Skips Harm = iota
	// FailsOnceOn is a lookup that fails, behind a feature that is switched off.
	FailsOnceOn
	// Fails is a lookup or a pattern at which the run stops.
	Fails
)

// Excuse says why the name's absence may be no mistake, or returns "". The more harm it does, the less will do.
func (n Name) Excuse(harm Harm) string {
	switch {
	case n.doubt != "" || harm == Fails || n.hasCounterpart:
		return n.doubt
	case n.Status == Empty || n.Status == Optional:
		return n.Why
	case harm == FailsOnceOn && n.isScenario:
		return partOfScenario
	case harm == FailsOnceOn && (n.isNamedRun || n.isNamedInventory):
		return ""
	case n.Status == Made || n.Status == Elsewhere && !n.isNamedRun:
		return n.Why
	}
	return ""
}

// In says what a name is in one of the project's runs.
func (p *Project) In(run *flow.Run, name string) Name {
	return p.scopes[run.Inventory].status(name, run)
}

// Status says what a name is for the inventory, whichever of its playbooks is run.
func (s *Scope) Status(name string) Name { return s.status(name, nil) }

// Anywhere says what a name in the project's code is, in the run that gives most reason to call it missing.
func (p *Project) Anywhere(name string) Name {
	var answers []Name
	for _, run := range p.Runs {
		if p.CodeOf(run.Program).Groups.Of(name) != nil {
			n := p.In(run, name)
			if run.MakesUnknown() {
				n.doubt = cmp.Or(n.doubt, makesUnknown)
			}
			answers = append(answers, n)
		}
	}
	if answers == nil { // It stands in the variables of an inventory, or in code that no playbook reaches.
		for _, s := range p.Scopes {
			if s.Code.Groups.Of(name) != nil || p.UnusedCode.Groups.Of(name) != nil {
				answers = append(answers, s.Status(name))
			}
		}
	}
	if answers == nil {
		return Name{Status: Unread, Why: noInventory, Evidence: diag.Guessed, doubt: noInventory}
	}
	for i := range answers {
		if answers[i].isScenario {
			answers[i].doubt = cmp.Or(answers[i].doubt, partOfScenario)
		}
	}
	// A run that has the name, or shows what was meant, settles it. Otherwise the best evidence without an excuse does.
	weight := func(n Name) diag.Evidence {
		switch {
		case n.Status.isThere() || n.Status == Misspelt:
			return diag.Named + 1
		case n.Excuse(Skips) != "":
			return 0
		}
		return n.Evidence
	}
	return slices.MaxFunc(answers, func(a, b Name) int { return cmp.Compare(weight(a), weight(b)) })
}

// IsMisspelt tells whether a name is a part of a mismatch in any inventory.
func (p *Project) IsMisspelt(name string) bool {
	return slices.ContainsFunc(p.Scopes, func(s *Scope) bool { return s.causes[name] != nil })
}

// IsMisspelt tells whether a name's status in the inventory is Misspelt.
func (s *Scope) IsMisspelt(name string) bool { return s.mismatchOf(name) != nil }

// mismatchOf returns the mismatch behind a name, or nil. One that another inventory shows in the code explains the name here too.
func (s *Scope) mismatchOf(name string) *Mismatch {
	if m := s.causes[name]; m != nil || s.Has(name) || inventory.IsLocalhost(name) || s.made[name] {
		return m
	}
	return s.project.misspelt[name]
}

// status says what a name is in a run, or with nil in any run on the inventory.
func (s *Scope) status(name string, run *flow.Run) Name {
	p := s.project
	n := Name{Evidence: min(s.Evidence, diag.Stated), isNamedInventory: s.Evidence == diag.Named, isScenario: s.Generated != nil}
	runs := s.Runs
	if run != nil {
		runs, n.Evidence, n.isNamedRun = []*flow.Run{run}, run.Evidence, run.Evidence == diag.Named
	}
	group := s.Group(name)
	isInInventory := group != nil || s.HasHost(name) || inventory.IsLocalhost(name)
	if n.Mismatch = s.mismatchOf(name); n.Mismatch != nil {
		n.Status, n.Why = Misspelt, n.Mismatch.String()
		return n
	}
	if n.doubt = s.unreadSource(name, runs); n.doubt != "" && !isInInventory {
		n.Status, n.Why = Unread, n.doubt
		return n
	}
	n.doubt, n.IsExpected = s.doubt(name, run), p.Code.expectsAbsence(name)
	switch maker := s.maker(name, run); {
	case group != nil && len(s.HostsOf(name)) == 0 && !s.Sample && !s.MayFill(group) && maker == nil:
		n.Status, n.Why = Empty, "the group is empty"
	case isInInventory && (maker == nil || len(s.HostsOf(name)) > 0 || group == nil):
	case maker != nil:
		n.Status, n.Why, n.Place = Made, "a task of "+p.rel(maker.Path())+" may make it", *maker
	default:
		n.Status, n.Why = s.absence(name)
	}
	if !n.Status.isThere() && s.Counterpart(name) != nil {
		n.Status, n.doubt, n.hasCounterpart = Elsewhere, s.unreadRival(name, run), true
	}
	// That nothing defines a name holds whichever inventory is in use, so it rests on the playbook alone.
	// So does what an example lacks, since users copy it.
	isLacking := n.Status == Nowhere || n.hasCounterpart || s.Role == convention.Example && !s.Template && (n.Status == Made || !n.Status.isThere())
	if isLacking && s.speaksFor(runs) {
		n.Evidence = max(n.Evidence, diag.Guessed)
	}
	return n
}

// maker returns the place of a task that may make a name in the run, or nil.
func (s *Scope) maker(name string, run *flow.Run) *source.Span {
	code, runs := s.Code, s.Runs
	if run != nil {
		code, runs = s.project.CodeOf(run.Program), []*flow.Run{run}
	}
	if use := code.Maker(name); use != nil {
		return &use.Span
	}
	if !s.made[name] {
		return nil
	}
	for _, run := range runs {
		_, isHost := run.HostID(name)
		if i := slices.IndexFunc(run.Joins, func(j *flow.Join) bool { return j.Group == name || isHost && j.Task.Kind == playbook.AddHost }); i >= 0 {
			return &run.Joins[i].Task.Span
		}
	}
	return nil
}

// absence is the status of a name that neither the inventory nor the run gives. It is the one definition of "optional".
func (s *Scope) absence(name string) (Status, string) {
	p := s.project
	switch {
	case p.Profile.IsOperatorSupplied(name):
		return Elsewhere, operatorSupplied
	case p.Profile.IsOptional(name):
		return Optional, "the settings or a profile call it optional"
	}
	if at, ok := p.definitions().commented[name]; ok {
		return Optional, p.rel(at.Path()) + " has it commented out, so it is optional"
	}
	switch where := p.whereDefined(name); {
	case where != "" && p.Code.expectsAbsence(name):
		return Optional, "the code tests for it, so it is optional"
	case where != "":
		return Elsewhere, where
	case strings.ContainsAny(name, "*?[~") && p.FitsSomeName(name):
		return Elsewhere, "it fits a name of another inventory"
	}
	// An inventory with an unused group of a like name has not gone without the offer: it calls the group something else.
	if at, ok := p.offerOf(name); ok && len(s.unusedLike(name)) == 0 {
		return Optional, p.rel(at.Path()) + " offers it to users, so it is optional"
	}
	return Nowhere, definedNowhere
}

const (
	operatorSupplied = "the group is added only to run the playbook that needs it"
	definedNowhere   = "nothing in the project defines it"
	partOfScenario   = "a scenario has only the groups that it tests"
	makesUnknown     = "a run makes groups whose names are not known, and this may be one"
	noInventory      = "no inventory was found that it could be in"
)

// unreadSource says which source of the inventory may give a group that seems to be missing, or returns "".
func (s *Scope) unreadSource(name string, runs []*flow.Run) string {
	p := s.project
	if i := slices.IndexFunc(s.faults, func(f diag.Finding) bool { return mayHaveLost(f, name) }); i >= 0 {
		return "it may be lost through the fault in " + p.rel(s.faults[i].Span.Path())
	}
	for _, run := range runs {
		if i := slices.IndexFunc(run.Unread, func(part *playbook.Unread) bool { return part.Kind == playbook.Refresh }); i >= 0 && p.CodeOf(run.Program).Groups.Of(name) != nil && !failsOn(run, name) {
			return run.Unread[i].String() + " may add it"
		}
	}
	return p.unreadSourceOf(s.Inventory, name)
}

// failsOn tells whether a run surely misses a name at a lookup or in a pattern, as it does before any refresh.
func failsOn(run *flow.Run, name string) bool {
	return slices.ContainsFunc(run.Failures, func(f *flow.Failure) bool { return f.Group == name }) || slices.ContainsFunc(run.Plays, func(play *flow.Play) bool {
		return slices.ContainsFunc(play.Terms, func(term flow.Term) bool { return term.Name == name && IsUnmatched(play, term) })
	})
}

// mayHaveLost tells whether a fault in a source is about a name, or makes Ansible drop a part of the source that has it.
func mayHaveLost(fault diag.Finding, name string) bool {
	dropsPart := fault.Rule == inventory.RuleMisplacedKey || fault.Rule == inventory.RuleDuplicateKey
	return fault.Name == name || dropsPart && strings.Contains(fault.Span.File.Text, " "+name+":")
}

func (p *Project) unreadSourceOf(inv *project.Inventory, name string) string {
	supply, mayAdd := inv.MayAddGroup(name)
	switch {
	case len(inv.Absent) > 0:
		return p.rel(inv.Absent[0]) + ", which is not in the repository, may have it"
	case inv.IsStandIn():
		return noInventory
	case mayAdd:
		return p.rel(cmp.Or(supply.Source.Path, inv.Name)) + ", which is not read, may give it"
	case inv.FitsPlaceholder(name) && !inv.Has(name):
		return "a placeholder of the template may give it"
	}
	return ""
}

// doubt says why no real run may lack what this one does, or returns "". A guess never outvotes a statement, and does
// not blame one inventory for a name that another has.
func (s *Scope) doubt(name string, run *flow.Run) string {
	p := s.project
	switch {
	case run != nil && run.Evidence == diag.Named:
		return ""
	case p.Profile.IsOperatorSupplied(name):
		return operatorSupplied
	case run != nil && s.Sample && !s.Template && run.MakesUnknown():
		return "which groups the run makes hangs on the hosts that users will put in"
	case run == nil && slices.ContainsFunc(s.Runs, (*flow.Run).MakesUnknown):
		return makesUnknown
	case len(s.Runs) == 0 && slices.ContainsFunc(p.Profile.Renames, func(r similar.Rename) bool { return r.New == name }):
		return "no playbook is here to show whether a run makes the group"
	case run != nil && run.IsSpelledOut() || s.Evidence == diag.Named:
		return ""
	}
	hasMore := func(inv *project.Inventory) bool {
		isInUse := inv.Role == "" || s.Role != ""
		return inv != s.Inventory && isInUse && (!s.Has(name) || len(inv.HostsOf(name)) > len(s.HostsOf(name)))
	}
	if other := holder(p.Project, name, hasMore); other != nil {
		return "the playbook may be meant for " + p.rel(other.Name) + ", which has it"
	}
	return s.unreadRival(name, run)
}

// unreadRival says which other inventory may be the one in use, and may have any name. It returns "" if there is none.
func (s *Scope) unreadRival(name string, run *flow.Run) string {
	p := s.project
	if s.Configured || s.Evidence == diag.Named {
		return ""
	}
	rivals := lists.Keep(p.AllInventories(), func(inv *project.Inventory) bool { return inv.Open && (inv.Role == "" || inv.Configured) })
	for _, other := range p.Scopes {
		isDefault := func(r *flow.Run) bool { return r.ByDefault && r.Inventory == other.Inventory }
		if len(other.Absent) > 0 && (run == nil && other.IsStandIn() || run != nil && slices.ContainsFunc(p.runsOf[run.Program], isDefault)) {
			rivals = append(rivals, other.Inventory)
		}
	}
	for _, rival := range rivals {
		if why := p.unreadSourceOf(rival, name); why != "" && rival != s.Inventory {
			return why
		}
	}
	return ""
}
