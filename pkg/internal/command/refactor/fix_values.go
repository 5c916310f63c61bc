package refactor

import (
	"path/filepath"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
)

// certainRenames are the names and paths that fixes give, where there is no doubt that the old one was meant to be the
// new.
type certainRenames struct {
	// paths are the destinations of moves.
	names, paths map[string]bool
}

func certainAmong(s *State, findings []diag.Finding) certainRenames {
	var known []similar.Rename
	for _, p := range s.Workspace.Projects {
		known = append(known, p.Profile.Renames...)
	}
	certain := certainRenames{map[string]bool{}, map[string]bool{}}
	for _, f := range findings {
		// A file may also get the right name by its folder or its extension alone.
		for _, m := range f.Fix.Moves {
			certain.paths[m.To] = stem(m.From) == stem(m.To) || isCertain(stem(m.From), stem(m.To), known)
		}
		if isCertain(f.Name, f.Suggestion, known) {
			certain.names[f.Suggestion] = true
		}
	}
	return certain
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func isCertain(old, new string, known []similar.Rename) bool {
	matches := similar.NewIndex([]string{new}, known).Find(old)
	return len(matches) > 0 && matches[0].Likeness >= similar.Renamed
}

// explains reports whether a change only restores values that a half-finished rename had cut off.
// No host's own values count, since app1 and app-1 may well be a machine and its successor.
func (c certainRenames) explains(change VarChange) bool {
	if change.To == nil || change.Outranks || change.To.Group == "" {
		return false
	}
	for path := change.To.Key.Path(); path != filepath.Dir(path); path = filepath.Dir(path) {
		if c.paths[path] {
			return true
		}
	}
	top := change.Inventory.Group(change.To.Group)
	if c.names[top.Name] {
		return true
	}
	for name := range c.names {
		if group := change.Inventory.Group(name); group != nil && inventory.IsDescendant(group, top) {
			return true
		}
	}
	return false
}
