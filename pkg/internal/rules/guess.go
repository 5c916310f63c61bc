package rules

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/lists"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
	"github.com/invcheck/invcheck/pkg/internal/project"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// softenGuess makes a warning of an error that holds only for inventories that may not be in use.
func (p *pass) softenGuess(f *diag.Finding) {
	if f.Severity != diag.Error {
		return
	}
	concerned := lists.Keep(p.clusters, func(c *cluster) bool { return slices.Contains(f.Inventories, c.Name) })
	isEnough := func(c *cluster) bool { return c.Inventory.Role == "" || !c.Template && p.isAgainstOwnSpelling(f) }
	if len(concerned) > 0 && !slices.ContainsFunc(concerned, isEnough) {
		soften(f, fmt.Sprintf("nothing names %s, and it is %s", p.rel(concerned[0].Name), concerned[0].Inventory.Role))
	}
}

// soften makes a warning of an error that rests on a guess, and says which. Its fix is no longer safe.
func soften(f *diag.Finding, guess string) {
	f.Severity, f.Details = diag.Warning, append(slices.Clip(f.Details), "an error once you give its path: "+guess)
	if f.Fix != nil {
		f.Fix = &diag.Fix{Edits: f.Fix.Edits, Moves: f.Fix.Moves}
	}
}

// isAgainstOwnSpelling tells whether the code itself uses the suggested group, and nothing defines the name that is written.
// That is a slip whichever inventory is in use.
func (p *pass) isAgainstOwnSpelling(f *diag.Finding) bool {
	isLookAlike := f.Rule == groupMismatch.Name || f.Rule == unloadedVars.Name
	return isLookAlike && p.code.groups.of[f.Suggestion] != nil && !p.isDefined(f.Name) && !p.isPartial()
}

// isNamed tells whether a playbook is part of a named run.
func (p *pass) isNamed(program *playbook.Program) bool {
	return slices.ContainsFunc(p.Pairs, func(pair project.Pair) bool { return pair.Program == program && pair.Evidence == diag.Named })
}

var placeholder = regexp.MustCompile(`[=\s]<[a-zA-Z][^<>=]* [^<>=]*>|\{[{%]|\$\{|<%`)

// excuseFault says why a fault may be none, in an inventory that is empty or that discovery put together, or returns "".
func (c *cluster) excuseFault(f diag.Finding) string {
	isElsewhere := func(r diag.Related) bool { return r.Span.File != f.Span.File }
	switch {
	case c.Configured && c.Evidence < diag.Named && c.isBlank(f):
		return "the configured inventory holds nothing, and may be there only so that each run has to name one"
	case !c.Assembled:
	case f.Rule == inventory.RuleConflictingAddress && slices.ContainsFunc(f.Related, isElsewhere):
		return "the two files may be inventories of their own"
	case f.Severity != diag.Error || f.Span.IsName():
	case f.Rule == inventory.RuleSyntax && c.Evidence < diag.Named && placeholder.MatchString(f.Span.File.Line(f.Span.From().Line).Text()):
		return "the line holds a placeholder, so the file may be a sample"
	case f.Rule == inventory.RuleUndeclaredGroup:
		for _, other := range slices.Concat(c.pass.Inventories, c.pass.Siblings()) {
			if g := other.Group(f.Name); g != nil && g.Place().File != nil && c.mayLieOver(other) {
				return fmt.Sprintf("this may be a layer over %s, which declares the group", c.pass.rel(g.Place().Path()))
			}
		}
	}
	return ""
}

// isBlank tells whether a fault is only that a whole source holds nothing, in an inventory with no hosts.
func (c *cluster) isBlank(f diag.Finding) bool {
	return c.HostCount() == 0 && (f.Span.IsName() && c.pass.Tree().IsDir(f.Span.Path()) || !f.Span.IsName() && f.Span.End == 0 && f.Suggestion == "")
}

// mayLieOver tells whether the inventory may be read after another: one that is itself put together from several folders,
// or a skeleton of groups in a folder further up.
func (c *cluster) mayLieOver(base *project.Inventory) bool {
	isLayered := slices.ContainsFunc(base.Sources, func(src string) bool { return filepath.Dir(src) != filepath.Dir(base.Sources[0]) })
	hasNoMachine := base.HostCount() == 0 || base.HostCount() == 1 && inventory.IsLocalhost(base.HostName(0))
	isSkeleton := hasNoMachine && c.pass.Tree().IsDir(base.Name)
	above := filepath.Dir(base.Name)
	isFurtherUp := above != filepath.Dir(c.Name) && source.Within(above, c.Name)
	return isLayered || c.Evidence < diag.Named && isSkeleton && isFurtherUp
}
