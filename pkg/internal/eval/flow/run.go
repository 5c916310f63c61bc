// Package flow follows a run: which hosts each play gets, which groups the run
// makes on the way, and which lookups of groups fail. It needs no Python and no connection.
package flow

import (
	"context"
	"slices"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Follower follows the runs of one project, and shares work between them. It is safe for concurrent use.
type Follower struct {
	project   *project.Project
	fleets    memo.Map[*project.Inventory, *fleet]
	outcomes  memo.Map[*playbook.Body, *recentOutcomes]
	agendas   memo.Map[*playbook.Body, agenda]
	setters   memo.Map[*playbook.Program, map[string][]int]
	tagLevels memo.Map[tagsKey, *tagLevels]
	plugins   func() *playbook.Plugins
	// connectionLookups returns the connection variables that may look a group up.
	connectionLookups func() []string
	// groupVariables returns the variables that give a lookup the name of its group.
	groupVariables func() []string
	// uncached turns off every shortcut that reuses or skips an evaluation. A test checks that results stay the same.
	uncached bool
}

// NewFollower returns a follower for p.
func NewFollower(p *project.Project) *Follower {
	f := &Follower{project: p}
	f.plugins = sync.OnceValue(func() *playbook.Plugins {
		return playbook.NewPlugins(p.Programs, p.Config.PluginPaths)
	})
	f.connectionLookups = sync.OnceValue(func() []string {
		return lists.Keep(connectionVariables, func(name string) bool { return !p.Index.VariableNeeds(name).Empty() })
	})
	f.groupVariables = sync.OnceValue(func() (names []string) {
		for _, file := range p.Files {
			for _, use := range file.Uses {
				if use.Kind == playbook.Lookup && use.Var != "" && p.Index.Defines(use.Var) {
					names = append(names, use.Var)
				}
			}
		}
		return lists.Unique(names)
	})
	return f
}

// Options change how a run is followed.
type Options struct {
	// Rename tries a fix: the inventory's group Old is called New.
	Rename similar.Rename
}

// Run is what happens when one playbook runs on one inventory. It is read-only, and safe for concurrent use.
type Run struct {
	*project.Pair
	Plays []*Play
	*events

	follower *Follower
	state    *state
	// setters gives the plays, by index, whose tasks may set each variable.
	setters map[string][]int
	// started is set once the task of StartAt is found.
	started bool
	// unsearched is what the searches for failing values have left out. They run after the run has ended.
	unsearched unsearched
}

// events are all that a run records beside its plays. The many runs that record nothing share noEvents.
type events struct {
	Failures []*Failure
	// Joins are the changes that group_by and add_host make, in order.
	Joins []*Join
	// Exhausted are the tasks that took more than MaxSteps to evaluate.
	Exhausted []source.Span
	// longLoops are the tasks of whose loops only sampledItems items were searched.
	longLoops []source.Span
	// Unread are the parts that hosts may reach and that cannot be read, in order. Each may add any group or host.
	Unread []*playbook.Unread

	options  Options
	failures map[failureKey]*Failure
	// given are the variables that add_host has given to hosts.
	given        map[string]*givenVar
	unreadAt     map[source.Span]bool
	unnamedFacts unnamedFactList
	// factReads counts the reads of variables whose value depends on the position in their play.
	factReads int
	// ended is set when Follow returns. Later evaluations record nothing.
	ended bool
}

// Failure is a task that fails because a group is missing, or too small.
type Failure struct {
	Group string
	// Span is the lookup or the test of the group.
	Span source.Span
	// MinHosts is set when the group exists, and has fewer hosts than that.
	MinHosts int
	Level    Level
	// Stop is set when no lookup fails, and it is this fail or assert that stops the hosts.
	Stop *playbook.Task
	// Unread is set when that earlier part of the run may have given what is missing. Level is then below Sure.
	Unread *playbook.Unread
}

type failureKey struct {
	group string
	span  source.Span
}

// Join is hosts joining a group at run time.
type Join struct {
	Group string
	Hosts Reach
	Task  *playbook.Task
	// Play is where it happens.
	Play *Play

	order func() []inventory.HostID
}

// Follow follows one run. If ctx ends, the run is cut short.
func (f *Follower) Follow(ctx context.Context, pair project.Pair, options Options) *Run {
	return f.follow(ctx, &pair, options)
}

// FollowAll follows each pair of the project, in parallel.
func (f *Follower) FollowAll(ctx context.Context) []*Run {
	return memo.Parallel(f.project.Pairs, func(pair *project.Pair) *Run { return f.follow(ctx, pair, Options{}) })
}

func (f *Follower) follow(ctx context.Context, pair *project.Pair, options Options) *Run {
	r := &Run{Pair: pair, follower: f, Plays: make([]*Play, 0, len(pair.Program.Plays))}
	r.events = &events{options: options, failures: map[failureKey]*Failure{}, given: map[string]*givenVar{}}
	r.setters = f.setters.Get(pair.Program, func() map[string][]int { return settersOf(pair.Program) })
	r.unreadAt = map[source.Span]bool{}
	r.state = f.fleetOf(pair.Inventory).start
	if options.Rename.Old != "" {
		r.state = r.state.next()
		r.state.rename(options.Rename)
	}
	for _, slot := range pair.Program.Plays {
		if ctx.Err() != nil {
			break
		}
		for _, part := range slot.Preceded {
			r.noteUnread(part)
		}
		outcome := &playOutcome{Slot: slot, Body: pair.Program.Body(slot.Play), Unread: r.lastUnread()}
		play := &Play{playOutcome: outcome, run: r, index: len(r.Plays), start: r.state}
		r.Plays = append(r.Plays, play)
		play.follow(ctx)
	}
	r.ended = true
	f.compact(r)
	return r
}

// Group returns how surely a group exists when the run ends, and which hosts it then has.
func (r *Run) Group(name string) (Level, Reach) {
	g := r.state.group(name)
	return g.exists, g.hosts
}

// Made returns the names of the groups that the run may make and the inventory lacks, in order.
func (r *Run) Made() []string { return r.state.made }

// MakesUnknown reports whether the run may make a group of whose name nothing is known.
func (r *Run) MakesUnknown() bool { return r.state.wild.Best() != Never }

// Parents returns the groups above a group when the run ends, without all.
func (r *Run) Parents(group string) []string { return r.state.parentsOf(group) }

// AddedHosts returns the names of the hosts that add_host may make.
func (r *Run) AddedHosts() []string { return r.state.added }

// HostID returns the number of a host of the inventory, one that add_host makes, or localhost.
func (r *Run) HostID(name string) (inventory.HostID, bool) { return r.state.anyHostID(name) }

// HostName returns the name of any host but Anyone.
func (r *Run) HostName(h inventory.HostID) string { return r.state.hostName(h) }

// HostNames returns the names of hosts, without Anyone.
func (r *Run) HostNames(hosts []inventory.HostID) []string {
	names := make([]string, 0, len(hosts))
	for _, h := range hosts {
		if h != Anyone {
			names = append(names, r.state.hostName(h))
		}
	}
	return names
}

func (r *Run) fail(m *missing, level Level) {
	if r.ended {
		return
	}
	unread := r.lastUnread()
	if unread != nil {
		level = min(level, Possible)
	}
	key := failureKey{m.group, m.span()}
	failure := r.failures[key]
	if failure == nil {
		failure = &Failure{Group: m.group, Span: key.span}
		r.failures[key], r.Failures = failure, append(r.Failures, failure)
	}
	if level > failure.Level {
		failure.Level, failure.MinHosts, failure.Stop, failure.Unread = level, m.minHosts, m.stop, unread
	}
}

func (r *Run) noteFactRead() {
	if !r.ended {
		r.factReads++
	}
}

func (r *Run) noteLongLoop(task source.Span) {
	if !r.ended && !slices.Contains(r.longLoops, task) {
		r.longLoops = append(r.longLoops, task)
	}
}

func (r *Run) exhaust(task source.Span) {
	if !r.ended && !slices.Contains(r.Exhausted, task) {
		r.Exhausted = append(r.Exhausted, task)
	}
}
