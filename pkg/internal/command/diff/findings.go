package diff

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/lint/change"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// newFindings returns, by inventory, the errors and warnings that the change brings, as lint --since reports them.
// The key "" is for those that belong to none of pairs. It also returns the variables that lost their last reader.
func (c *comparison) newFindings(pairs []versionPair) (map[string][]report.Brief, map[string][]Unread) {
	isCompared := map[string]bool{}
	for _, pair := range pairs {
		isCompared[pair.name()] = true
	}
	verdict, found, unread := c.change.Judge(), map[string][]report.Brief{}, map[string][]Unread{}
	for _, f := range verdict.AtLeast(diag.Warning) {
		if !verdict.IsNew(f) {
			continue
		}
		names := slices.DeleteFunc(slices.Clone(verdict.NewFor(f)), func(name string) bool { return !isCompared[name] })
		if len(names) == 0 {
			names = []string{""}
		}
		for _, name := range names {
			found[name] = append(found[name], report.BriefOf(c.dir, f))
			if f.Rule == change.RuleUnread && verdict.IsProven(f) {
				variable := Unread{
					diag.Mask(f.Name), report.PlaceOf(c.dir, f.Span), report.PlaceOf(c.dir, f.Related[0].Span),
				}
				unread[name] = append(unread[name], variable)
			}
		}
	}
	return found, unread
}
