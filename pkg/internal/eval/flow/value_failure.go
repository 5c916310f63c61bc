package flow

import (
	"context"
	"slices"
	"sort"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// ValueFault is a way in which a value makes a task go wrong.
type ValueFault uint8

const (
	// FailedCheck is an assert that is false, or a fail that is reached.
	FailedCheck ValueFault = iota
	// MissingKey is a key, an attribute or an index that a value lacks.
	MissingKey
	// BadVersion is a version that cannot be compared.
	BadVersion
	// NotAList is a loop over something else, and NotAMapping the same for with_dict.
	NotAList
	NotAMapping
	// TextResult is a condition that gives text, which the release refuses.
	TextResult
	// TextTakenAsTrue is text such as "false" that a condition takes as true. The task does not fail.
	TextTakenAsTrue
	// UnsetVariable is a variable that is defined nearby, but not for these hosts.
	UnsetVariable
	// MissingFact is a fact of another host, whose facts the run has not gathered.
	MissingFact
)

// ValueFailure is a task that surely goes wrong for some hosts because of what the inventory or -e gives or lacks.
type ValueFailure struct {
	Fault ValueFault
	Play  *Play
	Step  *playbook.Step
	Hosts Hosts
	// At is the expression that goes wrong.
	At source.Span
	// Blamed are the values without which it would not, the likeliest first. UnsetVariable and MissingFact have none.
	Blamed []Definition
	// ReplacesDefault is set if the task would pass with the code's own value for one of Blamed.
	ReplacesDefault bool
	// Read are all the definitions that the expression reads.
	Read []Definition
	// Defaults are the variables of a FailedCheck that keep the value which the code gives them.
	Defaults []Definition
	// Name is the unset variable or the missing fact. For a MissingKey it is the key, if the code spells it out.
	Name string
	// NearestKey is the key, or the choice of a FailedCheck, that was most likely meant, or "".
	NearestKey string
	// Found is the type of a value that is NotAList or NotAMapping, as in "a mapping".
	Found string
	// Host is the host of a MissingFact. LeftOut is set if the run would gather its facts without --limit.
	Host    string
	LeftOut bool
	// MayBeOverridden is set when something that cannot be read may give one of the variables another value.
	MayBeOverridden bool
}

// ValueSearch finds the value failures of a project's runs. It is safe for concurrent use.
//
// It evaluates only the tasks that can read a value of the inventory or -e in a way that may fail; see suspects.
type ValueSearch struct {
	// KnowsExtraVars is set when the operator will pass nothing more. A check that an unset variable fails is then an
	// UnsetVariable too.
	KnowsExtraVars bool

	follower *Follower
	nearby   func(*project.Inventory) []string
	// dynamicReaders are the variables whose values read other variables by computed names.
	dynamicReaders func() []string
	readsVariables memo.Map[*playbook.Body, bool]
	bySource       memo.Map[sourceKey, *userVars]
	bySeeds        memo.Map[string, *suspects]
}

// NewValueSearch returns a search for f's runs. An unset variable is a failure only if nearby lists it for the run's
// inventory, or if the inventory gives it to other hosts.
func (f *Follower) NewValueSearch(nearby func(*project.Inventory) []string) *ValueSearch {
	search := &ValueSearch{follower: f, nearby: nearby}
	search.prepare()
	return search
}

// Failures returns the value failures of a run, in running order. If ctx ends, the result is cut short.
func (v *ValueSearch) Failures(ctx context.Context, run *Run) []*ValueFailure {
	if run.Inventory.Sample {
		return nil
	}
	var failures []*ValueFailure
	for _, p := range run.Plays {
		if p.Hosts.Sure.Empty() || !v.follower.uncached && !v.hasVariableReads(p.Body) {
			continue
		}
		suspects := v.suspectsOf(p)
		for rest := suspects.candidatesIn(p.Body, p.handedDown); len(rest) > 0 && ctx.Err() == nil; {
			n := sharingLoop(rest, 0)
			if task := p.openSetFactBefore(rest[n-1].step); task != nil {
				run.unsearched.add(task.Span, afterOpenSetFact)
				return failures
			}
			failures, rest = append(failures, p.search(rest[:n], suspects)...), rest[n:]
		}
	}
	return failures
}

// sharingLoop returns how many of the first candidates lie under the same step of their loop chains, at a depth.
// It is 1 if that step is the first candidate itself, whose loop is searched on its own.
func sharingLoop(candidates []candidate, depth int) int {
	first := candidates[0]
	if depth == len(first.chain)-1 {
		return 1
	}
	end := first.chain[depth].End
	return sort.Search(len(candidates), func(i int) bool { return candidates[i].step.Index >= end })
}

// search evaluates one task, or all those of one loop, for each class of the hosts that surely get there.
func (p *Play) search(candidates []candidate, suspects *suspects) []*ValueFailure {
	var hosts Hosts
	var reached []candidate
	for _, c := range candidates {
		if c.risks&riskFacts != 0 && p.gatheredAt(c.step).holdsAll {
			c.risks &^= riskFacts
		}
		if c.risks == 0 || p.ceiling(c.step) < Sure {
			continue
		}
		c.hosts = p.evaluatedFor(c.step).Sure
		if c.risks&riskLoop != 0 && c.step.Task.Loop != nil && len(c.chain) == 1 && !p.runsOnce(c.step) {
			c.queued = p.queuedAt(c.step).Sure
		}
		if all := c.hosts.Or(c.queued); !all.Empty() {
			hosts, reached = hosts.Or(all), append(reached, c)
		}
	}
	var failures []*ValueFailure
	budget, faultsLeft := searchSteps+stepsPerHost*hosts.Len(), maxFaults
	p.forClasses(reachOf(hosts, Sure), Sure, func(e *evaluation, _ Level) {
		if budget <= 0 || faultsLeft <= 0 { // Nothing is read, so all remaining hosts fall into this class.
			p.run.unsearched.add(reached[0].chain[0].Task.Span, overSearchSteps)
			return
		}
		faults := e.findFaults(probe{suspects: suspects}, reached)
		budget, faultsLeft = budget-(e.spent+MaxSteps-e.jinja.Steps), faultsLeft-len(faults)
		for _, found := range faults {
			if failure := p.confirm(probe{suspects: suspects}, e.class, found); failure != nil {
				e.effects = append(e.effects, func(members Hosts) { failures = addFailure(failures, failure, members) })
			}
		}
	})
	return failures
}

const (
	// stepsPerHost is what each host adds to searchSteps, so that a cheap check of a host's own value covers any fleet.
	stepsPerHost = 50
	// maxFaults limits the faults that are confirmed in one task or loop.
	maxFaults = 200
)

// addFailure adds the hosts to an earlier failure of the same task that has the same cause, or else adds the failure.
func addFailure(failures []*ValueFailure, failure *ValueFailure, hosts Hosts) []*ValueFailure {
	isSame := func(other *ValueFailure) bool {
		return other.Step == failure.Step && other.Fault == failure.Fault && other.At == failure.At &&
			other.Name == failure.Name && other.Host == failure.Host &&
			other.MayBeOverridden == failure.MayBeOverridden &&
			slices.EqualFunc(other.Blamed, failure.Blamed, func(a, b Definition) bool { return a.Span() == b.Span() })
	}
	i := slices.IndexFunc(failures, isSame)
	if i < 0 {
		i, failures = len(failures), append(failures, failure)
	}
	failures[i].Hosts.AddAll(hosts)
	return failures
}

// Message returns the message of a fail or an assert as it is written, or "".
func (f *ValueFailure) Message() string {
	text, _ := f.Step.Task.Args.Get("fail_msg", "msg").Written().(string)
	return text
}
