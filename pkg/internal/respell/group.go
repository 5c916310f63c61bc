package respell

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/discover"
	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/pattern"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
	"github.com/invcheck/invcheck/pkg/internal/project"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// Request says which group to rename.
type Request struct {
	Old, New string
	// Everywhere also changes the whole words that are not known to name the group.
	Everywhere bool
}

// Renaming is all that gives a group another name, and all that it leaves.
type Renaming struct {
	Fix diag.Fix
	// Left has the first place of each line that keeps the old name.
	Left []Leftover
	// OtherFiles hold the old name and are of kinds that Ansible does not read, such as documents and scripts.
	OtherFiles []string
}

// renamer works out one Renaming.
type renamer struct {
	change
	Request
	w *discover.Workspace
	// inventories are those of the projects, and those that only tests use.
	inventories []*project.Inventory
}

// Group renames a group in all the projects of w. Its error says why the names will not do.
func Group(ctx context.Context, w *discover.Workspace, request Request) (*Renaming, error) {
	r := &renamer{Request: request, w: w}
	for _, p := range w.Projects {
		r.inventories = append(r.inventories, p.Inventories...)
	}
	if err := r.checkNames(); err != nil {
		return nil, err
	}
	found := r.search()
	strays := r.readStrays(ctx, found.files)
	if err := r.checkFree(); err != nil {
		return nil, err
	}
	if err := r.inVarsFolders(found.varsFolders); err != nil {
		return nil, err
	}
	for _, inv := range r.inventories {
		r.inSources(inv, r.Old, r.New)
	}
	for _, p := range w.Projects {
		r.inProject(p, strays)
	}
	if len(r.Edits)+len(r.Moves)+len(r.left) == 0 {
		return nil, r.unknown()
	}
	for _, at := range w.Settings.Groups {
		r.editName(at)
	}
	r.confine()
	r.inWords(found.files)
	return &Renaming{Fix: r.Fix, Left: r.leftovers(), OtherFiles: found.others}, ctx.Err()
}

func (r *renamer) inVarsFolders(dirs []string) error {
	for _, p := range r.w.Projects {
		for _, folder := range p.VarsFolders {
			if !folder.ForHosts {
				dirs = append(dirs, folder.Path)
			}
		}
	}
	for _, dir := range dirs {
		if r.inVarsFolder(r.w.Projects[0], dir, r.Old, r.New); len(r.left) > 0 {
			return fmt.Errorf("cannot rename %q: %s", r.rel(r.left[0].Span.Path()), r.left[0].Reason)
		}
	}
	return nil
}

// readStrays reads the files that hold the name and that no run reaches, such as those of Molecule and of roles' tests.
// It returns those that are code, and adds the inventories to r's.
func (r *renamer) readStrays(ctx context.Context, files []searched) (code []*playbook.File) {
	known := map[string]bool{}
	for _, inv := range r.inventories {
		for _, path := range inv.Files {
			known[r.w.Tree.Real(path)] = true
		}
	}
	library, config := r.w.Library, r.w.Projects[0].Config
	options := inventory.Options{Tree: r.w.Tree, Config: config, Dir: r.w.Dir}
	add := func(inv *inventory.Inventory) {
		r.inventories = append(r.inventories, &project.Inventory{Inventory: inv.Mended(), AsRead: inv, Name: inv.Files[0], Config: config})
	}
	for _, file := range files {
		if !file.own || known[r.w.Tree.Real(file.Path)] {
			continue
		}
		switch shape := inventory.Sniff(r.w.Tree, file.Path); {
		case shape == inventory.Template:
			add(inventory.LoadTemplate(file.File, options))
		case shape == inventory.Static && isInTests(r.rel(file.Path)):
			if inv := inventory.Load(ctx, []string{file.Path}, options); len(inv.Files) > 0 {
				add(inv)
			}
		}
		switch {
		case isTemplate(r.rel(file.Path)):
			code = append(code, library.TemplateFile(file.Path))
		case library.IsPlaybook(file.Path):
			code = append(code, library.Playbook(file.Path))
		case isYAML(r.rel(file.Path)):
			code = append(code, library.TasksFile(file.Path), library.VarsFile(file.Path))
		}
	}
	return code
}

func isInTests(path string) bool { return isUnder(path, "molecule", "tests", "test") }

// isUnder tells whether a relative path passes through a folder with one of the names.
func isUnder(path string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains("/"+path, "/"+name+"/") })
}

func (r *renamer) inProject(p *project.Project, strays []*playbook.File) {
	for _, place := range p.Scenarios().Groups {
		r.editName(place.Span)
	}
	holder := p.Elsewhere().Holder(r.Old)
	isOnlyHost := holder != nil && !slices.ContainsFunc(p.Inventories, func(inv *project.Inventory) bool { return inv.Group(r.Old) != nil })
	files := slices.Clone(p.Files)
	for _, file := range strays {
		if r.projectOf(file.Path) == p {
			files = append(files, file)
		}
	}
	r.inHeldNames(p, files)
	index := playbook.NewIndex(files)
	for _, file := range files {
		for _, use := range index.Uses(file) {
			switch {
			case use.Kind == playbook.Term && isOnlyHost:
			case namesGroup(use, r.Old):
				r.inUse(use, r.New)
			case use.Kind == playbook.Made && r.stopsMatching(use.Family):
				r.block(use.Span, "this may make the group, from parts")
			case use.Kind == playbook.Term && r.stopsMatching(use.Name):
				r.block(use.Span, "this pattern matches the old name and not the new")
			}
		}
	}
}

// editName renames what at holds, if that is the old name.
func (r *renamer) editName(at source.Span) {
	if at.Text() == r.Old {
		r.edit(at, r.New)
	}
}

func (r *renamer) stopsMatching(glob string) bool {
	return glob != "" && pattern.Glob(glob, r.Old) && !pattern.Glob(glob, r.New)
}

// projectOf returns the innermost project around path, or else the first.
func (r *renamer) projectOf(path string) *project.Project {
	found := r.w.Projects[0]
	for _, p := range r.w.Projects {
		if source.Within(p.Dir, path) && (len(p.Dir) > len(found.Dir) || !source.Within(found.Dir, path)) {
			found = p
		}
	}
	return found
}

// confine turns the changes to files outside the root, such as installed roles, into leftovers.
func (r *renamer) confine() {
	root := r.w.Tree.Real(r.w.Root)
	isOutside := func(path string, at source.Span) bool {
		outside := !source.Within(root, r.w.Tree.Real(path))
		if outside {
			r.block(at, "it is outside the project")
		}
		return outside
	}
	r.Edits = slices.DeleteFunc(r.Edits, func(e diag.Edit) bool { return isOutside(e.Span.Path(), e.Span) })
	r.Moves = slices.DeleteFunc(r.Moves, func(m diag.Move) bool { return isOutside(filepath.Dir(m.From), source.NameOf(m.From)) })
}

func (r *renamer) leftovers() []Leftover {
	line := func(l Leftover) string { return fmt.Sprint(r.w.Tree.Real(l.Span.Path()), ":", l.Span.From().Line) }
	seen := map[string]bool{}
	left := slices.DeleteFunc(r.left, func(l Leftover) bool { // Those with a reason come first.
		repeats := seen[line(l)]
		seen[line(l)] = true
		return repeats
	})
	slices.SortFunc(left, func(a, b Leftover) int { return a.Span.Compare(b.Span) })
	return left
}

func (r *renamer) rel(path string) string { return source.Rel(r.w.Root, path) }
