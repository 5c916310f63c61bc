package discover

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/cmdline"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// gitLabPipeline returns the repository's main GitLab CI file, and the local files that it includes.
func (w *Workspace) gitLabPipeline() map[string]bool {
	top := w.Top()
	found, expanded := map[string]bool{}, map[string]bool{}
	for queue := []string{filepath.Join(top, cmdline.GitLabFile)}; len(queue) > 0; queue = queue[1:] {
		path := queue[0]
		if found[path] || !source.Within(top, path) || w.Settings.Excluded(path) {
			continue
		}
		if file, err := w.Tree.Read(path); err == nil {
			found[path] = true
			for _, include := range cmdline.GitLabIncludes(file) {
				if !expanded[include] {
					expanded[include] = true
					queue = append(queue, w.gitLabMatches(top, include)...)
				}
			}
		}
	}
	return found
}

// gitLabMatches returns the files that an include names. In GitLab, ** matches any text and * any text but a slash.
func (w *Workspace) gitLabMatches(top, include string) []string {
	fixed, _, isGlob := strings.Cut(include, "*")
	if !isGlob {
		return []string{source.Abs(top, include)}
	}
	wildcards := strings.NewReplacer(`\*\*`, ".*", `\*`, "[^/]*")
	form, err := regexp.Compile("^" + wildcards.Replace(regexp.QuoteMeta(include)) + "$")
	var paths []string
	for dirs := []string{filepath.Dir(source.Abs(top, fixed+"*"))}; err == nil && len(dirs) > 0; dirs = dirs[1:] {
		if !source.Within(top, dirs[0]) {
			continue
		}
		entries, _ := w.Tree.List(dirs[0])
		for _, entry := range entries {
			path := filepath.Join(dirs[0], entry.Name)
			if entry.Kind == source.Folder && !entry.Link && entry.Name != ".git" && !w.isInstalled(path) {
				dirs = append(dirs, path)
			} else if form.MatchString(source.Rel(top, path)) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
