// Package diag holds findings and their fixes as plain data.
package diag

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Severity says how sure and how harmful a finding is.
type Severity uint8

const (
	Note Severity = iota + 1
	Warning
	Error
)

var severityNames = [...]string{Note: "note", Warning: "warning", Error: "error"}

func (s Severity) String() string { return severityNames[s] }

// ParseSeverity returns the severity with that name.
func ParseSeverity(name string) (Severity, error) {
	if i := slices.Index(severityNames[:], name); i > 0 {
		return Severity(i), nil
	}
	return 0, fmt.Errorf("%q is not error, warning or note", name)
}

// Finding is one problem. Its text fields never quote a variable's value, which may be a secret.
type Finding struct {
	Rule string
	// Grounds are set by the rule. Package check derives Severity from them.
	Grounds
	Severity Severity
	// Message is one line that names the cause. It holds no line number, so that it survives moved lines.
	Message string
	Span    source.Span
	// Name is the group, host, suffix, pattern or file name at fault.
	Name string
	// Suggestion is the replacement for Name, if one is known.
	Suggestion string
	// Details are further lines: the consequence, the evidence, what to do.
	Details []string
	// Inventories holds the absolute paths of the inventories that the finding applies to.
	// If it is empty, the finding applies to any inventory.
	Inventories []string
	Related     []Related
	Fix         *Fix
	// Obstacle explains why the finding has no fix, although others of its kind have one.
	Obstacle Related
	// Cause, if set, merges all findings of a project that share it. The one with the greatest Weight supplies the
	// message and position, and Folded holds the others.
	Cause  string
	Weight uint8
	Folded []Finding
}

// Offer is a fix, or the reason why there is none.
type Offer struct {
	Fix      *Fix
	Obstacle Related
}

// Take sets f's fix, or the reason why there is none, from offer.
func (f *Finding) Take(offer Offer, safe bool) {
	if f.Fix, f.Obstacle = offer.Fix, offer.Obstacle; f.Fix != nil {
		f.Fix.Safe = safe
	}
}

// IsMismatch reports whether f says that an inventory and the code use two names, Name and Suggestion, for one group.
func (f Finding) IsMismatch() bool { return f.Rule == "group-mismatch" || f.Rule == "old-group-name" }

// IsMissingGroup reports whether f says that the code needs the group Name, which is missing or has too few hosts.
func (f Finding) IsMissingGroup() bool {
	return f.Rule == "undefined-group" || f.Rule == "unmatched-pattern" || f.Rule == "empty-group"
}

// Related is another place that belongs to a finding.
type Related struct {
	Span    source.Span
	Message string
	// Lead is set if Message only names what is at Span, such as a play, and explains nothing.
	Lead Lead
}

// Lead is the words that introduce a place.
type Lead string

const (
	// FirstAt introduces the first place affected by a problem that is elsewhere.
	FirstAt Lead = "first at"
	// AlsoAt introduces another place that has the problem or is affected by it.
	AlsoAt Lead = "also at"
)

// Fix is a change that removes a finding. Its edits never overlap.
type Fix struct {
	// Safe is set when the right text is certain and no working play changes its hosts.
	Safe  bool
	Edits []Edit
	Moves []Move
}

// Edit replaces bytes of a file as it was read.
type Edit struct {
	Span source.Span
	Text string
}

// Move renames a file or folder, after all edits. The paths are absolute.
type Move struct{ From, To string }

// Unchecked is something that could not be checked, and why.
type Unchecked struct {
	// Path is absolute.
	Path   string
	Reason string
	Kind   UncheckedKind
	// Name is the role or collection that is not installed. The other kinds use only Path.
	Name string
}

// UncheckedKind classifies what was not checked, so that many items of one kind can be reported in one line.
type UncheckedKind uint8

// The kinds are ordered by how much they hide from the check, most first.
const (
	// OtherKind is never folded together with another reason.
	OtherKind UncheckedKind = iota
	// Unpaired is an inventory without a playbook, or a project without an inventory.
	Unpaired
	// NotRun is an inventory script or plugin.
	NotRun
	// NotInstalled is a role or a collection.
	NotInstalled
	// NotFound is a file, an inventory or a submodule that the project names but does not contain.
	NotFound
	// Unreadable is a file that cannot be opened or parsed.
	Unreadable
	// Excluded is a given path that the settings leave out.
	Excluded
	// OverLimit is something that exceeds a limit.
	OverLimit
	// NamedAtRunTime is a role, include or import whose name is known only at run time.
	NamedAtRunTime
	// UnknownScenario is a Molecule scenario whose inventory cannot be worked out.
	UnknownScenario
	// MayBeWritten is a command whose inventory or playbook another line of its file may write.
	MayBeWritten
	// Encrypted is a file encrypted with Ansible Vault.
	Encrypted
)

// Result is all that one check found.
type Result struct {
	Findings  []Finding
	Unchecked []Unchecked
	// Since is set if Findings has only those that a change introduces.
	Since *Since
	// Inventories, Scenarios and Playbooks count what was checked. A Molecule scenario does not count as an inventory.
	Inventories, Scenarios, Playbooks int
	// UnpairedInventories counts the inventories that were checked against no playbook.
	UnpairedInventories int
	Coverage            Coverage
}

// Compare orders findings by position, then by enough other fields to make the order deterministic.
func Compare(a, b Finding) int {
	return cmp.Or(
		a.Span.Compare(b.Span),
		cmp.Compare(a.Rule, b.Rule),
		cmp.Compare(a.Name, b.Name),
		cmp.Compare(b.Severity, a.Severity),
		cmp.Compare(a.Message, b.Message),
		slices.Compare(a.Inventories, b.Inventories),
	)
}
