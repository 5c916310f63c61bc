package graph

import (
	"context"
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/command/plan"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// Playbook is one run, with the results of plan for all its hosts.
type Playbook struct {
	Path string
	*plan.Survey
	// dir is the folder to which paths are relative.
	dir string
}

// addPlaybooks adds each host's plays and the list of what was not checked. Only the web page shows them.
func (graph *Graph) addPlaybooks(ctx context.Context, r plan.Request) {
	dir := r.Workspace.Dir
	for _, run := range r.Runs {
		path := source.Rel(dir, run.Program.Path)
		graph.Playbooks = append(graph.Playbooks, Playbook{path, plan.SurveyRun(ctx, r, run), dir})
	}
	graph.Unchecked = report.SkippedOf(dir, r.Unchecked)
}

type pagePlaybook struct {
	Path  string     `json:"path"`
	Plays []pagePlay `json:"plays"`
	Joins []pageJoin `json:"joins"`
}

type pagePlay struct {
	Name    string `json:"name"`
	Place   string `json:"place"`
	Pattern string `json:"pattern"`
	Outcome string `json:"outcome"`
	// Unsure is set if the play may get more hosts than its certain ones.
	Unsure bool `json:"unsure,omitempty"`
	// Groups are the names in its pattern, and TermPlaces are their lines.
	Groups     []string      `json:"groups"`
	TermPlaces []string      `json:"termPlaces"`
	Verdicts   []pageVerdict `json:"verdicts"`
	// Files are the playbooks that import it and the one that holds it.
	Files []string `json:"files"`
	// AssumesDefault is set when its pattern uses the default of a variable.
	AssumesDefault bool `json:"assumesDefault,omitempty"`
}

type pageVerdict struct {
	In      string `json:"in"`
	Reason  string `json:"reason"`
	HostSet int    `json:"hostSet"`
}

type pageJoin struct {
	Group   string `json:"group"`
	How     string `json:"how"`
	Place   string `json:"place"`
	Certain bool   `json:"certain"`
	HostSet int    `json:"hostSet"`
}

func pagePlaybookOf(p Playbook, hosts *hostTable) pagePlaybook {
	shown := func(text string) string { return report.Safe(diag.MaskMessage(text)) }
	playbook := pagePlaybook{Path: report.Safe(p.Path), Plays: []pagePlay{}}
	for i, play := range p.Plays {
		followed := p.Run.Plays[i]
		var files []string
		for _, header := range append(slices.Clip(followed.Imports), followed.Play) {
			files = append(files, report.Safe(source.Rel(p.dir, header.Span.Path())))
		}
		defaults := plan.AssumedDefaults(followed)
		playbook.Plays = append(playbook.Plays, pagePlay{
			Name:           report.Safe(play.Name),
			Place:          fmt.Sprint(play.Place),
			Pattern:        report.Safe(play.Pattern),
			Outcome:        shown(play.Outcome + plan.Assuming(defaults)),
			Files:          files,
			AssumesDefault: defaults != nil,
			Unsure:         play.Open || len(play.Possible) > 0,
			Groups:         lists.Map(followed.Groups(), shown),
			TermPlaces: lists.Map(
				followed.Terms,
				func(t flow.Term) string { return report.PlaceOf(p.dir, t.Span).String() },
			),
			Verdicts: lists.Map(play.Verdicts, func(v plan.SharedVerdict) pageVerdict {
				return pageVerdict{v.In, shown(v.Reason), hosts.setNumber(p.Run, v.Hosts)}
			}),
		})
	}
	playbook.Joins = lists.Map(p.Joins, func(m plan.SharedMembership) pageJoin {
		return pageJoin{shown(m.Group), shown(m.How()), fmt.Sprint(m.Place), m.Certain, hosts.setNumber(p.Run, m.Hosts)}
	})
	return playbook
}

// hostTable gives hosts and sets of hosts numbers that all runs share. The inventory's hosts keep their own numbers.
type hostTable struct {
	names      []string
	numbers    map[string]int
	sets       [][]byte
	setNumbers map[string]int
}

func newHostTable(inventoryHosts []string) *hostTable {
	t := &hostTable{numbers: map[string]int{}, sets: [][]byte{}, setNumbers: map[string]int{}}
	for _, name := range inventoryHosts {
		t.number(name)
	}
	return t
}

func (t *hostTable) number(name string) int {
	number, ok := t.numbers[name]
	if !ok {
		number = len(t.names)
		t.numbers[name], t.names = number, append(t.names, name)
	}
	return number
}

func (t *hostTable) setNumber(run *flow.Run, hosts flow.Hosts) int {
	bits, firstAdded := []byte{}, inventory.HostID(run.Inventory.HostCount())
	for h := range hosts.All() {
		number := int(h)
		if h >= firstAdded {
			number = t.number(run.HostName(h))
		}
		for len(bits) <= number/8 {
			bits = append(bits, 0)
		}
		bits[number/8] |= 1 << (number % 8)
	}
	number, ok := t.setNumbers[string(bits)]
	if !ok {
		number = len(t.sets)
		t.setNumbers[string(bits)], t.sets = number, append(t.sets, bits)
	}
	return number
}
