package patch

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
)

// batch is the moves of one round. All its paths are from before any move, so the contents of a folder move before the
// folder does.
type batch struct {
	// to gives each move's To by its From, and from is the reverse.
	to, from map[string]string
	// leaving has the From of each move to another folder.
	leaving []string
}

func newBatch() *batch { return &batch{to: map[string]string{}, from: map[string]string{}} }

func (b *batch) clone() *batch {
	return &batch{maps.Clone(b.to), maps.Clone(b.from), slices.Clone(b.leaving)}
}

func (b *batch) add(m diag.Move) {
	b.to[m.From], b.from[m.To] = m.To, m.From
	if filepath.Dir(m.From) != filepath.Dir(m.To) {
		b.leaving = append(b.leaving, m.From)
	}
}

func (b *batch) remove(m diag.Move) {
	delete(b.to, m.From)
	delete(b.from, m.To)
	b.leaving = slices.DeleteFunc(b.leaving, func(from string) bool { return from == m.From })
}

func (b *batch) inOrder() (moves []diag.Move) {
	for _, from := range slices.Backward(slices.Sorted(maps.Keys(b.to))) {
		moves = append(moves, diag.Move{From: from, To: b.to[from]})
	}
	return moves
}

// destination returns where the moves leave what was at path.
func (b *batch) destination(path string) string {
	for end := len(path); end > 0; end-- {
		if to, ok := lookUpPart(b.to, path, end); ok {
			path, end = to+path[end:], len(to)
		}
	}
	return path
}

// origin is the reverse of destination.
func (b *batch) origin(path string) string {
	for end := 1; end <= len(path); end++ {
		if from, ok := lookUpPart(b.from, path, end); ok {
			path, end = from+path[end:], len(from)
		}
	}
	return path
}

// lookUpPart looks up path[:end], if a name ends there.
func lookUpPart(paths map[string]string, path string, end int) (string, bool) {
	if end < len(path) && path[end] != filepath.Separator {
		return "", false
	}
	found, ok := paths[path[:end]]
	return found, ok
}

// batches are made one after the other.
type batches []*batch

func (bs batches) with(b *batch) batches {
	if len(b.to) == 0 {
		return bs
	}
	return append(slices.Clip(bs), b)
}

func (bs batches) inOrder() (moves []diag.Move) {
	for _, b := range bs {
		moves = append(moves, b.inOrder()...)
	}
	return moves
}

// sources returns what moves, by the paths that it has at the start.
func (bs batches) sources() (paths []string) {
	for i, b := range bs {
		for _, m := range b.inOrder() {
			paths = append(paths, bs[:i].origin(m.From))
		}
	}
	return paths
}

func (bs batches) destination(path string) string {
	for _, b := range bs {
		path = b.destination(path)
	}
	return path
}

func (bs batches) origin(path string) string {
	for _, b := range slices.Backward(bs) {
		path = b.origin(path)
	}
	return path
}
