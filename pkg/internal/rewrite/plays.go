package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/flow"
	"github.com/invcheck/invcheck/pkg/internal/pattern"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// PlayChange is a play whose hosts differ on one inventory.
type PlayChange struct {
	Play *playbook.Play
	// Inventory is the inventory's name, or "" if there is none.
	Inventory string
	// Lost are the hosts that the play gets less surely or not at all, and Gained is the reverse.
	Lost, Gained []string
	// excluded are the hosts that the pattern now takes out with a term that it had before.
	excluded map[string]flow.Level
}

// Describe says what changes, with paths as seen from dir.
func (c PlayChange) Describe(dir string) string {
	var parts []string
	if len(c.Lost) > 0 {
		parts = append(parts, "loses "+diag.List(c.Lost))
	}
	if len(c.Gained) > 0 {
		parts = append(parts, "gains "+diag.List(c.Gained))
	}
	text := fmt.Sprintf("the play at %s %s", c.Play.Span.Place(dir), strings.Join(parts, ", and "))
	if c.Inventory != "" {
		text += " in " + source.Rel(dir, c.Inventory)
	}
	return text
}

// playsSince compares each run of before with the same run in s. A run that is gone loses all its hosts.
func (s *state) playsSince(before *state) []PlayChange {
	type runKey struct{ inventory, playbook string }
	type playKey struct {
		play      *playbook.Play
		inventory string
	}
	keyOf := func(in *state, run *flow.Run) runKey {
		return runKey{in.plan.Origin(run.Inventory.Name), in.plan.Origin(run.Program.Path)}
	}
	later := map[runKey][]*flow.Run{}
	for _, run := range s.Runs {
		later[keyOf(s, run)] = append(later[keyOf(s, run)], run)
	}
	var changes []PlayChange
	seen := map[playKey]bool{}
	for _, run := range before.Runs {
		var then *flow.Run
		if key := keyOf(before, run); len(later[key]) > 0 {
			then, later[key] = later[key][0], later[key][1:]
		}
		for _, change := range compareRuns(run, then) {
			if key := (playKey{change.Play, change.Inventory}); !seen[key] {
				seen[key], changes = true, append(changes, change)
			}
		}
	}
	return changes
}

func compareRuns(before, after *flow.Run) []PlayChange {
	var changes []PlayChange
	var plays []*flow.Play
	if after != nil {
		plays = after.Plays
	}
	sameNumbers := after != nil && numberAlike(before, after)
	for _, play := range before.Plays {
		// A mended import brings more plays, so positions need not agree.
		i := slices.IndexFunc(plays, func(other *flow.Play) bool { return other.Play.Span.Path() == play.Play.Span.Path() })
		then := new(flow.Play)
		if i >= 0 {
			then, plays = plays[i], plays[i+1:]
		}
		hosts := then.Hosts
		if sameNumbers && hosts.Sure.Equal(play.Hosts.Sure) && hosts.Possible.Equal(play.Hosts.Possible) {
			continue
		}
		had, has := levels(before, play.Hosts), levels(after, hosts)
		if lost, gained := surer(had, has), surer(has, had); len(lost)+len(gained) > 0 {
			changes = append(changes, PlayChange{play.Play, before.Inventory.Name, lost, gained, levels(after, excludedAsWritten(play, then))})
		}
	}
	return changes
}

func excludedAsWritten(before, after *flow.Play) (hosts flow.Reach) {
	for _, term := range after.Terms {
		if term.Op == pattern.Exclude && slices.ContainsFunc(before.Terms, func(t flow.Term) bool { return t.Text == term.Text }) {
			hosts.Possible.AddAll(term.Hosts.Possible)
		}
	}
	return hosts
}

// numberAlike tells whether two runs give their hosts the same numbers, so that their sets can be compared.
func numberAlike(a, b *flow.Run) bool {
	return slices.Equal(a.AddedHosts(), b.AddedHosts()) && slices.Equal(a.Inventory.HostNames(), b.Inventory.HostNames())
}

// levels returns how surely a play gets each host that has a name.
func levels(run *flow.Run, hosts flow.Reach) map[string]flow.Level {
	found := map[string]flow.Level{}
	for h := range hosts.Possible.All() {
		if h != flow.Anyone {
			found[run.HostName(h)] = hosts.Level(h)
		}
	}
	return found
}

// surer returns the hosts that have a higher level in a than in b, in order.
func surer(a, b map[string]flow.Level) []string {
	var names []string
	for name, level := range a {
		if level > b[name] {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
