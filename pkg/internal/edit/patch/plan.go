// Package patch gathers edits and moves, shows what they would do, and writes them all or not at all.
package patch

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// errChanged means that a file no longer holds the text in which its edits were placed.
var errChanged = errors.New("has changed since it was read")

// Plan is a set of fixes that agree with each other. Nothing is written until Apply.
// All paths that it keeps have their links resolved, so a file has one name however it was reached.
type Plan struct {
	root string
	// start is the project before the plan.
	start *source.Tree
	// earlier is what the rounds before this one do, and tree is the project after them.
	earlier outcome
	tree    *source.Tree

	// The edits and moves of this round, by their paths in tree.
	edits map[string]*editedFile
	moves *batch
	// linksThrough gives the links of the project that lie at a path or lead through it. The first move fills it.
	linksThrough map[string][]string
}

// outcome is all that a plan does: files get new text, then the moves are made in order.
type outcome struct {
	rewrites map[string]rewrite
	moves    batches
}

type rewrite struct{ before, after string }

// NewPlan returns an empty plan for the project in the folder root, whose files were read through base.
func NewPlan(base *source.Tree, root string) *Plan {
	tree := source.NewTree(base.FS())
	return &Plan{root: base.Real(root), start: tree, tree: tree, edits: map[string]*editedFile{}, moves: newBatch()}
}

// Next starts another round. It returns a plan that does all that p does so far, and takes the fixes
// that are found in p.FS. Since p stays as it is, a round that turns out badly can be dropped.
func (p *Plan) Next() *Plan {
	done := p.outcome()
	tree := source.NewTree(done.over(p.start.FS()))
	return &Plan{
		root:    p.root,
		start:   p.start,
		earlier: done,
		tree:    tree,
		edits:   map[string]*editedFile{},
		moves:   newBatch(),
	}
}

// Add takes the whole of a fix, or else none of it and says why. Edits and moves that the plan has already merge.
// The paths of a move, like those of an edit, are the ones that hold before any move of the round.
func (p *Plan) Add(fix *diag.Fix) error {
	edits, err := p.checkEdits(fix.Edits)
	if err != nil {
		return err
	}
	if err := p.addMoves(fix.Moves); err != nil {
		return err
	}
	for path, added := range edits {
		if p.edits[path] == nil {
			p.edits[path] = &editedFile{text: added.text}
		}
		p.edits[path].insert(added.edits)
	}
	return nil
}

// FS returns the project as it would be after the plan. Fixes that are added later do not show in it.
func (p *Plan) FS() source.FS { return p.outcome().over(p.start.FS()) }

// Edited returns the files that get new text, in order, by the paths that they have before any move.
func (p *Plan) Edited() []string { return slices.Sorted(maps.Keys(p.outcome().rewrites)) }

// Moves returns the moves in the order in which they are made.
func (p *Plan) Moves() []diag.Move { return p.allMoves().inOrder() }

func (p *Plan) allMoves() batches { return p.earlier.moves.with(p.moves) }

// Destination returns where the plan leaves what is at path now. A path that no move affects comes back as it is.
func (p *Plan) Destination(path string) string { return p.trace(path, batches.destination) }

// Origin is the reverse of Destination.
func (p *Plan) Origin(path string) string { return p.trace(path, batches.origin) }

func (p *Plan) trace(path string, follow func(batches, string) string) string {
	moves := p.allMoves()
	if len(moves) == 0 {
		return path
	}
	resolved := entryPath(p.start, path)
	if moved := follow(moves, resolved); moved != resolved {
		return moved
	}
	return path
}

func (p *Plan) outcome() outcome {
	all := outcome{rewrites: map[string]rewrite{}, moves: p.earlier.moves.with(p.moves.clone())}
	maps.Copy(all.rewrites, p.earlier.rewrites)
	for path, file := range p.edits {
		origin := p.earlier.moves.origin(path)
		change, ok := all.rewrites[origin]
		if !ok {
			change.before = file.text
		}
		change.after = file.result()
		if all.rewrites[origin] = change; change.after == change.before {
			delete(all.rewrites, origin)
		}
	}
	return all
}

// confine refuses a resolved path that is not inside the project. written is the path as the fix gave it.
func (p *Plan) confine(resolved, written string) error {
	switch {
	case resolved != p.root && source.Within(p.root, resolved):
		return nil
	case resolved != written && source.Within(p.root, written):
		return fmt.Errorf("%q leads outside the project", p.name(written))
	}
	return fmt.Errorf("%q is not inside the project", p.name(resolved))
}

// name returns a path as messages show it.
func (p *Plan) name(path string) string { return source.Rel(p.root, path) }

// walk visits all at or under path that is no folder. It follows no link, and keeps out of git's own files.
func walk(tree *source.Tree, path string, visit func(path string, entry source.Entry)) {
	if entry := tree.Entry(path); entry.Link || entry.Kind != source.Folder {
		visit(path, entry)
		return
	}
	entries, _ := tree.List(path) // What cannot be listed is out of Ansible's reach too.
	for _, entry := range entries {
		if entry.Name != ".git" {
			walk(tree, filepath.Join(path, entry.Name), visit)
		}
	}
}
