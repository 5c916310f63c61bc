package showconfig

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// textWriter writes a setup in the text format.
type textWriter struct {
	*bufio.Writer
	home string
}

func (t textWriter) line(format string, args ...any) {
	fmt.Fprintln(t, report.Line(strings.TrimRight(fmt.Sprintf(format, args...), " ")))
}

func (t textWriter) write(s setup) {
	t.line("root: %s", s.Root)
	t.line("settings: %s", orNone(s.SettingsFile))
	if s.Baseline != nil {
		t.line("baseline: %s", *s.Baseline)
	}
	for _, p := range s.Projects {
		t.project(p, len(s.Ansible) > 1)
	}
	for _, a := range s.Ansible {
		t.ansible(a)
	}
	t.defaults(s.Ansible)
	t.passedOver(s.PassedOver)
}

func (t textWriter) section(format string, args ...any) {
	t.line("")
	t.line(format, args...)
}

func orNone(path *string) string { return *cmp.Or(path, new("none")) }

// paths joins paths, with ~ for the home folder.
func (t textWriter) paths(paths ...string) string {
	return strings.Join(lists.Map(paths, func(path string) string {
		if rest, ok := strings.CutPrefix(path, t.home+"/"); ok && t.home != "" {
			return "~/" + rest
		}
		return path
	}), ", ")
}

func (t textWriter) project(p projectEntry, withStart bool) {
	t.section("project %s", p.Dir)
	t.line("  profile: %s", cmp.Or(strings.Join(p.Profiles, ", "), "none"))
	for _, inv := range p.Inventories {
		t.inventory(inv)
		if withStart {
			t.line("    read with the settings of Ansible started in %s", inv.AnsibleDir)
		}
	}
	for _, book := range p.Playbooks {
		t.line("  playbook %s", book.Path)
		if len(book.Imports) > 0 {
			t.line("    imports %s", diag.List(book.Imports))
		}
		t.runs(book.Pairs)
		if len(book.Pairs) == 0 {
			t.line("    checked without an inventory")
		}
	}
}

// runs writes one line for all the inventories that a playbook is paired with for the same reason.
func (t textWriter) runs(pairs []pairEntry) {
	var reasons []string
	partners := map[string][]string{}
	for _, pair := range pairs {
		reason := pair.Evidence + ": " + pair.Origin
		if pair.Evidence == diag.Inactive.String() {
			reason = "not in use: " + pair.Origin
		}
		if partners[reason] == nil {
			reasons = append(reasons, reason)
		}
		partners[reason] = append(partners[reason], pair.Inventory)
	}
	for _, reason := range reasons {
		t.line("    run on %s (%s)", t.paths(partners[reason]...), reason)
	}
}

func (t textWriter) inventory(inv inventoryEntry) {
	kind := "inventory"
	if inv.Scenario {
		kind = "scenario"
	}
	t.line("  %s %s: %s", kind, inv.Name, inv.Origin)
	t.line("    %s in %s", diag.Count(inv.Hosts, "host"), diag.Count(inv.Groups, "group"))
	if len(inv.Sources) > 0 && !slices.Equal(inv.Sources, []string{inv.Name}) {
		t.line("    sources: %s", t.paths(inv.Sources...))
	}
	if len(inv.Files) > 0 && !slices.Equal(inv.Files, inv.Sources) {
		t.line("    files read: %s", t.paths(inv.Files...))
	}
	if inv.Failed {
		t.line("    broken: a source does not parse, and invcheck lint says why")
	}
	if inv.Snapshot != nil {
		t.line("    snapshot: %s", t.paths(*inv.Snapshot))
	}
	for _, u := range inv.Unread {
		t.line("    open: %s may add %s", t.paths(u.Path), u.describe())
	}
	if inv.Sample {
		t.line("    a sample: it defines names, and its empty groups are not reported")
	}
}

func (u unreadEntry) describe() string {
	switch {
	case slices.Contains(u.Groups, "*"):
		return "any group"
	case len(u.Groups) == 0:
		return "hosts, but no group"
	}
	return "the groups " + strings.Join(u.Groups, ", ")
}

func (e releaseEntry) describe() string {
	switch e.Origin {
	case project.FromFlag:
		return "--ansible-core"
	case project.FromSettings:
		return fmt.Sprintf("%s:%d", *e.File, e.Line)
	case project.FromPin:
		return fmt.Sprintf("by the pin at %s:%d", *e.File, e.Line)
	}
	return "the default, since nothing pins it"
}

func (t textWriter) ansible(a ansibleEntry) {
	file := t.paths(orNone(a.ConfigFile))
	origin := func(v valueEntry) string {
		if v.Origin == ansiblecfg.FromFile {
			return fmt.Sprintf("%s:%d", file, v.Line)
		}
		return v.Origin
	}
	t.section("Ansible started in %s", a.Dir)
	t.line("  ansible-core: %s (%s)", a.Release.Version, a.Release.describe())
	if r := a.Release; r.Requested != r.Version {
		t.line("    %s is newer than any release that invcheck knows, so it is read as %s", r.Requested, r.Version)
	}
	t.line("  configuration: %s", file)
	for _, s := range a.Settings {
		if s.Origin != ansiblecfg.FromDefault {
			t.line("  %s = %s (%s)", s.Name, oneLine(s.Value), origin(s.valueEntry))
		}
		for _, lost := range s.Overridden {
			t.line("    overrides %s (%s)", oneLine(lost.Value), origin(lost))
		}
	}
	t.line("  role search: roles beside the playbook, %s, the playbook's folder", t.paths(a.RolesPath...))
	if len(a.GuessedRolesPath) > 0 {
		t.line("    guessed, though Ansible would not look there: %s", t.paths(a.GuessedRolesPath...))
	}
	t.line("  collection search: collections beside the playbook, %s", t.paths(a.CollectionsPath...))
}

func oneLine(value string) string { return strings.ReplaceAll(value, "\n", " ") }

// defaults lists, once each, the settings that have their default value in any of the folders.
func (t textWriter) defaults(starts []ansibleEntry) {
	t.section("Ansible's defaults, where not set above")
	said := map[string]bool{}
	for _, a := range starts {
		for _, s := range a.Settings {
			if s.Origin == ansiblecfg.FromDefault && !said[s.Name] {
				said[s.Name] = true
				t.line("  %s = %s", s.Name, s.Value)
			}
		}
	}
}

func (t textWriter) passedOver(passed []report.Skipped) {
	if len(passed) > 0 {
		t.section("skipped")
	}
	slices.SortStableFunc(passed, func(a, b report.Skipped) int { return cmp.Compare(a.Reason, b.Reason) })
	for i, item := range passed {
		if i == 0 || passed[i-1].Reason != item.Reason {
			t.line("  %s:", item.Reason)
		}
		t.line("    %s", t.paths(item.Path))
	}
}
