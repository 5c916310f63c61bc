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

// isInventoryWrong picks the side to blame. The inventory is right if as much code uses its spelling as the other. It is wrong if
// its name is a former one, or another inventory has the code's. Where no code uses its spelling, the name that Ansible calls
// valid wins, and then the side with more places.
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

// usesOfAlike returns the uses that need the look-alike as it is spelt.
func (s *Scope) usesOfAlike(m *Mismatch) []*playbook.Use {
	return lists.Keep(s.Code.Groups.Of(m.Alike.Name), func(use *playbook.Use) bool { return !isBeside(use, m.Used) })
}

// findBridge looks at a name that a run makes, and tells whether the run makes it from the look-alike, for code that needs it.
// It does not if the hosts are others, or if it only keeps a former name alive for some of the code.
func (s *Scope) findBridge(m *Mismatch) bool {
	if s.Group(m.Alike.Name) == nil { // Only a plugin gives it, so there is no group to try under the other name.
		return false
	}
	others := len(s.usesOfAlike(m))
	if s.IsOldName(m.Used, m.Alike.Name) || others > 0 && others >= len(m.Uses) && !s.IsOldName(m.Alike.Name, m.Used) {
		return false
	}
	if trial := s.tryRename(m.Alike.Name, m.Used); len(trial.Bridged) > 0 {
		m.Trial = trial
	}
	return m.Trial != nil
}

// IsOldName tells whether the settings or a profile know name as the former name of other.
func (s *Scope) IsOldName(name, other string) bool {
	return slices.Contains(s.project.Profile.Renames, similar.Rename{Old: name, New: other})
}
