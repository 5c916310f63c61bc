package change

import (
	"fmt"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/eval/reads"
)

// RuleUnread is the rule under which a variable that lost its last reader is reported.
const RuleUnread = "unread-variable"

// removedReaders returns a finding for each variable that an inventory sets, and whose last reader the change removes.
func (c *Comparison) removedReaders() []diag.Finding {
	var findings []diag.Finding
	for _, pair := range c.Inventories() {
		if pair.Before == nil || pair.After == nil || !isInUseIn(pair.After.Project, pair.After.Inventory) {
			continue
		}
		var own []diag.Finding
		for _, setting := range reads.Of(pair.After.Project).Unread(pair.After.Inventory) {
			old, wasRead := reads.Of(pair.Before.Project).FirstPlace(setting.Name)
			if !wasRead {
				continue
			}
			own = append(own, diag.Finding{
				Rule:    RuleUnread,
				Grounds: likely,
				Span:    setting.Key,
				Name:    setting.Name,
				Message: fmt.Sprintf(
					"the change removes the last reader of %q, which the inventory still sets", setting.Name,
				),
				Details:     []string{"the value has no effect now"},
				Related:     []diag.Related{{Span: old.Span, Message: "where it was read before the change"}},
				Inventories: []string{pair.After.Name},
			})
		}
		findings = append(findings, firstOfEachName(own)...)
	}
	return mergeByPlace(findings)
}
