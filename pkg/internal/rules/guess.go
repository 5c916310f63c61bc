package rules

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
	"github.com/invcheck/invcheck/pkg/internal/project"
)

// softenGuess makes a warning of an error that holds only for inventories that may not be in use.
func (p *pass) softenGuess(f *diag.Finding) {
	if f.Severity != diag.Error {
		return
	}
	concerned := keep(p.clusters, func(c *cluster) bool { return slices.Contains(f.Inventories, c.Name) })
	if len(concerned) == 0 || slices.ContainsFunc(concerned, func(c *cluster) bool { return p.Doubt(c.Inventory) == "" }) {
		return
	}
	if slices.ContainsFunc(concerned, func(c *cluster) bool { return !c.Template }) && p.isAgainstOwnSpelling(f) {
		return
	}
	first := concerned[0]
	soften(f, fmt.Sprintf("nothing names %s, and %s", p.rel(first.Name), p.Doubt(first.Inventory)))
}

// isAgainstOwnSpelling tells whether the code itself uses the suggested group, and nothing defines the name that is written.
// That is a slip whichever inventory is in use.
func (p *pass) isAgainstOwnSpelling(f *diag.Finding) bool {
	isLookAlike := f.Rule == groupMismatch.Name || f.Rule == unloadedVars.Name
	return isLookAlike && p.code.groups.of[f.Suggestion] != nil && !p.isDefined(f.Name) && !p.isPartial()
}

// soften makes a warning of an error that rests on a guess, and says which.
func soften(f *diag.Finding, guess string) {
	f.Severity, f.Details = diag.Warning, append(slices.Clip(f.Details), "an error once you give its path: "+guess)
}

// isNamed tells whether a playbook is part of a named run.
func (p *pass) isNamed(program *playbook.Program) bool {
	return slices.ContainsFunc(p.Pairs, func(pair project.Pair) bool { return pair.Program == program && pair.Named })
}
