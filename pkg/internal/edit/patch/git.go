package patch

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// tracking is what the moves mean to one git repository.
type tracking struct {
	index source.IndexMoves
	// ignored are the files that git ignores before they move, by their new paths.
	ignored []string
}

// askGit looks up what moves in each repository that holds some of it, as a submodule may.
func (t *transaction) askGit() (all []tracking) {
	byDir, byTop := map[string]bool{}, map[string][]string{}
	for _, path := range t.all.moves.sources() {
		if dir := filepath.Dir(path); !byDir[dir] {
			byDir[dir] = true
			byTop[gitTop(dir)] = append(byTop[gitTop(dir)], dir)
		}
	}
	delete(byTop, "")
	for _, top := range slices.Sorted(maps.Keys(byTop)) {
		index, err := source.PlanIndexMoves(top, byTop[top], t.all.moves.destination)
		if err != nil {
			t.remarks = append(t.remarks, fmt.Sprintf("git's index is not updated (%v); use `git add -f` on each moved file that was tracked", err))
			continue
		}
		ignored := lists.Keep(source.IgnoredIn(top, byTop[top]), func(path string) bool { return t.all.moves.destination(path) != path })
		all = append(all, tracking{index, lists.Map(ignored, t.all.moves.destination)})
	}
	return all
}

// gitTop returns the top of the working tree around dir, or "".
func gitTop(dir string) string {
	for ; !exists(filepath.Join(dir, ".git")); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

// commit makes the write final, unless git's index cannot follow it.
func (t *transaction) commit(all []tracking) error {
	j, done := t.journal, entry{Done: true}
	for _, repository := range all {
		if len(repository.index.Files) > 0 {
			done.Index = append(done.Index, repository.index)
		}
	}
	if err := j.push(done); err != nil {
		return err
	}
	for _, moves := range done.Index {
		if err := j.disk.track(moves); err != nil {
			return fmt.Errorf("cannot move the tracked files in git's index: %w", err)
		}
		j.tracked++
	}
	for _, repository := range all {
		if exposed := repository.exposed(); len(exposed) > 0 {
			t.remarks = append(t.remarks, fmt.Sprintf("git no longer ignores %s; change .gitignore before you commit", diag.List(source.RelAll(t.root, exposed))))
		}
	}
	return nil
}

// exposed returns the files that git ignored, and does not under their new paths.
func (r tracking) exposed() []string {
	if len(r.ignored) == 0 {
		return nil
	}
	dirs := slices.Compact(slices.Sorted(slices.Values(lists.Map(r.ignored, filepath.Dir))))
	still := slices.Sorted(slices.Values(source.IgnoredIn(r.index.Top, dirs)))
	return lists.Keep(r.ignored, func(path string) bool {
		_, found := slices.BinarySearch(still, path)
		return !found
	})
}
