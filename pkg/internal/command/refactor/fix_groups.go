package refactor

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// declaringInventories returns the inventories that declare a group at each place, for the names of some findings.
func declaringInventories(s *State, findings []diag.Finding) map[source.Span][]*project.Inventory {
	names, declared := map[string]bool{}, map[source.Span][]*project.Inventory{}
	for _, f := range findings {
		names[f.Name] = f.Suggestion != "" || names[f.Name]
	}
	for _, p := range s.Workspace.Projects {
		for _, inv := range p.Inventories {
			for _, group := range inv.Groups() {
				for _, m := range group.Mentions {
					if (names[m.Name] || names[group.Name]) && (m.Kind == inventory.Header || m.Declares) {
						declared[m.Span] = append(declared[m.Span], inv)
					}
				}
			}
		}
	}
	return declared
}

// renamedIn returns the inventories in which a finding's fix gives the group f.Name another name.
func renamedIn(declared map[source.Span][]*project.Inventory, f diag.Finding) (inventories []*project.Inventory) {
	for _, e := range f.Fix.Edits {
		inventories = append(inventories, declared[e.Span]...)
	}
	if f.Suggestion == "" {
		return nil
	}
	return lists.Unique(inventories)
}

// namesOf returns the name that a finding's fix replaces, and the new one. They are empty if it replaces none.
func namesOf(f diag.Finding) (old, new string) {
	if len(f.Fix.Edits) == 0 && len(f.Fix.Moves) > 0 && f.Name != "" {
		from, to := filepath.Base(f.Fix.Moves[0].From), filepath.Base(f.Fix.Moves[0].To)
		if from != f.Name && filepath.Ext(from) == filepath.Ext(to) || convention.HasYAMLExtension(from) {
			from, to = stem(from), stem(to)
		}
		if from != to {
			return from, to
		}
	}
	if rewrite.CheckWritable(f.Name) != nil || rewrite.CheckWritable(f.Suggestion) != nil {
		return "", ""
	}
	return f.Name, f.Suggestion
}

func subjectOf(f diag.Finding) rewrite.Subject {
	old, new := namesOf(f)
	isHost := slices.ContainsFunc(f.Fix.Moves, func(m diag.Move) bool {
		return filepath.Base(filepath.Dir(m.From)) == inventory.HostVarsDir
	})
	return rewrite.Subject{Old: old, New: new, IsHost: isHost}
}

// followNames extends each fix that replaces a name, and notes what else depends on the old one.
func (f *fixer) followNames(s *State, candidates []*candidate) {
	var names []string
	var edits []source.Span
	spreads := false
	bySubject := map[rewrite.Subject][]*candidate{}
	for _, c := range candidates {
		// A fix that stays in its place can only get doubts, which --unsafe-fixes ignores.
		if subject := subjectOf(c.Finding); subject.Old != "" && (c.spreads() || !f.Unsafe) {
			names, bySubject[subject] = append(names, subject.Old, subject.New), append(bySubject[subject], c)
			edits, spreads = append(edits, placesOf(c.Fix)...), spreads || c.spreads()
		}
	}
	if len(names) == 0 {
		return
	}
	var found *rewrite.Found
	if spreads {
		found = rewrite.SearchRepository(f.ctx, s.Workspace, names...)
	} else {
		found = rewrite.SearchEdits(f.ctx, s.Workspace, edits, names...)
	}
	f.isShared = f.isShared || found.IsShared
	dirs := map[*project.Inventory]string{}
	for _, p := range s.Workspace.Projects {
		for _, inv := range p.Inventories {
			dirs[inv] = p.Dir
		}
	}
	for subject, same := range bySubject {
		g := newGroupFix(s, found, subject, same)
		g.projectDirs = dirs
		for _, c := range same {
			g.follow(c)
		}
	}
}

// groupFix follows the fixes that replace one name with another.
type groupFix struct {
	*State
	rewrite.Subject
	found  *rewrite.Found
	review *rewrite.Review
	// projectDirs has the folder of each inventory's project.
	projectDirs map[*project.Inventory]string
	// losing are the inventories that lose the name, and isKept is set if another inventory or a task still gives it.
	losing map[*project.Inventory]bool
	isKept bool

	placesAt map[source.Span][]rewrite.Place
	commands []rewrite.Place
	// doubts and uses are sorted by the folders of the projects that may read their files.
	doubts, uses map[string][]rewrite.Doubt
}

func newGroupFix(s *State, found *rewrite.Found, subject rewrite.Subject, candidates []*candidate) *groupFix {
	g := &groupFix{
		State: s, Subject: subject, found: found,
		losing: map[*project.Inventory]bool{}, placesAt: map[source.Span][]rewrite.Place{},
		doubts: map[string][]rewrite.Doubt{}, uses: map[string][]rewrite.Doubt{},
	}
	if slices.ContainsFunc(candidates, (*candidate).spreads) {
		g.review = found.Review(subject)
	} else {
		g.review = &rewrite.Review{Places: found.Places(subject)}
	}
	for _, c := range candidates {
		for _, inv := range c.renamed {
			g.losing[inv] = true
		}
	}
	file := func(byDir map[string][]rewrite.Doubt, doubt rewrite.Doubt) {
		dirs := found.Readers(doubt.Span.Path())
		if doubt.Place != nil && doubt.Place.Kind == rewrite.CommandPlace {
			dirs = []string{s.Workspace.Root}
		}
		for _, dir := range dirs {
			byDir[dir] = append(byDir[dir], doubt)
		}
	}
	for i, place := range g.review.Places {
		g.placesAt[place.Span] = append(g.placesAt[place.Span], place)
		inv := place.Inventory
		g.isKept = g.isKept || place.Kind == rewrite.MadePlace ||
			inv != nil && inv.Evidence > diag.Inactive && !g.losing[inv]
		if place.Kind == rewrite.CommandPlace {
			g.commands = append(g.commands, place)
		}
		if g.needsOldName(place) {
			file(g.uses, rewrite.Doubt{Related: diag.Related{Span: place.Span}, Place: &g.review.Places[i]})
		}
	}
	for _, doubt := range g.review.Doubts {
		if doubt.Place == nil || !isShownByDryRun(*doubt.Place) {
			file(g.doubts, doubt)
		}
	}
	for _, word := range rewrite.UnknownWords(g.review.Words) {
		file(g.doubts, rewrite.Doubt{Related: word})
	}
	return g
}

// isShownByDryRun reports whether following the runs says more than a doubt can: for a play's glob, and for a group
// that a task makes anyway.
func isShownByDryRun(place rewrite.Place) bool {
	use := place.Use
	return use != nil && (use.Kind == playbook.Made || place.Kind == rewrite.MatchPlace && use.Play != nil)
}

// needsOldName reports whether code or a command stops working for an inventory that loses the name.
func (g *groupFix) needsOldName(place rewrite.Place) bool {
	if place.Use != nil {
		for other := range place.Use.Beside {
			if other.Name == g.New { // It takes either name.
				return false
			}
		}
	}
	isUse := place.Kind == rewrite.UsedPlace || place.Kind == rewrite.HeldPlace || place.Kind == rewrite.CommandPlace
	return isUse && !place.IsAlias && !place.Unreached
}

func (g *groupFix) follow(c *candidate) {
	change := rewrite.Change{Fix: diag.Fix{Safe: c.Fix.Safe, Edits: slices.Clip(c.Fix.Edits), Moves: c.Fix.Moves}}
	for _, e := range c.Fix.Edits {
		c.doubts = append(c.doubts, g.doubtsOfEdit(c, e.Span)...)
	}
	if len(c.renamed) > 0 {
		change.Add(g.commandsFor(c), g.New)
	}
	if c.spreads() {
		change.FollowPaths(g.Workspace, g.Subject, g.review)
	}
	c.Fix, c.doubts = &change.Fix, append(c.doubts, change.Blocked...)
	for _, inv := range c.renamed {
		c.doubts = append(c.doubts, g.review.Suppliers(inv, g.Old)...)
		for _, doubt := range g.affecting(inv, g.doubts) {
			c.doubts = append(c.doubts, doubt.Related)
		}
		for _, use := range g.affecting(inv, g.uses) {
			c.mustChange = append(c.mustChange, use.Span)
		}
	}
	c.mustChange = lists.Unique(c.mustChange)
}

// doubtsOfEdit returns why the text that a fix replaces may be right as it is.
func (g *groupFix) doubtsOfEdit(c *candidate, at source.Span) []diag.Related {
	for _, place := range g.placesAt[at] {
		if place.SharedWith.File != nil {
			return rewrite.SharedByVariable([]rewrite.Place{place})
		}
		if len(c.renamed) > 0 || place.Use == nil || place.Use.Kind != playbook.Term {
			continue
		}
		for _, inv := range g.found.Inventories {
			supply, mayBeHost := inv.MayAddHost(g.Old)
			if mayBeHost && slices.Contains(c.Inventories, inv.Name) {
				message := fmt.Sprintf("%q may be a host from %s", g.Old, filepath.Base(supply.Source.Path))
				return []diag.Related{{Span: at, Message: message}}
			}
		}
	}
	return nil
}

// affecting returns the doubts in the files of an inventory's project and of the projects around it.
// It leaves out the commands for other inventories, and the files that only other inventories read.
func (g *groupFix) affecting(inv *project.Inventory, byDir map[string][]rewrite.Doubt) (doubts []rewrite.Doubt) {
	root := g.Workspace.Root
	for dir := g.projectDirs[inv]; dir != root && source.Within(root, dir); dir = source.Dir(dir) {
		doubts = append(doubts, byDir[dir]...)
	}
	return slices.DeleteFunc(append(doubts, byDir[root]...), func(doubt rewrite.Doubt) bool {
		if doubt.Place != nil && doubt.Place.RunsOn != nil {
			return doubt.Place.RunsOn != inv
		}
		path := doubt.Span.Path()
		return !inv.Owns(path) && g.found.IsInventoryData(path)
	})
}

// commandsFor returns the places of the group in the commands that run on a candidate's inventories.
// A command whose inventory is not known counts once no inventory is left with the name.
func (g *groupFix) commandsFor(c *candidate) []rewrite.Place {
	staysOld := func(place rewrite.Place) bool {
		return place.RunsOn == nil && g.isKept || place.RunsOn != nil && !g.losing[place.RunsOn]
	}
	return lists.Keep(g.commands, func(place rewrite.Place) bool {
		isOurs := place.RunsOn == nil || slices.Contains(c.renamed, place.RunsOn)
		// One word may serve several commands, through a variable or a template of jobs.
		return isOurs && !slices.ContainsFunc(g.placesAt[place.Span], staysOld) &&
			rewrite.ReadOnly(g.Workspace, place.Span) == ""
	})
}

// left returns what keeps the old names of the groups that were renamed.
func (f *fixer) left(s *State, renamed map[string]string) rewrite.Left {
	if len(renamed) == 0 {
		return rewrite.Left{}
	}
	var wanted, otherFiles []string
	for old, new := range renamed {
		wanted = append(wanted, old, new)
	}
	found := rewrite.Search(f.ctx, s.Workspace, wanted...)
	var blocked []diag.Related
	var words []rewrite.Word
	for _, old := range slices.Sorted(maps.Keys(renamed)) {
		review := found.Review(rewrite.Subject{Old: old, New: renamed[old]})
		isDefined := slices.ContainsFunc(review.Places, func(place rewrite.Place) bool {
			return place.Kind.Defines() && place.Inventory != nil && place.Inventory.Evidence > diag.Inactive
		})
		for _, place := range review.Places {
			if place.Kind == rewrite.CommandPlace && (place.RunsOn == nil || !place.RunsOn.Has(old)) {
				blocked = append(blocked,
					diag.Related{Span: place.Span, Message: fmt.Sprintf("this command still names %q", old)})
			}
		}
		// A safe fix leaves no doubt that affects its inventory.
		for _, doubt := range review.Doubts {
			if f.Unsafe && !isDefined && (doubt.Place == nil || !isShownByDryRun(*doubt.Place)) {
				blocked = append(blocked, doubt.Related)
			}
		}
		isWorthListing := func(path string) bool { return s.Workspace.Covers(path) }
		words = append(words, lists.Keep(review.Words, func(word rewrite.Word) bool {
			if word.Meaning == rewrite.Unknown {
				return f.Unsafe
			}
			return isWorthListing(word.Span.Path())
		})...)
		otherFiles = append(otherFiles, lists.Keep(review.OtherFiles, isWorthListing)...)
	}
	return found.Left(blocked, words, otherFiles)
}
