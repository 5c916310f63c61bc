package flow

import (
	"context"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// Play is one play of a run.
type Play struct {
	*playOutcome

	run   *Run
	index int
	start *state
	// tagLevels is nil unless the run selects tags.
	tagLevels *tagLevels
	// cached is nil until one of its caches is needed.
	cached atomic.Pointer[playCaches]
}

// playOutcome is what following a play gives. Once the play has ended, it may be shared with other runs.
type playOutcome struct {
	playbook.Slot
	Body  *playbook.Body
	Hosts Reach
	// Terms are the terms of the pattern, once its templates are filled in.
	Terms []Term
	// Err is why Ansible stops at the pattern.
	Err error
	// Unread is an earlier part of the run that may have added any group or host, or nil.
	Unread *playbook.Unread

	// changes are the states that the play's tasks made, in order.
	changes []change
	// handedDown is that of the agenda.
	handedDown handedDown
	// free is the outcome of isFree.
	free playbook.Keyword
	// unmetNeeds are those of the play's lookups that may fail.
	unmetNeeds playbook.Needs
	// exits are what the play's meta tasks have ended so far, by the role that they end. The key nil is for the play.
	exits map[*playbook.Step][]exit
	// firstAddHost is the first add_host of a host from outside the play, which Ansible then counts among
	// ansible_play_hosts.
	firstAddHost *playbook.Step
}

type playCaches struct {
	order func() []inventory.HostID
	vars  func() *inventoryVars
	// gathered returns the hosts that may have facts when the play ends.
	gathered func() gathering
	// varsFiles remembers commonVarsFile.
	varsFiles memo.Map[int, *playbook.File]
	// listings remembers the order of the lists of hosts that the play's templates read.
	listings memo.Map[listKey, *listing]
	// passed remembers the Reach of the hosts that get past each step's conditions. The key nil is for those of the
	// imports.
	passed sync.Map
}

func (p *Play) caches() *playCaches {
	if p.cached.Load() == nil {
		p.cached.CompareAndSwap(nil, &playCaches{
			gathered: sync.OnceValue(func() gathering { return p.gatheredBefore().with(p, len(p.Body.Steps)) }),
			order:    sync.OnceValue(p.findOrder),
			vars:     sync.OnceValue(func() *inventoryVars { return p.run.state.fleet.vars(p.Body.Dir) }),
		})
	}
	return p.cached.Load()
}

type change struct {
	after int
	state *state
}

// agenda is the steps of a play that are worth evaluating. All others are skipped.
type agenda struct {
	steps []agendaItem
	// needs are those of the steps, and keywordNeeds those of the keywords that any task has or inherits.
	needs, keywordNeeds playbook.Needs
	// madeByHandlers are the names that handlers make. Those are laid out last, but may run at any time.
	madeByHandlers []*playbook.Use
	copies         *copies
	// gatherers are the steps that may gather facts.
	gatherers  []*playbook.Step
	handedDown handedDown
}

type agendaItem struct {
	step  *playbook.Step
	needs playbook.Needs
	// tested are the groups on which a fail or an assert may depend.
	tested playbook.Needs
	// effects is nil for most modules.
	effects *playbook.Effects
}

func (f *Follower) agenda(body *playbook.Body) agenda {
	return f.agendas.Get(body, func() agenda {
		a, plugins := agenda{copies: newCopies(body), handedDown: f.handDown(body)}, f.plugins()
		var keywords *playbook.Keywords
		for _, step := range body.Steps {
			if step.Keywords != keywords {
				keywords = step.Keywords
				a.keywordNeeds.AddAll(f.project.Index.KeywordNeeds(keywords))
			}
			effects := plugins.EffectsOf(body, step)
			if mayGather(step) || effects != nil && effects.SetsFacts && effects.Facts != nil {
				a.gatherers = append(a.gatherers, step)
			}
			needs, tested := f.project.Index.StepNeeds(step), f.project.Index.TestedGroups(stopConditions(step)...)
			if conditions := a.handedDown[step]; conditions != nil {
				needs = needs.Or(f.project.Index.TextNeeds(conditions...))
			}
			if f.uncached || !needs.Empty() || !tested.Empty() || changesFlow(step.Task) || step.Unread != nil ||
				effects != nil {
				a.steps = append(a.steps, agendaItem{step, needs, tested, effects})
				a.needs.AddAll(needs)
				if isHandler(step) {
					a.madeByHandlers = append(a.madeByHandlers, step.Task.Made...)
				}
			}
		}
		return a
	})
}

func isHandler(step *playbook.Step) bool {
	for step.Parent != nil {
		step = step.Parent
	}
	return step.OnDemand
}

// changesFlow reports whether a task changes where later tasks run, or which variables they know.
func changesFlow(task *playbook.Task) bool {
	return task.Kind == playbook.GroupBy || task.Kind == playbook.AddHost || task.Ends() != "" || task.FactNames != nil
}

func (p *Play) follow(ctx context.Context) {
	p.applyTags()
	p.checkPlayKeywords()
	if p.selectHosts(); p.Hosts.Best() == Never {
		return
	}
	p.skipToStart()
	p.free = p.isFree()
	agenda := p.run.follower.agenda(p.Body)
	p.handedDown = agenda.handedDown
	check, tried := p.findUnmet(agenda), attempts{}
	p.checkImportConditions()
	if check == nil {
		for i := 0; i < len(agenda.steps) && ctx.Err() == nil; i++ {
			p.take(agenda.steps[i], tried)
		}
		return
	}
	check.checkGathering()
	items := agenda.steps
	for i := 0; i < len(p.Body.Steps) && ctx.Err() == nil; i++ {
		if check.try(p.Body.Steps[i]); len(items) > 0 && items[0].step.Index == i {
			p.take(items[0], tried)
			items = items[1:]
		}
	}
}

// findUnmet sets unmetNeeds. If a keyword or a connection variable may fail, as it can on any task, it returns a check
// for them.
func (p *Play) findUnmet(agenda agenda) *contextCheck {
	var connection []string
	unmet := p.unmet(agenda.keywordNeeds)
	for _, name := range p.run.follower.connectionLookups() {
		if needs := p.unmet(p.run.follower.project.Index.VariableNeeds(name)); !needs.Empty() {
			connection, unmet = append(connection, name), unmet.Or(needs)
		}
	}
	if p.unmetNeeds = p.unmet(agenda.needs).Or(unmet); unmet.Empty() {
		return nil
	}
	return &contextCheck{play: p, connection: connection, tried: map[taskContext]Reach{}}
}

func (p *Play) take(item agendaItem, tried attempts) {
	switch task := item.step.Task; {
	case task.Kind == playbook.GroupBy:
		p.groupBy(item.step)
	case task.Kind == playbook.AddHost:
		p.addHost(item.step)
	case task.Ends() != "":
		p.end(item.step)
	case item.needs.Overlaps(p.unmetNeeds) || p.run.follower.uncached:
		p.checkDelegate(item.step)
		tried.once(p, item.step, func() { p.checkLookups(item.step) })
	}
	if !p.unmet(item.tested).Empty() {
		p.checkStop(item.step)
	}
	if item.step.Unread != nil {
		p.passUnread(item.step)
	}
	if item.effects != nil {
		p.passModule(item.step, item.effects)
	}
	if item.step.Task.FactNames != nil {
		p.computeFactNames(item.step)
	}
}

// unmet returns the needs that the groups may not meet as the play starts. Groups only grow from there.
func (p *Play) unmet(needs playbook.Needs) playbook.Needs {
	if !needs.Empty() && p.hostsNameGroups() {
		return needs
	}
	var unmet playbook.Needs
	for id := range needs.All() {
		need := p.run.follower.project.Index.Needs[id]
		if need.Group == "" {
			unmet.Add(id)
			continue
		}
		g := p.start.group(need.Group)
		tooSmall := need.MinHosts > 0 && g.hosts.Sure.Len() < need.MinHosts && !g.hosts.Possible.Has(Anyone)
		if g.exists < Possible || tooSmall {
			unmet.Add(id)
		}
	}
	return unmet
}

// hostsNameGroups reports whether a host has its own value for a variable that names a group in a lookup.
// The index of needs does not hold the values on host lines, so any lookup may then fail.
func (p *Play) hostsNameGroups() bool {
	names := p.run.follower.groupVariables()
	if len(names) == 0 {
		return false
	}
	owners := p.start.fleet.vars(p.Body.Dir).byHost().owners
	return slices.ContainsFunc(names, func(name string) bool { return owners[name] != nil })
}

// stateAt returns the groups as they are when a step starts. With no step, it is when the play starts.
func (p *Play) stateAt(step *playbook.Step) *state {
	if step == nil {
		return p.start
	}
	if n := sort.Search(len(p.changes), func(i int) bool { return p.changes[i].after >= step.Index }); n > 0 {
		return p.changes[n-1].state
	}
	return p.start
}

// hasAddedHostAt reports whether the play's firstAddHost comes before a step, which may be nil.
func (p *Play) hasAddedHostAt(step *playbook.Step) bool {
	return p.firstAddHost != nil && step != nil && step.Index > p.firstAddHost.Index
}

func (p *Play) commit(step *playbook.Step, next *state) {
	p.run.state = next
	p.changes = append(p.changes, change{after: step.Index, state: next})
}

// Group returns how surely a group exists when the play starts, and which hosts it then has.
func (p *Play) Group(name string) (Level, Reach) {
	g := p.start.group(name)
	return g.exists, g.hosts
}
