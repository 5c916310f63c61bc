package change

import (
	"fmt"
	"maps"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/reads"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
	"github.com/invcheck/invcheck/pkg/internal/lint/rules"
)

// removedVariables returns a finding for each variable that a task needs, and whose last definition the change removes.
// It is a warning, because the value may now come from -e.
func (c *Comparison) removedVariables() []diag.Finding {
	var findings []diag.Finding
	for _, pair := range c.Inventories() {
		if pair.Before == nil || pair.After == nil || !isInUseIn(pair.After.Project, pair.After.Inventory) {
			continue
		}
		lost := c.lostVariables(pair)
		if len(lost) == 0 {
			continue
		}
		i := slices.IndexFunc(c.After.Names, func(of *names.Project) bool { return of.Project == pair.After.Project })
		own := rules.FailuresWithout(c.ctx, c.After.Names[i], pair.After.Inventory, slices.Sorted(maps.Keys(lost)))
		for i, f := range own {
			own[i].Grounds = likely
			own[i].Message = fmt.Sprintf("the change removes the last definition of %q, which a task needs", f.Name)
			own[i].Related = []diag.Related{{Span: lost[f.Name], Message: "where it was defined before the change"}}
		}
		findings = append(findings, firstOfEachName(own)...)
	}
	return mergeByPlace(findings)
}

// lostVariables returns the old place of each variable that an inventory no longer sets, and that code still reads.
func (c *Comparison) lostVariables(pair InventoryPair) map[string]source.Span {
	lost := map[string]source.Span{}
	for _, setting := range reads.Of(pair.Before.Project).Settings(pair.Before.Inventory) {
		lost[setting.Name] = setting.Key
	}
	after := reads.Of(pair.After.Project)
	for _, setting := range after.Settings(pair.After.Inventory) {
		delete(lost, setting.Name)
	}
	maps.DeleteFunc(lost, func(name string, _ source.Span) bool { return !after.IsRead(name) })
	return lost
}
