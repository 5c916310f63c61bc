package graph

import (
	"embed"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

var (
	//go:embed page/page.html
	pageTemplate string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/*.js
	scriptFiles embed.FS
)

// scriptOrder lists the page's scripts, which share one scope.
var scriptOrder = []string{"dom", "model", "search", "address", "layout", "boxes", "canvas", "plays", "panel", "main"}

// pageData is what page/model.js reads, with all text made safe to show.
// Groups, hosts, findings and sets of hosts are referred to by number, which keeps a fleet's page small.
type pageData struct {
	Groups    []pageGroup    `json:"groups"`
	Hosts     report.Hosts   `json:"hosts"`
	Findings  []pageFinding  `json:"findings"`
	Playbooks []pagePlaybook `json:"playbooks"`
	// HostSets have a bit for each host, the lowest first.
	HostSets  [][]byte `json:"hostSets"`
	Unchecked []string `json:"unchecked"`
}

type pageGroup struct {
	Name       string `json:"name"`
	Summary    string `json:"summary"`
	Status     string `json:"status"`
	Why        string `json:"why,omitempty"`
	Place      string `json:"place,omitempty"`
	Children   []int  `json:"children"`
	Hosts      []int  `json:"hosts"`
	Folded     string `json:"folded"`
	HostCount  int    `json:"hostCount"`
	Empty      bool   `json:"empty,omitempty"`
	RunTime    bool   `json:"runTime,omitempty"`
	Mismatched bool   `json:"mismatched,omitempty"`
	Missing    bool   `json:"missing,omitempty"`
	Findings   []int  `json:"findings"`

	ListedHosts    int `json:"listedHosts"`
	ListedChildren int `json:"listedChildren"`
}

type pageFinding struct {
	Severity   string        `json:"severity"`
	Rule       string        `json:"rule"`
	Name       string        `json:"name"`
	Suggestion string        `json:"suggestion,omitempty"`
	Message    string        `json:"message"`
	Place      string        `json:"place"`
	Details    []string      `json:"details"`
	Related    []pageRelated `json:"related"`
	Spellings  []string      `json:"spellings,omitempty"`
	Folded     bool          `json:"folded,omitempty"`
}

type pageRelated struct {
	Message string `json:"message"`
	Place   string `json:"place"`
}

func writePage(out io.Writer, graph *Graph) error {
	data, err := json.Marshal(pageDataOf(graph)) // It escapes "<", so no name can end the script element.
	if err != nil {
		return err
	}
	var script strings.Builder
	for _, name := range scriptOrder {
		text, err := scriptFiles.ReadFile("page/" + name + ".js")
		if err != nil {
			return err
		}
		script.Write(text)
	}
	_, err = strings.NewReplacer(
		"{{title}}", html.EscapeString(report.Safe(graph.Title)),
		"{{style}}", pageStyle,
		"{{data}}", string(data),
		"{{script}}", script.String(),
	).WriteString(out, pageTemplate)
	return err
}

func pageDataOf(graph *Graph) pageData {
	groupNumbers, hosts, findingNumbers := graph.numbers(), newHostTable(graph.hosts), map[*Finding]int{}
	for i, f := range graph.Findings {
		findingNumbers[f] = i
	}
	data := pageData{
		Findings:  lists.Map(graph.Findings, pageFindingOf),
		Unchecked: lists.Map(graph.Unchecked, report.Skipped.String),
	}
	data.Groups = lists.Map(graph.everyGroup(), func(g *Group) pageGroup {
		return pageGroup{
			Name:       report.Safe(g.Name),
			Summary:    g.summary(),
			Status:     g.Status.String(),
			Why:        report.Safe(g.Why),
			Place:      g.Place.String(),
			Children:   lists.Map(g.Children, func(child *Group) int { return groupNumbers[child] }),
			Hosts:      lists.Map(g.Hosts, hosts.number),
			Folded:     report.FoldHosts(g.Hosts, boxHosts),
			HostCount:  g.HostCount,
			Empty:      g.Empty,
			RunTime:    g.RunTime,
			Mismatched: g.Mismatched,
			Missing:    g.Missing,
			Findings:   lists.Map(g.Findings, func(f *Finding) int { return findingNumbers[f] }),

			ListedHosts:    len(g.Hosts) - g.joinedHosts,
			ListedChildren: len(g.Children) - g.joinedChildren,
		}
	})
	data.Playbooks = lists.Map(graph.Playbooks, func(p Playbook) pagePlaybook { return pagePlaybookOf(p, hosts) })
	data.Hosts, data.HostSets = lists.Map(hosts.names, report.Safe), hosts.sets
	return data
}

func pageFindingOf(f *Finding) pageFinding {
	return pageFinding{
		Severity:   f.Severity,
		Rule:       f.Rule,
		Name:       report.Safe(f.Name),
		Suggestion: report.Safe(f.suggestion),
		Message:    report.Safe(f.Message),
		Place:      f.Place.String(),
		Details:    lists.Map(f.Details, report.Safe),
		Related: lists.Map(
			f.Related,
			func(r Related) pageRelated { return pageRelated{report.Safe(r.Message), fmt.Sprint(r.Place)} },
		),
		Spellings: lists.Map(f.spellings, report.Safe),
		Folded:    f.isFolded,
	}
}
