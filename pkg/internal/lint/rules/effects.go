package rules

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
)

// effectOf describes what Ansible does at a use of a missing name. missed is the intended group or host.
func effectOf(use *playbook.Use, missed string) string {
	switch {
	case use.Default && use.Kind == playbook.Term:
		return fmt.Sprintf("whenever this default applies, the pattern misses %s", missed)
	case use.Kind == playbook.Term && use.Term.Op == pattern.Exclude:
		return fmt.Sprintf("this excludes nothing, so the play also runs on %s", missed)
	case use.Kind == playbook.Term:
		return fmt.Sprintf("the pattern misses %s", missed)
	case use.Kind == playbook.Fallback:
		return fmt.Sprintf("the lookup always falls back, and never sees %s", missed)
	case use.Kind == playbook.Delegate:
		return "Ansible treats the name as an address, so the task gets none of the variables of " + missed
	case use.Kind == playbook.Lookup && use.Guarded:
		return "the guard is never true, so this code never runs"
	case use.Kind == playbook.Lookup || use.Kind == playbook.HostLookup:
		return "a task that evaluates this lookup fails on an undefined variable"
	}
	return fmt.Sprintf("the test is never true, not even for %s", missed)
}

// consequence says what a group's wrong name does to a run.
func (p *pass) consequence(ch *names.Change) []string {
	var said []string
	program := p.rel(ch.Run.Program.Path)
	plays := fmt.Sprintf("%s of %s", diag.Count(len(ch.Plays), "play"), program)
	if !ch.Gained.Empty() && len(ch.Groups) > 0 {
		hosts, n := hostList(ch.Run, ch.Gained)
		said = lines("%s never %s %s, so %s %s %s", hosts, diag.Agree(n, "joins", "join"), diag.List(ch.Groups),
			plays, diag.Agree(len(ch.Plays), "skips", "skip"), diag.Agree(n, "it", "them"))
	} else if len(ch.Plays) > 0 {
		hosts, _ := hostList(ch.Run, ch.Excluded.Or(ch.Gained))
		said = lines("%s would treat %s differently under the right name", plays, hosts)
	}
	if n := len(ch.Failures); n > 0 {
		groups := lists.Map(ch.Failures, func(f *flow.Failure) string { return f.Group })
		slices.Sort(groups)
		said = append(said, fmt.Sprintf("%s of %s %s in %s",
			diag.Count(n, "lookup"), diag.List(slices.Compact(groups)), diag.Agree(n, "fails", "fail"), program))
	}
	return said
}

func changedPlaces(ch *names.Change) []diag.Related {
	places := lists.Map(ch.Plays, func(play *flow.Play) diag.Related { return playPlace(play.Play) })
	for _, failure := range ch.Failures {
		places = append(places, diag.Related{Span: failure.Span})
	}
	places[0].Lead = diag.FirstAt
	return places
}

// maxUnusedShown limits the hint about unused groups. With more of them, each is too unlikely to be the missing one.
const maxUnusedShown = 2

// unusedGroupsOf returns the places of the unused groups in an inventory that the user named. After an upgrade, one of
// them is often the missing group under its old name.
func unusedGroupsOf(s *names.Scope) []diag.Related {
	if s.Evidence < diag.Named || len(s.UnusedGroups()) > maxUnusedShown {
		return nil
	}
	return lists.Map(s.UnusedGroups(), func(g *inventory.Group) diag.Related {
		message := fmt.Sprintf("where group %s is declared, which no code uses", g.Name)
		return diag.Related{Span: g.Place(), Message: message}
	})
}
