package respell

import (
	"path/filepath"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/project"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// VarsEntry renames a file or folder in group_vars or host_vars, and keeps its extension.
// It offers no fix if the new name is taken, with any extension, since Ansible would read only one of the two.
func VarsEntry(p *project.Project, path, old, new string) diag.Offer {
	var c change
	c.needs(new)
	c.varsEntry(p, path, old, new)
	return c.whole()
}

func (c *change) varsEntry(p *project.Project, path, old, new string) {
	dir := filepath.Dir(path)
	extension, ok := strings.CutPrefix(filepath.Base(path), old)
	if !ok {
		c.block(source.NameOf(path), "its name does not start with %q", old)
		return
	}
	if taken := entriesFor(p, dir, new); len(taken) > 0 {
		c.block(source.NameOf(path), "%q is there already; merge the two by hand", filepath.Base(taken[0]))
		return
	}
	c.Moves = append(c.Moves, diag.Move{From: path, To: filepath.Join(dir, new+extension)})
}

func (c *change) inVarsFolder(p *project.Project, dir, old, new string) {
	for _, path := range entriesFor(p, dir, old) {
		c.varsEntry(p, path, old, new)
	}
}

// entriesFor returns the files and folders in dir that are named for a group or a host.
func entriesFor(p *project.Project, dir, name string) []string {
	var paths []string
	entries, _ := p.Tree().List(dir)
	for _, entry := range entries {
		if project.VarsName(p.Config, entry) == name {
			paths = append(paths, filepath.Join(dir, entry.Name))
		}
	}
	return paths
}
