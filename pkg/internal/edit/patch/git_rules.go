package patch

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// GitChange is a file that git would treat differently after a move.
type GitChange struct {
	// Moved is the file or folder that moves, and Message says what would happen to it or to a file in it.
	Moved, Message string
}

// GitChanges asks git whether the plan's moves change a file's attributes or its ignore status.
// The plan's own edits to .gitattributes and .gitignore count.
func (p *Plan) GitChanges(ctx context.Context) (changes []GitChange) {
	moves := p.allMoves()
	if len(moves) == 0 {
		return nil
	}
	byTop, movedWith, tops := map[string][]string{}, map[string]string{}, map[string]string{}
	for _, moved := range moves.sources() {
		dir := filepath.Dir(moved)
		if _, ok := tops[dir]; !ok {
			tops[dir] = gitTop(dir)
		}
		walk(p.start, moved, func(path string, _ source.Entry) {
			byTop[tops[dir]], movedWith[path] = append(byTop[tops[dir]], path), moved
		})
	}
	delete(byTop, "")
	for _, top := range slices.Sorted(maps.Keys(byTop)) {
		paths := byTop[top]
		destinations := make([]string, len(paths))
		for i, path := range paths {
			destinations[i] = moves.destination(path)
		}
		before, err := source.AskGitRules(ctx, top, p.start.FS(), paths)
		var after map[string]*source.GitRules
		if err == nil {
			after, err = source.AskGitRules(ctx, top, p.FS(), destinations)
		}
		hasRules := err != nil && len(source.GitRuleFiles(p.start.FS(), top, paths)) > 0
		for i, path := range paths {
			message := ""
			if hasRules {
				message = fmt.Sprintf("git cannot say whether its rules still cover %s after the move: %v",
					p.name(path), err)
			} else if err == nil && before != nil && after != nil {
				message = describeGitChange(p.name(path), p.name(destinations[i]), before[path], after[destinations[i]])
			}
			if message != "" {
				changes = append(changes, GitChange{movedWith[path], message})
			}
		}
	}
	return changes
}

// describeGitChange returns what differs in git's treatment of a file, or "". A tracked file stays tracked.
func describeGitChange(from, to string, before, after *source.GitRules) string {
	without := func(all, others []string) string {
		return strings.Join(
			slices.DeleteFunc(slices.Clone(all), func(a string) bool { return slices.Contains(others, a) }),
			" ",
		)
	}
	switch lost, gained := without(before.Attributes, after.Attributes), without(after.Attributes, before.Attributes); {
	case lost != "":
		return fmt.Sprintf("%s would lose the git attribute %s; first add a rule for %s to .gitattributes",
			from, lost, to)
	case gained != "":
		return fmt.Sprintf("%s would get the git attribute %s as %s", from, gained, to)
	case before.IsTracked || before.IsIgnored == after.IsIgnored:
		return ""
	case before.IsIgnored:
		return fmt.Sprintf("git would no longer ignore %s; first add a rule for %s to .gitignore", from, to)
	}
	return fmt.Sprintf("git would start to ignore %s as %s; first add the file to git", from, to)
}
