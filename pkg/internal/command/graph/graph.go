// Package graph shows groups and their hosts as a tree, as data, as a diagram or as a web page.
package graph

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/command/plan"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Graph is the data behind every format. It holds no variable values, since they may be secrets.
type Graph struct {
	// Title names the inventory on the web page.
	Title string
	// Groups holds every group once, children included. They form no cycle.
	Groups []*Group
	// Missing are the groups that the code uses, but that neither the inventory nor a run defines.
	Missing []*Group
	// Findings holds every finding once, whether or not a group has it too.
	Findings []*Finding
	// Only the web page uses Playbooks and Unchecked.
	Playbooks []Playbook
	Unchecked []report.Skipped
	// hosts are the inventory's hosts in the order of their numbers.
	hosts []string
	// foldedLines summarise the findings that are not shown one by one.
	foldedLines []string
}

// Request says what to draw.
type Request struct {
	Workspace *discover.Workspace
	Project   *project.Project
	Inventory *project.Inventory
	// Outcome is the result of checking the inventory.
	Outcome *check.Outcome
	// WithRuns adds the groups that the runs make, and the plays that name each group.
	WithRuns bool
	// Format is the output format. Only the web page needs each host's plays.
	Format string
}

// New returns the graph that r asks for.
func New(ctx context.Context, r Request) *Graph {
	dir := r.Workspace.Dir
	graph := fromInventory(dir, source.Rel(dir, r.Inventory.Name), r.Inventory.Inventory)
	if r.WithRuns {
		graph.addRuns(dir, r.Outcome.Runs)
	}
	scope := r.Outcome.NamesOf(r.Project).Scope(r.Inventory)
	graph.addMissing(dir, scope)
	graph.addStatuses(scope)
	graph.addFindings(dir, r.Outcome.AtLeast(diag.Warning))
	if r.Format == "html" {
		graph.addPlaybooks(ctx, plan.Request{Workspace: r.Workspace, Project: r.Project, Outcome: r.Outcome})
	}
	return graph
}

// Group is a group of hosts.
type Group struct {
	Name string
	// Place is where the inventory declares it, if it does.
	Place    report.Place
	Children []*Group
	// Hosts are the group's direct members. HostCount also counts those of its descendants, each once.
	Hosts     []string
	HostCount int
	// Status is the status of the group's name over all runs, and Why is a short reason for it.
	Status names.Status
	Why    string
	// Empty is set if the group is certain to have no host. A count of 0 may also mean that its hosts are unknown.
	Empty bool
	// RunTime is set when group_by or add_host makes it.
	RunTime bool
	// Missing is set if the code uses the group and nothing defines it.
	Missing bool
	// Mismatched is set if the playbooks spell its name differently.
	Mismatched bool
	// Plays are the plays whose pattern names it.
	Plays    []Play
	Findings []*Finding
	// joinedHosts and joinedChildren are the numbers of entries that a run has appended to Hosts and Children.
	joinedHosts, joinedChildren int
}

// Play is a play in relation to one group.
type Play struct {
	Name string `json:"name"`
	report.Place
	Pattern string `json:"pattern"`
	Gets    Share  `json:"gets"`
	// Through is the ancestor that the pattern names, if it does not name the group itself.
	Through string `json:"through,omitzero"`

	followed *flow.Play
	run      *flow.Run
}

// Share says which of a group's hosts a play gets.
type Share string

const (
	allHosts   Share = "all"
	someHosts  Share = "some"
	maybeHosts Share = "maybe"
	noHosts    Share = "none"
)

// Formats are the names that Write takes. The first is the default.
var Formats = []string{"tree", "json", "dot", "mermaid", "html"}

// Write draws the graph in one of Formats.
func Write(w io.Writer, format string, graph *Graph) error {
	out := bufio.NewWriter(w) // It keeps the first failure for Flush.
	var err error
	switch format {
	case "tree":
		writeTree(out, graph)
	case "json":
		err = writeJSON(out, graph)
	case "dot":
		writeDOT(out, graph)
	case "mermaid":
		writeMermaid(out, graph)
	case "html":
		err = writePage(out, graph)
	default:
		err = fmt.Errorf("format %q is not one of %s", format, strings.Join(Formats, ", "))
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// numbers returns each group's index in everyGroup. Formats refer to groups by number, so that names need no escaping
// there.
func (graph *Graph) numbers() map[*Group]int {
	numbers := make(map[*Group]int, len(graph.Groups))
	for i, g := range graph.everyGroup() {
		numbers[g] = i
	}
	return numbers
}

// summary returns "3 hosts", "empty" or "2 hosts, run-time".
func (g *Group) summary() string {
	parts := []string{diag.Count(g.HostCount, "host")}
	switch {
	case g.Missing:
		parts[0] = "not in the inventory"
	case g.Empty:
		parts[0] = "empty"
	case g.HostCount == 0:
		parts[0] = "no known hosts"
	}
	if g.RunTime {
		parts = append(parts, "run-time")
	}
	if g.Mismatched {
		parts = append(parts, "mismatched")
	}
	return strings.Join(parts, ", ")
}

// label returns a play's name, or its place if it has none.
func (p Play) label() string {
	if p.Name == "" {
		return fmt.Sprint(p.Place)
	}
	return `"` + report.Safe(p.Name) + `"`
}
