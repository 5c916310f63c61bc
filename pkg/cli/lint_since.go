package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/lint/change"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// history is the earlier version that lint compares the project with. It is nil for a check of the whole project.
type history struct {
	// name is how the report refers to the earlier version.
	name string
	// open waits until git has listed its files.
	open func() (*source.Revision, error)
	// disk is the working tree.
	disk *source.Tree
	// later is what a hook checks in place of the working tree, or nil.
	later *source.Revision
}

func (h *history) close() {
	if h == nil {
		return
	}
	if past, err := h.open(); err == nil {
		past.Close()
	}
	if h.later != nil {
		h.later.Close()
	}
}

// hasNothingEither reports whether the earlier version has nothing to check, as in a repository's first commits.
// It is false if paths were given, since those are more likely wrong.
func (h *history) hasNothingEither(ctx context.Context, r discover.Request) bool {
	if h == nil || len(r.Paths)+len(r.Sources)+len(r.Playbooks) > 0 {
		return false
	}
	past, err := h.open()
	if err != nil {
		return false
	}
	r.Tree = past.Tree(h.disk)
	_, err = discover.Open(ctx, r)
	return errors.Is(err, discover.ErrNothingToCheck)
}

// openHistory starts reading the earlier version in the background.
func (l *linter) openHistory(ctx context.Context) (*history, error) {
	switch {
	case l.since != "":
		return l.startHistory(ctx, l.since, "HEAD"), nil
	case l.hook:
		return l.openHookHistory(ctx)
	}
	return nil, nil
}

func (l *linter) startHistory(ctx context.Context, revision, head string) *history {
	open := sync.OnceValues(
		func() (*source.Revision, error) { return source.OpenMergeBase(ctx, l.dir, revision, head) },
	)
	go open() //nolint:errcheck // The next call returns the same error.
	return &history{name: revision, open: open, disk: l.tree}
}

// openHookHistory finds the two versions from pre-commit's environment, and makes the later one the tree to check.
func (l *linter) openHookHistory(ctx context.Context) (*history, error) {
	from, to := l.getenv("PRE_COMMIT_FROM_REF"), l.getenv("PRE_COMMIT_TO_REF")
	var later *source.Revision
	var err error
	switch {
	case from != "" && to != "":
		later, err = source.OpenRevision(ctx, l.dir, to, false)
	case l.getenv("PRE_COMMIT_REMOTE_NAME") != "": // A push of the whole history has no range.
		later, err = source.OpenRevision(ctx, l.dir, cmp.Or(l.getenv("PRE_COMMIT_LOCAL_BRANCH"), "HEAD"), false)
		from = ""
	case l.checksAllFiles(ctx):
		return nil, nil
	default:
		from, to = "HEAD", "HEAD"
		later, err = source.OpenIndex(ctx, l.dir, l.getenv("GIT_INDEX_FILE"))
	}
	if err != nil {
		return nil, err
	}
	h := &history{disk: l.tree, open: func() (*source.Revision, error) {
		return nil, &source.NoHistoryError{Reason: "the remote has none of these commits"}
	}}
	if from != "" {
		h = l.startHistory(ctx, from, to)
		l.since = from // The fix command that a finding suggests needs --since.
	}
	if h.later = later; !l.fixing.isOn() { // Fixes are made in the working tree.
		l.tree = later.Tree(h.disk)
	}
	return h, nil
}

// judgedChange is the change that lint reports on.
type judgedChange struct {
	*change.Comparison
	since diag.Since
	// verdicts caches the verdict on each version: the original one, and those after fixes.
	verdicts map[*discover.Workspace]*change.Verdict
}

// compare checks the earlier version, and returns the check of the later one with the findings that the change proves.
// If there is nothing to compare with, it says so, and the whole check is reported.
func (l *linter) compare(
	ctx context.Context, h *history, w *discover.Workspace, outcome *check.Outcome,
) (*check.Outcome, error) {
	if h == nil {
		return outcome, nil
	}
	checkWhole := func(reason string) (*check.Outcome, error) {
		if ctx.Err() == nil {
			l.say("invcheck: checking everything, since %s", reason)
		}
		return outcome, ctx.Err()
	}
	past, err := h.open()
	if _, ok := errors.AsType[*source.NoHistoryError](err); ok {
		return checkWhole(err.Error())
	} else if err != nil {
		return nil, err
	}
	if h.later != nil && len(past.Changes(source.NewTree(h.later)).All()) == 0 {
		return checkWhole("there is no change to check")
	}
	comparison, err := change.Compare(ctx, w.Request, outcome, past.Tree(h.disk))
	if err != nil {
		return checkWhole(h.name + " cannot be checked: " + err.Error())
	}
	if err := comparison.Blind(); err != nil {
		return checkWhole(err.Error())
	}
	l.change = &judgedChange{
		Comparison: comparison,
		since:      diag.Since{Revision: h.name, Commit: past.Commit, Command: wholeCommand(w.Request)},
		verdicts:   map[*discover.Workspace]*change.Verdict{w: comparison.Judge()},
	}
	return l.change.judge(outcome), nil
}

// wholeCommand returns the command that lists old findings too.
func wholeCommand(r discover.Request) string {
	words := []string{"invcheck", "lint"}
	for _, path := range r.Sources {
		words = append(words, "-i", report.ShellWord(path))
	}
	for _, path := range r.Playbooks {
		words = append(words, "-p", report.ShellWord(path))
	}
	for _, path := range r.Paths {
		words = append(words, report.ShellWord(path))
	}
	return strings.Join(words, " ")
}

func (c *judgedChange) verdict(outcome *check.Outcome) *change.Verdict {
	w := outcome.Workspace()
	if c.verdicts[w] == nil {
		c.verdicts[w] = c.With(outcome).Judge()
	}
	return c.verdicts[w]
}

// judge returns a check with the findings that the change proves. A nil change adds none.
func (c *judgedChange) judge(outcome *check.Outcome) *check.Outcome {
	if c == nil {
		return outcome
	}
	// --fix explains in a finding's last detail why it held the fix back.
	held := map[source.Span]diag.Finding{}
	for _, f := range outcome.Findings {
		held[f.Span] = f
	}
	judged := *c.verdict(outcome).Outcome
	judged.Findings = slices.Clone(judged.Findings)
	for i, f := range judged.Findings {
		if given := held[f.Span]; given.Rule == f.Rule && given.Message == f.Message {
			judged.Findings[i].Details, judged.Findings[i].Fix = given.Details, given.Fix
		}
	}
	return &judged
}

// narrow returns the function that picks the findings to fix, or nil to fix all.
func (l *linter) narrow() func(*check.Outcome) *check.Outcome {
	if l.change == nil {
		return nil
	}
	return func(outcome *check.Outcome) *check.Outcome {
		judged := l.change.judge(outcome)
		judged.Findings = slices.DeleteFunc(judged.Findings, l.change.verdict(outcome).IsOld)
		return judged
	}
}

// keepReported drops the findings that the baseline accepts and those from before the change.
// It returns the baseline's entries that no finding needs.
func (l *linter) keepReported(outcome *check.Outcome) ([]check.BaselineEntry, error) {
	*outcome = *l.change.judge(outcome)
	stale, err := outcome.Accept(l.baselinePath())
	if l.change != nil {
		since, shown := l.change.since, len(l.shown(outcome))
		outcome.Findings = slices.DeleteFunc(slices.Clone(outcome.Findings), l.change.verdict(outcome).IsOld)
		since.Older = shown - len(l.shown(outcome))
		outcome.Since = &since
	}
	return stale, err
}
