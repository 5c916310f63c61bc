package diff

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/flow"
	"github.com/invcheck/invcheck/pkg/internal/report"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// Play is a play that gains or loses hosts. The Place of a removed one is that at the revision.
type Play struct {
	Name string `json:"name"`
	report.Place
	Pattern string `json:"pattern"`
	Status  string `json:"status"`
	// Playbooks are the entry playbooks in which it changes so.
	Playbooks []string     `json:"playbooks"`
	Gained    report.Hosts `json:"gained"`
	Lost      report.Hosts `json:"lost"`
	// MayGain and MayLose are the hosts that are uncertain on one side.
	MayGain report.Hosts `json:"may_gain"`
	MayLose report.Hosts `json:"may_lose"`
}

// runPlay is a play in its run. The zero value is a play that is not there.
type runPlay struct {
	*flow.Play
	run *flow.Run
}

func playsOf(run *flow.Run) (plays []runPlay) {
	for i := 0; run != nil && i < len(run.Plays); i++ {
		plays = append(plays, runPlay{run.Plays[i], run})
	}
	return plays
}

// plays matches the plays of each playbook, and then those that are left over, which may have moved between playbooks.
func (c comparison) plays(oldRuns, newRuns []*flow.Run) []Play {
	var m matching
	oldRuns = slices.Clone(oldRuns)
	for _, run := range newRuns {
		oldRun := runOf(oldRuns, run.Program.Path)
		oldRuns = slices.DeleteFunc(oldRuns, func(other *flow.Run) bool { return other == oldRun })
		m.add(playsOf(oldRun), playsOf(run))
	}
	for _, run := range oldRuns {
		m.add(playsOf(run), nil)
	}
	gone, fresh := m.gone, m.fresh
	m.gone, m.fresh = nil, nil
	m.add(gone, fresh)
	for _, p := range m.fresh {
		m.pairs = append(m.pairs, [2]runPlay{{}, p})
	}
	for _, p := range m.gone {
		m.pairs = append(m.pairs, [2]runPlay{p, {}})
	}
	return c.changes(m.pairs)
}

// matching is old plays with the new ones that they became, and those of either side that have no counterpart.
type matching struct {
	pairs       [][2]runPlay
	gone, fresh []runPlay
}

type playKey struct{ file, name, pattern string }

// likenesses tell a play after an edit, the strongest first. One that gives the zero key does not apply.
var likenesses = []func(playKey) playKey{
	func(k playKey) playKey { return k },
	func(k playKey) playKey { return onlyIf(k.name != "", playKey{file: k.file, name: k.name}) },
	func(k playKey) playKey { return onlyIf(k.name != "", playKey{name: k.name, pattern: k.pattern}) },
	func(k playKey) playKey { return playKey{file: k.file, pattern: k.pattern} },
	func(k playKey) playKey { return onlyIf(k.name == "", playKey{file: k.file}) },
}

func onlyIf(applies bool, k playKey) playKey {
	if !applies {
		return playKey{}
	}
	return k
}

func (p runPlay) key() playKey {
	written := p.Play.Play
	return playKey{written.Span.Path(), written.Name, written.Pattern()}
}

func (m *matching) add(before, after []runPlay) {
	origins, taken := make([]runPlay, len(after)), make([]bool, len(before))
	for _, likeness := range likenesses {
		waiting := map[playKey][]int{}
		for i, p := range before {
			if k := likeness(p.key()); !taken[i] && k != (playKey{}) {
				waiting[k] = append(waiting[k], i)
			}
		}
		for i, p := range after {
			if k := likeness(p.key()); origins[i].Play == nil && len(waiting[k]) > 0 {
				origins[i], taken[waiting[k][0]] = before[waiting[k][0]], true
				waiting[k] = waiting[k][1:]
			}
		}
	}
	for i, p := range after {
		if origins[i].Play == nil {
			m.fresh = append(m.fresh, p)
		} else {
			m.pairs = append(m.pairs, [2]runPlay{origins[i], p})
		}
	}
	for i, p := range before {
		if !taken[i] {
			m.gone = append(m.gone, p)
		}
	}
}

// changes lists a play once if it changes alike in several playbooks.
func (c comparison) changes(pairs [][2]runPlay) []Play {
	plays, at := []Play{}, map[report.Place][]int{}
	for _, pair := range pairs {
		before, after, shown := pair[0], pair[1], pair[1]
		if after.Play == nil {
			shown = before
		}
		key, playbook := shown.key(), source.Rel(c.dir, shown.run.Program.Path)
		play := Play{
			Name: key.name, Place: report.PlaceOf(c.dir, shown.Play.Play.Span), Pattern: diag.Mask(key.pattern),
			Status: statusOf(before.Play != nil, after.Play != nil), Playbooks: []string{playbook},
		}
		play.Gained, play.MayGain = after.beyond(before)
		play.Lost, play.MayLose = before.beyond(after)
		if len(play.Gained)+len(play.Lost)+len(play.MayGain)+len(play.MayLose) == 0 {
			continue
		}
		same := slices.IndexFunc(at[play.Place], func(i int) bool { return plays[i].Status == play.Status && plays[i].movesAlike(play) })
		if same < 0 {
			at[play.Place], plays = append(at[play.Place], len(plays)), append(plays, play)
		} else if known := &plays[at[play.Place][same]]; !slices.Contains(known.Playbooks, playbook) {
			known.Playbooks = append(known.Playbooks, playbook)
		}
	}
	return plays
}

func (p Play) movesAlike(other Play) bool {
	return slices.Equal(p.Gained, other.Gained) && slices.Equal(p.Lost, other.Lost) &&
		slices.Equal(p.MayGain, other.MayGain) && slices.Equal(p.MayLose, other.MayLose)
}

// beyond returns the hosts that p surely has and other surely lacks, and the others of which p is surer.
func (p runPlay) beyond(other runPlay) (sure, unsure []string) {
	sure, unsure = []string{}, []string{}
	if p.Play == nil {
		return sure, unsure
	}
	for h := range p.Hosts.Possible.All() {
		if h == flow.Anyone {
			continue
		}
		name := p.run.HostName(h)
		switch mine, theirs := p.Hosts.Level(h), other.level(name); {
		case mine == flow.Sure && theirs < flow.Possible:
			sure = append(sure, name)
		case mine > theirs:
			unsure = append(unsure, name)
		}
	}
	return sure, unsure
}

func (p runPlay) level(host string) flow.Level {
	if p.Play == nil {
		return flow.Never
	}
	if h, ok := p.run.HostID(host); ok {
		return p.Hosts.Level(h)
	}
	return flow.Never
}
