package playbook

import (
	"cmp"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// heritage records which templates extend which. Files are matched by TemplateKey.
type heritage struct {
	children map[string][]*File
	// isWhole holds the templates that something renders other than by extending them.
	isWhole map[string]bool
	// callsSuper has an entry for each block of a child.
	callsSuper map[*File]map[string]bool
}

// ReplacedUses returns the uses in Jinja blocks that are never rendered: their template is only ever extended, and
// every child replaces the block. files must be those of the index.
func (x *Index) ReplacedUses(files []*File, programs []*Program) map[*Use]bool {
	h := heritage{map[string][]*File{}, map[string]bool{}, map[*File]map[string]bool{}}
	for _, file := range files {
		if file.Template != nil && len(file.Template.includes) > 0 {
			h.addTemplate(file)
		}
	}
	if len(h.children) == 0 {
		return nil
	}
	h.addRendered(files, programs)
	replaced := map[*Use]bool{}
	for _, file := range files {
		if file.Template == nil || h.children[TemplateKey(file.Path)] == nil {
			continue
		}
		for _, use := range x.Uses(file) {
			blocks := blocksAround(file.Template, cmp.Or(use.Via, use.Span).Start)
			replaced[use] = h.isReplaced(file, blocks, map[*File]bool{})
		}
	}
	return replaced
}

func (h heritage) addTemplate(file *File) {
	h.callsSuper[file] = map[string]bool{}
	jinja.Walk(file.Template.Template, func(n jinja.Node) bool {
		switch n := n.(type) {
		case *jinja.Include:
			name, isLiteral := file.Template.literal(n.X)
			if key := TemplateKey(name.Source); isLiteral && n.Keyword == "extends" {
				h.children[key] = append(h.children[key], file)
			} else {
				h.isWhole[key] = true
			}
		case *jinja.Block:
			h.callsSuper[file][n.Name] = false
		case *jinja.Name:
			if start, _ := n.Pos(); n.Name == "super" {
				h.callsSuper[file][cmp.Or(blocksAround(file.Template, start)...)] = true
			}
		}
		return true
	})
}

// addRendered records the templates that tasks and lookups render.
func (h heritage) addRendered(files []*File, programs []*Program) {
	for _, file := range files {
		for _, text := range file.Texts {
			for _, name := range text.looksUp {
				h.isWhole[TemplateKey(name)] = true
			}
		}
	}
	for _, program := range programs {
		for _, slot := range program.Plays {
			for _, step := range program.Body(slot.Play).Steps {
				for _, file := range step.Templates {
					h.isWhole[TemplateKey(file.Path)] = true
				}
			}
		}
	}
}

// isReplaced reports whether no rendering of a file reaches the place that blocks enclose. seen holds the earlier
// answers, and false for a file that is being visited.
func (h heritage) isReplaced(file *File, blocks []string, seen map[*File]bool) bool {
	if answer, isSeen := seen[file]; isSeen {
		return answer
	}
	keepsIt := func(child *File) bool {
		for _, name := range blocks {
			if callsSuper, isDefined := h.callsSuper[child][name]; isDefined {
				return callsSuper && !h.isReplaced(child, blocks, seen)
			}
		}
		return !h.isReplaced(child, blocks, seen)
	}
	key := TemplateKey(file.Path)
	seen[file] = false
	seen[file] = !h.isWhole[key] && h.children[key] != nil && !slices.ContainsFunc(h.children[key], keepsIt)
	return seen[file]
}

// blocksAround returns the names of the blocks that enclose an offset of a template file, innermost first.
func blocksAround(text *Text, offset int) (names []string) {
	jinja.Walk(text.Template, func(n jinja.Node) bool {
		start, end := n.Pos()
		isAround := start <= offset && offset < end
		if block, ok := n.(*jinja.Block); ok && isAround && block.Name != "" {
			names = slices.Insert(names, 0, block.Name)
		}
		return isAround
	})
	return names
}
