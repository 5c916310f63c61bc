package cli

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/settings"
)

// matchHosts returns at least one host, or prints why none matches and fails.
func (a *app) matchHosts(inv *inventory.Inventory, config *ansiblecfg.Config, text string) ([]inventory.HostID, error) {
	result, err := pattern.Match(inv, pattern.ParseAs(config.Release, text))
	names := sync.OnceValue(func() *similar.Index { return nameIndex(inv) })
	for _, term := range result.Unmatched {
		a.say("invcheck: %q matches no group and no host%s", term.Name, a.unmatchedHint(inv, term, names))
	}
	switch {
	case errors.Is(err, pattern.ErrSubscript):
		a.say("invcheck: %v", err)
	case err != nil:
		return nil, err
	case len(result.Unmatched) > 0 && config.PatternMismatch == ansiblecfg.Fail:
		a.say("invcheck: Ansible stops at such a term, because host_pattern_mismatch is error")
	case len(result.Hosts) > 0:
		return result.Hosts, nil
	case len(result.Unmatched) == 0:
		a.say("invcheck: every name in %q exists, but together they match no host", text)
	}
	return nil, errFindings
}

// nameIndex indexes the names of all groups and hosts, with the renames of the built-in profiles.
func nameIndex(inv *inventory.Inventory) *similar.Index {
	profile := new(settings.Settings).Profile(func(group string) bool { return inv.Group(group) != nil })
	return similar.NewIndex(append(inv.GroupNames(), inv.HostNames()...), profile.Renames)
}

// unmatchedHint returns the likely cause of a term that matches nothing, as the end of a sentence, or "".
func (a *app) unmatchedHint(inv *inventory.Inventory, term pattern.Term, names func() *similar.Index) string {
	if term.IsLiteral() {
		if alike := names().Find(term.Name); len(alike) > 0 {
			return fmt.Sprintf("; did you mean %q?", alike[0].Name)
		}
		for _, name := range inv.HostNames() {
			if rest, ok := strings.CutPrefix(name, term.Name); ok && strings.HasPrefix(rest, ".") {
				return fmt.Sprintf("; did you mean %q?", name)
			}
		}
	}
	for _, m := range inv.Commented {
		if m.Name == term.Name {
			path := source.Rel(a.dir, m.Span.Path())
			return fmt.Sprintf("; the group is commented out at %s:%d", path, m.Span.From().Line)
		}
	}
	switch {
	case !term.IsRegex() && len(pattern.ParseAs(inv.Release(), term.Name)) > 1:
		return "; a pattern with a comma is split at commas only"
	case inv.Open:
		return "; it may be in a source that was left out"
	}
	return ""
}
