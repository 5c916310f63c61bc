package rules

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/eval/secret"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// valueLimits is the part of Doc.Limits that the rules about failing values share.
const valueLimits = "Only tasks that a host is sure to reach are evaluated, and only if all their inputs are " +
	"known. A failure that depends on facts, or that is ignored or rescued, is not reported. It is a note if " +
	"something that was not read may override a value: an encrypted file, a variables file that git ignores and " +
	"that is absent, or a vars plugin."

// valueFailures are the tasks of a project's runs that go wrong because of a value. Several rules report them.
type valueFailures struct {
	all []*flow.ValueFailure
	// runs counts the runs of each inventory in which some play is sure to get a host.
	runs map[*project.Inventory]int
	// failing lists the runs that each value breaks.
	failing map[blamedValue][]*flow.Run
}

// valueCache is the part of shared that the rules about failing values use.
type valueCache struct {
	isClean func(*flow.Run) bool

	valueFailures   memo.Map[struct{}, *valueFailures]
	nearbyVariables memo.Map[struct{}, *nearbyVariables]
	passedVariables memo.Map[struct{}, map[string]bool]
	ignoreRules     memo.Map[string, []ignoreRule]
}

type blamedValue struct {
	inventory *project.Inventory
	at        source.Span
}

func blamedIn(failure *flow.ValueFailure) blamedValue {
	return blamedValue{failure.Play.Run().Inventory, failure.Blamed[0].Span()}
}

func (p *pass) valueFailures() *valueFailures {
	return p.shared.valueFailures.Get(struct{}{}, func() *valueFailures {
		search := p.Follower.NewValueSearch(func(*project.Inventory) []string {
			return slices.Concat(p.nearbyVariables().names, p.neverDefined())
		})
		search.KnowsExtraVars = p.Workspace.Request.AsTyped
		found := &valueFailures{runs: map[*project.Inventory]int{}, failing: map[blamedValue][]*flow.Run{}}
		found.all = slices.Concat(memo.Parallel(p.Runs, func(run *flow.Run) []*flow.ValueFailure {
			if p.shared.isClean(run) {
				return nil
			}
			return search.Failures(p.shared.ctx, run)
		})...)
		for _, run := range p.Runs {
			if slices.ContainsFunc(run.Plays, func(play *flow.Play) bool { return !play.Hosts.Sure.Empty() }) {
				found.runs[run.Inventory]++
			}
		}
		for _, failure := range found.all {
			if failure.Blamed == nil {
				continue
			}
			key, run := blamedIn(failure), failure.Play.Run()
			if runs := found.failing[key]; runs == nil || runs[len(runs)-1] != run {
				found.failing[key] = append(runs, run)
			}
		}
		return found
	})
}

// uncleanRuns returns the runs that have a value failure, or were not searched in full.
func (p *pass) uncleanRuns() map[*flow.Run]bool {
	unclean := map[*flow.Run]bool{}
	for _, failure := range p.valueFailures().all {
		unclean[failure.Play.Run()] = true
	}
	for _, run := range p.Runs {
		if !run.IsFullySearched() {
			unclean[run] = true
		}
	}
	return unclean
}

// failuresOf returns the value failures of some kinds.
func (p *pass) failuresOf(faults ...flow.ValueFault) []*flow.ValueFailure {
	return lists.Keep(p.valueFailures().all, func(f *flow.ValueFailure) bool {
		return slices.Contains(faults, f.Fault)
	})
}

// isIntended reports whether the files show that someone uses a run, and not only that it is possible.
func (p *pass) isIntended(run *flow.Run) bool {
	return run.Evidence == diag.Named || run.IsExplicit() ||
		convention.IsMainPlaybook(filepath.Base(run.Program.Path))
}

// breaksIntendedRun reports whether a blamed value breaks a run that is intended, or most runs of its inventory.
func (p *pass) breaksIntendedRun(failure *flow.ValueFailure) bool {
	run, all := failure.Play.Run(), p.valueFailures()
	return p.isIntended(run) || 2*len(all.failing[blamedIn(failure)]) > all.runs[run.Inventory]
}

// failureFinding returns what the findings about all value failures have in common.
func (p *pass) failureFinding(failure *flow.ValueFailure) diag.Finding {
	run := failure.Play.Run()
	f := aboutRun(run, diag.CertainIfRun)
	f.Related = []diag.Related{{Span: failure.At, Message: "the task fails here"}}
	if task := failure.Step.Task; failure.At.File != task.Span.File {
		f.Related = []diag.Related{
			{Span: failure.At, Message: "this fails"},
			{Span: task.Span, Message: "in this task"},
		}
	}
	if failure.MayBeOverridden {
		doubt(&f, diag.UnreadSource.Because("a file or role that was not read may set another value"))
	} else if unread := p.unreadVariables(failure); unread != "" {
		doubt(&f, diag.UnreadSource.Because("%s was not read, and may set another value", unread))
	} else if p.isSkippedByDefault(failure) {
		doubt(&f, diag.GuessedRun.Because("the tags in Ansible's settings leave the task out"))
	}
	return f
}

// isSkippedByDefault reports whether Ansible's settings may skip a failing task in a run that names no tags.
func (p *pass) isSkippedByDefault(failure *flow.ValueFailure) bool {
	run := failure.Play.Run()
	launch := run.Inventory.Config.Launch(run.Inventory.StartDir, p.Workspace.Getenv)
	selection := playbook.SelectTags(launch.Tags, launch.SkipTags)
	return run.Tags == nil && selection != nil && selection.Runs(failure.Play.TagsOf(failure.Step)) != jinja.True
}

// doubt makes a finding a note.
func doubt(f *diag.Finding, why diag.Doubt) { f.Certainty, f.Doubt = diag.Possible, why }

// blameFinding returns a finding, without its message, at the value that a failure is blamed on.
// All findings about one value become one, which takes its message from the one with the greatest weight.
func (p *pass) blameFinding(failure *flow.ValueFailure, weight uint8) diag.Finding {
	run, blamed := failure.Play.Run(), failure.Blamed[0]
	f := p.failureFinding(failure)
	f.Span = placeOf(blamed, run)
	f.Name = blamed.Name
	f.Weight = weight
	f.Cause = fmt.Sprint("value ", f.Span.Path(), " ", f.Span.Start, " ", f.Name)
	isInUse := run.Evidence > diag.Inactive && run.Inventory.Evidence > diag.Inactive
	if f.Certainty == diag.CertainIfRun && isInUse &&
		(p.breaksIntendedRun(failure) || run.Inventory.Evidence == diag.Named) {
		f.Certainty = diag.Certain
	}
	for _, other := range failure.Blamed[1:] {
		f.Related = append(f.Related, diag.Related{Span: placeOf(other, run), Message: "together with " + other.Name})
	}
	return f
}

// Weights of the findings about one value. The finding that says most about the correct value is heaviest.
const (
	weightOtherFailure uint8 = iota
	weightFailedCheck
	weightTextCondition
	weightSuggestedValue
)

// placeOf returns where a value is written. For one in an -e of a command, that is the command's word.
func placeOf(d flow.Definition, run *flow.Run) source.Span {
	if at := d.Span(); run.Call == nil || filepath.Base(at.Path()) != source.ExtraVarsName {
		return at
	}
	for _, word := range slices.Backward(run.Call.ExtraVars) {
		if at := word.Span(); at.File != nil && strings.Contains(at.Text(), d.Name) {
			return at
		}
	}
	return d.Span()
}

// suggestNearest adds the key or the choice that was most likely meant, unless it may be a secret or close to one.
func suggestNearest(f *diag.Finding, failure *flow.ValueFailure) {
	nearest, isValue := failure.NearestKey, failure.Name == ""
	if nearest == "" || diag.Mask(nearest) != nearest ||
		isValue && slices.ContainsFunc(failure.Read, secret.New(failure.Read).HoldsSecret) {
		return
	}
	f.Details = append(f.Details, fmt.Sprintf("did you mean %q?", nearest))
	if isValue {
		f.Suggestion = nearest
		f.Weight = weightSuggestedValue
	}
}

// stopsAt says which playbook a failure stops, and for which hosts.
func (p *pass) stopsAt(failure *flow.ValueFailure) string {
	run, top := failure.Play.Run(), failure.Play.Play
	if len(failure.Play.Imports) > 0 {
		top = failure.Play.Imports[0]
	}
	hosts, _ := hostList(run, failure.Hosts)
	return fmt.Sprintf("%s stops there for %s", p.rel(top.Span.Path()), hosts)
}
