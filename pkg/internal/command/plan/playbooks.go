package plan

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// HostPlaybooks lists the playbooks that run on one host.
type HostPlaybooks struct {
	Version   int              `json:"version"`
	Host      string           `json:"host"`
	Inventory string           `json:"inventory"`
	Playbooks []HostPlaybook   `json:"playbooks"`
	Unchecked []report.Skipped `json:"unchecked"`

	// followed is the number of playbooks that were checked.
	followed int
}

// HostPlaybook is a playbook, with those of its plays that get the host or may get it.
type HostPlaybook struct {
	Playbook string     `json:"playbook"`
	Plays    []HostPlay `json:"plays"`
}

// HostPlay is a play, and why the host is in it.
type HostPlay struct {
	// Number is the play's place in its playbook, from 1.
	Number int    `json:"number"`
	Name   string `json:"name"`
	report.Place
	Pattern string `json:"pattern"`
	Verdict
}

// PlaybooksOf returns the playbooks of an inventory that run on a host. If a playbook has several runs, each play
// reports its most certain result. It fails if the host is unknown, or if ctx is cancelled.
func PlaybooksOf(
	ctx context.Context,
	w *discover.Workspace,
	p *project.Project,
	inv *project.Inventory,
	host string,
) (*HostPlaybooks, error) {
	follower, request := flow.NewFollower(p), Request{Workspace: w, Project: p, Outcome: &check.Outcome{}}
	pairs := slices.DeleteFunc(slices.Clone(p.Pairs), func(pair *project.Pair) bool {
		return pair.Inventory != inv || len(pair.Program.Then) > 0
	})
	runs := memo.Parallel(pairs, func(pair *project.Pair) *flow.Run {
		return follower.Follow(ctx, *pair, flow.Options{})
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	bare := &explainer{Request: request, Pair: project.Pair{Inventory: inv}}
	result := &HostPlaybooks{
		Version: report.JSONVersion, Host: host, Inventory: bare.rel(inv.Name), Playbooks: []HostPlaybook{},
		Unchecked: report.SkippedOf(w.Dir, lists.Unique(slices.Concat(w.Unchecked, p.Unchecked))),
	}
	isKnown, playsOf := inv.HasHost(host), map[string]map[int]HostPlay{}
	for _, run := range runs {
		e, path := &explainer{Request: request, Pair: *run.Pair, run: run, unlimited: run}, bare.rel(run.Program.Path)
		if playsOf[path] == nil {
			playsOf[path] = map[int]HostPlay{}
		}
		h, ok := run.HostID(host)
		isKnown = isKnown || ok
		for i, play := range run.Plays {
			level, isListed := play.Hosts.Level(h), playsOf[path][i].Number > 0
			if ok && (level == flow.Sure || level == flow.Possible && !isListed) {
				playsOf[path][i] = HostPlay{
					Number: i + 1, Name: diag.MaskMessage(play.Play.Name), Place: e.place(play.Play.Span),
					Pattern: diag.Mask(play.Play.Pattern()), Verdict: e.verdict(h, play, play),
				}
			}
		}
	}
	if !isKnown {
		return nil, inv.UnknownHost(host, nil)
	}
	for _, path := range slices.Sorted(maps.Keys(playsOf)) {
		plays := slices.SortedFunc(maps.Values(playsOf[path]), func(a, b HostPlay) int { return a.Number - b.Number })
		if result.followed++; len(plays) > 0 {
			result.Playbooks = append(result.Playbooks, HostPlaybook{path, plays})
		}
	}
	return result, nil
}

// WriteText writes the playbooks as text.
func (h *HostPlaybooks) WriteText(w io.Writer) error {
	out := report.NewLines(w)
	out.Say("%s of %s is in %d of %s", h.Host, h.Inventory, len(h.Playbooks), diag.Count(h.followed, "playbook"))
	for _, playbook := range h.Playbooks {
		var rows [][]string
		for _, play := range playbook.Plays {
			title := fmt.Sprintf("%s (%s)", cmp.Or(play.Name, unnamed), play.Place)
			rows = append(rows, []string{strconv.Itoa(play.Number), play.In, title, play.Reason})
		}
		out.Say("")
		out.Say("%s", playbook.Playbook)
		out.Table("  ", rows)
	}
	if len(h.Unchecked) > 0 {
		out.Say("")
	}
	out.NotChecked(h.Unchecked)
	return out.Flush()
}
