package graph

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/lists"
	"github.com/invcheck/invcheck/pkg/internal/report"
)

var (
	//go:embed page/page.html
	pageTemplate string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/model.js
	modelScript string
	//go:embed page/layout.js
	layoutScript string
	//go:embed page/canvas.js
	canvasScript string
	//go:embed page/panel.js
	panelScript string
	//go:embed page/main.js
	mainScript string
)

// pageData is what the page's script reads. Children and hosts are numbers, which keeps a fleet's page small.
type pageData struct {
	Groups []pageGroup  `json:"groups"`
	Hosts  report.Hosts `json:"hosts"`
}

type pageGroup struct {
	Name       string     `json:"name"`
	Summary    string     `json:"summary"`
	Children   []int      `json:"children"`
	Hosts      []int      `json:"hosts"`
	Folded     string     `json:"folded"`
	HostCount  int        `json:"hostCount"`
	Empty      bool       `json:"empty,omitempty"`
	RunTime    bool       `json:"runTime,omitempty"`
	Mismatched bool       `json:"mismatched,omitempty"`
	Plays      []pageNote `json:"plays"`
	Findings   []pageNote `json:"findings"`
}

type pageNote struct {
	Severity string `json:"severity,omitempty"`
	Text     string `json:"text"`
	Place    string `json:"place"`
}

func writePage(out io.Writer, graph *Graph) error {
	data, err := json.Marshal(pageDataOf(graph)) // It escapes "<", so no name can end the script element.
	if err != nil {
		return err
	}
	_, err = strings.NewReplacer(
		"{{title}}", html.EscapeString(report.Safe(graph.Title)),
		"{{style}}", pageStyle,
		"{{data}}", string(data),
		"{{script}}", modelScript+layoutScript+canvasScript+panelScript+mainScript,
	).WriteString(out, pageTemplate)
	return err
}

func pageDataOf(graph *Graph) pageData {
	groupNumbers, hostNumbers, hosts := graph.numbers(), map[string]int{}, []string{}
	hostNumber := func(name string) int {
		number, ok := hostNumbers[name]
		if !ok {
			number = len(hosts)
			hostNumbers[name], hosts = number, append(hosts, report.Safe(name))
		}
		return number
	}
	groups := lists.Map(graph.Groups, func(g *Group) pageGroup {
		return pageGroup{
			Name:       report.Safe(g.Name),
			Summary:    g.summary(),
			Children:   lists.Map(g.Children, func(child *Group) int { return groupNumbers[child] }),
			Hosts:      lists.Map(g.Hosts, hostNumber),
			Folded:     report.FoldHosts(g.Hosts, boxHosts),
			HostCount:  g.HostCount,
			Empty:      g.Empty,
			RunTime:    g.RunTime,
			Mismatched: g.Mismatched,
			Plays: lists.Map(g.Plays, func(p Play) pageNote {
				return pageNote{Text: report.Safe(p.Name), Place: fmt.Sprint(p.Place)}
			}),
			Findings: lists.Map(g.Findings, func(f report.Brief) pageNote {
				return pageNote{f.Severity, report.Safe(f.Message), f.Place.String()}
			}),
		}
	})
	return pageData{groups, hosts}
}
