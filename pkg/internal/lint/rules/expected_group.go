package rules

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
	"github.com/invcheck/invcheck/pkg/internal/workspace/settings"
)

var expectedGroup = &Rule{
	Name: "expected-group",
	Doc: Doc{
		Summary: "An inventory lacks or misspells a group that a profile expects, and the playbooks are not available.",
		Why: "The plays for that group skip its hosts, or the run stops. The groups come from `expected_groups` in a " +
			"profile, for the release that `requirements.yml` or the setting `profile_releases` names. " +
			"With neither, the newest release that fits the inventory best is assumed. A look-alike, a required " +
			"group without hosts, and an old name that the release has dropped are errors.",
		Wrong: `-- inventory/hosts.ini --
[kube_control_plane]
cp1
[etcd]
cp1
[kube_nodes]
worker1
`,
		Right: `-- inventory/hosts.ini --
[kube_control_plane]
cp1
[etcd]
cp1
[kube_node]
worker1
`,
		Limits: "If the playbooks are present, they take precedence over the profile. Inventory templates, Molecule " +
			"scenarios, and groups that a script or plugin may supply are not checked.",
		Fix: "Renames the group in the inventory and its `group_vars`. That needs `--unsafe-fixes`, unless the " +
			"release is known and the name is an old one or differs only in case and separators.",
	},
	run: func(p *pass) {
		for _, inv := range p.Inventories {
			for _, e := range p.Expectations(inv) {
				for _, fault := range e.Faults {
					switch fault.Kind {
					case project.MissingGroup, project.EmptyGroup, project.UnplacedHosts:
						p.reportRequiredGroup(inv, e, fault)
					case project.MisspeltGroup, project.DroppedName:
						p.report(p.misnamedByProfile(inv, e, fault))
					case project.MisspeltVars:
						p.reportVarsByProfile(inv, e, fault)
					}
				}
			}
		}
	},
}

// aboutExpectation returns a partial finding that says where the release comes from.
func aboutExpectation(inv *project.Inventory, e *project.Expectation, details ...string) diag.Finding {
	f := diag.Finding{Inventories: inventoryNames(inv), Details: details}
	f.Grounds = diag.Grounds{Certainty: diag.Certain, Evidence: inv.Evidence}
	// An example may be for another release, or incomplete on purpose.
	if inv.Evidence == diag.Inactive || e.IsDoubtful {
		f.Certainty = diag.Likely
	}
	if e.IsAssumed() {
		f.Details = append(f.Details, e.Advice())
	} else if e.Pin.File != nil {
		f.Related = []diag.Related{{Span: e.Pin, Message: "the release is set here"}}
	}
	return f
}

func (p *pass) reportRequiredGroup(inv *project.Inventory, e *project.Expectation, fault project.GroupFault) {
	why := e.Title() + " requires it"
	if len(fault.Unless) > 0 {
		why += ", unless " + strings.Join(lists.Map(fault.Unless, describeVarValue), " or ")
	}
	if n := len(fault.Hosts); n > 0 {
		why = fmt.Sprintf("%s %s in no group that %s uses; if that is intended, declare the group with no hosts",
			diag.List(lists.Map(fault.Hosts, inv.HostName)), diag.Agree(n, "is", "are"), e.Title())
	}
	f := aboutExpectation(inv, e, why)
	if fault.Kind == project.UnplacedHosts {
		f.Certainty = diag.Likely
	}
	f.Name = fault.Expected
	f.Span = source.NameOf(inv.Name)
	f.Message = fmt.Sprintf("the inventory has no group %q", fault.Expected)
	if fault.Kind == project.EmptyGroup {
		f.Span = inv.Group(fault.Expected).Place()
		f.Message = fmt.Sprintf("group %q has no hosts", fault.Expected)
	} else if len(inv.Files) > 0 {
		f.Span = source.NameOf(inv.Files[0])
	}
	p.report(f)
}

func describeVarValue(v settings.VarValue) string {
	if v.Value == "" {
		return v.Name + " is set"
	}
	return v.Name + " is " + v.Value
}

// misnamedByProfile returns the finding for a group that has a look-alike or an old name instead of the expected one.
func (p *pass) misnamedByProfile(
	inv *project.Inventory, e *project.Expectation, fault project.GroupFault,
) diag.Finding {
	message := "group %q should be %q"
	why := fmt.Sprintf("%s does not know %s", e.Title(), fault.Name)
	switch fault.Kind {
	case project.DroppedName:
		message = "group %q is now called %q"
		why = e.Title() + " no longer supports the old name"
	case project.DeprecatedName:
		message = "group %q is now called %q"
		why = e.Title() + " still accepts the old name"
	}
	if len(fault.Hosts) == 0 {
		why = "the group has no hosts, so no play changes yet"
	} else if fault.Kind != project.DeprecatedName {
		why += ", so some plays skip " + diag.List(lists.Map(fault.Hosts, inv.HostName))
	}
	f := aboutExpectation(inv, e, why)
	if len(fault.Hosts) == 0 || fault.Kind == project.DeprecatedName {
		f.Certainty = diag.Likely
	}
	group := inv.Group(fault.Name)
	f.Span = group.Place()
	f.Name = fault.Name
	f.Suggestion = fault.Expected
	f.Message = fmt.Sprintf(message, fault.Name, fault.Expected)
	f.Cause, f.Weight = misnamedCause(p.Scope(inv), fault.Name), weightFailure
	for _, mention := range group.Mentions {
		f.Related = append(f.Related, diag.Related{Span: mention.Span})
	}
	if !inv.AsRead.Failed { // The mentions of a source that does not parse are partly guessed.
		f.Take(p.inventoryFixes.Rename(inv, fault.Name, fault.Expected), fault.IsSameName && !e.IsAssumed())
	}
	return f
}

// reportDeprecatedNames reports the old names that a profile's release still accepts. It returns false if no profile
// is used for the inventory.
func (p *pass) reportDeprecatedNames(inv *project.Inventory) bool {
	for _, e := range p.Expectations(inv) {
		for _, fault := range e.Faults {
			if fault.Kind == project.DeprecatedName {
				p.report(p.misnamedByProfile(inv, e, fault))
			}
		}
	}
	return len(p.Expectations(inv)) > 0
}

func (p *pass) reportVarsByProfile(inv *project.Inventory, e *project.Expectation, fault project.GroupFault) {
	for _, dir := range inv.VarsDirs {
		dir = filepath.Join(dir, inventory.GroupVarsDir)
		entries, _ := p.Tree().List(dir) // A folder that cannot be listed has no entry to report.
		for _, entry := range entries {
			if project.VarsName(inv.Config, entry) != fault.Name {
				continue
			}
			path := filepath.Join(dir, entry.Name)
			f := aboutExpectation(inv, e, fmt.Sprintf("%s creates that group during the run", e.Title()))
			f.Span = source.NameOf(path)
			f.Name = fault.Name
			f.Suggestion = fault.Expected
			f.Message = fmt.Sprintf("%s/%s is never loaded: the group is called %q",
				inventory.GroupVarsDir, entry.Name, fault.Expected)
			f.Take(rewrite.VarsEntry(p.Project.Project, path, fault.Name, fault.Expected), false)
			p.reportMissing(fault.Name, weightFailure, f)
		}
	}
}
