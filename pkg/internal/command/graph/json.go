package graph

import (
	"io"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

type jsonGraph struct {
	Version  int           `json:"version"`
	Groups   []jsonGroup   `json:"groups"`
	Missing  []jsonMissing `json:"missing"`
	Findings []*Finding    `json:"findings"`
}

type jsonGroup struct {
	Name string `json:"name"`
	jsonStatus
	Children       []string     `json:"children"`
	Hosts          report.Hosts `json:"hosts"`
	HostCount      int          `json:"host_count"`
	Empty          bool         `json:"empty"`
	RunTime        bool         `json:"run_time"`
	Mismatched     bool         `json:"mismatched"`
	Plays          []Play       `json:"plays"`
	InheritedPlays []Play       `json:"inherited_plays"`
	Findings       []*Finding   `json:"findings"`
}

type jsonMissing struct {
	Name string `json:"name"`
	jsonStatus
	Plays []Play `json:"plays"`
}

type jsonStatus struct {
	Status string `json:"status"`
	Why    string `json:"why"`
}

func jsonStatusOf(g *Group) jsonStatus { return jsonStatus{g.Status.String(), g.Why} }

func writeJSON(out io.Writer, graph *Graph) error {
	inherited := graph.inheritedPlays()
	return report.WriteJSON(out, jsonGraph{
		Version: report.JSONVersion,
		Groups:  lists.Map(graph.Groups, func(g *Group) jsonGroup { return jsonGroupOf(g, inherited[g]) }),
		Missing: lists.Map(
			graph.Missing,
			func(g *Group) jsonMissing { return jsonMissing{g.Name, jsonStatusOf(g), append([]Play{}, g.Plays...)} },
		),
		Findings: append([]*Finding{}, graph.Findings...),
	})
}

func jsonGroupOf(g *Group, inherited []Play) jsonGroup {
	return jsonGroup{
		Name:           g.Name,
		jsonStatus:     jsonStatusOf(g),
		Children:       lists.Map(g.Children, func(child *Group) string { return child.Name }),
		Hosts:          append([]string{}, g.Hosts...),
		HostCount:      g.HostCount,
		Empty:          g.Empty,
		RunTime:        g.RunTime,
		Mismatched:     g.Mismatched,
		Plays:          append([]Play{}, g.Plays...),
		InheritedPlays: append([]Play{}, inherited...),
		Findings:       append([]*Finding{}, g.Findings...),
	}
}
