package graph

import (
	"io"

	"github.com/invcheck/invcheck/pkg/internal/lists"
	"github.com/invcheck/invcheck/pkg/internal/report"
)

type jsonGraph struct {
	Version int         `json:"version"`
	Groups  []jsonGroup `json:"groups"`
}

type jsonGroup struct {
	Name       string         `json:"name"`
	Children   []string       `json:"children"`
	Hosts      report.Hosts   `json:"hosts"`
	HostCount  int            `json:"host_count"`
	Empty      bool           `json:"empty"`
	RunTime    bool           `json:"run_time"`
	Mismatched bool           `json:"mismatched"`
	Plays      []Play         `json:"plays"`
	Findings   []report.Brief `json:"findings"`
}

func writeJSON(out io.Writer, graph *Graph) error {
	return report.WriteJSON(out, jsonGraph{report.JSONVersion, lists.Map(graph.Groups, jsonGroupOf)})
}

func jsonGroupOf(g *Group) jsonGroup {
	return jsonGroup{
		Name:       g.Name,
		Children:   lists.Map(g.Children, func(child *Group) string { return child.Name }),
		Hosts:      append([]string{}, g.Hosts...),
		HostCount:  g.HostCount,
		Empty:      g.Empty,
		RunTime:    g.RunTime,
		Mismatched: g.Mismatched,
		Plays:      append([]Play{}, g.Plays...),
		Findings:   append([]report.Brief{}, g.Findings...),
	}
}
