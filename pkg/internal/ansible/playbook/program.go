package playbook

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// maxPlays limits the plays of one playbook, imports included.
const maxPlays = 20_000

// Linker resolves imports, roles and includes. It is safe for concurrent use.
type Linker struct {
	lib              *Library
	search           Search
	programs         memo.Map[programKey, *Program]
	bodies           memo.Map[*Play, *Body]
	rolePaths        memo.Map[rolePath, *rolePath]
	searches         memo.Map[searchKey, candidates]
	roles            memo.Map[roleSearch, []string]
	enclosing, names memo.Map[string, string]
	guessed          sync.Map
}

// NewLinker returns a linker that looks for roles and collections where search says.
func NewLinker(lib *Library, search Search) *Linker { return &Linker{lib: lib, search: search} }

// Program is a playbook with its imports resolved.
type Program struct {
	Path string
	// Then are the playbooks that the same command runs after it. Their plays are among Plays.
	Then []string
	// Plays are in running order.
	Plays []Slot
	// Playbooks are the playbook itself and all that it imports.
	Playbooks []*File
	// VarsFiles are those that an old bare include passes to the plays of another playbook.
	VarsFiles []*File
	Broken    []BrokenImport
	Unchecked []diag.Unchecked
	// UnreadImports are the names of the imports that were not followed, and are not known to be broken.
	UnreadImports []source.Span
	// RefusedImports are those of them whose names are templates at which Ansible stops, unless it gets more variables.
	RefusedImports []Refusal

	linker    *Linker
	links     int
	extraVars Vars
	// reads are the variables that the names of its imports read.
	reads []string
	// pending become the Preceded of the next play.
	pending []*Unread
}

// Slot is one play in a program.
type Slot struct {
	Play *Play
	// Imports lead to the play, outermost first.
	Imports []*Play
	// Preceded are the imports between the play and the one before it that cannot be read.
	Preceded []*Unread
}

// BrokenImport is an import that Ansible refuses.
type BrokenImport struct {
	Target Snippet
	// Path is where the playbook was looked for.
	Path string
	// Cycle is set when the playbook exists, but imports itself.
	Cycle bool
}

// programKey has the paths of a command's playbooks, joined by a character that no path holds.
type programKey struct{ paths, extraVars string }

const pathSeparator = "\x00"

// Program links the imports of the playbook at path. The bodies of its plays are linked when first asked for.
func (k *Linker) Program(path string) *Program { return k.program(programKey{paths: path}, nil) }

// FollowedBy returns the program of a command that names more playbooks after this one.
// They see the groups that it creates.
func (p *Program) FollowedBy(paths []string) *Program { return p.linker.program(p.keyWith(paths), nil) }

func (p *Program) keyWith(then []string) programKey {
	return programKey{paths: strings.Join(append([]string{p.Path}, then...), pathSeparator)}
}

// With returns the program as a run with those extra variables links it.
// It is the same unless an import's name reads one of them.
func (p *Program) With(extraVars Vars) *Program {
	plain := p.FollowedBy(p.Then)
	if !slices.ContainsFunc(plain.reads, func(name string) bool { return extraVars[name] != nil }) {
		return plain
	}
	key := p.keyWith(p.Then)
	for _, name := range slices.Sorted(maps.Keys(extraVars)) {
		key.extraVars += fmt.Sprintf("%p", extraVars[name])
	}
	return p.linker.program(key, extraVars)
}

func (k *Linker) program(key programKey, extraVars Vars) *Program {
	return k.programs.Get(key, func() *Program {
		paths := strings.Split(key.paths, pathSeparator)
		p := &Program{Path: paths[0], Then: paths[1:], linker: k, extraVars: extraVars}
		for _, path := range paths {
			p.link(path, nil)
		}
		return p
	})
}

// Body returns the linked content of one of the program's plays.
func (p *Program) Body(play *Play) *Body {
	return p.linker.bodies.Get(play, func() *Body { return p.linker.linkBody(play) })
}

func (p *Program) link(path string, imports []*Play) {
	file := p.linker.lib.Playbook(path)
	if !slices.Contains(p.Playbooks, file) {
		p.Playbooks = append(p.Playbooks, file)
	}
	for _, play := range file.Plays {
		if p.links++; p.links > maxPlays {
			p.exceed(fmt.Sprintf("has more than the limit of %d plays and imports", maxPlays))
			return
		}
		if play.Import == nil {
			p.Plays = append(p.Plays, Slot{Play: play, Imports: imports, Preceded: p.pending})
			p.pending = nil
			continue
		}
		for _, item := range play.varsFiles.Items() {
			if name, ok := item.Literal(); ok && p.linker.lib.tree.IsFile(source.Abs(source.Dir(path), name.Source)) {
				p.VarsFiles = append(p.VarsFiles, p.linker.lib.VarsFile(source.Abs(source.Dir(path), name.Source)))
			}
		}
		if len(imports) >= maxIncludeDepth {
			p.exceed(fmt.Sprintf("nests imports deeper than the limit of %d", maxIncludeDepth))
			continue
		}
		inner := append(slices.Clip(imports), play)
		if target := p.resolve(play, inner); target != "" {
			if p.linker.lib.Playbook(target).Problem != "" {
				p.UnreadImports = append(p.UnreadImports, play.Import.Span())
			}
			p.link(target, inner)
		}
	}
}

// resolve returns the playbook that play imports, or "" after recording why there is none.
func (p *Program) resolve(play *Play, imports []*Play) string {
	tree, dir := p.linker.lib.tree, source.Dir(play.Span.Path())
	name, isExact := p.importName(play, imports)
	if strings.Contains(name, "*") {
		p.skipImport(play, diag.NamedAtRunTime, "", "a playbook whose name is not known until the run")
		return ""
	}
	path := source.Abs(dir, name)
	if installed := p.linker.InCollection(name, dir); installed != "" && !tree.IsFile(path) {
		path = installed
	}
	target, isLiteral := play.Import.Literal()
	real := tree.Real(path)
	isCycle := slices.ContainsFunc(imports, func(outer *Play) bool { return tree.Real(outer.Span.Path()) == real })
	switch {
	case tree.IsFile(path) && !isCycle:
		return path
	case !isCycle && path == source.Abs(dir, name) && IsQualified(name):
		p.skipImport(play, diag.NotInstalled, name, fmt.Sprintf("%q, whose collection is not installed", name))
	case !isLiteral || !isCycle && p.linker.lib.MayAppear(path):
		if isExact && !isCycle {
			p.refuseImport(play, "the playbook that this template names does not exist")
		}
		p.skipImport(play, diag.NotFound, filepath.Base(name),
			fmt.Sprintf("%q, which is not in this checkout", filepath.Base(name)))
	default:
		p.Broken = append(p.Broken, BrokenImport{Target: target, Path: path, Cycle: isCycle})
	}
	return ""
}

func (p *Program) skipImport(play *Play, kind diag.UncheckedKind, name, what string) {
	p.pending = append(p.pending, &Unread{Kind: UnreadPlaybook, Name: name, Span: play.Import.Span()})
	p.UnreadImports = append(p.UnreadImports, play.Import.Span())
	reason := fmt.Sprintf("line %d imports %s", play.Span.From().Line, what)
	p.omit(diag.Unchecked{Path: play.Span.Path(), Reason: reason, Kind: kind, Name: name})
}

func (p *Program) exceed(reason string) {
	p.omit(diag.Unchecked{Path: p.Path, Reason: reason, Kind: diag.OverLimit})
}

func (p *Program) omit(item diag.Unchecked) {
	if !slices.Contains(p.Unchecked, item) {
		p.Unchecked = append(p.Unchecked, item)
	}
}
