package rewrite

import (
	"path/filepath"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// VarsEntry renames a file or folder in group_vars or host_vars, and keeps its extension.
// It offers no fix if the new name is taken, with any extension, since Ansible would read only one of the two.
func VarsEntry(p *project.Project, path, old, new string) diag.Offer {
	var c Change
	c.requireWritable(new)
	c.varsEntry(p, path, old, new)
	return c.whole()
}

func (c *Change) varsEntry(p *project.Project, path, old, new string) {
	dir := filepath.Dir(path)
	extension, ok := strings.CutPrefix(filepath.Base(path), old)
	if !ok {
		c.block(source.NameOf(path), "its name does not start with %q", old)
		return
	}
	if taken := VarsEntries(p, dir, new); len(taken) > 0 {
		c.block(source.NameOf(path), "%q is there already; merge the two by hand", filepath.Base(taken[0].Span.Path()))
		return
	}
	c.Moves = append(c.Moves, diag.Move{From: path, To: filepath.Join(dir, new+extension)})
}
