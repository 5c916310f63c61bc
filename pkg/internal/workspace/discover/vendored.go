package discover

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

// IsVendored tells whether a file belongs to someone else's role or collection, which is written for other inventories than the project's.
func (w *Workspace) IsVendored(path string) bool {
	if !source.Within(w.Top(), path) {
		return true
	}
	for dir := filepath.Dir(path); dir != w.Root && source.Within(w.Root, dir); dir = filepath.Dir(dir) {
		name := filepath.Base(dir)
		if !w.isRole(dir) {
			if convention.IsVendorFolder(name) && !w.isRole(filepath.Dir(dir)) {
				return true
			}
			continue
		}
		// ansible-galaxy names a role for its author, and leaves a mark in it.
		if strings.Contains(name, ".") || w.Holds(dir, ".git", "meta/.galaxy_install_info") || w.isRequired(name) {
			return true
		}
	}
	return false
}

// RoleAround returns the folder of the role that holds a file, or "". A repository that is one role has none.
func (w *Workspace) RoleAround(path string) string {
	for dir := filepath.Dir(path); dir != w.Root && source.Within(w.Root, dir); dir = filepath.Dir(dir) {
		if w.isRole(dir) {
			return dir
		}
	}
	return ""
}

// isRequired tells whether a requirements file of the project lists a role.
func (w *Workspace) isRequired(role string) bool {
	entry := regexp.MustCompile(`(?m)^[\s-]*(name|src): *["']?(\S*/)?` + regexp.QuoteMeta(role) + `(\.git)?["']?\s*$`)
	return slices.ContainsFunc(w.layout().files, func(path string) bool {
		if !strings.HasPrefix(filepath.Base(path), "requirements.y") {
			return false
		}
		file, err := w.Tree.Read(path)
		return err == nil && entry.MatchString(file.Text)
	})
}

// IsGitIgnored tells whether a .gitignore of the project names a path that is not there, which then is installed or generated.
// It knows plain patterns, and no negation.
func (w *Workspace) IsGitIgnored(path string) bool {
	for dir := filepath.Dir(path); source.Within(w.Top(), dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		file, err := w.Tree.Read(filepath.Join(dir, ".gitignore"))
		if err != nil {
			continue
		}
		for line := range strings.Lines(file.Text) {
			glob := strings.TrimSuffix(strings.TrimSpace(line), "/")
			if !strings.Contains(glob, "/") {
				glob = "**/" + glob
			}
			if glob != "**/" && doublestar.MatchUnvalidated(strings.TrimPrefix(glob, "/")+"{,/**}", source.Rel(dir, path)) {
				return true
			}
		}
	}
	return false
}
