package names

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// isInventoryWrong decides which side of a mismatch is wrong. The inventory is right if the code uses its spelling at
// least as often as the other. It is wrong if it has an old name, or if another inventory has the code's spelling. If
// no code uses its spelling, the name that Ansible considers valid wins, and then the one that appears more often.
func (s *Scope) isInventoryWrong(m *Mismatch) bool {
	p, g := s.project, s.Group(m.Alike.Name)
	isWritten := g != nil && g.Place().File != nil && !g.Place().IsName()
	if !isWritten || g.Name == inventory.All || g.Name == inventory.Ungrouped {
		return false
	}
	needed, others := len(m.Uses), len(s.usesOfAlike(m))
	warnsOfNames := s.Config.GroupNames != ansiblecfg.KeepSilently
	switch {
	case others >= needed:
		return false
	case s.IsOldName(g.Name, m.Used) || p.holder(m.Used, anyInventory) != nil:
		return true
	case others > 0:
		return false
	case warnsOfNames && inventory.SafeName(g.Name) == m.Used:
		return true
	case warnsOfNames && inventory.SafeName(m.Used) == g.Name && !s.IsOldName(m.Used, g.Name):
		return false
	}
	agreeing := lists.Keep(p.AllInventories(), func(inv *project.Inventory) bool { return inv.Group(g.Name) != nil })
	return needed+len(s.VarsFor(m.Used)) > len(agreeing)
}

// usesOfAlike returns the uses that need the similar name in its current spelling.
func (s *Scope) usesOfAlike(m *Mismatch) []*playbook.Use {
	return lists.Keep(s.Code.Groups.Of(m.Alike.Name), func(use *playbook.Use) bool { return !appearsWith(use, m.Used) })
}

// findCompatibilityPlay reports whether a run creates the used group from the similar one, and sets m.DryRun if so. A
// group with other hosts does not count, nor does one that only keeps an old name working for part of the code.
func (s *Scope) findCompatibilityPlay(m *Mismatch) bool {
	if s.Group(m.Alike.Name) == nil { // Only a plugin creates the group, so it cannot be renamed.
		return false
	}
	others := len(s.usesOfAlike(m))
	if s.IsOldName(m.Used, m.Alike.Name) || others > 0 && others >= len(m.Uses) && !s.IsOldName(m.Alike.Name, m.Used) {
		return false
	}
	if result := s.dryRunRename(m.Alike.Name, m.Used); len(result.CompatibilityRuns) > 0 {
		m.DryRun = result
	}
	return m.DryRun != nil
}

// IsOldName reports whether the settings or a profile know name as the former name of other.
func (s *Scope) IsOldName(name, other string) bool {
	return slices.Contains(s.project.Profile.Renames, similar.Rename{Old: name, New: other})
}
