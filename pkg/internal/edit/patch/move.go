package patch

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// addMoves adds the moves of one fix to the round's, or else none of them.
func (p *Plan) addMoves(moves []diag.Move) (err error) {
	var added []diag.Move
	defer func() {
		for i := 0; err != nil && i < len(added); i++ {
			p.moves.remove(added[i])
		}
	}()
	for _, written := range moves {
		m := diag.Move{From: entryPath(p.tree, written.From), To: entryPath(p.tree, written.To)}
		if m.From == m.To || p.moves.to[m.From] == m.To {
			continue
		}
		if err := cmp.Or(p.confine(m.From, written.From), p.confine(m.To, written.To)); err != nil {
			return err
		}
		if reason := cmp.Or(p.obstacle(p.tree, m), p.collision(m)); reason != "" {
			return p.cannotMove(m, reason)
		}
		p.moves.add(m)
		added = append(added, m)
	}
	return p.checkLinks(added)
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

// collision names a move of the round whose result depends on whether it or m comes first.
func (p *Plan) collision(m diag.Move) string {
	rivals := append([]string{p.moves.from[m.To]}, p.moves.leaving...)
	for _, path := range []string{m.From, m.To} {
		for ; path != filepath.Dir(path); path = filepath.Dir(path) {
			rivals = append(rivals, path)
		}
	}
	for _, from := range rivals {
		other := diag.Move{From: from, To: p.moves.to[from]}
		if other.To != "" && (m.To == other.To || crosses(m, other) || crosses(other, m)) {
			return fmt.Sprintf("%q moves to %q", p.name(other.From), p.name(other.To))
		}
	}
	return ""
}

// crosses reports whether m leads into or out of what outer moves.
func crosses(m, outer diag.Move) bool {
	return source.Within(outer.From, m.From) != source.Within(outer.From, m.To)
}

// checkLinks refuses moves after which a working link of the project would lead elsewhere.
func (p *Plan) checkLinks(added []diag.Move) error {
	if len(added) == 0 {
		return nil
	}
	if p.linksThrough == nil {
		p.findLinks()
	}
	var links []string
	for _, m := range added {
		links = append(links, p.linksThrough[m.From]...)
	}
	if len(p.moves.leaving) > 0 { // A link that changes its folder takes another way.
		links = p.linksThrough[p.root]
	}
	after := source.NewTree(outcome{moves: append(slices.Clip(p.earlier.moves), p.moves)}.over(p.start.FS()))
	for _, link := range links {
		if target := p.tree.Real(link); after.Real(p.moves.destination(link)) != p.moves.destination(target) {
			return fmt.Errorf("a move would break the link %q, which leads to %q", p.name(link), p.name(target))
		}
	}
	return nil
}

func (p *Plan) findLinks() {
	p.linksThrough = map[string][]string{}
	walk(p.tree, p.root, func(link string, entry source.Entry) {
		if entry.Link && entry.Kind != source.Dangling {
			passes := func(path string) { p.linksThrough[path] = append(p.linksThrough[path], link) }
			_, _ = source.FollowLinks(watchedFS{p.tree.FS(), passes}).Stat(link) // Only the way there is wanted.
		}
	})
}

// watchedFS calls asked with the path of each Readlink.
type watchedFS struct {
	source.FS
	asked func(path string)
}

func (w watchedFS) Readlink(path string) (string, error) {
	w.asked(path)
	return w.FS.Readlink(path)
}
