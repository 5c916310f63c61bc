package diff

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

// This file finds the hosts on which a run may give another result. Every doubt counts as a change.

// impact finds the affected hosts of one inventory.
type impact struct {
	*variableChanges
	groups *membership
	// affectsAll is set if the change may affect every play.
	affectsAll bool
	// counterpart has the old version of each play that has one.
	counterpart map[*flow.Play]*flow.Play
	// dropped has the plays that each old run no longer has.
	dropped map[*flow.Run][]*flow.Play
	// inlineTemplates returns the templates that the sources give to single hosts, by variable.
	inlineTemplates     func() map[string][]string
	indirectReaders     memo.Map[string, []string]
	unlinkedTemplates   func() map[string][]string
	undeclaredVarsFiles func() []string
	localHosts          func() []string
}

func (c *comparison) affected(values *variableChanges, plays []flow.PlayPair, oldRuns, newRuns runs) []Affected {
	before, after := values.old, values.new
	m := &impact{
		variableChanges: values,
		counterpart:     map[*flow.Play]*flow.Play{},
		dropped:         map[*flow.Run][]*flow.Play{},
	}
	wasBroad, isBroad := c.files.noteInventory(before), c.files.noteInventory(after)
	for _, run := range slices.Concat(oldRuns.all, newRuns.all) {
		c.files.notePlaybooks(run.Run)
	}
	if after == nil {
		return nil
	}
	m.affectsAll = wasBroad || isBroad || before == nil
	m.groups, m.inlineTemplates = newMembership(&c.comparer, before, after), sync.OnceValue(after.inlineTemplates)
	m.unlinkedTemplates = sync.OnceValue(after.unlinkedTemplates)
	m.localHosts = sync.OnceValue(after.localHosts)
	m.undeclaredVarsFiles = sync.OnceValue(m.findUndeclaredVarsFiles)
	for _, path := range after.Files { // The variables in a source are not all known as code.
		if file, err := after.project.Tree().Read(path); err == nil && c.files.noteNamed(c.files.loose.namedIn(file)) {
			m.affectsAll = true
		}
	}
	for _, pair := range plays {
		if pair.After != nil {
			m.counterpart[pair.After] = pair.Before
		} else {
			m.dropped[pair.Before.Run()] = append(m.dropped[pair.Before.Run()], pair.Before)
			c.files.hasChangedCode(pair.Before.Body)
		}
	}
	found := affectedRuns{}
	for _, run := range newRuns.all {
		if c.ctx.Err() == nil {
			r := &runImpact{impact: m, run: run.Run, variant: run.key.variant, facts: map[string]bool{}}
			r.find(oldRuns.like(run), found)
		}
	}
	return found.describe(c.dir, after)
}

// runImpact follows one run, since a play that changes may change what later plays see.
type runImpact struct {
	*impact
	run     *flow.Run
	variant variant
	hosts   flow.Hosts
	// facts are the variables that tasks set, and that may have other values now.
	facts map[string]bool
	// sharesFacts is set once such a task may have set them on other hosts than its own.
	sharesFacts bool
	// uncertain are the groups that changed plays make from what only a real run knows.
	uncertain []string
	changed   memo.Map[*flow.Run, []string]
}

func (r *runImpact) changedGroups(oldRun *flow.Run) []string {
	return r.changed.Get(oldRun, func() []string { return r.groups.changedGroups(oldRun, r.run) })
}

// find adds the run's affected hosts to found. oldRun may be nil.
func (r *runImpact) find(oldRun *flow.Run, found affectedRuns) {
	for _, play := range r.dropped[oldRun] {
		r.hosts.AddAll(r.comparer.Renumber(play.Hosts.Possible, oldRun, r.run))
		r.noteEffects(play)
	}
	isReordered := r.isReordered(oldRun)
	for _, play := range r.run.Plays {
		before := r.counterpart[play]
		hosts := r.inPlay(before, play, isReordered)
		if before != nil {
			lost := r.comparer.Renumber(before.Hosts.Possible, before.Run(), r.run).Without(play.Hosts.Sure)
			hosts = hosts.Or(
				lost.Without(play.Hosts.Possible.Without(r.comparer.Renumber(before.Hosts.Sure, before.Run(), r.run))),
			)
		}
		if !hosts.Empty() || r.hosts.Overlaps(r.targets(play)) {
			r.hosts.AddAll(hosts)
			r.noteEffects(play)
		}
	}
	if r.hosts.Empty() {
		return
	}
	for _, join := range r.run.Joins { // A host that add_host makes exists only if the play that adds it runs too.
		if join.Task.Kind == playbook.AddHost && join.Hosts.Possible.Overlaps(r.hosts) {
			r.hosts.AddAll(join.Play.Hosts.Possible)
		}
	}
	for _, play := range r.run.Plays {
		if hosts := r.hosts.And(r.targets(play)); !hosts.Empty() {
			entry := append(slices.Clip(play.Imports), play.Play)[0].Span.Path()
			found.of(entry, r.variant).add(play, hosts, r.factSources(play).Without(r.hosts))
		}
	}
}

// isReordered reports whether the plays that stay run in another order, or after other plays than before.
func (r *runImpact) isReordered(oldRun *flow.Run) bool {
	var last *flow.Play
	for _, play := range r.run.Plays {
		before := r.counterpart[play]
		if before == nil {
			continue
		}
		isPart := oldRun == nil && len(before.Run().Plays) != len(r.run.Plays)
		if isPart || last != nil && (before.Run() != last.Run() || flow.ByPosition(before) < flow.ByPosition(last)) {
			return true
		}
		last = before
	}
	return false
}

// noteEffects records what a play that has changed leaves behind for later plays.
func (r *runImpact) noteEffects(play *flow.Play) {
	for name := range play.Body.Facts {
		r.facts[name] = true
	}
	r.sharesFacts = r.sharesFacts || len(play.Body.Facts) > 0 && delegatesFacts(play.Body)
	for _, join := range play.Run().Joins {
		if join.Play != play {
			continue
		}
		isAdded := join.Task.Kind == playbook.AddHost
		if isAdded { // The task may give them other variables.
			r.hosts.AddAll(r.comparer.Renumber(join.Hosts.Possible, play.Run(), r.run))
		}
		if isAdded || !join.Hosts.Sure.Equal(join.Hosts.Possible) {
			r.uncertain = append(append(r.uncertain, join.Group), play.Run().Parents(join.Group)...)
		}
	}
}

func delegatesFacts(body *playbook.Body) bool {
	return slices.ContainsFunc(body.Steps, func(step *playbook.Step) bool {
		return step.Task.DelegateTo != nil && strings.Contains(step.Task.Span.File.Text, "delegate_facts")
	})
}

// inPlay returns the hosts for which a play may give another result. before is nil for a new play.
func (r *runImpact) inPlay(before, play *flow.Play, isReordered bool) flow.Hosts {
	all := r.targets(play)
	if all.Empty() {
		return all
	}
	hasChanged := r.files.hasChangedCode(play.Body)
	for _, file := range openVarsFiles(play, r.new.project.Index) {
		for _, path := range r.files.changedAt(file.Path) {
			r.files.note(path, codeFile)
			hasChanged = true
		}
	}
	if before == nil {
		return all
	}
	hadChanged, isEdited := r.files.hasChangedCode(before.Body), r.files.noteChangedPlay(before, play)
	if r.affectsAll || isReordered || hasChanged || hadChanged || isEdited {
		return all
	}
	reads := r.readsOf(play)
	isListedAlready := all.Without(r.hosts).Empty()
	if r.usesChangedFile(play, reads) || isListedAlready ||
		before.Play.Name != play.Play.Name && reads.known().playName {
		return all
	}
	hosts := all.Without(r.comparer.Renumber(r.targets(before), before.Run(), r.run)).
		Or(play.Hosts.Sure.Without(r.comparer.Renumber(before.Hosts.Sure, before.Run(), r.run)))
	hostsDiffer := !hosts.Empty() || before.Hosts.Possible.Len() != play.Hosts.Possible.Len() ||
		before.Play.Pattern() != play.Play.Pattern() || r.groups.isReordered(before.Run(), play)
	if changes := r.inPlays[play]; changes != nil {
		hosts = hosts.Or(changes.hostsReading(reads))
	}
	hosts = hosts.Or(r.undeclaredWithChanges(play, reads))
	if !r.isQuiet(before.Run(), play) || hostsDiffer || !hosts.Empty() {
		through, affectsAll := r.throughInventory(before.Run(), play, reads)
		if affectsAll {
			return all
		}
		hosts = hosts.Or(through).And(all)
		affected := hosts.Or(r.hosts.And(all))
		isTouched := hostsDiffer || !affected.Empty()
		seesFacts := !affected.Empty() && (reads.fleet().otherHosts || delegatesFacts(play.Body)) &&
			reads.hasAny(maps.Keys(play.Body.Facts))
		// A limit changes the list of the play's hosts too.
		if seesFacts || isTouched && (reads.fleet().playHosts || spreadsFromFirstHost(before, play, affected)) {
			return all
		}
	}
	return hosts.And(all)
}

// isQuiet reports whether nothing has changed that a play could read through groups or hostvars.
func (r *runImpact) isQuiet(oldRun *flow.Run, play *flow.Play) bool {
	view := r.viewIn(play)
	return r.hosts.Empty() && len(r.facts) == 0 && r.old.Name == r.new.Name && len(r.changedGroups(oldRun)) == 0 &&
		(view == nil || len(view.changes)+len(view.editedInGroups) == 0) && len(r.undeclaredVarsFiles()) == 0
}

// spreadsFromFirstHost reports whether a task with run_once may run on another host than before, or on one of affected.
// Its result goes to all hosts of the play.
func spreadsFromFirstHost(before, play *flow.Play, affected flow.Hosts) bool {
	if play.Play.RunOnce <= playbook.Off && !slices.ContainsFunc(play.Body.Steps, func(step *playbook.Step) bool {
		return step.Task.RunOnce > playbook.Off
	}) {
		return false
	}
	was, is := before.Order(before.Hosts.Sure), play.Order(play.Hosts.Sure)
	if len(was) == 0 || len(is) == 0 || play.Play.Serial || !play.Hosts.Sure.Equal(play.Hosts.Possible) {
		return true
	}
	return is[0] == flow.Anyone || was[0] == flow.Anyone || affected.Has(is[0]) ||
		before.Run().HostName(was[0]) != play.Run().HostName(is[0])
}
