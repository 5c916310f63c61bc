package patch

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// askGit looks up what moves in each repository that holds some of it, as a submodule may.
func (t *transaction) askGit() (all []source.IndexMoves) {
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
			t.remarks = append(
				t.remarks,
				fmt.Sprintf("git's index is not updated (%v); use `git add -f` on each moved file that was tracked",
					err),
			)
			continue
		}
		all = append(all, index)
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
func (t *transaction) commit(all []source.IndexMoves) error {
	j, done := t.journal, entry{Done: true}
	for _, index := range all {
		if len(index.Files) > 0 {
			done.Index = append(done.Index, index)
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
	return nil
}
