package source

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// IndexMoves are the changes to one repository's index that keep files tracked when they move, as git mv makes them.
type IndexMoves struct {
	Top   string      `json:"top"`
	Files []IndexMove `json:"files"`
}

// IndexMove is one entry of the index. Its paths are relative to the repository's top folder.
type IndexMove struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Tag is the letter that ls-files -v gives it, and Staged its mode, ID and stage.
	Tag    string `json:"tag"`
	Staged string `json:"staged"`
}

// indexOf returns the repository at top. It has no deadline, because a write must not stop halfway.
func indexOf(top string) *repository {
	repo := &repository{ctx: context.Background(), top: top}
	// For a hook, git commit -a locks the index and names the one to use.
	index := os.Getenv("GIT_INDEX_FILE")
	if filepath.IsAbs(index) && filepath.Dir(index) == filepath.Join(top, ".git") {
		repo.index = index
	}
	return repo
}

func (r *repository) listIn(dirs []string, flags ...string) ([]string, error) {
	args := append(append([]string{"ls-files", "-z"}, flags...), "--")
	for _, dir := range dirs {
		args = append(args, ":(literal)"+dir)
	}
	out, err := r.run(args...)
	return records(out), err
}

// PlanIndexMoves returns the tracked files under dirs that destination maps to another path in the repository at top.
func PlanIndexMoves(top string, dirs []string, destination func(path string) string) (IndexMoves, error) {
	moves := IndexMoves{Top: top}
	entries, err := indexOf(top).listIn(dirs, "--stage", "-v")
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return moves, nil
	}
	for _, entry := range entries {
		head, name, _ := strings.Cut(entry, "\t")
		tag, staged, _ := strings.Cut(head, " ")
		if to := destination(filepath.Join(top, name)); to != filepath.Join(top, name) && Within(top, to) {
			moves.Files = append(moves.Files, IndexMove{name, Rel(top, to), tag, staged})
		}
	}
	return moves, err
}

// Reversed returns the moves that undo m.
func (m IndexMoves) Reversed() IndexMoves {
	back := IndexMoves{Top: m.Top}
	for _, file := range m.Files {
		file.From, file.To = file.To, file.From
		back.Files = append(back.Files, file)
	}
	return back
}

// Apply changes the index. Staged content is kept under the new path. Apply is idempotent.
func (m IndexMoves) Apply() error {
	var removed, added, skipped, assumed strings.Builder
	for _, file := range m.Files {
		_, rest, _ := strings.Cut(file.Staged, " ")
		fmt.Fprintf(&removed, "0 %s\t%s\x00", rest, file.From)
		fmt.Fprintf(&added, "%s\t%s\x00", file.Staged, file.To)
		// People keep local secrets out of commits with these two flags.
		if strings.EqualFold(file.Tag, "S") {
			skipped.WriteString(file.To + "\x00")
		}
		if file.Tag == "h" || file.Tag == "s" {
			assumed.WriteString(file.To + "\x00")
		}
	}
	repo := indexOf(m.Top)
	_, err := repo.feed(removed.String()+added.String(), "update-index", "-z", "--index-info")
	if err == nil && skipped.Len() > 0 {
		_, err = repo.feed(skipped.String(), "update-index", "--skip-worktree", "-z", "--stdin")
	}
	if err == nil && assumed.Len() > 0 {
		_, err = repo.feed(assumed.String(), "update-index", "--assume-unchanged", "-z", "--stdin")
	}
	return err
}
