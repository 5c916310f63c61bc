package reads

import (
	"reflect"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Samples returns the workspace's sample files: those that are named as a sample, or lie in a folder that is.
func (x *Index) Samples() []*source.File {
	var files []*source.File
	for _, folder := range x.nearby() {
		for _, path := range folder.samples {
			if file, err := folder.tree.Read(path); err == nil {
				files = append(files, file)
			}
		}
	}
	return files
}

// IsSample reports whether path leads to one of Samples.
func (x *Index) IsSample(path string) bool {
	real := x.project.Tree().Real(path)
	return slices.ContainsFunc(x.nearby(), func(f *folder) bool { return f.isSample[real] })
}

// isLeftInSample reports whether a setting stands in a sample without hosts, or in one that the inventory only
// links to.
func (x *Index) isLeftInSample(inv *project.Inventory, s Setting) bool {
	tree := x.project.Tree()
	path := tree.Real(s.Key.Path())
	isOwn := slices.ContainsFunc(inv.VarsDirs, func(dir string) bool { return source.Within(tree.Real(dir), path) })
	return (inv.Sample || !isOwn) && x.IsSample(path)
}

// IsFromSample reports whether a sample's file of variables has the same setting, so that the user only copied it.
// That also holds for the sample's own settings.
func (x *Index) IsFromSample(s Setting) bool {
	isSame := func(v *playbook.Var) bool { return reflect.DeepEqual(v.Data.Written(), s.Value()) }
	return slices.ContainsFunc(x.nearby(), func(f *folder) bool {
		return slices.ContainsFunc(f.sampleVars()[s.Name], isSame)
	})
}

func (f *folder) readSampleVars(p *project.Project) map[string][]*playbook.Var {
	vars := map[string][]*playbook.Var{}
	for _, path := range f.samples {
		if strings.Contains(path, inventory.GroupVarsDir) || strings.Contains(path, inventory.HostVarsDir) {
			for name, v := range p.VarsFile(path).Vars {
				vars[name] = append(vars[name], v)
			}
		}
	}
	return vars
}
