package source

import (
	"context"
	"fmt"
	"strings"
)

// NoHistoryError says why a repository has no earlier commit to compare with.
type NoHistoryError struct{ Reason string }

func (e *NoHistoryError) Error() string { return e.Reason }

func shallowError(lacking string) error {
	const advice = "run `git fetch --unshallow`, or in CI check out the full history"
	return &NoHistoryError{fmt.Sprintf("this shallow clone lacks %s; %s", lacking, advice)}
}

// OpenMergeBase is like OpenRevision for the merge base of revision and head. It returns a *NoHistoryError if there is
// no commit yet, if the two have no common ancestor, or if a shallow clone lacks the merge base.
func OpenMergeBase(ctx context.Context, dir, revision, head string) (*Revision, error) {
	repo, err := findRepository(ctx, dir)
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(revision, "-") && !strings.HasPrefix(head, "-") {
		if base, err := repo.run("merge-base", revision, head); err == nil {
			return openCommit(repo, base, false)
		}
	}
	return nil, repo.explainNoMergeBase(revision, head)
}

func (r *repository) explainNoMergeBase(revision, head string) error {
	if _, err := r.commit(revision); err != nil && (revision != "HEAD" || r.ctx.Err() != nil) {
		return err
	}
	switch _, err := r.commit(head); {
	case err != nil && head == "HEAD" && r.ctx.Err() == nil:
		return &NoHistoryError{"this branch has no commits yet"}
	case err != nil:
		return err
	case r.isShallow():
		return shallowError(fmt.Sprintf("the merge base with %q", revision))
	}
	return &NoHistoryError{fmt.Sprintf("%q has no commit in common with %s", revision, head)}
}

func (r *repository) isShallow() bool {
	answer, _ := r.run("rev-parse", "--is-shallow-repository")
	return answer == "true"
}
