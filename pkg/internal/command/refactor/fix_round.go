package refactor

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// round finds the fixes that can be made together, among those of one check.
type round struct {
	*fixer
	start *attempt
	// accepted are the findings that best fixes. held are the others.
	accepted, held []diag.Finding
	best           *attempt
}

func (r *round) run(findings []diag.Finding) {
	findings, r.held = r.followGroups(r.start.State, findings)
	findings = slices.DeleteFunc(findings, func(f diag.Finding) bool {
		path := Outside(r.start.Workspace, f.Fix)
		if path != "" {
			r.hold(f, f.Fix, fmt.Sprintf("it would change %s, which is outside the given paths", source.Rel(r.first.Dir, path)))
		}
		return path != ""
	})
	if len(findings) > 0 {
		r.admit(findings)
	}
	slices.SortFunc(r.held, diag.Compare)
}

// admit accepts all of findings if that goes well, and otherwise tries each half, so that few bad fixes cost few checks.
func (r *round) admit(findings []diag.Finding) {
	all := slices.Concat(r.accepted, findings)
	t, err := r.try(r.start, all)
	harm := ""
	if err == nil && !r.Unsafe {
		harm = r.harm(r.start, t)
	}
	switch f := findings[0]; {
	case r.ctx.Err() != nil:
	case err == nil && harm == "":
		r.accepted, r.best = all, t
	case len(findings) > 1:
		r.admit(findings[:len(findings)/2])
		r.admit(findings[len(findings)/2:])
	case err != nil:
		r.hold(f, nil, err.Error())
	default:
		r.hold(f, unsafe(f.Fix), harm)
	}
}

func (r *round) hold(f diag.Finding, offer *diag.Fix, reason string) {
	r.held = append(r.held, holdBack(f, offer, reason))
}

// holdBack returns a finding with the reason why it is not fixed, and the fix that is left on offer.
func holdBack(f diag.Finding, offer *diag.Fix, reason string) diag.Finding {
	f.Fix, f.Details = offer, append(slices.Clip(f.Details), "not fixed: "+reason)
	return f
}

func unsafe(fix *diag.Fix) *diag.Fix { return &diag.Fix{Edits: fix.Edits, Moves: fix.Moves} }
