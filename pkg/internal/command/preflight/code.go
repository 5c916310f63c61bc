package preflight

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/eval/reads"
)

// checkCode fails for the plays, roles and files that the run surely needs and Ansible cannot load.
func (k *checker) checkCode() {
	refusals := k.run.Program.Refusals()
	if !k.hasUnreadVars {
		refusals = append(refusals, k.run.Program.RefusedImports...)
	}
	for _, play := range k.run.Plays {
		isLoaded := func(r playbook.Refusal) bool { return isSurelyLoaded(play, r.Step) }
		refusals = append(refusals, lists.Keep(play.Body.Refusals(), isLoaded)...)
		k.checkIncludedVars(play)
	}
	var encrypted []string
	for _, refusal := range refusals {
		if refusal.IsEncrypted {
			encrypted = append(encrypted, refusal.Span.Path())
		} else {
			k.failf("%s: %s", k.place(refusal.Span), refusal.Message)
			k.dropFindings(func(f diag.Finding) bool { return f.Span == refusal.Span })
		}
	}
	k.checkEncrypted(encrypted)
}

// checkIncludedVars fails for an include_vars that surely runs and whose file does not exist. It only warns if other
// code names the file or runs on the controller before it, and so may write it first.
func (k *checker) checkIncludedVars(play *flow.Play) {
	for _, step := range play.Body.Steps {
		if step.Loads == nil || !step.Loads.Certain || len(step.Loads.Files) > 0 || !isSurelyLoaded(play, step) {
			continue
		}
		name, isLiteral := step.Task.FileArg().Literal()
		isInProject := isLiteral && !filepath.IsAbs(name.Source) && !strings.ContainsAny(name.Source, "~$")
		if !isInProject || step.Task.HasFailedWhen {
			continue
		}
		mentions := 0
		for _, file := range k.Projects[0].Files {
			if file.Source != nil {
				mentions += strings.Count(file.Source.Text, filepath.Base(name.Source))
			}
		}
		message := fmt.Sprintf("%s: the included file %q does not exist", k.place(name.Span()), name.Source)
		if mentions > 1 || k.usesControllerBefore(play, step) {
			k.warnings = append(k.warnings, message+", so the run fails unless a task writes it first")
		} else {
			k.failf("%s", message)
		}
	}
}

// usesControllerBefore reports whether the run may execute a module on the controller before it gets to a step.
func (k *checker) usesControllerBefore(last *flow.Play, end *playbook.Step) bool {
	for _, play := range k.run.Plays[:slices.Index(k.run.Plays, last)+1] {
		steps := play.Body.Steps
		if play == last {
			steps = steps[:end.Index]
		}
		hosts := k.run.HostNames(slices.Collect(play.Hosts.Possible.All()))
		isLocal := play.Play.Local || slices.ContainsFunc(hosts, inventory.IsLocalhost)
		for _, step := range steps {
			task := step.Task
			isModule := task.Kind == playbook.Template ||
				task.Kind == playbook.Other && !task.Stops() && task.Module != "debug"
			if task.Local || task.DelegateTo != nil || isLocal && isModule {
				return true
			}
		}
	}
	return false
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
	return !isDynamic || !isConditional && play.Remaining(step).Best() == flow.Sure && !play.IsLeftOut(step)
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
