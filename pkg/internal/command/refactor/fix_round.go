package refactor

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
)

// round finds the fixes that can be made together, among those of one check.
type round struct {
	*fixer
	start *attempt
	// accepted are the candidates that best fixes. held are the other findings.
	accepted []*candidate
	held     []verdict
	best     *attempt
}

func (r *round) run(findings []diag.Finding) {
	var candidates []*candidate
	candidates, r.held = r.screen(r.start.State, findings)
	r.admit(candidates)
	slices.SortFunc(r.held, func(a, b verdict) int { return diag.Compare(a.Finding, b.Finding) })
}

// admit accepts all candidates if their dry run shows no harm. Otherwise it holds back those that the harm points to,
// and tries the rest. If it points to none, admit tries each half. So many bad fixes still take few dry runs.
func (r *round) admit(candidates []*candidate) {
	if len(candidates) == 0 || r.ctx.Err() != nil {
		return
	}
	all := slices.Concat(r.accepted, candidates)
	t, harms := r.try(r.start, all)
	if len(harms) == 0 && !r.Unsafe {
		harms = r.harms(r.start, t, all)
	}
	if len(harms) == 0 {
		r.accepted, r.best = all, t
		return
	}
	blamed := blame(harms, all)
	if len(candidates) == 1 {
		blamed[candidates[0]] = harms[0]
	}
	rest := lists.Keep(candidates, func(c *candidate) bool {
		h, isBlamed := blamed[c]
		if isBlamed && h.isFatal {
			r.held = append(r.held, holdBack(c.Finding, nil, h.reason))
		} else if isBlamed {
			r.held = append(r.held, holdBack(c.Finding, unsafe(c.Fix), h.reason))
		}
		return !isBlamed
	})
	if len(rest) == len(candidates) {
		r.admit(rest[:len(rest)/2])
		rest = rest[len(rest)/2:]
	}
	r.admit(rest)
}

// harm is one thing that is worse after some fixes.
type harm struct {
	reason string
	// isFatal is set if the fix cannot be made at all.
	isFatal bool
	// cause is the fix at fault, if that is known. Otherwise names are the groups involved, in inventory if it is set.
	cause     *candidate
	names     []string
	inventory string
}

// blame returns, for each candidate, the first harm that involves its name and no other candidate's.
func blame(harms []harm, candidates []*candidate) map[*candidate]harm {
	type key struct{ name, inventory string }
	byName := map[key][]*candidate{}
	for _, c := range candidates {
		old, new := namesOf(c.Finding)
		for _, inventory := range append([]string{""}, c.Inventories...) {
			for name := range strings.FieldsSeq(old + " " + new) {
				byName[key{name, inventory}] = append(byName[key{name, inventory}], c)
			}
		}
	}
	blamed := map[*candidate]harm{}
	for _, h := range harms {
		suspects := map[*candidate]bool{}
		for _, name := range h.names {
			found := byName[key{name, h.inventory}]
			if len(found) == 0 {
				found = byName[key{name, ""}]
			}
			for _, c := range found[:min(len(found), 2)] {
				suspects[c] = true
			}
		}
		if h.cause != nil {
			suspects = map[*candidate]bool{h.cause: true}
		}
		for c := range suspects {
			if _, isBlamed := blamed[c]; !isBlamed && len(suspects) == 1 {
				blamed[c] = h
			}
		}
	}
	return blamed
}
