package graph

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// addPlays gives each group the plays whose pattern names it.
func (graph *Graph) addPlays(dir string, runs []*flow.Run) {
	groups := graph.byName()
	for _, run := range runs {
		for _, play := range run.Plays {
			for _, name := range play.Groups() {
				if g := groups[name]; g != nil {
					g.Plays = withPlay(g.Plays, playOf(dir, run, play).withShareOf(g))
				}
			}
		}
	}
}

func playOf(dir string, run *flow.Run, play *flow.Play) Play {
	return Play{
		Name: diag.MaskMessage(play.Play.Name), Place: report.PlaceOf(dir, play.Play.Span),
		Pattern:  diag.Mask(play.Play.Pattern()),
		followed: play, run: run,
	}
}

// withPlay adds a play once, even if several runs have it. If the runs give it different hosts, its share is maybe.
func withPlay(plays []Play, play Play) []Play {
	i := slices.IndexFunc(plays, play.isSame)
	if i < 0 {
		return append(plays, play)
	}
	if plays[i].Gets != play.Gets {
		plays[i].Gets = maybeHosts
	}
	return plays
}

func (p Play) isSame(other Play) bool {
	return p.Place == other.Place && p.Name == other.Name && p.Pattern == other.Pattern
}

// withShareOf returns p with its share of the hosts that g has at the end of the run.
func (p Play) withShareOf(g *Group) Play {
	_, hosts := p.run.Group(g.Name)
	switch gets := p.followed.Hosts; {
	case !hosts.Possible.Overlaps(gets.Possible):
		p.Gets = noHosts
	case !hosts.Sure.Overlaps(gets.Sure):
		p.Gets = maybeHosts
	case hosts.Sure.Without(gets.Sure).Empty():
		p.Gets = allHosts
	default:
		p.Gets = someHosts
	}
	return p
}

// splitPlays separates the plays that use g from those that name it but get none of its hosts.
func (g *Group) splitPlays() (users, others []Play) {
	for _, play := range g.Plays {
		if play.Gets == noHosts && !g.Empty {
			others = append(others, play)
		} else {
			users = append(users, play)
		}
	}
	return users, others
}

// inheritedPlays returns, for each group, the plays that name one of its ancestors and not the group itself.
func (graph *Graph) inheritedPlays() map[*Group][]Play {
	inherited := map[*Group][]Play{}
	for _, above := range graph.Groups {
		if len(above.Plays) == 0 {
			continue
		}
		for _, g := range above.descendants() {
			for _, play := range above.Plays {
				if !slices.ContainsFunc(g.Plays, play.isSame) {
					play.Through = above.Name
					inherited[g] = withPlay(inherited[g], play.withShareOf(g))
				}
			}
		}
	}
	return inherited
}

func (g *Group) descendants() []*Group {
	found, seen := []*Group{g}, map[*Group]bool{}
	for i := 0; i < len(found); i++ {
		for _, child := range found[i].Children {
			if !seen[child] {
				seen[child], found = true, append(found, child)
			}
		}
	}
	return found[1:]
}
