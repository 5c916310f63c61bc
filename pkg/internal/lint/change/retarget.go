package change

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// retargetedPlays reports a rename that was made in the playbooks alone, as an upgrade of someone else's playbooks may
// bring: a play now targets a name that nothing defines, in place of a group that no play targets any longer.
func (p *projectChange) retargetedPlays() (findings []diag.Finding) {
	seen := map[*playbook.File]bool{}
	for _, program := range programsInUse(p.before) {
		for _, old := range program.Playbooks {
			if seen[old] || !p.isTouched(old.Path) {
				continue
			}
			seen[old] = true
			now := p.After.Workspace().Library.Playbook(old.Path)
			for i := range min(len(old.Plays), len(now.Plays)) {
				if len(old.Plays) != len(now.Plays) && old.Plays[i].Name == "" ||
					old.Plays[i].Name != now.Plays[i].Name {
					continue
				}
				if f, ok := p.retargeted(old.Plays[i], now.Plays[i]); ok {
					findings = append(findings, f)
				}
			}
		}
	}
	return firstOfEachName(findings)
}

// onlyIn returns the plain names that a play targets and another does not.
func onlyIn(play, other *playbook.Play) []*playbook.Use {
	return lists.Keep(play.Terms, func(term *playbook.Use) bool {
		return term.Name != "" && !term.Default && term.Term.IsLiteral() && term.Term.Op != pattern.Exclude &&
			!slices.ContainsFunc(other.Terms, func(same *playbook.Use) bool { return same.Name == term.Name })
	})
}

func (p *projectChange) retargeted(before, after *playbook.Play) (diag.Finding, bool) {
	dropped, added := onlyIn(before, after), onlyIn(after, before)
	if len(dropped) != 1 || len(added) != 1 {
		return diag.Finding{}, false
	}
	old, term := dropped[0].Name, added[0]
	i := slices.IndexFunc(p.inventories, func(pair InventoryPair) bool {
		return pair.After != nil && p.counts(pair.After.Inventory) && pair.After.Group(old) != nil &&
			len(pair.After.HostsOf(old)) > 0 && pair.After.Group(old).Place().File != nil
	})
	isTarget := func(use *playbook.Use) bool { return use.Play != nil }
	if i < 0 || p.made().has(term.Name) ||
		slices.ContainsFunc(p.uses().byName[old], isTarget) || !slices.Contains(p.uses().byName[term.Name], term) {
		return diag.Finding{}, false
	}
	pair := p.inventories[i]
	if _, matched, _ := term.Term.Select(pair.After); matched {
		return diag.Finding{}, false
	}
	limit, reason := p.strongestClaim(removal{name: term.Name, from: pair})
	if limit < diag.Likely {
		return diag.Finding{}, false
	}
	f := diag.Finding{
		Rule:       rulePattern,
		Grounds:    diag.Grounds{Certainty: limit},
		Span:       term.Span,
		Name:       term.Name,
		Suggestion: old,
		Message: fmt.Sprintf(
			"the change renames group %q to %q in the playbooks, but not in the inventory", old, term.Name,
		),
		Details:     []string{"the play no longer gets those hosts, and Ansible only warns"},
		Related:     []diag.Related{{Span: pair.After.Group(old).Place(), Message: "which has the old name"}},
		Inventories: []string{pair.After.Name},
	}
	// Upstream renames the group in its own sample too, and that does not help the inventory in use.
	if slices.ContainsFunc(
		p.remaining(),
		func(inv *project.Inventory) bool { return inv.Has(term.Name) && !inv.Has(old) },
	) {
		f.Certainty = diag.Certain
	} else if reason != "" {
		f.Details = append(f.Details, reason)
	}
	return f, true
}

// firstOfEachName lists the later findings about a name as further places of the first.
func firstOfEachName(findings []diag.Finding) (kept []diag.Finding) {
	at := map[string]int{}
	for _, f := range findings {
		if i, seen := at[f.Name]; seen {
			kept[i].Related = append(kept[i].Related, diag.Related{Span: f.Span})
		} else {
			at[f.Name], kept = len(kept), append(kept, f)
		}
	}
	return kept
}
