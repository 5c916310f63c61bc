package diff

import (
	"context"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// Contrast is a comparison of two inventories. Their hosts and values are expected to differ, and are not compared.
type Contrast struct {
	Version   int              `json:"version"`
	Inventory Only             `json:"inventory"`
	Against   Only             `json:"against"`
	Unchecked []report.Skipped `json:"unchecked"`

	failed    bool
	playbooks int
}

// Only is what one inventory has and the other lacks.
type Only struct {
	Name   string      `json:"name"`
	Groups []OnlyGroup `json:"groups"`
	// Plays get no host of the other inventory.
	Plays []OnlyPlay `json:"plays"`
	// Variables are given to no host of the other inventory. Their status is "added".
	Variables []Variable `json:"variables"`
}

// OnlyGroup is a group that the other inventory lacks, or has with no host.
type OnlyGroup struct {
	Name string `json:"name"`
	// Hosts include those of its children.
	Hosts report.Hosts `json:"hosts"`
	// Other is "missing" or "empty".
	Other string `json:"other"`
	// Maybe is set if a run, or a source that was not read, may give the other inventory the group or its hosts.
	Maybe bool `json:"maybe"`
}

// OnlyPlay is a play with the hosts that it surely gets, and those that it may get.
type OnlyPlay struct {
	Name string `json:"name"`
	report.Place
	Pattern  string       `json:"pattern"`
	Hosts    report.Hosts `json:"hosts"`
	Possible report.Hosts `json:"possible"`
}

const (
	missing = "missing"
	empty   = "empty"
)

// Differs reports whether either inventory has anything of its own.
func (c *Contrast) Differs() bool { return c.Inventory.count()+c.Against.count() > 0 }

// Fails reports whether one of the inventories does not parse.
func (c *Contrast) Fails() bool { return c.failed }

func (o Only) count() int { return len(o.Groups) + len(o.Plays) + len(o.Variables) }

// Against compares the inventory of r with that of other sources, on every playbook that suits either.
func Against(ctx context.Context, r discover.Request, sources []string) (*Contrast, error) {
	other := r
	other.Sources = sources
	a, b, err := openBoth(ctx, r, other)
	if err == nil && !slices.Equal(a.playbooks(), b.playbooks()) {
		r.Playbooks = union(a.playbooks(), b.playbooks())
		other.Playbooks = r.Playbooks
		a, b, err = openBoth(ctx, r, other)
	}
	if err != nil {
		return nil, err
	}
	c := &Contrast{
		Version: report.JSONVersion, failed: a.AsRead.Failed || b.AsRead.Failed, playbooks: len(a.playbooks()),
	}
	a.follow(ctx)
	b.follow(ctx)
	c.Inventory, c.Against = a.missingFrom(r.Dir, b), b.missingFrom(r.Dir, a)
	var unchecked []diag.Unchecked
	for _, u := range slices.Concat(a.unchecked(r.Dir), b.unchecked(r.Dir)) {
		if !slices.Contains(unchecked, u) {
			unchecked = append(unchecked, u)
		}
	}
	c.Unchecked = report.SkippedOf(r.Dir, unchecked)
	return c, ctx.Err()
}
