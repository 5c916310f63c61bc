package patch

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// moves are made one after the other.
type moves []diag.Move

// destination returns where the moves leave what was at path.
func (ms moves) destination(path string) string {
	for _, m := range ms {
		path = rebase(path, m.From, m.To)
	}
	return path
}

// origin is the reverse of destination.
func (ms moves) origin(path string) string {
	for _, m := range slices.Backward(ms) {
		path = rebase(path, m.To, m.From)
	}
	return path
}

func rebase(path, from, to string) string {
	if source.Within(from, path) {
		return to + path[len(from):]
	}
	return path
}

// withMoves returns the round's moves with those of one fix added, or unchanged with the reason.
func (p *Plan) withMoves(added []diag.Move) (moves, error) {
	all := slices.Clip(p.moves)
	for _, written := range added {
		m := diag.Move{From: entryPath(p.tree, written.From), To: entryPath(p.tree, written.To)}
		if m.From == m.To || slices.Contains(all, m) {
			continue
		}
		if err := cmp.Or(p.confine(m.From, written.From), p.confine(m.To, written.To)); err != nil {
			return p.moves, err
		}
		if reason := cmp.Or(p.obstacle(p.tree, m), p.collision(all, m)); reason != "" {
			return p.moves, p.cannotMove(m, reason)
		}
		all = append(all, m)
	}
	if len(all) == len(p.moves) {
		return p.moves, nil
	}
	// What moves inside a folder goes before the folder does.
	slices.SortFunc(all, func(a, b diag.Move) int { return strings.Compare(b.From, a.From) })
	if err := p.checkLinks(all); err != nil {
		return p.moves, err
	}
	return all, nil
}

// entryPath resolves the links in the folders of path. A link that is moved is moved itself.
func entryPath(tree *source.Tree, path string) string {
	return filepath.Join(tree.Real(filepath.Dir(path)), filepath.Base(path))
}

func (p *Plan) cannotMove(m diag.Move, reason string) error {
	return fmt.Errorf("cannot move %q to %q: %s", p.name(m.From), p.name(m.To), reason)
}

// obstacle says what in tree stands in the way of a move, if anything.
func (p *Plan) obstacle(tree *source.Tree, m diag.Move) string {
	for _, dir := range []string{filepath.Dir(m.From), filepath.Dir(m.To)} {
		if !tree.IsDir(dir) || tree.Real(dir) != dir {
			return fmt.Sprintf("there is no folder %q", p.name(dir))
		}
	}
	// A file system that ignores case finds To under a name that its folder does not list.
	_, err := tree.FS().Stat(m.To)
	switch {
	case tree.Entry(m.From).Kind == source.Missing:
		return "it does not exist"
	case tree.Entry(m.To).Kind != source.Missing, err == nil && !changesCaseOnly(m):
		return reasonExists
	case source.Within(m.From, m.To):
		return "that is inside it"
	}
	return ""
}

const reasonExists = "that exists already"

func changesCaseOnly(m diag.Move) bool { return strings.EqualFold(m.From, m.To) }

// collision names a move whose result depends on whether it or m comes first.
func (p *Plan) collision(accepted moves, m diag.Move) string {
	for _, other := range accepted {
		if m.To == other.To || crosses(m, other) || crosses(other, m) {
			return fmt.Sprintf("%q moves to %q", p.name(other.From), p.name(other.To))
		}
	}
	return ""
}

// crosses tells whether m leads into or out of what outer moves.
func crosses(m, outer diag.Move) bool {
	return source.Within(outer.From, m.From) != source.Within(outer.From, m.To)
}

// checkLinks refuses moves after which a working link of the project would lead elsewhere.
func (p *Plan) checkLinks(all moves) error {
	if p.links == nil {
		p.links = []string{}
		walk(p.tree, p.root, func(path string, entry source.Entry) {
			if entry.Link && entry.Kind != source.Dangling {
				p.links = append(p.links, path)
			}
		})
	}
	after := source.NewTree(outcome{moves: slices.Concat(p.earlier.moves, all)}.over(p.start.FS()))
	for _, link := range p.links {
		if target := p.tree.Real(link); after.Real(all.destination(link)) != all.destination(target) {
			return fmt.Errorf("a move would break the link %q, which leads to %q", p.name(link), p.name(target))
		}
	}
	return nil
}
