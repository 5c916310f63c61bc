package preflight

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/eval/reads"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// checkCode fails for the plays, roles and files that the run surely needs and Ansible cannot load.
func (k *checker) checkCode() {
	for _, refusal := range k.run.Program.Refusals() {
		k.failf("%s: %s", k.place(refusal.Span), refusal.Message)
	}
	for _, play := range k.run.Plays {
		for _, refusal := range play.Body.Refusals() {
			if isSurelyLoaded(play, refusal.Step) {
				k.failf("%s: %s", k.place(refusal.Span), refusal.Message)
				k.dropFindings(func(f diag.Finding) bool { return f.Span == refusal.Span })
			}
		}
	}
}

// checkUnlocked fails if git-crypt has not decrypted the inventory. lint only lists such a file as not checked.
func (k *checker) checkUnlocked() {
	paths := slices.Clone(k.run.Inventory.Files)
	for _, file := range k.Projects[0].VarsOf(k.run.Inventory) {
		paths = append(paths, file.Path)
	}
	for _, path := range paths {
		if file, err := k.Tree.Read(path); err == nil && yamlsrc.IsGitCrypt(file) {
			k.failf("%s is encrypted, so Ansible cannot read it; run git-crypt unlock", source.Rel(k.Dir, path))
			return
		}
	}
}

// isSurelyLoaded reports whether Ansible loads what a step names. It loads imports with the playbook, and an include
// when a host gets there.
func isSurelyLoaded(play *flow.Play, step *playbook.Step) bool {
	isDynamic := false
	isConditional := slices.ContainsFunc(play.Imports, func(outer *playbook.Play) bool { return len(outer.When) > 0 })
	for outer := step; outer != nil; outer = outer.Parent {
		if outer.Choice != nil {
			return false
		}
		isDynamic = isDynamic || outer.Task.IsDynamic() || outer.Task.Kind == playbook.IncludeVars
		isConditional = isConditional || len(outer.Task.When) > 0 ||
			outer.Looped || outer.OnDemand || outer.IgnoresErrors || outer.Keywords.Never
	}
	return !isDynamic || !isConditional && play.Hosts.Best() == flow.Sure && !play.IsLeftOut(step)
}

func mayHoldPlays(part *playbook.Unread) bool {
	return part.Kind == playbook.UnreadPlaybook || part.Kind == playbook.Refresh
}

// dropLeftOutFindings removes the findings about names that only the tasks and plays use which the tags leave out.
func (k *checker) dropLeftOutFindings() {
	if k.run.Tags == nil {
		return
	}
	// isLeftOut has an entry for each use in a play or a step, which is true if no copy of it runs.
	isLeftOut := map[source.Span]bool{}
	note := func(uses []*playbook.Use, leftOut bool) {
		for _, use := range uses {
			if earlier, seen := isLeftOut[use.Span]; !seen || earlier {
				isLeftOut[use.Span] = leftOut
			}
		}
	}
	for _, play := range k.run.Plays {
		note(play.Play.Terms, play.IsLeftOut(nil))
		for _, step := range play.Body.Steps {
			leftOut := play.IsLeftOut(step)
			for _, text := range reads.Evaluated(step) {
				note(text.Uses, leftOut)
			}
		}
	}
	// mayRun holds the names that have a use which is not left out.
	mayRun, isUsed := map[string]bool{}, map[string]bool{}
	for _, file := range k.Projects[0].Files {
		for _, use := range file.Uses {
			isUsed[use.Name], mayRun[use.Name] = true, mayRun[use.Name] || !isLeftOut[use.Span]
		}
	}
	isOnlyLeftOut := func(name string) bool { return isUsed[name] && !mayRun[name] }
	isErrorThatRuns := func(f diag.Finding) bool { return f.Severity == diag.Error && !isLeftOut[f.Span] }
	k.dropFindings(func(f diag.Finding) bool {
		switch {
		case !f.IsMismatch():
			return isLeftOut[f.Span] && !slices.ContainsFunc(f.Folded, isErrorThatRuns)
		case k.run.Inventory.Group(f.Name) != nil: // The inventory has the wrong name, and the code the right one.
			return isOnlyLeftOut(f.Suggestion)
		}
		return isOnlyLeftOut(f.Name)
	})
}
