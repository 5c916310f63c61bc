package diff

import (
	"cmp"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// Play is a play that gains or loses hosts. The Place of a removed one is that at the revision.
type Play struct {
	Name string `json:"name"`
	report.Place
	Pattern string `json:"pattern"`
	// OldPattern is set if the pattern was edited.
	OldPattern string `json:"old_pattern"`
	Status     string `json:"status"`
	// Playbooks are the entry playbooks in which it changes so.
	Playbooks []string     `json:"playbooks"`
	Gained    report.Hosts `json:"gained"`
	Lost      report.Hosts `json:"lost"`
	// MayGain and MayLose are the hosts that are uncertain on one side.
	MayGain report.Hosts `json:"may_gain"`
	MayLose report.Hosts `json:"may_lose"`

	// dropped are those of Lost that the inventory still has, unless the whole playbook is gone.
	dropped []string
	// withPlaybook is set if it comes or goes with a whole playbook.
	withPlaybook bool
}

type playKey struct{ file, name, pattern string }

func keyOf(p *flow.Play) playKey { return playKey{p.Play.Span.Path(), p.Play.Name, p.Play.Pattern()} }

// playKeys are the ways to recognise a play after an edit, the most reliable first.
var playKeys = []func(*flow.Play) playKey{
	keyOf,
	func(p *flow.Play) playKey {
		k := keyOf(p)
		return onlyIf(k.name != "", playKey{file: k.file, name: k.name})
	},
	func(p *flow.Play) playKey {
		k := keyOf(p)
		return onlyIf(k.name != "", playKey{name: k.name, pattern: k.pattern})
	},
	func(p *flow.Play) playKey { k := keyOf(p); return playKey{file: k.file, pattern: k.pattern} },
	func(p *flow.Play) playKey { k := keyOf(p); return onlyIf(k.name == "", playKey{file: k.file}) },
}

func onlyIf(applies bool, k playKey) playKey {
	if !applies {
		return playKey{}
	}
	return k
}

// matchPlays matches the plays of each playbook, and then those of the entry playbooks that come and go, which may have
// been renamed.
// A playbook that only starts or stops being imported is not a change.
func (c *comparison) matchPlays(oldRuns, newRuns runs) (pairs []flow.PlayPair) {
	keys := append(slices.Clip(playKeys), func(p *flow.Play) playKey {
		k := keyOf(p)
		k.file = c.change.Origin(k.file)
		return k
	})
	var gone, fresh []*flow.Play
	for _, run := range newRuns.all {
		if oldRun := oldRuns.like(run); oldRun != nil {
			pairs = append(pairs, flow.MatchPlays(oldRun.Plays, run.Plays, keys...)...)
		} else {
			fresh = append(fresh, run.Plays...)
		}
	}
	for _, run := range oldRuns.all {
		if newRuns.like(run) == nil {
			gone = append(gone, run.Plays...)
		}
	}
	if len(gone)+len(fresh) == 0 {
		return pairs
	}
	was, is := oldRuns.plays(), newRuns.plays()
	for _, pair := range flow.MatchPlays(gone, fresh, keys...) {
		if pair.Before == nil {
			pair.Before = was[keyOf(pair.After)]
		} else if pair.After == nil {
			pair.After = is[keyOf(pair.Before)]
		}
		pairs = append(pairs, pair)
	}
	return pairs
}

// plays lists a play once if it has the same change in several playbooks.
func (c *comparison) plays(pairs []flow.PlayPair, after *version, oldRuns, newRuns runs) []Play {
	plays, at := []Play{}, map[report.Place][]int{}
	for _, change := range c.comparer.Changes(pairs) {
		play := c.play(change)
		if !play.moves() {
			continue
		}
		play.withPlaybook = change.After == nil && !newRuns.hasPlaybook(change.Before.Run()) ||
			change.Before == nil && !oldRuns.hasPlaybook(change.After.Run())
		if !play.withPlaybook {
			play.dropped = lists.Keep(
				play.Lost,
				func(host string) bool { _, stays := after.HostID(host); return stays },
			)
		}
		same := slices.IndexFunc(
			at[play.Place],
			func(i int) bool { return plays[i].Status == play.Status && plays[i].hasSameMoves(play) },
		)
		if same < 0 {
			at[play.Place], plays = append(at[play.Place], len(plays)), append(plays, play)
			continue
		}
		known := &plays[at[play.Place][same]]
		if !slices.Contains(known.Playbooks, play.Playbooks[0]) {
			known.Playbooks = append(known.Playbooks, play.Playbooks[0])
		}
		if !play.withPlaybook {
			known.dropped, known.withPlaybook = play.dropped, false
		}
	}
	return plays
}

func (c *comparison) play(change flow.PlayChange) Play {
	before, after := change.Before, change.After
	shown := cmp.Or(after, before)
	play := Play{
		Name:      diag.MaskMessage(shown.Play.Name),
		Place:     report.PlaceOf(c.dir, shown.Play.Span),
		Pattern:   diag.Mask(shown.Play.Pattern()),
		Status:    statusOf(before != nil, after != nil),
		Playbooks: []string{source.Rel(c.dir, shown.Run().Program.Path)},
		Gained:    hostNames(after, change.Gained.Sure),
		MayGain:   hostNames(after, change.Gained.Unsure),
		Lost:      hostNames(before, change.Lost.Sure),
		MayLose:   hostNames(before, change.Lost.Unsure),
	}
	if before != nil && before.Play.Pattern() != shown.Play.Pattern() {
		play.OldPattern = diag.Mask(before.Play.Pattern())
	}
	return play
}

func hostNames(p *flow.Play, hosts flow.Hosts) []string {
	if p == nil {
		return nil
	}
	return p.Run().HostNames(slices.Collect(hosts.All()))
}

func (p Play) moves() bool { return len(p.Gained)+len(p.Lost)+len(p.MayGain)+len(p.MayLose) > 0 }

func (p Play) hasSameMoves(other Play) bool {
	return slices.Equal(p.Gained, other.Gained) && slices.Equal(p.Lost, other.Lost) &&
		slices.Equal(p.MayGain, other.MayGain) && slices.Equal(p.MayLose, other.MayLose)
}

// isEdited reports whether the play itself changed, rather than the groups that it names.
func (p Play) isEdited() bool { return p.Status != changed || p.OldPattern != "" }
