// Package graph shows groups and their hosts as a tree, as data, as a diagram or as a web page.
package graph

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/report"
)

// Graph is all that a drawing shows. It has no place for a variable, which may hold a secret.
type Graph struct {
	// Title names the inventory on the web page.
	Title string
	// Groups holds every group once, children included. They form no cycle.
	Groups []*Group
}

// Group is a group of hosts.
type Group struct {
	Name     string
	Children []*Group
	// Hosts are its own, and HostCount counts its descendants' too, each once.
	Hosts     []string
	HostCount int
	// Empty is set when it surely has no host. A count of 0 may also mean that its hosts are not known.
	Empty bool
	// RunTime is set when group_by or add_host makes it.
	RunTime bool
	// Mismatched is set when the playbooks know it by another name.
	Mismatched bool
	Plays      []Play
	Findings   []report.Brief
}

// Play is a play that uses a group.
type Play struct {
	Name string `json:"name"`
	report.Place
}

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

// numbers gives each group its place in Groups. Formats refer to groups by number, so that no name is ever syntax.
func (graph *Graph) numbers() map[*Group]int {
	numbers := make(map[*Group]int, len(graph.Groups))
	for i, g := range graph.Groups {
		numbers[g] = i
	}
	return numbers
}

// summary returns "3 hosts", "empty" or "2 hosts, run-time".
func (g *Group) summary() string {
	parts := []string{diag.Count(g.HostCount, "host")}
	switch {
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
